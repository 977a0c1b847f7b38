//! Moving ships by their orders and their neighbours' pushes.

use phalanx_engine::math::{Fx, Vec2};

use super::separation::Push;
use super::{CHUNK, Phase, chunks};
use crate::Gate;
use crate::jobs::NO_ROW;
use crate::limits::clamp_point;
use crate::stats::TypeStats;
use crate::world::{Duty, ShipColumns};

/// The crowding at which a ship stops pressing on. It sets how tightly a crowd can pack.
const JAM: i32 = 128;

/// A jammed ship this many radii from its goal takes it as reached: something else is there.
const NEAR_ENOUGH: i32 = 6;

/// What a ship wants to do on this tick.
enum Intent {
    Stay,
    /// Head along this offset.
    Go(Vec2),
    /// Go to the end of this offset, and the order is done.
    Finish(Vec2),
    PassGate,
}

#[derive(Default)]
struct Effects {
    finished: Vec<u32>,
    at_gates: Vec<u32>,
}

/// Moves every ship. Returns the rows of the travellers that have reached a wormhole.
pub(super) fn advance(
    phase: Phase<'_>,
    ships: &mut ShipColumns,
    aims: &[u32],
    pushes: &[Push],
) -> Vec<u32> {
    let at_rest = ships.duty.iter().all(|&duty| duty == Duty::Idle)
        && pushes.iter().all(|push| push.offset == Vec2::ZERO);
    if at_rest {
        return Vec::new();
    }
    let (old_x, old_y) = (ships.x.clone(), ships.y.clone());
    let ShipColumns { key, kind, x, y, duty, goal_x, goal_y, quarry, .. } = ships;
    let (x, y) = phase.cx.phase("copy", || (x.edit(), y.edit()));
    let effects = phase.cx.each("move", chunks(x).zip(y.chunks_mut(CHUNK)), |((rows, x), y)| {
        let (old_x, old_y, goal_x, goal_y) = (&*old_x, &*old_y, &**goal_x, &**goal_y);
        let (kind, duty) = (&**kind, &**duty);
        let position = |row: usize| Vec2::new(old_x[row], old_y[row]);
        let mut effects = Effects::default();
        for (row, (x, y)) in rows.zip(x.iter_mut().zip(y)) {
            let (stats, at, push) = (phase.stats.kind(kind[row]), Vec2::new(*x, *y), pushes[row]);
            let to_goal = Vec2::new(goal_x[row], goal_y[row]) - at;
            let intent = match duty[row] {
                Duty::Idle => Intent::Stay,
                Duty::AttackMove if aims[row] != NO_ROW => {
                    engage(stats, position(aims[row] as usize) - at, push)
                }
                Duty::Move | Duty::AttackMove => approach(stats, to_goal, push),
                Duty::Attack => match phase.jobs.index.find(key, quarry[row]) {
                    Some(quarry) => engage(stats, position(quarry) - at, push),
                    None => Intent::Finish(Vec2::ZERO),
                },
                Duty::Travel if to_goal.length_squared() <= Gate::RADIUS.squared() => {
                    Intent::PassGate
                }
                Duty::Travel => Intent::Go(to_goal),
            };
            let drive = match intent {
                Intent::Stay => Vec2::ZERO,
                Intent::Go(offset) => offset.at_most(stride(stats, offset, push)),
                Intent::Finish(offset) => {
                    effects.finished.push(row as u32);
                    offset
                }
                Intent::PassGate => {
                    effects.at_gates.push(row as u32);
                    Vec2::ZERO
                }
            };
            Vec2 { x: *x, y: *y } = clamp_point(at + drive + push.offset.at_most(stats.radius));
        }
        effects
    });
    for &row in effects.iter().flat_map(|effects| &effects.finished) {
        duty.edit()[row as usize] = Duty::Idle;
    }
    effects.into_iter().flat_map(|effects| effects.at_gates).collect()
}

#[inline]
fn approach(stats: &TypeStats, to_goal: Vec2, push: Push) -> Intent {
    let squared = to_goal.length_squared();
    if squared <= stats.stride.squared() {
        Intent::Finish(to_goal)
    } else if squared <= (stats.radius * NEAR_ENOUGH).squared() && push.crowding >= JAM * 3 / 4 {
        Intent::Finish(Vec2::ZERO)
    } else {
        Intent::Go(to_goal)
    }
}

/// A ship holds at its standoff, unless it is pushed from behind. Then it closes in to make
/// room, which brings the ranks behind it into range.
#[inline]
fn engage(stats: &TypeStats, to_enemy: Vec2, push: Push) -> Intent {
    let far = to_enemy.length_squared() > stats.standoff.squared();
    if far | (push.offset.dot(to_enemy) > 0) { Intent::Go(to_enemy) } else { Intent::Stay }
}

/// How far a ship goes along `heading`. It eases off as it presses into a crowd, or the ranks
/// behind would crush those in front onto one spot.
#[inline]
fn stride(stats: &TypeStats, heading: Vec2, push: Push) -> Fx {
    let resisted = push.offset.dot(heading) < 0;
    let crowding = if resisted { push.crowding } else { push.crowding / 2 };
    Fx::from_wide(stats.stride.wide() * i64::from((JAM - crowding).max(0)) / i64::from(JAM))
}
