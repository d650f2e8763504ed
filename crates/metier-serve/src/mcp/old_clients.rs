//! What clients from before 2026-07-28 need over HTTP, without the sessions that their protocol has for it.
//!
//! They are given a session id, but it only tells one client's request ids from another's. Any replica takes any id.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use rmcp::model::ServerJsonRpcMessage;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Notify;

use super::notices;
use crate::app::App;
use crate::error::Refusal;
use crate::http::{CallerId, MAX_JSON_BYTES, read_body};

const SESSION: &str = "mcp-session-id";

/// The calls in flight, by caller, session and request id.
#[derive(Clone, Default)]
pub(super) struct Calls(Arc<Mutex<HashMap<String, Weak<Notify>>>>);

impl Calls {
    /// The signal that cancels a call. Its entry lasts for as long as someone holds it.
    fn signal(&self, key: String) -> Arc<Notify> {
        let mut calls = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        calls.retain(|_, signal| signal.strong_count() > 0);
        let signal = calls.get(&key).and_then(Weak::upgrade).unwrap_or_default();
        calls.insert(key, Arc::downgrade(&signal));
        signal
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    id: Value,
    method: String,
    params: Params,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Params {
    request_id: Value,
}

/// These clients cancel with a second request, and keep the first one open.
pub(super) async fn cancellable(
    State(calls): State<Calls>,
    Extension(who): Extension<CallerId>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
    let bytes = read_body(Request::new(body), MAX_JSON_BYTES).await?;
    let Envelope { id, method, params } = serde_json::from_slice(&bytes).unwrap_or_default();
    let session = parts.headers.get(SESSION).cloned();
    let answering = next.run(Request::from_parts(parts, bytes.into()));
    let signal = |id: Value| calls.signal(format!("{who:?} {session:?} {id}"));
    Ok(match method.as_str() {
        "initialize" => ([(SESSION, uuid::Uuid::new_v4().to_string())], answering.await).into_response(),
        "tools/call" if session.is_some() => {
            let signal = signal(id);
            tokio::select! { response = answering => response, () = signal.notified() => StatusCode::ACCEPTED.into_response() }
        }
        "notifications/cancelled" => {
            signal(params.request_id).notify_one();
            answering.await
        }
        _ => answering.await,
    })
}

/// The stream on which they hear of changes. All hear the same.
pub(super) async fn changes(State(app): State<Arc<App>>) -> impl IntoResponse {
    let changes = stream::unfold(app.changed.subscribe(), async |mut changes| {
        changes.changed().await.ok().map(|()| (stream::iter(notices()), changes))
    });
    let events = changes.flatten().map(|notice| Event::default().json_data(ServerJsonRpcMessage::notification(notice)));
    Sse::new(events.take_until(app.draining.clone().cancelled_owned())).keep_alive(KeepAlive::default())
}
