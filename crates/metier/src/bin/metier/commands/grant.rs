use crate::context::Context;
use crate::output::Exit;

/// Allow what a skill asks for
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`grant` is not built yet")
}
