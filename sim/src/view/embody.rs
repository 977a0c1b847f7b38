//! Rebuilds a read-only world from a backdrop and bodies. They come from the host, and are
//! untrusted.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::table::{KeyIndex, Table};
use phalanx_engine::view::{Body, KeyDecoder};

use super::{
    FACTION, FULL, GOAL, HULL, MARKS, ORDER_KIND, RELOAD_PHASE, SHIELD, TARGET, TYPE, VARIANT,
};
use crate::limits::clamp_point;
use crate::stats::Stats;
use crate::world::{OrderKind, Ship, Shot};
use crate::{PlanetKey, ShipKey, World};

/// The most shots that one gun is shown to have in flight.
const MAX_SHOTS: usize = 4;

pub(crate) fn embody(backdrop: &World, tick: u64, bodies: &[Body], keys: &KeyDecoder) -> World {
    let (mut world, mut stats) = (backdrop.clone(), Stats::default());
    stats.read(backdrop);
    let wholes = Vec::from_iter((0..world.kind_count()).map(|kind| world.stats(kind as u16)));
    world.planets.iter_mut().for_each(|(_, planet)| planet.ships = Table::default());
    for bodies in bodies.chunk_by(|a, b| a.zone == b.zone) {
        let key: PlanetKey = keys.key(bodies[0].zone);
        let Some(planet) = world.planets.get_mut(key) else { continue };
        let (mut rows, mut sources) = (Vec::with_capacity(bodies.len()), Vec::new());
        for body in bodies {
            if let Some(mut ship) = ship(backdrop, body, keys) {
                let whole = wholes[usize::from(ship.kind)];
                ship.hull = share(whole.hull, body.fields[HULL]);
                ship.shield = share(whole.shield, body.fields[SHIELD]);
                rows.push(ship);
                sources.push(body);
            }
        }
        planet.ships.append(&rows);
        for (field, name) in MARKS {
            let marked = sources.iter().enumerate().filter(|(_, body)| body.fields[field] != 0);
            marked.for_each(|(row, body)| planet.ships.set_extra(name, row, body.fields[field]));
        }
        let cooldowns = &backdrop.planets[key].ships;
        for (place, &ship) in cooldowns.key.iter().enumerate() {
            let Some(row) = planet.ships.find(ship) else { continue };
            let names = cooldowns.extra_names();
            names.for_each(|name| planet.ships.set_extra(name, row, cooldowns.extra(name, place)));
        }
        planet.shots.append(&shots(&stats, tick, &planet.ships, &sources));
    }
    world
}

/// A ship of which only the key is known.
pub(super) fn blank(key: ShipKey) -> Ship {
    Ship {
        key,
        kind: 0,
        faction: 0,
        x: Fx::ZERO,
        y: Fx::ZERO,
        velocity_x: Fx::ZERO,
        velocity_y: Fx::ZERO,
        hull: Fx::ZERO,
        shield: Fx::ZERO,
        reload: 0,
        target: ShipKey::NONE,
        order_kind: OrderKind::Idle,
        goal_x: Fx::ZERO,
        goal_y: Fx::ZERO,
        stuck_ticks: 0,
        attack_target: ShipKey::NONE,
        destination: PlanetKey::NONE,
    }
}

fn ship(world: &World, &Body { key, at, fields, .. }: &Body, keys: &KeyDecoder) -> Option<Ship> {
    let below =
        |field: usize, count: usize| usize::try_from(fields[field]).ok().filter(|&it| it < count);
    let types = world.rules.ship_types.len();
    let (ship_type, slot) = (below(TYPE, types)? as u16, below(FACTION, world.factions.len())?);
    // A backdrop that is older than the body may not have its variant yet.
    let variant = below(VARIANT, world.variants.len() + 1).and_then(|it| it.checked_sub(1));
    let variant = variant.filter(|&place| world.variants[place].ship_type == ship_type);
    let (at, order_kind) =
        (clamp_point(at), OrderKind::ALL[below(ORDER_KIND, OrderKind::ALL.len())?]);
    let [x, y] = GOAL.map(|field| Fx::from_wide(i64::from(fields[field]) << Fx::FRACTION_BITS));
    let (goal, aim) = (clamp_point(Vec2::new(x, y)), fields[GOAL[0]].cast_unsigned());
    Some(Ship {
        kind: variant.map_or(ship_type, |place| (types + place) as u16),
        faction: slot as u8,
        x: at.x,
        y: at.y,
        target: keys.key(fields[TARGET].cast_unsigned()),
        order_kind,
        goal_x: goal.x,
        goal_y: goal.y,
        attack_target: keys.key(if order_kind == OrderKind::Attack { aim } else { 0 }),
        destination: keys.key(if order_kind >= OrderKind::Travel { aim } else { 0 }),
        ..blank(keys.key(key).some()?)
    })
}

fn share(whole: Fx, gauge: i32) -> Fx {
    Fx::from_wide(whole.wide() * i64::from(gauge).clamp(0, FULL) / FULL)
}

/// Shots are not sent, so they are estimated: each gun's shots are placed as if it had been firing
/// at its target for a long time.
fn shots(stats: &Stats, tick: u64, ships: &Table<Ship>, bodies: &[&Body]) -> Vec<Shot> {
    let (mut shots, mut index) = (Vec::new(), KeyIndex::default());
    index.rebuild(&ships.key);
    for (row, (body, &target)) in bodies.iter().zip(&*ships.target).enumerate() {
        let Some(other) = index.find(&ships.key, target) else { continue };
        let (kind, faction, from) = (ships.kind[row], ships.faction[row], ships.position(row));
        let (gun, way) = (stats.kind(kind), ships.position(other) - from);
        let (period, length) = (i64::from(gun.reload_ticks.max(1)), way.length());
        if gun.range == Fx::ZERO || length > gun.range + gun.range / 4 {
            continue;
        }
        let latest = (tick.cast_signed() - i64::from(body.fields[RELOAD_PHASE])).rem_euclid(period);
        let ages = (latest..).step_by(period as usize).take(MAX_SHOTS);
        let flown = ages
            .map(|age| age * gun.shot_speed_per_tick.wide())
            .take_while(|&it| it < length.wide());
        for Vec2 { x, y } in flown.map(|it| from + way.with_length(Fx::from_wide(it))) {
            shots.push(Shot { kind, faction, x, y, target, source: ships.key[row], fuel: 0 });
        }
    }
    shots
}
