//! A whole outcome, kept in `tests/snapshots/`.

use std::fs;
use std::path::Path;

use metier_outcome::{Outcome, Status};
use metier_skill::MAX_FILE_BYTES;
use serde_json::Value;

use crate::cases::Case;
use crate::matching::{each_string, portable};

const MAX_DIFF_LINES: usize = 40;

pub fn check(case: &Case, outcome: &Outcome, output_dir: &Path, update: bool) -> Result<(), String> {
    let words = case.name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect();
    let name = format!("tests/snapshots/{slug}.json");
    let path = case.folder.join(&name);
    let mut actual = portable(outcome, &case.folder);
    each_string(&mut actual, &mut |text| *text = text.replace(&*output_dir.to_string_lossy(), "OUTPUT"));
    metier_journal::mask_json(&mut actual);
    if update {
        let write = || {
            let folder = case.folder.join("tests/snapshots");
            if [case.folder.join("tests"), folder.clone(), path.clone()].iter().any(|place| place.is_symlink()) {
                return Err(std::io::Error::other("it lies behind a link"));
            }
            fs::create_dir_all(folder).and_then(|()| fs::write(&path, format!("{actual:#}\n")))
        };
        return write().map_err(|error| format!("{name} can't be written: {error}"));
    }
    let Ok(text) = metier_text::file::read(&path, MAX_FILE_BYTES) else {
        let failure = if outcome.status == Status::Error {
            format!(" It ends in an error: {}", outcome.message)
        } else {
            String::new()
        };
        return Err(format!("there is no {name}; `--update` writes it.{failure}"));
    };
    let expected: Value = serde_json::from_str(&text).map_err(|error| format!("{name}: {error}"))?;
    if expected == actual {
        return Ok(());
    }
    let (expected, actual) = (format!("{expected:#}\n"), format!("{actual:#}\n"));
    let diff = similar::TextDiff::from_lines(&expected, &actual).unified_diff().context_radius(2).to_string();
    let shown = diff.lines().take(MAX_DIFF_LINES).collect::<Vec<_>>().join("\n");
    Err(format!("it differs from {name}; `--update` accepts the change\n{shown}"))
}
