use metier_outcome::Outcome;

/// Why logs could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {name}: {source}")]
    Read { name: String, source: std::io::Error },
    #[error("{name} is not a text log: {what}")]
    NotText { name: String, what: &'static str },
    #[error("the time range `{text}` {fault}")]
    Range { text: String, fault: String },
}

impl Error {
    pub(crate) fn reading(name: &str) -> impl Fn(std::io::Error) -> Self {
        move |source| Self::Read { name: name.to_owned(), source }
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        Self::error(error.to_string()).with_suggestion(match error {
            Error::Read { .. } => "Check the path, and that you may read it.",
            Error::NotText { .. } => "Give text, plain or packed with gzip, zstd, zip or tar.",
            Error::Range { .. } => "Write it as `2026-03-01 10:00 ~ 2026-03-01 11:30`; either side may be left out.",
        })
    }
}
