use crate::context::Context;
use crate::output::Exit;

/// Serve skills over MCP on standard input
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Exit> {
    anyhow::bail!("`mcp` is not built yet")
}
