use crate::context::Context;
use crate::output::Exit;

/// Print shell completions
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`completions` is not built yet")
}
