//! The part of a scenario that a reload makes again: the rules, and the factions' settings.

use phalanx_sim::{Mods, Setup, SpaceWar, Victory};

use super::difficulty;
use super::factions::{self, Side};
use crate::canonical::quoted;
use crate::content::{Code, Content, Kits};
use crate::file::{File, Parser, optional};
use crate::names::Names;
use crate::pack::in_order;
use crate::source::Source;
use crate::tree::Table;
use crate::{LoadError, Pack, base};

const VICTORIES: [(&str, Victory); 2] =
    [("conquest", Victory::Conquest), ("annihilation", Victory::Annihilation)];

/// The keys of a scenario that a match with mods keeps, beside its difficulty and what it adds.
const KEPT: [&str; 8] =
    ["ship_type", "upgrade", "economy", "combat", "kind", "patch", "victory", "faction"];

/// What the player has chosen in place of the scenario's own, or beside it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Choices<'a> {
    pub(crate) packs: &'a [Pack],
    pub(crate) difficulty: Option<&'a str>,
    pub(crate) added: &'a [String],
}

/// A scenario with its rules and its factions loaded, and no planet yet.
pub(crate) struct Ruleset<'a> {
    pub(crate) setup: Setup,
    pub(crate) warnings: Vec<LoadError>,
    pub(super) hooks: Vec<(String, String)>,
    pub(super) file: &'a File,
    pub(super) sides: Vec<Side<'a>>,
    pub(super) factions: Names<usize>,
    pub(super) kits: Kits<'a>,
    pub(super) planet_names: Vec<String>,
    pub(super) difficulty: Option<&'a str>,
    pub(super) difficulties: Vec<&'a str>,
}

/// Loads the base game, the mods and `scenario`, in that order, and lends the result to `finish`.
pub(crate) fn with_ruleset<R>(
    game: &SpaceWar,
    scenario: &Source,
    choices: Choices<'_>,
    finish: impl FnOnce(Ruleset<'_>) -> Result<R, LoadError>,
) -> Result<R, LoadError> {
    let (base, mut parser) = (base::content()?, Parser::default());
    let mut files = base.iter().map(|it| parser.content(it)).collect::<Result<Vec<_>, _>>()?;
    let (mut code, mut mods) = (Code::default(), Mods::default());
    for pack in in_order(choices.packs)? {
        for (_, source) in pack.content() {
            let file = parser.content(source)?;
            code.add(game, pack, &file)?;
            files.push(file);
        }
        mods.packs.push(pack.stored()?);
    }
    mods.scripts = code.scripts().cloned().collect();
    let file = &parser.scenario(scenario)?;
    let files = Vec::from_iter(files.iter().chain([file]));
    let refused =
        |refusal| scenario.lacks(&format!("its mods cannot load: {refusal}"), "Load fewer.");
    let game = &*game.under(&mods).map_err(refused)?;

    let Content { mut rules, kits, kinds, planet_names } = Content::load(game, &files)?;
    let difficulty = difficulty::of_scenario(file, &kinds, choices.difficulty)?;
    rules.victory =
        optional(&file.top.victory, |name| scenario.choose("victory", name, VICTORIES))?;
    rules.settings = kinds.defaults(&rules, difficulty, file)?;
    let warnings = code.check(&rules)?;
    let sides = factions::sides(&files, choices.added)?;
    if !mods.packs.is_empty() {
        mods.scenario = residue(scenario, difficulty, &sides[file.top.faction.len()..])?;
        mods.check().map_err(refused)?;
    }
    let mut setup = Setup::default();
    rules.mods = mods;
    setup.rules = rules;
    let factions = factions::add(scenario, &sides, game, &kinds, difficulty, &mut setup)?;
    let difficulties = difficulty::on_offer(file, &kinds);
    finish(Ruleset {
        setup,
        warnings,
        hooks: code.hooks(),
        file,
        sides,
        factions,
        kits,
        planet_names,
        difficulty,
        difficulties,
    })
}

/// A scenario that gives the same ruleset with no choices.
fn residue(
    scenario: &Source,
    difficulty: Option<&str>,
    added: &[Side<'_>],
) -> Result<String, LoadError> {
    let added =
        Vec::from_iter(added.iter().map(|side| quoted(side.table.name.get_ref()))).join(", ");
    let difficulty =
        difficulty.map(|name| format!("difficulty = {}\n", quoted(name))).unwrap_or_default();
    let kept = scenario.parse::<Table>()?.canonical(|key| KEPT.contains(&key));
    Ok(format!("add = [{added}]\n{difficulty}{kept}"))
}
