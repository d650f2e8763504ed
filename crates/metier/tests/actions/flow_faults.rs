use crate::flows::with_flow;
use crate::{assert_fails, lab, run};

#[test]
fn faults_are_found_at_load_time_and_nothing_runs() {
    for (steps, words) in [
        ("[]", "`steps` is empty"),
        ("[{use: echo, wiht: {}}]", "wiht"),
        ("[{use: echo, ask: Why}]", "exactly one of"),
        ("[{use: echo, on: {no_reslut: stop}}]", "no_reslut"),
        ("[{use: echo, on: {error: {uze: echo}}}]", "uze"),
        ("[{id: a, use: echo}, {id: a, use: echo}]", "two steps have the id `a`"),
        ("[{id: a-b, use: echo}]", "can't be an id"),
        ("[{id: a, use: echo}, {use: echo, on: {error: a}}]", "would be a cycle"),
        ("[{use: echo, on: {error: latr}}, {id: later, use: echo}]", "did you mean `later`?"),
        ("[parallel: [{id: a, use: echo}, {ask: '{{ a.data }}'}]]", "has not ended by then"),
        ("[ask: '{{ params.wrod }}']", "did you mean `word`?"),
        ("[ask: '{{ word }}']", "write `params.word`"),
        ("[ask: '{{ 1 + }}']", "`{{ 1 + }}`"),
        ("[{id: a, use: echo}, {if: a.rows, use: echo}]", "an outcome has no field `rows`"),
        ("[{id: a, set: {name: 1}}, ask: '{{ a.data.nmae }}']", "did you mean `name`?"),
        ("[use: ecoh]", "did you mean `echo`?"),
        ("[use: nowhere]", "nowhere"),
        ("[use: typed]", "needs `count`"),
        ("[{use: typed, with: {count: 1, cuont: 1}}]", "has no parameter `cuont`"),
        ("[{id: a, use: typed, with: {count: 1}}, ask: '{{ a.data.cuont }}']", "gives no `cuont`"),
        ("[use: again]", "a cycle: lab:flow → lab:again → lab:flow"),
    ] {
        let home = with_flow(steps);
        let problems = home.run(&["list", "--json"]).json()["problems"].to_string();
        assert!(problems.contains(words), "{steps}: {problems}");
        assert_fails(&run(&home, &["lab"]), words);
    }
}

#[test]
fn a_next_step_that_names_nothing_is_a_problem_and_a_question_is_not() {
    let home =
        lab(&[("metier.yaml", "actions: {a: {run: [cat], next_steps: {error: log-analyser, no_result: 是哪个文件}}}")]);
    let problems = home.run(&["list", "--json"]).json()["problems"].clone();
    assert!(problems.as_array().unwrap().len() == 1 && problems[0].to_string().contains("log-analyser"), "{problems}");
}
