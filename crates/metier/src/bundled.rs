use std::io;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

static SKILLS: Dir = include_dir!("$CARGO_MANIFEST_DIR/skills");

/// The folder of the bundled skills under `cache`, unpacked first if this build's are not there yet.
pub fn unpack_bundled(cache: &Path) -> io::Result<PathBuf> {
    let parent = cache.join("bundled");
    let folder = parent.join(env!("BUNDLED_FINGERPRINT"));
    if folder.is_dir() {
        return Ok(folder);
    }
    std::fs::create_dir_all(&parent)?;
    let staging = tempfile::tempdir_in(&parent)?;
    SKILLS.extract(staging.path())?;
    match std::fs::rename(staging.path(), &folder) {
        // Another process may have been quicker.
        Err(error) if !folder.is_dir() => Err(error),
        _ => Ok(folder),
    }
}
