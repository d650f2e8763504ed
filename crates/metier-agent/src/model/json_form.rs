//! Tools for a model that has no tool calling: they are listed in the system prompt, and called by a JSON reply.

use metier_journal::{Reply, ToolCall};
use serde_json::{Value, json};

use super::{Message, ModelError, Turn};

const FORM: &str = r#"Reply with one JSON object and nothing else. To call a tool: {"tool": "NAME", "arguments": {...}}. To answer the user: {"answer": "..."}. The tools:"#;

/// Whether the server says that it can't do tool calls, as Ollama, vLLM and llama.cpp word it.
pub fn is_needed(error: &ModelError) -> bool {
    let ModelError::Status { status: 400 | 404 | 422 | 500 | 501, body, .. } = error else { return false };
    let body = body.to_lowercase();
    (body.contains("tool") || body.contains("function call"))
        && ["not support", "unsupported", "--jinja", "--enable-auto-tool-choice"]
            .iter()
            .any(|words| body.contains(words))
}

pub fn rewrite<'a>(turn: &Turn<'a>) -> Turn<'a> {
    let tools: Vec<String> = turn.tools.iter().map(|tool| tool.to_openai()["function"].to_string()).collect();
    let mut messages = Vec::new();
    for message in &turn.messages {
        match (message, messages.last_mut()) {
            (Message::User(text) | Message::Tool { text, .. }, Some(Message::User(last))) => {
                *last += &format!("\n\n{text}")
            }
            (Message::User(text) | Message::Tool { text, .. }, _) => messages.push(Message::User(text.clone())),
            (Message::Assistant(reply), _) => {
                let calls = reply.calls.iter().map(|call| json!({"tool": call.name, "arguments": call.arguments}));
                let objects = calls.chain(reply.calls.is_empty().then(|| json!({"answer": reply.text})));
                let text = objects.map(|object| object.to_string()).collect::<Vec<_>>().join("\n");
                messages.push(Message::Assistant(Reply { text, ..Reply::default() }));
            }
        }
    }
    let system = format!("{}\n\n{FORM}\n{}", turn.system, tools.join("\n"));
    Turn { system, messages, tools: Vec::new(), stream: false, ..turn.clone() }
}

/// The JSON objects in `text`, whatever prose or fences surround them.
fn objects(text: &str) -> Vec<Value> {
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
        let length = values.next().and_then(Result::ok).map(|value| found.push(value)).map(|()| values.byte_offset());
        rest = &rest[start + length.unwrap_or(1)..];
    }
    found
}

/// A message that is a call written out as text, which the server let through, is that call and no answer.
pub fn recover(reply: Reply, turn: &Turn) -> Reply {
    if !reply.calls.is_empty() || !["<tool_call>", "{"].iter().any(|start| reply.text.trim_start().starts_with(start)) {
        return reply;
    }
    let parsed = parse(reply.clone(), turn);
    let is_offered = |call: &ToolCall| turn.tools.iter().any(|tool| tool.name == call.name);
    if parsed.calls.iter().any(is_offered) { parsed } else { reply }
}

/// Text that is not in the form is taken as the answer.
pub fn parse(mut reply: Reply, turn: &Turn) -> Reply {
    let objects = objects(&reply.text);
    for object in &objects {
        let offered = object["name"].as_str().filter(|name| turn.tools.iter().any(|tool| tool.name == *name));
        let Some(name) = object["tool"].as_str().or(offered) else { continue };
        let arguments = object.get("arguments").or(object.get("parameters")).cloned().unwrap_or_else(|| json!({}));
        reply.calls.push(ToolCall { id: String::new(), name: name.to_owned(), arguments });
    }
    if !reply.calls.is_empty() {
        reply.text.clear();
    } else if let Some(answer) = objects.iter().find_map(|object| object.get("answer")) {
        reply.text = answer.as_str().map_or_else(|| answer.to_string(), str::to_owned);
    }
    reply
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_are_found_among_prose_and_stray_braces() {
        let text =
            "Use {this}:\n```json\n{\"tool\": \"a\", \"arguments\": {\"x\": \"}\"}}\n```\n然后 {\"tool\": \"b\"} {";
        assert_eq!(objects(text), [json!({"tool": "a", "arguments": {"x": "}"}}), json!({"tool": "b"})]);
    }
}
