use anyhow::{Context as _, Result};
use metier_exec::{Grants, describe_permissions};
use metier_text::clean;
use serde_json::json;

use crate::context::{self, Context};
use crate::output::{self, Exit};

/// Allow what a skill asks for in `permissions`, until its files change
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  metier grant weather\n  metier grant weather --revoke\n  metier grant")]
pub struct Args {
    /// With none, the grants are listed
    skill: Option<String>,
    /// Take the grant back
    #[arg(long, requires = "skill")]
    revoke: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let config = context::dirs()?.config;
    let grants = Grants::new(&config);
    let Some(name) = args.skill else { return list(&grants, context) };
    let library = context.library()?;
    let skill = library.find(&name)?;
    let name = &skill.name;
    let unwritable = || format!("the grant can't be kept in {}", config.display());
    let (json, text, is_done) = if args.revoke {
        let revoked = grants.revoke(skill).with_context(unwritable)?;
        let text = if revoked { format!("`{name}` has its grant no more.") } else { format!("`{name}` had no grant.") };
        (json!({"skill": name, "revoked": revoked}), text, revoked)
    } else {
        let grant = grants.grant(skill).with_context(unwritable)?;
        let text =
            grant.as_ref().map_or(format!("`{name}` asks for nothing, so there is nothing to grant."), |grant| {
                let (folder, granted) = (output::short_path(&grant.folder), describe_permissions(&grant.permissions));
                format!("Granted to `{name}` in {folder}: {granted}.\nAny change to its files ends the grant.")
            });
        (json!({"skill": name, "granted": grant.as_ref().map(|grant| &grant.permissions)}), text, grant.is_some())
    };
    if context.json { output::print_json(&json) } else { output::print(clean(&text)) }?;
    Ok(if is_done { Exit::Result } else { Exit::None })
}

fn list(grants: &Grants, context: &Context) -> Result<Exit> {
    let grants = grants.list();
    if context.json {
        output::print_json(&json!({"grants": grants}))?;
    } else if grants.is_empty() {
        output::note("Nothing is granted.");
    } else {
        let row = |grant: &metier_exec::Grant| {
            let cells =
                [grant.skill.clone(), output::short_path(&grant.folder), describe_permissions(&grant.permissions)];
            cells.iter().map(|cell| clean(cell).into_owned()).collect()
        };
        output::print(output::table(&grants.iter().map(row).collect::<Vec<_>>()))?;
    }
    Ok(Exit::Result)
}
