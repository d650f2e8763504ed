//! `examples/NAME.json`: a call and part of its result, shown to a model and checked by `lint` and `test`.

use metier_text::yaml;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Skill;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// The default action where there is none.
    pub action: Option<String>,
    #[serde(alias = "params")]
    pub input: Map<String, Value>,
    /// Part of the outcome's `data`.
    #[serde(alias = "expected")]
    pub output: Value,
}

impl Skill {
    /// Each example with its file, in order of name. In a skill with no action, `examples/` is the author's own affair.
    pub fn examples(&self) -> Vec<(String, Result<Example, yaml::Error>)> {
        if self.actions.is_empty() {
            return Vec::new();
        }
        let is_example = |file: &String| {
            file.strip_prefix("examples/").is_some_and(|name| name.ends_with(".json") && !name.contains('/'))
        };
        let read = |file: String| {
            let text = self.read(&file).ok()?;
            // Sample data may lie there too.
            let is_meant = ["\"input\"", "\"params\""].iter().any(|key| text.contains(key));
            is_meant.then(|| (file, yaml::parse(&text)))
        };
        self.files().into_iter().filter(is_example).filter_map(read).collect()
    }
}
