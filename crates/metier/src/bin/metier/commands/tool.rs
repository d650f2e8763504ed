use metier_outcome::Outcome;

use crate::context::Context;
use crate::output::{self, Exit};
use crate::tools::Tool;

/// What the bundled skills run: parameters as JSON on standard input, an outcome on standard output
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '{\"file\": \"prices.csv\"}' | metier tool table-parse")]
pub struct Args {
    #[command(subcommand)]
    tool: Tool,
}

pub fn run(args: Args, _context: &Context) -> anyhow::Result<Exit> {
    let outcome = args.tool.run().unwrap_or_else(|error| Outcome::error(format!("{error:#}")));
    output::print_json(&outcome)?;
    Ok(outcome.status.into())
}
