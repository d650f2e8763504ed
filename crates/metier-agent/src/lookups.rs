//! The tools that give a model text and run no code.

use metier_journal::{Lookup, Step, ToolCall};
use metier_skill::{Skill, name_key};

use crate::dialogue::Dialogue;
use crate::quote::Data;
use crate::tools::{FIND_SKILLS, LOAD_SKILL, READ_FILE, READ_SKILL_FILE};
use crate::transcript::Said;
use crate::{Event, disclose, offered, prompts, reference};

const FOUND_SKILLS: usize = 8;
const FOUND_TOKENS: usize = 700;

impl Dialogue<'_> {
    /// Puts a skill's instructions into the conversation, in place of those that it excludes.
    pub fn load(&mut self, skill: &Skill, call: Option<&str>) -> Result<(), metier_skill::FileError> {
        let text = disclose(skill, &self.task.arguments())?;
        let lookup =
            Lookup { tool: LOAD_SKILL.into(), arguments: serde_json::json!({"name": skill.name}), text: text.clone() };
        self.steps.push(Step::Lookup(lookup));
        if !self.own_tools.is_empty() {
            let excludes =
                |one: &Skill, other: &Skill| one.excludes.iter().any(|name| name_key(name) == name_key(&other.name));
            let library = self.task.library();
            self.transcript
                .unload(|name| library.get(name).is_some_and(|other| excludes(skill, other) || excludes(other, skill)));
        }
        self.transcript.add_instructions(&skill.name, text, call);
        self.skills.insert(skill.name.clone());
        self.task.emit(Event::Loaded { skill: skill.name.clone() });
        Ok(())
    }

    pub fn say(&mut self, call: &ToolCall, said: Said) {
        self.steps.push(Step::Lookup(Lookup {
            tool: call.name.clone(),
            arguments: call.arguments.clone(),
            text: said.text.clone(),
        }));
        self.transcript.add_tool(&call.id, said);
    }

    pub fn look_up(&mut self, call: &ToolCall, room: usize) -> Result<(), String> {
        let text = |name: &str| call.arguments[name].as_str().unwrap_or_default();
        let number = |name: &str| call.arguments[name].as_u64().unwrap_or(0) as usize;
        let library = self.task.library();
        let router = || self.task.snapshot.router().map_err(|error| error.to_string());
        let said = match call.name.as_str() {
            LOAD_SKILL if self.loaded_skill(&call.arguments["name"]).is_ok() => Said::plain("It is loaded already."),
            LOAD_SKILL => {
                let skill = library.find(text("name")).map_err(|error| error.to_string())?;
                let is_hidden = router()?.options().hidden.contains(&skill.name) || library.get(&skill.name).is_none();
                if is_hidden || skill.explicit_only.is_some() {
                    return Err(format!("only the user can call `{}`", skill.name));
                }
                return self.load(skill, Some(&call.id)).map_err(|error| error.to_string());
            }
            FIND_SKILLS => {
                let router = router()?;
                let (found, domain) = (router.search(text("query"), FOUND_SKILLS), router.in_domain(text("query")));
                let names =
                    found.iter().map(|found| found.name.as_str()).chain(domain.iter().map(|skill| skill.name.as_str()));
                let listing =
                    prompts::listing(library, names.collect::<indexmap::IndexSet<_>>(), FOUND_TOKENS.min(room));
                Said {
                    text: if listing.is_empty() { "No skill matches.".into() } else { listing },
                    short: "An earlier search.".into(),
                }
            }
            READ_SKILL_FILE => {
                let (skill, path) = (self.loaded_skill(&call.arguments["skill"])?, text("path"));
                if path.contains("scripts/") && metier_exec::scripts(skill).iter().any(|script| path.ends_with(script))
                {
                    return Err("a script is run, not read; `--help` may show how".into());
                }
                let found =
                    reference(skill, path, call.arguments["question"].as_str()).map_err(|error| error.to_string())?;
                let data = Data::reference(&format!("{}/{path}", skill.name), &found);
                self.transcript.keep(data, room)
            }
            READ_FILE => {
                let lines = offered::read(&self.within.policy, text("path"), number("from_line"), text("find"), room);
                let lines = lines.map_err(|error| format!("{} can't be read: {error}", text("path")))?;
                self.transcript.keep(Data::new(text("path"), &lines), room)
            }
            _ => self.transcript.recall(text("handle"), number("offset"), room).ok_or("there is no such handle")?,
        };
        self.say(call, said);
        Ok(())
    }
}
