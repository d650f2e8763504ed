use std::fmt::Write;

use metier_skill::{Action, Skill};
use metier_text::clean;
use serde_json::json;

use crate::context::Context;
use crate::output::{self, Exit};

/// Print a skill's instructions, actions and flows, or one of its files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  metier show log-analyzer
  metier show spark-error-troubleshooting references/memory.md --question overhead")]
pub struct Args {
    skill: String,
    /// A file in the skill's folder
    path: Option<String>,
    /// Only the sections of that file which match
    #[arg(long, short, requires = "path")]
    question: Option<String>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<Exit> {
    let library = context.library()?;
    let skill = library
        .find(&args.skill)
        .or_else(|error| library.action(&args.skill).map(|found| found.0).map_err(|_| error))?;
    if let Some(path) = &args.path {
        let text = metier_agent::reference(skill, path, args.question.as_deref())?;
        match context.json {
            true => output::print_json(&json!({"name": skill.name, "path": path, "text": text}))?,
            false => output::print(text)?,
        }
        return Ok(Exit::Result);
    }
    let (body, files) = (skill.body()?, skill.files());
    if context.json {
        let action = |(name, action): (&String, &Action)| {
            json!({"name": name, "description": action.description, "input": action.input, "output": action.output,
                "mermaid": metier_exec::mermaid(action)})
        };
        let actions: Vec<_> = skill.actions.iter().map(action).collect();
        let Skill { name, description, version, path, .. } = &**skill;
        output::print_json(&json!({"name": name, "description": description, "version": version, "path": path,
            "body": body, "actions": actions, "files": files}))?;
        return Ok(Exit::Result);
    }
    let mut text = body;
    for (name, action) in &skill.actions {
        write!(text, "\n\n## Action `{}:{name}`\n\n{}\n", skill.name, action.description.trim())?;
        for (parameter, schema) in action.parameters() {
            let terms = match schema.get("default") {
                Some(default) => format!(" (default {default})"),
                None if action.requires(parameter) => " (required)".to_owned(),
                None => String::new(),
            };
            let description = schema["description"].as_str().map(|text| format!(": {}", text.trim()));
            write!(text, "\n- `{parameter}`{terms}{}", description.unwrap_or_default())?;
        }
        if let Some(chart) = metier_exec::mermaid(action) {
            write!(text, "\n\n```mermaid\n{}\n```", chart.trim_end())?;
        }
    }
    output::print(clean(&text))?;
    Ok(Exit::Result)
}
