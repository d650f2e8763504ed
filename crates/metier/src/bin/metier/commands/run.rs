use crate::context::Context;
use crate::output::Exit;

/// Run one action of a skill
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`run` is not built yet")
}
