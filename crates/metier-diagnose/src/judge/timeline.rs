//! What a run survived.

use metier_logs::Level;

use crate::read::stream::{Course, Incident, Moment, Stream};
use crate::rules::format::Mark;

/// A moment in one of a run's streams.
#[derive(Clone, Copy)]
pub struct Point<'s> {
    pub stream: &'s Stream,
    pub at: Moment,
}

impl Point<'_> {
    /// False where the logs don't say.
    pub fn is_after(self, other: Self) -> bool {
        if std::ptr::eq(self.stream, other.stream) {
            return self.at.line > other.at.line;
        }
        self.at.time.zip(other.at.time).is_some_and(|(mine, theirs)| mine >= theirs)
    }

    /// For sorting. A file with no times is a program's output, which tells how it ended.
    pub fn order(self) -> (i64, u64) {
        (self.at.time.unwrap_or(if self.stream.period.is_some() { i64::MIN } else { i64::MAX }), self.at.line)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// Nothing shows that the run got over it.
    Live,
    /// Its piece of work was tried again with success.
    Retried,
    /// A failure after which other work finished, in a log that doesn't show the end.
    Doubtful,
    Survived,
    /// It came from shutting down, or is no error.
    Harmless,
}

pub struct Timeline<'s> {
    streams: Vec<&'s Stream>,
    began: Option<Point<'s>>,
    finished: Option<Point<'s>>,
    succeeded: Option<Point<'s>>,
    stopping: Option<Point<'s>>,
    /// In the log that shows the run's start.
    stopping_of_main: Option<Point<'s>>,
}

impl<'s> Timeline<'s> {
    pub fn new(streams: &[&'s Stream]) -> Self {
        let last = |mark: fn(&Course) -> Option<Moment>| {
            let points = streams.iter().filter_map(|&stream| Some(Point { stream, at: mark(&stream.course)? }));
            points.max_by_key(|point| point.order())
        };
        Self {
            streams: streams.to_vec(),
            began: last(|course| course.began),
            finished: last(|course| course.finished),
            succeeded: last(|course| course.succeeded),
            stopping: last(|course| course.stopping),
            stopping_of_main: streams
                .iter()
                .rfind(|stream| stream.started)
                .and_then(|&stream| Some(Point { stream, at: stream.course.stopping? })),
        }
    }

    fn has_open_work(&self) -> bool {
        self.began.is_some_and(|began| self.finished.is_none_or(|finished| !finished.is_after(began)))
    }

    /// Whether the logs show the run's end, with no work left open.
    pub fn ended_in_order(&self) -> bool {
        self.succeeded.is_some() || (self.stopping.is_some() && !self.has_open_work())
    }

    /// Whether a log that shows the run's start stops in the middle of its work.
    pub fn breaks_off(&self) -> bool {
        self.began.is_some_and(|began| began.stream.started) && self.has_open_work() && self.succeeded.is_none()
    }

    pub fn fate(&self, stream: &'s Stream, incident: &Incident) -> Fate {
        let point = Point { stream, at: incident.at() };
        let follows = |mark: Option<Point>| mark.is_some_and(|mark| mark.is_after(point));
        let went_on = follows(self.finished);
        let went_on_anew = went_on && (self.began.is_none() || follows(self.began));
        let is_shutting_down = stream.course.stopping.is_some_and(|stopping| point.at.line > stopping.line);
        let succeeded = follows(self.succeeded) || self.succeeded.is_some_and(|succeeded| !point.is_after(succeeded));
        // One of the run's other processes may die without ending it.
        let is_helper = !stream.started && self.streams.iter().any(|main| main.started);
        let is_late = self.stopping_of_main.is_some_and(|stopping| point.is_after(stopping)) && self.ended_in_order();
        let is_retried = |key| self.streams.iter().any(|stream| stream.retried.get(&key) == Some(&true));
        match incident.gravity {
            Some(Mark::Fatal) if is_helper && (went_on || self.succeeded.is_some()) => Fate::Survived,
            Some(Mark::Fatal | Mark::Suspect) | None if is_helper && is_late => Fate::Harmless,
            Some(Mark::Fatal) => Fate::Live,
            Some(Mark::Failed) if went_on_anew && self.ended_in_order() => Fate::Survived,
            Some(Mark::Failed) if went_on_anew => Fate::Doubtful,
            Some(Mark::Failed) => Fate::Live,
            Some(Mark::Raised) if went_on || succeeded => Fate::Survived,
            Some(Mark::Raised) => Fate::Live,
            _ if is_shutting_down => Fate::Harmless,
            _ if went_on || succeeded => Fate::Survived,
            _ if incident.work.is_some_and(is_retried) => Fate::Retried,
            _ if !is_loud(incident) && self.finished.is_some() && self.ended_in_order() => Fate::Harmless,
            _ => Fate::Live,
        }
    }
}

/// Whether the logger called it trouble, which a program's own output is not.
fn is_loud(incident: &Incident) -> bool {
    incident.gravity == Some(Mark::Lost) || incident.level >= Some(Level::Warn)
}
