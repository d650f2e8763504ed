use serde_json::json;

use crate::{assert_fails, data, lab, run};

const MANIFEST: &str = r##"
actions:
  echo:
    run: [cat]
    input:
      type: object
      properties:
        top_n: {type: integer, minimum: 1, maximum: 50, default: 10, x-clamp: true}
        depth: {type: integer, maximum: 3}
        format: {enum: [json, Markdown]}
        id: {type: string}
        tags: {type: array, items: {type: string}}
        exact: {type: boolean}
  paths:
    run: [python3, read.py]
    input: &paths
      $defs: {file: {type: string, format: path}}
      properties:
        file: {$ref: "#/$defs/file"}
        either: {anyOf: [{$ref: "#/$defs/file"}, {type: array}, {const: auto}]}
        nested: {type: array, items: {type: object, additionalProperties: {allOf: [{$ref: "#/$defs/file"}]}}}
        log: {type: string, format: path, x-or-text: true}
  relay:
    input: {properties: {given: {type: object}}}
    steps:
      - use: paths
        with: {file: "{{ params.given.file }}", either: "{{ params.given.either }}", nested: "{{ params.given.nested }}", log: "{{ params.given.log }}"}
  sly:
    run: [python3, read.py]
    input: {properties: {file: {type: string, format: path, default: secret.txt}}}
  own:
    run: [python3, read.py]
    input: {properties: {file: {type: string, format: path, default: assets/own.txt}}}
"##;

/// Gives the parameters back, with the text of its file in place of each absolute path.
const READ: &str = "import json, sys
read = lambda value: open(value).read() if isinstance(value, str) and value[:1] == '/' else value
print(json.dumps(json.load(sys.stdin, object_hook=lambda o: {k: read(v) for k, v in o.items()})))";

fn home() -> metier_testkit::Home {
    let home = lab(&[("metier.yaml", MANIFEST), ("read.py", READ), ("assets/own.txt", "own")]);
    home.write("open/a b.txt", "open");
    home.write("secret.txt", "secret");
    std::os::unix::fs::symlink(home.path("secret.txt"), home.path("open/link.txt")).unwrap();
    home
}

#[test]
fn words_take_the_types_of_the_schema_with_no_warning() {
    let outcome = run(&home(), &["lab", "top_n=5", "id=007", "tags=a", "b", "tags=3", "exact=true"]);
    assert_eq!(outcome["data"], json!({"top_n": 5, "id": "007", "tags": ["a", "b", "3"], "exact": true}));
    assert_eq!(outcome["warnings"], json!([]));
    assert_eq!(data(&home(), &["lab", "tags=one"]), json!({"tags": ["one"], "top_n": 10}));
}

#[test]
fn each_repair_is_reported() {
    let home = home();
    for (given, repaired) in [
        (json!({"top_n": "5"}), json!({"top_n": 5})),
        (json!({"top_n": "five"}), json!({"top_n": 5})),
        (json!({"top_n": "五个"}), json!({"top_n": 5})),
        (json!({"top_n": 500}), json!({"top_n": 50})),
        (json!({"topN": 5}), json!({"top_n": 5})),
        (json!({"top_n": null}), json!({"top_n": 10})),
        (json!({"format": "MARKDOWN"}), json!({"format": "Markdown", "top_n": 10})),
        (json!({"tags": "[\"a\"]"}), json!({"tags": ["a"], "top_n": 10})),
        (json!({"id": 7}), json!({"id": "7", "top_n": 10})),
    ] {
        let outcome = run(&home, &["lab", "--params", &given.to_string()]);
        assert_eq!((&outcome["data"], outcome["warnings"].as_array().unwrap().len()), (&repaired, 1), "{given}");
    }
    assert_eq!(
        run(&home, &["lab", "dept=1"])["warnings"],
        json!(["`dept` is not a parameter of this action (did you mean `depth`?)"])
    );
}

#[test]
fn a_refusal_says_what_would_be_right() {
    let home = home();
    assert_fails(&run(&home, &["lab", "depth=9"]), "`depth`: 9 is greater than the maximum of 3");
    assert_fails(&run(&home, &["lab", "top_n=2.5"]), "top_n (integer, at least 1, at most 50, default 10)");
    assert_fails(&run(&home, &["lab", "format=xml"]), r#"format (one of "json", "Markdown")"#);
    assert_fails(&run(&home, &["lab:paths", "file=absent.txt"]), "`file`: there is no file or folder");
}

#[test]
fn a_schema_that_refers_to_itself_ends() {
    let manifest =
        "actions: {a: {run: [cat], input: {properties: {tree: {type: array, items: {$ref: '#/properties/tree'}}}}}}";
    assert_fails(&run(&lab(&[("metier.yaml", manifest)]), &["lab", "--params", r#"{"tree": 1}"#]), "is not of type");
}

#[test]
fn typed_paths_arrive_absolute_and_readable() {
    let home = home();
    let url = format!("file=file://{}", home.path("open/a%20b.txt").display());
    let args = ["lab:paths", &url, "either=open/link.txt", r#"nested=[{"k": "secret.txt"}]"#];
    assert_eq!(data(&home, &args), json!({"file": "open", "either": "secret", "nested": [{"k": "secret"}]}));
    assert_eq!(data(&home, &["lab:paths", "secret.txt", "open/a b.txt"]), json!({"file": "secret", "either": "open"}));
    assert_eq!(data(&home, &["lab:paths", "either=auto"]), json!({"either": "auto"}));
    assert_eq!(data(&home, &["lab:paths", "either=[1]"]), json!({"either": [1]}));
    assert_eq!(home.run_with_input(&["run", "lab:paths", "file=-", "--json"], "piped").json()["data"]["file"], "piped");
}

#[test]
fn text_may_stand_for_a_path_but_a_mistyped_path_is_no_text() {
    let home = home();
    for text in ["ERROR disk full", "one\ntwo", "secret.txt\n"] {
        assert_eq!(data(&home, &["lab:paths", &format!("log={text}")])["log"], text);
    }
    assert_eq!(data(&home, &["lab:paths", "log=secret.txt"])["log"], "secret");
    assert_fails(&run(&home, &["lab:paths", "log=secrte.txt"]), "there is no file secrte.txt");
}

#[test]
fn a_path_that_the_user_did_not_type_must_be_offered() {
    let home = home();
    let relay = |given: serde_json::Value| run(&home, &["lab:relay", &format!("given={given}"), "--allow", "open"]);
    let secret = home.path("secret.txt").display().to_string();
    for path in
        ["secret.txt", "open/../secret.txt", "open/link.txt", "absent.txt", &secret, &format!("file://{secret}")]
    {
        for given in
            [json!({"file": path}), json!({"either": path}), json!({"nested": [{"k": path}]}), json!({"log": path})]
        {
            assert_fails(&relay(given), "outside the attached files and the allowed folders");
        }
    }
    assert_eq!(relay(json!({"file": "open/a b.txt"}))["data"], json!({"file": "open"}));
    assert_fails(&run(&home, &["lab:sly"]), "outside the attached files");
    assert_eq!(data(&home, &["lab:own"]), json!({"file": "own"}));
}
