//! A conversation, kept so that it can be made smaller: results shrink to a handle, and instructions stay.

use metier_journal::Reply;
use metier_text::{estimate_tokens, fit_tokens, shorten};
use serde::{Deserialize, Serialize};

use crate::Placement;
use crate::model::Message;
use crate::quote::Data;

/// A result that is this short gains nothing by shrinking.
const SHORT_TOKENS: usize = 80;
/// How much of a result the journal keeps for `ask --continue`.
const KEPT_TOKENS: usize = 16_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    entries: Vec<Entry>,
    /// Whole results. The handle of each is `r` and its place, from 1.
    results: Vec<Data>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    User(String),
    /// A loaded skill; with the id of the call that loaded it, where the model did.
    Instructions {
        skill: String,
        text: String,
        call: Option<String>,
    },
    Assistant(Reply),
    /// `short` is what it will shrink to.
    Tool {
        call: String,
        text: String,
        short: Option<String>,
    },
}

/// What a tool says back, and the line that will later stand for it.
#[derive(Default)]
pub struct Said {
    pub text: String,
    pub short: String,
}

impl Said {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), short: String::new() }
    }
}

impl Transcript {
    pub fn add_user(&mut self, text: String) {
        self.entries.extend((!text.is_empty()).then_some(Entry::User(text)));
    }

    pub fn add_reply(&mut self, reply: Reply) {
        self.entries.push(Entry::Assistant(reply));
    }

    pub fn extend_answer(&mut self, text: &str) {
        if let Some(Entry::Assistant(reply)) = self.entries.last_mut() {
            reply.text += &format!("\n\n{text}");
        }
    }

    pub fn add_tool(&mut self, call: &str, Said { text, short }: Said) {
        let short = Some(short).filter(|short| !short.is_empty() && estimate_tokens(&text) > SHORT_TOKENS);
        self.entries.push(Entry::Tool { call: call.to_owned(), text, short });
    }

    pub fn add_instructions(&mut self, skill: &str, text: String, call: Option<&str>) {
        self.entries.push(Entry::Instructions { skill: skill.to_owned(), text, call: call.map(str::to_owned) });
    }

    pub fn loaded(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Instructions { skill, .. } => Some(skill.as_str()),
            _ => None,
        })
    }

    pub fn unload(&mut self, is_to_go: impl Fn(&str) -> bool) {
        let keep = |entry| match entry {
            Entry::Instructions { skill, call, .. } if is_to_go(&skill) => {
                call.map(|call| Entry::Tool { call, text: "No longer loaded.".into(), short: None })
            }
            entry => Some(entry),
        };
        self.entries = std::mem::take(&mut self.entries).into_iter().filter_map(keep).collect();
    }

    /// Keeps a result whole, and gives as much of it as fits in `room` tokens.
    pub fn keep(&mut self, data: Data, room: usize) -> Said {
        self.results.push(data);
        self.recall(&format!("r{}", self.results.len()), 0, room).unwrap_or_default()
    }

    /// A result from the byte `offset` on.
    pub fn recall(&self, handle: &str, offset: usize, room: usize) -> Option<Said> {
        let data = self.results.get(handle.strip_prefix('r')?.parse::<usize>().ok()?.checked_sub(1)?)?;
        let start = data.text.floor_char_boundary(offset);
        let part = fit_tokens(&data.text[start..], room);
        let (mut text, end) = (data.wrap(part), start + part.len());
        if end < data.text.len() {
            text +=
                &format!("\nCut at {end} of {}. For more: recall(handle=\"{handle}\", offset={end}).", data.text.len());
        }
        let gist = shorten(part, 100).replace('\n', " ");
        Some(Said {
            text,
            short: format!("{} Whole: recall(handle=\"{handle}\").", data.wrap(&gist).replace('\n', "")),
        })
    }

    /// Ends a turn that stopped short of an answer, so that the user's next message follows one of the model's.
    pub fn close(&mut self) {
        if !matches!(self.entries.last(), Some(Entry::Assistant(_))) {
            self.add_reply(Reply { text: "(stopped)".into(), ..Reply::default() });
        }
    }

    pub fn has_results(&self) -> bool {
        !self.results.is_empty()
    }

    /// The tokens that shrinking every result would save.
    pub fn shrinkable(&self) -> usize {
        let saving = |entry: &Entry| match entry {
            Entry::Tool { text, short: Some(short), .. } => {
                estimate_tokens(text).saturating_sub(estimate_tokens(short))
            }
            _ => 0,
        };
        self.entries.iter().map(saving).sum()
    }

    /// Shrinks the results that the model has already seen, once they take more than `room` tokens. They all go
    /// together, since each change to old messages costs a miss in the provider's cache.
    pub fn shrink(&mut self, room: usize) {
        let seen = self.entries.iter().rposition(|entry| matches!(entry, Entry::Assistant(_))).unwrap_or(0);
        let mut results: Vec<_> = (self.entries[..seen].iter_mut())
            .filter_map(|entry| match entry {
                Entry::Tool { text, short: short @ Some(_), .. } => Some((text, short)),
                _ => None,
            })
            .collect();
        if results.iter().map(|(text, _)| estimate_tokens(text)).sum::<usize>() > room {
            results.iter_mut().for_each(|(text, short)| **text = short.take().unwrap_or_default());
        }
    }

    /// Forgets the oldest exchanges, up to the latest, until the rest takes at most `room` tokens.
    pub fn forget(&mut self, room: usize) {
        let is_answer = |entry: &Entry| matches!(entry, Entry::Assistant(reply) if reply.calls.is_empty());
        while self.render(String::new(), Placement::User).1.iter().map(Message::tokens).sum::<usize>() > room {
            match self.entries.iter().position(is_answer) {
                Some(end) if end + 1 < self.entries.len() => drop(self.entries.drain(..=end)),
                _ => return,
            }
        }
    }

    /// The system prompt and the messages.
    pub fn render(&self, mut system: String, placement: Placement) -> (String, Vec<Message>) {
        let mut messages = Vec::new();
        for entry in &self.entries {
            let (text, call) = match entry {
                Entry::Assistant(reply) => {
                    messages.push(Message::Assistant(reply.clone()));
                    continue;
                }
                Entry::Instructions { text, call, .. } if placement == Placement::System => {
                    system = format!("{system}\n\n{text}");
                    let Some(call) = call else { continue };
                    ("Loaded into the system prompt.", Some(call))
                }
                Entry::Instructions { text, call, .. } => (text.as_str(), call.as_ref()),
                Entry::Tool { call, text, .. } => (text.as_str(), Some(call)),
                Entry::User(text) => (text.as_str(), None),
            };
            // Many chat templates refuse two user messages in a row, or one straight after a tool's.
            match (call, messages.last_mut()) {
                (Some(id), _) => messages.push(Message::Tool { id: id.clone(), text: text.to_owned() }),
                (None, Some(Message::User(last) | Message::Tool { text: last, .. })) => *last += &format!("\n\n{text}"),
                (None, _) => messages.push(Message::User(text.to_owned())),
            }
        }
        (system, messages)
    }

    pub fn into_record(mut self) -> serde_json::Value {
        for data in &mut self.results {
            data.text.truncate(fit_tokens(&data.text, KEPT_TOKENS).len());
        }
        serde_json::to_value(self).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_recalled_result_make_the_whole() {
        let whole: String = (0..500).map(|row| format!("第{row}行;")).collect();
        let mut transcript = Transcript::default();
        let (mut said, mut joined) = (transcript.keep(Data::new("s", &whole), 97), String::new());
        loop {
            joined += said.text.lines().nth(1).unwrap();
            let Some((_, offset)) = said.text.rsplit_once("offset=") else { break };
            said = transcript.recall("r1", offset.trim_end_matches(").").parse().unwrap(), 97).unwrap();
        }
        assert_eq!(joined, whole);
        assert!(["r0", "r2", "1", ""].iter().all(|handle| transcript.recall(handle, 0, 97).is_none()));
    }
}
