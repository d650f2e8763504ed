use crate::context::Context;
use crate::output::Exit;

/// Serve skills over HTTP, MCP and an OpenAI-compatible gateway
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`serve` is not built yet")
}
