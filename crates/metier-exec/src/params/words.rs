//! `NAME=VALUE` words from a command line, where everything is text, to parameters of the schema's types.

use metier_skill::Action;
use serde_json::{Map, Value};

use super::repair::plain;
use crate::schema;

/// A name given twice makes a list. A word with no name goes to the name before it, or to the first parameter;
/// where that is no list and has its value, to the next one that takes a path.
pub fn params_from_words(action: &Action, words: &[String]) -> Result<Map<String, Value>, String> {
    let mut given: Vec<(&str, Vec<&str>)> = Vec::new();
    let mut current = action.parameters().next().map(|(name, _)| name.as_str());
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
    for word in words {
        let named = word.split_once('=').filter(|(name, _)| is_name(name));
        let is_given = |name: &str| given.iter().any(|(known, _)| *known == name);
        let is_full = current.is_some_and(|name| is_given(name) && action.input["properties"][name]["type"] != "array");
        let mut open =
            action.parameters().filter(|(name, schema)| !is_given(name) && schema::holds_paths(&action.input, schema));
        let next = open.next().filter(|_| is_full).map(|(name, _)| name.as_str());
        current = named.map(|(name, _)| name).or(next).or(current);
        let name = current.ok_or_else(|| format!("`{word}` has no name; write NAME=VALUE"))?;
        let text = named.map_or(word.as_str(), |(_, text)| text);
        match given.iter_mut().find(|(known, _)| *known == name) {
            Some((_, texts)) => texts.push(text),
            None => given.push((name, vec![text])),
        }
    }
    Ok(given.into_iter().map(|(name, texts)| (name.to_owned(), value_of(action, name, &texts))).collect())
}

fn value_of(action: &Action, name: &str, texts: &[&str]) -> Value {
    let root = &action.input;
    let name =
        action.parameters().map(|(known, _)| known.as_str()).find(|known| plain(known) == plain(name)).unwrap_or(name);
    let variants = schema::of_member(root, &schema::variants(root, root), name);
    let types = schema::types(&variants);
    let item = |text| typed(&schema::types(&schema::of_item(root, &variants, 0)), text);
    match texts {
        [text] => match typed(&types, text) {
            value if types.contains(&"array") && !schema::allows_type(&types, &value) => [item(text)].into(),
            value => value,
        },
        _ => texts.iter().copied().map(item).collect(),
    }
}

/// `text` as JSON where that is of a wanted type. A number that would be spelled otherwise stays text if it may.
fn typed(types: &[&str], text: &str) -> Value {
    let as_text = Value::from(text);
    let takes_text = schema::allows_type(types, &as_text);
    let is_meant = |json: &Value| match json {
        Value::String(_) => !takes_text,
        Value::Number(number) if takes_text && number.to_string() != text => false,
        _ => schema::allows_type(types, json),
    };
    serde_json::from_str(text).ok().filter(is_meant).unwrap_or(as_text)
}
