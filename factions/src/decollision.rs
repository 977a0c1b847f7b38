//! The decollision planner, which moves crowds of idle ships to free space.

use ahash::{AHashMap, AHashSet};
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Cadence, Memory, PlanCtx, Planner};
use phalanx_sim::limits::check_point;
use phalanx_sim::{Command, FactionKey, Order, PlanetView, ShipView, SpaceWar};

use crate::rounds::{RoundRobin, is_steered};
use crate::squad;

const PAUSE_STEPS: u64 = 10;
/// The side length of a lot, which is one cell of the grid that space is divided into.
const LOT: i32 = 256;
/// How many rings of lots about a crowd are searched for room.
const MAX_RINGS: i32 = 24;

type Lot = (i32, i32);

/// A planner that moves idle ships into formation on free space if they are piled up or are
/// blocking a wormhole. On their own, ships only push each other apart, which leaves a shapeless
/// pile.
#[derive(Clone, Copy, Debug)]
pub struct Decollision;

impl Planner<SpaceWar> for Decollision {
    fn name(&self) -> String {
        "decollision".into()
    }

    fn cadence(&self) -> Cadence {
        Cadence::Continuous
    }

    fn bytes_per_second(&self) -> u32 {
        1024
    }

    fn plan(&self, cx: &mut PlanCtx<SpaceWar>, memory: &mut Memory) {
        let snapshot = cx.snapshot();
        let at_peace = |planet: PlanetView<'_>| {
            planet.ships().len() > 0 && !planet.is_contested() && !planet.is_dormant()
        };
        let planets = memory.with(|rounds: &mut RoundRobin| {
            rounds.next(snapshot.world(), snapshot.step(), PAUSE_STEPS, at_peace)
        });
        for planet in planets {
            // Move only one crowd per planet, so that the next cycle can see where this one is
            // going.
            let mut steered =
                planet.strengths().filter(|it| is_steered(snapshot.world(), it.faction));
            if let Some(command) = steered.find_map(|entry| park(planet, entry.faction)) {
                cx.issue(&command);
            }
        }
    }
}

fn park(planet: PlanetView<'_>, faction: FactionKey) -> Option<Command> {
    let mut idle = squad::mobile_at(planet, faction);
    idle.retain(|&ship| squad::is_idle(ship) && !ship.ship_type().unsteered);
    let mouths: AHashSet<Lot> =
        planet.gates().iter().flat_map(|gate| around(lot_of(gate.at), 1)).collect();
    let mut filled = AHashMap::<Lot, i64>::new();
    for ship in &idle {
        *filled.entry(lot_of(ship.position())).or_default() += footprint(ship);
    }
    // A formation fills about two thirds of a lot, while ships that touch fill more than all of it.
    let is_bad = |lot: Lot| mouths.contains(&lot) || filled[&lot] > i64::from(LOT * LOT);
    let first = idle.iter().map(|ship| lot_of(ship.position())).find(|&lot| is_bad(lot))?;
    let heap = connected(first, |lot| filled.contains_key(&lot));
    idle.retain(|ship| heap.contains(&lot_of(ship.position())));

    let widest = idle.iter().map(|ship| ship.ship_type().radius).max()?;
    let side = (idle.len().isqrt() as i64 + 1) * i64::from(widest.trunc() + 1) * 5 / 2;
    let reach =
        i32::try_from(side / 2 / i64::from(LOT) + 1).ok().filter(|&reach| reach <= MAX_RINGS)?;
    let ships = squad::keys(&idle);
    let mut taken = mouths;
    for ship in planet.ships().filter(|ship| !ships.contains(ship.key())) {
        taken.insert(lot_of(match ship.order() {
            Some(Order::Move(goal) | Order::AttackMove(goal)) => goal,
            _ => ship.position(),
        }));
    }
    let from = lot_of(Vec2::mean(idle.iter().map(|ship| ship.position()))?);
    let at = free_ground(from, reach, &taken)?;
    Some(Command::Park { planet: planet.key(), ships, at })
}

/// The centre of the nearest square of free lots, and of those the nearest to the planet.
fn free_ground(from: Lot, reach: i32, taken: &AHashSet<Lot>) -> Option<Vec2> {
    let mut lots: Vec<Lot> = around(from, MAX_RINGS).collect();
    let rings = |(x, y): Lot| (x - from.0).abs().max((y - from.1).abs());
    lots.sort_by_key(|&(x, y)| (rings((x, y)), x * x + y * y, x, y));
    let is_free = |lot: Lot| !taken.contains(&lot) && check_point(centre_of(lot)).is_ok();
    lots.into_iter().find(|&lot| around(lot, reach).all(is_free)).map(centre_of)
}

/// The lots that can be reached from `start` through occupied ones.
fn connected(start: Lot, occupied: impl Fn(Lot) -> bool) -> AHashSet<Lot> {
    let (mut found, mut frontier) = (AHashSet::from([start]), vec![start]);
    while let Some(lot) = frontier.pop() {
        frontier.extend(around(lot, 1).filter(|&next| occupied(next) && found.insert(next)));
    }
    found
}

/// The area of a ship's bounding square. It is capped at a sixteenth of a lot, so that a few large
/// ships do not count as a pile.
fn footprint(ship: &ShipView<'_>) -> i64 {
    i64::from((ship.ship_type().radius * 2).trunc().min(LOT / 4)).pow(2)
}

fn around((x, y): Lot, reach: i32) -> impl Iterator<Item = Lot> {
    (-reach..=reach).flat_map(move |dx| (-reach..=reach).map(move |dy| (x + dx, y + dy)))
}

fn lot_of(point: Vec2) -> Lot {
    let index = |part: Fx| part.bits().div_euclid(Fx::int(LOT).bits());
    (index(point.x), index(point.y))
}

fn centre_of((x, y): Lot) -> Vec2 {
    Vec2::int(x * LOT + LOT / 2, y * LOT + LOT / 2)
}
