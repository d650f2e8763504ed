//! Finds any of many literals, ignoring ASCII letter case, at a cost that hardly depends on their number.
//!
//! A vectorised search takes only a few dozen literals. Long ones need none: wherever a literal of ten bytes or more
//! stands, one of four 7-byte pieces of it starts at a multiple of four, so one table look-up for every four bytes of
//! text finds them all.

use aho_corasick::{AhoCorasick, MatchKind};
use rustc_hash::FxHashMap;

const STRIDE: usize = 4;
const PIECE: usize = 7;
const LONG: usize = PIECE + STRIDE - 1;
const TABLE_BITS: u32 = 18;
/// The vectorised search compares as many bytes as its shortest literal has, up to four, and is slow with over 32.
const FINGERPRINT: usize = 4;
const LITERALS_A_SEARCH: usize = 32;

#[derive(Debug)]
pub struct Prefilter {
    /// In small letters.
    literals: Vec<Vec<u8>>,
    short: Vec<AhoCorasick>,
    /// For each piece, the literals that hold it, and where.
    pieces: FxHashMap<u64, Vec<(usize, usize)>>,
    /// Whether any piece has this hash.
    table: Vec<bool>,
}

fn slot(piece: u64) -> usize {
    (piece.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - TABLE_BITS)) as usize
}

/// The same for both letter cases.
fn piece_at(text: &[u8], at: usize) -> Option<u64> {
    let rest = text.get(at..)?;
    let word = match rest.first_chunk() {
        Some(word) => *word,
        None => rest.first_chunk::<PIECE>().map(|&[a, b, c, d, e, f, g]| [a, b, c, d, e, f, g, 0])?,
    };
    Some((u64::from_le_bytes(word) | 0x2020_2020_2020_2020) << 8)
}

impl Prefilter {
    /// A literal of under ten bytes that starts with a line feed matches at the start of a line.
    pub fn new(literals: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let literals: Vec<Vec<u8>> =
            literals.into_iter().map(|literal| literal.as_ref().to_ascii_lowercase()).collect();
        let mut pieces = FxHashMap::<u64, Vec<_>>::default();
        let mut table = vec![false; 1 << TABLE_BITS];
        for (index, literal) in literals.iter().enumerate().filter(|(_, literal)| literal.len() >= LONG) {
            // Literals tend to share their start, such as a package's name, and to differ just before `Exception`.
            let end = literal.strip_suffix(b"exception").map_or(literal.len(), <[u8]>::len).max(LONG);
            for offset in end - LONG..=end - PIECE {
                let piece = piece_at(literal, offset).unwrap_or_default();
                pieces.entry(piece).or_default().push((index, offset));
                table[slot(piece)] = true;
            }
        }
        let mut short: Vec<_> = literals.iter().filter(|literal| literal.len() < LONG).collect();
        short.sort_by_key(|literal| (literal.len().min(FINGERPRINT), *literal));
        short.dedup();
        let (tiny, others) = short.split_at(short.partition_point(|literal| literal.len() < FINGERPRINT));
        let searches = tiny.chunks(LITERALS_A_SEARCH).chain(others.chunks(LITERALS_A_SEARCH));
        let short =
            searches.flat_map(|some| AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(some)).collect();
        Self { literals, short, pieces, table }
    }

    /// The positions in [`Self::new`]'s list of the literals that `text` holds, in order.
    pub fn hits(&self, text: &str) -> Vec<usize> {
        let mut hits = Vec::new();
        self.find_long(text.as_bytes(), |index, _| hits.push(index));
        self.find_short(text, |_, rest| {
            let is_here =
                |literal: &[u8]| literal.len() < LONG && literal.first() == rest.first() && rest.starts_with(literal);
            hits.extend((0..self.literals.len()).filter(|&index| is_here(&self.literals[index])));
        });
        hits.sort_unstable();
        hits.dedup();
        hits
    }

    /// The position of a byte of each hit, in order.
    pub(crate) fn positions(&self, text: &str) -> Vec<usize> {
        let mut positions = Vec::new();
        self.find_long(text.as_bytes(), |_, start| positions.push(start));
        self.find_short(text, |position, _| positions.push(position.min(text.len().saturating_sub(1))));
        positions.sort();
        positions
    }

    /// Gives each hit's literal and start.
    fn find_long(&self, text: &[u8], mut found: impl FnMut(usize, usize)) {
        const STRETCH: usize = 16 * STRIDE;
        let Some(table) = self.table.first_chunk::<{ 1 << TABLE_BITS }>().filter(|_| !self.pieces.is_empty()) else {
            return;
        };
        for start in (0..text.len()).step_by(STRETCH) {
            let is_known = |text: &[u8], at| piece_at(text, at).is_some_and(|piece| table[slot(piece)]);
            if let Some(stretch) = text[start..].first_chunk::<{ STRETCH + STRIDE }>()
                && !(0..STRETCH / STRIDE).fold(false, |any, step| any | is_known(stretch, step * STRIDE))
            {
                continue;
            }
            for at in (start..start + STRETCH).step_by(STRIDE).filter(|&at| is_known(text, at)) {
                for &(index, offset) in
                    piece_at(text, at).and_then(|piece| self.pieces.get(&piece)).into_iter().flatten()
                {
                    let literal = &self.literals[index];
                    let here = at.checked_sub(offset).and_then(|from| text.get(from..from + literal.len()));
                    if here.is_some_and(|here| here.eq_ignore_ascii_case(literal)) {
                        found(index, at - offset);
                    }
                }
            }
        }
    }

    /// Gives the position of a byte of each hit, and the text from its start in small letters.
    fn find_short(&self, text: &str, mut found: impl FnMut(usize, &[u8])) {
        if self.short.is_empty() {
            return;
        }
        let mut lower = Vec::with_capacity(text.len() + 1);
        lower.push(b'\n');
        lower.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
        for search in &self.short {
            let mut from = 0;
            while let Some(hit) = lower.get(from..).and_then(|rest| search.find(rest)) {
                found((from + hit.end()).saturating_sub(2), &lower[from + hit.start()..]);
                from += hit.start() + 1;
            }
        }
    }
}
