//! Temporary homes and a scripted model server for tests.
