use metier_agent::{HidePolicy, Usage};
use metier_journal::SkillStats;
use metier_text::clean;

use crate::context::Context;
use crate::options::runtime::JournalOptions;
use crate::output::{self, BOLD, Exit};

/// Calls, success rate, latency and tokens of each skill; the unused and the failing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  metier stats\n  metier stats --days 7 --json")]
pub struct Args {
    #[command(flatten)]
    policy: PolicyOptions,
    #[command(flatten)]
    journal: JournalOptions,
}

#[derive(clap::Args)]
pub struct PolicyOptions {
    /// How far back to look
    #[arg(long, default_value_t = HidePolicy::DEFAULT.days)]
    days: u16,
    /// A skill is failing with at least this many calls…
    #[arg(long, value_name = "N", default_value_t = HidePolicy::DEFAULT.min_calls)]
    min_calls: u64,
    /// …and a success rate below this percentage
    #[arg(long, value_name = "PERCENT", default_value_t = (HidePolicy::DEFAULT.min_success_rate * 100.0) as u8,
        value_parser = clap::value_parser!(u8).range(..=100))]
    min_success: u8,
}

impl PolicyOptions {
    pub fn policy(&self) -> HidePolicy {
        HidePolicy { days: self.days, min_calls: self.min_calls, min_success_rate: f64::from(self.min_success) / 100.0 }
    }
}

fn row(skill: &SkillStats) -> Vec<String> {
    let if_called = |figure: Option<String>| figure.unwrap_or_else(|| "-".to_owned());
    vec![
        clean(&skill.name).into_owned(),
        skill.runs.to_string(),
        skill.calls.to_string(),
        if_called(skill.success_rate.map(|rate| format!("{:.0}%", rate * 100.0))),
        skill.no_results.to_string(),
        if_called(skill.mean_millis.map(|millis| millis.to_string())),
        if_called(skill.mean_millis.map(|_| skill.max_millis.to_string())),
        skill.tokens.to_string(),
    ]
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<Exit> {
    let usage = Usage::of(&context.library()?, &args.journal.require()?, args.policy.policy())?;
    if context.json {
        output::print_json(&usage)?;
        return Ok(Exit::Result);
    }
    let heading =
        ["SKILL", "RUNS", "CALLS", "SUCCESS", "NO RESULT", "MEAN MS", "MAX MS", "TOKENS"].map(str::to_owned).to_vec();
    match usage.skills.is_empty() {
        true => output::print(format_args!("No skill was used in the last {} days.", args.policy.days))?,
        false => output::write(&output::table(&[vec![heading], usage.skills.iter().map(row).collect()].concat()))?,
    }
    let hidden: Vec<String> = usage.hidden.iter().map(|skill| format!("{} ({})", skill.skill, skill.reason)).collect();
    for (title, names, command) in [
        ("Failing", &usage.failing, "hide --failing"),
        ("Unused", &usage.unused, "hide --unused"),
        ("Hidden", &hidden, "unhide NAME"),
    ] {
        if !names.is_empty() {
            let listed = metier_text::shorten(&clean(&names.join(", ")), 2000).into_owned();
            output::print(format_args!("\n{BOLD}{title}{BOLD:#} ({}; `metier {command}`): {listed}", names.len()))?;
        }
    }
    Ok(Exit::Result)
}
