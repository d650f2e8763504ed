//! What the tests of the other crates share: a temporary home to run the real binary in.
#![allow(clippy::unwrap_used, clippy::expect_used, reason = "only tests use this crate")]

mod home;

pub use home::{Home, Ran};
