//! Fingerprints the bundled skills, so that a new binary unpacks them anew.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=skills");
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for entry in walkdir::WalkDir::new("skills").sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            hasher.update(entry.path().as_os_str().as_encoded_bytes());
            hasher.update(&std::fs::read(entry.path())?);
        }
    }
    println!("cargo::rustc-env=BUNDLED_FINGERPRINT={:016x}", hasher.digest());
    Ok(())
}
