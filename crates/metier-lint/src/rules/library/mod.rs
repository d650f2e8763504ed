//! Faults between skills.

mod competing;
mod confusable_names;
mod duplicate;
mod shadowed;

use std::path::Path;

use metier_skill::{Library, Origin, Skill};

pub static RULES: &[&crate::Rule] = &[&competing::RULE, &confusable_names::RULE, &duplicate::RULE, &shadowed::RULE];

/// The skills that a model chooses among. Of a pair the later is blamed, so the bundled ones come first.
fn contenders(library: &Library) -> impl Iterator<Item = &Skill> {
    let skills = library.skills().iter().map(|skill| &**skill).filter(|skill| skill.explicit_only.is_none());
    let (bundled, own): (Vec<_>, Vec<_>) = skills.partition(|skill| skill.origin == Origin::Bundled);
    bundled.into_iter().chain(own)
}

/// The path of `other`, from where it parts with that of `skill`.
fn path_between(skill: &Skill, other: &Skill) -> String {
    let shared = skill.path.ancestors().find(|folder| other.path.starts_with(folder)).unwrap_or(Path::new(""));
    other.path.strip_prefix(shared).unwrap_or(&other.path).display().to_string()
}
