use std::sync::LazyLock;

use metier_text::find_secrets;
use regex::bytes::Regex;

use crate::rule::{Check, Finding, Level, Rule, pattern};
use crate::subject::Subject;

pub static RULE: Rule = Rule {
    name: "safety/credential",
    level: Level::Error,
    summary: "A key, token or password in one of the skill's files. One that is known only by the word before it is \
        a warning.",
    why: "A skill is copied, published and sent to a model, with all that is in it.",
    remedy: "Revoke it, and read it from the environment: `permissions: {env: [NAME]}`.",
    check: Check::Skill(check),
};

static ISSUED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:-----BEGIN[^\n]*(?:\s|\\n)+[\w+/=]{20}|A[KS]IA|LTAI|AIza|dapi|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_|hf_|npm_)",
    )
});
static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)example|your|xxxx|\.\.\.|placeholder|redacted|changeme|dummy|fake|sample|replace|[_-]here")
});
/// Code, or the name of a credential, where a value could stand.
static NO_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)[()\[\]{}<>$`\s\x80-\xff]|xxx|test|token|^[a-z_]+\.[a-z_]|^[/~.]|^https?:|^[a-z]+(?:[-_/][a-z]+\d*)+$|^(?:my)?pass(?:word)?\d*$",
    )
});

fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for source in subject.sources() {
        for span in find_secrets(&source.text) {
            let value = &source.text[span.clone()];
            if STAND_IN.is_match(value.as_bytes()) {
                continue;
            }
            let is_mixed =
                value.contains(|c: char| c.is_ascii_digit()) && value.contains(|c: char| c.is_ascii_alphabetic());
            let is_words = !is_mixed && value.matches(['-', '_']).count() > 1;
            if ISSUED.is_match(value.as_bytes()) && !is_words {
                found.push(
                    Finding::at(source, span, "this is a credential").lowered_if(source.is_sample(), Level::Warning),
                );
            } else if is_mixed
                && value.len() >= 8
                && !NO_VALUE.is_match(value.as_bytes())
                && !names_a_resource(&source.text[..span.start])
            {
                let level = if source.is_sample() { Level::Hint } else { Level::Warning };
                found.push(Finding::at(source, span, "this looks like a credential").lowered(level));
            }
        }
    }
}

/// Many APIs call the id of a page or a file its token: `page_token`, `--file-token`.
fn names_a_resource(before: &str) -> bool {
    let key = before
        .trim_end_matches(|c: char| !c.is_alphanumeric())
        .rsplit(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')
        .next();
    let key = key.unwrap_or_default().to_lowercase();
    let kinds = ["access", "auth", "api", "bot", "refresh", "secret", "session", "bearer", "git", "slack"];
    key.strip_suffix("token")
        .is_some_and(|kind| kind.contains(char::is_alphabetic) && !kinds.iter().any(|known| kind.contains(known)))
}
