//! The templates of all the lines of a log.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use metier_outcome::Outcome;
use metier_text::Language;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use serde_json::json;

use crate::template::{MOST_TEMPLATES, Tally, Templates};
use crate::{Chunk, Error, Record, Source, TimeRange, scan};

const OUTLINE_BYTES: usize = 512;
/// For each byte, its top bit set if it continues a word, and if it is a digit.
static KINDS: [(u8, u8); 256] = {
    let (mut kinds, mut byte) = ([(0, 0); 256], 0_u8);
    while byte < 128 {
        kinds[byte as usize] = ((byte.is_ascii_alphanumeric() as u8) << 7, (byte.is_ascii_digit() as u8) << 7);
        byte += 1;
    }
    kinds
};

impl Tally for Vec<u64> {
    fn absorb(&mut self, other: Self) {
        self.extend(other);
    }
}

#[derive(Serialize)]
struct Pattern {
    template: String,
    count: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<u64>,
}

/// The `top_n` most frequent templates, or all for 0. Lines are numbered on through the files, in the order read.
pub fn patterns(sources: &[Source], top_n: usize, with_lines: bool, language: Language) -> Result<Outcome, Error> {
    let mut all = Templates::<Vec<u64>>::default();
    let read = scan(
        sources,
        &TimeRange::default(),
        |chunk| of_chunk(chunk, with_lines),
        |_, templates| all.absorb(templates),
    )?;
    let found = all.finish();
    let (kinds, lines) = (found.len(), all.uncounted + found.iter().map(|(_, group)| group.count).sum::<u64>());
    let shown = found.into_iter().take(if top_n == 0 { usize::MAX } else { top_n }).map(|(template, mut group)| {
        group.tally.sort_unstable();
        Pattern { template: metier_text::mask(&template).into_owned(), count: group.count, lines: group.tally }
    });
    let shown: Vec<Pattern> = shown.collect();
    let others = lines - shown.iter().map(|pattern| pattern.count).sum::<u64>();
    let summary = match language {
        Language::En if lines == 0 => "The log is empty.".to_owned(),
        Language::Zh if lines == 0 => "日志为空。".to_owned(),
        Language::En => format!("{} in {}.", crate::counted(kinds as u64, "template"), crate::counted(lines, "line")),
        Language::Zh => format!("{lines} 行日志，共 {kinds} 种模板。"),
    };
    let mut data = json!({"summary": summary, "total_lines": lines, "patterns": shown, "other_lines": others});
    if with_lines && read.files.len() > 1 {
        data["files"] =
            read.files.iter().map(|file| json!({"file": file.name, "first_line": file.lines_before + 1})).collect();
    }
    let outcome = if lines == 0 { Outcome::no_result(summary).with_data(data) } else { Outcome::ok(data) };
    let overflow =
        format!("over {MOST_TEMPLATES} templates: {} lines of the rarest count only in the total", all.uncounted);
    Ok(outcome
        .with_warnings(read.warnings)
        .with_warnings((all.uncounted > 0).then_some(overflow))
        .with_sources(sources.iter().map(Source::name)))
}

/// Lines that differ only in words with digits, and so have one template.
#[derive(Default)]
struct Alike<'a> {
    read: u64,
    /// One of them, once more of them could teach its template nothing. From then on they are only counted.
    settled: Option<&'a str>,
    counted: u64,
    lines: Vec<u64>,
}

fn of_chunk(chunk: &Chunk, with_lines: bool) -> Templates<Vec<u64>> {
    let (mut templates, mut alike) = (Templates::<Vec<u64>>::default(), FxHashMap::<u64, Alike>::default());
    let mut buffer = [0; OUTLINE_BYTES];
    let message = |line| Record::of_line(&chunk.file, 0, line).message();
    for (number, line) in chunk.lines().filter(|(_, line)| !line.trim_ascii().is_empty()) {
        let number = with_lines.then_some(chunk.file.lines_before + number);
        match outline(line, &mut buffer).map(|outline| alike.entry(outline).or_default()) {
            Some(alike) if alike.settled.is_some() => {
                alike.counted += 1;
                alike.lines.extend(number);
            }
            alike => {
                templates.add(&message(line), 1).extend(number);
                if let Some(alike) = alike {
                    alike.read += 1;
                    alike.settled =
                        (alike.read > 1 && alike.read.is_power_of_two() && templates.is_settled()).then_some(line);
                }
            }
        }
    }
    for alike in alike.into_values() {
        if let Some(line) = alike.settled {
            templates.add(&message(line), alike.counted).extend(alike.lines);
        }
    }
    templates
}

/// A hash of a short line without its words that hold a digit. It has no branch that depends on the text.
#[inline(never)]
fn outline(line: &str, buffer: &mut [u8; OUTLINE_BYTES]) -> Option<u64> {
    let (mut end, mut word, mut digits) = (0, 0, 0);
    for byte in Some(line).filter(|line| line.len() < OUTLINE_BYTES)?.bytes() {
        let (goes_on, is_digit) = KINDS[usize::from(byte)];
        // A break after a word with a digit is written over that word, with a mark.
        let drops_word = digits & !goes_on;
        end = select_unpredictable(drops_word != 0, word, end);
        buffer[end % OUTLINE_BYTES] = byte ^ drops_word;
        end += 1;
        word = select_unpredictable(goes_on == 0, end, word);
        digits = (digits & goes_on) | is_digit;
    }
    Some(FxBuildHasher.hash_one((&buffer[..if digits == 0 { end } else { word }], digits)))
}
