use metier_testkit::{Home, Ran, Reply, ScriptedModel};
use serde_json::{Value, json};

use crate::{assert_fails, lab};

const MANIFEST: &str = r#"
actions:
  brief:
    input: {properties: {text: {type: string, format: path, x-or-text: true}, tone: {default: plain}}}
    prompt: {text: "Summarise in a {{ tone }} tone: {{ text }}", split: text}
  label:
    prompt: Label it.
    output: {type: object, required: [label]}
"#;

fn run(home: &Home, model: &ScriptedModel, args: &[&str]) -> Value {
    Ran::of(home.command(&["run", "--json"]).args(args).envs(model.env())).json()
}

#[test]
fn a_file_reaches_the_model_as_marked_and_masked_text() {
    let (home, model) = (lab(&[("metier.yaml", MANIFEST)]), ScriptedModel::start([Reply::text("Short.")]));
    home.write("a.txt", "First line, password=hunter22\n");
    assert_eq!(run(&home, &model, &["lab", "text=a.txt"])["data"], "Short.");
    let sent = model.requests()[0].last();
    assert!(sent.contains("in a plain tone: <") && sent.contains("First line, password=[masked]"), "{sent}");
}

#[test]
fn text_longer_than_the_context_is_worked_on_in_parts() {
    let (home, model) = (lab(&[("metier.yaml", MANIFEST)]), ScriptedModel::answering(|_| Reply::text("Gist.")));
    home.write("long.txt", (0..600).map(|number| format!("Sentence {number} ends here.\n")).collect::<String>());
    assert_eq!(run(&home, &model, &["lab", "text=long.txt", "--max-context", "2000"])["data"], "Gist.");
    let sent: Vec<_> = model.requests().iter().map(|request| request.last()).collect();
    let (last, parts) = sent.split_last().unwrap();
    assert!(parts.len() > 1 && last.matches("Gist.").count() == parts.len(), "{last}");
    assert_eq!(parts.concat().matches(" ends here.").count(), 600);
}

#[test]
fn an_answer_is_held_to_the_output_schema() {
    let replies = [Reply::text("Here it is:\n```json\n{\"label\": \"a\"}\n```"), Reply::text("I'd rather not.")];
    let (home, model) = (lab(&[("metier.yaml", MANIFEST)]), ScriptedModel::start(replies));
    assert_eq!(run(&home, &model, &["lab:label"])["data"], json!({"label": "a"}));
    assert_fails(&run(&home, &model, &["lab:label"]), "does not fit the action's output schema");
}
