//! The quick way into a series, for the routine lines that a log has by the million.
//!
//! Of a series' matches only the first, the largest and the last are kept whole. The others only add their number, and
//! the line of the latest is put by until it is known to be the last.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::entry::Match;
use super::lines::Said;
use super::series::{SeriesTable, Sighting};
use super::stream::Moment;
use crate::expression::quantity;
use crate::rules::format::Rule;
use crate::rules::index::Index;
use crate::rules::pattern::Line;

#[derive(Default)]
struct Latest {
    pattern: usize,
    text: String,
    at: Moment,
    value: f64,
}

#[derive(Default)]
pub struct Tally {
    key: (usize, String),
    /// By the position of the series in its table.
    latest: FxHashMap<usize, Latest>,
}

impl Tally {
    /// `None` where the match must be added whole.
    pub fn add(&mut self, table: &mut SeriesTable, index: usize, rule: &Rule, found: &Match) -> Option<()> {
        let is_plain = rule.with.is_empty() && rule.unless.is_empty() && rule.filter.is_none() && rule.sum.is_empty();
        if !rule.is_state() || !is_plain {
            return None;
        }
        let capture =
            |name: &str| found.said.text.get(found.spans.iter().find(|(known, _)| ***known == *name)?.1.clone());
        let value = match &rule.value {
            Some(value) => quantity(capture(&value.text)?, "")?,
            None => 0.0,
        };
        self.key.0 = index;
        self.key.1.clear();
        for name in &rule.by {
            self.key.1.extend([capture(name)?, "\0"]);
        }
        let (position, _, series) =
            table.0.get_full_mut(&self.key).filter(|(.., series)| value <= series.largest.value)?;
        series.count_in(value, found.at.time);
        let latest = self.latest.entry(position).or_default();
        found.said.text.clone_into(&mut latest.text);
        (latest.pattern, latest.at, latest.value) = (found.pattern, found.at, value);
        Some(())
    }

    /// Gives each series its true last match.
    pub fn settle(&mut self, index: &Index, table: &mut SeriesTable) {
        for (position, Latest { pattern, text, at, value }) in self.latest.drain() {
            let (series, mut spans) = (&mut table.0[position], Vec::new());
            let range =
                index.pattern(pattern).locate(Line { text: &text, lower: &text.to_ascii_lowercase() }, &mut spans);
            if let Some(range) = range.filter(|_| at.line > series.last.hit.at.line) {
                let found =
                    Match { pattern, said: &Said { offset: 0, text: &text, link: 0 }, range, spans: &spans, at };
                series.last = Arc::new(Sighting { hit: found.hit(series.last.hit.rule), value, stream: 0 });
            }
        }
    }
}
