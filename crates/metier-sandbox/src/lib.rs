//! Starts one confined process.
