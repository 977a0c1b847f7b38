//! The part of a scenario that a mod reload rebuilds: the rules, and the factions' settings.

use phalanx_sim::{Mods, Setup, SpaceWar, Victory};
use phalanx_text::Source;

use super::difficulty;
use super::factions::{self, Side};
use crate::canonical::quoted;
use crate::content::{Code, Content, Kits};
use crate::file::{File, Parser, optional};
use crate::names::Names;
use crate::names::ReadNames;
use crate::pack::in_order;
use crate::tree::Table;
use crate::{LoadError, Pack, assets, base};

const VICTORIES: [(&str, Victory); 2] =
    [("conquest", Victory::Conquest), ("annihilation", Victory::Annihilation)];

/// The scenario keys that a match with mods stores, in addition to `difficulty` and `add`.
const KEPT: [&str; 10] = [
    "ship_type",
    "upgrade",
    "economy",
    "combat",
    "kind",
    "patch",
    "victory",
    "faction",
    "backdrop",
    "music",
];

/// The player's choices, which override or extend the scenario.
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

/// Loads the base game, the mods and `scenario`, in that order, and passes the result to `finish`.
pub(crate) fn with_ruleset<R>(
    game: &SpaceWar,
    scenario: &Source,
    choices: Choices<'_>,
    finish: impl FnOnce(Ruleset<'_>) -> Result<R, LoadError>,
) -> Result<R, LoadError> {
    let choices = Choices { packs: &assets::without_cosmetic(choices.packs)?, ..choices };
    let (base, mut parser) = (base::content()?, Parser::default().with_assets(choices.packs));
    let mut files = base.iter().map(|it| parser.content(it)).collect::<Result<Vec<_>, _>>()?;
    let (mut code, mut mods) = (Code::new(choices.packs), Mods::default());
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
    let (assets, unusable) = assets::gather(choices.packs, &files)?;
    mods.assets = assets.into();
    let refused =
        |refusal| scenario.file_error(&format!("its mods cannot load: {refusal}"), "Load fewer.");
    let game = &*game.with_mods(&mods).map_err(refused)?;

    let Content { mut rules, kits, kinds, planet_names } = Content::load(game, &files)?;
    let difficulty = difficulty::of_scenario(file, &kinds, choices.difficulty)?;
    rules.victory =
        optional(&file.top.victory, |name| scenario.choose("victory", name, VICTORIES))?;
    rules.settings = kinds.defaults(&rules, difficulty, file)?;
    let warnings = [code.check(&rules)?, unusable].concat();
    let sides = factions::sides(&files, choices.added)?;
    if !mods.packs.is_empty() {
        mods.scenario =
            scenario_for_reload(file, choices.packs, difficulty, &sides[file.top.faction.len()..])?;
        mods.check().map_err(refused)?;
    }
    let mut setup = Setup::default();
    rules.mods = mods;
    setup.rules = rules;
    let factions = factions::add(scenario, &sides, game, &kinds, difficulty, &mut setup)?;
    let difficulties = difficulty::available(file, &kinds);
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

/// Writes the text of a reduced scenario that includes the player's choices, so that loading it
/// gives the same ruleset.
fn scenario_for_reload(
    File { source, top }: &File,
    packs: &[Pack],
    difficulty: Option<&str>,
    added: &[Side<'_>],
) -> Result<String, LoadError> {
    let added =
        Vec::from_iter(added.iter().map(|side| quoted(side.table.name.get_ref()))).join(", ");
    let difficulty =
        difficulty.map(|name| format!("difficulty = {}\n", quoted(name))).unwrap_or_default();
    let kept: Table = source.deserialize(assets::References::new(source, packs).toml()?)?;
    let kept =
        kept.canonical(|key| KEPT.contains(&key)) + &assets::planet_backdrops_for_reload(top);
    Ok(format!("add = [{added}]\n{difficulty}{kept}"))
}
