use metier_testkit::Home;
use serde_json::{Value, json};

use crate::{assert_fails, lab, run};

/// `echo` gives its parameters back, so they may be an outcome.
pub fn with_flow(steps: &str) -> Home {
    let manifest = format!(
        "actions:
  flow:
    input: {{properties: {{word: {{type: string, default: hello}}}}}}
    steps: {steps}
  echo: {{run: [cat]}}
  typed: {{run: [cat], input: {{required: [count], properties: {{count: {{type: integer}}}}}}, output: {{properties: {{count: {{}}}}}}}}
  sh: {{run: [sh, -c, '{{{{ code }}}}', script, '{{{{ file }}}}'], input: {{properties: {{code: {{}}, file: {{format: path}}}}}}}}
  think: {{prompt: Think.}}
  again: {{steps: [use: flow]}}
  slow: {{timeout: 100ms, steps: [{{use: sh, with: {{code: sleep 300}}}}]}}"
    );
    lab(&[("metier.yaml", &manifest)])
}

fn flow(steps: &str) -> Value {
    run(&with_flow(steps), &["lab"])
}

#[test]
fn values_pass_with_their_types_and_are_never_templates() {
    let home = with_flow(
        r#"[{id: a, use: echo, with: {list: [1, {k: "{{ params.word }}"}]}},
            {id: b, set: {last: "{{ a.data.list[-1] }}", text: "n={{ a.data.list | length }}"}},
            {use: echo, with: {got: "{{ b.data.last }}", text: "{{ b.data.text }}", none: "{{ a.data.list[5].k }}"}}]"#,
    );
    assert_eq!(run(&home, &["lab", "word={{ 1 + 1 }}"])["data"], json!({"got": {"k": "{{ 1 + 1 }}"}, "text": "n=2"}));
}

#[test]
fn each_status_leads_its_own_way() {
    let home = with_flow(
        r#"[{id: a, use: echo, with: {status: "{{ params.word }}", message: first},
             on: {no_result: wider, needs_input: {ask: "Which, {{ a.message }}?"}, error: {set: {from: backup}}}},
            {return: {data: "{{ a.data }}", message: straight}},
            {id: wider, return: {status: no_result, message: jumped}}]"#,
    );
    let way = |status: &str| {
        let outcome = run(&home, &["lab", &format!("word={status}")]);
        json!([outcome["status"], outcome["message"], outcome["data"], outcome["warnings"]])
    };
    assert_eq!(way("ok"), json!(["ok", "straight", {}, []]));
    assert_eq!(way("no_result"), json!(["no_result", "jumped", {}, []]));
    assert_eq!(way("needs_input"), json!(["needs_input", "Which, first?", {}, []]));
    assert_eq!(way("error"), json!(["ok", "straight", {"from": "backup"}, ["step `a`: first"]]));
}

#[test]
fn a_failure_stops_the_flow_unless_the_step_is_optional() {
    assert_fails(
        &flow("[{id: a, use: sh, with: {code: exit 4}}, {set: {b: 1}}]"),
        "step `a`: the script exited with status 4",
    );
    assert_fails(&flow("[{use: think}]"), "needs a model");
    let outcome = flow(
        "[{set: {kept: 1}}, {id: t, use: think, optional: true}, {if: t.status != 'skipped', ask: No.},
          {use: sh, optional: true, with: {code: exit 4}}]",
    );
    assert_eq!((&outcome["data"], outcome["warnings"].as_array().unwrap().len()), (&json!({"kept": 1}), 1));
}

#[test]
fn parallel_steps_run_at_the_same_time() {
    let meet = |own, other| {
        format!(
            "{{id: {own}, use: sh, with: {{code: 'cd $METIER_CACHE_DIR; : > {own}; until [ -e {other} ]; do sleep 0.01; done; echo {own}'}}}}"
        )
    };
    assert_eq!(
        flow(&format!("[parallel: [{}, {}]]", meet("a", "b"), meet("b", "a")))["data"],
        json!({"a": "a", "b": "b"})
    );
}

#[test]
fn a_merge_removes_duplicates_and_does_without_empty_branches() {
    let merged = |merge: &str, third: &str| {
        flow(&format!(
            "[{{merge: {merge}, parallel: [
               {{use: echo, with: {{hits: [{{id: 1, score: 2}}, {{id: 2, score: 5}}]}}}},
               {{use: echo, with: {{hits: [{{score: 5, id: 2}}, {{id: 1, score: 9}}]}}}},
               {{use: echo, with: {{status: {third}, message: third}}}}]}}]"
        ))
    };
    let hit = |id, score| json!({"id": id, "score": score});
    assert_eq!(merged("{list: hits}", "no_result")["data"]["hits"], json!([hit(1, 2), hit(2, 5), hit(1, 9)]));
    assert_eq!(
        merged("{list: hits, by: [id], sort: -score}", "no_result")["data"]["hits"],
        json!([hit(1, 9), hit(2, 5)])
    );
    assert_fails(&merged("{list: hits}", "error"), "third");
    assert_fails(&merged("{list: hit}", "no_result"), "no list in `data.hit`");
    assert_fails(&merged("{list: hits, by: [di]}", "no_result"), "no item has a field `di`");
    assert_eq!(flow("[{use: echo, each: '[1, 2]', with: {status: no_result}, merge: {}}]")["status"], "no_result");
}

#[test]
fn questions_of_parallel_steps_come_together() {
    assert_eq!(flow("[{parallel: [ask: 'Old?', ask: 'New?']}, {set: {a: 1}}]")["message"], "Old?\nNew?");
}

#[test]
fn a_step_reads_what_an_earlier_one_produced() {
    let outcome = flow(
        r#"[{id: a, use: sh, with: {code: "echo made > $METIER_OUTPUT_DIR/a"}},
            {use: sh, with: {code: cat $1, file: "{{ a.files[0] }}"}}]"#,
    );
    assert_eq!(outcome["data"], "made");
}

#[test]
fn a_grant_does_not_pass_to_another_skills_step() {
    let home = lab(&[("metier.yaml", "actions: {flow: {permissions: {env: [HOME]}, steps: [use: other]}}")]);
    home.write(
        home.skill("other", "Asks.", "").join("metier.yaml"),
        "actions: {go: {run: [cat], permissions: {env: [HOME]}}}",
    );
    home.run(&["grant", "lab"]).exits(0);
    assert_fails(&run(&home, &["lab"]), "metier grant other");
}

#[test]
fn time_and_calls_are_bounded() {
    assert_fails(&flow("[use: slow]"), "the flow timed out");
    assert_fails(&flow("[{use: echo, each: range(5000)}]"), "at most 1000 calls");
}

#[test]
fn show_draws_it() {
    let home = with_flow(
        "[{parallel: [{id: a, use: echo, on: {no_result: {ask: Which}}}, use: echo]}, {if: a.data.n > 1, use: think}]",
    );
    let chart = r#"flowchart TD
    n1(["start"])
    n2["a: echo"]
    n1 --> n2
    n3[/"ask the user"/]
    n2 -->|no_result| n3
    n4["echo"]
    n1 --> n4
    n5[["join"]]
    n2 -->|ok| n5
    n4 --> n5
    n6{"a.data.n #62; 1"}
    n5 --> n6
    n7["think"]
    n6 -->|yes| n7
    n8(["result"])
    n6 -->|no| n8
    n7 --> n8
"#;
    let shown = home.run(&["show", "lab"]).exits(0).stdout;
    assert!(shown.contains(chart), "{shown}");
}
