//! What an answer with no model has to work from, and each skill's share of it.

use metier_exec::Attachment;
use metier_journal::Step;
use metier_outcome::Status;
use metier_skill::Action;
use serde_json::{Map, Value};

use crate::Task;
use crate::inputs::Input;

/// What the user has given, in this turn and in the one that it answers.
pub struct Given {
    pub text: String,
    /// The text without what was pasted into it.
    pub words: String,
    pub params: Map<String, Value>,
    pub files: Vec<Attachment>,
}

pub fn attachment(input: &Input) -> Attachment {
    Attachment { path: input.path.clone(), named: !input.is_temporary || input.path.extension().is_some() }
}

fn declares(action: &Action, name: &str) -> bool {
    action.parameters().any(|(own, _)| own == name)
}

impl Task<'_> {
    /// Settles which skills answer, and with what. A reply to a question goes to the skills that asked it.
    pub(crate) fn given(&mut self) -> Given {
        let text = if self.decision.is_explicit() { &self.decision.text } else { &self.ask.request };
        let text = text.trim().to_owned();
        let words = if self.inputs.pasted.is_empty() { text.clone() } else { crate::pasted::split(&text).words };
        let mut given = Given { text, words, params: self.ask.params.clone(), files: Vec::new() };
        let asked =
            self.previous.as_ref().filter(|run| run.status == Status::NeedsInput && !self.decision.is_explicit());
        let has_new_files = self.inputs.all().any(|file| !file.is_inherited);
        let is_current = |file: &&Input| !file.is_inherited || asked.is_some() || !has_new_files;
        given.files = self.inputs.attached.iter().filter(is_current).map(attachment).collect();
        self.skills = self.decision.selected.clone();
        let Some(previous) = self.previous.as_ref().filter(|_| asked.is_some() || self.skills.is_empty()) else {
            return given;
        };
        self.skills = serde_json::from_value(previous.conversation["skills"].clone()).unwrap_or_default();
        if asked.is_none() {
            return given;
        }
        let earlier = previous.conversation["params"].as_object().cloned().unwrap_or_default();
        let question = previous.steps.iter().rev().find_map(Step::as_call);
        let missing = question.and_then(|call| call.outcome.data["missing"][0].as_str());
        let first = previous.conversation["text"].as_str().unwrap_or_default();
        match missing {
            Some(name) if given.params.is_empty() && !has_new_files => {
                given.params.insert(name.to_owned(), std::mem::replace(&mut given.text, first.to_owned()).into());
            }
            _ => given.text = format!("{first}\n{}", given.text).trim().to_owned(),
        }
        given.words = crate::pasted::split(&given.text).words;
        given.params = earlier.into_iter().chain(given.params).collect();
        given
    }

    /// Each skill's part of what was given. What no skill takes goes to the first, whose error names it.
    pub(crate) fn share(&self, actions: &[Option<&Action>], given: &Given) -> Vec<Given> {
        let gets = |place: usize, takes: &dyn Fn(&Action) -> bool| {
            actions.len() == 1
                || actions[place].is_some_and(takes)
                || (place == 0 && !actions.iter().flatten().any(|action| takes(action)))
        };
        let takes_file = |action: &Action, file: &Attachment| {
            let filled = self.fill(action, &Map::new(), std::slice::from_ref(file), "");
            filled.err().is_none_or(|outcome| outcome.status != Status::Error)
        };
        let part = |place| {
            let (mut files, mut params) = (given.files.clone(), given.params.clone());
            files.retain(|file| gets(place, &|action| takes_file(action, file)));
            params.retain(|name, _| gets(place, &|action| declares(action, name)));
            Given { text: given.text.clone(), words: given.words.clone(), params, files }
        };
        (0..actions.len()).map(part).collect()
    }
}

/// Files that the user named in a sentence, as in "why did the job in driver.log fail?".
pub fn named_files(words: &str, working_dir: &std::path::Path) -> Vec<Attachment> {
    let words = words.split(|c: char| c.is_whitespace() || "\"'`()，。？：、“”".contains(c));
    let names = words.map(|word| word.trim_end_matches(['.', ',', '?', '!', ':', ';']));
    let names = names.flat_map(|word| {
        std::iter::once(word).chain(word.split(metier_text::is_cjk).filter(move |part| *part != word))
    });
    let paths = names
        .filter(|name| name.contains(['.', '/']) && name.contains(char::is_alphanumeric))
        .map(|name| working_dir.join(name));
    paths.filter(|path| path.exists()).map(|path| Attachment { path, named: true }).collect()
}
