//! Scenarios: how a match starts.

mod difficulty;
mod factions;
mod galaxy;
mod planets;
mod ruleset;
mod starts;

use phalanx_sim::Setup;
pub(crate) use ruleset::{Choices, Ruleset, with_ruleset, without_scenario};
use starts::Starts;

use crate::content::ShipTotals;
use crate::file::{File, optional};
use crate::names::{Names, ReadNames};
use crate::number::ReadNumbers;
use crate::settings::options;
use crate::{LoadError, PlayerSetting, ValueHistory};

/// The default title. The title is part of the state, so it must not come from the file's name: a
/// renamed copy must give the same match.
const DEFAULT_NAME: &str = "Untitled";
const DEFAULT_SEED: u64 = 1;

/// A scenario, checked and ready to start a match from.
///
/// Every loading function takes the game, which knows the available faction kinds and behaviours. A
/// [`Loader`](crate::Loader) offers more choices.
///
/// ```
/// use phalanx_engine::Frame;
/// use phalanx_mods::Scenario;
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
/// let game = phalanx_factions::base_game();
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
    /// A description for a menu. It may be empty.
    pub description: String,
    /// The difficulties that a player can choose from.
    pub difficulties: Vec<String>,
    /// The difficulty that the scenario was loaded with, if it is one of `difficulties`.
    pub difficulty: Option<String>,
    /// The setup from which the world of step 0 is created.
    pub setup: Setup,
    /// Warnings about things in its mods that are allowed, but are probably mistakes.
    pub warnings: Vec<LoadError>,
    /// The places where a mod or the scenario replaces a list or a definition, and so discards
    /// what another mod put there. Players should be shown these.
    pub replacements: Vec<LoadError>,
    /// The settings that its mods let players [choose](crate::Loader::settings).
    pub player_settings: Vec<PlayerSetting>,
    /// The galaxy options that the scenario itself offers, in the order of its file. Players choose
    /// them in the same way.
    pub options: Vec<PlayerSetting>,
    /// Who changed each value. It is empty unless it was [asked for](crate::Loader::keep_history).
    pub history: Vec<ValueHistory>,
    hooks: Vec<(String, String)>,
}

impl Scenario {
    /// Lists every hook of the mods' scripts, as (name of the kind or behaviour, hook name).
    pub fn hooks(&self) -> impl Iterator<Item = (&str, &str)> {
        self.hooks.iter().map(|(script, hook)| (&**script, &**hook))
    }
}

/// Completes a scenario from its ruleset, by loading its planets or galaxy and the factions'
/// starts.
pub(crate) fn finish(ruleset: Ruleset<'_>) -> Result<Scenario, LoadError> {
    let Ruleset { mut setup, warnings, hooks, sides, factions, kits, planet_names, .. } = ruleset;
    let (File { source, top, .. }, mut totals) = (ruleset.file, ShipTotals::default());
    let name = optional(&top.name, |name| source.name(name))?.unwrap_or(DEFAULT_NAME.to_owned());
    let seed = source.whole_or("seed", &top.seed, 0..=u64::MAX, DEFAULT_SEED)?;
    setup.name = name.clone();
    setup.galaxy = optional(&top.galaxy, |it| it.get_ref().load(source, planet_names))?;
    let mut options = ruleset.options;
    if let Some(galaxy) = &mut setup.galaxy {
        options::apply(galaxy, &ruleset.galaxy_choices, &mut options);
    }
    let planets = match (&top.galaxy, top.planet.first()) {
        (None, _) => planets::add(source, &top.planet, &factions, &mut totals, &mut setup)?,
        (Some(_), None) => Names::new("planet"),
        (Some(_), Some(planet)) => {
            let cause = "a scenario with a [galaxy] cannot list planets too";
            let advice = "Remove the [galaxy], or every [[planet]].";
            return Err(source.error(planet.name.span(), cause, advice));
        }
    };
    let starts = Starts { factions: &factions, planets: &planets, kits: &kits };
    starts.add(&sides, &mut totals, &mut setup)?;
    if let (Some(galaxy), Some(table)) = (&setup.galaxy, &top.galaxy) {
        galaxy.check(&setup).map_err(|refusal| {
            let cause = format!("the galaxy cannot be generated: {refusal}");
            source.error(table.span(), cause, "Change it, or the factions' homes.")
        })?;
    }
    let description = source.description(&top.description)?;
    let difficulties = Vec::from_iter(ruleset.difficulties.into_iter().map(String::from));
    let difficulty = ruleset.difficulty.map(String::from).filter(|it| difficulties.contains(it));
    Ok(Scenario {
        name,
        seed,
        description,
        difficulties,
        difficulty,
        setup,
        warnings: [warnings, ruleset.report.unused].concat(),
        replacements: ruleset.report.replacements,
        player_settings: ruleset.player_settings,
        options,
        history: ruleset.report.history,
        hooks,
    })
}
