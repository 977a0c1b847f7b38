//! Builds a viewer's backdrop: everything in the world that they may know, except the ships.
//!
//! Each struct is built with all its fields listed, so that a new field cannot leak to a viewer by
//! default.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use phalanx_engine::table::Table;
use phalanx_engine::view::Viewer;

use super::Visibility;
use crate::jobs::strength;
use crate::stats::Stats;
use crate::world::{FactionState, Planet, Ship, Variant, marks};
use crate::{Mods, Pack, Rules, Treasury, World};

/// The most ships of one planet whose cooldowns are shown.
const MAX_COOLDOWN_SHIPS: usize = 256;

pub(crate) fn backdrop(world: &World, viewer: &Viewer) -> World {
    let (visibility, mut stats) = (Visibility::new(world, viewer), Stats::default());
    if viewer.is_last {
        stats.read(world);
    }
    let (mut kinds, mut plans) = (BTreeSet::new(), BTreeSet::new());
    let planets = world.planets.filter_map(|key, planet| {
        let (ships, is_seen) = (&planet.ships, visibility.sees(planet));
        let followed = ships.extra_column(marks::PLAN);
        if is_seen && !(world.variants.is_empty() && followed.is_empty()) {
            for (slot, kind, rows) in ships.runs().filter(|it| visibility.sees_ships(it.0, it.1)) {
                kinds.insert(usize::from(kind));
                let ids = followed.get(rows).filter(|_| visibility.knows(slot)).unwrap_or_default();
                plans.extend(ids.chunk_by(|a, b| a == b).map(|run| run[0]));
            }
        }
        let mut shown = planet_for(&visibility, planet, is_seen);
        if is_seen && viewer.focus.is_some_and(|focus| focus.is_in(key)) {
            shown.holds.clone_from(&planet.holds);
        }
        // The stored strengths are from before the tick's deaths. Players read the last view as the
        // match's result, so it is recounted.
        if is_seen && viewer.is_last {
            strength::count(&stats, ships, ships.runs(), &mut shown.strength);
        }
        shown.strength.retain_mut(|entry| {
            *entry =
                if visibility.sees_cloaked(entry.faction) { *entry } else { entry.uncloaked() };
            entry.ships > 0
        });
        Some(shown)
    });
    let mut cargo = BTreeMap::<_, Table<Ship>>::new();
    for (&transport, ships) in &world.cargo {
        // The rows are copied without their marks, which may hold mods' secrets.
        let known = (0..ships.len()).filter(|&row| visibility.knows(ships.faction[row]));
        for ship in known.map(|row| ships.row(row)) {
            kinds.insert(usize::from(ship.kind));
            cargo.entry(transport).or_default().append(&[ship]);
        }
    }
    let variants = (world.rules.ship_types.len()..).zip(&*world.variants);
    let variants = variants
        .map(|(kind, it)| if kinds.contains(&kind) { it.clone() } else { Variant::default() });
    let mut history = Table::<crate::Sample>::default();
    history.append(&Vec::from_iter(world.history().filter(|it| visibility.knows_of(it.faction))));
    let total = |count: u64| if viewer.sees_totals() { count } else { 0 };
    let own = visibility.side.map(|(slot, _)| world.faction_in(slot).key());
    let widgets = world
        .widgets
        .iter()
        .filter(|it| viewer.sees_all || it.audience.is_none() || it.audience == own);
    World {
        name: world.name.clone(),
        rules: without_mods(&world.rules),
        variants: Arc::new(variants.collect()),
        factions: world
            .factions
            .filter_map(|key, it| Some(faction_for(it, visibility.knows_of(key), viewer.sees_all))),
        planets,
        fleets: world
            .fleets
            .filter_map(|_, it| visibility.knows_of(it.faction).then(|| it.clone())),
        plans: world.plans.only(&plans),
        shared: BTreeMap::new(),
        history,
        shots_fired: total(world.shots_fired),
        ships_destroyed: total(world.ships_destroyed),
        stances: world.stances.clone(),
        widgets: widgets.cloned().collect(),
        events: Vec::new(),
        killing_blows: BTreeMap::new(),
        wrecks: BTreeMap::new(),
        cargo,
    }
}

/// The viewer's copy of a planet. The map itself is known to everyone.
fn planet_for(visibility: &Visibility<'_>, planet: &Planet, is_seen: bool) -> Planet {
    let is_theirs =
        |alliance| visibility.sees_all || visibility.side.is_some_and(|side| side.1 == alliance);
    let sightings = planet.sightings.iter().copied().filter(|it| is_theirs(it.alliance));
    Planet {
        name: planet.name.clone(),
        owner: planet.owner.filter(|_| is_seen),
        at: planet.at,
        radius: planet.radius,
        richness: planet.richness,
        drift_seconds: planet.drift_seconds,
        gates: planet.gates.clone(),
        ships: if is_seen { cooldowns(visibility, &planet.ships) } else { Table::default() },
        shots: Table::default(),
        at_rest: false,
        strength: if is_seen { planet.strength.clone() } else { Vec::new() },
        holds: Vec::new(),
        pending_hooks: Vec::new(),
        sightings: sightings.collect(),
    }
}

/// The keys and the cooldowns of the team's ships that have used an ability. They go in the
/// backdrop because a type can have more abilities than a body has fields.
fn cooldowns(visibility: &Visibility<'_>, ships: &Table<Ship>) -> Table<Ship> {
    let names = || ships.extra_names().filter(|name| marks::is_cooldown(name));
    let used = names().flat_map(|name| ships.rows_marked(name)).map(|row| row as usize);
    let rows = BTreeSet::from_iter(
        used.filter(|&row| visibility.knows(ships.faction[row])).take(MAX_COOLDOWN_SHIPS),
    );
    let mut table = Table::<Ship>::default();
    for (place, row) in rows.into_iter().enumerate() {
        table.append(&[super::embody::blank(ships.key[row])]);
        names().for_each(|name| table.set_extra(name, place, ships.extra(name, row)));
    }
    table
}

fn faction_for(faction: &FactionState, is_known: bool, sees_all: bool) -> FactionState {
    fn when<T: Clone + Default>(is_open: bool, value: &T) -> T {
        if is_open { value.clone() } else { T::default() }
    }
    FactionState {
        name: faction.name.clone(),
        kind: faction.kind.clone(),
        team: faction.team.clone(),
        alliance: faction.alliance,
        home: faction.home,
        steered: faction.steered,
        neutral: faction.neutral,
        hidden: faction.hidden,
        seated: faction.seated,
        reserve: when(is_known, &faction.reserve),
        standing: faction.standing,
        resigned: faction.resigned,
        treasury: when::<Treasury>(is_known, &faction.treasury),
        resources: when(is_known, &faction.resources),
        upgrades: when(is_known, &faction.upgrades),
        modifiers: when(is_known, &faction.modifiers),
        fleets_formed: when(is_known, &faction.fleets_formed),
        ships_lost: when(is_known, &faction.ships_lost),
        settings: when(sees_all, &faction.settings),
        // Even an ally's data is hidden, because it may record where an enemy is.
        data: when(sees_all, &faction.data),
        inbox: Vec::new(),
    }
}

/// A viewer runs no script and loads no pack, so it is told only their names and their assets.
fn without_mods(rules: &Arc<Rules>) -> Arc<Rules> {
    if rules.mods == Mods::default() {
        return rules.clone();
    }
    let Rules {
        ship_types,
        upgrades,
        modifiers,
        resources,
        panels: _,
        economy,
        least_damage,
        victory,
        settings,
        mods,
    } = &**rules;
    let named =
        |it: &Pack| Pack { name: it.name.clone(), version: it.version.clone(), ..Pack::default() };
    Arc::new(Rules {
        ship_types: ship_types.clone(),
        upgrades: upgrades.clone(),
        modifiers: modifiers.clone(),
        resources: resources.clone(),
        panels: Vec::new(),
        economy: economy.clone(),
        least_damage: *least_damage,
        victory: *victory,
        settings: settings.clone(),
        mods: Mods {
            packs: mods.packs.iter().map(named).collect(),
            assets: mods.assets.clone(),
            ..Mods::default()
        },
    })
}
