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
const TABLE_BITS: u32 = 17;
const SAMPLE: usize = 48 * 1024;
/// The vectorised search compares as many bytes as its shortest literal has, up to four, and is slow with over 32.
const FINGERPRINT: usize = 4;
const LITERALS_A_SEARCH: usize = 32;

#[derive(Debug)]
pub struct Prefilter {
    /// In small letters.
    literals: Vec<Vec<u8>>,
    short: Vec<AhoCorasick>,
    /// For each piece, the first of its holders.
    pieces: FxHashMap<u64, u32>,
    holders: Vec<Holder>,
    /// For each slot, the tags of the pieces in it.
    table: Vec<u8>,
}

/// A literal that holds a piece, where, and the next that holds the same.
#[derive(Debug)]
struct Holder {
    literal: u32,
    offset: u32,
    next: u32,
}

fn hash(piece: u64) -> u64 {
    piece.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn tag(piece: u64) -> u8 {
    1 << ((hash(piece) >> (61 - TABLE_BITS)) & 7)
}

fn slot(piece: u64) -> usize {
    (hash(piece) >> (64 - TABLE_BITS)) as usize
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
        Self::for_text(literals, "")
    }

    /// Finds the same, and sooner in text like `sample`: each literal is looked for by a part that is rare there.
    pub fn for_text(literals: impl IntoIterator<Item = impl AsRef<[u8]>>, sample: &str) -> Self {
        let literals: Vec<Vec<u8>> =
            literals.into_iter().map(|literal| literal.as_ref().to_ascii_lowercase()).collect();
        let mut common = FxHashMap::<u64, u32>::default();
        for piece in (0..sample.len().min(SAMPLE)).filter_map(|at| piece_at(sample.as_bytes(), at)) {
            *common.entry(piece).or_default() += 1;
        }
        let mut pieces = FxHashMap::with_capacity_and_hasher(literals.len() * STRIDE, Default::default());
        let (mut holders, mut table) = (Vec::with_capacity(literals.len() * STRIDE), vec![0; 1 << TABLE_BITS]);
        for (index, literal) in literals.iter().enumerate().filter(|(_, literal)| literal.len() >= LONG) {
            // Literals tend to share their start, such as a package's name, and to differ just before `Exception`.
            let end = literal.strip_suffix(b"exception").map_or(literal.len(), <[u8]>::len).max(LONG);
            let part = |start| (start..start + STRIDE).filter_map(|offset| Some((offset, piece_at(literal, offset)?)));
            let starts = (0..=end - LONG).rev().take(if common.is_empty() { 1 } else { usize::MAX });
            let rarest =
                starts.min_by_key(|&start| part(start).filter_map(|(_, piece)| common.get(&piece)).sum::<u32>());
            for (offset, piece) in rarest.into_iter().flat_map(part) {
                let next = pieces.insert(piece, holders.len() as u32).unwrap_or(u32::MAX);
                holders.push(Holder { literal: index as u32, offset: offset as u32, next });
                table[slot(piece)] |= tag(piece);
            }
        }
        let mut short: Vec<_> = literals.iter().filter(|literal| literal.len() < LONG).collect();
        short.sort_by_key(|literal| (literal.len().min(FINGERPRINT), *literal));
        short.dedup();
        let (tiny, others) = short.split_at(short.partition_point(|literal| literal.len() < FINGERPRINT));
        let searches = tiny.chunks(LITERALS_A_SEARCH).chain(others.chunks(LITERALS_A_SEARCH));
        let short =
            searches.flat_map(|some| AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(some)).collect();
        Self { literals, short, pieces, holders, table }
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
        const STEPS: usize = 16;
        let Some(table) = self.table.first_chunk::<{ 1 << TABLE_BITS }>().filter(|_| !self.pieces.is_empty()) else {
            return;
        };
        let marks =
            |text: &[u8], step| piece_at(text, step * STRIDE).map_or(0, |piece| table[slot(piece)] & tag(piece));
        for start in (0..text.len()).step_by(STEPS * STRIDE) {
            let rest = &text[start..];
            if let Some(stretch) = rest.first_chunk::<{ (STEPS + 1) * STRIDE }>()
                && (0..STEPS).fold(0, |any, step| any | marks(stretch, step)) == 0
            {
                continue;
            }
            for step in (0..STEPS.min(rest.len() / STRIDE)).filter(|&step| marks(rest, step) != 0) {
                let at = start + step * STRIDE;
                let first = piece_at(text, at).and_then(|piece| self.pieces.get(&piece)).copied();
                for holder in std::iter::successors(first.map(|first| &self.holders[first as usize]), |holder| {
                    self.holders.get(holder.next as usize)
                }) {
                    let (index, offset) = (holder.literal as usize, holder.offset as usize);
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
