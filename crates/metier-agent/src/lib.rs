//! Disclosure, the model loop, and the [`Runtime`] that every front end maps onto.
//!
//! Code does what is deterministic, and a model only judges and words. So a request is routed before any model sees
//! it, and with no model it is answered all the same. The model is a function passed in ([`Model`]), which lets a
//! replay and a gateway run the very same loop.
//!
//! The API blocks, and nothing is started before it is needed: a command pays only for the parts that it uses, and
//! async code pays a thread for each request in flight.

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
mod usage;

pub use ask::{Answer, Ask, Caller, Event, Limit, Ran, Strategy};
pub use config::{Config, Limits, Placement};
pub use difference::Difference;
pub use disclose::{disclose, inject, reference};
pub use error::Error;
pub use inputs::private_folder;
pub use metier_journal::{Reply, Tokens, ToolCall};
pub use model::{Client, Endpoint, Message, Model, ModelError, Protocol, Tool, ToolCalls, Turn};
pub use quote::{quote, quote_execution};
pub use replay::Replay;
pub use runtime::Runtime;
pub use snapshot::Snapshot;
pub use task::{Events, Task};
pub use usage::{Fault, HidePolicy, Usage};
