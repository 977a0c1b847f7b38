//! `[kind.NAME]` and `[kind.NAME.difficulty.PRESET]`: the layers under a faction's settings.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::Refusal;
use phalanx_engine::state::Dynamic;
use phalanx_sim::{Rules, SpaceWar};
use phalanx_text::Source;

use super::{Layer, PlayerSetting};
use crate::LoadError;
use crate::file::File;
use crate::names::ReadNames;
use crate::spanned::Spanned;
use crate::tree::{Entries, Node, Table};

/// The key in a kind's table that holds its difficulty presets. It is not a setting.
const PRESETS: &str = "difficulty";

/// All the settings layers that the files define for faction kinds, in load order.
pub(crate) struct Kinds<'a> {
    game: &'a SpaceWar,
    parts: Vec<Part<'a>>,
    /// The settings that mods let players choose, whose limits hold for every layer.
    offered: &'a [PlayerSetting],
    /// What the players have chosen for each kind. It overrides all the other layers.
    chosen: BTreeMap<&'a str, Layer<'a>>,
}

/// A kind's table in one file, or one of that table's presets.
struct Part<'a> {
    kind: &'a str,
    preset: Option<&'a str>,
    layer: Layer<'a>,
}

impl<'a> Kinds<'a> {
    /// Reads each file's tables, and checks their keys whether a faction uses them or not.
    pub(crate) fn gather(game: &'a SpaceWar, files: &[&'a File]) -> Result<Self, LoadError> {
        let mut parts = Vec::new();
        for File { source, top, .. } in files {
            for (kind, table) in top.kind.iter() {
                let defaults = game.faction_settings(kind.get_ref()).ok_or_else(|| {
                    let known = game.kinds().filter(|it| game.faction_settings(it).is_some());
                    source.unknown("kind", kind, known)
                })?;
                for part in Part::split(source, kind, table)? {
                    part.layer.over(&defaults)?;
                    parts.push(part);
                }
            }
        }
        Ok(Self { game, parts, offered: &[], chosen: BTreeMap::new() })
    }

    /// Adds the settings that mods offer, and the values that the players have chosen.
    pub(crate) fn choose(
        &mut self,
        offered: &'a [PlayerSetting],
        source: &'a Source,
        chosen: &'a Entries<Table>,
    ) -> Result<(), LoadError> {
        self.offered = offered;
        for (kind, table) in chosen.iter() {
            if self.game.faction_settings(kind.get_ref()).is_none() {
                return Err(source.unknown("kind", kind, self.game.kinds()));
            }
            self.chosen.insert(kind.get_ref(), Layer::new(source, kind.span(), table.iter()));
        }
        Ok(())
    }

    fn check_limits(&self, kind: &str, settings: &Dynamic) -> Result<(), Refusal> {
        self.offered.iter().filter(|it| it.kind == kind).try_for_each(|it| it.check(settings))
    }

    /// The names of the presets of those kinds that pass `filter`, each once.
    pub(crate) fn presets(&self, filter: impl Fn(&str) -> bool) -> Vec<&'a str> {
        let mut seen = BTreeSet::new();
        let parts = self.parts.iter().filter(|part| filter(part.kind));
        parts.filter_map(|part| part.preset).filter(|&name| seen.insert(name)).collect()
    }

    /// Builds a faction's settings by applying, in order: the kind's built-in defaults, each file's
    /// table, each file's preset for `difficulty`, the faction's `own` layer, and the players'
    /// choices. Returns `None` for players, who have no settings.
    pub(crate) fn settings(
        &self,
        rules: &Rules,
        kind: &str,
        difficulty: Option<&str>,
        own: Layer<'a>,
    ) -> Result<Option<Dynamic>, LoadError> {
        let chosen = self.chosen.get(kind).cloned();
        let layers = Vec::from_iter(self.layers(kind, difficulty).chain([own]).chain(chosen));
        let check = |settings: &Dynamic| {
            self.check_limits(kind, settings)?;
            self.game.check_faction_settings(rules, kind, settings)
        };
        self.game.faction_settings(kind).map(|it| stack(it, &layers, rules, check)).transpose()
    }

    /// Each kind's settings for the factions that are created in play.
    ///
    /// Only the kinds that `scenario` has a table for are validated. A scenario must be free to
    /// redefine a ship, or to name no difficulty, even if that breaks the settings of a kind that
    /// it never uses. A player's choice may not break settings that work without it. Those that do
    /// not may be completed by each faction's own.
    pub(crate) fn defaults(
        &self,
        rules: &Rules,
        difficulty: Option<&str>,
        scenario: &File,
    ) -> Result<BTreeMap<String, Dynamic>, LoadError> {
        let mut all = BTreeMap::new();
        for kind in self.game.kinds() {
            let Some(defaults) = self.game.faction_settings(kind) else { continue };
            let is_validated = scenario.top.kind.iter().any(|(name, _)| name.get_ref() == kind);
            let chosen = self.chosen.get(kind);
            let works =
                |settings: &Dynamic| self.game.check_faction_settings(rules, kind, settings);
            let mut layers = Vec::from_iter(self.layers(kind, difficulty));
            let unchosen = || layers.iter().try_fold(defaults.clone(), |below, it| it.over(&below));
            let is_validated = is_validated || chosen.is_some() && works(&unchosen()?).is_ok();
            let check = |settings: &Dynamic| {
                self.check_limits(kind, settings)?;
                if is_validated { works(settings) } else { Ok(()) }
            };
            layers.extend(chosen.cloned());
            all.insert(kind.to_owned(), stack(defaults, &layers, rules, check)?);
        }
        Ok(all)
    }

    fn layers(&self, kind: &str, difficulty: Option<&str>) -> impl Iterator<Item = Layer<'a>> {
        let mut parts = Vec::from_iter(self.parts.iter().filter(|part| {
            part.kind == kind && (part.preset.is_none() || part.preset == difficulty)
        }));
        parts.sort_by_key(|part| part.preset.is_some());
        parts.into_iter().map(|part| part.layer.clone())
    }
}

impl<'a> Part<'a> {
    /// Splits a kind's table into its own settings, followed by each preset.
    fn split(
        source: &'a Source,
        name: &'a Spanned<String>,
        table: &'a Table,
    ) -> Result<Vec<Self>, LoadError> {
        let kind = name.get_ref();
        let as_table = |node: &'a Spanned<Node>| match node.get_ref() {
            Node::Table(table) => Ok(table),
            other => {
                let cause = format!("a kind's difficulty is a table, not {}", other.type_name());
                let advice = format!("Put each preset under [kind.{kind}.{PRESETS}.NAME].");
                Err(source.error(node.span(), cause, advice))
            }
        };
        let (presets, own): (Vec<_>, _) = table.iter().partition(|it| it.0.get_ref() == PRESETS);
        let layer = Layer::new(source, name.span(), own);
        let mut parts = vec![Self { kind, preset: None, layer }];
        for (_, presets) in presets {
            for (name, node) in as_table(presets)?.iter() {
                source.name(name)?;
                let layer = Layer::new(source, name.span(), as_table(node)?.iter());
                parts.push(Self { kind, preset: Some(name.get_ref()), layer });
            }
        }
        Ok(parts)
    }
}

/// Applies each layer to `defaults` in turn, and validates the result with `check`.
///
/// A later layer may fix an earlier layer's error, so only the final result must be valid. An error
/// is attributed to the layer that introduced it.
fn stack(
    defaults: Dynamic,
    layers: &[Layer<'_>],
    rules: &Rules,
    check: impl Fn(&Dynamic) -> Result<(), Refusal>,
) -> Result<Dynamic, LoadError> {
    let (mut settings, mut fault) = (defaults, None::<(&Layer<'_>, Refusal)>);
    for layer in layers {
        settings = layer.over(&settings)?;
        fault = check(&settings).err().map(|refusal| match fault {
            Some((earlier, same)) if same == refusal => (earlier, same),
            _ => (layer, refusal),
        });
    }
    fault.map_or(Ok(settings), |(layer, refusal)| Err(layer.blame(&refusal, rules)))
}
