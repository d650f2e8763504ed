//! A recorded run once more, against today's skills, with the recorded replies in place of a model.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use metier_exec::{Execution, Policy};
use metier_journal::{Kind, Reply, Run, Step, Thread};
use metier_outcome::Status;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::inputs::Inputs;
use crate::task::Setup;
use crate::{Ask, Caller, Error, Events, Message, Model, ModelError, Runtime, Task, Turn};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Replay {
    pub run_id: String,
    pub same: bool,
    pub difference: Option<Difference>,
    /// The run's skills whose files have changed since.
    pub changed_skills: Vec<String>,
}

/// The first place where a replay parts from its record.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// Such as `step 2 (log-analyzer:analyze).outcome.data.summary`.
    pub at: String,
    pub recorded: Value,
    pub now: Value,
}

/// A copy of `value` in which each first path has become the second, since temporary folders differ between runs.
pub(crate) fn relocate<T: Serialize + DeserializeOwned>(value: &T, moves: &[(PathBuf, PathBuf)]) -> Option<T> {
    let escaped = |path: &Path| json!(path.to_string_lossy()).to_string().trim_matches('"').to_owned();
    let text = moves
        .iter()
        .fold(serde_json::to_string(value).ok()?, |text, (from, to)| text.replace(&escaped(from), &escaped(to)));
    serde_json::from_str(&text).ok()
}

struct Recording {
    run: Run,
    next: AtomicUsize,
}

impl Model for Recording {
    fn reply(&self, turn: &Turn) -> Result<Reply, ModelError> {
        let (steps, place) = match turn.thread {
            None => (&self.run.steps[..], self.next.fetch_add(1, Ordering::Relaxed)),
            Some(name) => {
                let asked = if let Some(Message::User(text)) = turn.messages.first() {
                    metier_text::mask(text)
                } else {
                    "".into()
                };
                let threads = || self.run.steps.iter().filter_map(Step::as_thread).filter(|thread| thread.name == name);
                let thread = threads().find(|thread| asked.contains(&thread.prompt)).or(threads().next());
                let place = turn.messages.iter().filter(|message| matches!(message, Message::Assistant(_))).count();
                (thread.map_or(&[][..], |thread| &thread.steps), place)
            }
        };
        let reply = steps.iter().filter_map(Step::as_reply).nth(place);
        reply.cloned().ok_or_else(|| ModelError::Unreadable("the record holds no further reply".into()))
    }

    fn name(&self) -> &str {
        self.run.model.as_deref().unwrap_or_default()
    }
}

impl Runtime {
    /// Runs `recorded` again. Actions do run; the files that they produce are thrown away, and nothing is journalled.
    pub fn replay(&self, recorded: &Run, cancel: CancellationToken, events: Events) -> Result<Replay, Error> {
        let fault = |cause: String| Error::NotReplayable { id: recorded.id.clone(), cause };
        let copy =
            |run: &Run, moves: &[_]| relocate(run, moves).ok_or_else(|| fault("a path in it is not UTF-8".into()));
        if recorded.kind == Kind::Load {
            return Err(fault("it only gave a skill's instructions to another agent".into()));
        }
        let setup: Setup = serde_json::from_value(recorded.setup.clone()).map_err(|error| fault(error.to_string()))?;
        let mut stand_ins = Inputs::default();
        let output_dir = stand_ins.write(Path::new("replay"), "")?.with_file_name("output");
        let (mut moves, mut uploads) = (Vec::new(), Vec::new());
        let is_own = |path: &Path| setup.scratch.as_ref().is_some_and(|scratch| path.starts_with(scratch));
        for (number, upload) in recorded.uploads.iter().enumerate().filter(|(_, upload)| !is_own(&upload.path)) {
            let name = upload.path.file_name().unwrap_or_default();
            let gone = || fault(format!("`{}` was too large to keep; ask again with it as a file", name.display()));
            let path =
                stand_ins.write(&Path::new(&number.to_string()).join(name), upload.text.as_ref().ok_or_else(gone)?)?;
            moves.push((upload.path.clone(), path.clone()));
            uploads.push(path);
        }
        let Setup { working_dir, mut offered, typed, params, continues, strategy, guest, .. } =
            copy(recorded, &moves).map(|run| serde_json::from_value(run.setup).unwrap_or_default())?;
        if recorded.kind == Kind::Run {
            offered.extend(uploads.iter().cloned());
        }
        let policy = Policy { working_dir, offered, typed, caller: recorded.caller.clone(), output_dir };
        let (caller, files) = (Caller { policy, cancel, via: "replay" }, recorded.files.clone());
        let ask = Ask { files, uploads, params, caller, continues, strategy, guest, ..Ask::new(&recorded.request) };
        let mut task = Task::new(self, recorded.kind, ask, events);
        (task.limits, task.placement) = (setup.limits, setup.placement);
        if setup.target.is_none() {
            task = task.route()?;
        }
        moves.extend(setup.scratch.clone().zip(task.inputs.scratch_dir().map(PathBuf::from)));
        // With a fresh output folder, a file that had to take another name then has its first name now.
        let produced = |run: &Run| -> Vec<PathBuf> {
            run.steps.iter().filter_map(Step::as_call).flat_map(|call| call.files.clone()).collect()
        };
        let in_replay = [&moves[..], &[(setup.output_dir.clone(), task.ask.caller.policy.output_dir.clone())]].concat();
        let recording = Recording { run: copy(recorded, &in_replay)?, next: AtomicUsize::new(0) };
        let model = recorded.model.as_ref().map(|_| &recording as &dyn Model);
        let target = relocate(&setup.target, &moves).flatten();
        match (target, model) {
            (Some(target), _) => drop(task.run_alone(&target, model)),
            (None, Some(model)) => drop(task.work_with(model)),
            (None, None) => task.work_directly()?,
        }
        let now = task.close();
        let mut back: Vec<_> = produced(&now).into_iter().zip(produced(recorded)).collect();
        back.extend(in_replay.into_iter().map(|(old, new)| (new, old)));
        let difference = first_difference(recorded, &copy(&now, &back)?.redacted());
        let is_changed = |name: &str, digest: &str| {
            task.library().find(name).ok().is_none_or(|skill| task.snapshot.identify(skill).digest != digest)
        };
        let changed = recorded.skills.iter().filter(|skill| is_changed(&skill.name, &skill.digest));
        let changed_skills = changed.map(|skill| skill.name.clone()).collect();
        Ok(Replay { run_id: recorded.id.clone(), same: difference.is_none(), difference, changed_skills })
    }
}

fn first_difference(recorded: &Run, now: &Run) -> Option<Difference> {
    // A failure of the model is not recorded as a reply, so it can't come back in the same words.
    let model_failed = recorded.model.is_some() && recorded.status == Status::Error;
    compare("routing.selected", &recorded.routing["selected"], &now.routing["selected"])
        .or_else(|| compare_steps("", &recorded.steps, &now.steps))
        .or_else(|| compare("answer", &json!(recorded.answer), &json!(now.answer)).filter(|_| !model_failed))
}

/// Each step under its name, without what may differ: times, the order of parallel threads, and a skill's folder.
fn comparable(steps: &[Step]) -> Vec<(String, Value)> {
    fn of_call(call: &Execution) -> Value {
        let steps: Vec<Value> = call.steps.iter().map(of_call).collect();
        json!({"skill": call.skill, "action": call.action, "params": call.params, "steps": steps, "outcome": call.outcome, "files": call.files})
    }
    let mut threads: Vec<&Thread> = steps.iter().filter_map(Step::as_thread).collect();
    threads.sort_by_key(|thread| (&thread.name, &thread.prompt));
    let threads = threads
        .into_iter()
        .map(|thread| (thread.name.clone(), json!({"prompt": thread.prompt, "steps": comparable(&thread.steps)})));
    let main = steps.iter().filter_map(|step| match step {
        Step::Call(call) => Some((format!("{}:{}", call.skill, call.action), of_call(call))),
        Step::Lookup(lookup) => {
            Some((lookup.tool.clone(), json!({"arguments": lookup.arguments, "text": lookup.text})))
        }
        Step::Reply(_) | Step::Thread(_) => None,
    });
    main.chain(threads).collect()
}

fn compare_steps(at: &str, recorded: &[Step], now: &[Step]) -> Option<Difference> {
    let (recorded, now) = (comparable(recorded), comparable(now));
    (0..recorded.len().max(now.len())).find_map(|place| {
        let (old, new) = (recorded.get(place), now.get(place));
        let at = format!("{at}step {} ({})", place + 1, old.or(new)?.0);
        compare(&at, old.map_or(&Value::Null, |step| &step.1), new.map_or(&Value::Null, |step| &step.1))
    })
}

fn compare(at: &str, recorded: &Value, now: &Value) -> Option<Difference> {
    if recorded == now {
        return None;
    }
    let inner = match (recorded, now) {
        (Value::Object(old), Value::Object(new)) => {
            old.keys().chain(new.keys()).find_map(|key| compare(&format!("{at}.{key}"), &recorded[key], &now[key]))
        }
        (Value::Array(old), Value::Array(new)) => (0..old.len().max(new.len()))
            .find_map(|place| compare(&format!("{at}[{place}]"), &recorded[place], &now[place])),
        (Value::String(old), Value::String(new)) if old.contains('\n') => {
            let same = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
            compare(&format!("{at}, line {}", same + 1), &json!(old.lines().nth(same)), &json!(new.lines().nth(same)))
        }
        _ => None,
    };
    inner.or_else(|| Some(Difference { at: at.to_owned(), recorded: recorded.clone(), now: now.clone() }))
}
