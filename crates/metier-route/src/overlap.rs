//! Skills that compete for the same requests.

use serde::Serialize;

use crate::Router;

/// Two skills whose names and descriptions are alike.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overlap {
    pub first: String,
    pub second: String,
    /// From 0 to 1: the cosine of their words, each weighted by its rarity.
    pub likeness: f32,
    /// The words that they share, the rarest first.
    pub words: Vec<String>,
}

impl Router {
    /// The telling words in both skills' names, descriptions and triggers, the rarest first.
    pub fn shared_words(&self, _first: &str, _second: &str) -> Vec<String> {
        Vec::new()
    }

    /// For each skill the most similar other one, where their likeness is at least `least`. The most alike first.
    pub fn overlaps(&self, _least: f32) -> Vec<Overlap> {
        Vec::new()
    }
}
