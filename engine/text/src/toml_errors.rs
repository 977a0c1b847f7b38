//! Rewrites the TOML parser's errors in terms that the file's author understands.

use crate::error::line_of;
use crate::{LoadError, advise, quote, shorten};

/// How much of the parser's message is kept. It can quote a whole value.
const MESSAGE_CHARS: usize = 200;

pub(crate) fn explain(file: &str, text: &str, error: &toml::de::Error) -> LoadError {
    let (message, span) = (error.message(), error.span().unwrap_or(0..0));
    let before = text.get(..span.start).unwrap_or_default();
    let rest = text.get(span.start..).unwrap_or_default();
    let (cause, advice) = if let Some((key, known)) = unknown_key(message) {
        (format!("unknown key {}", quote(key)), advise(key, known.split('`').skip(1).step_by(2)))
    } else if let Some(key) = message.strip_prefix("missing field ") {
        (format!("the key {key} is missing"), format!("Add {key} to this table."))
    } else if message.starts_with("duplicate key") {
        let key = text.get(span.clone()).unwrap_or_default();
        (given_twice(key, before), "Remove one of the two.".to_owned())
    } else {
        (shorten(message, MESSAGE_CHARS), hint(message, before, rest).to_owned())
    };
    LoadError::new(file, cause, advice).at(text, span.start)
}

/// Extracts the unknown key and the list of known keys. Serde provides them only inside its
/// message.
fn unknown_key(message: &str) -> Option<(&str, &str)> {
    message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")
}

/// Builds the message for a duplicate key. The parser points only at the second occurrence, so this
/// searches the preceding text for the first.
fn given_twice(key: &str, before: &str) -> String {
    let opens_item = |&(offset, _): &(usize, &str)| {
        let next = before[offset + key.len()..].trim_start_matches([' ', '\t']);
        let previous = before[..offset].trim_end_matches([' ', '\t']).chars().next_back();
        next.starts_with(['=', ']', '.']) && previous.is_none_or(|c| "\n[{,.".contains(c))
    };
    let first = before.rmatch_indices(key).filter(|_| !key.is_empty()).find(opens_item);
    let second = line_of(before, before.len());
    match first.map(|(offset, _)| line_of(before, offset)) {
        Some(first) => {
            format!("the key {} is given twice, on lines {first} and {second}", quote(key))
        }
        None => format!("the key {} is given twice", quote(key)),
    }
}

fn hint(message: &str, before: &str, rest: &str) -> &'static str {
    if has_decimal_comma(before, rest) {
        "Write a fraction with a point, as in 1.5, and thousands with no comma."
    } else if rest.starts_with(['“', '”', '„', '‘', '’']) {
        "Use straight quotes: \"."
    } else if message.starts_with("invalid type: map, expected a sequence") {
        "Put the table's name in double brackets, as in [[name]]."
    } else if message.starts_with("invalid type") {
        "Write a name in quotes, a number without, and a list in square brackets."
    } else {
        "Correct the TOML at the mark."
    }
}

/// Whether the error is inside a number with a comma between its digits, as in `1,5`.
fn has_decimal_comma(before: &str, rest: &str) -> bool {
    let other = |c: char| !c.is_ascii_digit() && c != ',';
    let (head, tail) = (before.rsplit(other).next(), rest.split(other).next());
    let number: String = head.into_iter().chain(tail).collect();
    number.trim_matches(',').contains(',')
}
