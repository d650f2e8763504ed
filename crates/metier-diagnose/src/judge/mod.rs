//! From what the logs of one run hold to what went wrong.

pub mod facts;
pub mod runs;
pub mod suspect;
pub mod timeline;

use serde::Serialize;

use crate::read::stream::{Incident, Stream};
use crate::rules::format::{Mark, Role};
use facts::Facts;
use suspect::{Suspect, best};
use timeline::{Fate, Point, Timeline};

const LONGEST_EXPLANATION: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    High,
    Medium,
    Low,
}

#[derive(Clone, Copy)]
pub struct Failure<'a> {
    pub stream: &'a Stream,
    pub incident: &'a Incident,
}

pub struct Verdict<'a> {
    /// The record that shows the run failing.
    pub failure: Option<Failure<'a>>,
    /// From what the failure showed back to its root.
    pub trail: Vec<Suspect<'a>>,
    pub suspects: Vec<Suspect<'a>>,
    /// Whether only time links the root to the failure.
    is_guess: bool,
    pub ended_in_order: bool,
    pub breaks_off: bool,
}

impl<'a> Verdict<'a> {
    pub fn root(&self) -> Option<&Suspect<'a>> {
        self.trail.iter().rfind(|root| root.rule.family.is_some())
    }

    pub fn is_healthy(&self) -> bool {
        self.failure.is_none() && self.trail.is_empty() && !self.breaks_off
    }

    /// Whether more is wrong than slowness.
    pub fn has_failed(&self) -> bool {
        self.failure.is_some() || self.trail.iter().any(|suspect| suspect.incident.is_some())
    }

    pub fn family(&self) -> &'a str {
        let otherwise = if self.is_healthy() { "none" } else { "unknown" };
        self.root().and_then(|root| root.rule.family.as_deref()).unwrap_or(otherwise)
    }

    pub fn confidence(&self, facts: &Facts) -> Confidence {
        let shows_ends = facts.rules.course.contains_key(&Mark::Stopping);
        match self.root() {
            None if !self.is_healthy() => Confidence::Low,
            None if self.ended_in_order => Confidence::High,
            None => Confidence::Medium,
            Some(root) if self.is_guess || root.rule.role == Role::Symptom => Confidence::Low,
            Some(root) if root.rule.role == Role::Broad || root.fate != Fate::Live => Confidence::Medium,
            Some(root) if shows_ends && (self.failure.is_none() || root.loudness() == 0) && root.incident.is_some() => {
                Confidence::Medium
            }
            Some(_) => Confidence::High,
        }
    }
}

/// Events have another clock than logs, and repeat them, so they decide only where the logs show nothing.
pub fn judge<'a>(facts: &'a Facts, streams: &[&'a Stream]) -> Verdict<'a> {
    let (events, logs): (Vec<&Stream>, Vec<_>) = streams.iter().partition(|stream| stream.is_events);
    let by_logs = judge_part(facts, streams, &logs);
    if events.is_empty() || by_logs.has_failed() {
        return by_logs;
    }
    let by_events = judge_part(facts, streams, &events);
    let logs_say_more = logs.iter().any(|stream| stream.started) && !by_logs.breaks_off;
    if logs_say_more && !by_events.has_failed() { by_logs } else { by_events }
}

fn judge_part<'a>(facts: &'a Facts, all: &[&'a Stream], streams: &[&'a Stream]) -> Verdict<'a> {
    let timeline = Timeline::new(streams);
    let suspects = suspect::gather(facts, all, streams, &timeline);
    let order = &facts.rules.order;
    let answers = || suspects.iter().copied().filter(|suspect| suspect.rule.role < Role::Note);
    let troubles = troubles(streams, &timeline);
    let failures = failures(&troubles);

    let shown =
        failures.iter().rev().map(|failure| (failure, best(order, answers().filter(|s| s.is_in(failure.incident)))));
    let shown = shown.min_by_key(|(failure, suspect)| match suspect {
        Some(suspect) if suspect.rule.family.is_some() => (0, suspect.rule.role),
        None if !failure.incident.chain.is_empty() => (1, Role::Cause),
        _ => (2, Role::Cause),
    });
    let (mut failure, mut start) = shown.map_or((None, None), |(failure, suspect)| (Some(*failure), suspect));
    let mut trail = Vec::new();
    let mut is_guess = false;
    if start.is_none_or(|suspect| suspect.rule.family.is_none()) {
        // A failure with an exception of its own is put down to another record only if that is a clear error.
        is_guess = start.is_none() && failure.is_some_and(|failure| !failure.incident.chain.is_empty());
        let is_plausible = |suspect: &Suspect| match suspect.rule.role {
            _ if is_guess => {
                suspect.rule.role == Role::Cause && suspect.loudness() == 2 && suspect.gravity() != Some(Mark::Raised)
            }
            Role::Broad => suspect.loudness() == 2 || suspect.incident.is_none_or(|incident| incident.level.is_none()),
            _ => failure.is_none() || suspect.incident.is_some() || !suspect.rule.explains.is_empty(),
        };
        let is_caught_failure = |s: &Suspect| !is_guess && failure.is_some() && s.gravity() == Some(Mark::Failed);
        let other = best(order, answers().filter(|suspect| suspect.fate == Fate::Live && is_plausible(suspect)))
            .filter(|suspect| failure.is_none() || suspect.rule.family.is_some())
            .or_else(|| best(order, answers().filter(is_caught_failure)));
        trail.extend(start.take());
        start = other;
    }
    if let Some(broad) = start.filter(|suspect| suspect.rule.role == Role::Broad) {
        // A summary may be cut short where an earlier record of the same error is whole.
        let records: Vec<_> = answers()
            .filter(|other| {
                other.rule.id == broad.rule.id && other.fate == Fate::Live && other.gravity() >= Some(Mark::Lost)
            })
            .collect();
        let is_alike = |suspect: &Suspect| {
            records.iter().any(|record| record.incident.is_some_and(|incident| suspect.is_in(incident)))
        };
        start =
            best(order, answers().filter(|suspect| suspect.rule.role == Role::Cause && is_alike(suspect))).or(start);
    }
    while let Some(current) = start.filter(|_| trail.len() < LONGEST_EXPLANATION) {
        trail.push(current);
        // A symptom may come long after its cause, such as the loss of a machine whose files are needed later.
        let reach = if current.rule.role == Role::Symptom { Fate::Retried } else { Fate::Live };
        let is_new = |suspect: &Suspect| trail.iter().all(|known: &Suspect| known.rule.id != suspect.rule.id);
        let causes = answers().filter(|suspect| suspect.fate <= reach && is_new(suspect) && suspect.explains(&current));
        start = best(order, causes).filter(|_| !current.rule.added || current.rule.role != Role::Cause);
    }
    if failure.is_none() && trail.is_empty() {
        let is_passed = |Failure { stream, incident }: &Failure| {
            incident.gravity == Some(Mark::Suspect)
                && stream.course.done.is_some_and(|done| done.line > incident.at().line)
        };
        failure = troubles
            .iter()
            .rfind(|(failure, fate)| *fate == Fate::Live && !is_passed(failure))
            .map(|(failure, _)| *failure);
    }
    let (ended_in_order, breaks_off) = (timeline.ended_in_order(), timeline.breaks_off());
    Verdict { failure, trail, suspects, is_guess, ended_in_order, breaks_off }
}

/// The records that mark trouble, from the earliest.
fn troubles<'a>(streams: &[&'a Stream], timeline: &Timeline<'a>) -> Vec<(Failure<'a>, Fate)> {
    let incidents =
        streams.iter().flat_map(|&stream| stream.incidents.iter().map(move |incident| Failure { stream, incident }));
    let mut troubles: Vec<_> = (incidents.filter(|failure| failure.incident.gravity.is_some()))
        .map(|failure| (failure, timeline.fate(failure.stream, failure.incident)))
        .collect();
    troubles.sort_by_key(|(failure, _)| Point { stream: failure.stream, at: failure.incident.at() }.order());
    troubles
}

/// Those that may have ended the run. A program that raised again got over what it had raised before.
fn failures<'a>(troubles: &[(Failure<'a>, Fate)]) -> Vec<Failure<'a>> {
    let with = |fate| troubles.iter().filter(move |(_, own)| *own == fate).map(|(failure, _)| *failure);
    let last_raised = with(Fate::Live).rfind(|failure| failure.incident.gravity == Some(Mark::Raised));
    let counts = |failure: &Failure| {
        failure.incident.gravity >= Some(Mark::Failed)
            || last_raised.is_some_and(|last| std::ptr::eq(last.incident, failure.incident))
    };
    let live: Vec<_> = with(Fate::Live).filter(counts).collect();
    if live.is_empty() { with(Fate::Doubtful).collect() } else { live }
}
