//! Which program runs a command. Most published scripts have no run bit, so their first line or ending decides.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use metier_sandbox::Toolchain;

use crate::deps;

const BY_ENDING: [(&str, &str); 10] = [
    ("py", "python3"),
    ("sh", "bash"),
    ("bash", "bash"),
    ("js", "node"),
    ("mjs", "node"),
    ("cjs", "node"),
    ("ts", "node"),
    ("rb", "ruby"),
    ("pl", "perl"),
    ("R", "Rscript"),
];

/// The program and arguments for `words`, whose first is a file of the skill or a program's name.
pub(crate) fn command(
    skill_dir: &Path,
    words: &[String],
    toolchain: &mut Toolchain,
) -> io::Result<(PathBuf, Vec<OsString>)> {
    let (first, file) = (&words[0], skill_dir.join(&words[0]));
    let rest = words[1..].iter().map(OsString::from);
    if !file.is_file() {
        let missing = || io::Error::new(io::ErrorKind::NotFound, "the skill has no such file");
        return Ok((if first.contains('/') { Err(missing()) } else { installed(first, toolchain) }?, rest.collect()));
    }
    let Some((interpreter, flags)) =
        interpreter_of(&file).and_then(|words| words.split_first().map(|(a, b)| (a.clone(), b.to_vec())))
    else {
        return Ok((file, rest.collect()));
    };
    let args = flags.into_iter().map(OsString::from).chain([file.into()]).chain(rest);
    Ok((installed(&interpreter, toolchain)?, args.collect()))
}

fn installed(name: &str, toolchain: &mut Toolchain) -> io::Result<PathBuf> {
    let found = match name {
        "python" | "python3" => deps::python(toolchain),
        _ => toolchain.add(name),
    };
    found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, format!("there is no `{name}` on PATH; install it")))
}

/// A program's name and its flags. The name alone counts, so that the user's own Python or Node is the one that runs.
pub(crate) fn interpreter_of(script: &Path) -> Option<Vec<String>> {
    let mut start = Vec::new();
    File::open(script).and_then(|file| file.take(256).read_to_end(&mut start)).ok()?;
    let start = String::from_utf8_lossy(&start);
    let line = start.trim_start_matches('\u{feff}').strip_prefix("#!").and_then(|rest| rest.lines().next());
    let name = |word: &str| word.rsplit('/').next().unwrap_or(word).to_owned();
    let is_prelude = |word: &&str| name(word) == "env" || *word == "-S" || word.contains('=');
    let mut words = line.unwrap_or_default().split_whitespace().skip_while(is_prelude);
    match words.next().map(name) {
        // These would fetch the script's packages, which is for `metier deps` to do.
        Some(runner) if runner == "uv" || runner == "pipx" => Some(vec!["python3".to_owned()]),
        Some(program) => Some([program].into_iter().chain(words.map(str::to_owned)).collect()),
        None => {
            let known = BY_ENDING.iter().find(|(ending, _)| script.extension().is_some_and(|own| own == *ending));
            known.map(|(_, program)| vec![(*program).to_owned()])
        }
    }
}
