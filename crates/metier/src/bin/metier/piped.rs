//! Standard input and other pipes, copied to files: a pipe can be read only once, and not from the sandbox.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use crate::output;

/// A program that starts metier may leave its input open and never write, so a pipe that wasn't named gets this long.
const PATIENCE: Duration = Duration::from_secs(5);
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// The copies, removed on drop.
#[derive(Default)]
pub struct Piped {
    pub copies: Vec<PathBuf>,
    folder: Option<TempDir>,
}

fn is_ready(source: &File, wait: Timespec) -> bool {
    poll(&mut [PollFd::new(source, PollFlags::IN)], Some(&wait)).is_ok_and(|ready| ready > 0)
}

impl Piped {
    /// Takes `-` and pipes out of `files`. With no file at all, it takes standard input unless that is a terminal.
    pub fn take(files: &mut Vec<PathBuf>, cancel: &CancellationToken) -> Result<Self> {
        let mut piped = Self::default();
        let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let is_input = |path: &PathBuf| ["-", "/dev/stdin"].map(Path::new).contains(&path.as_path());
        let is_redirected = input.metadata().is_ok_and(|metadata| !metadata.file_type().is_char_device());
        if files.iter().any(is_input) {
            files.retain(|path| !is_input(path));
            ensure!(piped.copy(&input, "stdin", Duration::MAX, cancel)?, "standard input is empty");
        } else if is_redirected && files.is_empty() {
            piped.copy(&input, "stdin", PATIENCE, cancel)?;
        } else if is_redirected && rustix::io::ioctl_fionread(&input).is_ok_and(|waiting| waiting > 0) {
            output::warn("standard input is not read beside files; add `-` to attach it too");
        }
        let is_pipe = |path: &mut PathBuf| path.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo());
        for (number, path) in (1..).zip(files.extract_if(.., is_pipe)) {
            let has_content = piped.copy(&File::open(&path)?, &format!("pipe-{number}"), Duration::MAX, cancel)?;
            ensure!(has_content, "{} is empty", path.display());
        }
        Ok(piped)
    }

    /// Whether anything came.
    fn copy(&mut self, mut source: &File, name: &str, patience: Duration, cancel: &CancellationToken) -> Result<bool> {
        let (started, mut buffer, mut copy) = (Instant::now(), vec![0; 1 << 16], None);
        loop {
            ensure!(!cancel.is_cancelled(), "cancelled");
            if !is_ready(source, TICK) {
                if copy.is_none() && started.elapsed() > patience {
                    output::warn(format_args!(
                        "nothing came on standard input in {patience:?}; add `-` to wait for it"
                    ));
                    return Ok(false);
                }
                continue;
            }
            let length = source.read(&mut buffer).with_context(|| format!("{name} can't be read"))?;
            if length == 0 {
                return Ok(copy.is_some());
            }
            let copy = match &mut copy {
                Some(copy) => copy,
                none => none.insert(self.create(name).context("a temporary file can't be made; check TMPDIR")?),
            };
            copy.write_all(&buffer[..length]).with_context(|| format!("{name} can't be copied; check TMPDIR"))?;
        }
    }

    fn create(&mut self, name: &str) -> io::Result<File> {
        let folder = match &mut self.folder {
            Some(folder) => folder,
            none => none.insert(metier_agent::private_folder()?),
        };
        File::create(self.copies.push_mut(folder.path().join(name)))
    }
}
