use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is no source: {1}")]
    NoSource(String, &'static str),
    #[error("{0}")]
    Unreachable(String),
    #[error("refused: {0}")]
    Refused(String),
    #[error("{}: {cause}", path.display())]
    BadLock { path: PathBuf, cause: String },
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// With every cause, since a client's own message seldom says more than "request failed".
    pub(crate) fn unreachable(error: impl std::error::Error) -> Self {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string) {
            if !message.contains(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        Self::Unreachable(metier_text::mask(&message).into_owned())
    }
}
