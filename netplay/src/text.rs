//! Text from other peers.

use phalanx_engine::Refusal;

/// The longest line of chat, and the most of a peer's other words that is kept.
pub const MAX_TEXT_CHARS: usize = 400;

/// Refuses text that is empty, too long, or could not be printed as it is. `what` is what to call it.
pub(crate) fn check(what: &str, text: &str, max_chars: usize) -> Result<(), Refusal> {
    if text.trim().is_empty() || text.chars().count() > max_chars {
        return Err(Refusal::new(format!("{what} must have 1 to {max_chars} characters")));
    }
    if text.chars().any(is_steering) {
        return Err(Refusal::new(format!("{what} cannot hold control characters")));
    }
    Ok(())
}

/// The start of `text`, with escapes for what would steer a terminal or forge a line of a log.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars().take(MAX_TEXT_CHARS) {
        if is_steering(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// Controls, line separators, and the marks that reverse the direction of writing.
fn is_steering(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_steer_a_terminal() {
        assert_eq!(printable("é\n\x1b[2J\u{202e}"), r"é\n\u{1b}[2J\u{202e}");
        assert_eq!(printable(&"x".repeat(9999)).len(), MAX_TEXT_CHARS);
    }
}
