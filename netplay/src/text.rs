//! Text from other peers.

use phalanx_engine::Refusal;

/// The maximum length of a chat message. Other text from a peer is truncated to this length.
pub const MAX_TEXT_CHARS: usize = 400;

/// Refuses text that is empty, too long, or could not be printed as it is. `what` names the text in
/// the error.
pub(crate) fn check(what: &str, text: &str, max_chars: usize) -> Result<(), Refusal> {
    if text.trim().is_empty() || text.chars().count() > max_chars {
        return Err(Refusal::new(format!("{what} must have 1 to {max_chars} characters")));
    }
    if text.chars().any(is_control_character) {
        return Err(Refusal::new(format!("{what} cannot hold control characters")));
    }
    Ok(())
}

/// Truncates `text`, and escapes the characters that could control a terminal or forge a log line.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars().take(MAX_TEXT_CHARS) {
        if is_control_character(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// The same refusal, with its message made [`printable`].
pub(crate) fn printable_refusal(refusal: &Refusal) -> Refusal {
    Refusal::of_kind(refusal.kind(), printable(&refusal.to_string()))
}

/// Whether this is a control character, a line separator, or a control that reorders the text after
/// it. The marks U+200E, U+200F and U+061C are allowed, since right-to-left writing needs them.
fn is_control_character(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_escaped_and_long_text_is_cut() {
        assert_eq!(printable("é\n\x1b[2J\u{202e}"), r"é\n\u{1b}[2J\u{202e}");
        assert_eq!(printable(&"x".repeat(9999)).len(), MAX_TEXT_CHARS);
    }
}
