//! Finds the values that look like words: a place where shapes that are otherwise the same hold many different words.
//!
//! A few different words are more often different events (`started`, `stopped`) than values, and so are words that look
//! like states or verbs. How many it takes depends on the word, on the one before it, and on how much else agrees.

use super::words::{self, VALUE};
use super::{Group, Map, Shape, Tally, insert};

/// Each round can free one more place in a shape.
const ROUNDS: usize = 4;
/// Later words are not weighed, which bounds the memory for it.
const MOST_PLACES: usize = 32;
/// A place is a value once the weights of its different words add up to this.
const ENOUGH: u32 = 24;
/// Words after which a name follows.
const NAMING: &[&str] = &["user", "username", "account", "tenant", "customer", "topic", "用户"];

#[derive(Default)]
struct Evidence {
    weight: u32,
    /// Part of the last word weighed. Shapes are sorted, so one word's shapes come together.
    word: u16,
    has_value: bool,
}

/// A word that might be a value.
struct Candidate {
    place: usize,
    weight: u32,
    /// Hashes of all the other places, and of those up to the next one.
    exact: u64,
    loose: u64,
}

pub fn all<T: Tally>(mut groups: Map<Shape, Group<T>>) -> Map<Shape, Group<T>> {
    for _ in 0..ROUNDS {
        let mut sorted: Vec<_> = groups.drain().collect();
        sorted.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut evidence = Map::<u64, Evidence>::default();
        for (shape, group) in &sorted {
            for candidate in candidates(shape, group) {
                let word = shape[candidate.place];
                for (context, weight) in
                    [(candidate.exact, candidate.weight), (candidate.loose, candidate.weight.min(4))]
                {
                    let found = evidence.entry(context).or_default();
                    found.has_value |= word == VALUE;
                    if std::mem::replace(&mut found.word, word as u16) != word as u16 {
                        found.weight += weight;
                    }
                }
            }
        }
        let known: rustc_hash::FxHashSet<u64> = sorted.iter().map(|(shape, _)| digest(shape.iter())).collect();
        let mut changed = false;
        for (mut shape, group) in sorted {
            let is_value = |candidate: &Candidate| {
                let (exact, loose) = (&evidence[&candidate.exact], &evidence[&candidate.loose]);
                let is_vouched = candidate.weight > 4 && (exact.has_value || loose.weight >= ENOUGH);
                let has_twin = || candidate.weight >= 4 && opens_a_run(&shape, candidate.place, &known);
                shape[candidate.place] != VALUE && (exact.weight >= ENOUGH || is_vouched || has_twin())
            };
            let places: Vec<usize> =
                candidates(&shape, &group).filter(is_value).map(|candidate| candidate.place).collect();
            changed |= !places.is_empty();
            // One place a round, so that what is left fixed is weighed again before more of it goes.
            places.into_iter().take(if shape.len() > 12 { 4 } else { 1 }).for_each(|place| shape[place] = VALUE);
            insert(&mut groups, shape, group);
        }
        if !changed {
            break;
        }
    }
    groups
}

/// Whether a long shape is known without the word at `place`, which stands before a value: where another line had a
/// number for this word, the two values became one run.
fn opens_a_run(shape: &[u64], place: usize, known: &rustc_hash::FxHashSet<u64>) -> bool {
    let (before, after) = (&shape[..place], &shape[place + 1..]);
    let is_long = shape.iter().filter(|hash| **hash != VALUE).count() > 4;
    is_long
        && after.first() == Some(&VALUE)
        && before.last() != Some(&VALUE)
        && known.contains(&digest(before.iter().chain(after)))
}

fn digest<'a>(shape: impl Iterator<Item = &'a u64>) -> u64 {
    shape.enumerate().fold(0, |sum, (place, hash)| sum.wrapping_add(mix(place, *hash)))
}

fn mix(place: usize, hash: u64) -> u64 {
    let mixed = (hash ^ (place as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    (mixed ^ (mixed >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

fn candidates<'a, T: Tally>(shape: &'a [u64], group: &'a Group<T>) -> impl Iterator<Item = Candidate> + 'a {
    let whole = digest(shape.iter());
    let fixed = shape.iter().filter(|hash| **hash != VALUE).count();
    let (mut prefix, mut fixed_before, mut previous, mut last_place) = (mix(shape.len(), 1), 0, "", None);
    group.places().take_while(|(place, _)| *place < MOST_PLACES).filter_map(move |(place, word)| {
        let before = std::mem::replace(&mut previous, word.text);
        if last_place.replace(place) == Some(place) {
            return None;
        }
        let (own, is_fixed) = (mix(place, shape[place]), shape[place] != VALUE);
        let frame = words::frame(word.text).map(|(head, tail)| mix(0, words::hash(head)) ^ words::hash(tail));
        let others = fixed - usize::from(is_fixed) + frame.map_or(0, |_| 2);
        let exact = whole.wrapping_sub(own) ^ frame.unwrap_or(0).wrapping_add(mix(place, 2));
        let next = shape.get(place + 1).copied().unwrap_or(VALUE);
        let is_anchored = fixed_before > 0 && fixed_before + usize::from(next != VALUE) > 1 && frame.is_none();
        let loose = if is_anchored { prefix ^ mix(place + 1, next) } else { !exact };
        let is_assigned = group.example[..word.start].trim_end_matches(['"', '\'']).ends_with('=');
        let weight = match () {
            () if others < 2 - usize::from(is_assigned) => u32::from(fixed_before > 0),
            () if frame.is_some() => 6,
            () if is_state(word.text) => 2,
            () if !is_assigned && NAMING.iter().any(|name| name.eq_ignore_ascii_case(before)) => ENOUGH / 2,
            () if fixed_before == 0 && others > 3 => 4,
            () if fixed_before == 0 => 2,
            () => 6,
        };
        prefix = prefix.wrapping_add(own);
        fixed_before += usize::from(is_fixed);
        (weight > 0).then_some(Candidate { place, weight: if is_fixed { weight } else { 0 }, exact, loose })
    })
}

/// Constants, verbs, truth values and phrases of Chinese say what happened.
fn is_state(word: &str) -> bool {
    let is_verb = word.len() > 5 && (word.ends_with("ed") || word.ends_with("ing"));
    is_verb
        || (!word.bytes().any(|byte| byte.is_ascii_lowercase()) && word.is_ascii())
        || ["true", "false", "on", "off", "up", "down", "not", "no", "ok"]
            .iter()
            .any(|state| state.eq_ignore_ascii_case(word))
        || word.ends_with("Exception")
        || word.ends_with("Error")
        || (!word.is_ascii() && word.chars().count() > 3)
}
