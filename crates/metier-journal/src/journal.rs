//! The handle, its queue, and the thread that carries it through an outage.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock, PoisonError, Weak};
use std::time::Duration;

use serde::Serialize;
use sqlx::AnyConnection;

use crate::database::Database;
use crate::write::{self, Row};
use crate::{Error, Location, Run};

/// How often a database that is away is tried, and hidden skills are read again.
const TICK: Duration = Duration::from_secs(1);
const BATCH_ROWS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Beyond it the oldest runs are removed.
    pub stored_bytes: u64,
    /// Beyond it, during an outage, new runs are lost and counted.
    pub queued_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { stored_bytes: 256 << 20, queued_bytes: 64 << 20 }
    }
}

/// What has become of the runs given to one [`Journal`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Health {
    pub written: u64,
    pub queued: u64,
    pub lost: u64,
    /// Why the database is away, while it is.
    pub outage: Option<String>,
}

/// A handle to the record of runs. Clones share one connection and one queue.
#[derive(Clone)]
pub struct Journal(Arc<Shared>);

struct Shared {
    location: Location,
    limits: Limits,
    database: Mutex<Database>,
    state: Mutex<State>,
    keeper: Once,
    hidden_is_known: OnceLock<()>,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Row>,
    queued_bytes: usize,
    outage: Option<Error>,
    health: Health,
    hidden: Arc<BTreeSet<String>>,
    watches_hidden: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Journal {
    /// Touches nothing yet: the database is opened, created and migrated when it is first used.
    pub fn new(location: Location, limits: Limits) -> Self {
        let database = Mutex::new(Database::new(location.clone()));
        let (keeper, hidden_is_known) = (Once::new(), OnceLock::new());
        Self(Arc::new(Shared { location, limits, database, state: Mutex::default(), keeper, hidden_is_known }))
    }

    pub fn location(&self) -> &Location {
        &self.0.location
    }

    /// Stores a run, with its credentials masked. An error means that it waits in the queue or, past the bound, is lost.
    pub fn record(&self, run: Run) -> Result<(), Error> {
        let row = Row::new(run);
        let mut state = lock(&self.0.state);
        if state.outage.is_some() && state.queued_bytes + row.bytes() > self.0.limits.queued_bytes {
            state.health.lost += 1;
        } else {
            state.queued_bytes += row.bytes();
            state.health.queued += 1;
            state.queue.push_back(row);
        }
        let outage = state.outage.clone();
        drop(state);
        outage.map_or_else(|| self.write_batch(false), Err).inspect_err(|_| self.start_keeper())
    }

    /// Writes all that is queued. A server calls it before it exits.
    pub fn flush(&self) -> Result<(), Error> {
        while self.health().queued > 0 {
            self.write_batch(true)?;
        }
        Ok(())
    }

    pub fn health(&self) -> Health {
        let state = lock(&self.0.state);
        Health { outage: state.outage.as_ref().map(Error::to_string), ..state.health.clone() }
    }

    /// The names of the skills that are hidden from routing, at most a second old. Only the first call waits.
    pub fn hidden(&self) -> Arc<BTreeSet<String>> {
        self.0.hidden_is_known.get_or_init(|| {
            lock(&self.0.state).watches_hidden = true;
            // On a thread of its own, so that async code may call this.
            std::thread::scope(|scope| drop(scope.spawn(|| self.read_hidden())));
            self.start_keeper();
        });
        lock(&self.0.state).hidden.clone()
    }

    pub(crate) fn read_hidden(&self) {
        if let Ok(all) = self.visibility() {
            let hidden = all.into_iter().filter(|skill| skill.hidden).map(|skill| skill.skill).collect();
            lock(&self.0.state).hidden = Arc::new(hidden);
        }
    }

    /// Reading creates no file: where there is none, there is nothing.
    pub(crate) fn read<T: Default>(
        &self,
        query: impl AsyncFn(&mut AnyConnection) -> sqlx::Result<T>,
    ) -> Result<T, Error> {
        match &self.0.location {
            Location::Sqlite(path) if !path.exists() => Ok(T::default()),
            _ => self.with(query),
        }
    }

    pub(crate) fn with<T>(&self, work: impl AsyncFn(&mut AnyConnection) -> sqlx::Result<T>) -> Result<T, Error> {
        lock(&self.0.database).with(work)
    }

    /// Whoever holds the connection writes for all who wait, so a busy server commits many runs at once.
    fn write_batch(&self, despite_outage: bool) -> Result<(), Error> {
        let mut database = lock(&self.0.database);
        let mut state = lock(&self.0.state);
        if let Some(outage) = state.outage.clone().filter(|_| !despite_outage) {
            return Err(outage);
        }
        let count = state.queue.len().min(if despite_outage { BATCH_ROWS } else { usize::MAX });
        let rows: Vec<Row> = state.queue.drain(..count).collect();
        drop(state);
        if rows.is_empty() {
            return Ok(());
        }
        let result =
            database.with(async |connection| write::insert(connection, &rows, self.0.limits.stored_bytes).await);
        let mut state = lock(&self.0.state);
        match &result {
            Ok(()) => {
                state.queued_bytes -= rows.iter().map(Row::bytes).sum::<usize>();
                state.health.queued -= rows.len() as u64;
                state.health.written += rows.len() as u64;
                if state.queue.len() < BATCH_ROWS && state.outage.take().is_some() {
                    tracing::info!(lost = state.health.lost, "the journal is back");
                }
            }
            Err(error) => {
                rows.into_iter().rev().for_each(|row| state.queue.push_front(row));
                if state.outage.replace(error.clone()).is_none() {
                    tracing::warn!("{error}; runs wait in a queue");
                }
            }
        }
        result
    }

    fn start_keeper(&self) {
        let shared = Arc::downgrade(&self.0);
        self.0
            .keeper
            .call_once(|| drop(std::thread::Builder::new().name("journal".into()).spawn(move || keep(&shared))));
    }
}

fn keep(shared: &Weak<Shared>) {
    loop {
        std::thread::sleep(TICK);
        let Some(journal) = shared.upgrade().map(Journal) else { return };
        if journal.flush().is_ok() && lock(&journal.0.state).watches_hidden {
            journal.read_hidden();
        }
    }
}
