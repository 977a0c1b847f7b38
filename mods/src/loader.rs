//! Loading a scenario, with the player's choices.

use std::collections::BTreeMap;
use std::path::Path;

use phalanx_sim::{Mods, Reload, Setup, SpaceWar, World};
use phalanx_text::{Source, advise, quote};

use crate::scenario::{self, Choices, with_ruleset, without_scenario};
use crate::{LoadError, Pack, Scenario, assets, base, reload};

/// Loads scenarios with the player's choices: mods, a difficulty and extra factions. If there are
/// no such choices, [`Scenario`]'s own functions are shorter to use.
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
    choices: Choices<'a>,
}

impl<'a> Loader<'a> {
    /// A loader for a game, which must have every kind of faction and behaviour that the packs
    /// and the scenario name.
    pub fn new(game: &'a SpaceWar) -> Self {
        Self { game, choices: Choices::default() }
    }

    /// Replaces the scenario's top-level `difficulty`, unless it is `None`. Loading then fails if
    /// no faction would take that preset.
    pub fn difficulty(self, name: impl Into<Option<&'a str>>) -> Self {
        Self { choices: Choices { difficulty: name.into(), ..self.choices }, ..self }
    }

    /// Loads these mods, in an order that follows from their names and their dependencies. If any
    /// has a script, the game needs an [interpreter](crate::Scripts).
    pub fn packs(self, packs: &'a [Pack]) -> Self {
        Self { choices: Choices { packs, ..self.choices }, ..self }
    }

    /// Adds some of the mods' optional factions to the scenario's. A name may be repeated.
    #[expect(clippy::should_implement_trait, reason = "it is named after the scenario's key")]
    pub fn add(self, factions: &'a [String]) -> Self {
        Self { choices: Choices { added: factions, ..self.choices }, ..self }
    }

    /// Applies the players' choices among the [settings](Scenario::player_settings) that the mods
    /// offer, and the scenario's [options](Scenario::options). Each is written `KIND.KEY=VALUE`.
    pub fn settings(self, settings: &'a [String]) -> Self {
        Self { choices: Choices { settings, ..self.choices }, ..self }
    }

    /// Records which file changed each value, in the scenario's [`history`](Scenario::history).
    pub fn keep_history(self) -> Self {
        Self { choices: Choices { keeps_history: true, ..self.choices }, ..self }
    }

    /// Returns the [replacements](Scenario::replacements) among the mods of a running match. Their
    /// positions are in the match's own copies of the files.
    pub fn replacements_in(world: &World) -> Result<Vec<LoadError>, LoadError> {
        let packs = Pack::from_match(&world.rules().mods)?;
        without_scenario(&packs, |_, parser| parser.patcher.into_replacements())
    }

    /// Returns the scenario names that [`built_in`](Self::built_in) accepts.
    pub fn scenario_names(&self) -> Vec<&'a str> {
        let base = base::scenario_names().map(|name| name as &str);
        base.chain(self.choices.packs.iter().flat_map(Pack::scenarios)).collect()
    }

    /// Loads a scenario by name from the base pack, or else from a mod. If the name is unknown, the
    /// error suggests the closest one.
    pub fn built_in(&self, name: &str) -> Result<Scenario, LoadError> {
        let of_mods =
            || self.choices.packs.iter().find_map(|pack| pack.scenario(name)).cloned().map(Ok);
        let unknown = || {
            let advice = advise(name, self.scenario_names());
            Err(LoadError::new(name, "no built-in scenario has this name", advice))
        };
        self.load(base::scenario(name).or_else(of_mods).unwrap_or_else(unknown)?)
    }

    /// Loads one of a mod's scenarios, even if another scenario has the same name. The mod must be
    /// one of the loader's packs.
    pub fn pack_scenario(&self, pack: &Pack, name: &str) -> Result<Scenario, LoadError> {
        let advice = || advise(name, pack.scenarios());
        let unknown = || LoadError::new(name, "the mod has no scenario of this name", advice());
        self.load(pack.scenario(name).ok_or_else(unknown)?.clone())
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

    /// Builds the command that switches a running match to this loader's versions of its mods. Mods
    /// that the loader lacks stay as they are. Returns `None` if nothing would change.
    pub fn reload(&self, world: &World) -> Result<Option<Reload>, LoadError> {
        self.reload_with_notes(world, &mut Vec::new())
    }

    /// As [`reload`](Self::reload). `notes` gets a line for each of the scenario's overrides, and
    /// each chosen setting, that the new versions have no place for.
    pub fn reload_with_notes(
        &self,
        world: &World,
        notes: &mut Vec<String>,
    ) -> Result<Option<Reload>, LoadError> {
        let (old, name) = (&world.rules().mods, world.name());
        let mut packs = Pack::from_match(old)?;
        let given = assets::without_cosmetic(self.choices.packs)?;
        for new in &given {
            let Some(pack) = packs.iter_mut().find(|pack| pack.name() == new.name()) else {
                let cause = format!("the match began without the mod {}", quote(new.name()));
                return Err(LoadError::new(
                    name,
                    cause,
                    "Leave the mod out, or start a new match.",
                ));
            };
            *pack = new.clone();
        }
        if given.is_empty() {
            return Ok(None);
        }
        let Setup { mut rules, factions, .. } = reload::rebuild(self.game, world, &packs, notes)?;
        // No edit to a scenario changes a match that is under way.
        let without_scenarios = |mut mods: Mods| {
            mods.packs.iter_mut().for_each(|pack| pack.scenarios.clear());
            mods
        };
        if without_scenarios(rules.mods.clone()) == without_scenarios(old.clone()) {
            return Ok(None);
        }
        let settings = factions.into_iter().filter_map(|it| Some((it.name, it.settings?)));
        let settings = BTreeMap::from_iter(settings);
        // The scenarios are only for joining players' copies, so they give way if space is short.
        let reload = Reload::new(self.game, world, rules.clone(), settings.clone()).or_else(|_| {
            rules.mods = without_scenarios(std::mem::take(&mut rules.mods));
            Reload::new(self.game, world, rules, settings)
        });
        reload.map(Some).map_err(|refusal| {
            let cause = format!("the match cannot take the changed mods: {refusal}");
            let advice =
                "Undo that change, declare a new name with `renamed_from`, or start a new match.";
            LoadError::new(name, cause, advice)
        })
    }

    fn load(&self, source: Source) -> Result<Scenario, LoadError> {
        with_ruleset(self.game, &source, self.choices, scenario::finish)
    }
}

/// Shortcuts for a [`Loader`] with no choices.
impl Scenario {
    /// Returns the scenario names that [`built_in`](Self::built_in) accepts.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        base::scenario_names()
    }

    /// Loads one of the base pack's scenarios. If the name is unknown, the error suggests the
    /// closest one.
    pub fn built_in(name: &str, game: &SpaceWar) -> Result<Self, LoadError> {
        Loader::new(game).built_in(name)
    }

    /// Loads a scenario file.
    pub fn read(path: &Path, game: &SpaceWar) -> Result<Self, LoadError> {
        Loader::new(game).read(path)
    }

    /// Loads the content of a scenario file: UTF-8, or UTF-16 with a byte order mark, with any
    /// line ends. `file_name` is only for messages.
    pub fn parse(bytes: &[u8], file_name: &str, game: &SpaceWar) -> Result<Self, LoadError> {
        Loader::new(game).parse(bytes, file_name)
    }
}
