use metier_outcome::Outcome;

use super::parameters;

#[derive(clap::Subcommand)]
pub enum Tool {
    /// The tables in a file, with typed rows
    TableParse,
    /// The differences between two tables or documents
    DiffCompare,
}

pub fn run(tool: Tool) -> anyhow::Result<Outcome> {
    Ok(match tool {
        Tool::TableParse => metier_tables::parse(&parameters()?),
        Tool::DiffCompare => metier_tables::compare(&parameters()?),
    })
}
