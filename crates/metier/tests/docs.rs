//! The documentation is true: its commands run, its links lead somewhere, and every command's help has an example.
#![allow(clippy::unwrap_used)]

use std::path::{Path, PathBuf};
use std::process::Command;

use metier_testkit::{Ran, home};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn pages() -> Vec<(PathBuf, String)> {
    let entries = [root(), root().join("docs")].into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let paths =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// A page's `sh` blocks are one session, in an empty home beside a copy of `examples/`.
#[test]
fn the_commands_of_every_page_run() {
    let binary = Path::new(env!("CARGO_BIN_EXE_metier"));
    let mut blocks = 0;
    for (page, text) in pages() {
        let session: Vec<&str> = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
        blocks += session.len();
        let home = home!();
        Ran::of(Command::new("cp").arg("-R").arg(root().join("examples")).arg(home.path(""))).exits(0);
        let script = session.concat().replace("cargo run --release --", "metier");
        let path = format!("{}:{}", binary.with_file_name("").display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("bash");
        shell.args(["-euxo", "pipefail", "-c", &script]).current_dir(home.path("")).stdin(std::process::Stdio::null());
        shell.env_clear().env("PATH", path).env("HOME", home.user_dir()).env("METIER_HOME", home.metier_dir());
        let ran = Ran::of(&mut shell);
        assert_eq!(ran.code, 0, "{}:\n{}\n{}", page.display(), ran.stdout, ran.stderr);
    }
    assert!(blocks > 20);
}

#[test]
fn links_between_pages_lead_somewhere() {
    for (page, text) in pages() {
        let prose: String = text.split('`').step_by(2).collect();
        for target in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                target.contains("://") || page.with_file_name("").join(target).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}

#[test]
fn every_command_has_an_example_and_a_manual_page() {
    let home = home!();
    let help = home.run(&["--help"]).exits(0).stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let names: Vec<_> =
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next()).collect();
    home.run(&["man", "--out", "man"]).exits(0);
    let completions = home.run(&["completions", "bash"]).exits(0).stdout;
    assert!(names.len() > 25);
    for name in names.into_iter().filter(|name| *name != "help") {
        assert!(home.run(&[name, "--help"]).exits(0).stdout.contains("Example"), "{name}");
        assert!(home.path(format!("man/metier-{name}.1")).is_file() && completions.contains(name), "{name}");
    }
}
