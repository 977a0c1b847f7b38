//! Shots in flight, and their hits.

use std::ops::Range;

use phalanx_engine::math::Fx;
use phalanx_spatial::lanes::{self, BLOCK, Heading, Kernel, Lanes};
use phalanx_spatial::{Query, QueryBuffer};

use super::outboxes::{Outbox, Outboxes};
use super::{CHUNK, Incoming, Phase, chunks};
use crate::jobs::NO_ROW;
use crate::limits::MAX_COORDINATE;
use crate::world::{Event, OrderKind, PendingHook, Planet, ShipColumns, ShotColumns};
use crate::{FireStance, Hit, ShipEvent, ShipKey};

#[derive(Default)]
pub(super) struct Buffers {
    effects: Outboxes<Effects>,
    spent: Vec<u32>,
    /// For each shot that is still in flight, the row of its target.
    targets: Vec<u32>,
    /// For each shot, what its target's armour leaves of its damage.
    damages: Vec<Fx>,
    splashed: QueryBuffer,
}

#[derive(Default)]
struct Effects {
    /// The rows of shots that have hit, run out of fuel or lost their target.
    spent: Vec<u32>,
    /// The row of each shot that has hit, and of the ship.
    hits: Vec<(u32, u32)>,
}

impl Outbox for Effects {
    fn clear(&mut self) {
        self.spent.clear();
        self.hits.clear();
    }
}

/// Moves each shot toward its target, and lands those that reach it. It counts the rest as
/// `incoming`.
///
/// Splash needs the tree, so a shot that has it follows its target until the next search tick.
pub(super) fn fly(
    phase: Phase<'_>,
    planet: &mut Planet,
    Buffers { effects, spent, targets, damages, splashed }: &mut Buffers,
    incoming: &mut Incoming,
    kills: &mut Vec<(ShipKey, Hit)>,
) {
    let (Phase { cx, stats, jobs }, Planet { ships, shots, .. }) = (phase, &mut *planet);
    if shots.is_empty() {
        if jobs.contested || jobs.still_contested {
            cx.phase("hits", || incoming.count(stats, jobs, ships, std::iter::empty()));
        }
        return;
    }
    let ShotColumns { kind, x, y, target, fuel, .. } = &mut **shots;
    let (x, y, fuel) = cx.phase("copy", || (x.edit(), y.edit(), fuel.edit()));
    targets.resize(x.len(), NO_ROW);
    damages.resize(x.len(), Fx::ZERO);
    let tasks = chunks(x).zip(y.chunks_mut(CHUNK)).zip(fuel.chunks_mut(CHUNK));
    let tasks = tasks.zip(targets.chunks_mut(CHUNK).zip(damages.chunks_mut(CHUNK)));
    let effects = effects.fill(cx, "shots", tasks, |task, effects| {
        let ((((rows, x), y), fuel), (found, damages)) = task;
        let (kinds, targets) = (&kind[rows.clone()], &target[rows.clone()]);
        lanes::run(
            cx.kernels(),
            Flight { phase, ships, rows, kinds, targets, x, y, fuel, found, damages, effects },
        );
    });
    cx.phase("hits", || {
        for &(shot, ship) in effects.iter().flat_map(|effects| &effects.0.hits) {
            let (kind, slot) =
                (planet.shots.kind[shot as usize], planet.shots.faction[shot as usize]);
            // A shot that was fired before its side made peace does no harm.
            if stats.has_peace() && !stats.are_hostile(slot, planet.ships.faction[ship as usize]) {
                continue;
            }
            hit(phase, planet, shot as usize, ship as usize, kills);
            let Some(splash) = stats.kind(kind).splash else { continue };
            let at = planet.ships.position(ship as usize);
            let query = jobs.sides.enemies_of(
                stats,
                slot,
                Query::new(at, splash.radius, splash.ships.into()),
            );
            for other in jobs.tree.nearest(query, |row| row != ship, splashed) {
                hit(phase, planet, shot as usize, other as usize, kills);
            }
        }
        incoming.count(
            stats,
            jobs,
            &planet.ships,
            targets.iter().copied().zip(damages.iter().copied()),
        );
        spent.clear();
        effects.iter().for_each(|effects| spent.extend(&effects.0.spent));
        planet.shots.remove(spent);
    });
}

/// Some of a planet's shots.
struct Flight<'a> {
    phase: Phase<'a>,
    ships: &'a ShipColumns,
    rows: Range<usize>,
    kinds: &'a [u16],
    targets: &'a [ShipKey],
    x: &'a mut [Fx],
    y: &'a mut [Fx],
    fuel: &'a mut [u16],
    /// The row of each one's target, unless the shot ends.
    found: &'a mut [u32],
    damages: &'a mut [Fx],
    effects: &'a mut Effects,
}

impl Kernel for Flight<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let Self {
            phase: Phase { stats, jobs, .. },
            ships,
            rows,
            kinds,
            targets,
            x,
            y,
            fuel,
            found,
            damages,
            effects,
        } = self;
        let [mut at_x, mut at_y, mut to_x, mut to_y, mut radius, mut stride, mut lands] =
            [[0; BLOCK]; 7];
        let (keys, ship_kinds) = (&*ships.key, &*ships.kind);
        for first in (0..rows.len()).step_by(BLOCK) {
            let block = first..rows.len().min(first + BLOCK);
            let found = &mut found[block.clone()];
            jobs.index.find_all(keys, &targets[block.clone()], found);
            for (ship, fuel) in found.iter_mut().zip(&mut fuel[block.clone()]) {
                (*ship, *fuel) = (if *fuel == 0 { NO_ROW } else { *ship }, fuel.saturating_sub(1));
            }
            lanes::gather_points([&mut to_x, &mut to_y], [&ships.x, &ships.y], found);
            let shots = found.iter().zip(&kinds[block.clone()]).zip(&mut damages[block.clone()]);
            for (((&ship, &kind), damage), (radius, stride)) in
                shots.zip(radius.iter_mut().zip(&mut stride))
            {
                let (gun, victim) =
                    (stats.kind(kind), ship_kinds.get(ship as usize).copied().unwrap_or(kind));
                (*radius, *stride) =
                    (stats.kind(victim).radius.bits(), gun.shot_speed_per_tick.bits());
                *damage = stats.shot_damage(gun, victim);
            }
            lanes::copy_in(&mut at_x, &x[block.clone()], Fx::bits);
            lanes::copy_in(&mut at_y, &y[block.clone()], Fx::bits);
            for at in (0..block.len().min(BLOCK)).step_by(L::COUNT) {
                let (x, y, stride) =
                    (zero.load(&at_x[at..]), zero.load(&at_y[at..]), zero.load(&stride[at..]));
                let gap = Heading::of(zero.load(&to_x[at..]) - x, zero.load(&to_y[at..]) - y);
                let falls_short = (stride + zero.load(&radius[at..])).is_below(gap.length);
                let [step_x, step_y] = gap.at_most(stride);
                (x + step_x).clamp_magnitude(MAX_COORDINATE.bits()).store(&mut at_x[at..]);
                (y + step_y).clamp_magnitude(MAX_COORDINATE.bits()).store(&mut at_y[at..]);
                zero.when(falls_short, zero.splat(1)).store(&mut lands[at..]);
            }
            lanes::copy_out(&mut x[block.clone()], &at_x, Fx::from_bits);
            lanes::copy_out(&mut y[block.clone()], &at_y, Fx::from_bits);
            let ends = lands.iter().zip(&*found).map(|(&lands, &it)| (lands != 0) | (it == NO_ROW));
            for place in lanes::true_indices(ends) {
                let waits = !jobs.searches && stats.kind(kinds[first + place]).splash.is_some();
                if waits && found[place] != NO_ROW {
                    continue;
                }
                let row = (rows.start + first + place) as u32;
                let ship = std::mem::replace(&mut found[place], NO_ROW);
                effects.spent.push(row);
                effects.hits.extend((ship != NO_ROW).then_some((row, ship)));
            }
        }
    }
}

/// A hit falls on the forcefield that shelters the ship. What that cannot take goes on to the
/// ship's armour, its shield and its hull.
#[inline]
fn hit(
    Phase { stats, jobs, .. }: Phase<'_>,
    planet: &mut Planet,
    shot: usize,
    row: usize,
    kills: &mut Vec<(ShipKey, Hit)>,
) {
    let Planet { ships, shots, pending_hooks, .. } = planet;
    let (gun, victim) = (stats.kind(shots.kind[shot]), stats.kind(ships.kind[row]));
    let shelter = jobs.cover.shelter_of(stats, ships, row);
    let through = shelter.map_or(gun.damage, |generator| ships.absorb(generator, gun.damage));
    let (damage, hull) = (stats.damage_to(ships.kind[row], through), ships.hull[row]);
    ships.hurt(row, damage);
    if victim.fire_stance == FireStance::ReturnFire
        && ships.target[row] == ShipKey::NONE
        && ships.order_kind[row] != OrderKind::Sleep
    {
        ships.target.edit()[row] = shots.source[shot];
    }
    if !(gun.handles_any() || victim.handles_any() || stats.reports_deaths) {
        return;
    }
    let (key, attacker) = (ships.key[row], shots.source[shot].some());
    let hit = Hit { by: stats.factions[usize::from(shots.faction[shot])], attacker, damage };
    if victim.handles(ShipEvent::Hit) {
        pending_hooks.push(PendingHook::new(key, Event::Hit(hit)));
    }
    if let Some(attacker) = attacker.filter(|_| gun.handles(ShipEvent::DamageDealt)) {
        pending_hooks.push(PendingHook::new(attacker, Event::DamageDealt { victim: key, damage }));
    }
    if hull > Fx::ZERO && ships.hull[row] == Fx::ZERO {
        kills.push((key, hit));
    }
}
