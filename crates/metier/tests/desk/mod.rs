//! A small library for the tests of `ask`, the model loop and the journal.
#![allow(dead_code, reason = "each test file uses a part")]

use std::path::PathBuf;

use metier_testkit::{Home, Ran, ScriptedModel};

const COUNT: &str = r#"
import json, sys
params = json.load(sys.stdin)
lines = [line for path in params["log"] for line in open(path) if params["word"] in line]
found = {"status": "ok", "data": {"count": len(lines), "first": lines[:1], "confidence": 0.9}, "sources": params["log"]}
print(json.dumps(found if lines else {"status": "no_result", "message": "no such line"}))
"#;

const COUNTER: &str = "
triggers: {keywords: [count the lines, 统计行数], content: ['E\\d{4}']}
actions:
  count:
    description: Count the lines that hold a word.
    input:
      type: object
      required: [log]
      additionalProperties: false
      properties:
        log: {type: array, items: {type: string, format: path}, x-from: files, x-match: ['*.log']}
        word: {type: string, default: ERROR}
    run: [python3, count.py]
";

/// A home whose only skills are in `skills`.
pub struct Desk(pub Home);

impl std::ops::Deref for Desk {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.0
    }
}

impl Desk {
    /// With the skill `counter` and the file `app.log`, which has two errors.
    pub fn new() -> Self {
        let desk = Self(metier_testkit::home!());
        desk.add("counter", "Counts matching lines in a logfile.", "Count for: $ARGUMENTS. Report the tally.", COUNTER);
        desk.write("skills/counter/count.py", COUNT);
        desk.write("app.log", "INFO start\nERROR disk\nINFO canary\nERROR net\n");
        desk
    }

    pub fn add(&self, name: &str, description: &str, body: &str, manifest: &str) -> PathBuf {
        if !manifest.is_empty() {
            self.write(format!("skills/{name}/metier.yaml"), manifest);
        }
        self.write(
            format!("skills/{name}/SKILL.md"),
            format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n"),
        )
    }

    /// A skill whose action `go` takes any parameters and is this Python code, with them in `params`.
    pub fn script(&self, name: &str, code: &str, more: &str) {
        self.add(name, "A script.", "Run it.", &format!("actions:\n  go:\n    run: [python3, go.py]\n    {more}\n"));
        self.write(
            format!("skills/{name}/go.py"),
            format!("import json, os, sys, time\nparams = json.load(sys.stdin)\n{code}\n"),
        );
    }

    pub fn command(&self, args: &[&str]) -> std::process::Command {
        let mut command = self.0.command(args);
        command.env("METIER_SKILLS", "skills");
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// `ask` with `model`.
    pub fn ask(&self, model: &ScriptedModel, args: &[&str]) -> Ran {
        Ran::of(self.command(&["ask"]).args(args).envs(model.env()))
    }
}

#[track_caller]
pub fn has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "no `{part}` in:\n{}", text.as_ref());
}

#[track_caller]
pub fn lacks(text: impl AsRef<str>, part: &str) {
    assert!(!text.as_ref().contains(part), "`{part}` in:\n{}", text.as_ref());
}
