//! One action or script, as HTTP and MCP callers ask for it.

use metier_agent::{Event, Ran};
use metier_skill::{Action, Skill};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use crate::app::{App, Job};
use crate::error::Refusal;

#[derive(Deserialize, ToSchema)]
pub(crate) struct Call {
    /// The skill's first action, if left out.
    action: Option<String>,
    /// Checked against the action's schema. A path is the name of an uploaded file, or lies in an allowed folder.
    #[schema(value_type = Option<Object>)]
    params: Option<Map<String, Value>>,
    /// In place of an action: a script of the skill that has no schema, such as `scripts/convert.py`.
    script: Option<String>,
    /// The script's arguments.
    args: Option<Vec<String>>,
}

impl Call {
    pub fn run(self, skill: &str, app: &App, job: &Job) -> Result<Ran, Refusal> {
        let snapshot = app.runtime.snapshot();
        let (caller, events) = (job.caller.clone(), &|event: Event| job.count(&event));
        let is_given = |text: &String| !text.is_empty();
        let (action, script) = (self.action.filter(is_given), self.script.filter(is_given));
        let (params, args) = (self.params.unwrap_or_default(), self.args.unwrap_or_default());
        if script.is_none() && args.is_empty() {
            let target = action.map_or_else(|| skill.to_owned(), |action| format!("{skill}:{action}"));
            snapshot.library().action(&target)?;
            return Ok(app.runtime.run(&target, params.into(), caller, events));
        }
        if action.is_some() || !params.is_empty() {
            return Err(Refusal::bad_request("give `action` and `params`, or `script` and `args`, not both"));
        }
        snapshot.library().find(skill)?;
        Ok(app.runtime.run_script(skill, script.as_deref(), &args, caller, events))
    }
}

/// What a caller needs to know of each action, by name.
pub(crate) fn contracts(skill: &Skill) -> Map<String, Value> {
    let contract = |it: &Action| json!({"description": it.description, "input": it.input, "output": it.output});
    skill.actions.iter().map(|(name, action)| (name.clone(), contract(action))).collect()
}
