use std::path::PathBuf;

/// What the user typed and attached.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub text: String,
    /// Files and folders. The router reads their names and a sample of each.
    pub files: Vec<PathBuf>,
}

impl Request {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), files: Vec::new() }
    }

    pub fn with_files(self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { files: files.into_iter().map(Into::into).collect(), ..self }
    }
}
