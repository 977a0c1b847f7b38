//! Moving ships by their orders and their neighbours' pushes.

mod kernel;

use std::ops::Range;

use kernel::{ColumnInputs, Movers, Outcome};
use phalanx_engine::math::Fx;
use phalanx_spatial::Pushes;
use phalanx_spatial::lanes::{self, BLOCK, Cells, Kernel, Lanes};

use super::outboxes::{Outbox, Outboxes};
use super::{CHUNK, Phase, chunks};
use crate::jobs::{NO_ROW, Results};
use crate::stats::Stats;
use crate::world::{OrderKind, ShipColumns};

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
    spares: [Cells; 7],
}

impl Default for Scratch {
    fn default() -> Self {
        Self { movers: Movers::default(), spares: [[0; BLOCK]; 7] }
    }
}

impl Outbox for Effects {
    fn clear(&mut self) {
        self.finished.clear();
        self.at_gates.clear();
    }
}

pub(super) fn is_at_rest(ships: &ShipColumns, pushes: &Pushes) -> bool {
    let mut rows = ships.order_kind.iter().zip(pushes.x.iter().zip(&pushes.y));
    rows.all(|(&order_kind, push)| {
        order_kind < OrderKind::Idle || (order_kind == OrderKind::Idle && push == (&0, &0))
    })
}

/// Moves every ship. Adds the rows of the travellers that have reached a wormhole to `at_gates`.
pub(super) fn advance(
    Phase { cx, stats, jobs }: Phase<'_>,
    ships: &mut ShipColumns,
    aims: &[u32],
    pushes: &Pushes,
    effects: &mut Outboxes<Effects>,
    at_gates: &mut Vec<u32>,
) {
    let (mut x, mut y) = (ships.x.take_spare(), ships.y.take_spare());
    let mut stuck_ticks = std::mem::take(&mut ships.stuck_ticks);
    let input = MoveInput { stats, jobs, ships, aims, pushes };
    let (new_x, new_y) = (x.edit(), y.edit());
    let tasks =
        chunks(new_x).zip(new_y.chunks_mut(CHUNK).zip(stuck_ticks.edit().chunks_mut(CHUNK)));
    let effects = effects.fill(cx, "move", tasks, |((rows, x), (y, stuck_ticks)), effects| {
        lanes::run(cx.kernels(), Task { input, rows, x, y, stuck_ticks, effects });
    });
    // Restoring the positions of the few ships in tractor beams saves a test for every other ship.
    let held = &jobs.tractors.held;
    for &row in held {
        (new_x[row as usize], new_y[row as usize]) = (ships.x[row as usize], ships.y[row as usize]);
    }
    (ships.x, ships.y, ships.stuck_ticks) = (x, y, stuck_ticks);
    let is_free = |row: &u32| held.binary_search(row).is_err();
    for row in effects.iter().flat_map(|effects| effects.0.finished.iter().copied()).filter(is_free)
    {
        ships.order_kind.edit()[row as usize] = OrderKind::Idle;
    }
    at_gates.extend(effects.iter().flat_map(|it| it.0.at_gates.iter().copied()).filter(is_free));
}

#[derive(Clone, Copy)]
struct MoveInput<'a> {
    stats: &'a Stats,
    jobs: &'a Results,
    /// The ships as they were at the start of the tick.
    ships: &'a ShipColumns,
    aims: &'a [u32],
    pushes: &'a Pushes,
}

struct Task<'a> {
    input: MoveInput<'a>,
    rows: Range<usize>,
    x: &'a mut [Fx],
    y: &'a mut [Fx],
    stuck_ticks: &'a mut [u8],
    effects: &'a mut Effects,
}

impl Kernel for Task<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let Self { input, rows, x, y, stuck_ticks, effects } = self;
        let Effects { finished, at_gates, scratch } = effects;
        let Scratch { movers, spares } = &mut **scratch;
        let blocks =
            x.chunks_mut(BLOCK).zip(y.chunks_mut(BLOCK)).zip(stuck_ticks.chunks_mut(BLOCK));
        for (first, ((x, y), stuck_ticks)) in rows.step_by(BLOCK).zip(blocks) {
            let column_inputs = input.column_inputs(first, spares);
            input.lay_out(first..first + x.len(), movers);
            lanes::copy_in(&mut movers.stuck_ticks, stuck_ticks, i32::from);
            let has_outcome = movers.advance(zero, &column_inputs, x.len(), input.jobs.contested);
            lanes::copy_out(x, &movers.x, Fx::from_bits);
            lanes::copy_out(y, &movers.y, Fx::from_bits);
            lanes::copy_out(stuck_ticks, &movers.stuck_ticks, |ticks| ticks as u8);
            let outcomes = &movers.outcome[..if has_outcome { x.len() } else { 0 }];
            for (row, &outcome) in (first as u32..).zip(outcomes) {
                finished.extend((outcome == Outcome::Finished as i32).then_some(row));
                at_gates.extend((outcome == Outcome::AtGate as i32).then_some(row));
            }
        }
    }
}

impl<'a> MoveInput<'a> {
    #[inline(always)]
    fn column_inputs(self, first: usize, spares: &'a mut [Cells; 7]) -> ColumnInputs<'a> {
        let (Self { ships, pushes, .. }, [x, y, goal_x, goal_y, push_x, push_y, crowding]) =
            (self, spares);
        ColumnInputs {
            x: lanes::borrow_block(&ships.x[first..], x),
            y: lanes::borrow_block(&ships.y[first..], y),
            goal_x: lanes::borrow_block(&ships.goal_x[first..], goal_x),
            goal_y: lanes::borrow_block(&ships.goal_y[first..], goal_y),
            push_x: lanes::borrow_block(&pushes.x[first..], push_x),
            push_y: lanes::borrow_block(&pushes.y[first..], push_y),
            crowding: lanes::borrow_block(&pushes.crowding[first..], crowding),
        }
    }

    #[inline(always)]
    fn lay_out(self, rows: Range<usize>, movers: &mut Movers) {
        let Self { stats, jobs, ships, aims, .. } = self;
        let (x, y, order_kinds) = (&*ships.x, &*ships.y, &ships.order_kind[rows.clone()]);
        lanes::copy_in(&mut movers.order_kind, order_kinds, |order_kind| order_kind as i32);
        let stat_cells = [&mut movers.stride, &mut movers.radius, &mut movers.range];
        stats.lay_out(&ships.kind[rows.clone()], stat_cells, |it| [it.stride, it.radius, it.range]);

        let enemies = &mut [NO_ROW; BLOCK][..rows.len()];
        enemies.copy_from_slice(&aims[rows.clone()]);
        if order_kinds
            .iter()
            .fold(false, |any, &order_kind| any | (order_kind == OrderKind::Attack))
        {
            for (row, enemy) in rows.clone().zip(&mut *enemies) {
                if ships.order_kind[row] == OrderKind::Attack {
                    let attack_target = jobs.index.find(&ships.key, ships.attack_target[row]);
                    let attack_target =
                        attack_target.filter(|&it| stats.can_target(ships.faction[row], ships, it));
                    *enemy = attack_target.map_or(NO_ROW, |row| row as u32);
                }
            }
        }
        lanes::copy_in(&mut movers.has_enemy, enemies, |enemy| (enemy != NO_ROW).into());
        if enemies.iter().fold(false, |any, &enemy| any | (enemy != NO_ROW)) {
            lanes::gather_points([&mut movers.enemy_x, &mut movers.enemy_y], [x, y], enemies);
        }
    }
}
