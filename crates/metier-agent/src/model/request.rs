//! Between our messages and those of the `genai` crate.

use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatRole, ContentPart, MessageContent, ReasoningEffort,
    StreamEnd, ToolChoice, ToolResponse, Usage,
};
use genai::resolver::AuthData;
use genai::{ModelIden, ServiceTarget};
use metier_journal::{Reply, Tokens, ToolCall};
use serde_json::{Value, json};

use super::{Endpoint, Message, Protocol, Turn};

/// Anthropic's protocol wants a limit with every request.
const ANTHROPIC_REPLY_TOKENS: u32 = 8192;

pub fn target(endpoint: &Endpoint, model: &str) -> ServiceTarget {
    let kind = if endpoint.protocol == Protocol::OpenAi { AdapterKind::OpenAI } else { AdapterKind::Anthropic };
    ServiceTarget {
        endpoint: genai::resolver::Endpoint::from_owned(endpoint.base_url.as_str()),
        // Left to itself, the crate would look for another provider's key in the environment.
        auth: AuthData::from_single(endpoint.api_key.as_deref().unwrap_or("none")),
        model: ModelIden::new(kind, model),
    }
}

pub fn options(endpoint: &Endpoint, model: &str, turn: &Turn) -> ChatOptions {
    let is_anthropic = endpoint.protocol == Protocol::Anthropic;
    ChatOptions {
        temperature: endpoint.temperature,
        max_tokens: endpoint.max_reply_tokens.or(is_anthropic.then_some(ANTHROPIC_REPLY_TOKENS)),
        tool_choice: (!turn.may_call && !turn.tools.is_empty()).then_some(ToolChoice::None),
        // These two keep the crate from reading a meaning into a name such as `mistral-medium`.
        reasoning_effort: (!is_anthropic).then_some(ReasoningEffort::Budget(0)),
        extra_body: Some(json!({"model": model})),
        capture_raw_body: Some(true),
        capture_usage: Some(true),
        capture_content: Some(true),
        capture_tool_calls: Some(true),
        capture_reasoning_content: Some(true),
        ..ChatOptions::default()
    }
}

fn assistant(reply: &Reply) -> ChatMessage {
    let mut parts: Vec<ContentPart> = serde_json::from_value(reply.native.clone()).unwrap_or_default();
    parts.extend((!reply.text.is_empty()).then(|| ContentPart::Text(reply.text.clone())));
    parts.extend(reply.calls.iter().map(|call| {
        // Servers refuse a history in which arguments are not an object.
        let fn_arguments = if call.arguments.is_object() { call.arguments.clone() } else { json!({}) };
        let (call_id, fn_name) = (call.id.clone(), call.name.clone());
        ContentPart::ToolCall(genai::chat::ToolCall { call_id, fn_name, fn_arguments, thought_signatures: None })
    }));
    ChatMessage::assistant(MessageContent::from_parts(parts))
}

pub fn request(endpoint: &Endpoint, turn: &Turn) -> ChatRequest {
    let mut messages = vec![ChatMessage::system(turn.system.as_str())];
    for message in &turn.messages {
        match (message, messages.last_mut()) {
            (Message::User(text), _) => messages.push(ChatMessage::user(text.as_str())),
            (Message::Assistant(reply), _) => messages.push(assistant(reply)),
            (Message::Tool { id, text }, Some(last)) if last.role == ChatRole::Tool => {
                last.content.push(ToolResponse::new(id, text));
            }
            (Message::Tool { id, text }, _) => messages.push(ToolResponse::new(id, text).into()),
        }
    }
    if endpoint.protocol == Protocol::Anthropic {
        // Its cache works only up to a mark.
        for marked in [0, messages.len() - 1] {
            messages[marked].options = Some(CacheControl::Ephemeral.into());
        }
    }
    let tools = turn.tools.iter().map(|tool| {
        genai::chat::Tool::new(tool.name.as_str())
            .with_description(&tool.description)
            .with_schema(tool.parameters.clone())
    });
    ChatRequest { tools: (!turn.tools.is_empty()).then(|| tools.collect()), ..ChatRequest::new(messages) }
}

pub fn reply(content: MessageContent, reasoning: Option<String>, usage: Usage) -> Reply {
    let count = |tokens: Option<i32>| tokens.and_then(|tokens| u64::try_from(tokens).ok()).unwrap_or(0);
    let cached = usage.prompt_tokens_details.and_then(|details| details.cached_tokens);
    let tokens = Tokens::new(count(usage.prompt_tokens), count(usage.completion_tokens), count(cached));
    let mut reply = Reply { tokens, ..Reply::default() };
    let mut native = Vec::new();
    for part in content {
        match part {
            ContentPart::Text(text) => reply.text.push_str(&text),
            ContentPart::ToolCall(call) => {
                let arguments = match call.fn_arguments {
                    Value::Null => json!({}),
                    Value::String(text) if text.is_empty() => json!({}),
                    Value::String(text) => serde_json::from_str(&text).unwrap_or(text.into()),
                    arguments => arguments,
                };
                reply.calls.push(ToolCall { id: call.call_id, name: call.fn_name, arguments });
            }
            other => native.push(other),
        }
    }
    if !native.iter().any(ContentPart::is_reasoning_content) {
        native.extend(reasoning.map(ContentPart::ReasoningContent));
    }
    reply.native = serde_json::to_value(native).unwrap_or(Value::Null);
    reply
}

/// A streamed reply, given the last state of each call. The crate keeps only the last call where a server ends all
/// blocks together, as llama.cpp does in Anthropic's protocol.
pub fn streamed(end: StreamEnd, calls: Vec<genai::chat::ToolCall>) -> Reply {
    let mut content = end.captured_content.unwrap_or_default();
    if calls.len() > content.tool_calls().len() {
        content = content
            .into_iter()
            .filter(|part| !part.is_tool_call())
            .chain(calls.into_iter().map(ContentPart::ToolCall))
            .collect();
    }
    reply(content, end.captured_reasoning_content, end.captured_usage.unwrap_or_default())
}

/// The calls in a whole reply that the crate gave up on because their arguments are not JSON. The model can mend those.
pub fn salvage(error: &genai::Error) -> Option<Reply> {
    let genai::Error::ChatResponseGeneration { response_body: body, .. } = error else { return None };
    let call = |call: &Value| {
        let (fn_name, fn_arguments) =
            (call["function"]["name"].as_str()?.to_owned(), call["function"]["arguments"].clone());
        let call_id = call["id"].as_str().unwrap_or_default().to_owned();
        Some(genai::chat::ToolCall { call_id, fn_name, fn_arguments, thought_signatures: None })
    };
    let calls = body["choices"][0]["message"]["tool_calls"].as_array()?.iter().map(call).collect::<Option<_>>()?;
    Some(reply(
        MessageContent::from_tool_calls(calls),
        None,
        serde_json::from_value(body["usage"].clone()).unwrap_or_default(),
    ))
}
