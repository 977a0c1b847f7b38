//! The outline of a match that a lobby shows before the match is loaded. It holds nothing that fog
//! hides.

use std::collections::BTreeSet;

use phalanx_engine::math::Vec2;
use phalanx_engine::{Frame, codec};
use phalanx_mods::{Allowed, Pack, PlayerSetting, Scenario};
use phalanx_sim::{SpaceWar, Stance, World};
use serde::{Deserialize, Serialize};

/// These limits keep a preview within the size that a lobby allows.
const MAX_MODS: usize = 48;
const MAX_FACTIONS: usize = 4;
const ABOUT_CHARS: usize = 90;
const MAX_WARNINGS: usize = 3;
/// Mods' settings and then the scenario's options are left out, from the last one back, until the
/// preview is no larger than this.
const MAX_BYTES: usize = 15 << 10;

/// A preview has no map if the galaxy has more planets than this.
const MAX_PLANETS: usize = 400;

/// The map and the options of a match, as the lobby and the menus show them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// The position of each planet on the map. It is empty if the galaxy is too large to show.
    pub planets: Vec<[i32; 2]>,
    /// The wormholes, as pairs of indices into `planets`.
    pub links: Vec<[u16; 2]>,
    /// The planets that are the home of a faction.
    pub homes: Vec<Home>,
    /// Whether the match comes from a scenario, so that its seed and difficulty can be chosen.
    pub is_new: bool,
    /// The seed, unless the host keeps it secret.
    pub seed: Option<u64>,
    /// The name of the chosen difficulty, if there is one.
    pub difficulty: Option<String>,
    /// The names of the difficulties that can be chosen.
    pub difficulties: Vec<String>,
    /// The mods that the match has and those that could be added, sorted by name.
    pub mods: Vec<OfferedMod>,
    /// The first few places where one mod discards another's work.
    pub warnings: Vec<String>,
    /// The galaxy options that the scenario offers. A save has none.
    pub options: Vec<OfferedSetting>,
}

/// A mod that a match has, or that the lobby's leader can add.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OfferedMod {
    /// The mod's name.
    pub name: String,
    /// The mod's version, and the start of its description.
    pub about: String,
    /// Whether the match has the mod, even if only as a dependency of another.
    pub is_loaded: bool,
    /// The optional factions that the mod can add to a match.
    pub factions: Vec<String>,
    /// The settings that the mod lets players choose, if the match has it.
    pub settings: Vec<OfferedSetting>,
}

/// A setting of a mod, or an option of the scenario, that the lobby's leader can choose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OfferedSetting {
    /// The name by which it is set, as in `hill.points`.
    pub id: String,
    /// The shorter names that the command line and the console accept for it.
    pub aliases: Vec<String>,
    /// What a form calls it.
    pub label: String,
    /// What it does. It can be empty.
    pub about: String,
    /// The values that it can take.
    pub allowed: Allowed,
    /// Its value in the match.
    pub value: String,
}

impl OfferedSetting {
    fn of(setting: &PlayerSetting) -> Self {
        Self {
            id: setting.id(),
            aliases: setting.names().skip(1).collect(),
            label: setting.label.clone(),
            about: setting.description.clone(),
            allowed: setting.allowed.clone(),
            value: setting.value.clone(),
        }
    }
}

/// A home planet on the map of a [`Preview`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Home {
    /// The planet's index in [`Preview::planets`].
    pub planet: u16,
    /// The name of the first faction whose home it is.
    pub name: String,
    /// Whether that faction is allied to the first seat.
    pub is_friendly: bool,
    /// Whether that faction is neutral to the first seat.
    pub is_neutral: bool,
    /// Whether that faction is a seat that comes into play only when somebody takes it.
    pub is_in_reserve: bool,
}

impl Preview {
    /// Creates the preview of a match's first state. `scenario` is `None` for a save.
    pub(crate) fn of(
        start: &Frame<SpaceWar>,
        scenario: Option<Scenario>,
        offered: &[Pack],
    ) -> Self {
        let mut preview = Self::whole(start, scenario, offered);
        while codec::encode(&preview).len() > MAX_BYTES
            && (preview.mods.iter_mut().rev().any(|it| it.settings.pop().is_some())
                || preview.options.pop().is_some())
        {}
        preview
    }

    fn whole(start: &Frame<SpaceWar>, scenario: Option<Scenario>, offered: &[Pack]) -> Self {
        let (world, is_new) = (start.world(), scenario.is_some());
        let options = scenario.iter().flat_map(|it| &it.options).map(OfferedSetting::of).collect();
        let (difficulty, difficulties, settings, replacements) = scenario
            .map(|it| (it.difficulty, it.difficulties, it.player_settings, it.replacements))
            .unwrap_or_default();
        let mut preview = Self {
            is_new,
            seed: Some(start.seed()),
            difficulty,
            difficulties,
            ..Self::map_of(world)
        };
        preview.options = options;
        preview.warnings =
            replacements.iter().take(MAX_WARNINGS).map(|it| it.cause().into()).collect();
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
            factions: pack.optional_factions_with(&loaded).into_iter().take(MAX_FACTIONS).collect(),
            settings: settings
                .iter()
                .filter(|it| it.pack == pack.name())
                .map(OfferedSetting::of)
                .collect(),
        };
        preview.mods = loaded.iter().chain(others).take(MAX_MODS).map(describe).collect();
        preview.mods.sort_by(|a, b| a.name.cmp(&b.name));
        preview
    }

    /// Creates a preview that has only the map: the planets, the wormholes and the homes.
    pub fn map_of(world: &World) -> Self {
        let mut preview = Self::default();
        if world.planets().len() > MAX_PLANETS {
            return preview;
        }
        let place = |key| world.planets().position(|it| it.key() == key).map(|place| place as u16);
        preview.planets =
            Self::places(world).into_iter().map(|at| [at.x.trunc(), at.y.trunc()]).collect();
        for (from, planet) in (0..).zip(world.planets()) {
            let ends = planet.gates().iter().filter_map(|gate| place(gate.to));
            preview.links.extend(ends.filter(|&to| to > from).map(|to| [from, to]));
            let mut listed = world.factions().filter(|it| !it.is_hidden());
            if let Some(faction) = listed.find(|it| it.home() == Some(planet.key())) {
                let first = world.seats().next();
                let is_friendly = first.is_some_and(|it| world.are_allied(it.key(), faction.key()));
                let is_neutral = first.is_some_and(|it| {
                    world.stance(it.key(), faction.key()) == Some(Stance::Neutral)
                });
                preview.homes.push(Home {
                    planet: from,
                    name: faction.name().into(),
                    is_friendly,
                    is_neutral,
                    is_in_reserve: faction.is_in_reserve(),
                });
            }
        }
        preview
    }

    /// Returns the seed as text, which is empty if the seed is secret.
    pub fn seed_text(&self) -> String {
        self.seed.map(|seed| seed.to_string()).unwrap_or_default()
    }

    /// Decodes the preview that a lobby carries.
    pub fn read(preview: &[u8]) -> Option<Self> {
        codec::decode(preview).ok()
    }

    /// Returns each planet's position on the map. If the scenario does not give the planets
    /// distinct positions, they are laid out in rows of alternating direction, so that linked
    /// neighbours stay adjacent.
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
        // The offsets keep planets out of line, so that a link does not seem to pass through a
        // third planet.
        cells
            .map(|(row, file)| {
                Vec2::int(file * 300 + row * row % 5 * 20, row * 300 + file * file % 7 * 15)
            })
            .collect()
    }
}
