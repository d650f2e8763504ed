//! Finds the skills that are worth a close look.

use metier_search::{Term, best};
use metier_skill::Skill;

use crate::assess::Assessment;
use crate::query::Query;
use crate::router::Core;
use crate::weights::Model;
use crate::{Signal, profile};

/// How many skills that only a trigger points at are looked at: the best by their words.
const MAX_TRIGGERED: usize = 16;
/// How many entries of the index are read to find candidates.
const MIN_POSTINGS: usize = 4000;
const POSTINGS_A_SKILL: usize = 4;

/// What is known of a request beside its words.
#[derive(Debug, Default)]
pub(crate) struct Evidence {
    /// Empty with no embeddings.
    pub similarities: Vec<Option<f32>>,
    /// Sorted by skill.
    pub content: Vec<(usize, Signal)>,
    pub has_files: bool,
}

impl Evidence {
    /// Whether several `content` patterns of some skill match, which tells what kind of material it is.
    pub fn knows_material(&self) -> bool {
        self.content.windows(2).any(|pair| pair[0].0 == pair[1].0)
    }

    pub fn similarity(&self, position: usize) -> Option<f32> {
        self.similarities.get(position).copied().flatten()
    }
}

impl Core {
    pub fn skill(&self, position: usize) -> &Skill {
        &self.library.skills()[position]
    }

    /// The `count` best skills that are `wanted`, and those that a trigger points at.
    pub fn candidates(
        &self,
        query: &Query,
        evidence: &Evidence,
        count: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        // The commonest terms cost the most and decide the least. They count again for the skills that are found.
        let mut terms: Vec<_> = query.terms.iter().filter(|term| term.skills > 0).collect();
        terms.sort_by_key(|term| term.skills);
        let mut left = MIN_POSTINGS + POSTINGS_A_SKILL * self.index.len();
        let affordable =
            terms.iter().take_while(|term| left.checked_sub(term.skills).map(|rest| left = rest).is_some());
        let mut scores = self.index.sums(&self.scorer, affordable.map(|term| (term.term, term.weight)));
        let offsets = [false, true].map(|semantic| Model::of(semantic).for_library(self.index.len()));
        for (position, score) in scores.iter_mut().enumerate() {
            let similarity = evidence.similarity(position);
            let model = Model::of(similarity.is_some());
            let log_odds = model.for_skill(*score, similarity.unwrap_or(0.0), self.log_lengths[position]);
            let is_related = *score > 0.0 || similarity.is_some();
            // `best` takes only scores above zero.
            *score = if is_related { log_odds + offsets[usize::from(similarity.is_some())] + 100.0 } else { 1.0 };
        }
        let mut found = Vec::new();
        for more in [1, 8, usize::MAX] {
            let all = best(&scores, count.saturating_mul(more)).into_iter().map(|(position, _)| position);
            found = all.filter(|&position| wanted(position)).take(count).collect();
            if found.len() == count {
                break;
            }
        }
        let units: Vec<Term> = query.units.iter().map(|unit| unit.term).collect();
        let starts = units.chunks(1).chain(units.windows(2)).filter_map(profile::keyword_term);
        let mut triggered: Vec<usize> = starts.flat_map(|term| self.index.documents(term)).collect();
        triggered.extend(evidence.content.iter().map(|&(position, _)| position).chain(query.named.iter().copied()));
        triggered.sort_unstable_by(|&a, &b| scores[b].total_cmp(&scores[a]).then(a.cmp(&b)));
        triggered.dedup();
        triggered.retain(|position| wanted(*position) && !found.contains(position));
        found.extend(triggered.into_iter().take(MAX_TRIGGERED));
        found
    }

    /// The skills at `positions`, the best first.
    pub fn assess(&self, query: &Query, evidence: &Evidence, positions: &[usize]) -> Vec<Assessment> {
        let mut counts = vec![vec![[0; profile::FIELDS]; query.terms.len()]; positions.len()];
        for (place, term) in query.terms.iter().enumerate().filter(|(_, term)| term.skills > 0) {
            counts.iter_mut().zip(self.index.counts(term.term, positions)).for_each(|(all, these)| all[place] = these);
        }
        let assess =
            |(&position, counts)| self.assess_one(query, evidence, position, counts, query.named.contains(&position));
        let mut all: Vec<Assessment> = positions.iter().zip(counts).map(assess).collect();
        all.sort_by(|a, b| b.is_related.cmp(&a.is_related).then(b.log_odds.total_cmp(&a.log_odds)));
        all
    }
}
