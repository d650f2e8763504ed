use crate::context::Context;
use crate::output::Exit;

/// Keep skills out of routing
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`hide` is not built yet")
}
