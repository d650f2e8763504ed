//! What a person should see of a source before trusting it: what changes, what is asked for, what `lint` finds.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use metier_skill::{Library, Skill};
use metier_source::{Pin, Store, Version};
use metier_text::clean;
use serde::Serialize;

use crate::output::{self, BOLD, DIM, Exit, WARN};

#[derive(Serialize)]
pub struct Review {
    name: String,
    source: String,
    #[serde(flatten)]
    version: Version,
    skills: Vec<Change>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Change {
    name: String,
    change: &'static str,
    description: String,
    scripts: usize,
    asks_for: BTreeSet<String>,
}

impl Change {
    fn new(skill: &Skill, change: &'static str) -> Self {
        let mut asks_for = BTreeSet::new();
        for asked in skill.actions.values().map(|action| &action.permissions) {
            asks_for.extend(asked.network.then(|| "the network".to_owned()));
            asks_for.extend(asked.env.iter().map(|name| format!("the variable {name}")));
            asks_for.extend(asked.read.iter().map(|path| format!("reading {path}")));
        }
        let is_script = |file: &&String| [".py", ".sh", ".js", ".mjs", ".ts"].iter().any(|end| file.ends_with(end));
        let scripts = skill.files().iter().filter(is_script).count();
        Self { name: skill.name.clone(), change, description: skill.description.clone(), scripts, asks_for }
    }
}

impl Review {
    /// Compares the pin's version with `before`, and notes its skills in the pin.
    pub fn of(pin: &mut Pin, before: Option<&Version>, store: &Store, warnings: Vec<String>) -> Self {
        let (new, old) = (store.library(&pin.version), before.map_or_else(Library::default, |old| store.library(old)));
        pin.skills = new.skills().iter().map(|skill| skill.name.clone()).collect();
        let changed = new.skills().iter().filter_map(|skill| match old.get(&skill.name) {
            None => Some(Change::new(skill, "added")),
            Some(earlier) => (earlier.digest().ok() != skill.digest().ok()).then(|| Change::new(skill, "changed")),
        });
        let removed = old.skills().iter().filter(|skill| new.get(&skill.name).is_none());
        let skills = changed.chain(removed.map(|skill| Change::new(skill, "removed"))).collect();
        Self { name: pin.name.clone(), source: pin.source.clone(), version: pin.version.clone(), skills, warnings }
    }
}

impl Display for Review {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "{BOLD}{}{BOLD:#}  {DIM}{}  {:.19}{DIM:#}",
            clean(&self.name),
            clean(&self.source),
            self.version.digest
        )?;
        if self.skills.is_empty() {
            writeln!(out, "  no skill changed")?;
        }
        let row = |skill: &Change| {
            let scripts = match skill.scripts {
                0 => String::new(),
                1 => "1 script".to_owned(),
                count => format!("{count} scripts"),
            };
            let asked = Vec::from_iter(skill.asks_for.iter().map(String::as_str)).join(", ");
            let asked = if asked.is_empty() { asked } else { format!("{WARN}asks for{WARN:#} {}", clean(&asked)) };
            vec![format!("  {}", skill.change), clean(&skill.name).into_owned(), scripts, asked]
        };
        write!(out, "{}", output::table(&self.skills.iter().map(row).collect::<Vec<_>>()))?;
        if self.skills.iter().any(|skill| skill.change != "removed" && !skill.asks_for.is_empty()) {
            writeln!(out, "Nothing is granted until you run `metier grant SKILL`.")?;
        }
        self.warnings.iter().try_for_each(|warning| writeln!(out, "{WARN}warning:{WARN:#} {}", clean(warning)))
    }
}

/// Prints the reviews, and a last line for people.
pub fn print(reviews: &[Review], closing: impl Display, json: bool) -> anyhow::Result<Exit> {
    if json {
        output::print_json(&serde_json::json!({"sources": reviews}))?;
    } else {
        output::print(format!("{}{closing}", reviews.iter().map(|review| format!("{review}\n")).collect::<String>()))?;
    }
    Ok(Exit::Result)
}
