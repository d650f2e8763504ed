//! The loop: ask the model, make its calls, and go round until it answers or a limit is reached.

use std::cell::Cell;
use std::time::Instant;

use indexmap::IndexSet;
use metier_journal::{Reply, Step, Tokens, ToolCall};
use serde_json::Value;

use crate::task::Within;
use crate::transcript::Transcript;
use crate::{Event, Limit, Message, Model, ModelError, Task, Turn, prompts};

/// The main conversation, or that of a `prompt` action.
pub struct Dialogue<'a> {
    pub task: &'a Task<'a>,
    pub model: &'a dyn Model,
    pub within: Within<'a>,
    /// `SKILL:ACTION`, where this is not the main conversation.
    pub thread: Option<String>,
    pub system: String,
    pub max_steps: usize,
    /// The tools for choosing skills, where the model may.
    pub own_tools: &'static [&'static str],
    pub guest_tools: &'a [String],
    pub transcript: Transcript,
    pub steps: Vec<Step>,
    /// Every skill that has been loaded.
    pub skills: IndexSet<String>,
    pub made: Vec<(String, Value)>,
    pub refusals: usize,
}

#[derive(Default)]
pub struct Ending {
    /// The model's last words, which may be none.
    pub text: String,
    pub limit: Option<Limit>,
    pub guest_calls: Vec<ToolCall>,
}

impl<'a> Dialogue<'a> {
    pub fn new(task: &'a Task<'a>, model: &'a dyn Model, within: Within<'a>) -> Self {
        let (thread, own_tools, guest_tools, transcript, steps, skills, made, refusals) = Default::default();
        let (system, max_steps) = (prompts::DATA_RULE.to_owned(), task.limits.steps);
        Self {
            task,
            model,
            within,
            thread,
            system,
            max_steps,
            own_tools,
            guest_tools,
            transcript,
            steps,
            skills,
            made,
            refusals,
        }
    }

    pub fn run(&mut self) -> Result<Ending, ModelError> {
        let mut limit = None;
        // What a guest's own conversation costs in each step is not ours to bound.
        let mut allowance = 0;
        for step in 1..=self.max_steps {
            self.compact();
            let size = self.size() as u64;
            let left = (self.task.limits.tokens + allowance).saturating_sub(self.task.tally().tokens.total);
            if size > left {
                return Ok(Ending { limit: limit.or(Some(Limit::Tokens)), ..Ending::default() });
            }
            if step > 1 {
                limit = limit
                    .or((step == self.max_steps).then_some(Limit::Steps))
                    .or((size * 2 > left).then_some(Limit::Tokens));
            }
            let tools = self.tools();
            let mut reply = self.next_reply(limit.is_none())?;
            if self.task.ask.guest.is_some() {
                allowance += reply.tokens.input.saturating_sub(size);
            }
            let guest_calls: Vec<_> =
                reply.calls.iter().filter(|call| self.guest_tools.contains(&call.name)).cloned().collect();
            if reply.calls.is_empty() || limit.is_some() || !guest_calls.is_empty() {
                let text = reply.text.clone();
                reply.calls.clear();
                if !text.trim().is_empty() {
                    self.transcript.add_reply(reply);
                }
                return Ok(Ending { text, limit, guest_calls });
            }
            if self.thread.is_none() && !reply.text.trim().is_empty() {
                self.task.emit(Event::Text { text: "\n\n".into() });
            }
            let calls = reply.calls.clone();
            self.transcript.add_reply(reply);
            limit = self.call(&calls, &tools);
        }
        Ok(Ending { limit: limit.or(Some(Limit::Steps)), ..Ending::default() })
    }

    fn next_reply(&mut self, may_call: bool) -> Result<Reply, ModelError> {
        if self.within.cancel.is_cancelled() {
            return Err(ModelError::Cancelled);
        }
        let has_streamed = Cell::new(false);
        let events = |event: Event| {
            has_streamed.set(has_streamed.get() || matches!(event, Event::Text { .. }));
            self.task.emit(event);
        };
        let mut turn = Turn { may_call, events: &events, ..self.turn() };
        // A small model may write a call even now, which the user should not see.
        turn.stream &= may_call;
        if let (false, Some(Message::Tool { text, .. })) = (may_call, turn.messages.last_mut()) {
            *text += &format!("\n\n{}", prompts::CLOSING);
        }
        self.task.emit(Event::Waiting);
        let started = Instant::now();
        let mut reply = self.model.reply(&turn)?;
        reply.millis = started.elapsed().as_millis() as u64;
        for (place, call) in reply.calls.iter_mut().enumerate().filter(|(_, call)| call.id.is_empty()) {
            call.id = format!("call_{}_{place}", turn.messages.len());
        }
        if reply.tokens.total == 0 {
            reply.tokens = Tokens::new(turn.tokens() as u64, Message::Assistant(reply.clone()).tokens() as u64, 0);
        }
        if self.thread.is_none() && !has_streamed.get() && !reply.text.is_empty() {
            self.task.emit(Event::Text { text: reply.text.clone() });
        }
        self.task.tally().tokens += reply.tokens;
        self.steps.push(Step::Reply(reply.clone()));
        Ok(reply)
    }

    fn turn(&self) -> Turn<'_> {
        let (system, messages) = self.transcript.render(self.system.clone(), self.task.placement);
        let (thread, cancel) = (self.thread.as_deref(), &self.within.cancel);
        let stream = self.task.ask.stream && thread.is_none();
        Turn { system, messages, tools: self.tools(), may_call: true, thread, stream, events: &drop, cancel }
    }

    fn size(&self) -> usize {
        self.turn().tokens()
    }

    /// The tokens that the results of one step may take together: half of the context, and less beside long instructions.
    pub fn room(&self) -> usize {
        let context = self.task.limits.context;
        let fixed = self.size().saturating_sub(self.transcript.shrinkable());
        context.saturating_sub(fixed + context / 10).clamp(context / 8, context / 2)
    }

    fn compact(&mut self) {
        let context = self.task.limits.context;
        self.transcript.shrink(if self.size() > context { 0 } else { context / 4 });
    }
}
