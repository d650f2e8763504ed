use std::path::{Path, PathBuf};

use metier_outcome::Outcome;
use metier_sandbox::Limits;
use metier_skill::Skill;
use serde_json::{Value, json};

use crate::{Call, Execution};

#[derive(Clone, Debug)]
pub struct ExecOptions {
    /// The `metier` program, for `run: [metier, tool, …]`.
    pub program: PathBuf,
    /// Holds the grants, and the user's `rules/SKILL`.
    pub config_dir: PathBuf,
    /// Holds the skills' Python environments.
    pub state_dir: PathBuf,
    /// Holds the skills' caches.
    pub cache_dir: PathBuf,
    /// Its `.metier/rules/SKILL` is a rule folder too.
    pub project_dir: Option<PathBuf>,
    /// The embedding model's folder, which metier's own tools may read.
    pub embeddings_dir: Option<PathBuf>,
    /// `time` is for actions that state no `timeout`.
    pub limits: Limits,
    /// Whether a third party's script may run where no sandbox can be had.
    pub allow_unconfined: bool,
}

impl ExecOptions {
    /// With the default limits, and all folders under `home`.
    pub fn new(program: impl Into<PathBuf>, home: &Path) -> Self {
        Self {
            program: program.into(),
            config_dir: home.to_owned(),
            state_dir: home.join("state"),
            cache_dir: home.join("cache"),
            project_dir: None,
            embeddings_dir: None,
            limits: Limits::default(),
            allow_unconfined: false,
        }
    }
}

/// Runs actions. One serves any number of threads.
pub struct Executor {
    options: ExecOptions,
}

impl Executor {
    pub fn new(options: ExecOptions) -> Self {
        Self { options }
    }

    pub fn options(&self) -> &ExecOptions {
        &self.options
    }

    /// Runs `SKILL` or `SKILL:ACTION`. It does not follow `next_steps`.
    pub fn run(&self, _call: &Call, target: &str, params: Value) -> Execution {
        Execution::new(target, "", params, Outcome::error("not built yet"))
    }

    /// Runs a script that has no schema. With no `script`, it is the first of `args` or the skill's only one.
    pub fn run_script(&self, _call: &Call, skill: &str, script: Option<&str>, args: &[String]) -> Execution {
        Execution::new(skill, script.unwrap_or_default(), json!({"args": args}), Outcome::error("not built yet"))
    }
}

/// The scripts that [`Executor::run_script`] can run, relative to the skill's folder.
pub fn scripts(_skill: &Skill) -> Vec<String> {
    Vec::new()
}
