use anyhow::Context as _;
use metier_skill::name_key;

use crate::context::Context;
use crate::options::runtime::JournalOptions;
use crate::output::{self, Exit};

/// Bring hidden skills back into routing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  metier unhide tech-writing\n  metier unhide --all")]
pub struct Args {
    #[arg(value_name = "SKILL", required_unless_present = "all")]
    names: Vec<String>,
    /// Every hidden skill
    #[arg(long, conflicts_with = "names")]
    all: bool,
    #[command(flatten)]
    journal: JournalOptions,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<Exit> {
    let journal = args.journal.require()?;
    let hidden: Vec<String> =
        journal.visibility()?.into_iter().filter(|skill| skill.hidden).map(|skill| skill.skill).collect();
    let find = |name: &String| {
        let found = hidden.iter().find(|hidden| name_key(hidden) == name_key(name));
        found.with_context(|| format!("`{name}` is not hidden; `metier stats` lists those that are"))
    };
    let chosen: Vec<&String> =
        if args.all { hidden.iter().collect() } else { args.names.iter().map(find).collect::<Result<_, _>>()? };
    for name in &chosen {
        journal.unhide(name)?;
        if !context.json {
            output::print(format_args!("Brought back {name}"))?;
        }
    }
    if context.json {
        output::print_json(&serde_json::json!({"unhidden": chosen}))?;
    } else if chosen.is_empty() {
        output::note("No skill is hidden.");
    }
    Ok(if chosen.is_empty() { Exit::None } else { Exit::Result })
}
