//! An answer with a model: what it is shown at the start, and what is added to its last words.

use metier_exec::Execution;
use metier_journal::{Step, ToolCall};
use metier_outcome::Status;
use metier_text::{clean, estimate_tokens, mask, shorten};

use crate::dialogue::{Dialogue, Ending};
use crate::replay::relocate;
use crate::tools::{FIND_SKILLS, LOAD_SKILL};
use crate::transcript::Transcript;
use crate::{Answer, Error, Event, Limit, Model, Reply, Strategy, Task, offered, pasted, prompts, quote};

/// A longer paste is described like an attached file.
const PASTE_TOKENS: usize = 1000;
const MAX_REPORTS: usize = 3;
const MAX_CITED: usize = 10;
/// So many characters of a report that the model did not ask for are kept for its next turn.
const KEPT_REPORT: usize = 3000;

impl Task<'_> {
    /// Answers with `model`, within the limits.
    pub fn converse(mut self, model: &dyn Model) -> Result<Answer, Error> {
        match self.work_with(model) {
            Ok((limit, calls)) => Ok(Answer { calls, ..self.finish(limit) }),
            Err(error) => {
                (self.run.status, self.run.answer) = (Status::Error, error.to_string());
                self.finish(None);
                Err(error)
            }
        }
    }

    pub(crate) fn work_with(&mut self, model: &dyn Model) -> Result<(Option<Limit>, Vec<ToolCall>), Error> {
        self.run.model = Some(model.name().to_owned());
        let mut dialogue = Dialogue::new(self, model, self.within(Some(model)));
        self.open(&mut dialogue)?;
        let mut ending = dialogue.run();
        let Dialogue { mut transcript, steps, skills, .. } = dialogue;
        self.skills = skills.into_iter().collect();
        self.run.steps = steps;
        if let Ok(ending) = &mut ending {
            let added = self.read_unread(ending)?;
            if !added.is_empty() {
                transcript.extend_answer(&quote("a report added to this answer", &shorten(&added, KEPT_REPORT)));
            }
        }
        self.run.conversation = serde_json::json!({"skills": self.skills, "transcript": transcript.into_record()});
        let ending = ending.map_err(|cause| Error::Model { run_id: self.run.id.clone(), cause })?;
        self.conclude(&ending);
        Ok((ending.limit, ending.guest_calls))
    }

    fn open<'a>(&'a self, dialogue: &mut Dialogue<'a>) -> Result<(), Error> {
        let library = self.library();
        let system =
            |catalog: &str| format!("{} {}\n\n{catalog}", prompts::SYSTEM, prompts::DATA_RULE).trim_end().to_owned();
        let mut to_load: Vec<&str> = self.decision.selected.iter().map(String::as_str).collect();
        match &self.ask.strategy {
            Strategy::Routed => {
                (dialogue.system, dialogue.own_tools) = (system(&self.snapshot.catalog()?), &[FIND_SKILLS, LOAD_SKILL])
            }
            Strategy::Catalog(catalog) => (dialogue.system, dialogue.own_tools) = (system(catalog), &[LOAD_SKILL]),
            Strategy::Inlined => {
                dialogue.system = system("");
                to_load = library.skills().iter().map(|skill| skill.name.as_str()).collect();
            }
            Strategy::NoSkills => {}
        }
        dialogue.guest_tools = self.ask.guest.as_deref().unwrap_or_default();
        dialogue.transcript = self.earlier_turns();
        // Instructions are for one task. They stay through follow-ups, until the router picks others.
        let earlier = self.previous.iter().flat_map(|run| run.conversation["skills"].as_array()).flatten();
        if to_load.is_empty() {
            to_load = earlier.filter_map(|name| name.as_str()).filter(|name| library.get(name).is_some()).collect();
        }
        let is_unchanged = |name: &str| {
            let recorded = self.previous.iter().flat_map(|run| &run.skills).find(|skill| skill.name == name);
            recorded.zip(library.get(name)).is_some_and(|(recorded, skill)| *recorded == self.snapshot.identify(skill))
        };
        dialogue.transcript.unload(|name| !to_load.contains(&name) || !is_unchanged(name));
        dialogue.skills.extend(dialogue.transcript.loaded().map(str::to_owned));
        for name in to_load {
            if !dialogue.skills.contains(name) {
                dialogue.load(library.find(name)?, None)?;
            }
        }
        dialogue.transcript.add_user(prompts::shortlist(library, &self.decision));
        dialogue.transcript.add_user(offered::describe(&dialogue.within.policy));
        dialogue.transcript.add_user(self.users_message());
        Ok(())
    }

    fn earlier_turns(&self) -> Transcript {
        let Some(previous) = &self.previous else { return Transcript::default() };
        let recorded = relocate::<serde_json::Value>(&previous.conversation["transcript"], &self.inputs.moved);
        let mut transcript =
            recorded.ok().and_then(|recorded| serde_json::from_value(recorded).ok()).unwrap_or_else(|| {
                // That run had no model, or was too large to keep.
                let mut transcript = Transcript::default();
                transcript.add_user(pasted::own_words(&previous.request, pasted::ARGUMENT_TOKENS));
                transcript.add_reply(Reply { text: quote("an earlier answer", &previous.answer), ..Reply::default() });
                transcript
            });
        transcript.close();
        transcript.shrink(self.limits.context / 4);
        transcript.forget(self.limits.context / 2);
        transcript
    }

    fn users_message(&self) -> String {
        if self.ask.guest.is_some() {
            return "The request follows.".to_owned();
        }
        let request = pasted::split(&self.ask.request);
        let mut parts = vec![pasted::own_words(&self.ask.request, self.limits.context / 2)];
        if !request.may_be_prose
            && request.pasted.iter().map(|text| estimate_tokens(text)).sum::<usize>() <= PASTE_TOKENS
        {
            parts.extend(request.pasted.iter().map(|text| quote("pasted text", text)));
        }
        if !self.ask.params.is_empty() {
            parts.push(format!("Parameters: {}", serde_json::Value::from(self.ask.params.clone())));
        }
        let message = parts.join("\n\n").trim().to_owned();
        if message.is_empty() { "Look into the attached.".to_owned() } else { message }
    }

    /// The model's words; where it has none, the reports; then what it left unsaid.
    fn conclude(&mut self, ending: &Ending) {
        let calls: Vec<&Execution> = self.run.steps.iter().filter_map(Step::as_call).collect();
        let is_silent = ending.text.trim().is_empty() && ending.guest_calls.is_empty();
        let mut added: Vec<String> = Vec::new();
        if is_silent {
            let any_ran = calls.iter().any(|call| !call.refused);
            added.extend(
                calls
                    .iter()
                    .rev()
                    .filter(|call| !call.refused || !any_ran)
                    .take(MAX_REPORTS)
                    .map(|call| self.report(call)),
            );
            added.reverse();
            added.dedup();
        } else if self.ask.guest.is_none() {
            added.extend(self.citation(&calls, &ending.text));
        }
        let last = calls.last().map(|call| call.outcome.status);
        self.run.status = match last {
            Some(Status::NeedsInput) => Status::NeedsInput,
            _ if is_silent => last.unwrap_or(Status::NoResult),
            _ => Status::Ok,
        };
        match ending.limit {
            Some(limit) => added.push(prompts::stopped(limit, self.limits.steps, self.limits.tokens, self.language)),
            None if is_silent && added.is_empty() => {
                added.push(self.language.pick("The model gave no answer.", "模型没有给出回答。").into())
            }
            None => {}
        }
        let separator = if is_silent || added.is_empty() { "" } else { "\n\n" };
        let added = format!("{separator}{}", added.join("\n\n"));
        self.run.answer = format!("{}{added}", ending.text);
        if !added.is_empty() {
            self.emit(Event::Text { text: added });
        }
    }

    /// A line of sources, where the answer names none of them.
    fn citation(&self, calls: &[&Execution], answer: &str) -> Option<String> {
        let results = calls.iter().filter(|call| call.outcome.status == Status::Ok);
        let name = |source: &serde_json::Value| {
            let text =
                source.as_str().or(source["file"].as_str()).or(source["source"].as_str()).or(source["path"].as_str());
            let text = self.inputs.with_plain_names(text.map_or_else(|| source.to_string(), str::to_owned));
            let here = format!("{}/", self.ask.caller.policy.working_dir.display());
            mask(&clean(text.strip_prefix(&here).unwrap_or(&text))).into_owned()
        };
        let sources: indexmap::IndexSet<String> = results.flat_map(|call| &call.outcome.sources).map(name).collect();
        let is_cited = |source: &String| {
            source.rsplit('/').find(|name| !name.is_empty()).is_some_and(|name| answer.contains(name))
        };
        let listed = sources.iter().take(MAX_CITED).map(String::as_str).collect::<Vec<_>>().join(", ");
        (!sources.is_empty() && !sources.iter().any(is_cited))
            .then(|| format!("{}{listed}", self.language.pick("Sources: ", "来源：")))
    }
}
