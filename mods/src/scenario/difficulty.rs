//! Chooses the difficulty preset for a scenario's factions.

use std::collections::BTreeSet;

use phalanx_text::{Source, choices, quote};

use crate::LoadError;
use crate::file::{File, optional};
use crate::settings::Kinds;
use crate::spanned::Spanned;

/// Returns the difficulty for factions that set none themselves: the player's choice, or else the
/// file's.
pub(super) fn of_scenario<'a>(
    file: &'a File,
    kinds: &Kinds<'_>,
    chosen: Option<&'a str>,
) -> Result<Option<&'a str>, LoadError> {
    let File { source, top, .. } = file;
    let written =
        optional(&top.difficulty, |name| require_known(source, name, &kinds.presets(|_| true)))?;
    let Some(chosen) = chosen else { return Ok(written) };
    // A player who asks for a difficulty is told if it would change nothing.
    let known = available(file, kinds);
    if known.is_empty() {
        let cause = "this scenario has no difficulty to choose: no faction takes one from it";
        return Err(source.file_error(cause, "Leave the difficulty out."));
    }
    if !known.contains(&chosen) {
        return Err(source.file_error(&unknown(chosen), &choices(&known)));
    }
    Ok(Some(chosen))
}

/// Returns the presets of the factions that take their difficulty from the scenario.
pub(super) fn available<'a>(file: &File, kinds: &Kinds<'a>) -> Vec<&'a str> {
    let followers = file.top.faction.iter().filter(|faction| faction.difficulty.is_none());
    let followers = BTreeSet::from_iter(followers.map(|faction| faction.kind.get_ref().as_str()));
    kinds.presets(|kind| followers.contains(kind))
}

/// Checks that a difficulty which a file names is in `known`, and returns it.
pub(super) fn require_known<'a>(
    source: &Source,
    name: &'a Spanned<String>,
    known: &[&str],
) -> Result<&'a str, LoadError> {
    if known.contains(&name.get_ref().as_str()) {
        return Ok(name.get_ref());
    }
    Err(source.error(name.span(), unknown(name.get_ref()), choices(known)))
}

fn unknown(name: &str) -> String {
    format!("unknown difficulty {}", quote(name))
}
