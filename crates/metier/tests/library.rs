//! Where skills are found, what `list` says of them, and how settings are read.
#![allow(clippy::unwrap_used)]

use metier_testkit::{Ran, home};
use serde_json::Value;

fn text(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\nBody.\n")
}

fn description<'a>(listing: &'a Value, name: &str) -> Option<&'a str> {
    listing["skills"].as_array().unwrap().iter().find(|skill| skill["name"] == name)?["description"].as_str()
}

#[test]
fn the_project_wins_over_the_home_from_any_subfolder() {
    let home = home!();
    home.write(".git/HEAD", "");
    home.write("deep/down/file", "");
    home.write(".claude/skills/both/SKILL.md", text("both", "Of the project, see issue #12: all of it"));
    home.write(home.user_dir().join(".agents/skills/both/SKILL.md"), text("both", "Of the home"));
    home.write(home.user_dir().join(".codex/skills/mine/SKILL.md"), text("mine", "Personal"));
    let listing = Ran::of(home.command(&["list", "--json"]).current_dir(home.path("deep/down"))).exits(0).json();
    assert_eq!(description(&listing, "both"), Some("Of the project, see issue #12: all of it"));
    assert_eq!(description(&listing, "mine"), Some("Personal"));
    assert!(listing["problems"][0]["message"].as_str().unwrap().contains("shadowed"));
}

#[test]
fn named_folders_alone_are_listed_and_a_broken_skill_is_named() {
    let home = home!();
    home.skill("usual", "In the project", "Body.");
    home.write("own/good/SKILL.md", text("good", "Fine"));
    home.write("own/bad/SKILL.md", "---\nname: bad\nmetadata:\n\tkey: value\n---\n");
    let listing = home.run(&["list", "--skills", "own", "--json"]).exits(0).json();
    assert_eq!(listing["skills"].as_array().unwrap().len(), 1);
    let plain = home.run(&["--skills", "own", "list"]).exits(0);
    assert!(plain.stderr.contains("own/bad/SKILL.md: line 4: a tab"), "{plain:?}");
    assert!(!plain.stdout.contains('\x1b'));
    let missing = home.run(&["list", "--skills", "nowhere", "--json"]).exits(2);
    assert_eq!(missing.json()["status"], "error");
}

#[test]
fn flags_beat_variables_which_beat_files() {
    let home = home!();
    for name in ["flag", "variable", "file"] {
        home.write(format!("{name}/s/SKILL.md"), text("s", name));
    }
    home.write("metier.toml", "\u{feff}Skills = [\"file\"]\r\n");
    let chosen = |ran: Ran| description(&ran.exits(0).json(), "s").unwrap().to_owned();
    assert_eq!(chosen(home.run(&["list", "--json"])), "file");
    assert_eq!(chosen(Ran::of(home.command(&["list", "--json"]).env("METIER_SKILLS", "variable"))), "variable");
    for flags in [["list", "--json", "--skills", "flag"], ["--skills", "flag", "list", "--json"]] {
        assert_eq!(chosen(home.run(&flags)), "flag");
        assert_eq!(chosen(Ran::of(home.command(&flags).env("METIER_SKILLS", "variable"))), "flag");
    }
}

#[test]
fn a_mistyped_setting_is_an_error_that_names_the_file() {
    let home = home!();
    home.write("metier.toml", "skils = \"x\"\n");
    let ran = home.run(&["list"]).exits(2);
    assert!(ran.stderr.contains("metier.toml") && ran.stderr.contains("skills"), "{ran:?}");
    home.run(&["--help"]).exits(0);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let home = home!();
    home.skill("one", "A skill", "Body.");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Ran::of(home.command(&["list"]).stdout(writer)).exits(0).stderr, "");
}
