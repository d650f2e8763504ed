//! A site's `/.well-known/agent-skills/index.json`.

use reqwest::blocking::Client;
use serde::Deserialize;
use url::Url;

use crate::Error;
use crate::store::{Progress, TIMEOUT};
use crate::tree::{Tree, read_file, sha256};

#[derive(Deserialize)]
struct Index {
    skills: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    #[serde(rename = "type")]
    kind: Option<String>,
    url: Option<String>,
    digest: Option<String>,
    /// The proposal's first form, which sites still serve: each file under the skill's name, with no digest.
    #[serde(default)]
    files: Vec<String>,
}

pub(crate) struct Site {
    client: Client,
    address: Url,
    index: Index,
    /// Changes with any skill, where the index gives digests.
    pub revision: Option<String>,
}

impl Site {
    pub fn open(address: &Url) -> Result<Self, Error> {
        let client =
            Client::builder().timeout(TIMEOUT).connect_timeout(TIMEOUT / 30).https_only(address.scheme() == "https");
        let client = client.build().map_err(Error::unreachable)?;
        let (address, bytes) = get(&client, address)?;
        let index: Index = serde_json::from_str(&metier_text::decode(&bytes))
            .map_err(|error| Error::Unreachable(format!("it is no index of skills: {error}")))?;
        let revision = index.skills.iter().all(|entry| entry.digest.is_some()).then(|| sha256(&bytes));
        Ok(Self { client, address, index, revision })
    }

    pub fn export(&self, tree: &mut Tree, progress: Progress) -> Result<(), Error> {
        for (done, entry) in self.index.skills.iter().enumerate() {
            progress(done, self.index.skills.len());
            let name = &entry.name;
            if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\']) {
                return Err(Error::Refused(format!("`{name}` is no name for a skill")));
            }
            match (&entry.url, entry.kind.as_deref()) {
                (Some(url), Some("skill-md") | None) => {
                    tree.add(name, "SKILL.md", &self.verified(entry, url)?, false)?
                }
                (Some(url), Some("archive")) => match self.verified(entry, url)? {
                    bytes if bytes.starts_with(b"PK") => tree.add_zip(name, &bytes)?,
                    bytes => tree.add_tar(name, flate2::read::GzDecoder::new(&bytes[..]))?,
                },
                (None, None) if !entry.files.is_empty() => {
                    for file in &entry.files {
                        crate::tree::plain_path(name, file)?;
                        tree.add(name, file, &self.get(&format!("./{name}/{file}"))?, false)?;
                    }
                }
                _ => tree.warnings.push(format!("`{name}` is left out: its entry is neither `skill-md` nor `archive`")),
            }
        }
        Ok(())
    }

    fn get(&self, relative: &str) -> Result<Vec<u8>, Error> {
        Ok(get(&self.client, &self.address.join(relative).map_err(Error::unreachable)?)?.1)
    }

    fn verified(&self, entry: &Entry, url: &str) -> Result<Vec<u8>, Error> {
        let bytes = self.get(url)?;
        if entry.digest.as_ref().is_some_and(|digest| digest.eq_ignore_ascii_case(&sha256(&bytes))) {
            return Ok(bytes);
        }
        Err(Error::Refused(format!("`{}` doesn't match the digest in the index; ask its publisher", entry.name)))
    }
}

/// The address after redirects, and the bytes.
fn get(client: &Client, url: &Url) -> Result<(Url, Vec<u8>), Error> {
    let response = client.get(url.clone()).send().and_then(|response| response.error_for_status());
    let response = response.map_err(Error::unreachable)?;
    Ok((response.url().clone(), read_file(url.path(), response)?))
}
