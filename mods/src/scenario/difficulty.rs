//! Which preset a scenario's factions take from their kinds.

use std::collections::BTreeSet;

use toml::Spanned;

use crate::LoadError;
use crate::error::quote;
use crate::file::{File, optional};
use crate::settings::Kinds;
use crate::source::Source;
use crate::spelling::choices;

/// The difficulty of each faction that has none of its own: the player's choice, or the file's.
pub(super) fn of_scenario<'a>(
    file: &'a File,
    kinds: &Kinds<'_>,
    chosen: Option<&'a str>,
) -> Result<Option<&'a str>, LoadError> {
    let File { source, top } = file;
    let written = optional(&top.difficulty, |name| among(source, name, &kinds.presets(|_| true)))?;
    let Some(chosen) = chosen else { return Ok(written) };
    // A player who asks for a difficulty is told if it would change nothing.
    let known = on_offer(file, kinds);
    if known.is_empty() {
        let cause = "this scenario has no difficulty to choose: no faction takes one from it";
        return Err(source.lacks(cause, "Leave the difficulty out."));
    }
    if !known.contains(&chosen) {
        return Err(source.lacks(&unknown(chosen), &choices(&known)));
    }
    Ok(Some(chosen))
}

/// The presets of the factions that take their difficulty from the scenario.
pub(super) fn on_offer<'a>(file: &File, kinds: &Kinds<'a>) -> Vec<&'a str> {
    let followers = file.top.faction.iter().filter(|faction| faction.difficulty.is_none());
    let followers = BTreeSet::from_iter(followers.map(|faction| faction.kind.get_ref().as_str()));
    kinds.presets(|kind| followers.contains(kind))
}

/// A difficulty that a file names, if it is one of the `known`.
pub(super) fn among<'a>(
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
