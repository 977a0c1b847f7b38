//! Each faction's standing and its history, as a table and as JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use phalanx_app::Summary;
use phalanx_app::narration::seconds;
use phalanx_sim::{FactionKey, FactionView, SpaceWar, Standing, World};
use serde::Serialize;
use serde_json::json;

/// The most columns that a sparkline takes.
const SPARKLINE_COLUMNS: usize = 24;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub(crate) fn summary(world: &World, is_view: bool) -> Summary {
    let scoreboard = if is_view {
        // A view has only some of the ships, and counts of those at each planet that it shows.
        let counts = world.planets().flat_map(|it| it.strengths());
        Scoreboard::of(world, counts.map(|it| (it.faction, it.ships.into())))
    } else {
        let ships = world.planets().flat_map(|it| it.ships());
        Scoreboard::of(world, ships.map(|ship| (ship.faction(), 1)))
    };
    let history = world.history().filter_map(|sample| {
        Some(json!({
            "seconds": seconds::<SpaceWar>(sample.tick),
            "faction": world.faction(sample.faction).filter(|it| !it.is_hidden())?.name(),
            "planets": sample.planets,
            "ships": sample.ships,
            "strength": sample.strength,
            "metal_income": sample.metal_income,
            "ships_lost": sample.ships_lost,
        }))
    });
    Summary::new()
        .count("ships", scoreboard.0.iter().map(|side| side.ships).sum())
        .count("planets", world.planets().len() as u64)
        .count("shots_fired", world.shots_fired())
        .count("ships_destroyed", world.ships_destroyed())
        .field("factions", json!(scoreboard.0))
        .field("history", Vec::from_iter(history))
        .text(scoreboard.to_string())
}

struct Scoreboard(Vec<Side>);

#[derive(Serialize)]
struct Side {
    name: String,
    /// Its place among the seats, from 0, if a player can take it.
    seat: Option<u16>,
    standing: &'static str,
    planets: usize,
    ships: u64,
    ships_lost: u64,
    metal: u32,
    /// Its strength at each second that was sampled since it began to exist.
    #[serde(skip)]
    strengths: BTreeMap<u64, u64>,
}

impl Scoreboard {
    /// `ships` yields numbers of ships, which are summed for each faction.
    fn of(world: &World, ships: impl Iterator<Item = (FactionKey, u64)>) -> Self {
        let mut sides: BTreeMap<_, _> = world
            .factions()
            .filter(|it| !it.is_hidden())
            .map(|faction| (faction.key(), Side::of(faction)))
            .collect();
        for (seat, faction) in (0..).zip(world.seats()) {
            sides.entry(faction.key()).and_modify(|side| side.seat = Some(seat));
        }
        for planet in world.planets() {
            if let Some(side) = planet.owner().and_then(|owner| sides.get_mut(&owner)) {
                side.planets += 1;
            }
        }
        for (faction, count) in ships {
            sides.entry(faction).and_modify(|side| side.ships += count);
        }
        for sample in world.history() {
            if let Some(side) = sides.get_mut(&sample.faction) {
                side.strengths.insert(seconds::<SpaceWar>(sample.tick), sample.strength);
            }
        }
        Self(sides.into_values().collect())
    }
}

impl Side {
    /// Creates a faction's row. The caller adds its seat, planets, ships and strengths.
    fn of(faction: FactionView<'_>) -> Self {
        let standing = match faction.standing() {
            _ if faction.is_in_reserve() => "reserve",
            Standing::Contender => "contender",
            Standing::Defeated => "defeated",
            Standing::Victor => "victor",
            _ => "bystander",
        };
        let (name, metal) = (faction.name().into(), faction.treasury().metal);
        let (ships_lost, strengths) = (faction.ships_lost(), BTreeMap::new());
        Self { name, seat: None, standing, planets: 0, ships: 0, ships_lost, metal, strengths }
    }
}

impl fmt::Display for Scoreboard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.0.iter().map(|side| side.name.chars().count());
        let width = names.fold("faction".len(), usize::max);
        write!(out, "{:width$}  standing   planets    ships     lost    metal", "faction")?;
        write!(out, "  peak strength")?;
        let times = BTreeSet::from_iter(self.0.iter().flat_map(|side| side.strengths.keys()));
        for Side { name, standing, planets, ships, ships_lost, metal, strengths, .. } in &self.0 {
            let strength_at = |&time: &&u64| strengths.get(time).copied().unwrap_or(0);
            let strengths = Vec::from_iter(times.iter().map(strength_at));
            let peak = strengths.iter().max().unwrap_or(&0);
            let row = format!(
                "{name:width$}  {standing:9}  {planets:7}  {ships:7}  {ships_lost:7}  {metal:7}  \
                 {peak:13}  {}",
                sparkline(&strengths)
            );
            write!(out, "\n{}", row.trim_end())?;
        }
        Ok(())
    }
}

/// The values as bars, from the first to the last, with the greatest at full height. Zero is blank.
fn sparkline(values: &[u64]) -> String {
    let peak = u128::from(values.iter().copied().max().unwrap_or(0));
    let columns = values.len().min(SPARKLINE_COLUMNS);
    let bar = |column: usize| match values[column * (values.len() - 1) / (columns - 1).max(1)] {
        0 => ' ',
        value => BARS[(u128::from(value) * BARS.len() as u128).div_ceil(peak) as usize - 1],
    };
    (0..columns).map(bar).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparkline_spans_the_match_whatever_its_length() {
        assert_eq!(sparkline(&[]), "");
        assert_eq!(sparkline(&[u64::MAX]), "█");
        assert_eq!(sparkline(&[1, 40, 0, 80]), "▁▄ █");
        let long = sparkline(&(1..=128).collect::<Vec<_>>());
        assert_eq!(long.chars().count(), SPARKLINE_COLUMNS);
        assert!(long.starts_with('▁') && long.ends_with('█'), "{long}");
    }
}
