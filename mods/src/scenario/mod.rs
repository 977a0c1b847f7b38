//! Scenarios: how a match starts.

mod factions;
mod fleets;
mod planets;

use std::path::Path;

use factions::FactionTable;
use phalanx_sim::{Setup, SpaceWar};
use planets::PlanetTable;
use serde::Deserialize;
use toml::Spanned;

use crate::number::Number;
use crate::pack::BASE;
use crate::ship_types::{self, ShipTypeTable};
use crate::source::Source;
use crate::{LoadError, spelling};

/// The title is state, so it must not come from the file's name: a renamed copy is the same match.
const DEFAULT_NAME: &str = "Untitled";
const DEFAULT_SEED: u64 = 1;

/// A scenario, checked and ready to start a match from.
///
/// Every way to load one takes the game, which knows the kinds of faction that there are.
///
/// ```
/// use phalanx_engine::Frame;
/// use phalanx_mods::Scenario;
/// use phalanx_sim::SpaceWar;
///
/// let text = r#"
///     [[faction]]
///     name = "red"
///     kind = "player"
///
///     [[planet]]
///     name = "home"
///     copies = 2
///     fleet = [{ faction = "red", ship = "dart", count = 10, at = [0, 0] }]
/// "#;
/// let game = SpaceWar::new();
/// let scenario = Scenario::parse(text.as_bytes(), "duel.toml", &game)?;
/// assert_eq!(scenario.setup.planets[1].name, "home-2");
/// let start = Frame::create(&game, &scenario.setup, scenario.seed)?;
/// assert_eq!(start.step(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scenario {
    /// Its title, or "Untitled" if the file gives none.
    pub name: String,
    /// Its seed, or 1 if the file gives none.
    pub seed: u64,
    /// The world of step 0.
    pub setup: Setup,
}

/// The top of a scenario file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioFile {
    /// The title.
    name: Option<Spanned<String>>,
    /// What every random stream derives from.
    seed: Option<Spanned<Number>>,
    /// Types of ship, beside those of the packs.
    #[serde(default)]
    ship_type: Vec<ShipTypeTable>,
    /// The sides. Those of the kind `player` are the seats, in this order.
    #[serde(default)]
    faction: Vec<FactionTable>,
    /// The planets, with their wormholes and their ships.
    #[serde(default)]
    planet: Vec<PlanetTable>,
}

impl Scenario {
    /// The names that [`built_in`](Self::built_in) knows.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BASE.scenario_names()
    }

    /// Loads one of the base pack's scenarios. The error for another name gives the nearest.
    pub fn built_in(name: &str, game: &SpaceWar) -> Result<Self, LoadError> {
        let unknown = || {
            let advice = spelling::advise(name, Self::built_in_names());
            Err(LoadError::new(name, "no built-in scenario has this name", advice))
        };
        Self::load(&BASE.scenario(name).unwrap_or_else(unknown)?, game)
    }

    /// Loads a scenario file.
    pub fn read(path: &Path, game: &SpaceWar) -> Result<Self, LoadError> {
        Self::load(&Source::read(path)?, game)
    }

    /// Loads the content of a scenario file: UTF-8, or UTF-16 with a byte order mark, with any
    /// line ends. `file_name` is only for messages.
    pub fn parse(bytes: &[u8], file_name: &str, game: &SpaceWar) -> Result<Self, LoadError> {
        Self::load(&Source::new(bytes, file_name)?, game)
    }

    fn load(source: &Source, game: &SpaceWar) -> Result<Self, LoadError> {
        let file: ScenarioFile = source.parse()?;
        let name = file.name.map_or(Ok(DEFAULT_NAME.to_owned()), |name| source.name(&name))?;
        let seed =
            file.seed.map_or(Ok(DEFAULT_SEED), |n| source.whole("seed", &n, 0..=u64::MAX))?;
        let mut setup = Setup::default();
        setup.name.clone_from(&name);
        BASE.add_to(&mut setup.rules)?;
        ship_types::add(source, &file.ship_type, &mut setup.rules)?;
        let factions = factions::add(source, &file.faction, game, &mut setup)?;
        planets::add(source, &file.planet, &factions, &mut setup)?;
        Ok(Self { name, seed, setup })
    }
}
