//! What a rule is, and what it hands back.

use std::ops::Range;

use metier_skill::{Library, Skill};
use regex::bytes::{Regex, RegexBuilder};

use crate::source::Source;
use crate::subject::Subject;

pub struct Rule {
    /// `group/name`.
    pub name: &'static str,
    pub(crate) level: Level,
    /// What it looks for.
    pub summary: &'static str,
    pub why: &'static str,
    pub remedy: &'static str,
    pub(crate) check: Check,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    /// Breaks a host or a run, or does harm.
    Error,
    Warning,
    /// Hosts cope, but the reference validator rejects it: a warning, and under `--strict` an error.
    Rejected,
    /// Only the reference validator minds.
    Strict,
    /// A matter of taste.
    Hint,
}

pub(crate) enum Check {
    Skill(fn(&Subject, &mut Vec<Finding>)),
    Library(fn(&Library) -> Vec<(&Skill, Finding)>),
}

impl Rule {
    /// When it shows, in words.
    pub fn shows_as(&self) -> &'static str {
        match self.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Rejected => "warning; error with `--strict`",
            Level::Strict => "error with `--strict`",
            Level::Hint => "hint with `--pedantic`",
        }
    }

    /// Whether `selector` is its name or its group's.
    pub fn answers_to(&self, selector: &str) -> bool {
        self.name
            .strip_prefix(selector.trim_end_matches('/'))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// In Markdown.
    pub fn explanation(&self) -> String {
        let Self { name, summary, why, remedy, .. } = self;
        format!("## {name}\n\n{summary} ({})\n\n**Why.** {why}\n\n**What to do.** {remedy}\n", self.shows_as())
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// Bytes of the text of a file, named relative to the skill.
    Span(String, Range<usize>),
    /// The value of a field of the frontmatter.
    Field(&'static str),
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub place: Place,
    pub message: String,
    /// In place of the rule's.
    pub help: Option<String>,
    /// In place of the rule's, and never graver.
    pub level: Option<Level>,
    /// A span of the same file, and what should stand there.
    pub fix: Option<(Range<usize>, String)>,
}

impl Finding {
    fn new(place: Place, message: String) -> Self {
        Self { place, message, help: None, level: None, fix: None }
    }

    pub fn at(source: &Source, span: Range<usize>, message: impl Into<String>) -> Self {
        Self::new(Place::Span(source.name.clone(), span), message.into())
    }

    /// About a file as a whole.
    pub fn in_file(name: &str, message: impl Into<String>) -> Self {
        Self::new(Place::Span(name.to_owned(), 0..0), message.into())
    }

    pub fn in_field(key: &'static str, message: impl Into<String>) -> Self {
        Self::new(Place::Field(key), message.into())
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn lowered(self, level: Level) -> Self {
        Self { level: Some(level), ..self }
    }

    pub fn lowered_if(self, condition: bool, level: Level) -> Self {
        if condition { self.lowered(level) } else { self }
    }

    pub fn fix(self, span: Range<usize>, replacement: Option<String>) -> Self {
        Self { fix: replacement.map(|replacement| (span, replacement)), ..self }
    }
}

/// Matches bytes, with ASCII classes: several times quicker to compile and to run than with Unicode's.
pub(crate) fn pattern(source: &str) -> Regex {
    #[expect(clippy::expect_used, reason = "constant patterns, compiled by the tests")]
    RegexBuilder::new(source).unicode(false).build().expect("a valid pattern")
}
