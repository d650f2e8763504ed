//! How close in meaning a request is to each skill.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use metier_search::{Embedder, ModelError, Vectors, key};
use metier_skill::{Library, Skill};

use crate::{MissingVectors, profile};

const REQUEST_TOKENS: usize = 128;
const SUMMARY_CHARACTERS: usize = 1200;
const MAX_SENTENCES: usize = 8;
const MAX_EXAMPLES: usize = 32;

#[derive(Debug)]
pub(crate) struct Semantic {
    embedder: Embedder,
    library: Arc<Library>,
    cache: Option<PathBuf>,
    keys: Vec<u64>,
    /// Where each skill's keys start, and last where they all end.
    starts: Vec<usize>,
    vectors: RwLock<Vectors>,
}

/// A summary of the skill, then its sentences and examples one by one: a request is usually about one of them.
fn texts(skill: &Skill) -> Vec<String> {
    let sentences = profile::clauses(skill).positive;
    let summary = format!("{}: {}", skill.name.replace(['-', '_'], " "), sentences.join(". "));
    let examples = skill.triggers.examples.iter().take(MAX_EXAMPLES).map(String::as_str);
    let pieces = std::iter::once(&*summary).chain(sentences.into_iter().take(MAX_SENTENCES)).chain(examples);
    pieces.map(|text| text.chars().take(SUMMARY_CHARACTERS).collect()).collect()
}

impl Semantic {
    pub fn open(
        folder: &Path,
        library: &Arc<Library>,
        cache: Option<PathBuf>,
        missing: &MissingVectors,
    ) -> Result<Arc<Self>, ModelError> {
        let embedder = Embedder::open(folder)?;
        let (mut keys, mut starts) = (Vec::new(), vec![0]);
        for skill in library.skills() {
            keys.extend(texts(skill).iter().map(key));
            starts.push(keys.len());
        }
        let vectors = Vectors::open(cache.as_deref(), &embedder, &keys);
        let is_whole = vectors.missing() == 0;
        let semantic =
            Arc::new(Self { embedder, library: library.clone(), cache, keys, starts, vectors: vectors.into() });
        match missing {
            MissingVectors::Compute(progress) if !is_whole => semantic.complete(|done, total| {
                progress(done, total);
                true
            }),
            MissingVectors::InBackground if !is_whole => semantic.clone().complete_in_background(),
            _ => {}
        }
        Ok(semantic)
    }

    fn complete(&self, progress: impl FnMut(usize, usize) -> bool) {
        let text = |position: usize| {
            let skill = self.starts.partition_point(|&start| start <= position) - 1;
            texts(&self.library.skills()[skill]).swap_remove(position - self.starts[skill])
        };
        let vectors = Vectors::complete(self.cache.as_deref(), &self.embedder, &self.keys, text, progress);
        *self.vectors.write().unwrap_or_else(PoisonError::into_inner) = vectors;
    }

    /// It stops once its router is gone, and the next router goes on from what it saved.
    fn complete_in_background(self: Arc<Self>) {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        std::thread::spawn(move || {
            let _turn = ONE_AT_A_TIME.lock();
            // A pool of its own leaves the other cores, and the shared pool, to requests and reloads.
            if let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(1).build() {
                pool.install(|| self.complete(|_, _| Arc::strong_count(&self) > 1));
            }
        });
    }

    /// For each skill, the mean of its summary's cosine and its closest piece's; `None` while it lacks a vector.
    pub fn similarities(&self, request: &str) -> Vec<Option<f32>> {
        let vectors = self.vectors.read().unwrap_or_else(PoisonError::into_inner);
        if vectors.missing() == self.keys.len() {
            return Vec::new();
        }
        let cosines = vectors.similarities(&self.embedder.embed_start(request, REQUEST_TOKENS));
        let similarity = |bounds: &[usize]| {
            let (summary, pieces) = cosines[bounds[0]..bounds[1]].split_first()?;
            let closest = pieces.iter().copied().reduce(f32::max).unwrap_or(*summary);
            (bounds[0]..bounds[1]).all(|position| vectors.has(position)).then(|| summary.midpoint(closest))
        };
        self.starts.windows(2).map(similarity).collect()
    }
}
