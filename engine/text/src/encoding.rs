//! Turns bytes into text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::LoadError;

/// Decodes UTF-8, or UTF-16 with a byte order mark, and drops the mark. Invalid bytes become
/// U+FFFD, the replacement character. To refuse them instead, use [`decode_strict`].
///
/// ```
/// assert_eq!(phalanx_text::decode(b"\xef\xbb\xbfhi"), "hi");
/// assert_eq!(phalanx_text::decode(b"\xff\xfeh\0i\0"), "hi");
/// assert_eq!(phalanx_text::decode(b"h\xe5"), "h\u{fffd}");
/// ```
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    decode_with_status(bytes).0
}

/// Decodes like [`decode`], but returns an error at the first invalid byte or zero character.
/// `file` is the name that the error shows.
///
/// ```
/// let error = phalanx_text::decode_strict(b"one\r\ntw\xf8", "list.txt").unwrap_err();
/// assert_eq!(error.position(), Some((2, 3)));
/// ```
pub fn decode_strict<'a>(bytes: &'a [u8], file: &str) -> Result<Cow<'a, str>, LoadError> {
    let (text, encoding, has_errors) = decode_with_status(bytes);
    let is_bad = |c| c == '\0' || has_errors && c == char::REPLACEMENT_CHARACTER;
    let Some(offset) = text.find(is_bad) else { return Ok(text) };
    let cause = if text[offset..].starts_with('\0') {
        "a zero byte: the file is binary, or UTF-32, or UTF-16 with no byte order mark".to_owned()
    } else {
        let name = encoding.name();
        format!("this is not valid {name}: the file may be damaged, binary or in Windows-1252")
    };
    let before = unify_line_ends(&text[..offset]);
    Err(LoadError::new(file, cause, "Save the file as UTF-8.").at(&before, before.len()))
}

/// Also returns the encoding that the byte order mark chose, and whether any bytes were invalid.
fn decode_with_status(bytes: &[u8]) -> (Cow<'_, str>, &'static Encoding, bool) {
    UTF_8.decode(bytes)
}

/// Replaces every CRLF and CR with LF.
pub(crate) fn unify_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
