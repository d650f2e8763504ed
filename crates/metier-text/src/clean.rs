use std::borrow::Cow;

/// Whether a reader would not see `c`, or a terminal would obey it.
pub fn is_hidden(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0d}' | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e01ef}')
}

/// `text` without control and invisible characters. Line feeds and tabs stay.
pub fn clean(text: &str) -> Cow<'_, str> {
    // A fold with no early exit is vectorised, and most text is plain ASCII.
    let is_plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n' | b'\t'));
    if !is_plain && text.contains(is_hidden) { Cow::Owned(text.replace(is_hidden, "")) } else { Cow::Borrowed(text) }
}

/// At most `limit` characters, the last of them `…` where some were cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return Cow::Borrowed(text);
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_go_and_layout_stays() {
        assert_eq!(clean("a\u{200b}b\x1b\r\n\tc\u{e0041}\u{202e}"), "ab\n\tc");
    }

    #[test]
    fn shortens_by_characters() {
        assert_eq!(shorten("内存不足", 4), "内存不足");
        assert_eq!(shorten("内存不足", 3), "内存…");
    }
}
