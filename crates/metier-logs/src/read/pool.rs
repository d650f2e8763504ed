//! Threads that return results in the order of their jobs, and take no more than a few ahead.
//!
//! A work-stealing pool would spin while the reader reads, and start its threads for the smallest log.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::Scope;

/// One thread reads, and can't feed more than this many.
const MOST_THREADS: usize = 8;
const JOBS_A_THREAD: usize = 2;

pub struct Pool<'scope, 'env, J, R, F> {
    scope: &'scope Scope<'scope, 'env>,
    work: &'env F,
    workers: Vec<(Sender<J>, Receiver<R>)>,
    threads: Option<usize>,
    /// The worker of each job under way, the oldest first.
    pending: VecDeque<usize>,
}

impl<'scope, 'env, J: Send + 'scope, R: Send + 'scope, F: Fn(J) -> R + Sync> Pool<'scope, 'env, J, R, F> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, work: &'env F) -> Self {
        Self { scope, work, workers: Vec::new(), threads: None, pending: VecDeque::new() }
    }

    /// Starts a job, and waits for the oldest result if enough are under way. A small job is done on the spot, if
    /// that keeps the order.
    pub fn push(&mut self, job: J, is_small: bool) -> Option<R> {
        if is_small && self.pending.is_empty() {
            return Some((self.work)(job));
        }
        let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let threads = *self.threads.get_or_insert_with(cores);
        let worker = self.pending.back().map_or(0, |last| (last + 1) % threads);
        if worker == self.workers.len() {
            let ((give, jobs), (deliver, results), work) = (channel(), channel(), self.work);
            self.scope.spawn(move || jobs.iter().try_for_each(|job| deliver.send(work(job))).is_ok());
            self.workers.push((give, results));
        }
        // A worker is gone only if it panicked, which the scope passes on.
        self.workers[worker].0.send(job).ok()?;
        self.pending.push_back(worker);
        (self.pending.len() > threads * JOBS_A_THREAD).then(|| self.pop()).flatten()
    }

    /// The oldest result.
    pub fn pop(&mut self) -> Option<R> {
        self.workers[self.pending.pop_front()?].1.recv().ok()
    }
}
