use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use metier_search::{DEFAULT_HUB, ENGLISH_FOLDER, Embedder, FetchError, GRANITE, MINILM, Model, Source};
use serde_json::json;

use crate::context::Context;
use crate::options::routing::default_embeddings_folder;
use crate::output::{self, Exit};

/// Fetch the embedding models (315 MB), for search by meaning
#[derive(clap::Args)]
#[command(after_help = "Examples:
  metier setup embeddings
  metier setup embeddings --from /mnt/models/granite-embedding-107m-multilingual")]
pub struct Args {
    /// Copy from this folder, with no network: granite in it, and all-MiniLM-L6-v2 in its `english` if there is one
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// The model hub, or a mirror of it
    #[arg(long, env = "HF_ENDPOINT", value_name = "URL", default_value = DEFAULT_HUB)]
    hub: String,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let folder = default_embeddings_folder()?;
    let source =
        |within: &str| args.from.as_ref().map_or(Source::Hub(args.hub.clone()), |it| Source::Folder(it.join(within)));
    let mut models = vec![fetch(GRANITE, &source(""), &folder)?];
    if args.from.as_ref().is_none_or(|from| Embedder::is_in(&from.join(ENGLISH_FOLDER))) {
        models.push(fetch(MINILM, &source(ENGLISH_FOLDER), &folder.join(ENGLISH_FOLDER))?);
    }
    if context.json {
        output::print_json(&json!({"models": models, "path": folder}))?;
    } else {
        let (models, folder) = (models.join(" and "), folder.display());
        output::print(format_args!("{folder} holds {models}.\nRouting and retrieval now rank by meaning too."))?;
    }
    Ok(Exit::Result)
}

fn fetch(model: Model<'static>, source: &Source, folder: &Path) -> Result<&'static str> {
    let bar = output::progress_bar(model.repository, model.bytes());
    let fetched = model.fetch(source, folder, |bytes| bar.set_position(bytes));
    bar.finish_and_clear();
    fetched.map_err(|error| {
        let advice = match (&error, source) {
            (FetchError::Folder(..), _) => "set METIER_HOME to a folder that can be written",
            (_, Source::Hub(_)) => "run this again to go on, set HF_ENDPOINT to a mirror, or give --from DIR",
            (_, Source::Folder(_)) => "give a folder with its config.json, tokenizer.json and model.safetensors",
        };
        anyhow!("{:#}; {advice}", anyhow!(error))
    })?;
    Embedder::open(folder)?;
    Ok(model.repository)
}
