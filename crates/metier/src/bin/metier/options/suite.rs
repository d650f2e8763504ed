//! The library and the cases that `test` and `eval` work on.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use metier::{Library, Loader, Origin, Root, Skill};
use metier_eval::cases::{BadFile, Suite, is_case_file};
use metier_skill::ProblemKind;

use super::targets::Targets;
use crate::context::{self, Context};

pub struct Chosen {
    pub library: Library,
    pub targets: Targets,
    pub suite: Suite,
    /// The skills whose cases were all taken.
    pub skills: Vec<String>,
}

/// Each word is a skill, a folder of skills or a file of cases. With none, the user's own skills or, where there are
/// none, the bundled ones. A skill from outside the library joins it, ahead of any namesake.
pub fn choose(words: &[PathBuf], context: &Context) -> Result<Chosen> {
    let (files, places): (Vec<PathBuf>, Vec<PathBuf>) = words.iter().cloned().partition(|word| is_case_file(word));
    let targets = Targets::of(&places, context)?;
    let mut owners = Targets::of(&files, context)?;
    owners.0.retain(|owner| owner.is_dir());
    let known = context.roots()?;
    let roots: Vec<Root> = [targets.roots_beside(&known), owners.roots_beside(&known), known].concat();
    let library = Loader::new(roots).with_cache(&context::dirs()?.cache.join("libraries")).load();

    let mut suite = Suite::default();
    let all = || library.skills().iter().map(|skill| &**skill);
    for file in &files {
        let file = std::path::absolute(file)?;
        let real = file.canonicalize()?;
        let is_owner = |skill: &&Skill| {
            skill.dir.canonicalize().is_ok_and(|dir| real.parent().and_then(|folder| folder.parent()) == Some(&dir))
        };
        let is_in_skill = owners.0.iter().any(|owner| real.starts_with(owner) || file.starts_with(owner));
        suite.add_file(&file, all().filter(|_| is_in_skill).find(is_owner), &library);
    }
    let has_own = all().any(|skill| skill.origin != Origin::Bundled) || !library.problems().is_empty();
    let is_usual =
        |skill: &&Skill| !targets.0.is_empty() || !has_own || !matches!(skill.origin, Origin::Bundled | Origin::Source);
    let takes_skills = files.is_empty() || !places.is_empty();
    let skills: Vec<&Skill> =
        all().filter(|skill| takes_skills && targets.hold(&skill.path)).filter(is_usual).collect();
    skills.iter().for_each(|skill| suite.add_skill(skill, &library));

    // The tests of a skill that is not in the library must not pass by being absent.
    let is_absent = |kind| kind == ProblemKind::Broken || (kind == ProblemKind::Shadowed && !targets.0.is_empty());
    let absent = library
        .problems()
        .iter()
        .filter(|problem| takes_skills && is_absent(problem.kind) && targets.hold(&problem.path));
    suite
        .bad_files
        .extend(absent.map(|problem| BadFile { file: problem.path.clone(), cause: problem.message.clone() }));
    for target in targets.0.iter().filter(|_| takes_skills) {
        let mut found = skills.iter().map(|skill| &skill.path).chain(suite.bad_files.iter().map(|bad| &bad.file));
        ensure!(found.any(|path| path.starts_with(target)), "{} holds no skill", target.display());
    }
    let skills = skills.iter().map(|skill| skill.name.clone()).collect();
    Ok(Chosen { library, targets, suite, skills })
}
