use crate::context::Context;
use crate::output::Exit;

/// Print the manual page
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`man` is not built yet")
}
