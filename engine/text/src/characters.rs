//! Makes text from a file safe to compare and to print.

use unicode_normalization::UnicodeNormalization;

/// How many characters of a name are quoted.
const QUOTE_CHARS: usize = 80;

/// Normalises text in the same way as a [`Source`](crate::Source). It removes direction controls,
/// and converts to Unicode's composed form (NFC), because some systems store an accent apart from
/// its letter. Text from elsewhere, such as a typed password, must be cleaned too before it is
/// compared with a file's.
pub fn clean_text(text: &str) -> String {
    text.chars().filter(|&c| !is_direction_control(c)).nfc().collect()
}

/// Quotes a name from a file for an error message, and shortens it if it is long.
pub fn quote(name: &str) -> String {
    format!("\"{}\"", shorten(name, QUOTE_CHARS))
}

/// Keeps the first `chars` characters of a text, and adds `...` if it had more.
pub fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// Whether a character acts on a terminal, or on the order of the text around it.
pub fn is_control(c: char) -> bool {
    c.is_control() || is_direction_control(c) || matches!(c, '\u{2028}' | '\u{2029}')
}

/// Replaces control characters and invisible characters with escape sequences.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        let invisible = matches!(c, '\u{a0}' | '\u{200b}'..='\u{200d}' | '\u{feff}');
        if is_control(c) || invisible {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Whether a character is one of Unicode's bidirectional controls. They cannot be seen, and they
/// change the order in which the text around them is shown.
pub(crate) fn is_direction_control(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
