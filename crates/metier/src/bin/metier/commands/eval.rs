use crate::context::Context;
use crate::output::Exit;

/// Measure skills end to end, beside baselines
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`eval` is not built yet")
}
