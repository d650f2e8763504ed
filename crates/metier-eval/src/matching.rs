//! Whether an outcome holds what a case expects of it.

use std::path::Path;

use metier_outcome::{Outcome, Status};
use metier_text::{mask, shorten};
use serde_json::{Value, json};

const CONTAINS: &str = "$contains";
const OUTCOME_KEYS: [&str; 6] = ["status", "data", "message", "suggestion", "warnings", "sources"];

/// The outcome as JSON, with paths in `folder` relative to it, so that a case holds wherever the skill lies.
pub fn portable(outcome: &Outcome, folder: &Path) -> Value {
    let spellings = [folder.canonicalize().ok(), Some(folder.to_owned())].into_iter().flatten();
    let prefixes: Vec<String> = spellings.map(|folder| format!("{}/", folder.display())).collect();
    let mut value = json!(outcome);
    each_string(&mut value, &mut |text| prefixes.iter().for_each(|prefix| *text = text.replace(prefix, "")));
    value
}

pub fn each_string(value: &mut Value, edit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => edit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, edit)),
        Value::Object(members) => members.values_mut().for_each(|member| each_string(member, edit)),
        _ => {}
    }
}

/// How `outcome` departs from `expected`, which is part of an outcome or, as authors often write it, of its `data`.
pub fn departures(expected: &Value, outcome: &Outcome, folder: &Path) -> Vec<String> {
    let actual = portable(outcome, folder);
    let status = expected.get("status").map(|status| serde_json::from_value::<Status>(status.clone()));
    let is_outcome =
        expected.as_object().is_some_and(|members| members.keys().all(|key| OUTCOME_KEYS.contains(&&**key)))
            && !matches!(status, Some(Err(_)));
    let mut found = differences("data", expected, &actual["data"]);
    let is_met_by_data = found.is_empty();
    if is_outcome && !is_met_by_data {
        found = differences("", expected, &actual);
    }
    let failed = matches!(outcome.status, Status::Error | Status::NeedsInput);
    if failed && !matches!(status, Some(Ok(status)) if status == outcome.status) {
        // What else is missing follows from this.
        return vec![format!("it ended in {}: {} {}", outcome.status, mask(&outcome.message), outcome.suggestion)];
    }
    found
}

/// Objects match in part and lists by their start. An empty list is the start of any, so it stands for an empty one.
fn differences(at: &str, expected: &Value, actual: &Value) -> Vec<String> {
    let fault = |wish: &str, wished: &Value| {
        let brief = |value: &Value| shorten(&mask(&value.to_string()), 300).into_owned();
        vec![format!("{at}: expected {wish}{}, got {}", brief(wished), brief(actual))]
    };
    match (expected, actual) {
        (Value::Object(members), _) if members.contains_key(CONTAINS) => {
            if contains(actual, &members[CONTAINS]) {
                Vec::new()
            } else {
                fault("it to contain ", &members[CONTAINS])
            }
        }
        (Value::Object(members), Value::Object(found)) => {
            let of_member = |(key, member): (&String, &Value)| {
                let at = if at.is_empty() { key.clone() } else { format!("{at}.{key}") };
                match found.get(key) {
                    None if !member.is_null() => {
                        let keys = found.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
                        vec![format!("{at} is missing; beside it stand: {}", shorten(&keys, 200))]
                    }
                    value => differences(&at, member, value.unwrap_or(&Value::Null)),
                }
            };
            members.iter().flat_map(of_member).collect()
        }
        (Value::Array(items), Value::Array(found)) if !items.is_empty() && items.len() <= found.len() => {
            let pairs = items.iter().zip(found).enumerate();
            pairs.flat_map(|(index, (item, found))| differences(&format!("{at}[{index}]"), item, found)).collect()
        }
        (Value::Number(a), Value::Number(b)) if (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64() => Vec::new(),
        _ if expected == actual => Vec::new(),
        _ => fault("", expected),
    }
}

fn contains(actual: &Value, wanted: &Value) -> bool {
    match (actual, wanted) {
        (Value::String(text), Value::String(part)) => text.contains(part),
        (Value::Array(items), _) => {
            items.iter().any(|item| differences("", wanted, item).is_empty() || contains(item, wanted))
        }
        (Value::Object(members), Value::String(_)) => members.values().any(|member| contains(member, wanted)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_matches_and_anything_else_is_named() {
        let outcome = Outcome::ok(
            json!({"n": 2.0, "rows": [{"a": 1}, {"a": "two words"}], "file": "/skill/a.csv", "message": "hi"}),
        );
        let check = |expected: Value| departures(&expected, &outcome, Path::new("/skill")).join("; ");
        for expected in [
            json!({"status": "ok", "data": {"n": 2, "rows": [{"a": 1}], "file": "a.csv"}}),
            json!({"rows": {"$contains": {"a": {"$contains": "two"}}}}),
            json!({"message": "hi"}),
            json!({"warnings": []}),
        ] {
            assert_eq!(check(expected), "");
        }
        assert_eq!(check(json!({"data": {"rows": [{"a": 2}]}})), "data.rows[0].a: expected 2, got 1");
        assert_eq!(check(json!({"status": "error"})), r#"status: expected "error", got "ok""#);
        assert_eq!(check(json!({"m": 2})), "data.m is missing; beside it stand: n, rows, file, message");
        for expected in [json!({"rows": []}), json!({"rows": [{}, {}, {}]}), json!({"file": {"$contains": "b"}})] {
            assert_ne!(check(expected), "");
        }
    }

    #[test]
    fn a_failure_passes_only_where_it_is_expected() {
        let check = |expected: Value| departures(&expected, &Outcome::error("broke"), Path::new("/skill"));
        assert_eq!(check(json!({})).len(), 1);
        assert_eq!(check(json!({"data": {}})).len(), 1);
        assert!(check(json!({"status": "error", "message": {"$contains": "broke"}})).is_empty());
    }
}
