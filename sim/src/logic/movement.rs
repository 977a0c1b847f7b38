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

/// How long a traveller is blocked before it slips through, and for how long it then does.
const PATIENCE_TICKS: u8 = 60;
const SLIP_TICKS: u8 = 20;

/// How near an unarmed ship that sweeps comes to an enemy.
const UNARMED_GAP: Fx = Fx::int(500);

/// What a ship does on this tick, apart from being pushed.
enum Act {
    Drive(Vec2),
    /// This move is the last of its order.
    Finish(Vec2),
    /// It moves as if nothing were in its way.
    Slip(Vec2),
    PassGate,
}

#[derive(Default)]
struct Effects {
    finished: Vec<u32>,
    at_gates: Vec<u32>,
}

/// One ship, as the tick finds it.
struct Mover<'a> {
    stats: &'a TypeStats,
    push: Push,
    frustration: &'a mut u8,
}

pub(super) fn is_at_rest(ships: &ShipColumns, pushes: &[Push]) -> bool {
    let mut rows = ships.duty.iter().zip(pushes);
    rows.all(|(&duty, push)| duty < Duty::Idle || (duty == Duty::Idle && push.offset == Vec2::ZERO))
}

/// Moves every ship. Returns the rows of the travellers that have reached a wormhole.
pub(super) fn advance(
    Phase { cx, stats, jobs }: Phase<'_>,
    ships: &mut ShipColumns,
    aims: &[u32],
    pushes: &[Push],
) -> Vec<u32> {
    let (old_x, old_y) = (ships.x.clone(), ships.y.clone());
    let ShipColumns { key, kind, faction, x, y, duty, goal_x, goal_y, frustration, quarry, .. } =
        ships;
    let alliance = |row: usize| stats.alliance(faction[row]);
    let (x, y, frustration) = cx.phase("copy", || (x.edit(), y.edit(), frustration.edit()));
    let tasks = chunks(x).zip(y.chunks_mut(CHUNK).zip(frustration.chunks_mut(CHUNK)));
    let effects = cx.each("move", tasks, |((rows, x), (y, frustrations))| {
        let (old_x, old_y, goal_x, goal_y) = (&*old_x, &*old_y, &**goal_x, &**goal_y);
        let (kind, duty) = (&**kind, &**duty);
        let position = |row: usize| Vec2::new(old_x[row], old_y[row]);
        let mut effects = Effects::default();
        for (row, ((x, y), frustration)) in rows.zip(x.iter_mut().zip(y).zip(frustrations)) {
            let (stats, at, push) = (stats.kind(kind[row]), Vec2::new(*x, *y), pushes[row]);
            let to_goal = Vec2::new(goal_x[row], goal_y[row]) - at;
            let ship = Mover { stats, push, frustration };
            let act = match duty[row] {
                Duty::Sleep | Duty::Hold => continue,
                Duty::Idle => Act::Drive(Vec2::ZERO),
                Duty::AttackMove | Duty::Sweep if aims[row] != NO_ROW => {
                    ship.engage(position(aims[row] as usize) - at)
                }
                // What blocks it is the battle, and its turn will come.
                Duty::AttackMove if jobs.contested && push.crowding > JAM / 2 => {
                    Act::Drive(ship.press(to_goal))
                }
                Duty::Move | Duty::AttackMove => ship.approach(to_goal),
                Duty::Attack => match jobs.index.find(key, quarry[row]) {
                    Some(quarry) if alliance(quarry) != alliance(row) => {
                        ship.chase(position(quarry) - at)
                    }
                    _ => Act::Finish(Vec2::ZERO),
                },
                Duty::Sweep => ship.close_in(to_goal),
                Duty::Travel | Duty::TravelSafely
                    if to_goal.length_squared() <= Gate::RADIUS.squared() =>
                {
                    Act::PassGate
                }
                Duty::Travel | Duty::TravelSafely => ship.cruise(to_goal),
            };
            let drive = match act {
                Act::Drive(offset) => offset,
                Act::Finish(offset) => {
                    effects.finished.push(row as u32);
                    offset
                }
                Act::Slip(offset) => {
                    Vec2 { x: *x, y: *y } = clamp_point(at + offset);
                    continue;
                }
                Act::PassGate => {
                    effects.at_gates.push(row as u32);
                    Vec2::ZERO
                }
            };
            Vec2 { x: *x, y: *y } = clamp_point(at + drive + push.offset.at_most(stats.radius));
        }
        effects
    });
    // Putting the few that are held back where they were spares the rest a test.
    let held = &jobs.tractors.held;
    for &row in held {
        (x[row as usize], y[row as usize]) = (old_x[row as usize], old_y[row as usize]);
    }
    let is_free = |row: &u32| held.binary_search(row).is_err();
    for row in effects.iter().flat_map(|effects| effects.finished.iter().copied()).filter(is_free) {
        duty.edit()[row as usize] = Duty::Idle;
    }
    effects.into_iter().flat_map(|effects| effects.at_gates).filter(is_free).collect()
}

impl Mover<'_> {
    /// The longer that a ship is blocked, the further from its goal it will settle: something
    /// else is there. There is a limit, so that one which is only waiting to leave a heap goes on.
    #[inline]
    fn approach(self, to_goal: Vec2) -> Act {
        let squared = to_goal.length_squared();
        if squared <= self.stats.stride.squared() {
            return Act::Finish(to_goal);
        }
        let blocked = self.is_blocked(to_goal);
        *self.frustration = self.frustration.saturating_add_signed(if blocked { 1 } else { -1 });
        let near_enough = (self.stats.radius / 4 + Fx::ONE) * i32::from(*self.frustration);
        if blocked && squared <= near_enough.squared() {
            return Act::Finish(Vec2::ZERO);
        }
        Act::Drive(self.steer(to_goal))
    }

    /// A traveller that stays blocked slips through for a while, so that no pocket between
    /// structures can keep it for ever.
    fn cruise(self, to_gate: Vec2) -> Act {
        let is_blocked = self.is_blocked(to_gate);
        let is_slipping = *self.frustration >= PATIENCE_TICKS;
        *self.frustration = match is_blocked || is_slipping {
            true => self.frustration.saturating_add(1) % (PATIENCE_TICKS + SLIP_TICKS),
            false => self.frustration.saturating_sub(1),
        };
        if is_slipping {
            Act::Slip(to_gate.at_most(self.stats.stride))
        } else {
            Act::Drive(self.steer(to_gate))
        }
    }

    /// A ship with no gun keeps its distance, and lets those that have one go first.
    #[inline]
    fn close_in(self, to_enemy: Vec2) -> Act {
        let waits =
            self.stats.range == Fx::ZERO && to_enemy.length_squared() < UNARMED_GAP.squared();
        Act::Drive(if waits { Vec2::ZERO } else { self.steer(to_enemy) })
    }

    #[inline]
    fn chase(self, to_quarry: Vec2) -> Act {
        if to_quarry.length_squared() > self.stats.range.squared() {
            Act::Drive(self.steer(to_quarry))
        } else {
            self.engage(to_quarry)
        }
    }

    /// A ship holds at its standoff, unless it is pushed from behind. Then it closes in to make
    /// room, which brings the ranks behind it into range.
    #[inline]
    fn engage(self, to_enemy: Vec2) -> Act {
        let far = to_enemy.length_squared() > self.stats.standoff.squared();
        let closes = far | (self.push.offset.dot(to_enemy) > 0);
        Act::Drive(if closes { self.press(to_enemy) } else { Vec2::ZERO })
    }

    /// Presses on, and turns half of the stride that a crowd takes from it into a sidestep, so
    /// that it gets round what is in its way.
    #[inline]
    fn steer(&self, heading: Vec2) -> Vec2 {
        let ahead = self.press(heading);
        if !self.is_resisted(heading) {
            return ahead;
        }
        let left = heading.perpendicular();
        let aside = if self.push.offset.dot(left) >= 0 { left } else { -left };
        ahead + aside.with_length((self.stats.stride - self.stride(heading)) / 2)
    }

    #[inline]
    fn press(&self, heading: Vec2) -> Vec2 {
        heading.at_most(self.stride(heading))
    }

    /// A ship eases off as it presses into a crowd, or the ranks behind would crush those in
    /// front onto one spot.
    #[inline]
    fn stride(&self, heading: Vec2) -> Fx {
        let crowding = self.push.crowding >> u32::from(!self.is_resisted(heading));
        Fx::from_wide(
            self.stats.stride.wide() * i64::from((JAM - crowding).max(0)) / i64::from(JAM),
        )
    }

    #[inline]
    fn is_blocked(&self, heading: Vec2) -> bool {
        self.push.crowding >= if self.is_resisted(heading) { JAM / 8 } else { JAM / 2 }
    }

    #[inline]
    fn is_resisted(&self, heading: Vec2) -> bool {
        self.push.offset.dot(heading) < 0
    }
}
