use crate::context::Context;
use crate::output::Exit;

/// Run skills' trigger and action cases, with no model
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`test` is not built yet")
}
