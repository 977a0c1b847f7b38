//! Pushing ships apart.
//!
//! A ship gives way to those of its own size class and larger ones, and looks at a bounded
//! number of them. It works out only its own push, so the order of the ships cannot matter.

mod kernel;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use kernel::{Overlap, Probe};
use phalanx_engine::math::{Fx, Vec2};

use super::{Phase, chunks};
use crate::jobs::{CELL, Grid};
use crate::stats::Stats;
use crate::world::{Duty, ShipColumns};

/// The most neighbours that a ship looks at in one row of cells.
const MAX_NEIGHBOURS: usize = 24;

/// A light overlap is undone by about twice this many 256ths in a tick. More would make a packed
/// crowd shiver.
const STIFFNESS: i64 = 40;

/// What a ship's neighbours do to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Push {
    pub(super) offset: Vec2,
    /// How deep it is in them, summed. One neighbour on the same spot gives 256.
    pub(super) crowding: i32,
}

pub(super) fn push_apart(
    Phase { cx, stats, jobs }: Phase<'_>,
    ships: &ShipColumns,
    pushes: &mut Vec<Push>,
) {
    pushes.resize(ships.key.len(), Push::default());
    let salt = cx.rng("separation", 0).next_u32();
    cx.each("separate", chunks(pushes), |(rows, pushes)| {
        pushes.fill(Push::default());
        for (class, grid) in jobs.crowd.grids() {
            let task = Task { stats, ships, rows: rows.clone(), class, grid, salt };
            dispatch!(Level::new(), simd => task.add_pushes(simd, pushes));
        }
    });
}

/// One chunk of ships against the grid of one size class.
struct Task<'a> {
    stats: &'a Stats,
    ships: &'a ShipColumns,
    rows: Range<usize>,
    class: usize,
    grid: &'a Grid,
    salt: u32,
}

impl Task<'_> {
    // Inlined into the dispatch, which compiles it once for each instruction set.
    #[inline(always)]
    fn add_pushes<S: Simd>(self, simd: S, pushes: &mut [Push]) {
        let Self { stats, ships, rows, class, grid, salt } = self;
        let (keys, x, y) = (&*ships.key, &*ships.x, &*ships.y);
        let mut start = rows.start;
        for run in ships.kind[rows.clone()].chunk_by(|a, b| a == b) {
            let (stats, run) = (stats.kind(run[0]), start..start + run.len());
            start = run.end;
            let is_fixed = || ships.duty[run.clone()].iter().all(|&duty| duty < Duty::Idle);
            if stats.size_class > class || stats.stride == Fx::ZERO || is_fixed() {
                continue;
            }
            let radius = grid.units(stats.radius).max(1);
            let contact = if stats.size_class == class { 2 * radius } else { radius + CELL / 2 };
            let inverse = (1 << 24) / i64::from(contact * contact);
            for row in run {
                let noise = (keys[row].number() ^ salt).wrapping_mul(0x9E37_79B9);
                let at = grid.locate(Vec2::new(x[row], y[row]));
                let [below, level, above] = grid.runs(at);
                // In its own grid a ship always finds itself, so this branch is predictable.
                if level.is_empty() && below.is_empty() && above.is_empty() {
                    continue;
                }
                let runs = [window(below, noise), window(level, noise), window(above, noise)];
                let probe = Probe { row: row as i32, at, radius, nudge: nudge(noise) };
                add(
                    &mut pushes[row - rows.start],
                    kernel::overlap(simd, grid, probe, runs),
                    inverse,
                    grid.side,
                );
            }
        }
    }
}

/// Adds an overlap to a push. `inverse` is 2^24 over the squared distance of contact.
#[inline(always)]
fn add(push: &mut Push, overlap: Overlap, inverse: i64, cell_side: Fx) {
    let to_world = |sum: i32| {
        let units = i64::from(sum).wrapping_mul(inverse).wrapping_mul(STIFFNESS) / (1 << 24);
        Fx::from_wide(units.wrapping_mul(cell_side.wide()) / (256 * i64::from(CELL)))
    };
    push.offset = push.offset + Vec2::new(to_world(overlap.x), to_world(overlap.y));
    push.crowding += (i64::from(overlap.depth).wrapping_mul(inverse) >> 16).min(1 << 16) as i32;
}

/// All of a short run, or a stretch of a long one that differs by ship and by tick.
#[inline(always)]
fn window(run: Range<usize>, noise: u32) -> Range<usize> {
    if run.len() <= MAX_NEIGHBOURS {
        return run;
    }
    let choices = (run.len() - MAX_NEIGHBOURS + 1) as u64;
    let start = run.start + ((u64::from(noise) * choices) >> 32) as usize;
    start..start + MAX_NEIGHBOURS
}

/// A short offset that is never zero, and as often one way as the other.
#[inline(always)]
fn nudge(noise: u32) -> (i32, i32) {
    let odd = |bits: u32| ((bits & 15) as i32).wrapping_mul(2).wrapping_sub(15);
    (odd(noise >> 28), odd(noise >> 24))
}
