pub mod embeddings;
mod hook_settings;
pub mod host;

use crate::context::Context;
use crate::output::Exit;

/// Fetch the embedding model, or connect a host
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  metier setup embeddings\n  metier setup claude-code")]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    Embeddings(embeddings::Args),
    #[command(flatten)]
    Host(host::Args),
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<Exit> {
    match args.what {
        What::Embeddings(args) => embeddings::run(args, context),
        What::Host(args) => host::run(args, context),
    }
}
