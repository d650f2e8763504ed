use crate::context::Context;
use crate::output::Exit;

/// Say what is in use, what is wrong and how to mend it
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`doctor` is not built yet")
}
