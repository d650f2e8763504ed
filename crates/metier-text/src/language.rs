use serde::{Deserialize, Serialize};

/// The English names, in lower case.
pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The language of a request, and so of its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

impl Language {
    /// Chinese requests are full of English terms, so a Chinese character weighs as much as two English words.
    pub fn of(text: &str) -> Self {
        let chinese = text.chars().filter(|&c| is_cjk(c)).count();
        let words = text.split(|c: char| c.is_whitespace() || is_cjk(c)).filter(|word| !word.is_empty()).count();
        if chinese * 2 > words { Self::Zh } else { Self::En }
    }

    /// The one of two wordings that is in this language.
    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::En => english,
            Self::Zh => chinese,
        }
    }
}

/// Whether `c` is an ideograph or kana: written without spaces between words.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{323af}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_of_the_other_language_do_not_decide() {
        assert_eq!(Language::of("Spark executor lost 怎么办"), Language::Zh);
        assert_eq!(Language::of("Why does the job that reads the table 订单 fail?"), Language::En);
        assert_eq!(Language::of(""), Language::En);
    }
}
