use std::path::PathBuf;

use anyhow::Context as _;
use clap::CommandFactory;

use crate::cli::Cli;
use crate::context::Context;
use crate::output::{self, Exit};

/// Print the manual page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  metier man | man -l -\n  metier man --out ~/.local/share/man/man1")]
pub struct Args {
    /// The folder to write all pages into
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<Exit> {
    let text = if let Some(folder) = args.out {
        (std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder)))
            .with_context(|| format!("{} can't be written", folder.display()))?;
        format!("Wrote the pages into {}.", folder.display())
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page)?;
        String::from_utf8(page)?
    };
    output::print_text(&text, context.json)?;
    Ok(Exit::Result)
}
