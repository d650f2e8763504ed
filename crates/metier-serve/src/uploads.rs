//! The files of one request, in a private folder that ends with it.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use utoipa::ToSchema;

use crate::error::Refusal;

const MAX_FILES: usize = 200;
const PREFIX: &str = "metier-request-";
const RANDOM_LETTERS: usize = 8;

/// A file sent inside JSON, as `text` or as `base64`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct InlineFile {
    /// Parameters refer to it by this name, which may start with folders.
    #[schema(example = "driver.log")]
    pub name: String,
    #[serde(alias = "content")]
    pub text: Option<String>,
    pub base64: Option<String>,
}

#[derive(Default)]
pub(crate) struct Uploads {
    folder: Option<TempDir>,
    pub files: Vec<PathBuf>,
}

impl Uploads {
    /// `None` until there is a file.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(TempDir::path)
    }

    pub async fn create(&mut self, name: &str) -> Result<tokio::fs::File, Refusal> {
        let refuse = |cause: &str| Refusal::bad_request(format!("the file `{}` {cause}", name.escape_debug()));
        if self.files.len() == MAX_FILES {
            return Err(Refusal::too_large(format!("a request takes up to {MAX_FILES} files")));
        }
        if name.split('/').any(|part| ["", ".", ".."].contains(&part)) || name.contains(char::is_control) {
            return Err(refuse("needs a relative name, such as `driver.log` or `logs/driver.log`"));
        }
        let folder = match &self.folder {
            Some(folder) => folder,
            None => self.folder.insert(private_folder()?),
        };
        let path = folder.path().join(name);
        let created = async {
            tokio::fs::create_dir_all(path.parent().unwrap_or(&path)).await?;
            tokio::fs::File::create_new(&path).await
        };
        let file = created.await.map_err(|error| match error.kind() {
            std::io::ErrorKind::AlreadyExists => refuse("was sent twice; give each file a name of its own"),
            _ => refuse(&format!("can't be stored: {error}")),
        })?;
        self.files.push(path);
        Ok(file)
    }

    pub async fn add(&mut self, files: Vec<InlineFile>) -> Result<(), Refusal> {
        for InlineFile { name, text, base64 } in files {
            let refuse = |cause: String| Refusal::bad_request(format!("the file `{name}` {cause}"));
            let bytes = match (text, base64) {
                (Some(text), None) => text.into_bytes(),
                (None, Some(mut encoded)) => {
                    // The `base64` command breaks its lines.
                    encoded.retain(|c| !c.is_ascii_whitespace());
                    BASE64_STANDARD.decode(encoded).map_err(|error| refuse(format!("is not base64: {error}")))?
                }
                _ => return Err(refuse("needs either `text` or `base64`".into())),
            };
            let mut file = self.create(&name).await?;
            file.write_all(&bytes).await.and(file.flush().await).map_err(Refusal::internal)?;
        }
        Ok(())
    }
}

pub(crate) fn private_folder() -> Result<TempDir, Refusal> {
    let owner_only = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    tempfile::Builder::new()
        .prefix(PREFIX)
        .rand_bytes(RANDOM_LETTERS)
        .permissions(owner_only)
        .tempdir()
        .map_err(Refusal::internal)
}

/// `value` with uploaded and produced files under their names alone, as their folders mean nothing to the caller.
pub(crate) fn with_plain_names<T: DeserializeOwned>(value: &impl Serialize) -> Result<T, Refusal> {
    let text = serde_json::to_string(value).map_err(Refusal::internal)?;
    let start = std::env::temp_dir().join(PREFIX).to_string_lossy().into_owned();
    let mut pieces = text.split(&start);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let folder = piece.split_once('/').filter(|(rest, _)| rest.len() == RANDOM_LETTERS);
        match folder.filter(|(rest, _)| rest.chars().all(char::is_alphanumeric)) {
            Some((_, name)) => plain += name,
            None => plain.extend([&start, piece]),
        }
    }
    serde_json::from_str(&plain).map_err(Refusal::internal)
}
