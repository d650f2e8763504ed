//! What a model's calls do.

use std::sync::Arc;

use metier_exec::{Execution, schema};
use metier_journal::{Step, ToolCall};
use metier_skill::{Skill, name_key};
use serde_json::Value;

use crate::dialogue::Dialogue;
use crate::quote::{Data, defuse, way_on};
use crate::task::Target;
use crate::tools::{self, READ_FILE, READ_SKILL_FILE, RECALL, RUN_SCRIPT};
use crate::transcript::Said;
use crate::{Limit, Tool};

/// How often in a row bad parameters go back to the model.
const CORRECTIONS: usize = 2;
/// More calls in one message are refused.
const MAX_CALLS: usize = 32;
const MAX_PARALLEL: usize = 8;

enum Plan {
    Run(Target),
    LookUp,
    Refuse(String),
    Skip(&'static str),
}

impl Dialogue<'_> {
    fn loaded(&self) -> impl Iterator<Item = &Arc<Skill>> {
        self.transcript.loaded().filter_map(|name| self.task.library().find(name).ok())
    }

    /// Ours first and in a fixed order, so that the list only grows at its end.
    pub fn tools(&self) -> Vec<Tool> {
        let mut tools: Vec<Tool> = self.own_tools.iter().map(|name| tools::own(name)).collect();
        let mut add = |tool: Tool| {
            if !tools.contains(&tool) {
                tools.push(tool);
            }
        };
        if !self.within.policy.offered.is_empty() {
            add(tools::own(READ_FILE));
        }
        for skill in self.loaded() {
            [READ_SKILL_FILE, RECALL].into_iter().map(tools::own).for_each(&mut add);
            skill.actions.iter().for_each(|(name, action)| add(tools::of_action(skill, name, action)));
            if skill.actions.is_empty() && !metier_exec::scripts(skill).is_empty() {
                add(tools::own(RUN_SCRIPT));
            }
        }
        if self.transcript.has_results() {
            add(tools::own(RECALL));
        }
        tools.retain(|tool| !self.guest_tools.contains(&tool.name));
        tools
    }

    /// Answers every call of one message, and says whether that has reached a limit.
    pub fn call(&mut self, calls: &[ToolCall], offered: &[Tool]) -> Option<Limit> {
        let is_repeat =
            |call: &ToolCall| call.name != RECALL && self.made.contains(&(call.name.clone(), call.arguments.clone()));
        let repeats = calls.iter().any(is_repeat);
        let plan = |(place, call): (usize, &ToolCall)| match () {
            () if place >= MAX_CALLS => Plan::Skip("Not run: too many calls at once."),
            () if is_repeat(call) => Plan::Skip("Not run: this call was made before."),
            () if calls[..place]
                .iter()
                .any(|other| (&other.name, &other.arguments) == (&call.name, &call.arguments)) =>
            {
                Plan::Skip("Not run: it is the same as a call above.")
            }
            () => self.plan(call, offered).unwrap_or_else(Plan::Refuse),
        };
        let plans: Vec<Plan> = calls.iter().enumerate().map(plan).collect();
        let targets: Vec<&Target> =
            plans.iter().filter_map(|plan| if let Plan::Run(target) = plan { Some(target) } else { None }).collect();
        let mut chains = self.run_together(&targets).into_iter();
        let room = self.room() / calls.len().max(2);
        let mut any_refused = false;
        for (call, plan) in calls.iter().zip(plans) {
            let result = match plan {
                Plan::Run(_) => Ok(self.take_in(call, chains.next().unwrap_or_default(), room)),
                Plan::LookUp => self.look_up(call, room).map(|()| true),
                Plan::Refuse(reason) => Err(reason),
                Plan::Skip(reason) => {
                    self.transcript.add_tool(&call.id, Said::plain(reason));
                    continue;
                }
            };
            match result {
                Ok(true) => self.made.push((call.name.clone(), call.arguments.clone())),
                Ok(false) => any_refused = true,
                Err(reason) => {
                    any_refused = true;
                    self.say(call, Said::plain(format!("Refused: {}", defuse(&reason))));
                }
            }
        }
        self.refusals = if any_refused { self.refusals + 1 } else { 0 };
        repeats.then_some(Limit::RepeatedCall).or((self.refusals > CORRECTIONS).then_some(Limit::BadParameters))
    }

    fn plan(&self, call: &ToolCall, offered: &[Tool]) -> Result<Plan, String> {
        let Some(tool) = offered.iter().find(|tool| tool.name == call.name) else {
            let names: Vec<&str> = offered.iter().map(|tool| tool.name.as_str()).collect();
            return Err(format!(
                "there is no tool `{}`; a skill's tools appear once it is loaded. There are: {}",
                call.name,
                names.join(", ")
            ));
        };
        let Some(arguments) = call.arguments.as_object() else {
            return Err(format!("the arguments must be one JSON object that fits {}", tool.parameters));
        };
        for skill in self.loaded() {
            if let Some((name, action)) =
                skill.actions.iter().find(|(name, _)| tools::name_of(skill, name) == call.name)
            {
                let mut params = arguments.clone();
                for (name, _) in action.parameters().filter(|(_, schema)| schema["x-from"] == "language") {
                    params.entry(name).or_insert(self.task.language.pick("en", "zh").into());
                }
                return Ok(Plan::Run(Target::Action {
                    target: format!("{}:{name}", skill.name),
                    params: params.into(),
                }));
            }
        }
        let mut arguments = arguments.clone();
        arguments.retain(|_, value| !value.is_null());
        for word in arguments
            .get_mut("args")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .filter(|word| word.is_number())
        {
            *word = word.to_string().into();
        }
        let arguments = Value::from(arguments);
        if let faults @ [_, ..] = &schema::violations(&tool.parameters, &arguments)[..] {
            return Err(faults.join("; "));
        }
        if call.name != RUN_SCRIPT {
            return Ok(Plan::LookUp);
        }
        let (skill, script) =
            (self.loaded_skill(&arguments["skill"])?, arguments["script"].as_str().map(str::to_owned));
        if !skill.actions.is_empty() {
            return Err(format!("`{}` has tools of its own; call those", skill.name));
        }
        let args = serde_json::from_value(arguments["args"].clone()).unwrap_or_default();
        Ok(Plan::Run(Target::Script { skill: skill.name.clone(), script, args }))
    }

    pub fn loaded_skill(&self, name: &Value) -> Result<&Arc<Skill>, String> {
        let name = name.as_str().unwrap_or_default();
        self.loaded()
            .find(|skill| name_key(&skill.name) == name_key(name))
            .ok_or_else(|| format!("the skill `{name}` is not loaded"))
    }

    fn run_together(&self, targets: &[&Target]) -> Vec<Vec<Execution>> {
        let (task, within) = (self.task, &self.within);
        if let [target] = targets {
            return vec![task.execute_onward(target, within)];
        }
        let run = |batch: &[&Target]| -> Vec<_> {
            std::thread::scope(|scope| {
                let running: Vec<_> =
                    batch.iter().map(|target| scope.spawn(|| task.execute_onward(target, within))).collect();
                running
                    .into_iter()
                    .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                    .collect()
            })
        };
        targets.chunks(MAX_PARALLEL).flat_map(run).collect()
    }

    /// Gives the model the outcomes of a call and of its next steps. False where its parameters were refused.
    fn take_in(&mut self, call: &ToolCall, chain: Vec<Execution>, room: usize) -> bool {
        let parts: Vec<Said> =
            chain.iter().map(|step| self.transcript.keep(Data::of(step), room / chain.len())).collect();
        let join = |part: fn(&Said) -> &str| parts.iter().map(part).collect::<Vec<_>>().join("\n");
        let text = format!("{}\n{}", join(|said| &said.text), chain.last().map_or("", way_on));
        self.transcript.add_tool(&call.id, Said { text: text.trim_end().to_owned(), short: join(|said| &said.short) });
        self.within.policy.offered.extend(chain.iter().flat_map(|step| step.files.clone()));
        let was_run = chain.first().is_some_and(|first| !first.refused);
        self.steps.extend(chain.into_iter().map(|step| Step::Call(Box::new(step))));
        was_run
    }
}
