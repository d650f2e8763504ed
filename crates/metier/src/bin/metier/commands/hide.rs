use metier_agent::{Fault, Usage};
use metier_text::clean;
use serde_json::json;

use super::stats::PolicyOptions;
use crate::context::Context;
use crate::options::runtime::JournalOptions;
use crate::output::{self, Exit};

/// Hide skills from routing; they can still be called by name
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  metier hide tech-writing\n  metier hide --failing --unused --dry-run")]
pub struct Args {
    #[arg(value_name = "SKILL", required_unless_present_any = ["failing", "unused"])]
    names: Vec<String>,
    /// Those that `stats` names as failing
    #[arg(long)]
    failing: bool,
    /// Those not used in the period, where both they and the journal are older than it
    #[arg(long)]
    unused: bool,
    /// Only say which would be hidden
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    policy: PolicyOptions,
    #[command(flatten)]
    journal: JournalOptions,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<Exit> {
    let (library, journal) = (context.library()?, args.journal.require()?);
    let named = args.names.iter().map(|name| Ok((library.find(name)?.name.clone(), "by command".to_owned())));
    let mut chosen: Vec<(String, String)> = named.collect::<anyhow::Result<_>>()?;
    let faults: Vec<Fault> =
        args.failing.then_some(Fault::Failing).into_iter().chain(args.unused.then_some(Fault::Unused)).collect();
    if !faults.is_empty() {
        chosen.extend(Usage::of(&library, &journal, args.policy.policy())?.to_hide(&library, &faults));
    }
    for (name, reason) in &chosen {
        if !args.dry_run {
            journal.hide(name, reason)?;
        }
        if !context.json {
            output::print(clean(&format!("{} {name} ({reason})", if args.dry_run { "Would hide" } else { "Hid" })))?;
        }
    }
    if context.json {
        let hidden: Vec<_> = chosen.iter().map(|(skill, reason)| json!({"skill": skill, "reason": reason})).collect();
        output::print_json(&json!({"hidden": hidden, "dry_run": args.dry_run}))?;
    } else if chosen.is_empty() {
        output::note("Nothing to hide. Skills that are new, hidden already or lately brought back are left alone.");
    }
    Ok(if chosen.is_empty() { Exit::None } else { Exit::Result })
}
