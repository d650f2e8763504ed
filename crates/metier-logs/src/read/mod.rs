//! Sources to chunks of text, handed to all cores and collected in order.

mod blocks;
mod jvm;
mod pool;
mod source;
mod tidy;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8};
pub use source::Source;

use crate::record::{Record, Records, Routine, Skip};
use crate::time::{Calendar, Day, Stamp};
use crate::{Error, Level, Prefilter, Time, TimeRange};
use blocks::Blocks;
use pool::Pool;
use source::Stream;

/// Dates are settled from this many lines at each end of a file.
const SAMPLED_LINES: usize = 200;

/// One stream of text: a file, or a member of an archive.
#[derive(Debug)]
pub struct LogFile {
    /// Its path; for a member, the archive's path and then its own.
    pub name: String,
    /// Its place among the files of the scan.
    pub index: usize,
    /// The lines in the files before it.
    pub(crate) lines_before: u64,
    pub(crate) calendar: Calendar,
    /// Whether its lines state their level, as a rule.
    pub(crate) has_levels: bool,
    /// For text that is not UTF-8, decided where that first shows.
    encoding: OnceLock<&'static Encoding>,
}

/// Whole records from one file.
#[derive(Debug)]
pub struct Chunk<'a> {
    pub file: Arc<LogFile>,
    /// The number of its first line, from 1.
    pub first_line: u64,
    pub text: &'a str,
    pub(crate) range: &'a TimeRange,
}

impl Chunk<'_> {
    /// The records in the scan's time range.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        Records::new(self, Skip::None)
    }

    /// Those of [`Self::records`] that hold one of the literals. The others are never parsed.
    pub fn records_with<'a>(&'a self, literals: &'a Prefilter) -> impl Iterator<Item = Record<'a>> {
        Records::new(self, Skip::AllBut(literals.positions(self.text).into_iter()))
    }

    /// For a caller that picks lines itself: gives the record around each of rising offsets in the text, once.
    pub fn records_at<'a>(&'a self) -> impl FnMut(usize) -> Option<Record<'a>> {
        let mut records = Records::new(self, Skip::None);
        move |offset| records.around(offset)
    }

    /// The time that `line` states, if it is in the scan's time range.
    pub fn time_of(&self, line: &str) -> Option<Time> {
        let record = Record::of_line(&self.file, 0, line);
        record.time().filter(|_| record.is_in(self.range))
    }

    /// At least the records that are more than one INFO or DEBUG line and hold one of the literals.
    pub(crate) fn unusual_records<'a>(&'a self, literals: &'a Prefilter) -> impl Iterator<Item = Record<'a>> {
        Records::new(
            self,
            Routine::learn(self.text)
                .map_or_else(|| Skip::AllBut(literals.positions(self.text).into_iter()), Skip::Routine),
        )
    }

    /// The time of the last record that has one, among the last few lines.
    pub fn last_time(&self) -> Option<Time> {
        self.text.rsplit('\n').take(SAMPLED_LINES).find_map(|line| Record::of_line(&self.file, 0, line).time())
    }

    /// Every line, whatever its time, with its number.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &str)> {
        let ends = memchr::memchr_iter(b'\n', self.text.as_bytes());
        let unended = (!self.text.is_empty() && !self.text.ends_with('\n')).then_some(self.text.len());
        let mut start = 0;
        (self.first_line..)
            .zip(ends.chain(unended).map(move |end| &self.text[std::mem::replace(&mut start, end + 1)..end]))
    }
}

/// What a scan read.
#[derive(Debug, Default)]
pub struct Summary {
    pub files: Vec<Arc<LogFile>>,
    pub lines: u64,
    /// After unpacking.
    pub bytes: u64,
    /// What was skipped or cut short.
    pub warnings: Vec<String>,
    /// What was assumed about dates. It matters where times are shown or compared.
    pub date_warnings: Vec<String>,
}

struct Job {
    file: Arc<LogFile>,
    first_line: u64,
    bytes: Vec<u8>,
}

/// Calls `map` on every chunk of `sources`, on all cores, and `merge` with each result, on this thread and in order.
/// Memory holds a few chunks for each core, whatever the size of the input.
pub fn scan<T: Send>(
    sources: &[Source],
    range: &TimeRange,
    map: impl Fn(&Chunk) -> T + Sync,
    mut merge: impl FnMut(&Arc<LogFile>, T),
) -> Result<Summary, Error> {
    let work = |job: Job| {
        let mut text = job.file.decode(&job.bytes);
        // Logs that were pasted from a ticket or a chat have these.
        if memchr::memmem::find(text.as_bytes(), "\u{a0}".as_bytes()).is_some() {
            text = text.replace('\u{a0}', " ").into();
        }
        let result = map(&Chunk { file: job.file.clone(), first_line: job.first_line, text: &text, range });
        (job, result)
    };
    std::thread::scope(|scope| {
        let mut summary = Summary::default();
        let mut pool = Pool::new(scope, &work);
        let mut collect = |(job, result): (Job, T)| {
            merge(&job.file, result);
            job.bytes
        };
        let mut spare = Vec::new();
        let skipped = source::open_all(sources, &mut |stream: Stream| {
            let mut blocks = Blocks::open(stream.reader, stream.name)?;
            let mut file = None::<Arc<LogFile>>;
            let mut first_line = 1;
            while let Some(bytes) = blocks.next(std::mem::take(&mut spare)) {
                let file = file.get_or_insert_with(|| {
                    let file = Arc::new(LogFile::new(stream.name, &summary, &bytes, stream.tail, stream.modified));
                    summary.note(&file, range);
                    file
                });
                let lines = memchr::memchr_iter(b'\n', &bytes).count() as u64 + u64::from(!bytes.ends_with(b"\n"));
                summary.lines += lines;
                summary.bytes += bytes.len() as u64;
                let is_all = first_line == 1 && blocks.is_done();
                let done = pool.push(Job { file: file.clone(), first_line, bytes }, is_all);
                spare = done.map(&mut collect).unwrap_or_default();
                first_line += lines;
            }
            summary.warnings.extend(blocks.finish()?);
            Ok(())
        })?;
        std::iter::from_fn(|| pool.pop()).for_each(|done| drop(collect(done)));
        summary.warnings.extend(skipped);
        for warnings in [&mut summary.warnings, &mut summary.date_warnings] {
            if warnings.len() > 4 {
                let more = warnings.drain(3..).count();
                warnings.push(format!("and the like in {more} more files"));
            }
        }
        Ok(summary)
    })
}

impl Summary {
    fn note(&mut self, file: &Arc<LogFile>, range: &TimeRange) {
        self.files.push(file.clone());
        self.date_warnings.extend(file.calendar.doubt.iter().map(|doubt| format!("{}: {doubt}", file.name)));
        if !range.is_everything() && !file.calendar.has_times {
            self.warnings
                .push(format!("{}: has no dates or times of day, so the time range does not narrow it", file.name));
        }
    }
}

impl LogFile {
    fn new(name: &str, before: &Summary, head: &[u8], tail: &[u8], modified: i64) -> Self {
        let (head, tail) = (String::from_utf8_lossy(head), String::from_utf8_lossy(tail));
        let mut lines = head.lines();
        let mut sample: Vec<&str> = lines.by_ref().take(SAMPLED_LINES).collect();
        let start = sample.len();
        sample
            .extend(tail.lines().skip(1).collect::<Vec<_>>().into_iter().rev().chain(lines.rev()).take(SAMPLED_LINES));
        sample[start..].reverse();
        let file = Self {
            name: name.to_owned(),
            index: before.files.len(),
            lines_before: before.lines,
            calendar: Calendar::default(),
            has_levels: false,
            encoding: OnceLock::new(),
        };
        let records: Vec<_> = sample.iter().map(|line| Record::of_line(&file, 0, line)).collect();
        let stamps: Vec<Stamp> = records.iter().filter_map(Record::stamp).collect();
        let has_levels =
            records.iter().filter(|record| record.level().is_some_and(|level| level <= Level::Info)).count() * 5
                > records.len();
        let mut words =
            sample.iter().flat_map(|line| line.match_indices(" 20").map(|(at, _)| &line.as_bytes()[at + 1..]));
        let dated = words.find_map(|word| {
            Stamp::parse(word).map(|found| found.0).filter(|stamp| matches!(stamp.day, Day::Date { .. }))
        });
        let calendar = Calendar::settle(&stamps, sample.len(), dated, modified);
        Self { calendar, has_levels, ..file }
    }

    /// Lines that are UTF-8 stay as they are, so a damaged byte or a line in another encoding spoils nothing else.
    fn decode<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        if let Some(text) = UTF_8.decode_without_bom_handling_and_without_replacement(bytes) {
            return text;
        }
        let lines = || bytes.split_inclusive(|&byte| byte == b'\n');
        let (valid, invalid): (Vec<_>, Vec<_>) =
            lines().filter(|line| !line.is_ascii()).partition(|line| str::from_utf8(line).is_ok());
        let encoding = *self.encoding.get_or_init(|| metier_text::encoding_of(&invalid.concat()));
        if valid.len() * 4 < invalid.len() {
            return encoding.decode_without_bom_handling(bytes).0;
        }
        let other = if encoding.is_single_byte() { UTF_8 } else { encoding };
        lines()
            .map(|line| str::from_utf8(line).map_or_else(|_| other.decode_without_bom_handling(line).0, Cow::Borrowed))
            .collect::<String>()
            .into()
    }
}
