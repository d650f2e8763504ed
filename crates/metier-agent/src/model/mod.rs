//! The model, as the loop sees it: a function from a [`Turn`] to a [`Reply`].

mod client;
mod endpoint;
mod json_form;
mod request;

use std::time::Duration;

use metier_journal::{Reply, ToolCall};
use metier_text::{estimate_tokens, mask, shorten};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::Event;

pub use client::Client;
pub use endpoint::{Endpoint, Protocol, ToolCalls};

/// A language model. [`Client`] is one; so are a recording in a replay and a gateway's upstream.
pub trait Model: Sync {
    /// The next message. Its time, and tokens that it leaves at zero, are filled in by the caller.
    fn reply(&self, turn: &Turn) -> Result<Reply, ModelError>;

    /// For the journal.
    fn name(&self) -> &str;
}

/// All that a model is given for one message.
#[derive(Clone)]
pub struct Turn<'a> {
    pub system: String,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    /// False at a limit, when only an answer will do.
    pub may_call: bool,
    /// The `prompt` action that asks, as `SKILL:ACTION`. The main conversation has none.
    pub thread: Option<&'a str>,
    /// Whether the text should be given to `events` as it arrives.
    pub stream: bool,
    pub events: &'a dyn Fn(Event),
    pub cancel: &'a CancellationToken,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(String),
    Assistant(Reply),
    /// The answer to the [`ToolCall`] with this id.
    Tool {
        id: String,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// The server's own refusal, as it was sent.
    #[error("the model's server answered {status}: {}{}", gist(.body), advice(*.status, .body))]
    Status { status: u16, body: String, retry_after: Option<Duration> },
    #[error("the model at {url} can't be reached: {cause}; check METIER_BASE_URL, or ask with --no-model")]
    Unreachable { url: String, cause: String },
    #[error("the model sent nothing for {0:?}; METIER_MODEL_TIMEOUT allows it longer")]
    Timeout(Duration),
    #[error("the model's reply broke off or can't be read: {}", gist(.0))]
    Unreadable(String),
    #[error("cancelled")]
    Cancelled,
}

fn gist(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let message = json["error"]["message"].as_str().or(json["error"].as_str()).unwrap_or(body);
    shorten(mask(message).trim(), 400).into_owned()
}

fn advice(status: u16, body: &str) -> &'static str {
    match status {
        400 | 413 if body.contains("context") => "; set METIER_MAX_CONTEXT below the model's window",
        401 | 403 => "; check METIER_API_KEY",
        300..=399 | 404 | 405 => "; check METIER_MODEL, METIER_BASE_URL and METIER_PROTOCOL",
        _ => "",
    }
}

fn call_to_openai(call: &ToolCall) -> Value {
    json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments.to_string()}})
}

impl Message {
    /// As an element of `messages` in OpenAI's protocol.
    pub fn to_openai(&self) -> Value {
        match self {
            Self::User(text) => json!({"role": "user", "content": text}),
            Self::Tool { id, text } => json!({"role": "tool", "tool_call_id": id, "content": text}),
            Self::Assistant(reply) if reply.calls.is_empty() => json!({"role": "assistant", "content": reply.text}),
            Self::Assistant(reply) => {
                let calls: Vec<Value> = reply.calls.iter().map(call_to_openai).collect();
                json!({"role": "assistant", "content": reply.text, "tool_calls": calls})
            }
        }
    }

    pub(crate) fn tokens(&self) -> usize {
        match self {
            Self::User(text) | Self::Tool { text, .. } => estimate_tokens(text),
            Self::Assistant(_) => estimate_tokens(&self.to_openai().to_string()),
        }
    }
}

impl Tool {
    /// As an element of `tools` in OpenAI's protocol.
    pub fn to_openai(&self) -> Value {
        json!({"type": "function", "function": {"name": self.name, "description": self.description, "parameters": self.parameters}})
    }
}

impl Turn<'_> {
    /// An estimate of its size.
    pub fn tokens(&self) -> usize {
        let tools = self.tools.iter().map(|tool| estimate_tokens(&tool.to_openai().to_string()));
        estimate_tokens(&self.system) + tools.chain(self.messages.iter().map(Message::tokens)).sum::<usize>()
    }
}
