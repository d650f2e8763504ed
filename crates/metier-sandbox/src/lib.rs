//! Starts one confined process.

mod limits;

pub use limits::Limits;
