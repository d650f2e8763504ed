use crate::context::Context;
use crate::output::Exit;

/// Answer a request with the skill that fits
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`ask` is not built yet")
}
