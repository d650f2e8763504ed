use std::sync::Arc;

use metier_search::{Bm25, Document, Index, Query, Scorer, best};
use metier_skill::{Library, Skill};

use crate::{Candidate, Decision, Request, RouteOptions, Signal, Stop};

#[derive(Debug, thiserror::Error)]
pub enum RouteError {
    #[error(transparent)]
    Model(#[from] metier_search::ModelError),
}

/// Routes requests to the skills of one [`Library`]. Threads can share it.
#[derive(Clone, Debug)]
pub struct Router {
    library: Arc<Library>,
    options: RouteOptions,
    index: Arc<Index<3>>,
    scorer: Arc<Scorer<3>>,
}

impl Router {
    /// With a cache, only skills that changed since it was last opened are read: open it again after each change.
    pub fn open(library: Arc<Library>, options: RouteOptions) -> Result<Self, RouteError> {
        let skills = library.skills();
        let keys: Vec<u64> = skills.iter().map(|skill| skill.fingerprint ^ metier_search::key(&skill.name)).collect();
        let cache = options.cache.as_ref().map(|folder| folder.join(format!("{:016x}.index", library.id())));
        let index = Index::open(cache.as_deref(), &keys, |position| {
            let Skill { name, description, triggers, .. } = &*skills[position];
            let about = format!("{description} {} {}", triggers.keywords.join(" "), triggers.examples.join(" "));
            Document::of([name, &about, &skills[position].body().unwrap_or_default()])
        });
        let scorer = index.scorer(Bm25 { k1: 2.0, weights: [3.0, 1.0, 0.15], b: [0.5; 3] });
        Ok(Self { library, options, index: index.into(), scorer: scorer.into() })
    }

    /// The same router with other [hidden](RouteOptions::hidden) skills. It shares the index, so it costs nothing.
    pub fn with_hidden(&self, names: impl IntoIterator<Item = String>) -> Self {
        let mut router = self.clone();
        router.options.hidden = names.into_iter().collect();
        router
    }

    pub fn library(&self) -> &Arc<Library> {
        &self.library
    }

    pub fn options(&self) -> &RouteOptions {
        &self.options
    }

    /// The skills that a model may choose by itself.
    pub(crate) fn offered(&self) -> impl Iterator<Item = &Skill> {
        let skills = self.library.skills().iter().map(|skill| &**skill);
        skills.filter(|skill| skill.explicit_only.is_none() && !self.options.hidden.contains(&skill.name))
    }

    pub fn route(&self, request: &Request) -> Decision {
        let threshold = self.options.threshold;
        let mut decision = Decision { threshold, text: request.text.clone(), ..Decision::default() };
        let (first, rest) = request.text.split_once(char::is_whitespace).unwrap_or((&request.text, ""));
        if let Some(skill) = first.strip_prefix(['/', '$']).and_then(|name| self.library.get(name)) {
            let name = skill.name.clone();
            decision.ranked.push(Candidate { name, score: 1.0, signals: vec![Signal::Called], stopped: None });
            decision.text = rest.to_owned();
        } else {
            decision.ranked = self.search(&request.text, 5);
        }
        for (place, candidate) in decision.ranked.iter_mut().enumerate() {
            if place == 0 && candidate.score >= threshold {
                decision.selected.push(candidate.name.clone());
            } else {
                candidate.stopped = Some(Stop::Threshold { threshold });
                decision.shortlist.push(candidate.name.clone());
            }
        }
        decision
    }

    /// Up to `limit` skills that have something to do with `query`, the best first, whatever the threshold.
    pub fn search(&self, query: &str, limit: usize) -> Vec<Candidate> {
        let scores = self.index.scores(&self.scorer, &Query::of(query));
        let candidate = |(position, score): (usize, f32)| Candidate {
            name: self.library.skills()[position].name.clone(),
            score: score / (score + 0.8),
            ..Candidate::default()
        };
        best(&scores, limit).into_iter().map(candidate).collect()
    }
}
