//! Which patterns are worth trying on a line.

use indexmap::IndexMap;
use metier_logs::Prefilter;
use rustc_hash::FxBuildHasher;

use super::format::{Mark, RuleFile};
use super::pattern::Pattern;

/// What a match of a pattern means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Section,
    Start,
    Identity,
    Dump,
    Setting(usize),
    Mark(Mark),
    Place,
    Rule(usize),
}

/// Every pattern that is looked for. Those that only set a line aside are tried after another has matched.
pub fn targets(file: &RuleFile) -> impl Iterator<Item = (Target, &Pattern)> {
    let lists = [
        (Target::Section, &file.runs.sections),
        (Target::Start, &file.runs.starts),
        (Target::Identity, &file.runs.lines),
        (Target::Dump, &file.settings.dumps),
        (Target::Place, &file.place),
    ];
    (lists.into_iter())
        .chain(
            file.course
                .iter()
                .filter(|(mark, _)| **mark != Mark::Ignore)
                .map(|(mark, patterns)| (Target::Mark(*mark), patterns)),
        )
        .chain(file.rules.iter().enumerate().map(|(index, rule)| (Target::Rule(index), &rule.patterns)))
        .flat_map(|(target, patterns)| patterns.iter().map(move |pattern| (target, pattern)))
        .chain(file.settings.lines.iter().enumerate().map(|(index, line)| (Target::Setting(index), &line.pattern)))
}

pub struct Index<'r> {
    pub prefilter: Prefilter,
    patterns: Vec<(Target, &'r Pattern)>,
    /// For each literal of the prefilter, the patterns that need it.
    users: Vec<Vec<usize>>,
}

impl<'r> Index<'r> {
    pub fn new(file: &'r RuleFile) -> Self {
        let patterns: Vec<_> = targets(file).collect();
        let mut users = IndexMap::<&String, Vec<usize>, FxBuildHasher>::default();
        for (index, (_, pattern)) in patterns.iter().enumerate() {
            for literal in pattern.literals().unwrap_or_default() {
                users.entry(literal).or_default().push(index);
            }
        }
        Self { prefilter: Prefilter::new(users.keys()), patterns, users: users.into_values().collect() }
    }

    /// Fills `found` with the patterns whose fixed text is in `line`: by target, then as they were written.
    pub fn candidates(&self, line: &str, found: &mut Vec<(Target, usize)>) {
        found.clear();
        for literal in self.prefilter.hits(line) {
            found.extend(self.users[literal].iter().map(|&index| (self.patterns[index].0, index)));
        }
        found.sort_unstable();
        found.dedup();
    }

    pub fn pattern(&self, index: usize) -> &'r Pattern {
        self.patterns[index].1
    }
}
