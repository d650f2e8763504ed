//! A model over HTTP: streaming, retries, time-outs and cancellation.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use futures::StreamExt;
use genai::chat::{ChatStreamEvent, StopReason};
use metier_journal::Reply;
use reqwest::header::HeaderMap;

use super::{Endpoint, Model, ModelError, ToolCalls, Turn, json_form, request};
use crate::Event;

const RETRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A server that asks for a longer wait is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Far more than the longest message of any model, so that a stream without end is left.
const MAX_EVENTS: usize = 500_000;

/// One for the process and never dropped, since dropping one in a caller's async code panics.
static TOKIO: LazyLock<std::io::Result<tokio::runtime::Runtime>> =
    LazyLock::new(|| tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build());

/// The model at an [`Endpoint`]. It starts nothing before its first request.
pub struct Client {
    endpoint: Endpoint,
    client: OnceLock<Result<genai::Client, String>>,
    uses_json: AtomicBool,
}

impl Model for Client {
    fn reply(&self, turn: &Turn) -> Result<Reply, ModelError> {
        if !self.uses_json.load(Ordering::Relaxed) || turn.tools.is_empty() {
            match self.send(turn) {
                Err(error) if !turn.tools.is_empty() && json_form::is_needed(&error) => {
                    (turn.events)(Event::warning("the model has no tool calling, so it is asked for JSON replies"));
                    self.uses_json.store(true, Ordering::Relaxed);
                }
                result => return result.map(|reply| json_form::recover(reply, turn)),
            }
        }
        self.send(&json_form::rewrite(turn)).map(|reply| json_form::parse(reply, turn))
    }

    fn name(&self) -> &str {
        self.endpoint.model.as_deref().unwrap_or_default()
    }
}

impl Client {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { uses_json: AtomicBool::new(endpoint.tool_calls == ToolCalls::Json), endpoint, client: OnceLock::new() }
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    fn send(&self, turn: &Turn) -> Result<Reply, ModelError> {
        let tokio = TOKIO.as_ref().map_err(|error| self.unreachable(error))?;
        tokio.block_on(turn.cancel.run_until_cancelled(self.persist(turn))).unwrap_or(Err(ModelError::Cancelled))
    }

    async fn persist(&self, turn: &Turn<'_>) -> Result<Reply, ModelError> {
        let has_shown_text = Cell::new(false);
        let (mut stream, mut retries) = (turn.stream, 0);
        loop {
            let error = match self.attempt(turn, stream, &has_shown_text).await {
                Err(error) if retries < RETRIES && !has_shown_text.get() && !json_form::is_needed(&error) => error,
                result => return result,
            };
            let wait = match &error {
                ModelError::Status { status: 408 | 429 | 500..600, retry_after, .. } => {
                    retry_after.unwrap_or(FIRST_WAIT * 2_u32.pow(retries))
                }
                // Once more, whole: some servers can't stream.
                ModelError::Unreadable(_) if retries == 0 => {
                    stream = false;
                    Duration::ZERO
                }
                _ => return Err(error),
            };
            if wait > LONGEST_WAIT {
                return Err(error);
            }
            (turn.events)(Event::warning(format!("{error}; trying again in {wait:.1?}")));
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    async fn attempt(&self, turn: &Turn<'_>, stream: bool, has_shown_text: &Cell<bool>) -> Result<Reply, ModelError> {
        let client = self.client.get_or_init(|| {
            let http = self.endpoint.http_client().map_err(|error| deepest(&error))?;
            genai::Client::builder().with_reqwest(http).build().map_err(|error| error.to_string())
        });
        let client = client.as_ref().map_err(|cause| self.unreachable(cause))?;
        let target = request::target(&self.endpoint, self.name());
        let (sent, options) =
            (request::request(&self.endpoint, turn), request::options(&self.endpoint, self.name(), turn));
        let finish = |reply: Reply, stop: Option<StopReason>| {
            if matches!(stop, Some(StopReason::MaxTokens(_))) {
                (turn.events)(Event::warning("the model's reply was cut at its limit of length"));
            }
            Ok(reply)
        };
        if !stream {
            return match client.exec_chat(target, sent, Some(&options)).await {
                Ok(whole) => {
                    finish(request::reply(whole.content, whole.reasoning_content, whole.usage), whole.stop_reason)
                }
                Err(error) => request::salvage(&error).ok_or_else(|| self.explain(&error)),
            };
        }
        let mut events =
            client.exec_chat_stream(target, sent, Some(&options)).await.map_err(|error| self.explain(&error))?;
        let mut calls = indexmap::IndexMap::new();
        for _ in 0..MAX_EVENTS {
            let Some(event) = events.stream.next().await else { break };
            match event.map_err(|error| self.explain(&error))? {
                ChatStreamEvent::Chunk(chunk) if !chunk.content.is_empty() => {
                    has_shown_text.set(true);
                    (turn.events)(Event::Text { text: chunk.content });
                }
                ChatStreamEvent::ToolCallChunk(chunk) => {
                    drop(calls.insert(chunk.tool_call.call_id.clone(), chunk.tool_call))
                }
                ChatStreamEvent::End(mut end) => {
                    let stop = end.captured_stop_reason.take();
                    return finish(request::streamed(end, calls.into_values().collect()), stop);
                }
                _ => {}
            }
        }
        Err(ModelError::Unreadable("the stream did not come to its end".into()))
    }

    fn unreachable(&self, cause: impl ToString) -> ModelError {
        ModelError::Unreachable { url: self.endpoint.address(), cause: cause.to_string() }
    }

    fn explain(&self, error: &genai::Error) -> ModelError {
        use genai::Error::{ChatResponseGeneration, HttpError, WebModelCall, WebStream};
        use genai::webc::Error::{Reqwest, ResponseFailedStatus};
        // A server may repeat the key in its complaint.
        let keyless = |text: &str| match self.endpoint.api_key.as_deref().filter(|key| key.len() > 5) {
            Some(key) => text.replace(key, "[masked]"),
            None => text.to_owned(),
        };
        let transport = |error: &reqwest::Error| match (error.is_connect() || error.is_builder(), error.is_timeout()) {
            (true, _) => self.unreachable(deepest(error)),
            (false, true) => ModelError::Timeout(self.endpoint.timeout),
            (false, false) => ModelError::Unreadable(deepest(error)),
        };
        match error {
            HttpError { status, body, headers, .. }
            | WebModelCall { webc_error: ResponseFailedStatus { status, body, headers }, .. } => {
                ModelError::Status { status: status.as_u16(), body: keyless(body), retry_after: retry_after(headers) }
            }
            WebModelCall { webc_error: Reqwest(error), .. } => transport(error),
            WebStream { error, cause, .. } => (error.downcast_ref().map(|inner| self.explain(inner)))
                .or_else(|| error.downcast_ref().map(transport))
                .unwrap_or_else(|| ModelError::Unreadable(keyless(cause))),
            ChatResponseGeneration { cause, .. } => ModelError::Unreadable(keyless(cause)),
            other => ModelError::Unreadable(keyless(&other.to_string())),
        }
    }
}

fn deepest(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), deepest)
}

/// `Retry-After`, in seconds or as a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(reqwest::header::RETRY_AFTER)?.to_str().ok()?.trim();
    let seconds = value.parse().ok().or_else(|| {
        let then = jiff::fmt::rfc2822::parse(value).ok()?.timestamp();
        Some(then.duration_since(jiff::Timestamp::now()).as_secs_f64().max(0.0))
    })?;
    Duration::try_from_secs_f64(seconds).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let wait =
            |value: &str| retry_after(&HeaderMap::from_iter([(reqwest::header::RETRY_AFTER, value.parse().unwrap())]));
        assert_eq!(wait("1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(wait("Wed, 21 Oct 2015 07:28:00 GMT"), Some(Duration::ZERO));
        assert!(wait("Fri, 01 Jan 2100 00:00:00 GMT").unwrap() > LONGEST_WAIT);
        assert_eq!(wait("-1"), None);
    }
}
