//! YAML (and so JSON) to a typed value, with errors that name the line and the cause.

use serde::de::DeserializeOwned;
use serde_saphyr::{DuplicateKeyPolicy, Options};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    /// Counts from 1.
    pub line: usize,
    pub message: String,
    /// Whether a tab in the indentation is the cause.
    pub tab: bool,
}

/// A key that stands twice is an error.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    parse_with(text, DuplicateKeyPolicy::Error)
}

/// Of a key that stands twice the last counts, as in most hosts.
pub fn parse_leniently<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    parse_with(text, DuplicateKeyPolicy::LastWins)
}

fn parse_with<T: DeserializeOwned>(text: &str, duplicate_keys: DuplicateKeyPolicy) -> Result<T, Error> {
    let mut options = Options::default();
    options.duplicate_keys = duplicate_keys;
    options.strict_booleans = true;
    options.with_snippet = false;
    serde_saphyr::from_str_with_options(text, options).map_err(|error| explain(text, &error))
}

fn explain(text: &str, error: &serde_saphyr::Error) -> Error {
    let line = error.location().map_or(1, |location| location.line() as usize).max(1);
    let is_tabbed = |line: &str| line.trim_start_matches(' ').starts_with('\t') && !line.trim().is_empty();
    // The parser may blame the line before the tab, where the value began.
    if let Some(offset) = text.lines().skip(line - 1).take(2).position(is_tabbed) {
        let message = "a tab indents this line, which YAML forbids; indent with spaces".to_owned();
        return Error { line: line + offset, message, tab: true };
    }
    let rendered = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
    let message = rendered.rsplit_once(" at line ").map_or(rendered.as_str(), |(message, _)| message);
    Error { line, message: message.to_owned(), tab: false }
}
