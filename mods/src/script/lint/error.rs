//! Turns a position in a script into a load error.

use phalanx_sim::Script;
use rhai::Position;

use crate::LoadError;

/// A lint error's position, cause and advice.
pub(super) type LintError = (Position, String, String);

pub(super) fn error(
    script: &Script,
    at: Position,
    cause: impl AsRef<str>,
    advice: impl AsRef<str>,
) -> LoadError {
    let error = LoadError::new(&format!("{}/{}", script.pack, script.file), cause, advice);
    error.at(&script.text, offset_of(&script.text, at))
}

pub(super) fn offset_of(text: &str, at: Position) -> usize {
    let lines = text.split_inclusive('\n').take(at.line().unwrap_or(1) - 1);
    let start: usize = lines.map(str::len).sum();
    let before = text[start..].chars().take(at.position().unwrap_or(1) - 1);
    start + before.map(char::len_utf8).sum::<usize>()
}
