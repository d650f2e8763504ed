//! A run to rows, and rows into the database.

use metier_outcome::Status;
use metier_text::clean;
use sqlx::AnyConnection;

use crate::{Run, Step, database};

/// A run that is larger loses its conversation, and then its last steps.
const MAX_RECORD_BYTES: usize = 4 << 20;
/// What the summary, the indexes and the statistics add to a record.
const OVERHEAD_BYTES: usize = 1024;
/// Old runs are removed about this many times while the journal fills once.
const PRUNINGS: u64 = 32;

pub(crate) struct Row {
    id: String,
    started: i64,
    caller: String,
    kind: &'static str,
    summary: String,
    record: String,
    uses: Vec<Use>,
}

struct Use {
    skill: String,
    /// Calls, `no_result`s, errors, total time, longest time and tokens.
    figures: [u64; 6],
}

fn uses(run: &Run) -> Vec<Use> {
    let all: Vec<_> = run.steps.iter().flat_map(Step::calls).collect();
    let of = |skill: &str| {
        let calls = || all.iter().filter(|call| call.skill == skill && !call.refused);
        let count = |status| calls().filter(|call| call.outcome.status == status).count() as u64;
        let times = || calls().map(|call| call.milliseconds);
        let tokens = run.tokens.total / run.skills.len() as u64;
        let (total, slowest) = (times().sum(), times().max().unwrap_or(0));
        [calls().count() as u64, count(Status::NoResult), count(Status::Error), total, slowest, tokens]
    };
    run.skills.iter().map(|skill| Use { skill: clean(&skill.name).into_owned(), figures: of(&skill.name) }).collect()
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

impl Row {
    pub fn new(run: Run) -> Self {
        let mut run = run.redacted();
        // JSON can't hold a path that is not UTF-8.
        run.files.iter_mut().for_each(|path| *path = path.to_string_lossy().into_owned().into());
        let uses = uses(&run);
        let mut record = to_json(&run);
        while record.len() > MAX_RECORD_BYTES && !(run.steps.is_empty() && run.conversation.is_null()) {
            if run.conversation.take().is_null() {
                run.steps.truncate(run.steps.len() / 2);
            }
            record = to_json(&run);
        }
        Self {
            started: run.started.as_microsecond(),
            caller: clean(run.caller.as_deref().unwrap_or_default()).into_owned(),
            kind: run.kind.as_str(),
            summary: to_json(&run.summary()),
            id: run.id,
            record,
            uses,
        }
    }

    pub fn bytes(&self) -> usize {
        self.record.len() + OVERHEAD_BYTES
    }

    /// Drawn by lot in proportion to size, so that short-lived processes share the work with no counter to agree on.
    fn has_to_prune(&self, max_bytes: u64) -> bool {
        xxhash_rust::xxh3::xxh3_64(self.id.as_bytes()) % (max_bytes / PRUNINGS).max(1) < self.bytes() as u64
    }
}

pub(crate) async fn insert(connection: &mut AnyConnection, rows: &[Row], max_bytes: u64) -> sqlx::Result<()> {
    let mut transaction = database::begin(connection).await?;
    for row in rows {
        sqlx::query("INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING")
            .bind(&row.id)
            .bind(row.started)
            .bind(&row.caller)
            .bind(row.kind)
            .bind(row.bytes() as i64)
            .bind(&row.summary)
            .bind(&row.record)
            .execute(&mut *transaction)
            .await?;
        for used in &row.uses {
            let query =
                sqlx::query("INSERT INTO uses VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING");
            let query = query.bind(row.started).bind(&row.id).bind(&used.skill);
            used.figures
                .iter()
                .fold(query, |query, &figure| query.bind(figure as i64))
                .execute(&mut *transaction)
                .await?;
        }
    }
    transaction.commit().await?;
    if rows.iter().any(|row| row.has_to_prune(max_bytes)) {
        prune(connection, max_bytes).await?;
    }
    Ok(())
}

/// Keeps the newest runs that fit, with room for what arrives before the next pruning.
async fn prune(connection: &mut AnyConnection, max_bytes: u64) -> sqlx::Result<()> {
    let newest_to_go: Option<i64> = sqlx::query_scalar(
        "SELECT started FROM (SELECT started, SUM(bytes) OVER (ORDER BY started DESC) - bytes AS newer FROM runs) AS sized
         WHERE newer > $1 LIMIT 1",
    )
    .bind((max_bytes / 4 * 3) as i64)
    .fetch_optional(&mut *connection)
    .await?;
    let Some(started) = newest_to_go else { return Ok(()) };
    for statement in ["DELETE FROM uses WHERE started <= $1", "DELETE FROM runs WHERE started <= $1"] {
        sqlx::query(statement).bind(started).execute(&mut *connection).await?;
    }
    Ok(())
}
