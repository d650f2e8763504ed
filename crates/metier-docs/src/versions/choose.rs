//! Which two versions of a family a request means.

use jiff::civil::Date;

use super::family::Family;
use super::version::{Relative, Version};

pub(super) struct Choice {
    pub old: usize,
    pub new: usize,
    /// The request counted from today, and the folder has no such versions, so its newest stood for the present.
    pub is_shifted: bool,
}

/// `Err` has the label of a version that isn't there, or nothing where there is no second one.
pub(super) fn choose(family: &Family, wanted: &[Version], today: Date) -> Result<Choice, Option<String>> {
    let now = i32::from(today.year()) * 12 + i32::from(today.month()) - 1;
    let versions: Vec<&Version> = family.0.iter().map(|edition| &edition.version).collect();
    let wanted = spell_out(wanted, i32::from(today.year()));
    // A quarter with no year is taken to be of this one.
    let start = |it: &Version| it.start().or(it.months.as_ref().map(|months| now - now % 12 + months.start() - 1));
    let is_in_force =
        |it: &&Version| start(it).is_none_or(|start| start <= now) && it.relative.is_none_or(|it| it.offset <= 0);
    let looks_back = wanted.iter().all(|it| it.relative.is_none_or(|it| it.offset <= 0));
    let present =
        versions.iter().rposition(is_in_force).filter(|&it| it > 0 || !looks_back).unwrap_or(versions.len() - 1);
    let step = |Relative { offset, months }: Relative| {
        let period = |it: &Version| it.start().zip(months).map(|(start, months)| start / months);
        let is_other = |it: &&Version| period(it).is_none() || period(it) != period(versions[present]);
        match offset {
            0 => Some(present),
            ..0 => versions[..present].iter().rposition(is_other),
            _ => versions[present + 1..].iter().position(is_other).map(|later| present + 1 + later),
        }
    };
    let find = |wanted: &Version| -> Result<Vec<usize>, Option<String>> {
        let named = |it: &usize| {
            if wanted.is_absolute() { versions[*it].is(wanted) } else { versions[*it].label == wanted.label }
        };
        let mut found: Vec<usize> = (0..versions.len()).filter(named).collect();
        if found.is_empty() && !wanted.is_absolute() {
            found.extend(wanted.relative.and_then(step));
        }
        if found.is_empty() { Err(Some(wanted.label.clone())) } else { Ok(found) }
    };
    let (a, b) = match wanted.as_slice() {
        [] => (present.checked_sub(1).ok_or(None)?, present),
        [one] => match find(one)?.pop().ok_or(None)? {
            found if found == 0 || one.relative.is_some_and(|it| it.offset < 0) => (found, present.max(found + 1)),
            found => (found - 1, found),
        },
        [first, .., last] => {
            let (firsts, lasts) = (find(first)?, find(last)?);
            let pairs = firsts.iter().flat_map(|&a| lasts.iter().map(move |&b| (a, b))).filter(|(a, b)| a != b);
            // `Q1 and Q2` are the latest two that lie within half a year or in one year, if there are such.
            let is_close = |a: usize, b: usize| {
                let apart = versions[a].start().zip(versions[b].start()).map_or(0, |(a, b)| a.abs_diff(b));
                first.year.is_some() || apart < 6 || versions[a].year == versions[b].year
            };
            pairs.max_by_key(|&(a, b)| (is_close(a, b), a.max(b), a.min(b))).ok_or(None)?
        }
    };
    let (old, new) = (a.min(b), a.max(b));
    let chosen = [versions[old], *versions.get(new).ok_or(None)?];
    let is_there = |Relative { offset, months }: Relative| {
        let is_then = |it: &&Version| {
            start(it).zip(months).is_none_or(|(start, months)| {
                let late = start / months - (now / months + offset);
                late == 0 || (it.year.is_none() && late * months == 12)
            })
        };
        chosen.iter().any(is_then)
    };
    Ok(Choice { old, new, is_shifted: !wanted.iter().filter_map(|it| it.relative).all(is_there) })
}

/// Gives `Q1 last year` its year, and shares one in `Q1 and Q2 2026`.
fn spell_out(wanted: &[Version], this_year: i32) -> Vec<Version> {
    let mut wanted = wanted.to_vec();
    for version in wanted.iter_mut().filter(|it| it.is_absolute()) {
        let years = version.relative.take().filter(|it| it.months == Some(12));
        version.year = version.year.or(years.map(|it| this_year + it.offset));
    }
    // In "what is new between Q1 and Q2", "new" names no version.
    for is_clear in
        [Version::is_absolute, |it: &Version| it.is_absolute() || it.relative.is_some_and(|it| it.months.is_some())]
    {
        if wanted.iter().filter(|it| is_clear(it)).count() > 1 {
            wanted.retain(is_clear);
        }
    }
    if let [first, second] = wanted.as_mut_slice()
        && let Some((a, b)) = first.months.as_ref().zip(second.months.as_ref())
    {
        let turn = i32::from(a.start() - b.start() > 6);
        (first.year, second.year) =
            (first.year.or(second.year.map(|it| it - turn)), second.year.or(first.year.map(|it| it + turn)));
    }
    wanted
}
