use crate::context::Context;
use crate::output::Exit;

/// Add skills from a git repository, a site or a bucket
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`add` is not built yet")
}
