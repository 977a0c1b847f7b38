//! The part of a scenario that a mod reload rebuilds: the rules, and the factions' settings.

use std::collections::BTreeMap;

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
use crate::patch::Report;
use crate::settings::{PlayerSetting, options, player};
use crate::tables::TopTable;
use crate::tree::Table;
use crate::{LoadError, Pack, assets, base, renames};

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
    pub(crate) settings: &'a [String],
    pub(crate) keeps_history: bool,
}

/// A scenario with its rules and its factions loaded, and no planet yet.
pub(crate) struct Ruleset<'a> {
    pub(crate) setup: Setup,
    pub(crate) warnings: Vec<LoadError>,
    pub(super) report: Report,
    pub(super) player_settings: Vec<PlayerSetting>,
    pub(super) options: Vec<PlayerSetting>,
    /// The players' choices for the generated galaxy, by key.
    pub(super) galaxy_choices: BTreeMap<String, String>,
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
    let (base, mut parser) = (base::content()?, Parser::new(choices.packs));
    if choices.keeps_history {
        parser.patcher.keep_history();
    }
    let mut files = base_files(&base, &mut parser)?;
    let (mut code, mut mods, mut offered) = (Code::new(choices.packs), Mods::default(), Vec::new());
    for pack in in_order(choices.packs)? {
        for (_, source) in pack.content() {
            let Some(file) = parser.content(source, Some(pack))? else { continue };
            code.add(game, pack, &file)?;
            offered.extend(player::declared(pack.name(), &file)?);
            files.push(file);
        }
        mods.packs.push(pack.stored()?);
    }
    mods.scripts = code.scripts().cloned().collect();
    mods.renames = renames::gather(choices.packs, &files)?;
    let (file, report) = parser.scenario(scenario)?;
    let file = &file;
    let files = Vec::from_iter(files.iter().chain([file]));
    let patched = Vec::from_iter(file.patched.iter().map(|patched| &patched.file));
    let (assets, unusable) = assets::gather(choices.packs, &[&files[..], &patched].concat())?;
    mods.assets = assets.into();
    let refused =
        |refusal| scenario.file_error(&format!("its mods cannot load: {refusal}"), "Load fewer.");
    let game = &*game.with_mods(&mods).map_err(refused)?;

    let Content { mut rules, kits, mut kinds, planet_names } =
        Content::load(game, &files).map_err(|error| file.locate(error))?;
    let options = options::declared(game, file, &offered)?;
    let player::Chosen { settings: chosen, galaxy: galaxy_choices } =
        player::chosen(&[&offered[..], &options].concat(), choices.settings)?;
    let chosen_top: TopTable = chosen.parse()?;
    match choices.settings {
        [] => kinds.choose(&offered, scenario, &file.top.chosen_settings)?,
        _ => kinds.choose(&offered, &chosen, &chosen_top.chosen_settings)?,
    }
    let difficulty = difficulty::of_scenario(file, &kinds, choices.difficulty)?;
    rules.victory =
        optional(&file.top.victory, |name| scenario.choose("victory", name, VICTORIES))?;
    rules.settings = kinds.defaults(&rules, difficulty, file)?;
    rules.mods.assets = mods.assets.clone();
    let warnings = [code.check(&rules)?, unusable].concat();
    let sides = factions::sides(&files, choices.added)?;
    if !mods.packs.is_empty() {
        mods.scenario =
            scenario_for_reload(file, choices.packs, difficulty, &sides[file.top.faction.len()..])?;
        mods.scenario += &chosen.parse::<Table>()?.canonical(|_| true);
        if mods.check().is_err() {
            mods.packs.iter_mut().for_each(|pack| pack.scenarios.clear());
        }
        mods.check().map_err(refused)?;
    }
    let mut setup = Setup::default();
    rules.mods = mods;
    setup.rules = rules;
    let factions = factions::add(scenario, &sides, game, &kinds, difficulty, &mut setup)?;
    let difficulties = difficulty::available(file, &kinds);
    let player_settings = offered.iter().map(|it| with_value(it, &setup)).collect();
    let options = options.iter().map(|it| with_value(it, &setup)).collect();
    finish(Ruleset {
        setup,
        report,
        player_settings,
        options,
        galaxy_choices,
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

/// Parses the base game and the mods, and passes their files and the parser to `finish`.
pub(crate) fn without_scenario<R>(
    packs: &[Pack],
    finish: impl FnOnce(&[File], Parser<'_>) -> Result<R, LoadError>,
) -> Result<R, LoadError> {
    let (base, mut parser) = (base::content()?, Parser::new(packs));
    let mut files = base_files(&base, &mut parser)?;
    for pack in in_order(packs)? {
        for (_, source) in pack.content() {
            files.extend(parser.content(source, Some(pack))?);
        }
    }
    finish(&files, parser)
}

fn base_files<'a>(base: &'a [Source], parser: &mut Parser<'a>) -> Result<Vec<File>, LoadError> {
    base.iter().filter_map(|source| parser.content(source, None).transpose()).collect()
}

/// Fills in the value that the first faction of the setting's kind has, or else the kind's.
fn with_value(setting: &PlayerSetting, setup: &Setup) -> PlayerSetting {
    let first = setup.factions.iter().find(|faction| faction.kind == setting.kind);
    let settings =
        first.and_then(|it| it.settings.as_ref()).or(setup.rules.settings.get(&setting.kind));
    let value = settings.and_then(|it| setting.value_in(it)).unwrap_or_default();
    PlayerSetting { value, ..setting.clone() }
}

/// Writes the text of a reduced scenario that includes the player's choices, so that loading it
/// gives the same ruleset.
fn scenario_for_reload(
    File { source, top, .. }: &File,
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
