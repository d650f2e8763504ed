//! A script with no schema, run with plain arguments.
//!
//! It runs in the output folder, so what it writes by a relative path reaches the user. Files named in its arguments
//! are copied there, since such scripts often write beside their input, or into it.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use metier_outcome::Outcome;
use metier_skill::{Layout, Skill};

use crate::Policy;
use crate::interpreter::interpreter_of;
use crate::params::{Place, locate};
use crate::workspace::{Workspace, create_beside};

/// A larger file is read where it lies.
const MAX_COPIED_BYTES: u64 = 32 << 20;

/// The scripts that [`crate::Executor::run_script`] can run, relative to the skill's folder.
pub fn scripts(skill: &Skill) -> Vec<String> {
    let is_support = |name: &str| {
        let top = name.split_once('/').map_or("", |(top, _)| top);
        ["tests", "evals", "references", "assets", "examples", "templates"].contains(&top)
            || name.ends_with("__init__.py")
    };
    let files = if skill.layout == Layout::Folder { skill.files() } else { Vec::new() };
    files.into_iter().filter(|name| !is_support(name) && interpreter_of(&skill.dir.join(name)).is_some()).collect()
}

/// The script that is meant, and the arguments that are left for it.
pub(crate) fn choose<'a>(
    skill: &Skill,
    named: Option<&str>,
    args: &'a [String],
) -> Result<(String, &'a [String]), String> {
    let all = scripts(skill);
    let find = |wanted: &str| {
        let wanted = wanted.trim_start_matches("./");
        let is_it = |name: &&String| {
            Path::new(name).ends_with(wanted)
                || Path::new(name).file_stem().is_some_and(|stem| named.is_some() && stem == wanted)
        };
        let mut alike = all.iter().filter(|_| !wanted.is_empty()).filter(is_it);
        all.iter().find(|name| *name == wanted).or_else(|| alike.next().filter(|_| alike.next().is_none()))
    };
    let found = match (named, args.first().and_then(|first| find(first)), all.as_slice()) {
        (Some(name), ..) => find(name).map(|script| (script, args)),
        (None, Some(script), _) => Some((script, &args[1..])),
        (None, None, [only]) => Some((only, args)),
        _ => None,
    };
    let (name, known) = (&skill.name, metier_text::shorten(&all.join(", "), 1000).into_owned());
    found.map(|(script, args)| (script.clone(), args)).ok_or_else(|| match named {
        _ if all.is_empty() => format!("`{name}` has no script; `metier show {name}` prints its instructions"),
        Some(script) => format!("`{name}` has no script `{script}`; it has: {known}"),
        None => format!("`{name}` has several scripts; name one as the first argument: {known}"),
    })
}

/// The arguments as the script gets them, and what lies behind them.
#[derive(Default)]
pub(crate) struct Staged {
    pub args: Vec<String>,
    pub readable: Vec<PathBuf>,
    /// Copies in the output folder, each with its original.
    copies: Vec<(PathBuf, PathBuf)>,
    /// Names in the output folder that stand for places which the user typed.
    destinations: Vec<(PathBuf, PathBuf)>,
}

impl Staged {
    pub fn new(args: &[String], skill: &Skill, policy: &Policy, workspace: &Workspace) -> Result<Self, String> {
        let mut staged = Self::default();
        for arg in args {
            let start = arg.find('=').filter(|_| arg.starts_with('-')).map_or(0, |at| at + 1);
            let (flag, text) = arg.split_at(start);
            let value = staged.stage(text, skill, policy, workspace).map_err(|error| error.to_string())?;
            staged.args.push(format!("{flag}{}", value.as_deref().map_or(text.into(), Path::to_string_lossy)));
        }
        Ok(staged)
    }

    /// The path to pass in place of `text`, if it is one.
    fn stage(
        &mut self,
        text: &str,
        skill: &Skill,
        policy: &Policy,
        workspace: &Workspace,
    ) -> io::Result<Option<PathBuf>> {
        let written = Path::new(text);
        let stays_below = !text.starts_with("~/")
            && written.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let name = if stays_below { written } else { Path::new(written.file_name().unwrap_or_default()) };
        let own = || skill.locate(text).ok().filter(|_| text.contains(['/', '.']) && text != ".");
        match locate(text, policy.typed, policy, &skill.dir) {
            _ if text.starts_with('-') || text.contains('\n') => Ok(None),
            // A bare word such as `scripts` is no reference to the skill's folder.
            Place::Found { real, .. }
                if !text.contains(['/', '.'])
                    && !policy.working_dir.join(text).canonicalize().is_ok_and(|path| path == real) =>
            {
                Ok(None)
            }
            Place::Found { path, real } if real.is_file() && real.metadata()?.len() <= MAX_COPIED_BYTES => {
                let (copy, mut file) = create_beside(&workspace.output.join(name))?;
                io::copy(&mut fs::File::open(&real)?, &mut file)?;
                let is_as_written = stays_below && copy == workspace.output.join(name);
                let relative = copy.strip_prefix(&workspace.output).unwrap_or(name).to_owned();
                self.destinations.extend(policy.typed.then(|| (relative.clone(), path)));
                self.copies.push((copy, real));
                Ok((!is_as_written).then_some(relative))
            }
            Place::Found { path, real }
                if policy.typed && real.read_dir().is_ok_and(|mut entries| entries.next().is_none()) =>
            {
                fs::create_dir_all(workspace.output.join(name))?;
                self.destinations.push((name.to_owned(), path));
                Ok(Some(name.to_owned()))
            }
            Place::Found { path, real } => {
                self.readable.push(real);
                Ok(Some(path))
            }
            Place::Stream(Some(pipe)) if !pipe.starts_with("/dev") || pipe.starts_with("/dev/fd") => {
                let path = workspace.spool("input", fs::File::open(pipe)?)?;
                self.readable.push(path.clone());
                Ok(Some(path))
            }
            _ if own().is_some() => Ok(own()),
            // Such as `/etc/x` or `../x`, but not `/v1/users`.
            Place::NotOffered
                if !stays_below
                    && (written.is_relative() || written.iter().take(2).collect::<PathBuf>().exists())
                    && text != "/" =>
            {
                Err(io::Error::other(format!("{}. For a file to write, give a plain name", policy.not_offered(text))))
            }
            Place::Missing if !name.as_os_str().is_empty() => {
                let place = policy.working_dir.join(written);
                if !place.parent().is_some_and(|folder| folder.is_dir() && (stays_below || folder != "/")) {
                    return Ok(None);
                }
                workspace.output.join(name).parent().map_or(Ok(()), fs::create_dir_all)?;
                self.destinations.extend(policy.typed.then(|| (name.to_owned(), place)));
                Ok((!stays_below).then(|| name.to_owned()))
            }
            _ => Ok(None),
        }
    }

    /// Delivers what is new or changed: to the place that the user typed for it, or else to the output folder.
    pub fn deliver(&self, workspace: &Workspace, policy: &Policy, outcome: &mut Outcome) -> Vec<PathBuf> {
        let read = |path: &Path| metier_text::file::read_bytes(path, MAX_COPIED_BYTES).ok();
        let is_untouched = |name: &PathBuf| {
            let path = workspace.output.join(name);
            self.copies.iter().any(|(copy, original)| *copy == path && read(copy) == read(original))
        };
        let place = |name: &Path| {
            self.destinations.iter().find_map(|(stands_for, place)| {
                let stands_for: PathBuf = stands_for.components().filter(|part| *part != Component::CurDir).collect();
                Some(place.components().chain(name.strip_prefix(stands_for).ok()?.components()).collect())
            })
        };
        let changed = workspace.produced().into_iter().filter(|name| !is_untouched(name));
        workspace.deliver(changed.map(|name| (name.clone(), place(&name))), &policy.output_dir, outcome)
    }
}
