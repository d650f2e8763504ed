use crate::context::Context;
use crate::output::Exit;

/// Add the skill that fits to a host's prompt
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`hook` is not built yet")
}
