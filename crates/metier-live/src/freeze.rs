//! A copy of one skill, as it was at one moment.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;
use std::sync::Arc;

use metier_skill::{Layout, Skill};
use metier_text::file::Stamp;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::shelf::Shelf;

/// Installed packages: not among a skill's files, yet its scripts need them.
const PACKAGES: &[&str] = &["node_modules", ".venv"];

pub(crate) struct Frozen {
    pub skill: Arc<Skill>,
    /// Of the user's files. `None` where they were too fresh for their stamps to show the next edit.
    pub signature: Option<u64>,
    _slot: TempDir,
}

/// The files of a skill, and a number that changes with any of them.
pub(crate) struct Listing {
    files: Vec<String>,
    pub signature: u64,
    settled: bool,
}

impl Listing {
    pub fn of(skill: &Skill) -> Self {
        let files = skill.files();
        let stamps: Vec<_> = files.iter().map(|name| Stamp::of(&skill.dir.join(name))).collect();
        let mut hasher = DefaultHasher::new();
        (&files, &stamps).hash(&mut hasher);
        Self { files, signature: hasher.finish(), settled: stamps.into_iter().flatten().all(Stamp::is_settled) }
    }
}

/// `None` where the skill changed during the copy, which may then hold parts of two versions.
pub(crate) fn freeze(original: &Skill, listing: &Listing, shelf: &Shelf) -> io::Result<Option<Frozen>> {
    let slot = shelf.slot()?;
    let dir = slot.path().join(original.dir.file_name().unwrap_or("skill".as_ref()));
    let copied = listing.files.iter().try_for_each(|name| {
        let copy = dir.join(name);
        fs::create_dir_all(copy.parent().unwrap_or(&dir))?;
        fs::copy(original.dir.join(name), copy).map(drop)
    });
    if Listing::of(original).signature != listing.signature {
        return Ok(None);
    }
    copied?;
    for packages in PACKAGES.iter().filter(|name| original.layout == Layout::Folder && original.dir.join(name).is_dir())
    {
        mirror(&original.dir.join(packages), &dir.join(packages))?;
    }
    let definition = metier_skill::load(&dir.join(original.file_name())).skill;
    if definition.is_none_or(|copy| copy.fingerprint != original.fingerprint) {
        return Ok(None);
    }
    let skill = Arc::new(Skill { dir, ..original.clone() });
    Ok(Some(Frozen { skill, signature: listing.settled.then_some(listing.signature), _slot: slot }))
}

/// Installers replace files and never edit them, so hard links do for a copy.
fn mirror(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from).follow_root_links(false) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else if entry.file_type().is_symlink() {
            std::os::unix::fs::symlink(fs::read_link(entry.path())?, target.components().as_path())?;
        } else if entry.file_type().is_file() && fs::hard_link(entry.path(), &target).is_err() {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}
