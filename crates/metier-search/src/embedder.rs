use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("the embedding model in {folder} can't be used: {cause}; `metier setup embeddings` fetches it again")]
pub struct ModelError {
    pub folder: PathBuf,
    pub cause: String,
}

/// A sentence embedding model, run on the CPU.
#[derive(Debug)]
pub struct Embedder {}

impl Embedder {
    /// Whether `folder` holds a model.
    pub fn is_in(folder: &Path) -> bool {
        folder.join("model.safetensors").is_file()
    }

    /// Maps the model in `folder`, which may be read-only.
    pub fn open(folder: &Path) -> Result<Self, ModelError> {
        Err(ModelError { folder: folder.to_owned(), cause: "this build has no encoder".to_owned() })
    }

    /// Differs between models.
    pub fn id(&self) -> u64 {
        0
    }

    pub fn dimensions(&self) -> usize {
        384
    }

    /// A vector of length 1 for the start of `text`.
    pub fn embed(&self, _text: &str) -> Vec<f32> {
        vec![0.0; self.dimensions()]
    }
}
