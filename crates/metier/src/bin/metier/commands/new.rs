use crate::context::Context;
use crate::output::Exit;

/// Create a skill
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`new` is not built yet")
}
