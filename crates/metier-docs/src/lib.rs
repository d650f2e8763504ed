//! Finds passages in a folder of documents.
