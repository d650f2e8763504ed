//! A runtime for Agent Skills: it finds the right skill or declines, discloses it, and runs its code in a sandbox.
//!
//! ```no_run
#![doc = include_str!("../examples/embed.rs")]
//! ```
//!
//! [`Builder`] makes a [`Runtime`], which is all that the binary, the server and the hook use too. Its methods block,
//! and any number of threads can share it; from async code, call them in `spawn_blocking`. The library reads no
//! variable and no `metier.toml`.
//!
//! With `default-features = false` that is all there is. The feature `tools` adds the bundled skills, `serve` the HTTP
//! and MCP server, and `cli` the binary.

mod builder;
#[cfg(feature = "tools")]
mod bundled;
mod dirs;
mod roots;

pub use builder::Builder;
#[cfg(feature = "tools")]
pub use bundled::unpack_bundled;
pub use dirs::Dirs;
pub use metier_agent::{Answer, Ask, Caller, Config, Endpoint, Error, Event, Ran, Runtime};
pub use metier_exec::{ExecOptions, Execution, Executor, Policy};
pub use metier_outcome::{Outcome, Status};
pub use metier_route::{Decision, Request};
#[cfg(feature = "serve")]
pub use metier_serve as serve;
pub use metier_skill::{Library, Loader, Origin, Root, Skill};
pub use roots::{project_dir, project_file, usual_roots};
pub use serde_json::json;

/// What the bundled skills run, for use with no skill and no sandbox.
#[cfg(feature = "tools")]
pub mod tools {
    pub use {metier_diagnose as diagnose, metier_docs as docs, metier_logs as logs, metier_tables as tables};
}
