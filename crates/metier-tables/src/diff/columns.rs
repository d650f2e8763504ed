//! Finds renamed columns: by their values before rows are matched, and row by row after.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::join::hash;
use super::pair::{Link, Pair, SIDES, Side, best_pairs, normalize};
use crate::Table;
use crate::value::{Convention, DateOrder};

/// With more unpaired columns than this on a side, only those near the same place are tried.
const REACH: usize = 30;
/// How many distinct values stand for a column.
const SKETCH: usize = 500;

#[derive(Debug, Default, Serialize)]
pub(super) struct Changes {
    added: Vec<String>,
    removed: Vec<String>,
    renamed: Vec<Renamed>,
}

#[derive(Debug, Serialize)]
struct Renamed {
    old: String,
    new: String,
}

impl Changes {
    pub(super) fn of(pair: &Pair) -> Self {
        let names =
            |side| pair.unlinked(side).into_iter().map(|it| pair.table(side).columns[it].name.clone()).collect();
        let links = pair.links.iter().map(|&link| SIDES.map(|side| pair.column(side, link).name.clone()));
        let renamed = links
            .filter(|[old, new]| old.to_lowercase() != new.to_lowercase())
            .map(|[old, new]| Renamed { old, new })
            .collect();
        Self { added: names(Side::New), removed: names(Side::Old), renamed }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.renamed.is_empty()
    }
}

/// Where a column's cells leave open how to read them, takes the reading that agrees best with the other version.
pub(super) fn settle_conventions(old: &mut Table, new: &mut Table) {
    let links = Pair::by_name(old, new).links;
    for [a, b] in links {
        settle(old, a, new, b);
        settle(new, b, old, a);
    }
}

fn settle(table: &mut Table, position: usize, other: &Table, other_position: usize) {
    let (own, theirs) = (table.columns[position].convention, &other.columns[other_position]);
    let mut choices = Vec::new();
    if own.decimal_mark.is_none() && theirs.kind.is_numeric() {
        choices.push(Convention { decimal_mark: Some(b','), ..own });
    }
    if own.date_order.is_none() && theirs.kind.is_date() {
        choices.extend(
            [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| Convention { date_order: Some(order), ..own }),
        );
    }
    let column = &table.columns[position];
    let cells: Vec<&str> = table.sample().map(|row| table.cell(row, column)).collect();
    if choices.is_empty() || !cells.iter().any(|cell| cell.contains(['.', ',', '/', '-'])) {
        return;
    }
    let known: FxHashSet<_> = other.sample().map(|row| theirs.canonical(other.cell(row, theirs))).collect();
    let agreement = |convention: Convention| {
        cells.iter().filter(|cell| known.contains(&crate::value::Value::parse(cell, convention).canonical())).count()
    };
    if let Some(best) =
        choices.into_iter().max_by_key(|&it| agreement(it)).filter(|&best| agreement(best) > agreement(own))
    {
        table.reread(position, best);
    }
}

fn candidates(pair: &Pair) -> Vec<Link> {
    let [olds, news] = SIDES.map(|side| pair.unlinked(side));
    let near = |index: usize| news.iter().skip(index.saturating_sub(REACH)).take(2 * REACH);
    olds.iter().enumerate().flat_map(|(index, &old)| near(index).map(move |&new| [old, new])).collect()
}

fn choose(candidates: Vec<Link>, score: impl Fn(Link) -> Option<f64>) -> Vec<Link> {
    let scored = candidates.into_iter().filter_map(|link| Some((score(link)?, link[0], link[1])));
    best_pairs(scored.collect()).into_iter().map(Link::from).collect()
}

/// One name is part of the other, or they differ only in a figure, as `Limit 2025` and `Limit 2026` do.
fn are_namesakes(pair: &Pair, link: Link) -> bool {
    let [old, new] = SIDES.map(|side| pair.column(side, link));
    let [a, b] = [old, new]
        .map(|column| normalize(&column.name).replace(|c: char| c.is_numeric() || "一二三四上下本".contains(c), ""));
    let is_part = |part: &str, whole: &str| part.len() > 1 && whole.contains(part);
    old.kind.is_like(new.kind) && !a.is_empty() && (a == b || is_part(&a, &b) || is_part(&b, &a))
}

/// Unpaired columns that hold much the same values, and so may be a renamed key.
pub(super) fn by_values(pair: &Pair) -> Vec<Link> {
    let candidates = candidates(pair);
    if candidates.is_empty() {
        return Vec::new();
    }
    // The smallest hashes are the same sample of values on both sides, whatever the order of the rows.
    let sketch = |side: Side, position: usize| {
        let (table, mut smallest) = (pair.table(side), std::collections::BTreeSet::new());
        let column = &table.columns[position];
        let mut bound = u64::MAX;
        for cell in (0..table.len()).map(|row| table.cell(row, column)).filter(|cell| !cell.is_empty()) {
            let hash = hash(0, &column.canonical(cell));
            if hash < bound && smallest.insert(hash) && smallest.len() > SKETCH {
                bound = smallest.pop_last().unwrap_or(bound);
            }
        }
        (position, smallest)
    };
    let sketches = SIDES.map(|side| {
        pair.unlinked(side).into_iter().map(|it| sketch(side, it)).collect::<rustc_hash::FxHashMap<_, _>>()
    });
    choose(candidates, |link| {
        let (old, new) = (&sketches[0][&link[0]], &sketches[1][&link[1]]);
        let shared = old.intersection(new).count() as f64 / old.len().min(new.len()).max(1) as f64;
        let score = shared + if are_namesakes(pair, link) { 0.3 } else { 0.0 };
        (score >= 0.5).then_some(score)
    })
}

/// Unpaired columns that agree in `matched` rows by more than chance, or whose names say that they are the same.
pub(super) fn by_rows(pair: &Pair, matched: &[(usize, usize)]) -> Vec<Link> {
    let is_only_one = SIDES.iter().all(|&side| pair.unlinked(side).len() == 1);
    choose(candidates(pair), |link| {
        let filled = |&&(old, new): &&(usize, usize)| {
            !pair.cell(Side::Old, old, link).is_empty() || !pair.cell(Side::New, new, link).is_empty()
        };
        let rows: Vec<(usize, usize)> = matched.iter().filter(filled).copied().collect();
        let agreement = |shift: usize| {
            let same = (0..rows.len()).filter(|&it| pair.is_same(rows[it].0, rows[(it + shift) % rows.len()].1, link));
            same.count() as f64 / rows.len().max(1) as f64
        };
        let (observed, chance) = (agreement(0), agreement(rows.len() / 2 + 1).min(agreement(1)));
        let beyond_chance = if observed == 1.0 { 1.0 } else { (observed - chance) / (1.0 - chance).max(0.01) };
        let [old, new] = SIDES.map(|side| pair.column(side, link));
        let is_in_place = link[0] == link[1] && old.kind.is_like(new.kind);
        // Where the only value column has a new name and new values, a change says more than a swap of columns.
        let is_sole_value = is_only_one
            && is_in_place
            && old.kind.is_numeric()
            && pair.links.iter().all(|&it| !pair.column(Side::Old, it).kind.is_numeric());
        let score = beyond_chance.max(0.0) + if are_namesakes(pair, link) || is_sole_value { 0.5 } else { 0.0 };
        let score = score + if is_in_place { 0.3 } else { 0.0 };
        (score >= 0.5).then_some(score)
    })
}
