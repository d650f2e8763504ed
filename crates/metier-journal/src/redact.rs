//! What is taken out of a run before it is stored: credentials, and bulk.

use std::borrow::Cow;

use metier_exec::Execution;
use metier_text::{find_secrets, mask};
use serde_json::{Value, json};

use crate::{Run, Step};

/// A larger value is stored as its start and a hash, by which a replay still sees a change.
const MAX_VALUE_BYTES: usize = 128 * 1024;
const MAX_TEXT_BYTES: usize = 256 * 1024;
const KEPT_BYTES: usize = 4096;

/// Masks the credentials in every key and string, and the values of keys and flags such as `password`.
pub fn mask_json(value: &mut Value) {
    // One search through it all costs far less than one for each string, and mostly finds nothing.
    if find_secrets(&texts_of(value)).next().is_some() {
        mask_each(value);
    }
}

/// Every key and string on a line of its own, the keys and flags with a made-up value: something to search at once.
pub fn texts_of(value: &Value) -> String {
    fn add(value: &Value, texts: &mut String) {
        match value {
            Value::String(text) => {
                texts.extend([text.as_str(), if text.starts_with("--") { " value\n" } else { "\n" }])
            }
            Value::Array(items) => items.iter().for_each(|item| add(item, texts)),
            Value::Object(fields) => fields.iter().for_each(|(key, field)| {
                texts.extend([key, "=value\n"]);
                add(field, texts);
            }),
            _ => {}
        }
    }
    let mut texts = String::new();
    add(value, &mut texts);
    texts
}

fn mask_each(value: &mut Value) {
    match value {
        Value::String(text) => mask_text(text),
        Value::Array(items) => {
            let mut flag = None;
            for item in items {
                mask_labelled(flag.take(), item);
                flag = item.as_str().filter(|word| word.starts_with("--")).map(|word| format!("{word} "));
            }
        }
        Value::Object(fields) => {
            for (key, mut field) in std::mem::take(fields) {
                mask_labelled((!field.is_array() && !field.is_object()).then(|| format!("{key}=")), &mut field);
                fields.insert(mask(&key).into_owned(), field);
            }
        }
        _ => {}
    }
}

fn mask_labelled(label: Option<String>, value: &mut Value) {
    let names_a_secret = |label: String| find_secrets(&format!("{label}value")).any(|at| at.start == label.len());
    if value.as_str().is_some_and(|text| !text.is_empty()) && label.is_some_and(names_a_secret) {
        *value = "[masked]".into();
    }
    mask_each(value);
}

fn mask_text(text: &mut String) {
    if let Cow::Owned(masked) = mask(text) {
        *text = masked;
    }
}

fn redact_text(text: &mut String) {
    mask_text(text);
    if text.len() > MAX_TEXT_BYTES {
        let hash = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
        *text = format!("{}… [cut; hash {hash:016x}]", &text[..text.floor_char_boundary(MAX_TEXT_BYTES - 64)]);
    }
}

fn redact_value(value: &mut Value) {
    mask_json(value);
    let text = serde_json::to_string(value).unwrap_or_default();
    if text.len() > MAX_VALUE_BYTES {
        let hash = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
        *value = json!({"cut": &text[..text.floor_char_boundary(KEPT_BYTES)], "bytes": text.len(), "hash": hash});
    }
}

fn redact_call(call: &mut Execution) {
    let outcome = &mut call.outcome;
    [&mut call.params, &mut outcome.data].into_iter().chain(&mut outcome.sources).for_each(redact_value);
    [&mut outcome.message, &mut outcome.suggestion].into_iter().chain(&mut outcome.warnings).for_each(redact_text);
    call.steps.iter_mut().for_each(redact_call);
}

fn redact_step(step: &mut Step) {
    match step {
        Step::Call(call) => redact_call(call),
        Step::Lookup(lookup) => {
            redact_value(&mut lookup.arguments);
            redact_text(&mut lookup.text);
        }
        Step::Reply(reply) => {
            redact_text(&mut reply.text);
            reply.calls.iter_mut().for_each(|call| redact_value(&mut call.arguments));
        }
        Step::Thread(thread) => {
            redact_text(&mut thread.prompt);
            thread.steps.iter_mut().for_each(redact_step);
        }
    }
}

impl Run {
    /// The run as the journal stores it.
    pub fn redacted(mut self) -> Self {
        let uploads = self.uploads.iter_mut().filter_map(|upload| upload.text.as_mut());
        [&mut self.request, &mut self.answer].into_iter().chain(uploads).for_each(redact_text);
        [&mut self.routing, &mut self.setup, &mut self.conversation].into_iter().for_each(mask_json);
        self.steps.iter_mut().for_each(redact_step);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_or_a_flag_marks_its_value_as_secret() {
        let mut value = json!({"db": {"password": "two words", "user": "ann"}, "max_tokens": "90", "args": ["--token", "abc123", "x"]});
        mask_json(&mut value);
        let masked = json!({"db": {"password": "[masked]", "user": "ann"}, "max_tokens": "90", "args": ["--token", "[masked]", "x"]});
        assert_eq!(value, masked);
    }

    #[test]
    fn large_values_that_differ_at_the_end_still_differ() {
        let cut = |last: &str| {
            let mut value = json!(["数".repeat(MAX_VALUE_BYTES), last]);
            redact_value(&mut value);
            value
        };
        assert!(cut("a").to_string().len() < 2 * KEPT_BYTES);
        assert_ne!(cut("a"), cut("b"));
    }
}
