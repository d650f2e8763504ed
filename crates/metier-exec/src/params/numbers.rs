//! A number as people and models write it: `5`, `1,000`, `five`, `五个`. Anything doubtful is no number.

use serde_json::Number;

#[rustfmt::skip]
const SMALL: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
/// Measure words that only count. A unit such as 天 or 秒 might not be the parameter's.
const COUNTERS: [char; 12] = ['个', '個', '条', '條', '项', '次', '行', '份', '篇', '种', '张', '名'];
/// Up to here a float holds every whole number.
const MAX_EXACT: f64 = 9e15;

pub(super) fn parse(text: &str) -> Option<Number> {
    let narrow = |c| if ('！'..='～').contains(&c) { char::from_u32(c as u32 - 0xfee0).unwrap_or(c) } else { c };
    let text = text.trim().chars().map(narrow).collect::<String>().to_lowercase();
    let text = text.strip_suffix(COUNTERS).unwrap_or(&text).trim_end();
    digits(text).or_else(|| english(text).or_else(|| chinese(text)).map(Number::from))
}

/// `5.0` as `5`.
pub(super) fn whole(number: f64) -> Option<Number> {
    (number.fract() == 0.0 && number.abs() < MAX_EXACT).then(|| Number::from(number as i64))
}

fn digits(text: &str) -> Option<Number> {
    let mut groups = text.split('.').next()?.trim_start_matches(['-', '+']).split(',');
    let first = groups.next()?;
    let is_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0') && groups.all(|group| group.len() == 3);
    let text = if is_grouped && !text.split_once('.').is_some_and(|(_, rest)| rest.contains(',')) {
        text.replace(',', "")
    } else {
        text.to_owned()
    };
    if let Ok(exact) = text.parse::<i128>() {
        return Number::from_i128(exact);
    }
    let number = text.parse().ok()?;
    whole(number).or_else(|| Number::from_f64(number))
}

fn english(text: &str) -> Option<u64> {
    let words: Vec<_> = text.split([' ', '-']).filter(|word| !word.is_empty()).collect();
    let small = |word| SMALL.iter().position(|known| *known == word).map(|value| value as u64);
    let tens = |word| TENS.iter().position(|known| *known == word).map(|index| 20 + 10 * index as u64);
    match words[..] {
        [word] => small(word).or_else(|| tens(word)),
        [count, scale @ ("hundred" | "thousand")] => {
            Some(if count == "a" { 1 } else { small(count)? } * if scale == "hundred" { 100 } else { 1000 })
        }
        [first, second] => Some(tens(first)? + small(second).filter(|digit| (1..10).contains(digit))?),
        _ => None,
    }
}

fn chinese(text: &str) -> Option<u64> {
    if matches!(text, "零" | "〇") {
        return Some(0);
    }
    let (mut total, mut digit, mut last_unit, mut after_zero) = (0, None, u64::MAX, false);
    for c in text.chars() {
        let c = if matches!(c, '两' | '兩') { '二' } else { c };
        if let Some(value) = "一二三四五六七八九".chars().position(|known| known == c) {
            // 三四 means "three or four".
            if digit.replace(value as u64 + 1).is_some() {
                return None;
            }
        } else if c == '零' && digit.is_none() && total > 0 {
            after_zero = true;
        } else {
            let unit = 10_u64.pow("十百千万".chars().position(|known| known == c)? as u32 + 1);
            let count = digit.take().or((unit == 10).then_some(1)).filter(|_| unit < last_unit)?;
            (total, last_unit, after_zero) = (total + count * unit, unit, false);
        }
    }
    match digit {
        // 一百二 is 120 in speech, but could be meant as 102.
        Some(_) if total > 0 && last_unit > 10 && !after_zero => None,
        Some(digit) => Some(total + digit),
        None => (total > 0).then_some(total),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_is_certain() {
        let cases = "5=5| 5 =5|５=5|5个=5|五个=5|Five=5|5.0=5|-2.5=-2.5|1,200=1200|twenty-one=21|a hundred=100|两=2|十=10|\
                     十五条=15|二十=20|一百零二=102|一百二十=120|零=0|9007199254740993=9007199254740993";
        for (text, number) in cases.split('|').filter_map(|case| case.split_once('=')) {
            assert_eq!(parse(text).map(|parsed| parsed.to_string()).as_deref(), Some(number), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_doubtful() {
        for text in "|个|many|1,5|0,500|1.000,5|nan|inf|5 days|五天|三四个|十几|一百二|十十|five six|5-10".split('|')
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
