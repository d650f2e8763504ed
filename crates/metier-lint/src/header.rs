//! The frontmatter of a `SKILL.md`: what YAML makes of it, what its author meant, and where each field stands.

use std::ops::Range;

use metier_skill::frontmatter::{self, Entry};
use metier_text::yaml;
use serde_json::{Map, Value};

pub(crate) type Fields = Map<String, Value>;

pub(crate) struct Header {
    pub yaml: Range<usize>,
    /// With offsets into the whole file.
    pub entries: Vec<Entry>,
    /// What a host's YAML parser says to it.
    pub fault: Option<yaml::Error>,
    /// After the loader's repairs.
    pub fields: Result<Fields, yaml::Error>,
}

impl Header {
    pub fn new(text: &str, yaml: Range<usize>) -> Self {
        let source = &text[yaml.clone()];
        let shift = |range: Range<usize>| range.start + yaml.start..range.end + yaml.start;
        let entries = frontmatter::entries(source).into_iter();
        let entries = entries.map(|entry| Entry { key: shift(entry.key), value: shift(entry.value) }).collect();
        let literal = literally(source);
        let fault = literal.as_ref().err().cloned();
        let is_as_loaded = |fields: &Fields| !source.contains('#') && fields.len() <= frontmatter::MAX_FIELDS;
        let fields = literal.ok().filter(is_as_loaded).map_or_else(|| frontmatter::parse(source), Ok);
        Self { yaml, entries, fault, fields }
    }
}

/// With no repair.
pub(crate) fn literally(source: &str) -> Result<Fields, yaml::Error> {
    yaml::parse::<Option<Fields>>(source).map(Option::unwrap_or_default)
}

/// The bare value of `entry` in quotes, if YAML then reads just the text that was meant.
pub(crate) fn quoted(text: &str, entry: &Entry, meant: &Value) -> Option<String> {
    let (key, bare) = (&text[entry.key.clone()], &text[entry.value.clone()]);
    let lead = &text[entry.key.start..entry.value.start];
    let inner = bare.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(bare);
    [format!("\"{bare}\""), format!("'{}'", inner.replace('\'', "''"))]
        .into_iter()
        .find(|quoted| literally(&format!("{lead}{quoted}")).is_ok_and(|fields| fields.get(key) == Some(meant)))
}
