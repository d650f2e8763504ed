//! A message in each protocol's words.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::Received;

struct Call<'a> {
    id: String,
    name: &'a str,
    arguments: &'a Value,
}

impl Call<'_> {
    fn arguments_text(&self) -> String {
        self.arguments.as_str().map_or_else(|| self.arguments.to_string(), str::to_owned)
    }
}

pub fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(text_of).collect(),
        Value::Object(_) => text_of(&value["content"]) + &text_of(&value["text"]),
        _ => String::new(),
    }
}

pub fn respond(request: &Received, number: usize, text: &str, calls: &[(String, Value)], is_whole: bool) -> Response {
    let ids = (0..).map(|index| format!("call_{number}_{index}"));
    let calls: Vec<Call> = calls.iter().zip(ids).map(|((name, arguments), id)| Call { id, name, arguments }).collect();
    let speak = if request.path.ends_with("/messages") { anthropic } else { openai };
    let (whole, mut events) = speak(&request.body["model"], text, &calls);
    if request.body["stream"] != true {
        return Json(whole).into_response();
    }
    if !is_whole {
        events.truncate(events.len() - 3);
    }
    ([("content-type", "text/event-stream")], events.concat()).into_response()
}

/// The whole message, and the events of its stream.
fn openai(model: &Value, text: &str, calls: &[Call]) -> (Value, Vec<String>) {
    let envelope = |object: &str, choices: Value, usage: &Value| json!({"id": "chatcmpl-1", "object": object, "created": 1, "model": model, "choices": choices, "usage": usage});
    let chunk = |delta: Value, finish: Option<&str>| {
        envelope("chat.completion.chunk", json!([{"index": 0, "delta": delta, "finish_reason": finish}]), &Value::Null)
    };
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110});
    let finish = if calls.is_empty() { "stop" } else { "tool_calls" };
    let mut message = json!({"role": "assistant", "content": text});
    let mut chunks = vec![chunk(json!({"role": "assistant", "content": ""}), None)];
    chunks.extend(text.split_inclusive(' ').map(|word| chunk(json!({"content": word}), None)));
    let mut tool_calls = Vec::new();
    for (index, call) in calls.iter().enumerate() {
        let arguments = call.arguments_text();
        tool_calls
            .push(json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}));
        let head = json!({"index": index, "id": call.id, "type": "function", "function": {"name": call.name, "arguments": ""}});
        let rest = json!({"index": index, "function": {"arguments": arguments}});
        chunks.extend([head, rest].map(|part| chunk(json!({"tool_calls": [part]}), None)));
    }
    if !calls.is_empty() {
        message["tool_calls"] = tool_calls.into();
    }
    chunks.extend([chunk(json!({}), Some(finish)), envelope("chat.completion.chunk", json!([]), &usage)]);
    let events = chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).chain(["data: [DONE]\n\n".to_owned()]);
    (
        envelope("chat.completion", json!([{"index": 0, "message": message, "finish_reason": finish}]), &usage),
        events.collect(),
    )
}

fn anthropic(model: &Value, text: &str, calls: &[Call]) -> (Value, Vec<String>) {
    let envelope = |content: Value, stop: Option<&str>, output: u32| {
        json!({"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": content,
            "stop_reason": stop, "usage": {"input_tokens": 100, "output_tokens": output}})
    };
    let stop = if calls.is_empty() { "end_turn" } else { "tool_use" };
    let mut blocks = Vec::new();
    let mut events = vec![json!({"type": "message_start", "message": envelope(json!([]), None, 0)})];
    let mut add = |whole: Value, empty: Value, deltas: Vec<Value>| {
        let index = blocks.len();
        events.push(json!({"type": "content_block_start", "index": index, "content_block": empty}));
        events
            .extend(deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
        blocks.push(whole);
    };
    if !text.is_empty() {
        let deltas = text.split_inclusive(' ').map(|word| json!({"type": "text_delta", "text": word})).collect();
        add(json!({"type": "text", "text": text}), json!({"type": "text", "text": ""}), deltas);
    }
    for call in calls {
        let block = |input: &Value| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": input});
        let delta = json!({"type": "input_json_delta", "partial_json": call.arguments_text()});
        add(block(call.arguments), block(&json!({})), vec![delta]);
    }
    // llama.cpp ends all blocks together, which is harder on a client than ending each in turn.
    events.extend((0..blocks.len()).map(|index| json!({"type": "content_block_stop", "index": index})));
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 10}}));
    events.push(json!({"type": "message_stop"}));
    let events = events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()));
    (envelope(blocks.into(), Some(stop), 10), events.collect())
}
