//! Adds the hook to the text of a host's settings, or takes it out. Comments, order and layout stay.

use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstNode, CstObjectProp, CstRootNode};
use jsonc_parser::json;

fn parse(text: &str) -> Result<CstRootNode> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    Ok(CstRootNode::parse(text, &options)?)
}

fn handlers(group: &CstNode) -> Vec<CstNode> {
    group.as_object().and_then(|group| group.array_value("hooks")).map(|list| list.elements()).unwrap_or_default()
}

/// The `command` of a handler that runs `metier hook`, wherever the program lay then.
fn our_command(handler: &CstNode) -> Option<CstObjectProp> {
    let command = handler.as_object()?.get("command")?;
    let words = shlex::split(&command.value()?.as_string_lit()?.decoded_value().ok()?)?;
    let program = Path::new(words.first()?).file_name()?.to_str()?;
    (program.starts_with("metier") && words.get(1)? == "hook").then_some(command)
}

/// Whether the hook is among `groups`; it then runs `command`.
fn update_ours(groups: &CstArray, command: &str) -> bool {
    let found = groups.elements().iter().flat_map(handlers).find_map(|handler| our_command(&handler));
    found.map(|old| old.set_value(json!(command))).is_some()
}

pub fn add(text: &str, events: &[&str], command: &str, timeout: u32) -> Result<String> {
    let root = parse(text)?;
    let settings = root.object_value_or_create().context("it does not hold a JSON object")?;
    let hooks = settings.object_value_or_create("hooks").context("its `hooks` is not an object")?;
    for event in events {
        let groups =
            hooks.array_value_or_create(event).with_context(|| format!("its `hooks.{event}` is not a list"))?;
        if !update_ours(&groups, command) {
            groups.append(json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]}));
        }
    }
    Ok(root.to_string())
}

/// Lists and objects that held nothing else go too.
pub fn remove(text: &str) -> Result<String> {
    let root = parse(text)?;
    let Some(hooks) = root.object_value().and_then(|settings| settings.get("hooks")) else { return Ok(text.into()) };
    let events = || hooks.object_value().map(|events| events.properties()).unwrap_or_default();
    let had_events = !events().is_empty();
    for event in events() {
        let Some(groups) = event.array_value().filter(|groups| !groups.elements().is_empty()) else { continue };
        for group in groups.elements() {
            let (ours, others): (Vec<_>, Vec<_>) = handlers(&group).into_iter().partition(|h| our_command(h).is_some());
            if others.is_empty() && !ours.is_empty() {
                group.remove();
            } else {
                ours.into_iter().for_each(CstNode::remove);
            }
        }
        if groups.elements().is_empty() {
            event.remove();
        }
    }
    if had_events && events().is_empty() {
        hooks.remove();
    }
    Ok(root.to_string())
}
