//! Every fitted number. Evidence is added in log-odds: 0 is a confidence of one half.

use metier_search::Bm25;

use crate::profile::FIELDS;

/// Name, description, examples, body, and negative clauses, which never count for a skill.
pub(crate) const BM25: Bm25<FIELDS> =
    Bm25 { k1: 1.6, weights: [2.5, 1.0, 0.45, 0.2, 0.0], b: [0.5, 0.2, 0.6, 0.6, 0.0] };

// What a term weighs, beside an English word.
pub(crate) const PHRASE: f32 = 0.6;
pub(crate) const PAIR: f32 = 0.7;
pub(crate) const CHARACTER: f32 = 0.12;
pub(crate) const SYNONYM: f32 = 0.5;
pub(crate) const TRANSLATION: f32 = 1.0;
pub(crate) const EXTENSION: f32 = 0.6;
pub(crate) const PASTED: f32 = 0.5;
pub(crate) const PASTED_WORDS: f32 = 15.0;

/// From 1 for a term of one skill towards 0 for a term of all.
pub(crate) fn rarity(skills_with_it: usize, skills: usize) -> f32 {
    let all = skills as f32 + 20.0;
    ((all / (skills_with_it as f32 + 0.5).max(1.0)).ln() / all.ln()).powf(0.8)
}

/// The weights of a logistic regression on whether a request's best skill is right or no skill fits.
pub(crate) struct Model {
    base: f32,
    words: f32,
    similarity: f32,
    /// The request has a word of the skill's name that is no everyday word.
    product: f32,
    /// The share of the request's proper names that the skill never mentions.
    unknown_names: f32,
    /// The longer the request, the longer the skill and the larger the library, the more matches are chance.
    request_size: f32,
    skill_size: f32,
    library_size: f32,
}

const LEXICAL: Model =
    Model { base: -2.6, words: 11.5, similarity: 0.0, product: 1.5, unknown_names: 2.8, request_size: 1.7, skill_size: 0.4, library_size: 0.7 };
const HYBRID: Model =
    Model { base: -20.0, words: 9.5, similarity: 28.0, product: 1.5, unknown_names: 2.8, request_size: 1.5, skill_size: 0.35, library_size: 0.8 };

impl Model {
    pub fn of(has_similarity: bool) -> &'static Self {
        if has_similarity { &HYBRID } else { &LEXICAL }
    }

    /// The part of the log-odds that differs between skills.
    pub fn for_skill(&self, words: f32, similarity: f32, log_length: f32) -> f32 {
        self.words * words.sqrt() + self.similarity * similarity - self.skill_size * log_length
    }

    pub fn for_names(&self, has_product: bool, unknown_names: f32) -> f32 {
        self.product * f32::from(has_product) - self.unknown_names * unknown_names
    }

    pub fn for_request(&self, mass: f32, skills: usize) -> f32 {
        self.base - self.request_size * (mass + 0.5).ln() - self.library_size * (skills.clamp(10, 1000) as f32).ln()
    }
}

/// The two models' cosines as one, on the multilingual model's scale.
pub(crate) fn blend(any: f32, english: f32) -> f32 {
    0.5 * any + 0.5 * english + 0.14
}

pub(crate) fn log_length(words: u32) -> f32 {
    (words as f32 + 30.0).ln()
}

/// What a declared trigger adds. It also lifts a skill to [`TRIGGERED`].
pub(crate) const KEYWORD: f32 = 2.0;
pub(crate) const NAMED: f32 = 3.0;
pub(crate) const CONTENT: f32 = 2.0;
pub(crate) const TRIGGERED: f32 = 1.0;
/// What a negative clause takes away where it fits in part, for each unit of its strength.
pub(crate) const NEGATIVE: f32 = 14.0;
/// The most that is left where it fits in full.
pub(crate) const VETOED: f32 = -4.0;
/// Skills this close are tied, and `priority` decides.
pub(crate) const TIE: f32 = 0.5;
/// How much better than the skills already chosen another must fit a part of the request.
pub(crate) const PART_LEAD: f32 = 3.0;
/// The least confidence on the shortlist.
pub(crate) const SHORTLIST: f32 = 0.02;

/// Among the keywords of a large library, a long request always has one. There a keyword only adds.
pub(crate) fn keyword_decides(mass: f32, skills: usize) -> bool {
    skills <= 100 || mass <= 4.0
}

pub(crate) fn confidence(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
