use crate::context::Context;
use crate::output::Exit;

/// Show how each skill is used, and how it does
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`stats` is not built yet")
}
