//! Finds any of many literals, ignoring ASCII letter case, at a cost that hardly depends on their number.
//!
//! A vectorised search takes only a few dozen literals. Long ones need none: wherever a literal of eleven bytes or more
//! stands, one of its first four 8-byte pieces starts at a multiple of four, so one table look-up for every four bytes
//! of text finds them all.

use aho_corasick::{AhoCorasick, MatchKind};
use rustc_hash::FxHashMap;

const STRIDE: usize = 4;
const PIECE: usize = 8;
const LONG: usize = PIECE + STRIDE - 1;
const TABLE_BITS: u32 = 16;

#[derive(Debug)]
pub struct Prefilter {
    /// In small letters.
    literals: Vec<Vec<u8>>,
    short: Option<AhoCorasick>,
    /// For each piece, the literals that hold it, and where.
    pieces: FxHashMap<u64, Vec<(usize, usize)>>,
    /// Whether any piece has this hash.
    table: Box<[bool; 1 << TABLE_BITS]>,
}

fn slot(piece: u64) -> usize {
    (piece.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - TABLE_BITS)) as usize
}

fn piece_at(text: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*text.get(at..)?.first_chunk()?))
}

impl Prefilter {
    /// A literal that starts with a line feed matches at the start of a line.
    pub fn new(literals: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let literals: Vec<Vec<u8>> =
            literals.into_iter().map(|literal| literal.as_ref().to_ascii_lowercase()).collect();
        let mut pieces = FxHashMap::<u64, Vec<_>>::default();
        let mut table = Box::new([false; 1 << TABLE_BITS]);
        for (index, literal) in literals.iter().enumerate().filter(|(_, literal)| literal.len() >= LONG) {
            // Literals tend to share their start, such as a package's name, and to differ at the end.
            for offset in literal.len() - LONG..=literal.len() - PIECE {
                let piece = piece_at(literal, offset).unwrap_or_default();
                pieces.entry(piece).or_default().push((index, offset));
                table[slot(piece)] = true;
            }
        }
        let mut short: Vec<_> = literals.iter().filter(|literal| literal.len() < LONG).collect();
        short.sort();
        short.dedup();
        let builder = || AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(&short).ok();
        Self { short: (!short.is_empty()).then(builder).flatten(), literals, pieces, table }
    }

    /// The positions in [`Self::new`]'s list of the literals that `text` holds, in order.
    pub fn hits(&self, text: &str) -> Vec<usize> {
        let lower = lowered(text);
        let mut hits = Vec::new();
        self.find_long(&lower, |index, _| hits.push(index));
        let mut from = 0;
        while let Some(found) = self.short.as_ref().and_then(|short| short.find(lower.get(from..)?)) {
            let rest = &lower[from + found.start()..];
            let is_here =
                |literal: &[u8]| literal.len() < LONG && literal.first() == rest.first() && rest.starts_with(literal);
            hits.extend((0..self.literals.len()).filter(|&index| is_here(&self.literals[index])));
            from += found.start() + 1;
        }
        hits.sort_unstable();
        hits.dedup();
        hits
    }

    fn find_long(&self, lower: &[u8], mut found: impl FnMut(usize, usize)) {
        if self.pieces.is_empty() {
            return;
        }
        let mut at = 0;
        while let Some(piece) = piece_at(lower, at) {
            if self.table[slot(piece)] {
                for &(index, offset) in self.pieces.get(&piece).into_iter().flatten() {
                    if at >= offset && lower[at - offset..].starts_with(&self.literals[index]) {
                        found(index, at - offset);
                    }
                }
            }
            at += STRIDE;
        }
    }

    pub(crate) fn search(&self, text: &str) -> Search<'_> {
        let lower = lowered(text);
        let mut long = Vec::new();
        self.find_long(&lower, |index, start| long.push(start + self.literals[index].len() - 1));
        long.sort_unstable_by(|a, b| b.cmp(a));
        Search { short: self.short.as_ref(), lower, long, next_short: None }
    }
}

/// `text` in small letters, after a line feed.
fn lowered(text: &str) -> Vec<u8> {
    let mut lower = Vec::with_capacity(text.len() + 1);
    lower.push(b'\n');
    lower.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
    lower
}

/// The hits in one text. Each is the position of its last byte in `lower`.
pub struct Search<'a> {
    short: Option<&'a AhoCorasick>,
    lower: Vec<u8>,
    /// The last one first.
    long: Vec<usize>,
    next_short: Option<usize>,
}

impl Search<'_> {
    /// A position in the text, at or after `from`, that is inside the next hit.
    pub fn next_from(&mut self, from: usize) -> Option<usize> {
        while self.long.pop_if(|last| *last <= from).is_some() {}
        if self.next_short.is_none_or(|last| last <= from) {
            let found = self.short.and_then(|short| short.find(&self.lower[from..]));
            self.next_short = found.map(|found| (from + found.end()).saturating_sub(1).max(from + 1));
            self.short = self.short.filter(|_| found.is_some());
        }
        self.long.last().copied().into_iter().chain(self.next_short).min().map(|last| last - 1)
    }
}
