//! Disclosure, the model loop, and the [`Runtime`] that every front end maps onto.
//!
//! Code does what is deterministic, and a model only judges and words. So a request is routed before any model sees
//! it, and with no model it is answered all the same. The model is a function passed in ([`Model`]), which lets a
//! replay and a gateway run the very same loop.
//!
//! The API blocks, and nothing is started before it is needed: a command pays only for the parts that it uses, and
//! async code pays a thread for each request in flight.
//!
//! ```
//! use metier_agent::{Caller, Config, Runtime, disclose};
//! use metier_exec::{ExecOptions, Executor};
//! use metier_route::Request;
//! use metier_skill::{Loader, Origin, Root};
//! # let temporary = tempfile::tempdir()?;
//! # let (home, folder) = (temporary.path(), temporary.path().join("skills"));
//! # let write = |name: &str, text: &str| metier_text::file::replace(&folder.join("greeter").join(name), text.as_bytes());
//! # write("SKILL.md", "---\nname: greeter\ndescription: Greets a guest.\n---\nBe warm.")?;
//! # write("metier.yaml", "triggers: {keywords: [greet]}\nactions: {greet: {run: [echo, hello]}}")?;
//!
//! let library = Loader::new(vec![Root::new(&folder, Origin::Given)]).load();
//! let runtime = Runtime::new(library, Executor::new(ExecOptions::new("metier", home)), Config::default());
//! let name = runtime.route(&Request::new("greet the guest"))?.selected.remove(0);
//! assert!(disclose(runtime.snapshot().library().find(&name)?, "")?.contains("Be warm."));
//! let ran = runtime.run(&name, serde_json::json!({}), Caller::default(), &drop);
//! assert_eq!(ran.execution.outcome.status, metier_outcome::Status::Ok);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ask;
mod config;
mod converse;
mod delegate;
mod dialogue;
mod difference;
mod direct;
mod disclose;
mod error;
mod given;
mod inputs;
mod lookups;
mod model;
mod next_steps;
mod offered;
mod pasted;
mod prompts;
mod quote;
mod record;
mod replay;
mod runtime;
mod snapshot;
mod task;
mod toolbox;
mod tools;
mod transcript;
mod unread;
mod usage;

pub use ask::{Answer, Ask, Caller, Event, Limit, Ran, Strategy};
pub use config::{Config, Limits, Placement};
pub use difference::Difference;
pub use disclose::{disclose, inject, reference};
pub use error::Error;
pub use inputs::private_folder;
pub use metier_journal::{Reply, Tokens, ToolCall};
pub use model::{Client, Endpoint, Message, Model, ModelError, Protocol, Tool, ToolCalls, Turn};
pub use quote::{defuse_json, quote, quote_execution};
pub use replay::Replay;
pub use runtime::Runtime;
pub use snapshot::{CATALOG_TOKENS, Snapshot};
pub use task::{Events, Task};
pub use tools::portable as portable_schema;
pub use usage::{Fault, HidePolicy, Usage};
