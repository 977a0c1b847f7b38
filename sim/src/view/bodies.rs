//! The ships that a viewer is shown: those at the planet in view, and their own elsewhere.

use std::ops::Range;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::view::{Body, FIELDS, Focus, Viewer};

use super::{
    FACTION, FULL, GOAL, HULL, MARKS, ORDER_KIND, RELOAD_PHASE, SHIELD, TARGET, TYPE, VARIANT,
    Visibility,
};
use crate::limits::clamp_point;
use crate::world::{OrderKind, Planet, ShipColumns, marks};
use crate::{PlanetKey, World};

/// With more ships than this at the planet in view, only about this many are shown. Half of them
/// are the ships nearest the camera, and the rest are a sample.
const MAX_IN_VIEW: usize = 24_576;
/// The most of a player's ships that are shown at other planets.
const MAX_ELSEWHERE: usize = 8192;

pub(crate) fn bodies(world: &World, tick: u64, viewer: &Viewer, out: &mut Vec<Body>) -> Focus {
    let visibility = Visibility::new(world, viewer);
    let Some(in_view) = visibility.planet(viewer) else { return Focus::default() };
    let centre = viewer.focus.map_or(Vec2::ZERO, |focus| clamp_point(focus.at()));
    let elsewhere =
        visibility.side.map(|(slot, _)| (slot, Elsewhere::choose(world, slot, in_view)));
    let mut lister = Lister { visibility: &visibility, tick, out };
    for (key, planet) in world.planets.iter() {
        let ships = &planet.ships;
        match &elsewhere {
            _ if key == in_view && !visibility.sees(planet) => {}
            _ if key == in_view && ships.len() <= MAX_IN_VIEW => {
                ships.runs().for_each(|run| lister.list(key, planet, run.2, |_| true));
            }
            _ if key == in_view => {
                let (reach, skipped) = thinning(ships, centre);
                let is_shown = |row: usize| {
                    ships.key[row].number().wrapping_mul(0x9E37_79B9) >> 16 & skipped == 0
                        || (ships.position(row) - centre).length_squared() < reach.squared()
                };
                for (_, kind, rows) in ships.runs() {
                    let is_notable =
                        world.type_of(kind).flagship.is_some() || world.type_of(kind).station;
                    lister.list(key, planet, rows, |row| is_notable || is_shown(row));
                }
            }
            Some((slot, which)) => lister.list_own(key, planet, *slot, *which),
            None => {}
        }
    }
    Focus::new(in_view, centre)
}

/// Which of a player's ships are shown at other planets. The largest set that fits the limit is
/// chosen.
#[derive(Clone, Copy, PartialEq)]
enum Elsewhere {
    All,
    InFleets,
    Flagships,
}

impl Elsewhere {
    fn choose(world: &World, slot: u8, in_view: PlanetKey) -> Self {
        let planets = world.planets.iter().filter(|(key, _)| *key != in_view).map(|it| it.1);
        let strengths = planets.clone().flat_map(|it| &it.strength).filter(|it| it.faction == slot);
        let marked = planets
            .flat_map(|it| it.ships.extra_column(marks::FLEET).iter().zip(&*it.ships.faction));
        let mut enlisted = marked.filter(|&(&mark, &faction)| mark != 0 && faction == slot);
        if strengths.map(|it| it.ships as usize).sum::<usize>() <= MAX_ELSEWHERE {
            Self::All
        } else if enlisted.nth(MAX_ELSEWHERE).is_none() {
            Self::InFleets
        } else {
            Self::Flagships
        }
    }
}

/// Returns the distance from `centre` within which all ships are shown, and a hash mask that picks
/// the sample beyond it. Both change in large steps, so that ships do not flicker in and out.
fn thinning(ships: &ShipColumns, centre: Vec2) -> (Fx, u32) {
    let (count, half) = (ships.key.len(), MAX_IN_VIEW / 2);
    let stride = (count / 1024) | 1;
    let gaps = (0..count).step_by(stride).map(|row| (ships.position(row) - centre).length().bits());
    let mut gaps = Vec::from_iter(gaps);
    let reach = *gaps.select_nth_unstable(half / stride).1;
    let coarse = reach.max(1).ilog2().saturating_sub(2);
    (Fx::from_bits(reach >> coarse << coarse), count.div_ceil(half).next_power_of_two() as u32 - 1)
}

struct Lister<'a> {
    visibility: &'a Visibility<'a>,
    tick: u64,
    out: &'a mut Vec<Body>,
}

impl Lister<'_> {
    fn list_own(&mut self, key: PlanetKey, planet: &Planet, slot: u8, which: Elsewhere) {
        let (world, fleets) = (self.visibility.world, planet.ships.extra_column(marks::FLEET));
        if which != Elsewhere::All && fleets.is_empty() || !planet.ships.faction.contains(&slot) {
            return;
        }
        for (_, kind, rows) in planet.ships.runs().filter(|run| run.0 == slot) {
            if which != Elsewhere::Flagships || world.type_of(kind).flagship.is_some() {
                self.list(key, planet, rows, |row| which == Elsewhere::All || fleets[row] != 0);
            }
        }
    }

    /// `rows` are of one faction and kind.
    #[inline]
    fn list(
        &mut self,
        zone: PlanetKey,
        planet: &Planet,
        rows: Range<usize>,
        is_shown: impl Fn(usize) -> bool,
    ) {
        let (world, ships) = (self.visibility.world, &planet.ships);
        let (kind, slot) = (ships.kind[rows.start], ships.faction[rows.start]);
        if !self.visibility.sees_ships(slot, kind) {
            return;
        }
        let (ship_type, ship_stats) = (world.type_of(kind), world.stats(kind));
        let mut common = [0; FIELDS];
        common[TYPE] = world.variant(kind).ship_type.into();
        common[VARIANT] =
            (usize::from(kind) + 1).saturating_sub(world.rules.ship_types.len()) as i32;
        common[FACTION] = slot.into();
        let period = ship_type.weapon.as_ref().map_or(1, |it| u32::from(it.reload_ticks).max(1));
        let (reload_phase, is_known) =
            ((self.tick % u64::from(period)) as u32, self.visibility.knows(slot));
        let [hull_gauge, shield_gauge] = [ship_stats.hull, ship_stats.shield].map(gauge);
        let marks = MARKS.map(|(field, name)| (field, ships.extra_column(name)));
        let (keys, x, y, hulls, shields) =
            (&*ships.key, &*ships.x, &*ships.y, &*ships.hull, &*ships.shield);
        let (targets, reloads, order_kinds) = (&*ships.target, &*ships.reload, &*ships.order_kind);
        for row in rows.filter(|&row| is_shown(row)) {
            let (mut fields, order_kind) = (common, order_kinds[row]);
            (fields[HULL], fields[SHIELD]) = (hull_gauge(hulls[row]), shield_gauge(shields[row]));
            if let Some(target) = targets[row].some() {
                fields[TARGET] = target.number().cast_signed();
                fields[RELOAD_PHASE] = ((reload_phase + u32::from(reloads[row])) % period) as i32;
            }
            fields[ORDER_KIND] = if is_known || order_kind == OrderKind::Sleep {
                order_kind
            } else {
                OrderKind::Idle
            } as i32;
            if is_known {
                [fields[GOAL[0]], fields[GOAL[1]]] = goal(ships, row, order_kind);
                marks
                    .iter()
                    .for_each(|(field, cells)| fields[*field] = *cells.get(row).unwrap_or(&0));
            }
            let (at, radius) = (Vec2::new(x[row], y[row]), ship_type.radius);
            self.out.push(Body {
                zone: zone.number(),
                key: keys[row].number(),
                at,
                radius,
                fields,
            });
        }
    }
}

/// Returns a function that scales an amount to its share of `whole`. It rounds up, so only zero
/// gives zero.
fn gauge(whole: Fx) -> impl Fn(Fx) -> i32 {
    let rate = (FULL << 32) / whole.wide().max(1);
    move |amount| ((amount.min(whole).wide() * rate + (1 << 32) - 1) >> 32) as i32
}

#[inline]
fn goal(ships: &ShipColumns, row: usize, order_kind: OrderKind) -> [i32; 2] {
    match order_kind {
        OrderKind::Move | OrderKind::AttackMove => {
            [ships.goal_x[row].round(), ships.goal_y[row].round()]
        }
        OrderKind::Attack => [ships.attack_target[row].number().cast_signed(), 0],
        OrderKind::Travel | OrderKind::TravelSafely => {
            [ships.destination[row].number().cast_signed(), 0]
        }
        OrderKind::Sleep | OrderKind::Hold | OrderKind::Idle | OrderKind::Sweep => [0, 0],
    }
}
