//! Telling a match's difficulty from its state, which holds the settings but not the preset's name.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use phalanx_engine::state::Value;
use phalanx_factions::besiegers::Besiegers;
use phalanx_factions::dominion::Dominion;
use phalanx_mods::{Loader, Pack};
use phalanx_sim::{FactionView, SpaceWar, World};

/// Each difficulty's name, and the settings that it gives to each kind of faction.
type Presets = Vec<(String, BTreeMap<String, Value>)>;

/// Returns the name of the difficulty that gives a match's factions the settings that they have.
/// Returns `None` if no faction depends on the difficulty, or if no one difficulty fits them all.
pub fn difficulty_of(game: &SpaceWar, world: &World) -> Option<String> {
    static BASE: OnceLock<Option<Presets>> = OnceLock::new();
    let packs = Pack::from_match(&world.rules().mods).unwrap_or_default();
    let modded = (!packs.is_empty()).then(|| presets(game, &packs)).flatten();
    let all = modded.as_ref().or_else(|| BASE.get_or_init(|| presets(game, &[])).as_ref())?;
    let mut fitting = Vec::from_iter(all);
    for faction in world.factions() {
        let (kind, Some(Value::Record(fields))) = (faction.kind(), settings_of(world, faction))
        else {
            continue;
        };
        for (name, own) in &fields {
            let first = field(&all.first()?.1, kind, name);
            if all.iter().any(|preset| field(&preset.1, kind, name) != first) {
                fitting.retain(|preset| field(&preset.1, kind, name) == Some(own));
            }
        }
    }
    if let [(name, _)] = fitting[..] { Some(name.clone()) } else { None }
}

fn presets(game: &SpaceWar, packs: &[Pack]) -> Option<Presets> {
    let load = |name| Loader::new(game).packs(packs).difficulty(name).built_in("skirmish").ok();
    let names = load(None)?.difficulties;
    let presets = names.iter().map(|name| {
        let kinds = load(Some(name))?.setup.rules.settings.into_iter();
        Some((
            name.clone(),
            kinds.filter_map(|(kind, it)| Some((kind, it.value().ok()?))).collect(),
        ))
    });
    presets.collect()
}

/// A faction's own settings if they can be read, or else those of its kind.
fn settings_of(world: &World, faction: FactionView<'_>) -> Option<Value> {
    let own = faction.settings::<Dominion>().map(|it| Value::of(&it));
    let own = own.or_else(|| faction.settings::<Besiegers>().map(|it| Value::of(&it)));
    own.or_else(|| world.rules().settings.get(faction.kind())?.value().ok())
}

fn field<'a>(kinds: &'a BTreeMap<String, Value>, kind: &str, name: &str) -> Option<&'a Value> {
    let Value::Record(fields) = kinds.get(kind)? else { return None };
    fields.iter().find(|it| it.0 == name).map(|it| &it.1)
}

#[cfg(test)]
mod tests {
    use phalanx_engine::Frame;

    use super::*;

    #[test]
    fn the_chosen_difficulty_is_told_from_the_state() {
        let game = phalanx_factions::base_game();
        for (scenario, chosen) in
            [("skirmish", Some("gentle")), ("siege", Some("hard")), ("rivals", None)]
        {
            let setup = Loader::new(&game).difficulty(chosen).built_in(scenario).unwrap().setup;
            let start = Frame::create(&game, &setup, 1).unwrap();
            assert_eq!(difficulty_of(&game, start.world()).as_deref(), chosen, "{scenario}");
        }
    }
}
