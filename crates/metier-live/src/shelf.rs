//! The folder that holds one process's copies.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempDir;

pub(crate) struct Shelf {
    folder: TempDir,
    /// Held while the process lives, so that another can tell a dead one's shelf.
    _lock: File,
}

impl Shelf {
    pub fn open(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        let sweeping = File::open(parent)?;
        sweeping.lock()?;
        for left in fs::read_dir(parent)?.flatten().map(|entry| entry.path()) {
            if File::open(&left).is_ok_and(|shelf| shelf.try_lock().is_ok()) {
                let _ = fs::remove_dir_all(&left);
            }
        }
        let folder = tempfile::Builder::new().prefix("").tempdir_in(parent)?;
        let lock = File::open(folder.path())?;
        lock.lock()?;
        Ok(Self { folder, _lock: lock })
    }

    pub fn slot(&self) -> io::Result<TempDir> {
        tempfile::Builder::new().prefix("").tempdir_in(self.folder.path())
    }
}
