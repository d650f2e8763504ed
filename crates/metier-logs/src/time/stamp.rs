//! The spellings of a timestamp. One pass reads them all, since trying formats in turn would cost more than the scan.

use super::DAY;

/// A timestamp as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub day: Day,
    /// Milliseconds since the start of `day`.
    pub clock: i64,
    /// Minutes east of UTC.
    pub zone: Option<i16>,
    /// The milliseconds it covers: a whole day for a bare date.
    pub span: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    Date {
        year: i16,
        month: i8,
        day: i8,
    },
    NoYear {
        month: i8,
        day: i8,
    },
    /// Such as `03/04/2026` or `17/06/09`, whose order the file must settle.
    Numbers([i16; 3], u8),
    Absent,
    /// 1 January 1970, for a number of the size of a Unix time. It may be just a number.
    Epoch,
    Boot,
}

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Names that mean several zones, such as CST and IST, have no offset.
const ZONES: &[(&str, Option<i16>)] = &[
    ("Z", Some(0)),
    ("UTC", Some(0)),
    ("GMT", Some(0)),
    ("CET", Some(60)),
    ("CEST", Some(120)),
    ("EET", Some(120)),
    ("EEST", Some(180)),
    ("MSK", Some(180)),
    ("HKT", Some(480)),
    ("SGT", Some(480)),
    ("JST", Some(540)),
    ("KST", Some(540)),
    ("EST", Some(-300)),
    ("EDT", Some(-240)),
    ("CDT", Some(-300)),
    ("MST", Some(-420)),
    ("MDT", Some(-360)),
    ("PST", Some(-480)),
    ("PDT", Some(-420)),
    ("CST", None),
    ("IST", None),
    ("BST", None),
];

impl Stamp {
    /// The timestamp that `text` starts with, and its length.
    pub fn parse(text: &[u8]) -> Option<(Self, usize)> {
        let mut rest = Cursor(text);
        let stamp = rest.attempt(Cursor::stamp).or_else(|| rest.epoch())?;
        (!rest.0.first().is_some_and(u8::is_ascii_digit)).then_some((stamp, text.len() - rest.0.len()))
    }

    /// The kernel's `[  12.345678]`, or the JVM's `[12.345s]`.
    pub fn uptime(text: &[u8]) -> Option<(Self, usize)> {
        let mut rest = Cursor(text.strip_prefix(b"[")?);
        rest.spaces();
        let seconds = rest.number(1, 9)?;
        rest.eat(".")?;
        let (digits, millis) = (rest.digits(), rest.fraction()?);
        rest.eat(if digits == 6 { "]" } else { "s]" })?;
        Some((Self { day: Day::Boot, clock: seconds * 1000 + millis, zone: None, span: 1 }, text.len() - rest.0.len()))
    }

    /// `MMDD hh:mm:ss.uuuuuu`, which follows the level's letter in glog and klog.
    pub fn glog(text: &[u8]) -> Option<(Self, usize)> {
        let mut rest = Cursor(text);
        let digits = rest.number(4, 4)?;
        rest.eat(" ")?;
        let stamp = rest.clock(Day::NoYear { month: (digits / 100) as i8, day: (digits % 100) as i8 }, false)?;
        Some((stamp, text.len() - rest.0.len()))
    }
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    /// Moves on only if `read` succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    fn eat(&mut self, text: &str) -> Option<()> {
        self.0.strip_prefix(text.as_bytes()).map(|rest| self.0 = rest)
    }

    fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let (first, rest) =
            self.0.split_first().filter(|(first, _)| bytes.iter().fold(false, |any, byte| any | (byte == *first)))?;
        self.0 = rest;
        Some(*first)
    }

    fn spaces(&mut self) {
        while self.eat(" ").is_some() {}
    }

    fn digits(&self) -> usize {
        self.0.iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    fn number(&mut self, shortest: usize, longest: usize) -> Option<i64> {
        let (mut value, mut length) = (0, 0);
        while let Some(digit) = self.0.get(length).filter(|byte| length <= longest && byte.is_ascii_digit()) {
            (value, length) = (value * 10 + i64::from(digit - b'0'), length + 1);
        }
        self.0 = self.0.get(length..).filter(|_| (shortest..=longest).contains(&length))?;
        Some(value)
    }

    fn take(&mut self, length: usize) -> Option<i64> {
        let (digits, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        digits.iter().try_fold(0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + i64::from(digit - b'0')))
    }

    fn word(&self) -> &[u8] {
        &self.0[..self.0.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()]
    }

    /// The position, from 1, of a name or of its first three letters.
    fn name(&mut self, names: &[&str]) -> Option<i8> {
        let word = self.word();
        let short = word.first_chunk::<3>()?.map(|letter| letter | 0x20);
        let index = names.iter().position(|name| name.as_bytes()[..3] == short)?;
        let length = Some(word.len()).filter(|&n| n == 3 || word.eq_ignore_ascii_case(names[index].as_bytes()))?;
        self.0 = &self.0[length..];
        Some(index as i8 + 1)
    }

    fn fraction(&mut self) -> Option<i64> {
        let length = Some(self.digits()).filter(|length| (1..=9).contains(length))?;
        Some(self.take(length)? * 1000 / 10_i64.pow(length as u32))
    }

    fn epoch(&mut self) -> Option<Stamp> {
        let length = Some(self.digits()).filter(|length| matches!(length, 10 | 13 | 16 | 19))?;
        let seconds = self.take(10).filter(|seconds| (1_000_000_000..2_200_000_000).contains(seconds))?;
        let millis =
            self.attempt(|rest| if length == 10 { rest.eat(".").and(rest.fraction()) } else { rest.fraction() });
        Some(Stamp { day: Day::Epoch, clock: seconds * 1000 + millis.unwrap_or(0), zone: None, span: 1 })
    }

    fn stamp(&mut self) -> Option<Stamp> {
        if self.name(&WEEKDAYS).is_some() {
            self.eat(",");
            self.spaces();
        }
        let compact = matches!(self.digits(), 6 | 8 | 14);
        let Some(day) = self.attempt(Self::day) else { return self.clock(Day::Absent, false) };
        let timed = self.attempt(|rest| {
            rest.one_of(b"T-:_,");
            rest.spaces();
            rest.clock(day, compact)
        });
        let Some(mut stamp) = timed else { return Some(Stamp { day, clock: 0, zone: None, span: DAY }) };
        if let Day::NoYear { month, day } = day
            && let Some(year) = self.attempt(Self::closing_year)
        {
            stamp.day = Day::Date { year, month, day };
        }
        Some(stamp)
    }

    /// The year in `Sun Dec 04 04:47:44 2005`. In `03-17 16:13:38.811 2005 2395` it would be a process id.
    fn closing_year(&mut self) -> Option<i16> {
        let year = self.eat(" ").and_then(|()| self.number(4, 4)).filter(|year| (1990..2100).contains(year))?;
        let is_id = self.0.starts_with(b" ") && self.0.trim_ascii_start().first().is_some_and(u8::is_ascii_digit);
        (!is_id && !self.0.starts_with(b"/")).then_some(year as i16)
    }

    fn day(&mut self) -> Option<Day> {
        let date = |year: i64, month: i64, day: i64| {
            let is_date = (1970..2200).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day);
            is_date.then_some(Day::Date { year: year as i16, month: month as i8, day: day as i8 })
        };
        match self.digits() {
            0 => {
                let month = self.name(&metier_text::MONTHS)?;
                self.eat(".");
                self.spaces();
                let day = self.number(1, 2)?;
                let year =
                    self.attempt(|rest| rest.eat(", ").or_else(|| rest.eat(" ")).and_then(|()| rest.number(4, 4)));
                year.map_or(Some(Day::NoYear { month, day: day as i8 }), |year| date(year, month.into(), day))
            }
            4 => {
                let year = self.take(4)?;
                self.one_of(b"-/.").map(drop).or_else(|| self.eat("年"))?;
                let month = self.number(1, 2).or_else(|| self.name(&metier_text::MONTHS).map(i64::from))?;
                self.one_of(b"-/.").map(drop).or_else(|| self.eat("月"))?;
                let day = self.number(1, 2)?;
                self.eat("日");
                date(year, month, day)
            }
            6 => date(2000 + self.take(2)?, self.take(2)?, self.take(2)?),
            8 | 14 => date(self.take(4)?, self.take(2)?, self.take(2)?),
            _ => {
                let first = self.number(1, 2)?;
                if self.eat("月").is_some() {
                    self.spaces();
                    let day = self.number(1, 2)? as i8;
                    self.eat("日");
                    return Some(Day::NoYear { month: first as i8, day });
                }
                let separator = self.one_of(b"-/. ")?;
                if let Some(month) = self.name(&metier_text::MONTHS) {
                    let year = self.attempt(|rest| {
                        rest.one_of(&[separator])?;
                        rest.number(4, 4).or_else(|| Some(2000 + rest.number(2, 2).filter(|_| separator != b' ')?))
                    });
                    return year
                        .map_or(Some(Day::NoYear { month, day: first as i8 }), |year| date(year, month.into(), first));
                }
                let second = self.number(1, 2).filter(|_| separator != b' ')?;
                Some(match self.attempt(|rest| rest.one_of(&[separator]).and_then(|_| rest.number(2, 4))) {
                    Some(third) => Day::Numbers([first as i16, second as i16, third as i16], separator),
                    None if first > 12 => Day::NoYear { month: second as i8, day: first as i8 },
                    None => Day::NoYear { month: first as i8, day: second as i8 },
                })
            }
        }
    }

    fn clock(&mut self, day: Day, compact: bool) -> Option<Stamp> {
        let (mut hour, minute, second) = if compact && self.digits() == 6 {
            (self.take(2)?, self.take(2)?, self.take(2))
        } else {
            let hour = self.number(1, 2)?;
            let separator = self.one_of(if matches!(day, Day::Date { .. }) { b":.-" } else { b":" })?;
            let minute = self.number(1, 2)?;
            let second = self.attempt(|rest| rest.one_of(&[separator]).and_then(|_| rest.number(1, 2)));
            (hour, minute, second.map(Some).or((separator == b':').then_some(None))?)
        };
        let millis = second.and_then(|_| {
            self.attempt(|rest| if rest.one_of(b".,:")? == b':' { rest.number(1, 3) } else { rest.fraction() })
        });
        if let Some(half) = self.attempt(|rest| rest.label(&[("AM", 0), ("PM", 12), ("am", 0), ("pm", 12)])) {
            hour = hour % 12 + half;
        }
        let clock = ((hour * 60 + minute) * 60 + second.unwrap_or(0)) * 1000 + millis.unwrap_or(0);
        let named = self.attempt(|rest| rest.label(ZONES)).flatten();
        let zone = self.attempt(Self::offset).or(named);
        let span = millis.map_or(second.map_or(60_000, |_| 1000), |_| 1);
        (hour < 24 && minute < 60 && second.unwrap_or(0) <= 60).then_some(Stamp { day, clock, zone, span })
    }

    fn label<T: Copy>(&mut self, labels: &[(&str, T)]) -> Option<T> {
        self.eat(" ");
        let word = Some(self.word()).filter(|word| matches!(word, [b'Z'] | [.., b'T' | b'C' | b'K' | b'M' | b'm']))?;
        let (label, value) = labels.iter().find(|(label, _)| label.as_bytes() == word)?;
        self.eat(label).map(|()| *value)
    }

    fn offset(&mut self) -> Option<i16> {
        let spaced = self.eat(" ").is_some();
        let sign = if self.one_of(b"+-")? == b'+' { 1 } else { -1 };
        let (hours, minutes) = match self.digits() {
            4 => (self.take(2)?, self.take(2)?),
            1 | 2 if !spaced || sign > 0 || self.digits() == 2 => {
                (self.number(1, 2)?, self.attempt(|rest| rest.eat(":").and_then(|()| rest.number(2, 2))).unwrap_or(0))
            }
            _ => return None,
        };
        (hours <= 14 && minutes % 15 == 0 && minutes < 60).then_some(sign * (hours * 60 + minutes) as i16)
    }
}
