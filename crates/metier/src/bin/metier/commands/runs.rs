use crate::context::Context;
use crate::output::Exit;

/// List past runs, or show one
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`runs` is not built yet")
}
