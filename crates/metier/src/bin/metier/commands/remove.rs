use crate::context::Context;
use crate::output::Exit;

/// Remove a source
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`remove` is not built yet")
}
