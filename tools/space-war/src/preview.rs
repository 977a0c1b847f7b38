//! A match in outline, for those who have not loaded it. It holds nothing that fog hides.

use std::collections::BTreeSet;

use phalanx_engine::math::Vec2;
use phalanx_engine::{Frame, codec};
use phalanx_mods::{Pack, Scenario};
use phalanx_sim::{SpaceWar, World};
use serde::{Deserialize, Serialize};

/// These keep a chart inside a lobby's limit for a preview.
const MAX_MODS: usize = 48;
const MAX_FACTIONS: usize = 4;
const ABOUT_CHARS: usize = 90;

/// A galaxy with more planets than this is not charted.
const MAX_PLANETS: usize = 400;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub planets: Vec<[i32; 2]>,
    /// By places among the planets.
    pub links: Vec<[u16; 2]>,
    pub homes: Vec<Home>,
    /// Whether it comes from a scenario, so that its seed and its difficulty can be chosen.
    pub is_new: bool,
    /// Unless the host keeps it secret.
    pub seed: Option<u64>,
    pub difficulty: Option<String>,
    pub difficulties: Vec<String>,
    /// Those that the match has, and those that it could, by the alphabet.
    pub mods: Vec<OfferedMod>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OfferedMod {
    pub name: String,
    /// Its version, and the start of its description.
    pub about: String,
    /// Whether the match has it, if only because another needs it.
    pub is_loaded: bool,
    /// Those that it offers to add.
    pub factions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Home {
    pub planet: u16,
    /// The first faction whose home it is.
    pub name: String,
    /// To the first seat.
    pub is_friendly: bool,
}

impl Preview {
    /// `scenario` is what it was made from, unless it is a save.
    pub(crate) fn of(
        start: &Frame<SpaceWar>,
        scenario: Option<Scenario>,
        offered: &[Pack],
    ) -> Self {
        let (world, is_new) = (start.world(), scenario.is_some());
        let (difficulty, difficulties) =
            scenario.map(|it| (it.difficulty, it.difficulties)).unwrap_or_default();
        let mut chart =
            Self { is_new, seed: Some(start.seed()), difficulty, difficulties, ..Self::default() };
        let loaded = Pack::from_match(&world.rules().mods).unwrap_or_default();
        let is_loaded = |pack: &Pack| loaded.iter().any(|it| it.name() == pack.name());
        let others = offered.iter().filter(|pack| is_new && !is_loaded(pack));
        let describe = |pack: &Pack| OfferedMod {
            name: pack.name().into(),
            about: format!("{}. {}", pack.version(), pack.description())
                .chars()
                .take(ABOUT_CHARS)
                .collect(),
            is_loaded: is_loaded(pack),
            factions: pack.optional_factions().into_iter().take(MAX_FACTIONS).collect(),
        };
        chart.mods = loaded.iter().chain(others).take(MAX_MODS).map(describe).collect();
        chart.mods.sort_by(|a, b| a.name.cmp(&b.name));
        if world.planets().len() > MAX_PLANETS {
            return chart;
        }
        let place = |key| world.planets().position(|it| it.key() == key).map(|place| place as u16);
        chart.planets =
            Self::places(world).into_iter().map(|at| [at.x.trunc(), at.y.trunc()]).collect();
        for (from, planet) in (0..).zip(world.planets()) {
            let ends = planet.gates().iter().filter_map(|gate| place(gate.to));
            chart.links.extend(ends.filter(|&to| to > from).map(|to| [from, to]));
            if let Some(faction) = world.factions().find(|it| it.home() == Some(planet.key())) {
                let is_friendly = world
                    .seats()
                    .next()
                    .is_some_and(|it| !world.are_hostile(it.key(), faction.key()));
                chart.homes.push(Home { planet: from, name: faction.name().into(), is_friendly });
            }
        }
        chart
    }

    /// A secret one is blank.
    pub fn seed_text(&self) -> String {
        self.seed.map(|seed| seed.to_string()).unwrap_or_default()
    }

    /// Reads a lobby's preview.
    pub fn read(preview: &[u8]) -> Option<Self> {
        codec::decode(preview).ok()
    }

    /// Each planet's place on the map. Those of a scenario that places none are set out in rows,
    /// which wind, so that a chain of links stays a chain.
    pub fn places(world: &World) -> Vec<Vec2> {
        let places: Vec<_> = world.planets().map(|it| it.position()).collect();
        if places.iter().map(|at| (at.x, at.y)).collect::<BTreeSet<_>>().len() == places.len() {
            return places;
        }
        let across = (2 * places.len() as i32).isqrt();
        let winding = |(row, file): (i32, i32)| {
            if row % 2 == 0 { (row, file) } else { (row, across - 1 - file) }
        };
        let cells = (0..places.len() as i32).map(|place| winding((place / across, place % across)));
        // No three are in line, or a link between two would seem to pass through the third.
        cells
            .map(|(row, file)| {
                Vec2::int(file * 300 + row * row % 5 * 20, row * 300 + file * file % 7 * 15)
            })
            .collect()
    }
}
