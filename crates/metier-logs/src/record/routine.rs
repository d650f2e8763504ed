//! Tells a log's INFO and DEBUG lines by their first bytes.
//!
//! Nearly all lines of a log have one of a few headers, the same but for their digits. Comparing a line with those is
//! several times cheaper than searching it for all that could make it an error.

use super::json::Structured;
use super::{Header, Level, Shape};

const BLOCK: usize = 32;
const LONGEST_HEADER: usize = 3 * BLOCK;
const SAMPLED_LINES: usize = 48;
const MOST_HEADERS: usize = 12;

/// For each byte, the lowest that may stand there and how far above that it may be.
type Block = ([u8; BLOCK], [u8; BLOCK]);

pub struct Routine(Vec<Vec<Block>>);

impl Routine {
    /// The routine headers at the start of `text`, unless too many lines there have none in common.
    pub fn learn(text: &str) -> Option<Self> {
        let (mut routine, mut start, mut known, mut tries) = (Self(Vec::new()), 0, 0, 0);
        for line in text.split('\n').take(SAMPLED_LINES) {
            if routine.starts(&text.as_bytes()[start..]) {
                known += 1;
            } else if !line.starts_with([' ', '\t']) && tries < MOST_HEADERS {
                tries += 1;
                routine.0.extend(header(line));
            }
            start += line.len() + 1;
        }
        (known > tries).then_some(routine)
    }

    /// Whether `text` starts with a routine line.
    #[inline]
    pub fn starts(&self, text: &[u8]) -> bool {
        let Some(start) = text.first_chunk::<LONGEST_HEADER>() else { return false };
        let excess = |(bytes, (lowest, range)): (&[u8; BLOCK], &Block)| {
            (0..BLOCK).fold(0, |excess, at| excess | bytes[at].wrapping_sub(lowest[at]).saturating_sub(range[at]))
        };
        // Without branches, which the order of INFO and DEBUG lines would defeat.
        let fits = |header: &Vec<Block>| start.as_chunks().0.iter().zip(header).map(excess).fold(0, |a, b| a | b) == 0;
        self.0.iter().fold(false, |any, header| any | fits(header))
    }

    /// Of the routine lines that `text` starts with: where the last starts, where it ends, and their number.
    pub fn run(&self, text: &[u8]) -> (usize, usize, u64) {
        let (mut last, mut end, mut lines) = (0, 0, 0);
        let mut feeds = memchr::memchr_iter(b'\n', text);
        while self.starts(&text[end..])
            && let Some(feed) = feeds.next()
        {
            (last, end, lines) = (end, feed + 1, lines + 1);
        }
        (last, end, lines)
    }
}

/// The start of `line` that is enough to show that its level is INFO or lower.
fn header(line: &str) -> Option<Vec<Block>> {
    let parsed = Header::of(line.as_bytes());
    let is_routine = |level: Option<Level>| level.is_some_and(|level| level <= Level::Info);
    let (end, exact) = if parsed.is_json {
        let closed = |comma: usize| Structured::parse(&format!("{}}}", line.get(parsed.payload..comma)?))?.level;
        let mut commas = line.match_indices(',').map(|(at, _)| at).take_while(|&at| at < LONGEST_HEADER);
        let end = commas.find(|&comma| is_routine(closed(comma)))?;
        // The level may be a number.
        (end + 1, end - 2)
    } else {
        let alone = Header::of(line.as_bytes().get(..=parsed.end)?);
        let is_plain = parsed.shape == Shape::Head && parsed.stamp.is_some() && !line.starts_with('<');
        (is_plain && is_routine(parsed.level) && alone.level == parsed.level).then_some((parsed.end + 1, usize::MAX))?
    };
    let mut blocks = vec![([0; BLOCK], [u8::MAX; BLOCK]); end.div_ceil(BLOCK)];
    for (at, byte) in line.bytes().take(end).enumerate() {
        let (lowest, range) = &mut blocks[at / BLOCK];
        (lowest[at % BLOCK], range[at % BLOCK]) =
            if byte.is_ascii_digit() && at < exact { (b'0', 9) } else { (byte, 0) };
    }
    (end <= LONGEST_HEADER).then_some(blocks)
}
