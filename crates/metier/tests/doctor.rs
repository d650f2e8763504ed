#![allow(clippy::unwrap_used)]

use metier_testkit::{Ran, home};
use serde_json::Value;

fn check<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()
}

#[test]
fn a_fresh_home_is_healthy() {
    let report = home!().run(&["doctor", "--json"]).exits(0).json();
    assert_eq!(check(&report, "sandbox")["state"], "ok");
    assert!(check(&report, "embeddings")["details"][0].as_str().unwrap().contains("metier setup embeddings"));
}

#[test]
fn each_fault_is_named_with_its_remedy() {
    let home = home!();
    home.write(".agents/skills/bad/SKILL.md", "---\nname: bad\n");
    home.write("journal.db", "this is no database, however long it goes on and on and on");
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut doctor =
        home.command(&["doctor", "--json", "--model", "m", "--embeddings", ".", "--journal", "journal.db"]);
    let ran = Ran::of(doctor.env("METIER_BASE_URL", format!("http://{closed}")).env("METIER_API_KEY", "hunter22"));
    assert!(!ran.stdout.contains("hunter22"));
    let report = ran.exits(1).json();
    for (name, remedy) in [
        ("skills", "`---`"),
        ("embeddings", "setup embeddings"),
        ("model", "METIER_BASE_URL"),
        ("journal", "METIER_JOURNAL"),
    ] {
        let check = check(&report, name);
        assert!(check["state"] == "wrong" && check["details"].to_string().contains(remedy), "{check}");
    }
}
