use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Instant;

use metier_exec::Executor;
use metier_journal::{Journal, Kind, Run};
use metier_route::{Decision, Request};
use metier_skill::Library;
use serde_json::Value;

use crate::task::Target;
use crate::{Answer, Ask, Caller, Client, Config, Endpoint, Error, Events, Model, Ran, Snapshot, Task, disclose};

/// A library, its router, the executor, the model and the journal. Any number of threads can share it.
pub struct Runtime {
    pub(crate) config: Config,
    pub(crate) executor: Executor,
    pub(crate) last_review: Mutex<Option<Instant>>,
    client: Option<Client>,
    snapshot: RwLock<Arc<Snapshot>>,
}

impl Runtime {
    /// It reads and starts nothing.
    pub fn new(library: impl Into<Arc<Library>>, executor: Executor, config: Config) -> Self {
        let snapshot = RwLock::new(Arc::new(Snapshot::new(library.into(), &config)));
        let client = config.endpoint.clone().filter(|endpoint| endpoint.model.is_some()).map(Client::new);
        Self { config, executor, last_review: Mutex::default(), client, snapshot }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn executor(&self) -> &Executor {
        &self.executor
    }

    pub fn journal(&self) -> Option<&Journal> {
        self.config.journal.as_ref()
    }

    pub fn endpoint(&self) -> Option<&Endpoint> {
        self.config.endpoint.as_ref()
    }

    /// The model, where the endpoint names one.
    pub fn model(&self) -> Option<&dyn Model> {
        self.client.as_ref().map(|client| client as &dyn Model)
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Later requests see this library. It is indexed first, so that none of them waits; on an error the old one stays.
    pub fn replace_library(&self, library: impl Into<Arc<Library>>) -> Result<(), Error> {
        let snapshot = Snapshot::new(library.into(), &self.config);
        if self.snapshot().is_open() {
            snapshot.router()?;
        }
        *self.snapshot.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(snapshot);
        Ok(())
    }

    /// Which skills fire, and why. It is not journalled.
    pub fn route(&self, request: &Request) -> Result<Decision, Error> {
        self.snapshot().route(request)
    }

    /// A skill's instructions for another agent, as [`disclose`] gives them. The journal notes the use, but not the
    /// arguments.
    pub fn load(&self, skill: &str, arguments: &str, caller: &Caller) -> Result<String, Error> {
        let snapshot = self.snapshot();
        let skill = snapshot.library().find(skill)?;
        let text = disclose(skill, arguments)?;
        if let Some(journal) = self.journal() {
            let (skills, via) = (vec![snapshot.identify(skill)], caller.via.to_owned());
            // The journal logs and counts its own failures, and the instructions are good all the same.
            let _ =
                journal.record(Run { skills, via, caller: caller.policy.caller.clone(), ..Run::new(Kind::Load, "") });
        }
        Ok(text)
    }

    /// Runs `SKILL` or `SKILL:ACTION`, and no `next_steps`.
    pub fn run(&self, target: &str, params: Value, caller: Caller, events: Events) -> Ran {
        self.run_target(Target::Action { target: target.to_owned(), params }, caller, events)
    }

    /// Runs a script that has no schema. With no `script`, it is the first of `args` or the skill's only one.
    pub fn run_script(
        &self,
        skill: &str,
        script: Option<&str>,
        args: &[String],
        caller: Caller,
        events: Events,
    ) -> Ran {
        let (skill, script) = (skill.to_owned(), script.map(str::to_owned));
        self.run_target(Target::Script { skill, script, args: args.to_vec() }, caller, events)
    }

    fn run_target(&self, target: Target, caller: Caller, events: Events) -> Ran {
        let mut task = Task::new(self, Kind::Run, Ask { caller, ..Ask::new(target.to_string()) }, events);
        let execution = task.run_alone(&target, self.model());
        Ran { run_id: task.finish(None).run_id, execution }
    }

    /// The main job: routes the request and answers it, with the model if there is one.
    pub fn ask(&self, ask: Ask, events: Events) -> Result<Answer, Error> {
        let model = self.model().filter(|_| !ask.no_model);
        let task = self.begin(ask, events)?;
        match model {
            Some(model) => task.converse(model),
            None => task.answer(),
        }
    }

    /// The first half of [`Self::ask`]: takes the files and routes. A task that is dropped leaves no record.
    pub fn begin<'a>(&'a self, ask: Ask, events: Events<'a>) -> Result<Task<'a>, Error> {
        Task::new(self, Kind::Ask, ask, events).route()
    }
}
