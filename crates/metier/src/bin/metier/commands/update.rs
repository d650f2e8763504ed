use crate::context::Context;
use crate::output::Exit;

/// Move sources to their newest content
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`update` is not built yet")
}
