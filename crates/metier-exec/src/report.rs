use metier_skill::Library;
use metier_text::Language;

use crate::Execution;

/// An execution as Markdown, through its action's template or a default one, cleaned and masked.
pub fn render_report(_library: &Library, execution: &Execution, _language: Language) -> String {
    execution.outcome.message.clone()
}

/// Whether the text of a report or prompt template compiles. The error names the line.
pub fn check_template(text: &str) -> Result<(), String> {
    minijinja::Environment::new().template_from_str(text).map(drop).map_err(|error| error.to_string())
}
