use crate::context::Context;
use crate::output::Exit;

/// Show which skills fire for a request, and why
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`route` is not built yet")
}
