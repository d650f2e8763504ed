//! Dates, with or without a time.

use std::fmt;

use jiff::civil::{Date, Time};

/// How to read `01/02/2026`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Moment {
    pub date: Date,
    time: Time,
    /// `Z`, an offset or nothing.
    zone: String,
}

impl Moment {
    /// With no `order`, a date that could be read both ways is `None`.
    pub(crate) fn parse(text: &str, order: Option<DateOrder>) -> Option<Self> {
        let (date, time) = match text.find(':') {
            Some(colon) => text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len()),
            None => (text, ""),
        };
        let date = parse_date(date.trim_end_matches([' ', 'T', ',']), order)?;
        let (time, zone) = if time.is_empty() { (Time::midnight(), String::new()) } else { parse_time(time)? };
        Some(Self { date, time, zone })
    }

    /// The date of a spreadsheet's count of days, from 1954 to 2064.
    pub(crate) fn from_serial(text: &str) -> Option<Self> {
        let days = text.parse::<i64>().ok().filter(|days| (20_000..60_000).contains(days))?;
        let date = jiff::civil::date(1899, 12, 30).checked_add(jiff::SignedDuration::from_hours(24 * days)).ok()?;
        Some(Self { date, time: Time::midnight(), zone: String::new() })
    }

    pub(crate) fn has_time(&self) -> bool {
        self.time != Time::midnight() || !self.zone.is_empty()
    }
}

fn parse_date(text: &str, order: Option<DateOrder>) -> Option<Date> {
    let mut parts = text.split(['-', '/', '.', ' ', ',', '年', '月', '日', '号']).filter(|part| !part.is_empty());
    let (a, b, c) = (parts.next()?, parts.next()?, parts.next()?);
    if parts.next().is_some() {
        return None;
    }
    let small = |part: &str| {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| part.strip_suffix(ending)).unwrap_or(part);
        digits.parse::<i8>().ok().filter(|_| digits.len() <= 2)
    };
    let named = |part: &str| {
        let name = part.to_ascii_lowercase();
        metier_text::MONTHS
            .iter()
            .position(|month| name.len() >= 3 && month.starts_with(&name))
            .map(|index| index as i8 + 1)
    };
    let year = |part: &str| match (part.len(), part.parse::<i16>().ok()?) {
        (4, year @ 1000..) => Some(year),
        (2, year) => Some(year + if year < 69 { 2000 } else { 1900 }),
        _ => None,
    };
    let date = |year: Option<i16>, month: Option<i8>, day: Option<i8>| Date::new(year?, month?, day?).ok();
    if a.len() == 4 && year(a).is_some() {
        return date(year(a), small(b).or_else(|| named(b)), small(c));
    }
    if named(a).is_some() || named(b).is_some() {
        return date(year(c), named(a), small(b)).or_else(|| date(year(c), named(b), small(a)));
    }
    // Short forms such as `1.2.10` and `10-11-12` are as often versions and codes.
    if text.contains([' ', ',']) || (c.len() != 4 && !text.contains('/')) {
        return None;
    }
    let order = order.or(text.contains('.').then_some(DateOrder::DayFirst));
    match (date(year(c), small(b), small(a)), date(year(c), small(a), small(b)), order) {
        (Some(day_first), Some(month_first), None) => (day_first == month_first).then_some(day_first),
        (Some(date), _, Some(DateOrder::DayFirst)) | (_, Some(date), _) | (Some(date), None, _) => Some(date),
        (None, None, _) => None,
    }
}

fn parse_time(text: &str) -> Option<(Time, String)> {
    let (clock, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.').unwrap_or(text.len()));
    let time: Time = format!("{}{clock}", if clock.find(':') == Some(1) { "0" } else { "" }).parse().ok()?;
    match rest.trim().to_ascii_uppercase().as_str() {
        half @ ("AM" | "PM") => {
            let hour = time.hour() % 12 + if half == "PM" { 12 } else { 0 };
            Some((time.with().hour(hour).build().ok()?, String::new()))
        }
        "Z" | "UTC" | "+00:00" | "+0000" => Some((time, "Z".into())),
        zone => zone.chars().all(|c| "+-:0123456789".contains(c)).then(|| (time, zone.into())),
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.date)?;
        if self.has_time() { write!(formatter, "T{}{}", self.time, self.zone) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn iso(text: &str, order: Option<DateOrder>) -> Option<String> {
        Moment::parse(text, order).map(|moment| moment.to_string())
    }

    #[test]
    fn spellings_of_a_date() {
        let spellings = [
            "2026-03-14",
            "2026/3/14",
            "2026年3月14日",
            "14.03.2026",
            "3/14/26",
            "14 Mar 2026",
            "March 14th, 2026",
            "14-Mar-26",
            "2026-03-14 00:00:00",
        ];
        for text in spellings {
            assert_eq!(iso(text, None).as_deref(), Some("2026-03-14"), "{text}");
        }
        assert_eq!(iso("3/14/2026 1:05 PM", None).as_deref(), Some("2026-03-14T13:05:00"));
    }

    #[test]
    fn an_ambiguous_or_impossible_date_is_not_guessed() {
        for text in ["01/02/2026", "2026-02-30", "1.2.10", "10 11 2026", "12:30"] {
            assert_eq!(iso(text, None), None, "{text}");
        }
        assert_eq!(iso("01/02/2026", Some(DateOrder::DayFirst)).as_deref(), Some("2026-02-01"));
        assert_eq!(iso("01/02/2026", Some(DateOrder::MonthFirst)).as_deref(), Some("2026-01-02"));
    }
}
