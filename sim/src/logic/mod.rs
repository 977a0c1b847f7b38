//! World logic: what ships and shots do in a tick.
//!
//! A phase works on chunks of rows in parallel. A chunk writes only its own rows; what it does
//! to others comes back as effects, which are applied in row order.

mod aim;
pub(crate) mod cloaks;
mod dead;
mod fire;
mod guns;
mod incoming;
mod movement;
mod outboxes;
mod separation;
mod shots;
mod sleep;
mod sweep;
mod tractors;
mod travel;
mod upkeep;

use std::ops::Range;

pub(crate) use dead::{DeadList, remove_the_dead};
use phalanx_engine::TickCtx;
pub(crate) use travel::travel;

use self::incoming::Incoming;
use self::outboxes::Outboxes;
use crate::jobs::{self, Results};
use crate::stats::Stats;
use crate::world::{OrderKind, Planet, Run, ShipColumns};
use crate::{Hit, PlanetKey, ShipKey, SpaceWar, TICKS_PER_SECOND};

/// Rows in one parallel task.
const CHUNK: usize = 4096;
/// Leaves of the tree in one parallel task.
const LEAVES_PER_TASK: usize = 128;

/// Ships search for enemies once in this many ticks, and steer once in `STEERING_TICKS`. All ships
/// at a planet do so together, so that neither side acts first, and planets take turns.
pub(crate) const SEARCH_TICKS: u32 = 4;
const STEERING_TICKS: u32 = 2;

/// What the phases of one planet's tick pass on to each other, by row.
#[derive(Default)]
pub(crate) struct Buffers {
    /// The runs stay valid for the whole tick, because no phase adds or removes a ship, or changes
    /// its kind or its faction.
    runs: Vec<Run>,
    jobs: Results,
    aims: aim::Buffers,
    separation: separation::Buffers,
    flights: shots::Buffers,
    incoming: Incoming,
    firing: fire::Buffers,
    tractors: tractors::Tractors,
    moves: Outboxes<movement::Effects>,
}

/// The results of a planet's tick that the rest of the world needs.
#[derive(Default)]
pub(crate) struct Report {
    pub(crate) shots_fired: u64,
    /// The rows of travelling ships that have reached their next wormhole.
    at_gates: Vec<u32>,
    /// The ships that shots have destroyed, if any code may ask what destroyed them.
    pub(crate) kills: Vec<(ShipKey, Hit)>,
    /// Whether the planet is awake, and has a ship with a cloak.
    pub(crate) has_cloaks: bool,
    /// The rows of the ships whose cloak drops or returns.
    pub(crate) toggled_cloaks: Vec<u32>,
}

impl Report {
    pub(crate) fn clear(&mut self) {
        (self.shots_fired, self.has_cloaks) = (0, false);
        self.at_gates.clear();
        self.kills.clear();
        self.toggled_cloaks.clear();
    }
}

/// What every phase reads.
#[derive(Clone, Copy)]
struct Phase<'a> {
    cx: &'a TickCtx<'a, SpaceWar>,
    stats: &'a Stats,
    jobs: &'a Results,
}

/// Wakes any sleeping ships that are threatened. If no ship is awake and no shot is in flight, this
/// does the little work that the planet needs on this tick, and returns true.
pub(crate) fn tick_if_asleep(
    cx: &TickCtx<'_, SpaceWar>,
    stats: &Stats,
    key: PlanetKey,
    planet: &mut Planet,
) -> bool {
    let order_kinds = planet.ships.order_kinds().unwrap_or(OrderKind::Sleep..=OrderKind::Sleep);
    if *order_kinds.start() > OrderKind::Sleep {
        return false;
    }
    if *order_kinds.end() > OrderKind::Sleep || !planet.shots.is_empty() {
        if jobs::is_contested(stats, &planet.strength) {
            cx.write_part("waking", key, planet, |p| {
                p.at_rest &= !cx.phase("sleep", || sleep::wake(stats, &mut p.ships));
            });
        }
        return false;
    }
    cx.write_part("sleep", key, planet, |planet| {
        upkeep::recharge(cx, stats, &mut planet.ships);
        let has_emptied = planet.ships.is_empty() && !planet.strength.is_empty();
        if has_emptied || !planet.at_rest || cx.tick().is_multiple_of(TICKS_PER_SECOND.into()) {
            cx.phase("sleep", || jobs::strength::recount(stats, planet));
        }
        planet.at_rest = true;
        planet.holds.clear();
    });
    true
}

/// Runs one tick of a planet. Every ship aims and fires using the positions from the start of the
/// tick, and dead ships act until the tick ends, so key order gives no ship an advantage.
pub(crate) fn run(
    cx: &TickCtx<'_, SpaceWar>,
    stats: &Stats,
    key: PlanetKey,
    planet: &mut Planet,
    buffers: &mut Buffers,
    report: &mut Report,
) {
    let Buffers { runs, jobs, aims, separation, flights, incoming, firing, tractors, moves } =
        buffers;
    let clock = cx.tick() + u64::from(key.number());
    // The search is offset, so that it shares its tick with neither steering nor most timers.
    let searches = clock % u64::from(SEARCH_TICKS) == 1;
    let steers = clock.is_multiple_of(STEERING_TICKS.into());
    runs.clear();
    runs.extend(planet.ships.runs());
    // If no ship can move, separation and movement are skipped.
    let may_move =
        !planet.at_rest || planet.ships.order_kinds().is_some_and(|it| *it.end() > OrderKind::Idle);
    let mut fight = |planet: &mut Planet| {
        jobs::run(cx, stats, key, planet, runs, searches, jobs);
        cx.write_part("shots in flight", key, planet, |p| {
            shots::fly(Phase { cx, stats, jobs }, p, flights, incoming, &mut report.kills)
        });
        cx.write_part("recharging", key, planet, |p| upkeep::recharge(cx, stats, &mut p.ships));
        if searches {
            cx.phase("search", || jobs.tree.hide(|row| incoming.dooms(row as usize)));
        }
        let phase = Phase { cx, stats, jobs };
        if searches {
            cx.write_part("aiming", key, planet, |p| {
                aim::aim(phase, &mut p.ships, runs, incoming, aims)
            });
            cx.write_part("sweeping", key, planet, |p| sweep::sweep(phase, &mut p.ships));
        }
        report.shots_fired =
            cx.write_part("firing", key, planet, |p| fire::fire(phase, p, incoming, firing));
        cx.write_part("tractor beams", key, planet, |p| tractors.update(cx, stats, jobs, p, runs));
    };
    // Combat moves no ship, so it can run in parallel with separation, each using the threads that
    // the other leaves idle.
    if !(may_move && steers) {
        fight(planet);
    } else if planet.is_small() {
        separation::separate(cx, stats, &planet.ships, runs, separation);
        fight(planet);
    } else {
        let ships = ShipColumns::clone(&planet.ships);
        cx.both(|| separation::separate(cx, stats, &ships, runs, separation), || fight(planet));
    }
    report.has_cloaks = jobs.has_cloaks;
    if may_move {
        let (phase, pushes) = (Phase { cx, stats, jobs }, steers.then(|| separation.pushes()));
        cx.write_part("movement", key, planet, |p| {
            movement::advance(phase, p, pushes, &tractors.held, moves, &mut report.at_gates)
        });
    }
    cx.phase("timers", || upkeep::queue_timers(stats, clock, planet, runs));
}

/// Cuts a column into chunks, each with the rows that it covers.
fn chunks<T>(cells: &mut [T]) -> impl ExactSizeIterator<Item = (Range<usize>, &mut [T])> {
    let chunks = cells.chunks_mut(CHUNK).enumerate();
    chunks.map(|(place, chunk)| (place * CHUNK..place * CHUNK + chunk.len(), chunk))
}
