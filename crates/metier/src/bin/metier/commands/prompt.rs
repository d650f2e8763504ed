use std::path::PathBuf;

use metier_route::{CATALOG_BUDGET, Request, RouteOptions, Router};
use serde_json::json;

use crate::context::Context;
use crate::options::routing::RoutingOptions;
use crate::options::runtime::JournalOptions;
use crate::output::{self, Exit};

/// Print the text to give a model: the skills that fit a request or, with no request, the catalog
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  metier prompt\n  metier prompt \"Why did this Spark job fail?\" driver.log")]
pub struct Args {
    request: Option<String>,
    /// Files that come with the request, for routing
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    routing: RoutingOptions,
    #[command(flatten)]
    journal: JournalOptions,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<Exit> {
    if let Some(missing) = args.files.iter().find(|file| !file.exists()) {
        anyhow::bail!("there is no file {}", missing.display());
    }
    let hidden = args.journal.open()?.map(|journal| (*journal.hidden()).clone()).unwrap_or_default();
    let router = Router::open(context.library()?.into(), RouteOptions { hidden, ..args.routing.route_options()? })?;
    let (text, skills) = match &args.request {
        None => (router.catalog(CATALOG_BUDGET).to_string(), Vec::new()),
        Some(request) => {
            let decision = router.route(&Request::new(request).with_files(&args.files));
            decision.warnings.iter().for_each(output::warn);
            (metier_agent::inject(router.library(), &decision)?, decision.selected)
        }
    };
    let is_declined = args.request.is_some() && skills.is_empty();
    if context.json {
        output::print_json(&json!({"text": text, "skills": skills, "tokens": metier_text::estimate_tokens(&text)}))?;
    } else if !text.is_empty() {
        output::print(text)?;
    }
    if is_declined && !context.json {
        output::note("No skill fits. `metier route --explain` says why.");
    }
    Ok(if is_declined { Exit::None } else { Exit::Result })
}
