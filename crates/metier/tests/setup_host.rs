use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use metier_testkit::{Ran, home};
use serde_json::Value;

const SETTINGS: &str = r#"{
    // mine
    "model": "opus",
    "hooks": {
        "UserPromptSubmit": [
            { "hooks": [{ "type": "command", "command": "echo metier hook" }] }
        ]
    },
    "env": {"语言": "中文"}
}
"#;

#[test]
fn shows_then_applies_once_then_restores_every_byte() {
    for (host, file) in
        [("claude-code", ".claude/settings.json"), ("codex", ".codex/hooks.json"), ("gemini", ".gemini/settings.json")]
    {
        for original in [SETTINGS.to_owned(), SETTINGS.replace('\n', "\r\n")] {
            let home = home!();
            let path = home.write(home.user_dir().join(file), &original);
            let text = || fs::read_to_string(&path).unwrap();

            assert!(home.run(&["setup", host]).exits(0).stdout.contains("/metier hook\""));
            assert_eq!(text(), original);

            home.run(&["setup", host, "--apply"]).exits(0);
            let applied = text();
            assert!(applied.contains("// mine") && applied.contains("/metier hook"), "{applied}");
            assert_eq!(home.run(&["setup", host, "--apply", "--json"]).exits(0).json()["diff"], "");
            assert_eq!(text(), applied);

            home.run(&["setup", host, "--undo"]).exits(0);
            assert_eq!(text(), original);
        }
    }
}

#[test]
fn creates_the_file_where_the_host_was_moved_and_quotes_folders() {
    let home = home!();
    home.write("team's skills/keep", "");
    let mut command = home.command(&["setup", "codex", "--apply", "--skills", "team's skills"]);
    Ran::of(command.env("CODEX_HOME", home.path("codex"))).exits(0);
    let settings: Value = serde_json::from_slice(&fs::read(home.path("codex/hooks.json")).unwrap()).unwrap();
    let words =
        shlex::split(settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str().unwrap()).unwrap();
    assert_eq!(words[1..], ["hook", "--skills", home.path("team's skills").canonicalize().unwrap().to_str().unwrap()]);
}

#[test]
fn leaves_a_damaged_file_alone() {
    for damaged in ["{\"model\": ", "[]", "{\"hooks\": 3}", "{\"hooks\": {\"UserPromptSubmit\": {}}}"] {
        let home = home!();
        let path = home.write(".claude/settings.local.json", damaged);
        let ran = home.run(&["setup", "claude-code", "--apply", "--project"]).exits(2);
        assert!(ran.stderr.contains("settings.local.json was left as it is"), "{ran:?}");
        assert_eq!(fs::read_to_string(path).unwrap(), damaged);
    }
}

#[test]
fn keeps_a_link_and_the_mode() {
    let home = home!();
    let real = home.write("dotfiles/claude.json", "{}\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    let link = home.user_dir().join(".claude/settings.json");
    fs::create_dir(link.parent().unwrap()).unwrap();
    symlink(&real, &link).unwrap();
    home.run(&["setup", "claude-code", "--apply"]).exits(0);
    assert!(link.is_symlink() && fs::read_to_string(&real).unwrap().contains("UserPromptSubmit"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn links_the_bundled_skills_beside_the_users_own() {
    let home = home!();
    let skills = home.user_dir().join(".claude/skills");
    let own = home.write(skills.join("table-parse/SKILL.md"), "---\nname: table-parse\ndescription: Mine.\n---\nMine.");
    home.run(&["setup", "claude-code", "--apply", "--bundled"]).exits(0);
    assert!(skills.join("log-analyzer/SKILL.md").is_file());
    home.run(&["setup", "gemini", "--apply", "--bundled"]).exits(0);
    let problems = home.run(&["list", "--json"]).exits(0).json()["problems"].to_string();
    assert!(!problems.contains("log-analyzer"), "{problems}");

    home.run(&["setup", "claude-code", "--undo"]).exits(0);
    assert_eq!(fs::read_dir(&skills).unwrap().count(), 1);
    assert!(fs::read_to_string(own).unwrap().ends_with("Mine."));
}

#[test]
fn shows_no_key_from_the_lines_around_the_change() {
    let home = home!();
    let key = format!("sk-ant-api03-{}", "a1B2".repeat(12));
    home.write(
        home.user_dir().join(".claude/settings.json"),
        format!("{{\"env\": {{\"ANTHROPIC_API_KEY\": \"{key}\"}}}}"),
    );
    for args in [&["setup", "claude-code"][..], &["setup", "claude-code", "--json"]] {
        let shown = home.run(args).exits(0).stdout;
        assert!(shown.contains("[masked]") && !shown.contains(&key), "{shown}");
    }
}
