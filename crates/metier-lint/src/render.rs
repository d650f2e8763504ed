//! Diagnostics for a person to read.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Diagnostic, Report, Severity};

impl Diagnostic {
    pub(crate) fn path_from(&self, base: &Path) -> String {
        let path = self.path.strip_prefix(base).unwrap_or(&self.path);
        if path.as_os_str().is_empty() {
            ".".to_owned()
        } else {
            metier_text::clean(&path.to_string_lossy()).into_owned()
        }
    }

    fn level(&self) -> Level<'static> {
        match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Hint => Level::NOTE.with_name("hint"),
        }
    }

    fn group(&self, base: &Path) -> Group<'_> {
        let (title, path) = (self.level().primary_title(&self.message).id(self.rule), self.path_from(base));
        let group = match &self.excerpt {
            Some((line, span)) => {
                let snippet = Snippet::source(line).line_start(self.line).path(path);
                title.element(snippet.annotation(AnnotationKind::Primary.span(span.clone())))
            }
            None => title.element(Origin::path(path)),
        };
        let fixable = if self.fixable { " `--fix` does it." } else { "" };
        group
            .element(Level::NOTE.with_name("why").message(self.why))
            .element(Level::HELP.message(format!("{}{fixable}", self.help)))
    }
}

impl Report {
    /// Each diagnostic with its source, in colour, with paths relative to `base`.
    pub fn render(&self, base: &Path) -> String {
        self.render_with(&Renderer::styled(), base)
    }

    pub fn render_plain(&self, base: &Path) -> String {
        self.render_with(&Renderer::plain(), base)
    }

    fn render_with(&self, renderer: &Renderer, base: &Path) -> String {
        self.diagnostics.iter().map(|diagnostic| renderer.render(&[diagnostic.group(base)]) + "\n\n").collect()
    }

    /// One line for each diagnostic, as editors read them.
    pub fn render_concise(&self, base: &Path) -> String {
        let line = |diagnostic: &Diagnostic| {
            let Diagnostic { line, column, rule, message, severity, .. } = diagnostic;
            let severity = format!("{severity:?}").to_lowercase();
            format!("{}:{line}:{column}: {severity}[{rule}]: {message}\n", diagnostic.path_from(base))
        };
        self.diagnostics.iter().map(line).collect()
    }

    pub fn summary(&self) -> String {
        let some = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let counts = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Hint, "hint")];
        let counts = counts.map(|(severity, noun)| (self.count(severity), noun)).into_iter();
        let found: Vec<_> = counts.filter(|(count, _)| *count > 0).map(|(count, noun)| some(count, noun)).collect();
        let found = if found.is_empty() { "no faults".to_owned() } else { found.join(", ") };
        let fixable = match self.diagnostics.iter().filter(|diagnostic| diagnostic.fixable).count() {
            0 => String::new(),
            count => format!(" `--fix` mends {count}."),
        };
        format!("Checked {}: {found}.{fixable}", some(self.skills, "skill"))
    }
}
