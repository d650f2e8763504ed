//! Skills hidden from routing. They are kept here so that all who share a journal agree on them.

use jiff::Timestamp;
use metier_text::clean;
use serde::Serialize;

use crate::{Error, Journal};

/// The last time that a skill was hidden or brought back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Visibility {
    pub skill: String,
    pub hidden: bool,
    pub reason: String,
    pub since: Timestamp,
}

impl Journal {
    pub fn hide(&self, skill: &str, reason: &str) -> Result<(), Error> {
        self.set_visibility(skill, true, reason)
    }

    pub fn unhide(&self, skill: &str) -> Result<(), Error> {
        self.set_visibility(skill, false, "")
    }

    /// Every skill that was ever hidden, by name.
    pub fn visibility(&self) -> Result<Vec<Visibility>, Error> {
        let rows: Vec<(String, i64, String, i64)> = self.read(async |connection| {
            sqlx::query_as("SELECT skill, hidden, reason, since FROM visibility ORDER BY skill")
                .fetch_all(connection)
                .await
        })?;
        let visibility = |(skill, hidden, reason, since)| Visibility {
            skill,
            hidden: hidden != 0,
            reason,
            since: Timestamp::from_microsecond(since).unwrap_or_default(),
        };
        Ok(rows.into_iter().map(visibility).collect())
    }

    fn set_visibility(&self, skill: &str, hidden: bool, reason: &str) -> Result<(), Error> {
        self.with(async |connection| {
            let query = sqlx::query(
                "INSERT INTO visibility VALUES ($1, $2, $3, $4)
                 ON CONFLICT (skill) DO UPDATE SET hidden = $2, reason = $3, since = $4",
            );
            let query = query.bind(clean(skill).into_owned()).bind(i64::from(hidden)).bind(clean(reason).into_owned());
            query.bind(Timestamp::now().as_microsecond()).execute(connection).await
        })?;
        self.read_hidden();
        Ok(())
    }
}
