use metier_outcome::Outcome;

#[derive(clap::Subcommand)]
pub enum Tool {}

pub fn run(tool: Tool) -> anyhow::Result<Outcome> {
    match tool {}
}
