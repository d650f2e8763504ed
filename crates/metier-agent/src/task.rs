//! One run, from its routing to its record.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use metier_exec::{Call, Execution, Policy};
use metier_journal::{Kind, Run, Scope, Step, Tokens};
use metier_outcome::Status;
use metier_route::{Decision, Request};
use metier_skill::Library;
use metier_text::Language;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use crate::delegate::Delegate;
use crate::inputs::Inputs;
use crate::{Answer, Ask, Error, Event, Limit, Limits, Model, Placement, Runtime, Snapshot, Strategy};

/// Where a run's [`Event`]s go. Parallel calls report from their own threads. `&drop` ignores them.
pub type Events<'a> = &'a (dyn Fn(Event) + Sync);

/// A request that has been routed, and waits to be answered.
pub struct Task<'a> {
    pub(crate) runtime: &'a Runtime,
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) ask: Ask,
    pub(crate) limits: Limits,
    pub(crate) placement: Placement,
    pub(crate) language: Language,
    pub(crate) inputs: Inputs,
    pub(crate) decision: Decision,
    pub(crate) previous: Option<Run>,
    /// The skills that were chosen or loaded.
    pub(crate) skills: Vec<String>,
    pub(crate) run: Run,
    events: Events<'a>,
    tally: Mutex<Tally>,
    started: Instant,
}

/// What parallel calls add to.
#[derive(Default)]
pub(crate) struct Tally {
    pub tokens: Tokens,
    pub threads: Vec<Step>,
    warnings: Vec<String>,
}

/// What a replay or a continuation needs beside the record itself.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Setup {
    pub working_dir: PathBuf,
    pub output_dir: PathBuf,
    pub offered: Vec<PathBuf>,
    pub typed: bool,
    pub scratch: Option<PathBuf>,
    pub params: Map<String, Value>,
    pub continues: Option<String>,
    pub strategy: Strategy,
    pub guest: Option<Vec<String>>,
    pub limits: Limits,
    pub placement: Placement,
    pub target: Option<Target>,
}

/// Something that the executor can run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Target {
    Action { target: String, params: Value },
    Script { skill: String, script: Option<String>, args: Vec<String> },
}

/// The circumstances of a call, which differ inside a sub-agent.
#[derive(Clone)]
pub(crate) struct Within<'a> {
    pub policy: Policy,
    pub cancel: CancellationToken,
    pub model: Option<&'a dyn Model>,
    pub depth: usize,
}

impl std::fmt::Display for Target {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Action { target, .. } | Self::Script { skill: target, script: None, .. } => {
                formatter.write_str(target)
            }
            Self::Script { skill, script: Some(script), .. } => write!(formatter, "{skill} {script}"),
        }
    }
}

impl<'a> Task<'a> {
    pub(crate) fn new(runtime: &'a Runtime, kind: Kind, ask: Ask, events: Events<'a>) -> Self {
        let (caller, via) = (ask.caller.policy.caller.clone(), ask.caller.via.to_owned());
        let run = Run { caller, via, ..Run::new(kind, &ask.request) };
        events(Event::Started { run_id: run.id.clone() });
        Self {
            runtime,
            snapshot: runtime.snapshot(),
            limits: runtime.config.limits,
            placement: runtime.config.placement,
            language: Language::default(),
            inputs: Inputs::default(),
            decision: Decision::default(),
            previous: None,
            skills: Vec::new(),
            tally: Mutex::default(),
            started: Instant::now(),
            ask,
            run,
            events,
        }
    }

    pub(crate) fn route(mut self) -> Result<Self, Error> {
        if let Some(id) = &self.ask.continues {
            let scope = self.run.caller.as_deref().map_or(Scope::Local, Scope::Caller);
            let previous = self.runtime.journal().ok_or(Error::NoJournal)?.get(id, scope)?;
            self.ask.continues = Some(previous.id.clone());
            self.previous = Some(previous);
        }
        self.inputs = Inputs::gather(&self.ask, self.previous.as_ref())?;
        let before = self.previous.as_ref().map_or("", |previous| &previous.request);
        self.language = Language::of(&format!("{before} {}", self.inputs.words));
        if self.ask.strategy == Strategy::Routed {
            let files = self.inputs.attached.iter().filter(|file| !file.is_inherited).map(|file| &file.path);
            self.decision = self.snapshot.route(&Request::new(&self.ask.request).with_files(files))?;
            self.decision.warnings.iter().for_each(|warning| self.emit(Event::warning(warning)));
            self.run.routing = json!(self.decision);
        }
        Ok(self)
    }

    pub fn run_id(&self) -> &str {
        &self.run.id
    }

    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// Whether any skill fires.
    pub fn needs_skills(&self) -> bool {
        !self.decision.selected.is_empty()
    }

    pub(crate) fn library(&self) -> &Library {
        self.snapshot.library()
    }

    /// The user's own words, without a call by name and without what they pasted.
    pub(crate) fn arguments(&self) -> String {
        if self.decision.is_explicit() {
            crate::pasted::split(&self.decision.text).words
        } else {
            self.inputs.words.clone()
        }
    }

    pub(crate) fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn emit(&self, event: Event) {
        if let Event::Warning { text } = &event {
            self.tally().warnings.push(text.clone());
        }
        (self.events)(event);
    }

    pub(crate) fn within<'m>(&self, model: Option<&'m dyn Model>) -> Within<'m> {
        let policy = self.ask.caller.policy.clone().offering(self.inputs.all().map(|file| &file.path));
        Within { policy, cancel: self.ask.caller.cancel.clone(), model, depth: 0 }
    }

    pub(crate) fn execute(&self, target: &Target, within: &Within) -> Execution {
        self.emit(Event::Calling { target: target.to_string() });
        let delegate = within.model.map(|model| Delegate { task: self, model });
        let call = Call {
            language: self.language,
            cancel: within.cancel.clone(),
            model: delegate.as_ref().map(|delegate| delegate as &dyn metier_exec::Model),
            progress: Some(&|progress| self.emit(Event::Progress(progress))),
            depth: within.depth,
            ..Call::new(self.library(), &within.policy)
        };
        let executor = &self.runtime.executor;
        let execution = match target {
            Target::Action { target, params } => executor.run(&call, target, params.clone()),
            Target::Script { skill, script, args } => executor.run_script(&call, skill, script.as_deref(), args),
        };
        let (skill, action) = (execution.skill.clone(), execution.action.clone());
        self.emit(Event::Called { skill, action, status: execution.outcome.status, millis: execution.milliseconds });
        execution
    }

    pub(crate) fn run_alone(&mut self, target: &Target, model: Option<&dyn Model>) -> Execution {
        let execution = self.execute(target, &self.within(model));
        self.run.status = execution.outcome.status;
        self.run.answer = execution.outcome.message.clone();
        self.run.steps.push(Step::Call(Box::new(execution.clone())));
        self.run.model = model.filter(|_| !self.tally().threads.is_empty()).map(|model| model.name().to_owned());
        execution
    }

    /// Completes the record, and gives it up.
    pub(crate) fn close(&mut self) -> Run {
        let mut run = std::mem::replace(&mut self.run, Run::new(Kind::Ask, ""));
        run.steps.append(&mut self.tally().threads);
        run.tokens = self.tally().tokens;
        run.millis = self.started.elapsed().as_millis() as u64;
        let Ask { caller, params, continues, strategy, guest, .. } = self.ask.clone();
        let Policy { working_dir, output_dir, offered, typed, .. } = caller.policy;
        let (limits, placement, scratch) = (self.limits, self.placement, self.inputs.scratch_dir().map(PathBuf::from));
        let target = serde_json::from_value(run.setup["target"].take()).ok();
        let setup = Setup {
            working_dir,
            output_dir,
            offered,
            typed,
            scratch,
            params,
            continues,
            strategy,
            guest,
            limits,
            placement,
            target,
        };
        run.setup = serde_json::to_value(setup).unwrap_or_default();
        run
    }

    /// Journals the run.
    pub(crate) fn finish(mut self, limit: Option<Limit>) -> Answer {
        let mut run = self.close();
        let steps: Vec<Execution> = run.steps.iter().filter_map(Step::as_call).cloned().collect();
        let declined = self.skills.is_empty() && run.status == Status::NoResult;
        let mut answer = Answer {
            answer: run.answer.clone(),
            status: run.status,
            skills: self.skills.clone(),
            run_id: run.id.clone(),
            tokens: run.tokens,
            rounds: run.steps.iter().filter_map(Step::as_reply).count(),
            files: run
                .steps
                .iter()
                .flat_map(Step::calls)
                .flat_map(|call| call.files.clone())
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect(),
            warnings: Vec::new(),
            nearest: if declined { self.decision.ranked.clone() } else { Vec::new() },
            calls: Vec::new(),
            millis: run.millis,
            steps,
            limit,
        };
        tracing::info!(run_id = run.id, via = run.via, status = run.status.as_str(), millis = run.millis, "run");
        if let Some(journal) = self.runtime.journal() {
            let called = run.steps.iter().flat_map(Step::calls).map(|call| &call.skill);
            let used: indexmap::IndexSet<&String> = self.skills.iter().chain(called).collect();
            let skills = used.into_iter().filter_map(|name| self.library().find(name).ok());
            run.skills = skills.map(|skill| self.snapshot.identify(skill)).collect();
            self.inputs.record(&mut run);
            match journal.record(run) {
                Ok(()) => {
                    self.runtime.review(self.library()).into_iter().for_each(|note| self.emit(Event::warning(note)))
                }
                Err(error) => self.emit(Event::warning(format!("this run is not recorded yet: {error}"))),
            }
        }
        answer.warnings = std::mem::take(&mut self.tally().warnings);
        answer
    }
}
