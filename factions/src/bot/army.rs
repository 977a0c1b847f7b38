//! Where the bot's ships go. They all go together.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Action, Order, PlanetKey, PlanetView, ShipView, Standing};
use serde::{Deserialize, Serialize};

use super::scouts::is_scout;
use super::{Turn, economy};
use crate::roster::percent_of;
use crate::squad;

/// It attacks with this percentage of the defenders' strength, and leaves with less than that.
const ATTACK_PERCENT: u32 = 130;
const RETREAT_PERCENT: u32 = 65;
/// It turns back for a planet that is this many wormholes away, and from anywhere for a home.
const RESCUE_HOPS: u32 = 2;
/// It goes through a wormhole when this percentage of it has formed up, or after this many ticks.
const FORMED_PERCENT: u32 = 85;
const FORMING_TICKS: u64 = 400;
/// How far short of the wormhole it forms up.
const RUN_UP: Fx = Fx::int(450);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Army {
    #[default]
    Resting,
    /// It makes for this planet, to defend it or to be safe there.
    Falling(PlanetKey),
    /// It gathers at `at`, before the wormhole to `target`, until this tick at the latest.
    Forming {
        at: PlanetKey,
        target: PlanetKey,
        until: u64,
    },
    Attacking(PlanetKey),
}

/// The army as it stands.
struct Muster<'a> {
    /// In order of planet.
    ships: Vec<ShipView<'a>>,
    strength: u64,
    /// Where most of it is.
    camp: PlanetView<'a>,
}

impl Army {
    pub(super) fn lead(&mut self, turn: &mut Turn<'_>) {
        let mut ships = squad::mobile(turn.world, turn.faction());
        ships.retain(|ship| !is_scout(ship.ship_type()));
        let Some(camp) = squad::by_planet(&ships).max_by_key(|group| squad::strength(*group))
        else {
            return;
        };
        let muster = Muster { camp: camp[0].planet(), strength: squad::strength(&ships), ships };
        *self = self.next(turn, &muster);
        self.give_orders(turn, &muster);
    }

    fn next(self, turn: &Turn<'_>, muster: &Muster<'_>) -> Self {
        let (camp, threat) =
            (muster.camp, |key| turn.world.planet(key).and_then(|it| turn.threat(it)).unwrap_or(0));
        let is_fighting = threat(camp.key()) > 0;
        if let Some(planet) = rescue(turn, muster, is_fighting) {
            return Self::Falling(planet);
        }
        let is_beaten = |planet: PlanetView<'_>| {
            let allies = planet.strength_with(turn.faction()) - planet.strength_of(turn.faction());
            let own = muster.strength.max(planet.strength_of(turn.faction()));
            own + allies < percent_of(threat(planet.key()), RETREAT_PERCENT)
        };
        let refuge =
            || squad::nearest(turn.world, camp.key(), |it| turn.holds(it) && threat(it.key()) == 0);
        match self {
            Self::Falling(planet)
                if camp.key() != planet
                    && turn
                        .world
                        .planet(planet)
                        .is_some_and(|it| turn.holds(it) && !is_beaten(it)) =>
            {
                self
            }
            _ if is_beaten(camp) && !is_home(turn, camp) => {
                refuge().map_or(self, |it| Self::Falling(it.key()))
            }
            Self::Attacking(target)
                if camp.key() != target
                    && turn
                        .world
                        .planet(target)
                        .is_some_and(|it| !is_beaten(it) && is_next_to(camp, target)) =>
            {
                self
            }
            _ if is_fighting || is_claiming(turn, muster) => Self::Attacking(camp.key()),
            Self::Forming { at, target, until } if is_open(turn, muster, at, target) => {
                if camp.key() != at {
                    Self::Forming { at, target, until: turn.tick + FORMING_TICKS }
                } else if turn.tick >= until
                    || threat(target) == 0
                    || has_formed(turn, muster, at, target)
                {
                    Self::Attacking(target)
                } else {
                    self
                }
            }
            _ => match objective(turn, muster) {
                Some((at, target)) => {
                    Self::Forming { at, target, until: turn.tick + FORMING_TICKS }
                }
                None if turn.holds(camp) => Self::Resting,
                None => refuge().map_or(Self::Resting, |it| Self::Falling(it.key())),
            },
        }
    }

    /// Orders only the ships that are not yet doing what they should.
    fn give_orders(self, turn: &mut Turn<'_>, muster: &Muster<'_>) {
        let (goal, last) = match self {
            Self::Resting => (muster.camp.key(), Order::Sweep),
            Self::Falling(planet) | Self::Attacking(planet) => (planet, Order::Sweep),
            Self::Forming { at, target, .. } => (at, Order::AttackMove(run_up(turn, at, target))),
        };
        let routes = turn.world.routes_to(goal);
        for group in squad::by_planet(&muster.ships) {
            let here = group[0].planet();
            let (ships, orders) = if here.key() != goal {
                let is_astray = |ship: ShipView<'_>| {
                    routes.hops(here.key()).is_some() && !squad::is_bound_for(ship, goal)
                };
                (squad::select(group, is_astray), vec![Order::TravelSafely(goal), last])
            } else if turn.threat(here) > Some(0) {
                (
                    squad::select(group, |ship| ship.order() != Some(Order::Sweep)),
                    vec![Order::Sweep],
                )
            } else if let Order::AttackMove(point) = last {
                let is_astray = |ship: ShipView<'_>| {
                    let goal = if let Some(Order::AttackMove(goal)) = ship.order() {
                        goal
                    } else {
                        ship.position()
                    };
                    !goal.is_within(reach(muster), point)
                };
                (squad::select(group, is_astray), vec![last])
            } else {
                (
                    squad::select(group, |ship| {
                        matches!(ship.order(), Some(Order::TravelSafely(_)))
                    }),
                    vec![Order::Stop],
                )
            };
            turn.actions.extend(ships.map(|ships| Action::orders(ships, orders)));
        }
    }
}

fn is_home(turn: &Turn<'_>, planet: PlanetView<'_>) -> bool {
    turn.holds(planet) && turn.me.home() == Some(planet.key())
}

fn is_next_to(planet: PlanetView<'_>, other: PlanetKey) -> bool {
    planet.gates().iter().any(|gate| gate.to == other)
}

/// A planet of the team's that will fall without the army, and that the army can save.
fn rescue(turn: &Turn<'_>, muster: &Muster<'_>, is_fighting: bool) -> Option<PlanetKey> {
    let (routes, waves) = (turn.world.routes_to(muster.camp.key()), turn.waves());
    let needs = turn.world.planets().filter(|&it| turn.holds(it)).filter_map(|planet| {
        let coming: u64 =
            waves.iter().filter(|it| it.target == planet.key()).map(|it| it.strength).sum();
        let (danger, hops) = (turn.threat(planet)? + coming, routes.hops(planet.key())?);
        let army =
            squad::strength(muster.ships.iter().filter(|it| it.planet().key() == planet.key()));
        let defence = planet.strength_with(turn.faction()).saturating_sub(army);
        let can_save = !is_fighting && hops <= RESCUE_HOPS && muster.strength + defence > danger;
        (danger > defence && (is_home(turn, planet) || can_save)).then_some((
            !is_home(turn, planet),
            hops,
            planet.key(),
        ))
    });
    needs.min().map(|need| need.2)
}

/// Whether the army must stay for a station to be built.
fn is_claiming(turn: &Turn<'_>, muster: &Muster<'_>) -> bool {
    let camp = muster.camp;
    economy::station(turn).is_some_and(|_| turn.me.treasury().metal_income > 0)
        && muster.ships.iter().any(|ship| {
            ship.ship_type().builder
                && (ship.planet().key() == camp.key() || is_next_to(camp, ship.planet().key()))
        })
        && !camp.ships().any(|ship| ship.ship_type().station)
}

/// Whether the army can still take `target`, by way of `at`.
fn is_open(turn: &Turn<'_>, muster: &Muster<'_>, at: PlanetKey, target: PlanetKey) -> bool {
    let target = turn.world.planet(target).filter(|&it| is_next_to(it, at));
    target.is_some_and(|target| is_worth_taking(turn, muster, target))
}

fn is_worth_taking(turn: &Turn<'_>, muster: &Muster<'_>, planet: PlanetView<'_>) -> bool {
    let allies = planet.strength_with(turn.faction()) - planet.strength_of(turn.faction());
    match turn.threat(planet) {
        None => true,
        Some(0) => {
            let can_claim = economy::station(turn).is_some()
                && muster.ships.iter().any(|it| it.ship_type().builder);
            can_claim
                && turn.me.treasury().metal_income > 0
                && !turn.holds(planet)
                && planet.strength_with(turn.faction()) == 0
        }
        Some(threat) => muster.strength + allies >= percent_of(threat, ATTACK_PERCENT),
    }
}

/// The next planet to take, with the one to attack it from. It prefers what is near the army and
/// on the way to an enemy's home.
fn objective(turn: &Turn<'_>, muster: &Muster<'_>) -> Option<(PlanetKey, PlanetKey)> {
    let (world, faction) = (turn.world, turn.faction());
    let enemies = world
        .factions()
        .filter(|it| world.are_hostile(faction, it.key()) && it.standing() == Standing::Contender);
    let homes: Vec<_> =
        enemies.filter_map(|it| it.home()).map(|home| world.routes_to(home)).collect();
    // A lone scout does not bar the way.
    let routes = world.routes_avoiding(muster.camp.key(), |it| {
        turn.threat(it).map_or(1, |threat| threat * 20 / muster.strength.max(1))
    });
    let open = world
        .planets()
        .filter(|&it| routes.danger(it.key()) == Some(0) && is_worth_taking(turn, muster, it));
    let ranked = open.filter_map(|planet| {
        let key = planet.key();
        let to_go = homes.iter().filter_map(|home| home.hops(key)).min().unwrap_or(0);
        let is_unknown = turn.threat(planet).is_none();
        Some((
            (is_unknown, to_go > 0, routes.hops(key)? * 2 + to_go, turn.threat(planet)),
            routes.next_gate(key)?.to,
            key,
        ))
    });
    ranked.min().map(|(_, at, target)| (at, target))
}

fn run_up(turn: &Turn<'_>, at: PlanetKey, target: PlanetKey) -> Vec2 {
    let gate =
        turn.world.planet(at).and_then(|at| at.gates().iter().find(|gate| gate.to == target));
    gate.map_or(Vec2::ZERO, |gate| gate.at - gate.at.with_length(RUN_UP))
}

/// How far from its centre an army in formation reaches.
fn reach(muster: &Muster<'_>) -> Fx {
    Fx::int(300) + Fx::int(32) * muster.ships.len().isqrt() as i32
}

fn has_formed(turn: &Turn<'_>, muster: &Muster<'_>, at: PlanetKey, target: PlanetKey) -> bool {
    let point = run_up(turn, at, target);
    let formed = muster
        .ships
        .iter()
        .filter(|it| it.planet().key() == at && it.position().is_within(reach(muster), point));
    squad::strength(formed) >= percent_of(muster.strength, FORMED_PERCENT)
}
