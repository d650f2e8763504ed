//! The definition of a `steps` action, and what can be checked about it at load time.

use serde::{Deserialize, Serialize};

use crate::{Library, Problem};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Flow(pub serde_json::Value);

impl Flow {
    /// Faults that show in the flow alone, given the schema of its parameters.
    pub(crate) fn check(&self, _input: &serde_json::Value) -> Result<(), String> {
        Ok(())
    }
}

/// Faults that show only in a whole library.
pub(crate) fn check_links(_library: &Library) -> Vec<Problem> {
    Vec::new()
}
