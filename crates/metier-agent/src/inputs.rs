//! The files of a request: attached, uploaded, pasted, or left from the conversation's last turn.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use metier_journal::{Run, Upload};
use tempfile::TempDir;

use crate::{Ask, Error, offered, pasted};

/// The journal keeps the text of a run's uploads up to this size in all, so that it can be replayed or continued.
const KEPT_BYTES: u64 = 256 * 1024;

/// A temporary folder that only its owner can enter.
pub fn private_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("metier-").permissions(PermissionsExt::from_mode(0o700)).tempdir()
}

#[derive(Clone, Debug, Default)]
pub struct Input {
    pub path: PathBuf,
    /// It will be gone after the run.
    pub is_temporary: bool,
    /// It was attached in an earlier turn.
    pub is_inherited: bool,
}

#[derive(Default)]
pub struct Inputs {
    pub attached: Vec<Input>,
    /// Parts of the request, each written to a file.
    pub pasted: Vec<Input>,
    /// The one pasted file is the request itself, which quotes a message in a sentence.
    pub is_quotation: bool,
    /// The request without them.
    pub words: String,
    /// Old and new paths of the last turn's uploads.
    pub moved: Vec<(PathBuf, PathBuf)>,
    scratch: Option<TempDir>,
}

impl Inputs {
    pub fn gather(ask: &Ask, previous: Option<&Run>) -> Result<Self, Error> {
        let mut parts = pasted::split(&ask.request);
        // Beside a file, a lone line such as `ERROR summary please` is the question, and no part of the log.
        let has_files = !ask.files.is_empty() || !ask.uploads.is_empty();
        if has_files && parts.words.is_empty() && !ask.request.trim().contains('\n') {
            parts = pasted::Parts { words: ask.request.trim().to_owned(), ..Default::default() };
        }
        let mut inputs = Self { words: parts.words, ..Self::default() };
        let policy = &ask.caller.policy;
        let attach = |given: &PathBuf, is_temporary: bool| {
            let path = match policy.caller {
                Some(_) if !is_temporary => offered::resolve(policy, given),
                _ => policy.working_dir.join(given).metadata().map(|_| policy.working_dir.join(given)),
            };
            let path =
                path.and_then(std::path::absolute).map_err(|cause| Error::Attachment { path: given.clone(), cause })?;
            Ok(Input { path, is_temporary, is_inherited: false })
        };
        let given =
            ask.files.iter().map(|file| attach(file, false)).chain(ask.uploads.iter().map(|file| attach(file, true)));
        let given: Vec<Input> = given.collect::<Result<_, Error>>()?;
        if ask.request.trim().is_empty() && given.is_empty() && ask.params.is_empty() {
            return Err(Error::Empty);
        }
        if let Some(previous) = previous {
            let is_new = |file: &&PathBuf| given.iter().all(|input| input.path != **file);
            let still_there = previous.files.iter().filter(is_new).filter_map(|file| attach(file, false).ok());
            inputs.attached.extend(still_there.map(|file| Input { is_inherited: true, ..file }));
            for (number, Upload { path: old, text }) in previous.uploads.iter().enumerate() {
                let Some(text) = text else { continue };
                let path =
                    inputs.write(&Path::new(&number.to_string()).join(old.file_name().unwrap_or_default()), text)?;
                inputs.moved.push((old.clone(), path.clone()));
                inputs.attached.push(Input { path, is_temporary: true, is_inherited: true });
            }
        }
        inputs.attached.extend(given);
        for (index, text) in parts.pasted.iter().enumerate() {
            let name = if index == 0 { "pasted".to_owned() } else { format!("pasted-{}", index + 1) };
            let path = inputs.write(Path::new(&name), &format!("{}\n", text.trim_end()))?;
            inputs.pasted.push(Input { path, is_temporary: true, is_inherited: false });
        }
        Ok(inputs)
    }

    /// Makes a file of a request in which a skill has recognised its kind of content, where there is no other.
    pub fn take_as_quotation(&mut self, request: &str) -> Result<(), Error> {
        if self.all().next().is_none() {
            let path = self.write(Path::new("request"), &format!("{}\n", request.trim()))?;
            self.pasted.push(Input { path, is_temporary: true, is_inherited: false });
            self.is_quotation = true;
        }
        Ok(())
    }

    /// Writes a file that lasts as long as these inputs.
    fn write(&mut self, name: &Path, text: &str) -> Result<PathBuf, Error> {
        let mut write = || -> io::Result<PathBuf> {
            let scratch = match &mut self.scratch {
                Some(scratch) => scratch,
                none => none.insert(private_folder()?),
            };
            let path = scratch.path().join(name);
            metier_text::file::replace(&path, text.as_bytes())?;
            Ok(path)
        };
        write().map_err(Error::Scratch)
    }

    pub fn scratch_dir(&self) -> Option<&Path> {
        self.scratch.as_ref().map(TempDir::path)
    }

    pub fn all(&self) -> impl Iterator<Item = &Input> {
        self.attached.iter().chain(&self.pasted)
    }

    /// `text` with temporary files called by their names alone, as their folders mean nothing to the user.
    pub fn with_plain_names(&self, text: String) -> String {
        let folders = self.all().filter(|file| file.is_temporary).filter_map(|file| file.path.parent());
        folders.fold(text, |text, folder| text.replace(&format!("{}/", folder.display()), ""))
    }

    pub fn record(&self, run: &mut Run) {
        let mut room = KEPT_BYTES;
        for Input { path, is_temporary, .. } in
            self.attached.iter().chain(self.pasted.iter().filter(|_| !self.is_quotation))
        {
            if !is_temporary {
                run.files.push(path.clone());
                continue;
            }
            let text = metier_text::file::read(path, room).ok().filter(|text| !text.contains('\0'));
            room = room.saturating_sub(text.as_ref().map_or(0, String::len) as u64);
            run.uploads.push(Upload { path: path.clone(), text });
        }
    }
}
