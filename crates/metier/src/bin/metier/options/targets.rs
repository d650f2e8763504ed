//! The skills that `lint`, `test` and `eval` are pointed at.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use metier::{Origin, Root};
use metier_skill::{LookupError, skill_file};

use crate::context::Context;

/// Folders of skills, folders of one skill, and single files `name.md`, all absolute.
pub struct Targets(pub Vec<PathBuf>);

impl Targets {
    /// Each word is a path or, where there is no such path, the name of a skill. With none, those of a working
    /// folder that is a skill or a repository of skills.
    pub fn of(words: &[PathBuf], context: &Context) -> Result<Self> {
        let here = std::env::current_dir()?;
        if words.is_empty() {
            return Ok(Self(Vec::from_iter(context.skills.is_empty().then(|| in_sight(here)).flatten())));
        }
        words.iter().map(|word| resolve(word, context)).collect::<Result<_>>().map(Self)
    }

    /// Where there are no targets, everything is one.
    pub fn hold(&self, path: &Path) -> bool {
        self.0.is_empty() || self.0.iter().any(|target| path.starts_with(target))
    }

    /// Roots for the targets that lie in none of `known`.
    pub fn roots_beside(&self, known: &[Root]) -> Vec<Root> {
        let is_known = |target: &&PathBuf| known.iter().any(|root| root.listed && target.starts_with(&root.path));
        let folders = self.0.iter().filter(|target| !is_known(target));
        let folders = folders.filter_map(|target| if target.is_dir() { Some(&**target) } else { target.parent() });
        folders.map(|folder| Root::new(folder, Origin::Given)).collect()
    }
}

fn in_sight(here: PathBuf) -> Option<PathBuf> {
    if skill_file(&here).is_some() {
        return Some(here);
    }
    let has_usual =
        metier::usual_roots(&here, std::env::home_dir().as_deref()).iter().any(|root| root.origin == Origin::Project);
    let holds_skills = |folder: &PathBuf| {
        folder.read_dir().into_iter().flatten().flatten().any(|entry| skill_file(&entry.path()).is_some())
    };
    let folder = [here.join("skills"), here].into_iter().filter(|_| !has_usual).find(holds_skills);
    folder.filter(|folder| Some(folder) != std::env::home_dir().as_ref())
}

fn resolve(word: &Path, context: &Context) -> Result<PathBuf> {
    if !word.exists() {
        let library = context.library()?;
        let path = match library.find(&word.to_string_lossy()) {
            Ok(skill) => skill.path.clone(),
            Err(LookupError::Broken(problem)) => problem.path,
            Err(error) => return Err(error).with_context(|| format!("there is no path {}", word.display())),
        };
        return Ok(owner(path));
    }
    // A link keeps its own name, which is the skill's; but `..` has none.
    let climbs = word.components().any(|part| part == std::path::Component::ParentDir);
    Ok(owner(if climbs { word.canonicalize()? } else { std::path::absolute(word)?.components().collect() }))
}

/// Any file of a skill stands for the skill, so that a commit hook can pass the changed files.
fn owner(path: PathBuf) -> PathBuf {
    let folder = path.ancestors().skip(1).take(4).find(|folder| path.is_file() && skill_file(folder).is_some());
    folder.map(Path::to_owned).unwrap_or(path)
}
