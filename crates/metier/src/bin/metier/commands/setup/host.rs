use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub enum Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`setup HOST` is not built yet")
}
