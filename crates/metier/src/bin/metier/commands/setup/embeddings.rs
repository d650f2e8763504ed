use crate::context::Context;
use crate::output::Exit;

/// Fetch the embedding model, for semantic search
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`setup embeddings` is not built yet")
}
