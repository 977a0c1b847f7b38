//! Loading a scenario, with the player's choices.

use std::path::Path;

use phalanx_sim::SpaceWar;

use crate::file::File;
use crate::pack::BASE;
use crate::source::Source;
use crate::{LoadError, Scenario, scenario, spelling};

/// Loads scenarios with choices that their files do not make. Without any, [`Scenario`]'s own
/// functions are shorter.
///
/// ```
/// use phalanx_mods::Loader;
///
/// let game = phalanx_factions::base_game();
/// let scenario = Loader::new(&game).difficulty("hard").built_in("skirmish")?;
/// assert_eq!(scenario.name, "Skirmish");
/// # Ok::<(), phalanx_mods::LoadError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Loader<'a> {
    game: &'a SpaceWar,
    difficulty: Option<&'a str>,
}

impl<'a> Loader<'a> {
    /// A loader for a game, which must have every kind of faction and behaviour that the packs
    /// and the scenario name.
    pub fn new(game: &'a SpaceWar) -> Self {
        Self { game, difficulty: None }
    }

    /// Replaces the scenario's top-level `difficulty`, unless it is `None`. Loading then fails if
    /// no faction would take that preset.
    pub fn difficulty(self, name: impl Into<Option<&'a str>>) -> Self {
        Self { difficulty: name.into(), ..self }
    }

    /// Loads one of the base pack's scenarios. The error for another name gives the nearest.
    pub fn built_in(&self, name: &str) -> Result<Scenario, LoadError> {
        let unknown = || {
            let advice = spelling::advise(name, BASE.scenario_names());
            Err(LoadError::new(name, "no built-in scenario has this name", advice))
        };
        self.load(BASE.scenario(name).unwrap_or_else(unknown)?)
    }

    /// Loads a scenario file.
    pub fn read(&self, path: &Path) -> Result<Scenario, LoadError> {
        self.load(Source::read(path)?)
    }

    /// Loads the content of a scenario file: UTF-8, or UTF-16 with a byte order mark, with any
    /// line ends. `file_name` is only for messages.
    pub fn parse(&self, bytes: &[u8], file_name: &str) -> Result<Scenario, LoadError> {
        self.load(Source::new(bytes, file_name)?)
    }

    fn load(&self, source: Source) -> Result<Scenario, LoadError> {
        scenario::load(self.game, &File::scenario(source)?, &BASE.content()?, self.difficulty)
    }
}
