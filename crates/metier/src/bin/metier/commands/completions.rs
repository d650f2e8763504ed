use clap::CommandFactory;

use crate::cli::Cli;
use crate::context::Context;
use crate::output::{self, Exit};

/// Print shell completions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  metier completions bash > ~/.local/share/bash-completion/completions/metier
  metier completions fish > ~/.config/fish/completions/metier.fish")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "metier", &mut script);
    output::print_text(&String::from_utf8(script)?, context.json)?;
    Ok(Exit::Result)
}
