use std::path::PathBuf;

use anyhow::{Result, anyhow};
use metier_search::{DEFAULT_HUB, Embedder, FetchError, GRANITE, Source};
use serde_json::json;

use crate::context::Context;
use crate::options::routing::default_embeddings_folder;
use crate::output::{self, Exit};

/// Fetch the embedding model (223 MB), for search by meaning
#[derive(clap::Args)]
#[command(after_help = "Examples:
  metier setup embeddings
  metier setup embeddings --from /mnt/models/granite-embedding-107m-multilingual")]
pub struct Args {
    /// Copy the model from this folder, with no network
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// The model hub, or a mirror of it
    #[arg(long, env = "HF_ENDPOINT", value_name = "URL", default_value = DEFAULT_HUB)]
    hub: String,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let folder = default_embeddings_folder()?;
    let source = args.from.map_or(Source::Hub(args.hub), Source::Folder);
    let bar = output::progress_bar(GRANITE.repository, GRANITE.bytes());
    let fetched = GRANITE.fetch(&source, &folder, |bytes| bar.set_position(bytes));
    bar.finish_and_clear();
    fetched.map_err(|error| {
        let advice = match (&error, &source) {
            (FetchError::Folder(..), _) => "set METIER_HOME to a folder that can",
            (_, Source::Hub(_)) => "run this again to go on, set HF_ENDPOINT to a mirror, or give --from DIR",
            (_, Source::Folder(_)) => "give a folder with its config.json, tokenizer.json and model.safetensors",
        };
        anyhow!("{:#}; {advice}", anyhow!(error))
    })?;
    let dimensions = Embedder::open(&folder)?.dimensions();
    if context.json {
        output::print_json(&json!({"model": GRANITE.repository, "path": folder, "dimensions": dimensions}))?;
    } else {
        let path = folder.display();
        output::print(format_args!(
            "{} is in {path}.\nRouting and retrieval now rank by meaning too.",
            GRANITE.repository
        ))?;
    }
    Ok(Exit::Result)
}
