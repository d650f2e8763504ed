/// Running cost in twentieths of a token, after each character.
fn costs(text: &str) -> impl Iterator<Item = (usize, usize)> + '_ {
    let mut previous = ' ';
    let mut run = 0;
    let mut total = 0;
    text.char_indices().map(move |(offset, c)| {
        let same_run = match c {
            'a'..='z' => previous.is_ascii_alphabetic(),
            'A'..='Z' => previous.is_ascii_uppercase(),
            '0'..='9' => previous.is_ascii_digit(),
            _ if c.is_ascii_whitespace() => previous.is_ascii_whitespace(),
            _ => c.is_ascii() && previous.is_ascii_punctuation(),
        };
        run = if same_run { run + 1 } else { 0 };
        total += match (c, run) {
            ('a'..='z' | 'A'..='Z', 0) => 20,
            ('A'..='Z', _) => 4,
            ('a'..='z', 1..=6) => 0,
            ('a'..='z', _) => 3,
            ('0'..='9', 0) if previous == ' ' => 40,
            ('0'..='9', _) => usize::from(run % 3 == 0) * 20,
            ('\n', 0) if previous.is_ascii_punctuation() => 0,
            ('\n', 0) => 20,
            (' ', 2) => 18,
            _ if c.is_ascii_whitespace() => 0,
            (_, 0) if c.is_ascii() => 15,
            _ if c.is_ascii() => 5,
            _ if crate::is_cjk(c) => 15,
            _ if c.is_alphabetic() => 8,
            _ => 20,
        };
        previous = c;
        (offset, total)
    })
}

/// About how many tokens a current model makes of `text`.
pub fn estimate_tokens(text: &str) -> usize {
    costs(text).last().map_or(0, |(_, total)| total.div_ceil(20))
}

/// The longest start of `text` that fits in `budget` tokens.
pub fn fit_tokens(text: &str, budget: usize) -> &str {
    costs(text).find(|&(_, total)| total > budget.saturating_mul(20)).map_or(text, |(offset, _)| &text[..offset])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fitted_text_is_within_its_budget() {
        let text = "Task 3 in stage 12.0 failed 4 times; 执行器内存不足。\n".repeat(20);
        for budget in [0, 1, 7, 100] {
            assert!((budget.max(2) - 2..=budget).contains(&estimate_tokens(fit_tokens(&text, budget))));
        }
        assert_eq!(fit_tokens(&text, 10_000), text);
    }
}
