use crate::context::Context;
use crate::output::Exit;

/// Rerun a recorded run against today's skills
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`replay` is not built yet")
}
