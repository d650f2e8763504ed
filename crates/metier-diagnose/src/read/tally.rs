//! The quick way into a series, for the routine lines that a log has by the million.
//!
//! Of a series' matches only the first, the largest and the last are kept whole. The others only add their number, and
//! the line of the latest is put by until it is known to be the last.

use rustc_hash::FxHashMap;

use super::series::SeriesTable;
use super::stream::Moment;
use crate::expression::quantity;
use crate::rules::format::Rule;
use crate::rules::pattern::Spans;

#[derive(Default)]
pub struct Latest {
    pub pattern: usize,
    pub text: String,
    pub at: Moment,
    pub value: f64,
}

#[derive(Default)]
pub struct Tally {
    key: (usize, String),
    /// By the position of the series in its table.
    pub latest: FxHashMap<usize, Latest>,
}

/// A match of a rule's pattern in a line.
pub struct Match<'a> {
    pub rule: (usize, &'a Rule),
    pub pattern: usize,
    pub text: &'a str,
    pub spans: &'a Spans<'a>,
    pub at: Moment,
}

impl Tally {
    /// `None` where the match must be added whole.
    pub fn add(&mut self, table: &mut SeriesTable, found: &Match) -> Option<()> {
        let (index, rule) = found.rule;
        let is_plain = rule.with.is_empty() && rule.unless.is_empty() && rule.filter.is_none() && rule.sum.is_empty();
        if !rule.is_state() || !is_plain {
            return None;
        }
        let capture = |name: &str| found.text.get(found.spans.iter().find(|(known, _)| ***known == *name)?.1.clone());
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
        latest.text.replace_range(.., found.text);
        (latest.pattern, latest.at, latest.value) = (found.pattern, found.at, value);
        Some(())
    }
}
