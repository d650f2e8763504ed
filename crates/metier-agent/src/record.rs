//! The end of a run: its record, and the answer that is made from it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indexmap::IndexSet;
use metier_exec::Policy;
use metier_journal::{Kind, Run, Step};
use metier_outcome::Status;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::task::Target;
use crate::{Answer, Ask, Event, Limit, Limits, Placement, Strategy, Task};

/// What a replay needs beside the record itself.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub files: Vec<PathBuf>,
    pub params: Map<String, Value>,
    pub continues: Option<String>,
    pub strategy: Strategy,
    pub guest: Option<Vec<String>>,
    pub target: Option<Target>,
    pub working_dir: PathBuf,
    pub output_dir: PathBuf,
    pub offered: Vec<PathBuf>,
    pub typed: bool,
    pub scratch: Option<PathBuf>,
    /// Where each skill's files were: a server runs them from a copy.
    pub skill_dirs: BTreeMap<String, PathBuf>,
    pub limits: Limits,
    pub placement: Placement,
}

/// The files that a run produced.
pub fn produced(run: &Run) -> Vec<PathBuf> {
    let files: IndexSet<&PathBuf> = run.steps.iter().flat_map(Step::calls).flat_map(|call| &call.files).collect();
    files.into_iter().cloned().collect()
}

impl Task<'_> {
    /// Gives up the run, with all its steps.
    pub(crate) fn close(&mut self) -> Run {
        let mut run = std::mem::replace(&mut self.run, Run::new(Kind::Ask, ""));
        run.steps.append(&mut self.tally().threads);
        run.tokens = self.tally().tokens;
        run.millis = self.started.elapsed().as_millis() as u64;
        run
    }

    pub(crate) fn finish(mut self, limit: Option<Limit>) -> Answer {
        let run = self.close();
        let declined = self.skills.is_empty() && run.status == Status::NoResult;
        let answer = Answer {
            answer: run.answer.clone(),
            status: run.status,
            skills: self.skills.clone(),
            steps: run.steps.iter().filter_map(Step::as_call).cloned().collect(),
            run_id: run.id.clone(),
            tokens: run.tokens,
            rounds: run.steps.iter().filter_map(Step::as_reply).count(),
            files: produced(&run),
            limit,
            warnings: Vec::new(),
            nearest: if declined { self.decision.ranked.clone() } else { Vec::new() },
            calls: Vec::new(),
            millis: run.millis,
        };
        tracing::info!(run_id = run.id, via = run.via, status = run.status.as_str(), millis = run.millis, "run");
        self.journal(run);
        Answer { warnings: std::mem::take(&mut self.tally().warnings), ..answer }
    }

    fn journal(&self, mut run: Run) {
        let Some(journal) = self.runtime.journal() else { return };
        let called = run.steps.iter().flat_map(Step::calls).map(|call| &call.skill);
        let used: IndexSet<&String> = self.skills.iter().chain(called).collect();
        let skills: Vec<_> = used.into_iter().filter_map(|name| self.library().find(name).ok()).collect();
        let Ask { files, params, continues, strategy, guest, caller, .. } = self.ask.clone();
        let Policy { working_dir, output_dir, offered, typed, .. } = caller.policy;
        let setup = Setup {
            files,
            params,
            continues,
            strategy,
            guest,
            target: self.target.clone(),
            working_dir,
            output_dir,
            offered,
            typed,
            scratch: self.inputs.scratch_dir().map(PathBuf::from),
            skill_dirs: skills.iter().map(|skill| (skill.name.clone(), skill.dir.clone())).collect(),
            limits: self.limits,
            placement: self.placement,
        };
        run.setup = serde_json::to_value(setup).unwrap_or_default();
        run.skills = skills.iter().map(|skill| self.snapshot.identify(skill)).collect();
        self.inputs.record(&mut run);
        let notes = match journal.record(run) {
            Ok(()) => self.runtime.review(self.library()),
            Err(error) => vec![format!("this run is not recorded: {error}")],
        };
        notes.into_iter().for_each(|note| self.emit(Event::warning(note)));
    }
}
