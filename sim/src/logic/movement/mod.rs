//! Moving ships by their orders and their neighbours' pushes.
//!
//! A ship steers once in [`STEERING_TICKS`], and keeps that velocity meanwhile. It steers in between
//! only if it is [`UNSTEERED`]: it has a new order, or is about to arrive.

mod engagement;
mod kernel;
mod mover;

use std::ops::Range;

use kernel::{ColumnInputs, Movers, Outcome};
use phalanx_engine::math::Fx;
use phalanx_spatial::Pushes;
use phalanx_spatial::lanes::{self, BLOCK, Cells, Kernel, Lanes};

use super::outboxes::{CacheAligned, Outbox, Outboxes};
use super::{CHUNK, Phase, STEERING_TICKS, chunks};
use crate::jobs::Results;
use crate::limits::MAX_COORDINATE;
use crate::stats::Stats;
use crate::world::{OrderKind, Planet, ShipColumns, UNSTEERED};

/// Shifting by this divides or multiplies by the ticks from one steering to the next.
const STEERING_BITS: u32 = STEERING_TICKS.ilog2();
const _: () = assert!(STEERING_TICKS.is_power_of_two());

#[derive(Default)]
pub(super) struct Effects {
    finished: Vec<u32>,
    at_gates: Vec<u32>,
    scratch: Box<Scratch>,
}

/// These buffers are reused without clearing, because clearing would be much of a small planet's
/// work. The cells past a block's last ship therefore hold stale values, and results computed from
/// them must not be read.
struct Scratch {
    movers: Movers,
    /// For the columns of a short block.
    spares: [Cells; 10],
}

impl Default for Scratch {
    fn default() -> Self {
        Self { movers: Movers::default(), spares: [[0; BLOCK]; 10] }
    }
}

impl Outbox for Effects {
    fn clear(&mut self) {
        self.finished.clear();
        self.at_gates.clear();
    }
}

/// Moves every ship that is not `held`. There are `pushes` only on a steering tick. Adds the rows
/// of the travellers that have reached a wormhole to `at_gates`.
pub(super) fn advance(
    phase: Phase<'_>,
    planet: &mut Planet,
    pushes: Option<&Pushes>,
    held: &[u32],
    effects: &mut Outboxes<Effects>,
    at_gates: &mut Vec<u32>,
) {
    let ships = &mut *planet.ships;
    planet.at_rest = pushes.is_some_and(|pushes| is_at_rest(ships, pushes));
    let (mut x, mut y) = (ships.x.take_spare(), ships.y.take_spare());
    let (new_x, new_y) = (x.edit(), y.edit());
    let tasks = chunks(new_x).zip(new_y.chunks_mut(CHUNK));
    let is_unsteered = |any, &velocity: &Fx| any | (velocity == UNSTEERED);
    if pushes.is_none() && !ships.velocity_x.iter().fold(false, is_unsteered) {
        phase.cx.each("move", tasks, |((rows, x), y)| {
            lanes::run(phase.cx.kernels(), Coast { ships, rows, x, y });
        });
    } else {
        let effects = steer(phase, ships, planet.radius, pushes, tasks, effects);
        let effects = effects.iter().map(|effects| &effects.0);
        let is_free = |row: &&u32| held.binary_search(row).is_err();
        for &row in effects.clone().flat_map(|it| &it.finished).filter(is_free) {
            ships.order_kind.edit()[row as usize] = OrderKind::Idle;
        }
        at_gates.extend(effects.flat_map(|it| &it.at_gates).filter(is_free));
    }
    // Restoring the positions of the few ships in tractor beams saves a test for every other ship.
    for row in held.iter().map(|&row| row as usize) {
        (new_x[row], new_y[row]) = (ships.x[row], ships.y[row]);
    }
    (ships.x, ships.y) = (x, y);
}

fn is_at_rest(ships: &ShipColumns, pushes: &Pushes) -> bool {
    let mut rows = ships.order_kind.iter().zip(pushes.x.iter().zip(&pushes.y));
    rows.all(|(&order_kind, push)| {
        order_kind < OrderKind::Idle || (order_kind == OrderKind::Idle && push == (&0, &0))
    })
}

/// Updates the velocities, and writes the new positions to `places`.
fn steer<'a, 'e>(
    Phase { cx, stats, jobs }: Phase<'_>,
    ships: &mut ShipColumns,
    edge: Option<Fx>,
    pushes: Option<&Pushes>,
    places: impl ExactSizeIterator<Item = ((Range<usize>, &'a mut [Fx]), &'a mut [Fx])>,
    effects: &'e mut Outboxes<Effects>,
) -> &'e [CacheAligned<Effects>] {
    let (mut across, mut up) = (ships.velocity_x.take_spare(), ships.velocity_y.take_spare());
    let mut stuck_ticks = std::mem::take(&mut ships.stuck_ticks);
    let input = MoveInput { stats, jobs, ships, edge, pushes };
    let velocities = across.edit().chunks_mut(CHUNK).zip(up.edit().chunks_mut(CHUNK));
    let tasks = places.zip(velocities.zip(stuck_ticks.edit().chunks_mut(CHUNK)));
    let effects = effects.fill(cx, "steer", tasks, |task, effects| {
        let (((rows, x), y), ((velocity_x, velocity_y), stuck_ticks)) = task;
        let task = Steer { input, rows, x, y, velocity_x, velocity_y, stuck_ticks, effects };
        lanes::run(cx.kernels(), task);
    });
    (ships.velocity_x, ships.velocity_y, ships.stuck_ticks) = (across, up, stuck_ticks);
    effects
}

/// Moves some ships by their velocities. It uses no explicit SIMD, and is a kernel only so that the
/// compiler can auto-vectorise it for each processor.
struct Coast<'a> {
    ships: &'a ShipColumns,
    rows: Range<usize>,
    x: &'a mut [Fx],
    y: &'a mut [Fx],
}

impl Kernel for Coast<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, _: L) {
        let (Self { ships, rows, x, y }, limit) = (self, MAX_COORDINATE.bits());
        for (new, old, velocity) in
            [(x, &ships.x, &ships.velocity_x), (y, &ships.y, &ships.velocity_y)]
        {
            let moves = old[rows.clone()].iter().zip(&velocity[rows.clone()]);
            for (new, (old, velocity)) in new.iter_mut().zip(moves) {
                *new = Fx::from_bits(old.bits().wrapping_add(velocity.bits()).clamp(-limit, limit));
            }
        }
    }
}

#[derive(Clone, Copy)]
struct MoveInput<'a> {
    stats: &'a Stats,
    jobs: &'a Results,
    /// The ships as they were at the start of the tick.
    ships: &'a ShipColumns,
    /// The planet's radius.
    edge: Option<Fx>,
    pushes: Option<&'a Pushes>,
}

struct Steer<'a> {
    input: MoveInput<'a>,
    rows: Range<usize>,
    x: &'a mut [Fx],
    y: &'a mut [Fx],
    velocity_x: &'a mut [Fx],
    velocity_y: &'a mut [Fx],
    stuck_ticks: &'a mut [u8],
    effects: &'a mut Effects,
}

impl Kernel for Steer<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let Self { input, rows, x, y, velocity_x, velocity_y, stuck_ticks, effects } = self;
        let Effects { finished, at_gates, scratch } = effects;
        let (Scratch { movers, spares }, ships) = (&mut **scratch, input.ships);
        for start in (0..rows.len()).step_by(BLOCK) {
            let block = start..rows.len().min(start + BLOCK);
            let rows = rows.start + block.start..rows.start + block.end;
            let (x, y) = (&mut x[block.clone()], &mut y[block.clone()]);
            let (across, up) = (&mut velocity_x[block.clone()], &mut velocity_y[block.clone()]);
            if input.pushes.is_none() && !ships.velocity_x[rows.clone()].contains(&UNSTEERED) {
                across.copy_from_slice(&ships.velocity_x[rows.clone()]);
                up.copy_from_slice(&ships.velocity_y[rows.clone()]);
                Coast { ships, rows, x, y }.run(zero);
                continue;
            }
            let (column_inputs, stuck_ticks) =
                (input.column_inputs(rows.start, spares), &mut stuck_ticks[block]);
            input.lay_out(rows.clone(), movers);
            lanes::copy_in(&mut movers.stuck_ticks, stuck_ticks, i32::from);
            let has_outcome = movers.advance(zero, &column_inputs, rows.len());
            lanes::copy_out(x, &movers.x, Fx::from_bits);
            lanes::copy_out(y, &movers.y, Fx::from_bits);
            lanes::copy_out(across, &movers.velocity_x, Fx::from_bits);
            lanes::copy_out(up, &movers.velocity_y, Fx::from_bits);
            lanes::copy_out(stuck_ticks, &movers.stuck_ticks, |ticks| ticks as u8);
            let outcomes = &movers.outcome[..if has_outcome { rows.len() } else { 0 }];
            for (row, &outcome) in (rows.start as u32..).zip(outcomes) {
                finished.extend((outcome == Outcome::Finished as i32).then_some(row));
                at_gates.extend((outcome == Outcome::AtGate as i32).then_some(row));
            }
        }
    }
}

impl<'a> MoveInput<'a> {
    #[inline(always)]
    fn column_inputs(self, first: usize, spares: &'a mut [Cells; 10]) -> ColumnInputs<'a> {
        let Self { ships, pushes, .. } = self;
        let [x, y, velocity_x, velocity_y, goal_x, goal_y, push_x, push_y, crowding, obstruction] =
            spares;
        let [push_x, push_y, crowding, obstruction] = match pushes {
            Some(pushes) => [
                lanes::borrow_block(&pushes.x[first..], push_x),
                lanes::borrow_block(&pushes.y[first..], push_y),
                lanes::borrow_block(&pushes.crowding[first..], crowding),
                lanes::borrow_block(&pushes.obstruction[first..], obstruction),
            ],
            None => [&[0; BLOCK]; 4],
        };
        ColumnInputs {
            x: lanes::borrow_block(&ships.x[first..], x),
            y: lanes::borrow_block(&ships.y[first..], y),
            velocity_x: lanes::borrow_block(&ships.velocity_x[first..], velocity_x),
            velocity_y: lanes::borrow_block(&ships.velocity_y[first..], velocity_y),
            goal_x: lanes::borrow_block(&ships.goal_x[first..], goal_x),
            goal_y: lanes::borrow_block(&ships.goal_y[first..], goal_y),
            push_x,
            push_y,
            crowding,
            obstruction,
            is_steering_tick: pushes.is_some(),
            is_contested: self.jobs.contested,
        }
    }

    #[inline(always)]
    fn lay_out(self, rows: Range<usize>, movers: &mut Movers) {
        let Self { stats, ships, .. } = self;
        lanes::copy_in(&mut movers.order_kind, &ships.order_kind[rows.clone()], |it| it as i32);
        let cells = [&mut movers.stride, &mut movers.radius, &mut movers.sight];
        stats.lay_out(&ships.kind[rows.clone()], cells, |it| [it.stride, it.radius, it.sight]);
        movers.engagements.lay_out(self, rows);
    }
}
