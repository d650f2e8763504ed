//! A skill's Python packages, in a folder of its own, installed only when the user asks.

use std::path::{Path, PathBuf};

use metier_sandbox::Toolchain;
use metier_skill::Skill;

use crate::ExecOptions;
use crate::executor::folder_name;
use crate::grants::command_for;

pub(crate) fn python(toolchain: &mut Toolchain) -> Option<PathBuf> {
    toolchain.add("python3").or_else(|| toolchain.add("python"))
}

/// Compiled packages fit one interpreter only, so each has a folder.
pub(crate) fn packages_dir(options: &ExecOptions, skill: &Skill, python: &Path) -> PathBuf {
    let python = python.canonicalize().unwrap_or_default();
    options.state_dir.join("packages").join(folder_name(skill, Some(&python.to_string_lossy())))
}

pub(crate) fn hint(skill: &Skill, stderr: &str) -> Option<String> {
    stderr.contains("No module named").then(|| command_for("deps", skill))
}
