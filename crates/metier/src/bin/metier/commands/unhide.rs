use crate::context::Context;
use crate::output::Exit;

/// Bring hidden skills back
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`unhide` is not built yet")
}
