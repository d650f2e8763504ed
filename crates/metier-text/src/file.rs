//! Reading a text file, replacing one atomically, and noticing that one changed.

use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// The bytes of a regular file of at most `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    if metadata.len() > limit {
        let message = format!("it has {} bytes, and the limit is {limit}", metadata.len());
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of a regular file of at most `limit` bytes, in any usual encoding.
pub fn read(path: &Path, limit: u64) -> io::Result<String> {
    Ok(crate::decode(&read_bytes(path, limit)?).into_owned())
}

/// Writes a file that only its owner can read, and its folders. Readers see the old content or the new, never a part.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
    temporary.write_all(bytes)?;
    temporary.persist(path)?;
    Ok(())
}

/// Device, inode, size and time of the last change. No program can set that time back, so an edit always shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp(u64, u64, u64, i64);

impl Stamp {
    /// Follows links. `None` where nothing can be found at `path`.
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::from)
    }

    /// Equal for two paths to the same file or folder.
    pub fn identity(self) -> (u64, u64) {
        (self.0, self.1)
    }

    /// Whether a cache may rely on it: a second edit within one tick of the file system's clock gets the same time.
    pub fn is_settled(self) -> bool {
        let whole_seconds = self.3 % 1_000_000_000 == 0;
        let tick: i64 = if whole_seconds { 2_000_000_000 } else { 20_000_000 };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64);
        now.saturating_sub(self.3).saturating_abs() > tick
    }
}

impl From<&fs::Metadata> for Stamp {
    fn from(metadata: &fs::Metadata) -> Self {
        let changed = metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec());
        Self(metadata.dev(), metadata.ino(), metadata.len(), changed)
    }
}
