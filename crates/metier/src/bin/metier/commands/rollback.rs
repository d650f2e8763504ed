use crate::context::Context;
use crate::output::Exit;

/// Move a source back to its previous content
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`rollback` is not built yet")
}
