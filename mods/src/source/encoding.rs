//! Decodes a file's bytes, in the encodings that editors commonly save, into normalised text.

use phalanx_sim::limits::strip_direction_controls;
use unicode_normalization::UnicodeNormalization;

use crate::LoadError;

const SAVE_AS_UTF8: &str = "Save the file as UTF-8.";

/// Normalises text in the same way as text that is read from a file. It removes direction controls,
/// and converts to Unicode's composed form (NFC), because some systems store an accent apart from
/// its letter. Text from elsewhere, such as a typed password, must be cleaned too before it is
/// compared with a file's.
pub fn clean_text(text: &str) -> String {
    strip_direction_controls(text).nfc().collect()
}

/// Reads UTF-8, or UTF-16 with a byte order mark. The mark and all direction controls are dropped,
/// and every line ends in LF.
pub(super) fn decode(bytes: &[u8], file: &str) -> Result<String, LoadError> {
    let (text, fault) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            (String::new(), Some("the file is in UTF-32".to_owned()))
        }
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => utf8(rest),
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = if text.is_ascii() { text } else { clean_text(&text) };
    if let Some(offset) = text.find('\0') {
        let cause = "a zero byte: the file is binary, or UTF-16 with no byte order mark";
        let advice = "Give a text file, saved as UTF-8.";
        return Err(LoadError::new(file, cause, advice).at(&text, offset));
    }
    match fault {
        Some(cause) => Err(LoadError::new(file, cause, SAVE_AS_UTF8).at(&text, text.len())),
        None => Ok(text),
    }
}

/// The text up to the first decoding error, and that error's message.
type Decoded = (String, Option<String>);

fn utf8(bytes: &[u8]) -> Decoded {
    let Some(chunk) = bytes.utf8_chunks().next() else { return (String::new(), None) };
    let guess = if bytes.contains(&0) { "binary" } else { "in Windows-1252 or a like encoding" };
    let fault = chunk.invalid().first();
    let fault = fault.map(|byte| format!("byte {byte:#04x} is not UTF-8: the file may be {guess}"));
    (chunk.valid().to_owned(), fault)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Decoded {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::new();
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match decoded {
            Ok(c) => text.push(c),
            Err(_) => return (text, Some("half a character in this UTF-16 file".to_owned())),
        }
    }
    (text, (!odd.is_empty()).then(|| "this UTF-16 file ends in half a character".to_owned()))
}
