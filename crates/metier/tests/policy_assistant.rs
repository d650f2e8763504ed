//! The example that chains the document skills, from one `ask`.
#![cfg(test)]

use metier_testkit::{Home, Ran, Reply, ScriptedModel, home};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/policy-assistant");
const QUARTERS: &str = "compare last quarter's and this quarter's travel allowances";

fn ask(home: &Home, request: &str, folder: &str) -> Ran {
    home.run(&["ask", "--skills", EXAMPLE, request, folder])
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[test]
fn the_samples_give_each_change_with_its_impact_and_source() {
    let (home, policies) = (home!(), format!("{EXAMPLE}/policies"));
    let cases: [(&str, &[&str]); 4] = [
        (
            QUARTERS,
            &[
                "| New York, Staff: Limit | $260 | $286 | +26 (+10%) | travel-2027-Q1.docx, Hotels |",
                "| Lisbon, Staff | Limit: $130 | — | removed | travel-2026-Q4.md, Hotels |",
                "| 30 | 21 | -9 (-30%) | travel-2027-Q1.docx, Claims |",
            ],
        ),
        (
            "帮我对比上季度和本季度的差旅标准差异",
            &["| 北京, 经理: 餐补（元/天） | 120 | 150 | +30 (+25%) |", "深圳, 员工"],
        ),
        ("What changed in the leave policy from 2025 to 2026?", &["| 22 | 25 | +3 (+13.64%) | leave-2026.txt"]),
        ("对比通讯补贴 v1 和 v2", &["| 200 | 260 | +60 (+30%) |", "新增列：需要发票"]),
    ];
    for (request, parts) in cases {
        has(&ask(&home, request, &policies).exits(0).stdout, parts);
    }
}

#[test]
fn a_handbook_gives_only_the_subject_and_a_missing_version_is_asked_for() {
    let home = home!();
    let handbook =
        |cap, days| format!("# Travel\n|City|Cap|\n|-|-|\n|Oslo|{cap}|\n\n# Leave\nStaff get {days} days.\n");
    home.write("hr/2019/Q4/handbook.md", handbook(200, 25));
    has(&ask(&home, QUARTERS, "hr").exits(1).stdout, &["2019 Q4", "?"]);

    home.write("hr/2020/Q1/handbook.md", handbook(150, 28));
    let answer = ask(&home, QUARTERS, "hr").exits(0).stdout;
    has(&answer, &["| Oslo: Cap | 200 | 150 | -50 (-25%) |", "the newest were compared: 2019 Q4 and 2020 Q1"]);
    assert!(!answer.contains("days"), "{answer}");
}

#[test]
fn with_a_model_the_changes_are_summarized() {
    let model = ScriptedModel::start([Reply::text("Hotel limits rose.")]);
    let (request, corpus) = (format!("request={QUARTERS}"), format!("corpus={EXAMPLE}/policies"));
    let home = home!();
    let ran =
        Ran::of(home.command(&["run", "--skills", EXAMPLE, "policy-assistant", &request, &corpus]).envs(model.env()));
    has(&ran.exits(0).stdout, &["$286", "## Summary\n\nHotel limits rose."]);
    has(&model.requests()[0].text(), &["New York, Staff Limit: was $260, is now $286"]);
}

#[test]
fn a_text_longer_than_the_context_is_summarized_in_parts() {
    let (home, model) = (home!(), ScriptedModel::answering(|_| Reply::text("Rules apply.")));
    home.write("long.txt", (0..40_000).map(|number| format!("Rule {number} applies.\n")).collect::<String>());
    let ran =
        Ran::of(home.command(&["run", "--json", "--skills", EXAMPLE, "summarize", "text=long.txt"]).envs(model.env()));
    assert_eq!(ran.exits(0).json()["data"], "Rules apply.");
    let sent: Vec<String> = model.requests().iter().map(|request| request.text()).collect();
    assert!(sent.len() > 2);
    assert_eq!(sent.concat().matches(" applies.").count(), 40_000);
}
