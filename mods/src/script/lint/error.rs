//! Turns a position in a script into a load error.

use phalanx_sim::Script;
use rhai::Position;

use crate::LoadError;
use crate::script::link::file_at;

/// A lint error's position, cause and advice.
pub(super) type LintError = (Position, String, String);

pub(super) fn error(
    script: &Script,
    at: Position,
    cause: impl AsRef<str>,
    advice: impl AsRef<str>,
) -> LoadError {
    let (file, at) = file_at(script, at);
    file.error(at, cause, advice)
}
