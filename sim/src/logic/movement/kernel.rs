//! Steering a block of ships by their orders.

use phalanx_engine::math::Fx;
use phalanx_spatial::lanes::{BLOCK, Cells, Heading, Lanes};

use super::STEERING_BITS;
use super::engagement::{Enemy, Engagements};
use super::mover::{JAM, Motion, Mover};
use crate::Gate;
use crate::limits::MAX_COORDINATE;
use crate::logic::STEERING_TICKS;
use crate::world::{OrderKind, UNSTEERED};

/// How near a ship that will not fire comes to an enemy when it sweeps.
const UNARMED_GAP: Fx = Fx::int(500);

/// The inputs for a block of ships that are read straight from columns. Lengths are in the bits of
/// an `Fx`.
pub(super) struct ColumnInputs<'a> {
    pub(super) x: &'a Cells,
    pub(super) y: &'a Cells,
    pub(super) velocity_x: &'a Cells,
    pub(super) velocity_y: &'a Cells,
    pub(super) goal_x: &'a Cells,
    pub(super) goal_y: &'a Cells,
    pub(super) push_x: &'a Cells,
    pub(super) push_y: &'a Cells,
    pub(super) crowding: &'a Cells,
    pub(super) obstruction: &'a Cells,
    /// If not, only the ships that are [`UNSTEERED`] steer, and nothing pushes them.
    pub(super) is_steering_tick: bool,
    pub(super) is_contested: bool,
}

/// The inputs for a block of ships that must be copied or converted first, and the outputs.
pub(super) struct Movers {
    pub(super) x: Cells,
    pub(super) y: Cells,
    pub(super) velocity_x: Cells,
    pub(super) velocity_y: Cells,
    pub(super) stuck_ticks: Cells,
    pub(super) outcome: Cells,
    pub(super) order_kind: Cells,
    pub(super) stride: Cells,
    pub(super) radius: Cells,
    pub(super) sight: Cells,
    pub(super) engagements: Engagements,
}

/// What a ship has achieved on this tick. Zero means neither outcome.
pub(super) enum Outcome {
    Finished = 1,
    AtGate = 2,
}

impl Default for Movers {
    fn default() -> Self {
        let none = [0; BLOCK];
        Self {
            x: none,
            y: none,
            velocity_x: none,
            velocity_y: none,
            stuck_ticks: none,
            outcome: none,
            order_kind: none,
            stride: none,
            radius: none,
            sight: none,
            engagements: Engagements::default(),
        }
    }
}

impl Movers {
    /// Steers and moves the first `count` ships. Returns false if none has an [`Outcome`].
    #[inline(always)]
    pub(super) fn advance<L: Lanes>(
        &mut self,
        zero: L,
        input: &ColumnInputs<'_>,
        count: usize,
    ) -> bool {
        let mut has_outcome = false;
        for at in (0..count.min(BLOCK)).step_by(L::COUNT) {
            let (order_kind, enemy) =
                (zero.load(&self.order_kind[at..]), zero.load(&self.engagements.enemy[at..]));
            let (fights, ship) = (enemy.is(Enemy::Present as i32), self.mover(zero, input, at));

            let advances = order_kind.is(OrderKind::AttackMove as i32) & enemy.is(0);
            // A ship that is blocked by a battle waits behind it until there is room.
            let jam = zero.splat(if input.is_contested { JAM / 2 } else { i32::MAX });
            let queues = advances & jam.is_below(ship.crowding);
            let approaches = order_kind.is(OrderKind::Move as i32) | (advances & !queues);
            let hangs_back =
                zero.load(&self.sight[at..]).is(0) & ship.is_within(zero.splat(UNARMED_GAP.bits()));
            let sweeps = order_kind.is(OrderKind::Sweep as i32) & enemy.is(0) & !hangs_back;
            let travels = !order_kind.is_below(zero.splat(OrderKind::Travel as i32));
            let gate = zero.splat(Gate::RADIUS.bits()).when(travels, zero);
            let is_at_gate = travels & ship.is_within(gate);
            let cruises = travels & !is_at_gate;

            let was = zero.load(&self.stuck_ticks[at..]);
            let arrives = approaches & ship.is_within(ship.stride);
            let (on_approach, settles) = ship.approach(was);
            let (on_cruise, slips) = ship.cruise(was);
            let (in_fight, fight) = ship.fight(was, self.engagements.distances(ship.stride, at));
            let (settles, slips) = (approaches & settles, cruises & slips);
            let now = on_cruise.when(cruises, in_fight.when(fights, was));
            let now = on_approach.when(approaches & !arrives, now);

            // A ship that is about to arrive steers on every tick, and so arrives exactly. If it is
            // in a crowd, it slows down instead.
            let is_close = ship.is_within((ship.stride << STEERING_BITS) + ship.stride + gate);
            let homes = (approaches | cruises) & is_close & ship.crowding.is(0);
            let slowed = ship.stride.min(ship.heading.length >> STEERING_BITS);
            let pace = ship.stride.when(homes | arrives, slowed);
            let steers = (approaches & !settles) | sweeps | cruises;
            let (step, drift) = ship.next_velocity(&Motion {
                pace: fight.pace.when(fights, pace.when(steers | queues | arrives, zero)),
                reverses: fights & fight.reverses,
                sidesteps: (fights & fight.sidesteps) | (steers & !arrives & !slips),
                glides: arrives | slips,
                is_unmoved: slips | order_kind.is_below(zero.splat(OrderKind::Idle as i32)),
            });

            let is_due =
                zero.load(&input.velocity_x[at..]).is(UNSTEERED.bits()) | !ship.ticks.is(0);
            let step =
                [step[0].when(is_due, ship.velocity[0]), step[1].when(is_due, ship.velocity[1])];
            let (x, y) = (zero.load(&input.x[at..]), zero.load(&input.y[at..]));
            (x + step[0]).clamp_magnitude(MAX_COORDINATE.bits()).store(&mut self.x[at..]);
            (y + step[1]).clamp_magnitude(MAX_COORDINATE.bits()).store(&mut self.y[at..]);
            let (homes, arrives) = (is_due & homes, is_due & arrives);
            let next_x = zero.splat(UNSTEERED.bits()).when(homes | (is_due & is_at_gate), step[0]);
            drift[0].when(arrives, next_x).store(&mut self.velocity_x[at..]);
            drift[1].when(arrives, step[1]).store(&mut self.velocity_y[at..]);
            now.when(is_due, was).store(&mut self.stuck_ticks[at..]);

            let has_lost = order_kind.is(OrderKind::Attack as i32) & !fights;
            let (finishes, is_at_gate) =
                (is_due & (arrives | settles | has_lost), is_due & is_at_gate);
            let outcome = zero.splat(Outcome::AtGate as i32).when(is_at_gate, zero);
            zero.splat(Outcome::Finished as i32)
                .when(finishes, outcome)
                .store(&mut self.outcome[at..]);
            has_outcome |= L::any(finishes | is_at_gate);
        }
        has_outcome
    }

    #[inline(always)]
    fn mover<L: Lanes>(&self, zero: L, input: &ColumnInputs<'_>, at: usize) -> Mover<L> {
        let (x, y) = (zero.load(&input.x[at..]), zero.load(&input.y[at..]));
        let (order_kind, limit) = (zero.load(&self.order_kind[at..]), MAX_COORDINATE.bits());
        let fights = zero.load(&self.engagements.enemy[at..]).is(Enemy::Present as i32);
        let to_goal = [zero.load(&input.goal_x[at..]) - x, zero.load(&input.goal_y[at..]) - y];
        let to_enemy = [
            self.engagements.aim_point(zero, 0, at) - x,
            self.engagements.aim_point(zero, 1, at) - y,
        ];
        // Ships that go into battle converge, and overlap as they do. If that slowed them, they
        // would jam before they got there, so they slow down only for ships that have slowed.
        let is_going_in = zero.splat(input.is_contested.into()).is(1)
            & !order_kind.is_below(zero.splat(OrderKind::AttackMove as i32))
            & order_kind.is_below(zero.splat(OrderKind::Travel as i32));
        Mover {
            heading: Heading::of(
                to_enemy[0].when(fights, to_goal[0]),
                to_enemy[1].when(fights, to_goal[1]),
            ),
            to_goal,
            velocity: [
                zero.load(&input.velocity_x[at..]).clamp_magnitude(limit),
                zero.load(&input.velocity_y[at..]).clamp_magnitude(limit),
            ],
            fights,
            push: Heading::of(zero.load(&input.push_x[at..]), zero.load(&input.push_y[at..])),
            crowding: zero
                .load(&input.obstruction[at..])
                .when(is_going_in, zero.load(&input.crowding[at..])),
            stride: zero.load(&self.stride[at..]),
            radius: zero.load(&self.radius[at..]),
            ticks: zero.splat(if input.is_steering_tick { STEERING_TICKS as i32 } else { 0 }),
        }
    }
}
