use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// A [`Home`] for the `metier` binary of the calling package's tests.
#[macro_export]
macro_rules! home {
    () => {
        $crate::Home::new(env!("CARGO_BIN_EXE_metier"))
    };
}

/// An empty home folder and an empty working folder, removed on drop.
pub struct Home {
    program: PathBuf,
    root: tempfile::TempDir,
}

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn new(program: impl Into<PathBuf>) -> Self {
        let home = Self { program: program.into(), root: tempfile::tempdir().unwrap() };
        for folder in [home.user_dir(), home.path("")] {
            std::fs::create_dir(folder).unwrap();
        }
        home
    }

    /// `$HOME`.
    pub fn user_dir(&self) -> PathBuf {
        self.root.path().join("home")
    }

    /// `$METIER_HOME`.
    pub fn metier_dir(&self) -> PathBuf {
        self.root.path().join("metier")
    }

    /// A path in the working folder, unless it is absolute.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.path().join("work").join(relative)
    }

    /// Writes a file at [`Self::path`], and its folders.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Writes a skill into the project's `.agents/skills`, and returns its folder.
    pub fn skill(&self, name: &str, description: &str, body: &str) -> PathBuf {
        let folder = self.path(".agents/skills").join(name);
        self.write(folder.join("SKILL.md"), format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}\n"));
        folder
    }

    /// The binary, with nothing of the caller's environment but `PATH`.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(args).current_dir(self.path("")).stdin(Stdio::null()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.user_dir()).env("METIER_HOME", self.metier_dir());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }

    pub fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        std::io::Seek::rewind(&mut file).unwrap();
        Ran::of(self.command(args).stdin(file))
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output, which must be one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("not one JSON value ({error}): {self:?}"))
    }
}
