use metier_journal::Journal;
use metier_route::RouteOptions;
use serde::{Deserialize, Serialize};

use crate::{Endpoint, Fault};

/// What a [`Runtime`](crate::Runtime) is made with. The default has no model and keeps no journal.
#[derive(Clone, Default)]
pub struct Config {
    pub route: RouteOptions,
    pub endpoint: Option<Endpoint>,
    pub journal: Option<Journal>,
    pub limits: Limits,
    pub placement: Placement,
    /// Skills with these faults are hidden from routing with no command.
    pub auto_hide: Vec<Fault>,
}

/// The bounds of one run with a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Messages of the model, its answer included.
    pub steps: usize,
    /// Tokens in and out over the whole run, those of sub-agents too.
    pub tokens: u64,
    /// Tokens in one request. Results shrink to keep within it; instructions don't.
    pub context: usize,
}

impl Limits {
    pub const DEFAULT: Self = Self { steps: 8, tokens: 200_000, context: 16_000 };
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Where a loaded skill's instructions go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// Before the user's message, which keeps the system prompt the same for every request.
    #[default]
    User,
    System,
}
