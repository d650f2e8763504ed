//! Tests and evaluations of skills.
//!
//! Both read the same [`cases`]. A [test](testing) asks the router or runs one action, with no model, and passes or
//! fails. An [evaluation] takes each request the whole way, and measures. Either goes through the `Runtime` that users
//! get, against the whole library: what passes here holds there, and a new skill can fail another's tests.

pub mod cases;
pub mod evaluation;
mod matching;
pub mod testing;
