//! Finds any of many literals, ignoring ASCII letter case, at a cost that hardly depends on their number.
//!
//! Vectorised searches take a few dozen literals and automata are slow, while rule sets have hundreds. So this is
//! shift-or over pairs of bytes. The literals are put in eight buckets, and a table says for each pair which buckets
//! can't end here, one byte later, and so on up to seven. One look-up a byte then leaves very few places to compare.

use rustc_hash::FxHashMap;

/// Clears the bit in which the letter cases differ.
const FOLD: u8 = 0x5f;
const PAIRS: usize = 0x5f60;
/// For each bucket, how many bytes at the end of its literals are looked at. None of them is shorter, but in the first.
const WIDTHS: [usize; 8] = [3, 4, 5, 7, 9, 9, 9, 9];

#[derive(Debug)]
pub struct Prefilter {
    literals: Vec<Vec<u8>>,
    widths: [usize; 8],
    /// Bit `bucket` of byte `distance` is set if no literal of the bucket has this pair that far from its end.
    table: Vec<u64>,
    /// The literals by bucket and by their last bytes.
    endings: FxHashMap<(usize, u64), Vec<usize>>,
}

fn pair(bytes: [u8; 2]) -> usize {
    usize::from(u16::from_le_bytes(bytes) & u16::from_le_bytes([FOLD; 2]))
}

fn ending(text: &[u8], width: usize) -> u64 {
    let last = text.last_chunk().map_or_else(
        || text.iter().fold(0, |last, byte| last << 8 | u64::from(*byte)),
        |last| u64::from_be_bytes(*last),
    );
    last & u64::from_be_bytes([FOLD; 8]) & (u64::MAX >> (64 - 8 * width.min(8)))
}

impl Prefilter {
    /// A short literal that starts with a line feed matches at the start of a line. Those of under four bytes slow it down.
    pub fn new(literals: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let literals: Vec<Vec<u8>> = literals.into_iter().map(|literal| literal.as_ref().to_vec()).collect();
        let mut widths = WIDTHS;
        widths[0] = literals.iter().map(Vec::len).fold(widths[0], usize::min).max(1);
        let mut table = vec![u64::MAX; PAIRS];
        let mut endings = FxHashMap::<_, Vec<_>>::default();
        let mut open = 0;
        for (index, literal) in literals.iter().enumerate().filter(|(_, literal)| !literal.is_empty()) {
            let bucket = match widths[..5].iter().rposition(|&width| width <= literal.len()).unwrap_or(0) {
                4 => 4 + (ending(literal, 2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 62) as usize,
                short => short,
            };
            let pairs = widths[bucket] - 1;
            for (distance, bytes) in literal.windows(2).rev().take(pairs).enumerate() {
                table[pair([bytes[0], bytes[1]])] &= !(1 << (8 * distance + bucket));
            }
            open |= (pairs..8).fold(0, |open, distance| open | 1 << (8 * distance + bucket));
            endings.entry((bucket, ending(literal, widths[bucket]))).or_default().push(index);
        }
        table.iter_mut().for_each(|entry| *entry &= !open);
        Self { literals, widths, table, endings }
    }

    /// The positions in [`Self::new`]'s list of the literals that `text` holds, in order.
    pub fn hits(&self, text: &str) -> Vec<usize> {
        let mut hits = Vec::new();
        self.find(text.as_bytes(), |index, _| hits.push(index));
        hits.sort_unstable();
        hits.dedup();
        hits
    }

    /// The position of the last byte of each hit, in order.
    pub(crate) fn positions(&self, text: &str) -> Vec<usize> {
        let mut positions = Vec::new();
        self.find(text.as_bytes(), |_, last| positions.push(last));
        positions
    }

    /// Gives each hit's literal and the position of its last byte.
    fn find(&self, text: &[u8], mut found: impl FnMut(usize, usize)) {
        let Some(table) = self.table.first_chunk::<PAIRS>() else { return };
        let padded =
            |start: usize| std::array::from_fn(|at| text.get((start + at).wrapping_sub(1)).copied().unwrap_or(b'\n'));
        let mut carry = 0;
        // Eight pairs at a time; each is a byte and the one before it.
        for start in (0..text.len()).step_by(8) {
            let edge: [u8; 9];
            let bytes = match text.get(start.wrapping_sub(1)..).and_then(<[u8]>::first_chunk) {
                Some(bytes) => bytes,
                None => {
                    edge = padded(start);
                    &edge
                }
            };
            let entry = |at: usize| u128::from(table[pair([bytes[at], bytes[at + 1]])]) << (8 * at);
            let ruled_out = (0..8).fold(carry, |out, at| out | entry(at));
            carry = ruled_out >> 64;
            if ruled_out as u64 != u64::MAX {
                self.compare(text, start, !(ruled_out as u64), &mut found);
            }
        }
    }

    /// Tries the literals of the buckets that may end in the eight bytes from `start`.
    #[inline(never)]
    fn compare(&self, text: &[u8], start: usize, mut buckets: u64, found: &mut impl FnMut(usize, usize)) {
        while buckets != 0 {
            let bit = buckets.trailing_zeros() as usize;
            buckets &= buckets - 1;
            let (last, bucket) = (start + bit / 8, bit % 8);
            let Some(mut before) = text.get(..=last) else { return };
            // A text starts a line.
            let with_feed;
            if last < 16 {
                with_feed =
                    std::array::from_fn::<u8, 17, _>(|at| before.get(at.wrapping_sub(1)).copied().unwrap_or(b'\n'));
                before = &with_feed[..last + 2];
            }
            for &index in self.endings.get(&(bucket, ending(before, self.widths[bucket]))).into_iter().flatten() {
                let literal = &self.literals[index];
                if before
                    .len()
                    .checked_sub(literal.len())
                    .is_some_and(|from| before[from..].eq_ignore_ascii_case(literal))
                {
                    found(index, last);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_plain_search() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut text = |lengths| {
            (0..random.usize(lengths))
                .map(|_| ['a', 'a', 'A', 'b', '\n', '*', '内'][random.usize(..7)])
                .collect::<String>()
        };
        for _ in 0..300 {
            let (haystack, mut literals) = (text(0..150), (0..30).map(|_| text(1..6)).collect::<Vec<_>>());
            literals.push(haystack.chars().skip(20).take(15).chain(text(0..2).chars()).collect());
            let lower = format!("\n{}", haystack.to_lowercase());
            let is_held = |literal: &String| {
                !literal.is_empty() && lower.rfind(&literal.to_lowercase()).is_some_and(|at| at + literal.len() > 1)
            };
            let expected: Vec<usize> = (0..literals.len()).filter(|&index| is_held(&literals[index])).collect();
            assert_eq!(Prefilter::new(&literals).hits(&haystack), expected, "{literals:?} in {haystack:?}");
        }
    }
}
