//! Finds the skills worth a close look, and weighs the evidence for each.

use metier_search::{Term, best};
use metier_skill::Skill;

use crate::features::Kind;
use crate::negative::{self, Objection};
use crate::profile::{self, BODY, FIELDS, NAME, NEGATIVE};
use crate::query::{Query, QueryTerm};
use crate::router::Core;
use crate::weights::{self, Model};
use crate::{Candidate, Signal, Stop, vocabulary};

/// How many skills with one trigger are looked at: the best by their words.
const MAX_TRIGGERED: usize = 16;
const FIELD_NAMES: [&str; NEGATIVE] = ["name", "description", "examples", "body"];
const WORDS_SHOWN: usize = 6;

/// What is known of a request beside its words.
#[derive(Debug, Default)]
pub(crate) struct Evidence {
    /// Empty with no embeddings.
    pub similarities: Vec<Option<f32>>,
    pub content: Vec<(usize, Signal)>,
}

impl Evidence {
    fn similarity(&self, position: usize) -> Option<f32> {
        self.similarities.get(position).copied().flatten()
    }
}

/// One skill weighed against one query.
#[derive(Clone, Debug)]
pub(crate) struct Assessment {
    pub position: usize,
    pub log_odds: f32,
    /// What held it back, and its log-odds without that.
    pub held_back: Option<(Stop, f32)>,
    /// The skill's counts for each term of the query.
    pub counts: Vec<[u8; FIELDS]>,
    pub signals: Vec<Signal>,
    /// Whether anything at all speaks for it.
    pub is_related: bool,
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
        let mut scores = self.index.sums(&self.scorer, query.terms.iter().map(|term| (term.term, term.weight)));
        let offsets = [false, true].map(|semantic| Model::of(semantic).for_request(query.mass, self.index.len()));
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
        triggered.extend(evidence.content.iter().map(|&(position, _)| position).chain(self.named(query)));
        triggered.sort_unstable_by(|&a, &b| scores[b].total_cmp(&scores[a]).then(a.cmp(&b)));
        triggered.dedup();
        triggered.retain(|position| wanted(*position) && !found.contains(position));
        found.extend(triggered.into_iter().take(MAX_TRIGGERED));
        found
    }

    /// Skills whose name the request spells out. A plain word counts only as "/word" or "word skill".
    fn named(&self, query: &Query) -> Vec<usize> {
        let is_apart = |c: char| !c.is_ascii_alphanumeric() && !"-_/.".contains(c);
        let words: Vec<&str> = query.own_words().split(is_apart).filter(|word| !word.is_empty()).collect();
        let names = words.iter().enumerate().filter(|&(place, word)| {
            let is_skill = |next: &&str| next.trim_end_matches('.').eq_ignore_ascii_case("skill");
            word.contains(['-', '_']) || word.starts_with('/') || words.get(place + 1).is_some_and(is_skill)
        });
        names
            .filter_map(|(_, name)| self.library.position(name.trim_start_matches('/').trim_end_matches('.')))
            .collect()
    }

    /// The skills at `positions`, the best first.
    pub fn assess(&self, query: &Query, evidence: &Evidence, positions: &[usize]) -> Vec<Assessment> {
        let mut counts = vec![Vec::with_capacity(query.terms.len()); positions.len()];
        for term in &query.terms {
            counts.iter_mut().zip(self.index.counts(term.term, positions)).for_each(|(all, these)| all.push(these));
        }
        let named = self.named(query);
        let assess =
            |(&position, counts)| self.assess_one(query, evidence, position, counts, named.contains(&position));
        let mut all: Vec<Assessment> = positions.iter().zip(counts).map(assess).collect();
        all.sort_by(|a, b| b.is_related.cmp(&a.is_related).then(b.log_odds.total_cmp(&a.log_odds)));
        all
    }

    fn assess_one(
        &self,
        query: &Query,
        evidence: &Evidence,
        position: usize,
        counts: Vec<[u8; FIELDS]>,
        is_named: bool,
    ) -> Assessment {
        let skill = self.skill(position);
        let present = query.terms.iter().zip(&counts).filter(|(_, counts)| **counts != [0; FIELDS]);
        let words: f32 = present.map(|(term, counts)| term.weight * self.scorer.presence(position, *counts)).sum();
        let similarity = evidence.similarity(position);
        let model = Model::of(similarity.is_some());
        let mut log_odds = model.for_skill(words, similarity.unwrap_or(0.0), self.log_lengths[position])
            + model.for_request(query.mass, self.index.len());

        let terms = || query.terms.iter().zip(&counts);
        let names = terms().filter(|(term, _)| term.is_proper_name);
        let unknown = names.clone().filter(|(_, counts)| counts[..NEGATIVE] == [0; NEGATIVE]).count();
        let unknown_names = unknown as f32 / (names.count() + 1) as f32;
        let is_product = |term: &QueryTerm| {
            term.kind == Kind::Word && query.text[term.span.clone()].is_ascii() && !vocabulary::is_ordinary(term.term)
        };
        let has_product = terms().any(|(term, counts)| counts[NAME] > 0 && is_product(term));
        log_odds += model.for_names(has_product, unknown_names);

        let keywords: Vec<Signal> = keywords(skill, query).collect();
        let content = evidence.content.iter().filter(|(skill, _)| *skill == position).map(|(_, signal)| signal.clone());
        let content: Vec<Signal> = content.collect();
        let bonus = f32::from(is_named) * weights::NAMED
            + (keywords.len() as f32).sqrt() * weights::KEYWORD
            + (content.len() as f32).sqrt() * weights::CONTENT;
        log_odds += bonus;
        if is_named || !content.is_empty() || !keywords.is_empty() && weights::keyword_decides(query.mass, self.index.len()) {
            // The small slope keeps the order among skills that are lifted.
            log_odds = log_odds.max(weights::TRIGGERED + log_odds.max(-16.0) / 20.0);
        }
        let mut signals: Vec<Signal> =
            is_named.then_some(Signal::Named).into_iter().chain(keywords).chain(content).collect();
        signals.extend(similarity.map(|similarity| Signal::Meaning { similarity }));

        let counts_of = |term| self.index.counts(term, &[position]).next().unwrap_or_default();
        let before = log_odds;
        let stop = if let Some(word) = negative::denial(query, counts_of) {
            log_odds = vetoed(log_odds);
            Some(Stop::Denied { word })
        } else {
            let objection = negative::objection(skill, query, &counts, counts_of).filter(|_| !is_named);
            objection.map(|Objection { clause, strength, is_veto }| {
                log_odds = if is_veto { vetoed(log_odds) } else { log_odds - weights::NEGATIVE * strength };
                Stop::Negative { clause }
            })
        };
        let is_related = words > 0.0 || !signals.is_empty();
        Assessment { position, log_odds, held_back: stop.map(|stop| (stop, before)), counts, signals, is_related }
    }

    /// With the words that counted, each under the weightiest field that has it.
    pub fn candidate(&self, query: &Query, assessment: &Assessment) -> Candidate {
        let Assessment { position, counts, .. } = assessment;
        let mut signals = assessment.signals.clone();
        let mut shown: Vec<String> = Vec::new();
        for (field, name) in FIELD_NAMES.into_iter().enumerate() {
            let found = query.terms.iter().zip(counts).filter(|(_, it)| it.iter().position(|&n| n > 0) == Some(field));
            let weighted = found.map(|(term, counts)| (term, term.weight * self.scorer.presence(*position, *counts)));
            let mut words = query.words(weighted, WORDS_SHOWN);
            words.retain(|word| !shown.contains(word));
            shown.extend(words.iter().cloned());
            signals.extend((!words.is_empty()).then(|| Signal::Words { field: name.to_owned(), words }));
        }
        Candidate { name: self.skill(*position).name.clone(), score: assessment.confidence(), signals, stopped: None }
    }

    /// The request's own words that the skill's name, description and examples lack.
    pub fn missing_words(query: &Query, assessment: &Assessment, limit: usize) -> Vec<String> {
        let terms = || query.terms.iter().zip(&assessment.counts);
        let known = terms().filter(|(term, counts)| term.kind == Kind::Word && counts[..BODY] != [0; BODY]);
        let known: Vec<_> = known.map(|(term, _)| &term.span).collect();
        let missing = terms().map(|(term, _)| term).filter(|term| {
            let is_known = known.iter().any(|span| span.start < term.span.end && term.span.start < span.end);
            term.is_own && term.kind == Kind::Word && !is_known && vocabulary::weight(term.term) > 0.25
        });
        query.words(missing.map(|term| (term, term.weight)), limit)
    }
}

impl Assessment {
    pub fn confidence(&self) -> f32 {
        if self.is_related { weights::confidence(self.log_odds) } else { 0.0 }
    }
}

fn vetoed(log_odds: f32) -> f32 {
    (log_odds - 1.0).min(weights::VETOED + log_odds.min(20.0) / 100.0)
}

/// The skill's keywords that stand in the user's own words, whole and in order.
fn keywords(skill: &Skill, query: &Query) -> impl Iterator<Item = Signal> {
    let stands_in_query = |keyword: &&String| {
        let wanted = vocabulary::units(keyword);
        let symbols = keyword.trim_start_matches(|c: char| c != '+' && c != '#');
        let is_it = |run: &[metier_search::Token]| run.iter().map(|unit| unit.term).eq(wanted.iter().copied());
        // Tokens have no symbols, so `C++` would match any `c`.
        let has_symbols = symbols.is_empty() || query.own_words().to_lowercase().contains(&keyword.to_lowercase());
        !wanted.is_empty() && has_symbols && query.units.windows(wanted.len()).any(is_it)
    };
    skill.triggers.keywords.iter().filter(stands_in_query).map(|keyword| Signal::Keyword { keyword: keyword.clone() })
}
