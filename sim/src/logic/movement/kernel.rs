//! How ships steer.

use phalanx_engine::math::Fx;
use phalanx_spatial::lanes::{BLOCK, Cells, Heading, Lanes, mul_fraction};

use crate::Gate;
use crate::limits::MAX_COORDINATE;
use crate::world::OrderKind;

/// The crowding at which a ship stops pressing on. It sets how tightly a crowd can pack.
const JAM: i32 = 128;

/// How long a travelling ship is blocked before it starts to ignore collisions, and for how long it
/// then ignores them.
const PATIENCE_TICKS: i32 = 60;
const SLIP_TICKS: i32 = 20;

/// How near an unarmed ship that sweeps comes to an enemy.
const UNARMED_GAP: Fx = Fx::int(500);

/// The inputs for a block of ships that are read straight from columns. Lengths are in the bits of
/// an `Fx`.
pub(super) struct ColumnInputs<'a> {
    pub(super) x: &'a Cells,
    pub(super) y: &'a Cells,
    pub(super) goal_x: &'a Cells,
    pub(super) goal_y: &'a Cells,
    pub(super) push_x: &'a Cells,
    pub(super) push_y: &'a Cells,
    pub(super) crowding: &'a Cells,
}

/// The inputs for a block of ships that must be copied or converted first, and the outputs.
pub(super) struct Movers {
    pub(super) x: Cells,
    pub(super) y: Cells,
    pub(super) stuck_ticks: Cells,
    pub(super) outcome: Cells,
    pub(super) order_kind: Cells,
    /// The enemy is the ship's attack target if it has an attack order, and otherwise its gun's
    /// target.
    pub(super) has_enemy: Cells,
    pub(super) enemy_x: Cells,
    pub(super) enemy_y: Cells,
    pub(super) stride: Cells,
    pub(super) radius: Cells,
    pub(super) range: Cells,
}

/// What a ship has achieved on this tick. Zero means neither outcome.
pub(super) enum Outcome {
    Finished = 1,
    AtGate = 2,
}

/// One vector of ships, as they are at the start of the tick.
#[derive(Clone, Copy)]
struct Mover<L: Lanes> {
    /// The offset to the ship's enemy if it is engaging one, and otherwise to its goal.
    heading: Heading<L>,
    push: Heading<L>,
    crowding: L,
    stride: L,
    radius: L,
    range: L,
}

/// Masks for how each ship moves, apart from being pushed. A ship with none set stays where it is.
struct MoveModes<M> {
    presses: M,
    /// The ship moves forward, and sidesteps if it is pushed back.
    steers: M,
    /// The ship moves at full speed, whatever the crowding.
    glides: M,
    /// The ship ignores pushes.
    is_unmoved: M,
}

impl Default for Movers {
    fn default() -> Self {
        let none = [0; BLOCK];
        Self {
            x: none,
            y: none,
            stuck_ticks: none,
            outcome: none,
            order_kind: none,
            has_enemy: none,
            enemy_x: none,
            enemy_y: none,
            stride: none,
            radius: none,
            range: none,
        }
    }
}

impl Movers {
    /// Moves the first `count` ships. Returns false if none has an [`Outcome`].
    #[inline(always)]
    pub(super) fn advance<L: Lanes>(
        &mut self,
        zero: L,
        column_inputs: &ColumnInputs<'_>,
        count: usize,
        is_contested: bool,
    ) -> bool {
        let mut has_outcome = false;
        for at in (0..count.min(BLOCK)).step_by(L::COUNT) {
            let (x, y) = (zero.load(&column_inputs.x[at..]), zero.load(&column_inputs.y[at..]));
            let (order_kind, has_enemy) =
                (zero.load(&self.order_kind[at..]), zero.load(&self.has_enemy[at..]).is(1));
            let (attacks, advances) = (
                order_kind.is(OrderKind::Attack as i32),
                order_kind.is(OrderKind::AttackMove as i32),
            );
            let sweeps = order_kind.is(OrderKind::Sweep as i32);
            let fights = has_enemy & (attacks | advances | sweeps);
            let to_x =
                zero.load(&self.enemy_x[at..]).when(fights, zero.load(&column_inputs.goal_x[at..]));
            let to_y =
                zero.load(&self.enemy_y[at..]).when(fights, zero.load(&column_inputs.goal_y[at..]));
            let ship = Mover {
                heading: Heading::of(to_x - x, to_y - y),
                push: Heading::of(
                    zero.load(&column_inputs.push_x[at..]),
                    zero.load(&column_inputs.push_y[at..]),
                ),
                crowding: zero.load(&column_inputs.crowding[at..]),
                stride: zero.load(&self.stride[at..]),
                radius: zero.load(&self.radius[at..]),
                range: zero.load(&self.range[at..]),
            };

            let chases = fights & attacks & ship.range.is_below(ship.heading.length);
            // A ship that is blocked by a battle waits behind it until there is room.
            let jam = zero.splat(if is_contested { JAM / 2 } else { i32::MAX });
            let queues = advances & !fights & jam.is_below(ship.crowding);
            let approaches = order_kind.is(OrderKind::Move as i32) | (advances & !fights & !queues);
            let travels = !order_kind.is_below(zero.splat(OrderKind::Travel as i32));
            let is_at_gate = travels & ship.is_within(zero.splat(Gate::RADIUS.bits()));
            let cruises = travels & !is_at_gate;

            let was = zero.load(&self.stuck_ticks[at..]);
            let arrives = approaches & ship.is_within(ship.stride);
            let (on_approach, settles) = ship.approach(was);
            let (on_cruise, slips) = ship.cruise(was);
            let (settles, slips) = (approaches & settles, cruises & slips);
            let now = on_approach.when(approaches & !arrives, on_cruise.when(cruises, was));
            now.store(&mut self.stuck_ticks[at..]);

            let [step_x, step_y] = ship.step(&MoveModes {
                presses: queues | (fights & !chases & ship.closes_in()),
                steers: chases
                    | (approaches & !arrives & !settles)
                    | (sweeps & !fights & !ship.hangs_back())
                    | (cruises & !slips),
                glides: arrives | slips,
                is_unmoved: slips | order_kind.is_below(zero.splat(OrderKind::Idle as i32)),
            });
            (x + step_x).clamp_magnitude(MAX_COORDINATE.bits()).store(&mut self.x[at..]);
            (y + step_y).clamp_magnitude(MAX_COORDINATE.bits()).store(&mut self.y[at..]);

            let finishes = arrives | settles | (attacks & !has_enemy);
            let outcome = zero.splat(Outcome::AtGate as i32).when(is_at_gate, zero);
            zero.splat(Outcome::Finished as i32)
                .when(finishes, outcome)
                .store(&mut self.outcome[at..]);
            has_outcome |= L::any(finishes | is_at_gate);
        }
        has_outcome
    }
}

impl<L: Lanes> Mover<L> {
    /// Returns the ship's new `stuck_ticks`, and whether it stops where it is. The longer a ship is
    /// blocked, the further from its goal it will stop, because something else is probably there.
    /// That distance is limited, so that a ship which is only waiting to leave a pile carries on.
    #[inline(always)]
    fn approach(self, stuck_ticks: L) -> (L, L::Mask) {
        let (one, is_blocked) = (stuck_ticks.splat(1), self.is_blocked());
        let stuck_ticks = (stuck_ticks + one).when(is_blocked, stuck_ticks - one);
        let stuck_ticks = stuck_ticks.max(one.splat(0)).min(one.splat(u8::MAX.into()));
        let near_enough = ((self.radius >> 2) + one.splat(Fx::ONE.bits())) * stuck_ticks;
        (stuck_ticks, is_blocked & self.is_within(near_enough))
    }

    /// Returns the ship's new `stuck_ticks`, and whether it ignores collisions. A travelling ship
    /// that stays blocked ignores them for a while, so that it cannot be trapped between structures
    /// for ever.
    #[inline(always)]
    fn cruise(self, stuck_ticks: L) -> (L, L::Mask) {
        let (zero, one) = (stuck_ticks.splat(0), stuck_ticks.splat(1));
        let (slips, more) = (!stuck_ticks.is_below(one.splat(PATIENCE_TICKS)), stuck_ticks + one);
        let more = more.when(more.is_below(one.splat(PATIENCE_TICKS + SLIP_TICKS)), zero);
        (more.when(slips | self.is_blocked(), (stuck_ticks - one).max(zero)), slips)
    }

    /// An unarmed ship keeps its distance, and lets armed ships go first.
    #[inline(always)]
    fn hangs_back(self) -> L::Mask {
        self.range.is(0) & self.heading.length.is_below(self.range.splat(UNARMED_GAP.bits()))
    }

    /// A ship holds a little inside its range, so that it stays in range, unless it is pushed from
    /// behind. Then it closes in to make room, which brings the ranks behind it into range.
    #[inline(always)]
    fn closes_in(self) -> L::Mask {
        let standoff = self.range - (self.range >> 3);
        !self.is_within(standoff) | standoff.splat(0).is_below(self.push.along(self.heading))
    }

    /// A ship slows down as it moves into a crowd, or the ranks behind would crush those in front
    /// onto one spot. A ship that steers turns half of the lost speed into a sidestep, and so gets
    /// round obstacles.
    #[inline(always)]
    fn step(self, modes: &MoveModes<L::Mask>) -> [L; 2] {
        let (zero, is_resisted) = (self.stride.splat(0), self.is_resisted());
        let room = zero.splat(JAM) - self.crowding.when(is_resisted, self.crowding >> 1);
        let eased = mul_fraction(self.stride, room.max(zero) * zero.splat((1 << 14) / JAM));
        let pace = self.stride.when(modes.glides, eased.when(modes.presses | modes.steers, zero));
        let (ahead, left) = (self.heading.at_most(pace), self.heading.left());
        let aside =
            left.with_length(((self.stride - eased) >> 1).when(modes.steers & is_resisted, zero));
        let is_right = self.push.along(left).is_below(zero);
        let pushed = self.push.at_most(zero.when(modes.is_unmoved, self.radius));
        [
            ahead[0] + aside[0].negated().when(is_right, aside[0]) + pushed[0],
            ahead[1] + aside[1].negated().when(is_right, aside[1]) + pushed[1],
        ]
    }

    #[inline(always)]
    fn is_within(self, distance: L) -> L::Mask {
        !distance.is_below(self.heading.length)
    }

    #[inline(always)]
    fn is_blocked(self) -> L::Mask {
        let (crowding, is_resisted) = (self.crowding, self.is_resisted());
        !crowding.is_below(crowding.splat(JAM / 8).when(is_resisted, crowding.splat(JAM / 2)))
    }

    #[inline(always)]
    fn is_resisted(self) -> L::Mask {
        self.push.along(self.heading).is_below(self.stride.splat(0))
    }
}
