use crate::context::Context;
use crate::output::Exit;

/// Count the tokens that skills cost
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`cost` is not built yet")
}
