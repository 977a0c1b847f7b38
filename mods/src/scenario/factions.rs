//! `[[faction]]`.

use phalanx_engine::state::Dynamic;
use phalanx_sim::limits::MAX_FACTIONS;
use phalanx_sim::{NewFaction, Rules, Setup, SpaceWar};
use phalanx_text::{Source, advise, quote};

use super::difficulty;
use crate::LoadError;
use crate::file::{File, optional};
use crate::names::{Names, ReadNames};
use crate::number::ReadNumbers;
use crate::settings::{Kinds, Layer};
use crate::spanned::Spanned;
use crate::tables::{FactionTable, Team};

/// A faction of the match, and the file that it is written in.
pub(super) struct Side<'a> {
    pub(super) source: &'a Source,
    pub(super) table: &'a FactionTable,
    /// The faction's name. A faction that is added more than once gets a number after the name in
    /// its table.
    name: Spanned<String>,
}

/// Lists the match's factions: first those that the scenario (the last file) defines, then those in
/// its `add` key, then those in `chosen`.
pub(super) fn sides<'a>(files: &[&'a File], chosen: &[String]) -> Result<Vec<Side<'a>>, LoadError> {
    let side = |source, table: &'a FactionTable| Side { source, table, name: table.name.clone() };
    let File { source, top, .. } = files[files.len() - 1];
    let mut sides = Vec::from_iter(top.faction.iter().map(|table| side(source, table)));
    let offered =
        files.iter().flat_map(|it| it.top.optional_faction.iter().map(|table| (&it.source, table)));
    let known = || offered.clone().map(|(_, table)| table.name.get_ref().as_str());
    let written = top.add.iter().map(|name| (name.get_ref(), Some(name)));
    for (name, place) in
        written.chain(chosen.iter().map(|name| (name, None))).take(MAX_FACTIONS as usize + 1)
    {
        let Some((from, table)) = offered.clone().rfind(|(_, table)| table.name.get_ref() == name)
        else {
            let advice = known().next().map_or("Load its mod.".into(), |_| advise(name, known()));
            let cause = format!("no mod that is loaded offers the faction {}", quote(name));
            return Err(place.map_or(source.file_error(&cause, &advice), |it| {
                source.error(it.span(), &cause, &advice)
            }));
        };
        let mut new = side(from, table);
        for number in 2.. {
            if sides.iter().all(|other| other.name != new.name) {
                break;
            }
            *new.name.get_mut() = format!("{name} {number}");
        }
        sides.push(new);
    }
    Ok(sides)
}

/// Adds the factions to `setup`, and returns each one's index by name.
pub(super) fn add(
    scenario: &Source,
    sides: &[Side<'_>],
    game: &SpaceWar,
    kinds: &Kinds<'_>,
    difficulty: Option<&str>,
    setup: &mut Setup,
) -> Result<Names<usize>, LoadError> {
    if sides.is_empty() {
        let advice = "Add a [[faction]] table, with a `name` and `kind = \"player\"`.";
        return Err(scenario.file_error("the scenario has no factions", advice));
    }
    let mut names = Names::new("faction");
    for (place, Side { source, table, name }) in sides.iter().enumerate() {
        source.check_total(name.span(), "factions", place as u64 + 1, MAX_FACTIONS)?;
        names.define(source, name, place)?;
        let kind =
            source.choose("kind", &table.kind, Vec::from_iter(game.kinds().map(|it| (it, it))))?;
        let mut faction = NewFaction::new(name.get_ref(), kind);
        faction.team = optional(&table.team, |team| team_name(source, team))?;
        faction.neutral = table.neutral;
        faction.steered = table.steered.unwrap_or(true);
        faction.settings = table.settings(source, kinds, difficulty, &setup.rules)?;
        setup.factions.push(faction);
    }
    Ok(names)
}

impl FactionTable {
    fn settings(
        &self,
        source: &Source,
        kinds: &Kinds<'_>,
        difficulty: Option<&str>,
        rules: &Rules,
    ) -> Result<Option<Dynamic>, LoadError> {
        let kind = self.kind.get_ref();
        let preset = optional(&self.difficulty, |name| {
            difficulty::require_known(source, name, &kinds.presets(|other| other == kind))
        })?;
        let own = Layer::new(source, self.kind.span(), self.settings.iter());
        match (kinds.settings(rules, kind, preset.or(difficulty), own)?, self.settings.first()) {
            (None, Some((key, _))) => {
                Err(source.error(key.span(), "a player has no settings", "Remove them."))
            }
            (settings, _) => Ok(settings),
        }
    }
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
