use crate::context::Context;
use crate::output::Exit;

/// Write an index of the library
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`index` is not built yet")
}
