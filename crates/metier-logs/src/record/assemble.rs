//! Which lines make one record.

use std::cell::OnceCell;

use super::trace::{self, Shape};
use super::{Dated, Header, Level, Record, Routine};
use crate::Chunk;

/// How far before the end of a chunk a timestamp is looked for, to cut there.
const LOOK_BACK: usize = 128 * 1024;
/// In lines. Plain text that goes on longer after an error is other output.
const LONGEST_MESSAGE: usize = 500;

/// Whether a line starts a record whatever came before it.
fn surely_starts(header: &Header, line: &[u8]) -> bool {
    match header.shape {
        Shape::Head | Shape::Uncaught => true,
        Shape::Text => header.payload > 0 && !may_be_in_trace(&line[header.payload..]),
        Shape::Frame | Shape::Traceback | Shape::Exception => false,
    }
}

/// How much of a plain-text line its time and level take, if it has both and so starts a record.
pub fn header_length(line: &str) -> Option<usize> {
    let header = Header::of(line.as_bytes());
    let is_whole = header.stamp.is_some() && header.level.is_some();
    (is_whole && header.shape == Shape::Head && !header.is_json).then_some(header.end)
}

/// A call in a goroutine's stack, or the last line of a Python traceback.
fn may_be_in_trace(payload: &[u8]) -> bool {
    let call = payload.ends_with(b")") && payload.iter().find(|byte| matches!(byte, b' ' | b'(')) == Some(&b'(');
    call || trace::name_length(payload).is_some_and(|length| payload[..length].iter().any(u8::is_ascii_uppercase))
}

/// The start of the last line in `text` from which records and their times can be read afresh.
fn last_timed_start(text: &[u8]) -> Option<usize> {
    lines_backwards(text).find_map(|(start, line)| {
        let header = Header::of(line);
        ((header.stamp.is_some() || header.is_json) && surely_starts(&header, line)).then_some(start)
    })
}

fn lines_backwards(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut end = text.len();
    memchr::memrchr_iter(b'\n', text).map(|feed| feed + 1).chain([0]).map(move |start| {
        let line = &text[start..end];
        end = start.saturating_sub(1);
        (start, line)
    })
}

/// Where to cut whole lines so that no record is torn.
pub fn last_start(text: &[u8]) -> Option<usize> {
    let from = text.len().saturating_sub(LOOK_BACK);
    let from = from + memchr::memchr(b'\n', &text[from..])? + 1;
    let tail = &text[from..];
    let last = |shapes: &[Shape]| lines_backwards(tail).find(|(_, line)| shapes.contains(&Header::of(line).shape));
    let untimed =
        || last(&[Shape::Head, Shape::Uncaught]).or_else(|| last(&[Shape::Text, Shape::Traceback])).map(|line| line.0);
    last_timed_start(tail).or_else(untimed).map(|start| from + start)
}

/// The record being put together.
struct Open<'a> {
    first: &'a [u8],
    header: &'a Header,
    /// The last line that was not blank.
    last: &'a [u8],
    lines: usize,
    has_frames: bool,
    in_python: bool,
}

impl Open<'_> {
    fn takes(&self, next: &Header, line: &[u8]) -> bool {
        if surely_starts(next, line) || line[next.writer.clone()] != self.first[self.header.writer.clone()] {
            return false;
        }
        let payload = &line[next.payload..];
        let is_trace =
            self.has_frames || matches!(self.header.shape, Shape::Traceback | Shape::Exception | Shape::Uncaught);
        let level = self.header.level;
        let is_announced = self.last.trim_ascii_end().ends_with(b":");
        match next.shape {
            Shape::Traceback if is_trace => is_announced,
            // Python's own logging spells WARNING out. After a WARN, the traceback is a crash and not its detail.
            Shape::Traceback if level == Some(Level::Warn) => self.first[..self.header.end].ends_with(b"ING"),
            Shape::Traceback => {
                is_announced || level.is_none_or(|level| level >= Level::Error) && self.header.shape == Shape::Head
            }
            Shape::Exception if self.in_python || is_announced => true,
            Shape::Exception if is_trace => false,
            Shape::Exception => {
                let is_java = payload.first().is_some_and(u8::is_ascii_lowercase);
                self.header.shape == Shape::Head && (is_java || level.is_none_or(|level| level >= Level::Warn))
            }
            Shape::Text if next.payload > 0 => self.in_python || (is_trace && payload.ends_with(b")")),
            // MySQL's slow log.
            Shape::Text if self.first.starts_with(b"# ") => self.lines == 1 || !payload.starts_with(b"# User@Host"),
            Shape::Text => {
                self.header.payload == 0 && self.lines < LONGEST_MESSAGE && (is_trace || level >= Some(Level::Warn))
            }
            Shape::Frame | Shape::Head | Shape::Uncaught => true,
        }
    }
}

/// Which records are passed over unread.
pub enum Skip {
    None,
    /// Those that hold none of these positions.
    AllBut(std::vec::IntoIter<usize>),
    /// Most of those that are one routine line.
    Routine(Routine),
}
/// The records of a chunk.
pub struct Records<'a> {
    chunk: &'a Chunk<'a>,
    skip: Skip,
    /// The start of the next record, and the number of its line.
    at: usize,
    line: u64,
    /// The header of the line at `at`, where that was already read.
    ahead: Option<Header>,
    dated: Dated<'a>,
}

impl<'a> Records<'a> {
    pub fn new(chunk: &'a Chunk<'a>, skip: Skip) -> Self {
        Self { chunk, skip, at: 0, line: chunk.first_line, ahead: None, dated: Dated::default() }
    }

    fn line_from(&self, start: usize) -> &'a [u8] {
        let rest = &self.chunk.text.as_bytes()[start..];
        &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
    }

    /// Passes over the lines that can't be part of the record around `hit`.
    fn skip_towards(&mut self, hit: usize) {
        let between = &self.chunk.text.as_bytes()[self.at..hit + self.line_from(hit).len()];
        if let Some(start @ 1..) = last_timed_start(between) {
            self.line += memchr::memchr_iter(b'\n', &between[..start]).count() as u64;
            self.at += start;
            self.ahead = None;
        }
    }

    /// Passes over routine lines, but for one that the next line continues or takes its time from.
    fn skip_routine(&mut self) -> usize {
        let Skip::Routine(routine) = &self.skip else { return self.at };
        let (last, end, lines) = routine.run(&self.chunk.text.as_bytes()[self.at..]);
        if lines > 0 {
            let next = Header::of(self.line_from(self.at + end));
            let stands_alone = next.shape == Shape::Head && next.stamp.is_some();
            self.at += if stands_alone { end } else { last };
            self.line += lines - u64::from(!stands_alone);
            self.ahead = stands_alone.then_some(next);
        }
        self.at
    }

    /// The record that holds byte `hit`, unless it was passed already or is outside the time range.
    pub fn around(&mut self, hit: usize) -> Option<Record<'a>> {
        if hit < self.at {
            return None;
        }
        if hit > self.at {
            self.skip_towards(hit);
        }
        let mut record = self.assemble();
        while self.at <= hit {
            record = self.assemble();
        }
        (!record.raw.is_empty() && record.is_in(self.chunk.range)).then_some(record)
    }

    fn assemble(&mut self) -> Record<'a> {
        let (text, start) = (self.chunk.text, self.at);
        let first = self.line_from(start);
        let header = self.ahead.take().unwrap_or_else(|| Header::of(first));
        let mut open = Open { first, header: &header, last: first, lines: 1, has_frames: false, in_python: false };
        let mut end = start + first.len();
        let is_routine =
            |at: usize| matches!(&self.skip, Skip::Routine(routine) if routine.starts(&text.as_bytes()[at..]));
        while end + 1 < text.len() && (text.as_bytes()[end + 1] == b'\t' || !is_routine(end + 1)) {
            let line = self.line_from(end + 1);
            let next = Header::of(line);
            if !open.takes(&next, line) {
                self.ahead = Some(next);
                break;
            }
            let words = line[next.payload..].trim_ascii_start();
            if !words.is_empty() {
                let is_python = words.starts_with(b"File \"");
                open.has_frames |= is_python || words.starts_with(b"at ");
                open.in_python =
                    is_python || (open.in_python && next.shape == Shape::Frame && !words.starts_with(b"at "));
                open.last = line;
            }
            open.lines += 1;
            end += line.len() + 1;
        }
        let line = self.line;
        self.line += open.lines as u64;
        self.at = end + 1;
        if header.stamp.is_some() || header.is_json {
            self.dated = Dated::by(&header, &text[start..start + first.len()]);
        }
        let raw = text[start..end].trim_end_matches('\n');
        Record {
            file: &self.chunk.file,
            line,
            raw,
            onward: &text[start..],
            header,
            dated: self.dated,
            structured: OnceCell::new(),
        }
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Record<'a>;

    fn next(&mut self) -> Option<Record<'a>> {
        while self.at < self.chunk.text.len() {
            let hit = match &mut self.skip {
                Skip::None => self.at,
                Skip::AllBut(hits) => hits.find(|&hit| hit >= self.at)?,
                Skip::Routine(_) => self.skip_routine(),
            };
            if let Some(record) = self.around(hit) {
                return Some(record);
            }
        }
        None
    }
}
