//! The work done on all cores: one chunk of a log, tried against the rules.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::Arc;

use metier_logs::{Chunk, Level};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Content;
use super::lines::{excerpt, said};
use super::series::Sighting;
use super::settings::{self, Setting, Standing};
use super::stream::{Hit, Incident, Moment, Stream};
use super::tally::{Match, Tally};
use crate::expression::as_numbers;
use crate::rules::columns::Columns;
use crate::rules::format::{Events, Mark, Rule, RuleFile};
use crate::rules::index::{Index, Target};
use crate::rules::pattern::{Captures, Line, Spans, find_any};

/// An event names its kind within this many bytes.
const EVENT_HEAD: usize = 160;
/// From one record.
const MOST_SAMPLES: usize = 64;

/// A line at which another process's log may begin.
pub enum Cut {
    None,
    Start,
    Section(Captures),
    Identity(Captures),
}

pub struct Piece {
    pub cut: Cut,
    pub stream: Stream,
}

/// A record, or an event.
struct Entry<'a> {
    text: &'a str,
    time: Option<i64>,
    level: &'a dyn Fn() -> Option<Level>,
    line_at: &'a dyn Fn(usize) -> u64,
    /// The chunk from its first line on.
    onward: &'a str,
}

pub struct Observer<'r> {
    rules: &'r RuleFile,
    index: &'r Index<'r>,
    content: Content,
    done: Vec<Piece>,
    piece: Piece,
    /// Buffers for one line.
    candidates: Vec<(Target, usize)>,
    lower: String,
    spans: Spans<'r>,
    tally: Tally,
}

impl<'r> Observer<'r> {
    pub fn new(rules: &'r RuleFile, index: &'r Index<'r>, content: Content) -> Self {
        let piece = Piece { cut: Cut::None, stream: Stream::default() };
        Self {
            rules,
            index,
            content,
            done: Vec::new(),
            piece,
            candidates: Vec::new(),
            lower: String::new(),
            spans: Vec::new(),
            tally: Tally::default(),
        }
    }

    pub fn observe(mut self, chunk: &Chunk) -> Vec<Piece> {
        let name = Line { text: &chunk.file.name, lower: &chunk.file.name.to_ascii_lowercase() };
        let lists_settings = self.content == Content::Settings || find_any(&self.rules.settings.files, name).is_some();
        match &self.rules.events {
            Some(events) if chunk.text.starts_with(&events.starts) => self.events(chunk, events),
            _ if lists_settings && chunk.records().next().is_none_or(|first| first.time().is_none()) => {
                chunk.lines().for_each(|(line, text)| self.settings(text, line));
            }
            _ => {
                for record in chunk.records_with(&self.index.prefilter) {
                    let time = record.time().map(|time| time.millis);
                    let line_at = &|offset| record.line_at(offset);
                    self.entry(Entry {
                        text: &record.text(),
                        time,
                        level: &|| record.level(),
                        line_at,
                        onward: record.onward,
                    });
                }
                self.piece.stream.saw(chunk.last_time().map(|time| time.millis));
            }
        }
        self.cut(Cut::None);
        self.done
    }

    fn events(&mut self, chunk: &Chunk, events: &Events) {
        for (line, text) in chunk.lines() {
            self.piece.stream.is_events = true;
            let head = &text[..text.floor_char_boundary(EVENT_HEAD)];
            if events.read.iter().any(|kind| head.contains(kind.as_str())) {
                let text: Cow<str> = if text.contains('\\') {
                    text.replace("\\n", "\n").replace("\\t", "\t").into()
                } else {
                    text.into()
                };
                self.entry(Entry { text: &text, time: None, level: &|| None, line_at: &|_| line, onward: "" });
            }
        }
    }

    fn settings(&mut self, text: &str, line: u64) {
        let stream = &mut self.piece.stream;
        for (name, value, standing) in settings::parse(&self.rules.settings, text) {
            let standing = if stream.is_events { Standing::InEffect } else { standing };
            stream.settings.push(Setting { name, value, line, standing });
        }
    }

    fn cut(&mut self, cut: Cut) {
        for (position, latest) in self.tally.latest.drain() {
            let series = &mut self.piece.stream.series.0[position];
            let (line, mut spans) = (Line { text: &latest.text, lower: &latest.text.to_ascii_lowercase() }, Vec::new());
            if let Some(found) = self
                .index
                .pattern(latest.pattern)
                .locate(line, &mut spans)
                .filter(|_| latest.at.line > series.last.hit.at.line)
            {
                let (text, captures) = (excerpt(line.text, found.start).to_owned(), Captures::of(line.text, &spans));
                let hit = Hit { at: latest.at, text, captures, earlier: None, ..series.last.hit };
                series.last = Arc::new(Sighting { hit, value: latest.value, stream: 0 });
            }
        }
        let stream =
            Stream { started: matches!(cut, Cut::Start), is_events: self.piece.stream.is_events, ..Stream::default() };
        self.done.push(std::mem::replace(&mut self.piece, Piece { cut, stream }));
    }

    fn entry(&mut self, mut entry: Entry) {
        let (mut candidates, mut lower) = (std::mem::take(&mut self.candidates), std::mem::take(&mut self.lower));
        let mut spans = std::mem::take(&mut self.spans);
        let (mut incident, mut start, mut is_noise) = (Incident::default(), 0, false);
        let ignored = self.rules.course.get(&Mark::Ignore).map_or(&[][..], Vec::as_slice);
        for said in said(entry.text) {
            self.index.candidates(said.text, &mut candidates);
            if candidates.is_empty() {
                continue;
            }
            lower.replace_range(.., said.text);
            lower.make_ascii_lowercase();
            let line = Line { text: said.text, lower: &lower };
            let mut matched = None;
            for &(target, pattern) in &candidates {
                // Several patterns may each give a part of the place; otherwise the first match is enough.
                if matched == Some(target) && target != Target::Place {
                    continue;
                }
                let Some(found) = self.index.pattern(pattern).locate(line, &mut spans) else { continue };
                let is_trouble =
                    matches!(target, Target::Rule(_)) || matches!(target, Target::Mark(mark) if mark <= Mark::Fatal);
                if is_trouble && ignored.iter().any(|pattern| pattern.locate(line, &mut Vec::new()).is_some()) {
                    break;
                }
                matched = Some(target);
                let at = Moment { line: (entry.line_at)(said.offset), time: entry.time };
                let captures = || Captures::of(said.text, &spans);
                // An event's figures stand far into its line.
                let is_figures = self.piece.stream.is_events
                    && matches!(target, Target::Rule(rule) if self.rules.rules[rule].is_state());
                let offset = if is_figures { found.end.saturating_sub(EVENT_HEAD / 2) } else { found.start };
                let hit = |rule| Hit {
                    rule,
                    at,
                    text: excerpt(said.text, offset).to_owned(),
                    captures: captures(),
                    depth: (said.link, Reverse(said.offset + offset)),
                    is_continuation: said.offset > 0,
                    earlier: None,
                };
                match target {
                    Target::Section => {
                        self.finish(std::mem::take(&mut incident), &entry, start..said.offset, is_noise);
                        self.cut(Cut::Section(captures()));
                        (start, is_noise, entry.time) = (said.offset, false, None);
                    }
                    Target::Start => self.cut(Cut::Start),
                    Target::Identity => self.cut(Cut::Identity(captures())),
                    Target::Dump => {
                        self.settings(if self.piece.stream.is_events { entry.text } else { said.text }, at.line);
                        break;
                    }
                    Target::Setting(index) => {
                        let format = &self.rules.settings.lines[index];
                        let value = format!("{}{}", captures().get("value").unwrap_or_default(), format.unit);
                        let name = format.name.clone();
                        self.piece.stream.settings.push(Setting {
                            name,
                            value,
                            line: at.line,
                            standing: Standing::Logged,
                        });
                    }

                    Target::Mark(Mark::Noise) => is_noise = true,
                    Target::Mark(Mark::Done) => {
                        self.piece.stream.work.push((work_key(said.text, &spans), true));
                        self.piece.stream.course.note(Mark::Done, at);
                    }
                    Target::Mark(mark) if mark > Mark::Fatal => self.piece.stream.course.note(mark, at),
                    Target::Mark(mark) => {
                        if mark == Mark::Lost && incident.work.is_none() {
                            incident.work = Some(work_key(said.text, &spans));
                        }
                        if Some(mark) > incident.gravity {
                            (incident.gravity, incident.headline) = (Some(mark), Some(hit(0)));
                        }
                    }
                    Target::Place => incident.place.fill(&captures()),
                    Target::Rule(rule) => match self.index.pattern(pattern).columns() {
                        Some(columns) => self.table(columns, hit(rule), &entry),
                        None if !is_noise
                            && said.text.len() == entry.text.len()
                            && self
                                .tally
                                .add(
                                    &mut self.piece.stream.series,
                                    &Match {
                                        rule: (rule, &self.rules.rules[rule]),
                                        pattern,
                                        text: said.text,
                                        spans: &spans,
                                        at,
                                    },
                                )
                                .is_some() => {}
                        // Each line of a record may be a sample of its own, as in pasted output.
                        None if self.rules.rules[rule].is_measure() && incident.hits.len() < MOST_SAMPLES => {
                            incident.hits.push(hit(rule))
                        }
                        None => incident.add(hit(rule)),
                    },
                }
            }
        }
        self.finish(incident, &entry, start..entry.text.len(), is_noise);
        (self.candidates, self.lower, self.spans) = (candidates, lower, spans);
    }

    /// Adds each row under a header to its rule's series.
    fn table(&mut self, columns: &Columns, header: Hit, entry: &Entry) {
        let rule = &self.rules.rules[header.rule];
        let lines = entry.onward.lines().skip((header.at.line - (entry.line_at)(0)) as usize);
        for (distance, row, mut captures) in columns.rows(lines) {
            if is_accepted(rule, &mut captures, row, &mut None) {
                let at = Moment { line: header.at.line + distance, ..header.at };
                self.piece
                    .stream
                    .series
                    .add(rule, Hit { at, text: excerpt(row, 0).to_owned(), captures, earlier: None, ..header });
            }
        }
    }

    fn finish(&mut self, mut incident: Incident, entry: &Entry, part: std::ops::Range<usize>, is_noise: bool) {
        let (rules, stream) = (&self.rules.rules, &mut self.piece.stream);
        stream.saw(entry.time);
        if is_noise && incident.gravity < Some(Mark::Failed) {
            return;
        }
        let (text, mut lower) = (&entry.text[part.clone()], None);
        for mut hit in std::mem::take(&mut incident.hits) {
            let rule = &rules[hit.rule];
            if !is_accepted(rule, &mut hit.captures, text, &mut lower) {
                continue;
            }
            if !rule.is_state() {
                incident.hits.push(hit.clone());
            }
            stream.series.add(rule, hit);
        }
        stream.work.extend(incident.work.map(|key| (key, false)));
        let is_bare = incident.hits.is_empty() && incident.gravity <= Some(Mark::Suspect);
        if is_bare && incident.gravity.is_none() {
            return;
        }
        incident.level = (entry.level)();
        if incident.gravity == Some(Mark::Raised) && incident.level == Some(Level::Warn) {
            // The program caught it, and logged it as a warning.
            incident.gravity = Some(Mark::Suspect);
        }
        if is_bare && incident.level.is_some_and(|level| level < Level::Error) {
            return;
        }
        if !is_bare || metier_logs::exceptions(text).next().is_some() {
            incident.record = (text.to_owned(), (entry.line_at)(part.start), (entry.line_at)(part.end));
            stream.keep(incident);
        }
    }
}

fn is_accepted(rule: &Rule, captures: &mut Captures, text: &str, lower: &mut Option<String>) -> bool {
    if !rule.with.is_empty() || !rule.unless.is_empty() {
        let record = Line { text, lower: lower.get_or_insert_with(|| text.to_ascii_lowercase()) };
        match find_any(&rule.with, record) {
            Some(found) => captures.fill(&found),
            None if rule.with.is_empty() => {}
            None => return false,
        }
        if find_any(&rule.unless, record).is_some() {
            return false;
        }
    }
    rule.filter.as_ref().is_none_or(|filter| filter.holds(&as_numbers(captures)))
}

/// The same for the same captures in any order.
fn work_key(text: &str, spans: &Spans) -> u64 {
    let hashes =
        spans.iter().map(|(name, span)| xxh3_64_with_seed(&text.as_bytes()[span.clone()], xxh3_64(name.as_bytes())));
    hashes.fold(0, u64::wrapping_add)
}
