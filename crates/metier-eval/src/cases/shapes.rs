//! The shapes in which authors and their tools write cases.

use std::path::Path;

use metier_skill::Skill;
use regex::RegexBuilder;
use serde_json::{Value, json};

use super::{ActionCase, Kind, RequestCase};

const LISTS: [&str; 6] = ["evals", "cases", "tests", "test_cases", "queries", "triggers"];
/// Lists whose name says whether their requests should fire the skill.
const GROUPS: [(&str, Option<bool>); 6] = [
    ("should_trigger", Some(true)),
    ("positive", Some(true)),
    ("should_not_trigger", Some(false)),
    ("negative", Some(false)),
    ("near_neighbor", Some(false)),
    ("boundary", None),
];
const KNOWN: &str = "a case is {\"query\", \"should_trigger\"}, {\"question\", \"expected_skill\"}, {\"prompt\", \
    \"assertions\"} or {\"params\", \"expected\"}; docs/testing.md has them all";

pub fn look_like_cases(text: &str) -> bool {
    ["\"should_trigger\"", "\"expected_skill\"", "\"evals\""].iter().any(|key| text.contains(key))
        || (text.contains("\"expected\"") && (text.contains("\"params\"") || text.contains("\"input\"")))
}

/// The cases of a file, still as JSON.
pub fn items(text: &str, file: &Path) -> Result<Vec<Value>, String> {
    let whole = match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("jsonl") => serde_json::Deserializer::from_str(text)
            .into_iter::<Value>()
            .collect::<Result<Value, _>>()
            .map_err(|error| error.to_string())?,
        Some("json") => serde_json::from_str(text).map_err(|error| format!("not valid JSON: {error}"))?,
        _ => metier_text::yaml::parse(text).map_err(|error| error.to_string())?,
    };
    if let Value::Array(items) = whole {
        return Ok(items);
    }
    let lists = LISTS.map(|key| (key, None)).into_iter().chain(GROUPS);
    let lists: Vec<_> = lists.filter_map(|(key, fires)| Some((key, fires, whole.get(key)?.as_array()?))).collect();
    if lists.is_empty() {
        let is_one_case = ["query", "prompt", "question", "params", "input"].iter().any(|key| whole.get(key).is_some());
        return if is_one_case { Ok(vec![whole]) } else { Err(format!("it holds no list of cases; {KNOWN}")) };
    }
    let mut items = Vec::new();
    for (key, fires, list) in lists {
        for item in list {
            let mut item = if item.is_string() { json!({"query": item}) } else { item.clone() };
            if let Some(members) = item.as_object_mut() {
                members.entry("should_trigger").or_insert(fires.into());
                members.entry("boundary").or_insert((key == "boundary").into());
            }
            items.push(item);
        }
    }
    Ok(items)
}

fn first<'a>(item: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().find_map(|key| item.get(key))
}

/// A text, a list of them, or a list of objects that each hold one.
fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(_) => {
            first(value, &["text", "description", "assertion", "path", "name"]).map(texts).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

/// One case, and its name if it has one.
pub fn case(item: &Value, owner: Option<&Skill>) -> Result<(Option<String>, Kind), String> {
    let name =
        first(item, &["name", "id"]).map(|name| name.as_str().map_or_else(|| format!("case {name}"), str::to_owned));
    if let Some(params) = first(item, &["params", "input", "parameters"]).filter(|params| params.is_object()) {
        let expected = first(item, &["expected", "output", "expected_output"]).cloned();
        if owner.is_none() {
            return Err("an action's case belongs in its skill's tests/".to_owned());
        } else if expected.is_none() && item["snapshot"] != true {
            return Err("it expects nothing; give `expected`, or `\"snapshot\": true`".to_owned());
        }
        let action = item["action"].as_str().map(str::to_owned);
        let name = name.or_else(|| item["description"].as_str().map(str::to_owned));
        return Ok((name, Kind::Action(ActionCase { action, params: params.clone(), expected })));
    }
    let text = first(item, &["query", "prompt", "question", "request", "text", "input"]).and_then(Value::as_str);
    let text = text.ok_or_else(|| format!("its shape is unknown; {KNOWN}"))?;
    let request = request(item, text, owner)?;
    Ok((name.or_else(|| Some(metier_text::shorten(text, 100).replace('\n', " "))), Kind::Request(request)))
}

fn request(item: &Value, text: &str, owner: Option<&Skill>) -> Result<RequestCase, String> {
    let all = |keys: &[&str]| keys.iter().flat_map(|key| texts(&item[key])).collect::<Vec<_>>();
    let pattern = |source: String| {
        RegexBuilder::new(&source).case_insensitive(true).build().map_err(|error| format!("`answer`: {error}"))
    };
    let assertions = all(&["assertions", "expectations", "expected_behavior"]);
    let described =
        all(&["expected_output", "ground_truth"]).into_iter().map(|text| format!("It agrees with this: {text}"));
    let mut case = RequestCase {
        text: text.to_owned(),
        files: all(&["files"]).into_iter().map(Into::into).collect(),
        reject: all(&["reject"]),
        outcome: item.get("expected").filter(|expected| expected.is_object()).cloned(),
        patterns: all(&["answer"]).into_iter().map(pattern).collect::<Result<_, _>>()?,
        assertions: if assertions.is_empty() { described.collect() } else { assertions },
        expect: Vec::new(),
    };
    let named = first(item, &["expected_skill", "expect", "skills"]).map(texts);
    let named =
        named.map(|names| names.into_iter().filter(|name| !name.eq_ignore_ascii_case("none")).collect::<Vec<_>>());
    let own = || owner.map(|skill| vec![skill.name.clone()]);
    let is_task = item.get("prompt").is_some()
        || case.outcome.is_some()
        || !case.assertions.is_empty()
        || !case.patterns.is_empty();
    match (&item["should_trigger"], named) {
        (Value::Bool(false), named) => case.reject.extend(own().or(named).unwrap_or_default()),
        (Value::Bool(true) | Value::Null, Some(names)) if !names.is_empty() => case.expect = names,
        (Value::Null, Some(_)) => case.reject.extend(own().unwrap_or_default()),
        (Value::Null, None) if !case.reject.is_empty() => {}
        (Value::Null, None) if !is_task => {
            return Err("it doesn't say what should fire; add `should_trigger` or `expected_skill`".to_owned());
        }
        (Value::Bool(true) | Value::Null, _) => {
            case.expect = own().ok_or("outside a skill's folder, it needs `expected_skill`")?;
            // A task for a skill that fires only when it is called.
            if owner.is_some_and(|skill| skill.explicit_only.is_some())
                && item["should_trigger"].is_null()
                && !text.starts_with(['/', '$'])
            {
                case.text = format!("/{} {text}", case.expect[0]);
            }
        }
        (other, _) => return Err(format!("`should_trigger` is {other}; write true or false")),
    }
    Ok(case)
}
