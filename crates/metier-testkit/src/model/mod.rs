//! A model server on loopback that says what a test tells it to, in OpenAI's protocol and in Anthropic's.

mod wire;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

/// What the server does with one request. Every message reports 100 tokens in and 10 out.
#[derive(Clone, Debug)]
pub enum Reply {
    /// Text, then calls of tools by name and arguments. Arguments that are a string are sent as they are.
    Message(String, Vec<(String, Value)>),
    /// An HTTP status and its body, with `Retry-After` in seconds.
    Failure {
        status: u16,
        body: String,
        retry_after: Option<u32>,
    },
    /// A stream that breaks off after this text.
    Broken(String),
    After(Duration, Box<Reply>),
}

impl Reply {
    pub fn text(text: &str) -> Self {
        Self::Message(text.to_owned(), Vec::new())
    }

    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::calls([(tool, arguments)])
    }

    pub fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Message(String::new(), calls.into_iter().map(|(tool, arguments)| (tool.to_owned(), arguments)).collect())
    }

    pub fn failure(status: u16, message: &str) -> Self {
        Self::Failure { status, body: json!({"error": {"message": message}}).to_string(), retry_after: None }
    }

    pub fn after(self, delay: Duration) -> Self {
        Self::After(delay, Box::new(self))
    }
}

/// A request as the server received it.
#[derive(Clone, Debug)]
pub struct Received {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Received {
    /// The text of the system prompt and of all messages.
    pub fn text(&self) -> String {
        wire::text_of(&json!([self.body["system"], self.body["messages"]]))
    }

    /// The text of the last message.
    pub fn last(&self) -> String {
        wire::text_of(self.body["messages"].as_array().and_then(|all| all.last()).unwrap_or(&Value::Null))
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        let tools = self.body["tools"].as_array().into_iter().flatten();
        tools.filter_map(|tool| tool["name"].as_str().or(tool["function"]["name"].as_str())).collect()
    }
}

type Respond = Box<dyn FnMut(&Received) -> Reply + Send>;

struct Script {
    respond: Respond,
    received: Vec<Received>,
}

/// It stops on drop.
pub struct ScriptedModel {
    url: String,
    script: Arc<Mutex<Script>>,
    _stop: tokio::sync::oneshot::Sender<()>,
}

impl ScriptedModel {
    /// Gives these replies in order, and then status 400.
    pub fn start(replies: impl IntoIterator<Item = Reply>) -> Self {
        let mut replies = Vec::from_iter(replies).into_iter();
        Self::answering(move |_| replies.next().unwrap_or_else(|| Reply::failure(400, "the script has no reply left")))
    }

    pub fn answering(respond: impl FnMut(&Received) -> Reply + Send + 'static) -> Self {
        let script = Arc::new(Mutex::new(Script { respond: Box::new(respond), received: Vec::new() }));
        let models = json!({"object": "list", "data": [{"id": "scripted", "object": "model", "created": 0, "owned_by": "test"}]});
        let app = Router::new()
            .route("/v1/models", get(async || Json(models)))
            .route("/v1/chat/completions", post(reply))
            .route("/v1/messages", post(reply))
            .layer(axum::extract::DefaultBodyLimit::disable())
            .with_state(script.clone());
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let (stop, stopped) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                let server = axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), app);
                tokio::select! { _ = server.into_future() => {}, _ = stopped => {} }
            });
        });
        Self { url, script, _stop: stop }
    }

    /// The base URL, which ends in `/v1`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The variables that point metier at it.
    pub fn env(&self) -> [(&'static str, &str); 2] {
        [("METIER_MODEL", "scripted"), ("METIER_BASE_URL", &self.url)]
    }

    pub fn requests(&self) -> Vec<Received> {
        self.script.lock().unwrap().received.clone()
    }
}

async fn reply(
    State(script): State<Arc<Mutex<Script>>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let request = Received { path: uri.path().to_owned(), headers, body };
    let (mut reply, number) = {
        let mut script = script.lock().unwrap();
        script.received.push(request.clone());
        ((script.respond)(&request), script.received.len())
    };
    loop {
        match reply {
            Reply::After(delay, next) => {
                tokio::time::sleep(delay).await;
                reply = *next;
            }
            Reply::Failure { status, body, retry_after } => {
                let wait = retry_after.map(|seconds| [("retry-after", seconds.to_string())]);
                let status = StatusCode::from_u16(status).unwrap();
                return (status, wait, [("content-type", "application/json")], body).into_response();
            }
            Reply::Message(text, calls) => return wire::respond(&request, number, &text, &calls, true),
            Reply::Broken(text) => return wire::respond(&request, number, &text, &[], false),
        }
    }
}
