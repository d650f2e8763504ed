//! A phrase or a regular expression: checked when it is read, compiled only when a line holds its fixed text.

use std::sync::{Arc, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde::{Deserialize, Serialize};

use super::columns::Columns;
use super::phrase::{self, Phrase, Token};

/// A capture is a name or a number for a sentence, never a page of text.
const LONGEST_CAPTURE: usize = 160;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "a pattern is a phrase in quotes, {re: 'EXPRESSION'} or {columns: {NAME: HEADING}}")]
enum Written {
    Phrase(String),
    Regex { re: String },
    Table { columns: Columns },
}

#[derive(Debug)]
enum Matcher {
    Phrase(Phrase),
    Regex(Regex, Vec<Option<Arc<str>>>),
    Header(Columns),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    written: Written,
    #[serde(skip)]
    matcher: OnceLock<Result<Matcher, String>>,
    #[serde(skip)]
    literals: OnceLock<Result<Vec<String>, String>>,
}

/// Text and its ASCII lower case, which has the same offsets.
#[derive(Clone, Copy)]
pub struct Line<'t> {
    pub text: &'t str,
    pub lower: &'t str,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Captures(pub Vec<(Arc<str>, String)>);

impl Captures {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| **known == *name).map(|(_, value)| value.as_str())
    }

    /// Adds those of `other` whose names are new.
    pub fn fill(&mut self, other: &Self) {
        for (name, value) in &other.0 {
            if self.get(name).is_none() {
                self.0.push((name.clone(), value.clone()));
            }
        }
    }

    /// Whether no name has another value in `other`.
    pub fn agree(&self, other: &Self) -> bool {
        self.0.iter().all(|(name, value)| other.get(name).is_none_or(|theirs| theirs == value))
    }
}

pub struct Found {
    pub offset: usize,
    pub captures: Captures,
}

impl Pattern {
    fn matcher(&self) -> Result<&Matcher, &String> {
        let compile = || match &self.written {
            Written::Phrase(phrase) => Phrase::new(phrase).map(Matcher::Phrase),
            Written::Table { columns } => Ok(Matcher::Header(columns.clone())),
            Written::Regex { re } => {
                let regex = RegexBuilder::new(re).unicode(false).multi_line(true).build().map_err(|e| e.to_string())?;
                let names = regex.capture_names().map(|name| name.map(Arc::from)).collect();
                Ok(Matcher::Regex(regex, names))
            }
        };
        self.matcher.get_or_init(compile).as_ref()
    }

    pub fn check(&self) -> Result<(), String> {
        match &self.written {
            Written::Phrase(phrase) => phrase::tokens(phrase).map(drop),
            Written::Regex { re } => syntax(re).map(drop),
            Written::Table { .. } => self.literals().map(drop),
        }
    }

    /// For a pattern that finds a table's header, how to read the rows.
    pub fn columns(&self) -> Option<&Columns> {
        match &self.written {
            Written::Table { columns } => Some(columns),
            _ => None,
        }
    }

    /// The names of its captures.
    pub fn names(&self) -> Vec<&str> {
        match self.matcher() {
            Ok(Matcher::Phrase(phrase)) => phrase.names().collect(),
            Ok(Matcher::Regex(regex, _)) => regex.capture_names().flatten().collect(),
            Ok(Matcher::Header(columns)) => columns.0.keys().map(|name| &**name).collect(),
            Err(_) => Vec::new(),
        }
    }

    /// The first match in one line, or in several.
    pub fn find(&self, Line { text, lower }: Line) -> Option<Found> {
        let is_uncompiled = matches!(self.written, Written::Regex { .. }) && self.matcher.get().is_none();
        if is_uncompiled
            && self.literals().is_ok_and(|literals| literals.iter().all(|literal| !lower.contains(literal)))
        {
            return None;
        }
        let capture = |name: &Arc<str>, bytes: &[u8]| {
            let value = String::from_utf8_lossy(bytes);
            let value = if value.len() > LONGEST_CAPTURE {
                metier_text::shorten(&value, LONGEST_CAPTURE)
            } else {
                value.as_ref().into()
            };
            (name.clone(), value.into_owned())
        };
        match self.matcher().ok()? {
            Matcher::Header(columns) => {
                columns.places(text).map(|_| Found { offset: 0, captures: Captures::default() })
            }
            Matcher::Phrase(phrase) => {
                let mut start = 0;
                lower.split('\n').find_map(|line| {
                    let original = &text.as_bytes()[start..];
                    let base = start;
                    start += line.len() + 1;
                    let (offset, spans) = phrase.find(line.as_bytes())?;
                    let captures = spans.into_iter().map(|(name, span)| capture(name, &original[span])).collect();
                    Some(Found { offset: base + offset, captures: Captures(captures) })
                })
            }
            Matcher::Regex(regex, names) => {
                let groups = regex.captures(text.as_bytes())?;
                let named = names.iter().zip(groups.iter());
                let captures = named.filter_map(|(name, group)| Some(capture(name.as_ref()?, group?.as_bytes())));
                Some(Found { offset: groups.get(0)?.start(), captures: Captures(captures.collect()) })
            }
        }
    }

    /// Texts in lower case, of which every matching line holds one.
    pub fn literals(&self) -> Result<&[String], String> {
        self.literals.get_or_init(|| self.find_literals()).as_deref().map_err(String::clone)
    }

    fn find_literals(&self) -> Result<Vec<String>, String> {
        match &self.written {
            Written::Table { columns } => {
                let first = columns.0.values().next().filter(|heading| !heading.is_empty());
                first
                    .map(|heading| vec![heading.to_ascii_lowercase()])
                    .ok_or_else(|| "`columns` needs a heading".to_owned())
            }
            Written::Phrase(text) => {
                let tokens = phrase::tokens(text)?;
                let fixed = tokens.iter().filter_map(|token| match token {
                    Token::Fixed(text) => Some(unescaped_part(text)),
                    _ => None,
                });
                let longest = fixed.rev().max_by_key(|part| part.len()).filter(|part| !part.is_empty());
                longest.map(|part| vec![part.to_owned()]).ok_or_else(|| format!("`{text}` needs more fixed text"))
            }
            Written::Regex { re } => {
                required(&syntax(re)?).ok_or_else(|| format!("`{re}` needs some fixed text that every match holds"))
            }
        }
    }
}

/// The first match of any of `patterns`.
pub fn find_any(patterns: &[Pattern], line: Line) -> Option<Found> {
    patterns.iter().find_map(|pattern| pattern.find(line))
}

/// The longest part of `text` that looks the same inside a JSON string.
fn unescaped_part(text: &str) -> &str {
    text.split(['"', '\\']).max_by_key(|part| part.len()).unwrap_or_default()
}

fn syntax(expression: &str) -> Result<Hir, String> {
    let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
    parser.parse(expression).map_err(|error| {
        format!(
            "`{expression}`: {}",
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ")
        )
    })
}

fn required(hir: &Hir) -> Option<Vec<String>> {
    let run = |parts: &[Hir]| {
        let text: String = parts.iter().map(fixed_text).collect::<Option<_>>()?;
        Some(vec![unescaped_part(&text).to_owned()]).filter(|texts| !texts[0].is_empty())
    };
    match hir.kind() {
        HirKind::Capture(group) => required(&group.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => required(&repetition.sub),
        HirKind::Alternation(options) => Some(options.iter().map(required).collect::<Option<Vec<_>>>()?.concat()),
        HirKind::Concat(parts) => {
            let runs = parts.split(|part| fixed_text(part).is_none()).filter_map(run);
            runs.chain(parts.iter().filter_map(required)).max_by_key(|texts| texts.iter().map(String::len).min())
        }
        _ => run(std::slice::from_ref(hir)),
    }
}

/// What a literal, or one letter in either case, matches.
fn fixed_text(hir: &Hir) -> Option<String> {
    match hir.kind() {
        HirKind::Literal(literal) => Some(std::str::from_utf8(&literal.0).ok()?.to_ascii_lowercase()),
        HirKind::Class(Class::Bytes(class)) => {
            let mut bytes = class.iter().flat_map(|range| range.start()..=range.end()).map(|b| b.to_ascii_lowercase());
            let first = bytes.next().filter(u8::is_ascii)?;
            bytes.all(|byte| byte == first).then(|| char::from(first).to_string())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn literals(yaml: &str) -> Result<Vec<String>, String> {
        metier_text::yaml::parse::<Pattern>(yaml).unwrap().literals().map(<[_]>::to_vec)
    }

    #[test]
    fn the_longest_fixed_text_is_the_prefilter() {
        assert_eq!(literals("'Lost {task} on a Dead node'").unwrap(), [" on a dead node"]);
        assert_eq!(literals(r#"'Exception in thread "main"'"#).unwrap(), ["exception in thread "]);
        assert_eq!(literals(r"{re: '(?i)\d+ Disk Full'}").unwrap(), [" disk full"]);
        assert_eq!(literals(r"{re: 'x (?:segfault at|内存不足)\b'}").unwrap(), ["segfault at", "内存不足"]);
        assert!(literals(r"{re: '\d+|x'}").unwrap_err().contains("fixed text"));
        assert!(literals(r"{re: '(x'}").unwrap_err().contains("unclosed group"));
    }
}
