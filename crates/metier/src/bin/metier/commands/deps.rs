use crate::context::Context;
use crate::output::Exit;

/// Install a skill's Python dependencies into an environment of its own
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`deps` is not built yet")
}
