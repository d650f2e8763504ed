//! An answer with no model: each chosen skill's default action, filled from the request and rendered as its report.

use std::sync::Arc;

use metier_exec::{Attachment, Execution, render_report};
use metier_journal::Step;
use metier_outcome::Status;
use metier_skill::{Action, Skill};
use metier_text::{clean, shorten};
use serde_json::{Map, Value};

use crate::inputs::Input;
use crate::task::{Setup, Target};
use crate::{Answer, Error, Event, Strategy, Task, disclose};

const NEAREST: usize = 3;

/// What the user has given, in this turn and in the one that it answers.
struct Given {
    text: String,
    words: String,
    params: Map<String, Value>,
    files: Vec<Attachment>,
}

fn attachment(input: &Input) -> Attachment {
    Attachment { path: input.path.clone(), named: !input.is_temporary || input.path.extension().is_some() }
}

fn declares(action: &Action, name: &str) -> bool {
    action.parameters().any(|(own, _)| own == name)
}

impl Task<'_> {
    /// Answers with no model.
    pub fn answer(mut self) -> Result<Answer, Error> {
        self.work_directly()?;
        self.emit(Event::Text { text: self.run.answer.clone() });
        Ok(self.finish(None))
    }

    pub(crate) fn work_directly(&mut self) -> Result<(), Error> {
        if self.ask.strategy != Strategy::Routed {
            return Err(Error::NoModel);
        }
        let given = self.given();
        let skills: Vec<Arc<Skill>> =
            self.skills.iter().map(|name| self.library().find(name).cloned()).collect::<Result<_, _>>()?;
        if skills.is_empty() {
            (self.run.status, self.run.answer) = (Status::NoResult, self.decline());
            return Ok(());
        }
        let (mut sections, mut statuses) = (Vec::new(), Vec::new());
        for (skill, share) in skills.iter().zip(self.share(&skills, &given)) {
            self.emit(Event::Loaded { skill: skill.name.clone() });
            let (text, status) = match skill.default_action() {
                Some((name, action)) => {
                    let chain = self.act(skill, name, action, share);
                    let reports: Vec<String> = chain.iter().map(|call| self.report(call)).collect();
                    let status = chain.last().map_or(Status::Ok, |last| last.outcome.status);
                    self.run.steps.extend(chain.into_iter().map(|call| Step::Call(Box::new(call))));
                    (reports.join("\n\n"), status)
                }
                None => self.instructions(skill, &share)?,
            };
            sections.push(if skills.len() > 1 { format!("# {}\n\n{text}", clean(&skill.name)) } else { text });
            statuses.push(status);
        }
        // As in grep: a fault outweighs a result, and a result outweighs none.
        let weightiest =
            [Status::Error, Status::NeedsInput, Status::Ok].into_iter().find(|status| statuses.contains(status));
        self.run.status = weightiest.unwrap_or(Status::NoResult);
        self.run.answer = sections.join("\n\n");
        Ok(())
    }

    pub(crate) fn report(&self, call: &Execution) -> String {
        self.inputs.with_plain_names(render_report(self.library(), call, self.language).trim_end().to_owned())
    }

    /// Settles which skills answer, and with what. A reply to a question goes to the skills that asked it.
    fn given(&mut self) -> Given {
        let text = if self.decision.is_explicit() { &self.decision.text } else { &self.ask.request };
        let (text, words, params) = (text.trim().to_owned(), self.arguments(), self.ask.params.clone());
        let mut given = Given { text, words, params, files: Vec::new() };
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
        let earlier: Setup = serde_json::from_value(previous.setup.clone()).unwrap_or_default();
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
        given.params = earlier.params.into_iter().chain(given.params).collect();
        self.ask.params = given.params.clone();
        given
    }

    /// Each skill's part of what was given. What no skill takes goes to the first, whose error names it.
    fn share(&mut self, skills: &[Arc<Skill>], given: &Given) -> Vec<Given> {
        self.run.conversation = serde_json::json!({"skills": self.skills, "text": shorten(&given.text, 10_000)});
        let actions: Vec<Option<&Action>> = skills.iter().map(|skill| Some(skill.default_action()?.1)).collect();
        let gets = |place: usize, takes: &dyn Fn(&Action) -> bool| {
            skills.len() == 1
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
        (0..skills.len()).map(part).collect()
    }

    fn act(&self, skill: &Skill, name: &str, action: &Action, given: Given) -> Vec<Execution> {
        let mut within = self.within(None);
        within.policy.typed = within.policy.caller.is_none() && !given.params.is_empty();
        let fill = |more: &[Attachment], text| self.fill(action, &given.params, &[&given.files, more].concat(), text);
        let pasted: Vec<Attachment> = self.inputs.pasted.iter().map(attachment).collect();
        // Pasted text is a file for an action that has room for one, and part of the request for any other.
        let mut filled = fill(&pasted, &given.words).or_else(|first| {
            fill(&[], &given.text).map_err(|second| if first.status == Status::NeedsInput { first } else { second })
        });
        if filled.as_ref().is_err_and(|outcome| outcome.status == Status::NeedsInput) && within.policy.caller.is_none()
        {
            let named = named_files(&given.words, &within.policy.working_dir);
            within.policy.offered.extend(named.iter().map(|file| file.path.clone()));
            filled = fill(&named, &given.words).or(filled);
        }
        match filled {
            Ok(params) => {
                self.execute_onward(&Target::Action { target: format!("{}:{name}", skill.name), params }, &within)
            }
            Err(outcome) => {
                vec![Execution { refused: true, ..Execution::new(&skill.name, name, given.params.into(), *outcome) }]
            }
        }
    }

    fn instructions(&self, skill: &Skill, given: &Given) -> Result<(String, Status), Error> {
        let text = disclose::body(skill, &given.words)?;
        let unused: Vec<String> = given
            .files
            .iter()
            .map(|file| file.path.display().to_string())
            .chain(given.params.keys().cloned())
            .collect();
        if unused.is_empty() {
            return Ok((text, Status::Ok));
        }
        let (name, unused) = (&skill.name, self.inputs.with_plain_names(unused.join(", ")));
        let error = self.language.pick(
            format!("**Nothing read {unused}**: `{name}` has instructions but no action. With METIER_MODEL set, a model follows them."),
            format!("**{unused} 未被读取**：`{name}` 只有说明，没有可运行的操作。设置 METIER_MODEL 后可由模型按说明处理。"),
        );
        Ok((format!("{text}\n\n{}", clean(&error)), Status::Error))
    }

    fn decline(&self) -> String {
        let mut text = self.language.pick("No skill fits this request.", "没有适合这个请求的技能。").to_owned();
        for (place, candidate) in self.decision.ranked.iter().take(NEAREST).enumerate() {
            let description = self.library().get(&candidate.name).map_or("", |skill| &skill.description);
            text += if place == 0 { self.language.pick(" The nearest:\n", "最接近的是：\n") } else { "" };
            text += &format!(
                "\n- {} ({:.2}): {}",
                candidate.name,
                candidate.score,
                shorten(description, 100).replace('\n', " ")
            );
        }
        text += self.language.pick(
            "\n\nStart the request with `/NAME` to use a skill anyway. `metier list` shows them all.",
            "\n\n在请求开头写上 `/名称` 可指定技能。`metier list` 会列出全部技能。",
        );
        clean(&text).into_owned()
    }
}

/// Files that the user named in a sentence, as in "why did the job in driver.log fail?".
fn named_files(words: &str, working_dir: &std::path::Path) -> Vec<Attachment> {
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
