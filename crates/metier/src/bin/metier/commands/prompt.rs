use crate::context::Context;
use crate::output::Exit;

/// Print the text to put in a model's context
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`prompt` is not built yet")
}
