//! Parameters to an [`Outcome`](metier_outcome::Outcome): commands, flows and prompts, all under the same checks.
//!
//! Nothing here returns an error for a call. A refusal, a crash and a time-out are outcomes, so that a flow or a model
//! can go on from them. Every command is a fresh sandboxed process: that costs a few milliseconds, and no state leaks
//! from one call into the next.

mod call;
mod execution;
mod executor;
mod fill;
mod mermaid;
mod model;
mod policy;
mod report;
pub mod schema;

pub use call::{Call, Progress};
pub use execution::Execution;
pub use executor::{ExecOptions, Executor, scripts};
pub use fill::{Attachment, fill};
pub use mermaid::mermaid;
pub use metier_sandbox::Limits;
pub use model::{Model, PromptRequest};
pub use policy::Policy;
pub use report::{check_template, render_report};
