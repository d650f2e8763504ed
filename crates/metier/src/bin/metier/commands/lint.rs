use crate::context::Context;
use crate::output::Exit;

/// Find faults in skills and between them
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`lint` is not built yet")
}
