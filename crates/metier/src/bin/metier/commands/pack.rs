use crate::context::Context;
use crate::output::Exit;

/// Pack the library into Kubernetes ConfigMaps
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`pack` is not built yet")
}
