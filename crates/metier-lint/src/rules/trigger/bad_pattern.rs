use crate::rule::{Check, Finding, Level, Rule};
use crate::subject::Subject;

pub static RULE: Rule = Rule {
    name: "trigger/bad-pattern",
    level: Level::Error,
    summary: "A `triggers.content` pattern that is no regular expression, or that matches any text.",
    why: "The first never fires the skill, and the second fires it for every attached file.",
    remedy: "Mend the pattern. In single quotes, YAML leaves backslashes alone.",
    check: Check::Skill(check),
};

fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for source in &subject.skill.triggers.content {
        let fault = match regex::Regex::new(source) {
            Ok(compiled) if compiled.is_match("") => "matches any text".to_owned(),
            Ok(_) => continue,
            Err(error) => format!("is not valid: {}", error.to_string().rsplit("error: ").next().unwrap_or_default()),
        };
        found.push(subject.declared(&["content", source], format!("the pattern `{source}` {fault}")));
    }
}
