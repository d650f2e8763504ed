//! Splits a `SKILL.md`, and reads its YAML as the author meant it.

use std::ops::Range;

use metier_text::yaml;
use serde_json::{Map, Value};

/// Fields that are text, whatever YAML would make of ` #`, `: ` or `1.10` in them.
const PROSE: &[&str] = &["description", "when_to_use", "when_not_to_use", "when-to-use", "when-not-to-use"];
const MAX_REPAIRS: usize = 16;
/// Far more than any host knows. Repairs and checks look at each field beside each other.
pub const MAX_FIELDS: usize = 1000;

/// Byte ranges of a `SKILL.md`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parts {
    /// Between the two `---` lines. `None` where the file doesn't start with one.
    pub yaml: Option<Range<usize>>,
    pub body: Range<usize>,
}

/// `None` where the frontmatter is opened and never closed.
pub fn split(text: &str) -> Option<Parts> {
    let mut lines = lines_at(text).skip_while(|(_, line)| line.trim().is_empty());
    let start = match lines.next() {
        Some((offset, line)) if line.trim() == "---" => offset + line.len(),
        _ => return Some(Parts { yaml: None, body: 0..text.len() }),
    };
    let (end, fence) = lines.find(|(_, line)| line.trim_end() == "---")?;
    Some(Parts { yaml: Some(start..end), body: end + fence.len()..text.len() })
}

/// A top-level `key: value`, as byte ranges of the text that it was found in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub key: Range<usize>,
    /// With its continuation lines, without the space around it.
    pub value: Range<usize>,
}

/// The top-level entries of `yaml`, found without parsing it, so that invalid YAML has them too.
pub fn entries(yaml: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for (offset, line) in lines_at(yaml) {
        let line = line.trim_end();
        let end = offset + line.len();
        if let Some((key, rest)) = line.split_once(':').filter(|(key, rest)| is_key(key, rest)) {
            entries.push(Entry { key: offset..offset + key.len(), value: end - rest.trim_start().len()..end });
        } else if let Some(last) = entries.last_mut().filter(|_| line.starts_with([' ', '\t', '-'])) {
            if last.value.is_empty() {
                last.value.start = end - line.trim_start().len();
            }
            last.value.end = end;
        }
    }
    entries
}

fn is_key(key: &str, rest: &str) -> bool {
    key.starts_with(char::is_alphanumeric)
        && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
        && (rest.is_empty() || rest.starts_with([' ', '\t']))
}

fn lines_at(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

/// The line, counting from 1, that holds a byte.
pub fn line_of(text: &str, offset: usize) -> usize {
    1 + text.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count()
}

/// The fields of a frontmatter. Text that lacks the quotes that YAML wants is read as if it had them.
pub fn parse(yaml: &str) -> Result<Map<String, Value>, yaml::Error> {
    let check = |count: usize| {
        let message =
            || format!("it has {count} fields, and the limit is {MAX_FIELDS}; move data into a file of its own");
        if count > MAX_FIELDS { Err(yaml::Error { line: 1, message: message(), tab: false }) } else { Ok(()) }
    };
    check(entries(yaml).len())?;
    let fields = parse_repairing(yaml)?;
    check(fields.len())?;
    Ok(fields)
}

fn parse_repairing(yaml: &str) -> Result<Map<String, Value>, yaml::Error> {
    let mut yaml = yaml.to_owned();
    for entry in entries(&yaml).iter().rev() {
        let (key, value) = (&yaml[entry.key.clone()], &yaml[entry.value.clone()]);
        let is_cut = PROSE.contains(&key) && (value.contains(['#', ':']) || value.starts_with(['&', '!']));
        let misread = is_cut || (key == "version" && !value.contains('#'));
        if misread && !value.starts_with(['"', '\'', '[', '{']) {
            quote(&mut yaml, entry);
        }
    }
    let first_error = match yaml::parse_leniently::<Option<_>>(&yaml) {
        Ok(fields) => return Ok(fields.unwrap_or_default()),
        Err(error) => error,
    };
    let mut error = first_error.clone();
    for _ in 0..MAX_REPAIRS {
        let line_end = lines_at(&yaml).nth(error.line).map_or(yaml.len(), |(next, _)| next);
        let blamed = entries(&yaml).into_iter().rfind(|entry| entry.key.start < line_end);
        if error.tab {
            return Err(error);
        }
        if !blamed.is_some_and(|entry| quote(&mut yaml, &entry)) {
            break;
        }
        match yaml::parse_leniently(&yaml) {
            Ok(fields) => return Ok(fields),
            Err(next) if next == error => break,
            Err(next) => error = next,
        }
    }
    Err(if error.line > first_error.line { error } else { first_error })
}

/// Puts single quotes around a value that is plainly text. They fold lines as bare text does, and move no line.
fn quote(yaml: &mut String, entry: &Entry) -> bool {
    let value = &yaml[entry.value.clone()];
    let on_next_line = yaml[entry.key.end..entry.value.start].contains('\n');
    let is_nested = on_next_line && (value.starts_with("- ") || !PROSE.contains(&&yaml[entry.key.clone()]));
    let count = |c: char| value.matches(c).count();
    let is_text = match value.chars().next() {
        None | Some('|' | '>') => false,
        Some('#') => !value.starts_with("# "),
        Some('[') => count('[') == count(']'),
        Some('{') => count('{') == count('}'),
        Some('"') => count('"') % 2 == 0,
        Some('\'') => count('\'') > 1 && !value.contains("''"),
        Some(_) => true,
    };
    if is_nested || !is_text || value.contains("\n\t") {
        return false;
    }
    let wrapped = |c: char| value.strip_prefix(c).and_then(|rest| rest.strip_suffix(c));
    let quoted = format!("'{}'", wrapped('"').or(wrapped('\'')).unwrap_or(value).replace('\'', "''"));
    yaml.replace_range(entry.value.clone(), &quoted);
    true
}
