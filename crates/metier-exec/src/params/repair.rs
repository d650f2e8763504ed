//! Repairs that can't change what the caller meant, each reported. Whatever else is wrong is left for validation.

use metier_skill::name_key;
use serde_json::{Map, Value};

use super::numbers;
use crate::schema::{self, brief};

pub(super) const UNKNOWN: &str = "is not a parameter of this action";

pub(super) fn repair(root: &Value, params: &mut Value, warnings: &mut Vec<String>) {
    Repairer { root, warnings }.visit(&schema::variants(root, root), params, "");
}

struct Repairer<'a> {
    root: &'a Value,
    warnings: &'a mut Vec<String>,
}

impl Repairer<'_> {
    fn visit(&mut self, variants: &[&Value], value: &mut Value, place: &str) {
        if variants.is_empty() {
            return;
        }
        let types = schema::types(variants);
        if !schema::allows_type(&types, value) {
            match converted(&types, value) {
                Some(new) => self.replace(value, new, place, "was read as"),
                None if is_item(self.root, variants, value) => *value = Value::Array(vec![value.take()]),
                None => {}
            }
        } else if let Some(whole) = value.as_f64().filter(|_| value.is_f64() && !types.contains(&"number")) {
            // `5.0` is a valid integer, but not to a script that counts with it.
            *value = numbers::whole(whole).filter(|_| !types.is_empty()).map_or(value.take(), Value::Number);
        }
        if let Some(choice) = matching_choice(variants, value) {
            self.replace(value, choice, place, "was read as");
        }
        if let Some(bound) = clamped(variants, value) {
            self.replace(value, bound, place, "is out of range and was changed to");
        }
        match value {
            Value::Object(members) => self.visit_members(variants, members, place),
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.visit(&schema::of_item(self.root, variants, index), item, &format!("{place}.{index}"));
                }
            }
            _ => {}
        }
    }

    fn visit_members(&mut self, variants: &[&Value], members: &mut Map<String, Value>, place: &str) {
        let declared = || variants.iter().filter_map(|schema| schema["properties"].as_object()).flat_map(Map::keys);
        let given: Vec<String> = members.keys().cloned().collect();
        for (mut name, mut value) in std::mem::take(members) {
            if !declared().any(|known| *known == name) {
                let is_meant = |known: &&String| plain(known) == plain(&name) && !given.contains(known);
                if let Some(known) = declared().find(is_meant).filter(|known| !members.contains_key(*known)) {
                    self.warnings.push(format!("`{name}` was read as `{known}`"));
                    name.clone_from(known);
                } else if place.is_empty() && declared().next().is_some() && !takes_others(variants) {
                    let nearest = declared().find(|known| strsim::jaro_winkler(known, &name) > 0.85);
                    let hint = nearest.map(|known| format!(" (did you mean `{known}`?)")).unwrap_or_default();
                    self.warnings.push(format!("`{}` {UNKNOWN}{hint}", metier_text::shorten(&name, 80)));
                }
            }
            let place = if place.is_empty() { name.clone() } else { format!("{place}.{name}") };
            let variants = schema::of_member(self.root, variants, &name);
            if value.is_null() && !schema::allows_type(&schema::types(&variants), &value) {
                self.warnings.push(format!("`{place}`: null was read as not given"));
                continue;
            }
            self.visit(&variants, &mut value, &place);
            members.insert(name, value);
        }
    }

    fn replace(&mut self, value: &mut Value, new: Value, place: &str, how: &str) {
        let place = if place.is_empty() { "the parameters".to_owned() } else { format!("`{place}`") };
        self.warnings.push(format!("{place}: {} {how} {}", brief(value), brief(&new)));
        *value = new;
    }
}

/// Whether `value` can stand for a list of one. A list of lists is not guessed at.
fn is_item(root: &Value, variants: &[&Value], value: &Value) -> bool {
    let of_items = schema::types(&schema::of_item(root, variants, 0));
    let fits = schema::allows_type(&of_items, value) || !of_items.contains(&"array");
    fits && !value.is_null() && schema::types(variants).contains(&"array")
}

/// A name without its letter case and separators.
pub(super) fn plain(name: &str) -> String {
    name_key(name).replace(['-', ' '], "")
}

fn takes_others(variants: &[&Value]) -> bool {
    let opens = |schema: &&Value| schema.get("additionalProperties").is_some_and(|others| others != false);
    variants.iter().any(|schema| opens(schema) || schema.get("patternProperties").is_some())
}

fn converted(types: &[&str], value: &Value) -> Option<Value> {
    let candidates = match value {
        Value::String(text) => {
            let nested = serde_json::from_str(text).ok().filter(|json: &Value| json.is_array() || json.is_object());
            vec![numbers::parse(text).map(Value::Number), boolean(text), nested]
        }
        Value::Number(number) if !number.is_f64() => {
            vec![boolean(&number.to_string()), Some(number.to_string().into())]
        }
        Value::Array(items) if items.len() == 1 => vec![items.first().cloned().filter(|item| !item.is_null())],
        _ => Vec::new(),
    };
    candidates.into_iter().flatten().find(|candidate| schema::allows_type(types, candidate))
}

fn boolean(text: &str) -> Option<Value> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" | "是" => Some(true.into()),
        "false" | "no" | "off" | "0" | "否" => Some(false.into()),
        _ => None,
    }
}

/// The one choice that differs from `value` in letter case alone, unless free text is allowed too.
fn matching_choice(variants: &[&Value], value: &Value) -> Option<Value> {
    let wanted = value.as_str()?.trim().to_lowercase();
    let is_free = |schema: &&Value| schema["type"] == "string" && schema::choices(&[schema]).next().is_none();
    if schema::choices(variants).any(|choice| choice == value) || variants.iter().skip(1).any(is_free) {
        return None;
    }
    let mut alike =
        schema::choices(variants).filter(|choice| choice.as_str().is_some_and(|c| c.to_lowercase() == wanted));
    alike.next().filter(|_| alike.next().is_none()).cloned()
}

fn clamped(variants: &[&Value], value: &Value) -> Option<Value> {
    let number = value.as_f64().filter(|_| variants.iter().any(|schema| schema["x-clamp"] == true))?;
    let bound =
        |keyword: &str| variants.iter().find_map(|schema| Some((schema.get(keyword)?, schema[keyword].as_f64()?)));
    let low = bound("minimum").filter(|(_, least)| number < *least);
    low.or(bound("maximum").filter(|(_, most)| number > *most)).map(|(bound, _)| bound.clone())
}

pub(super) fn add_defaults(root: &Value, params: &mut Value) {
    fill_in(root, &schema::variants(root, root), params);
}

fn fill_in(root: &Value, variants: &[&Value], value: &mut Value) {
    match value {
        _ if variants.is_empty() => {}
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                fill_in(root, &schema::of_item(root, variants, index), item);
            }
        }
        Value::Object(members) => {
            for (name, member) in members.iter_mut() {
                fill_in(root, &schema::of_member(root, variants, name), member);
            }
            // With alternatives, there is no telling whose defaults are meant.
            let shapes: Vec<_> = variants.iter().filter_map(|schema| schema["properties"].as_object()).collect();
            let has_alternatives =
                variants.iter().any(|schema| ["anyOf", "oneOf", "if"].iter().any(|key| schema.get(key).is_some()));
            for (name, member) in shapes.into_iter().take(if has_alternatives { 1 } else { usize::MAX }).flatten() {
                let member = schema::variants(root, member);
                let fits =
                    |default: &&Value| !default.is_null() || schema::allows_type(&schema::types(&member), default);
                if let Some(default) = member.iter().find_map(|schema| schema.get("default")).filter(fits) {
                    members.entry(name).or_insert_with(|| default.clone());
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_valid_stays_and_one_repair_is_enough() {
        let schemas = json!([
            {}, {"type": "integer", "maximum": 3, "x-clamp": true}, {"type": "number"}, {"type": "boolean"},
            {"type": ["string", "null"]}, {"enum": ["a", "A", "Bc", 1]}, {"type": "array", "items": {"type": "integer"}},
            {"anyOf": [{"enum": ["Bc"]}, {"type": "string"}]}, {"$ref": "#"}, {"type": "array", "items": {"$ref": "#"}},
        ]);
        let values = json!([null, true, 1, 7, 2.5, "", "a", "bc", "5", "no", "五", "[1]", "{}", [], [1], ["2"], [[1]], {"a": "7"}]);
        let mut random = fastrand::Rng::with_seed(2);
        let mut pick = |list: &Value| random.choice(list.as_array().unwrap()).unwrap().clone();
        for _ in 0..1000 {
            let root = json!({"type": "object", "properties": {"a": pick(&schemas), "b": pick(&schemas)}});
            let given = json!({"a": pick(&values), "b": pick(&values)});
            let mut once = given.clone();
            repair(&root, &mut once, &mut Vec::new());
            let is_valid = |params| schema::violations(&root, params).is_empty();
            assert!(once == given || !is_valid(&given), "{given} became {once} under {root}");
            let mut twice = once.clone();
            repair(&root, &mut twice, &mut Vec::new());
            assert!(twice == once || !is_valid(&once), "{once} became {twice} under {root}");
        }
    }
}
