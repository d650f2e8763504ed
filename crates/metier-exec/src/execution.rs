use std::path::PathBuf;

use metier_outcome::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The record of one call: what ran, with what, and how it ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Execution {
    pub skill: String,
    /// The action's name, or the path of a script with no schema.
    pub action: String,
    /// As the action got them, with defaults, repairs and absolute paths; as they were given, if they were refused.
    pub params: Value,
    pub outcome: Outcome,
    /// Whether the parameters were at fault, so that a model may try again with others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
    /// The files that it, or a step of it, produced, where the user finds them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<PathBuf>,
    /// The calls that a flow made, in the order of its definition.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Execution>,
    /// Its `id`, where it is a step of a flow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    pub milliseconds: u64,
}

impl Execution {
    pub fn new(skill: &str, action: &str, params: Value, outcome: Outcome) -> Self {
        let (skill, action) = (skill.to_owned(), action.to_owned());
        let (files, steps) = Default::default();
        Self { skill, action, params, outcome, refused: false, files, steps, step: None, milliseconds: 0 }
    }
}
