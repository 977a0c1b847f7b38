//! `[[faction]]`.

use phalanx_sim::limits::MAX_FACTIONS;
use phalanx_sim::{NewFaction, Setup, SpaceWar};
use serde::Deserialize;
use toml::Spanned;

use crate::LoadError;
use crate::names::Names;
use crate::number::Number;
use crate::source::Source;

/// One side in the match.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[faction]] table")]
pub(super) struct FactionTable {
    /// What planets and fleets call it.
    name: Spanned<String>,
    /// `player` for a seat, or a type of faction, such as `hunters`.
    kind: Spanned<String>,
    /// Factions are hostile unless they share a team.
    team: Option<Spanned<Team>>,
}

/// `1`, `1.0` and `"1"` are one team.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a `team` is a name in quotes or a whole number")]
enum Team {
    Named(String),
    Numbered(Number),
}

/// Adds the factions to `setup`, and returns the place of each there.
pub(super) fn add(
    source: &Source,
    tables: &[FactionTable],
    game: &SpaceWar,
    setup: &mut Setup,
) -> Result<Names<usize>, LoadError> {
    if tables.is_empty() {
        let advice = "Add a [[faction]] table, with a `name` and `kind = \"player\"`.";
        return Err(source.lacks("the scenario has no factions", advice));
    }
    let mut names = Names::new("faction");
    for (place, FactionTable { name, kind, team }) in tables.iter().enumerate() {
        source.check_total(name.span(), "factions", place as u64 + 1, MAX_FACTIONS)?;
        names.define(source, name, place)?;
        if !game.kinds().any(|known| known == kind.get_ref()) {
            return Err(source.unknown("kind", kind, game.kinds()));
        }
        let mut faction = NewFaction::new(name.get_ref(), kind.get_ref());
        faction.team = team.as_ref().map(|team| team_name(source, team)).transpose()?;
        setup.factions.push(faction);
    }
    Ok(names)
}

fn team_name(source: &Source, team: &Spanned<Team>) -> Result<String, LoadError> {
    match team.get_ref() {
        Team::Named(name) => source.name(&Spanned::new(team.span(), name.clone())),
        Team::Numbered(number) => {
            let number = Spanned::new(team.span(), *number);
            source.whole("team", &number, 0..=u32::MAX).map(|number| number.to_string())
        }
    }
}
