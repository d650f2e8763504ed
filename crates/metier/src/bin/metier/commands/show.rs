use crate::context::Context;
use crate::output::Exit;

/// Print a skill's instructions, or one of its files
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`show` is not built yet")
}
