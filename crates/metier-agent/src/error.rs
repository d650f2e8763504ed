use std::path::PathBuf;

use crate::ModelError;

/// Why there is no answer at all. What goes wrong inside an action is an outcome, and no error.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} can't be attached: {cause}", path.display())]
    Attachment { path: PathBuf, cause: std::io::Error },
    #[error("the request is empty; say what you want done")]
    Empty,
    #[error("a temporary file can't be written: {0}; set TMPDIR to a folder that allows it")]
    Scratch(std::io::Error),
    #[error("`{0}` is no address of a model's server; write it like http://localhost:11434/v1")]
    BaseUrl(String),
    #[error("this needs a model; set METIER_MODEL and METIER_BASE_URL")]
    NoModel,
    #[error("this needs the journal, which is turned off; unset METIER_JOURNAL")]
    NoJournal,
    #[error("the run {id} can't be replayed: {cause}")]
    NotReplayable { id: String, cause: String },
    #[error("a run's record can't be used: {0}")]
    Record(serde_json::Error),
    /// The run is in the journal, up to the failure.
    #[error("{cause}")]
    Model { run_id: String, cause: ModelError },
    #[error(transparent)]
    Route(#[from] metier_route::RouteError),
    #[error(transparent)]
    Journal(#[from] metier_journal::Error),
    #[error(transparent)]
    Lookup(#[from] metier_skill::LookupError),
    #[error(transparent)]
    File(#[from] metier_skill::FileError),
}
