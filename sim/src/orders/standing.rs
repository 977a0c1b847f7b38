//! Standing orders: those that follow a ship, watch an area or wait for others. Each is turned into
//! a plain order again every few ticks, until it is complete.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::math::{Fx, Vec2};

use crate::world::{Formation, RouteSearch, marks};
use crate::{FactionKey, FleetKey, Gate, Order, Place, PlanetKey, ShipKey, ShipView, World};

/// A ship follows another again when its place beside that one has moved this far.
const SLACK: Fx = Fx::int(60);
/// A ship that a crowd blocks stops at most about this far from its goal.
const SETTLING: Fx = Fx::int(1_200);
/// A ship boards a transport from this far beyond the transport's edge.
const BOARDING_RANGE: Fx = Fx::int(300);
/// Gathered ships go through when this percentage of them is in place, so that a few stragglers do
/// not hold up the rest.
const GATHERED_PERCENT: u64 = 95;

/// What a standing order asks of one ship now.
pub(super) enum Step {
    /// The ship is to do this, in formation. The standing order goes on.
    Follow(Order),
    /// The ship is to attack-move to exactly this point. The standing order goes on.
    Approach(Vec2),
    /// The ship is in place, and is to stay there.
    Wait,
    /// The ship is to be put into this transport.
    Embark(ShipKey),
    /// The ship is to put out its passengers.
    Disembark,
    /// The ship is to do this, and that completes the standing order.
    Finish(Order),
    /// The order cannot be carried out.
    Fail,
}

/// One ship with a standing order.
#[derive(Clone, Copy)]
pub(super) struct Follower<'a> {
    pub(super) ship: ShipView<'a>,
    pub(super) formation: Formation,
    pub(super) place: u32,
    /// Whether it has been given a step of this order before.
    pub(super) has_begun: bool,
}

/// Works out the steps of many ships, and caches what they look up. It lasts for one phase.
#[derive(Default)]
pub(super) struct StandingOrders {
    leaders: BTreeMap<ShipKey, Option<Leader>>,
    flagships: BTreeMap<FleetKey, Option<Leader>>,
    /// The positions of a faction's enemies in an area, by its planet, centre and radius.
    areas: BTreeMap<(FactionKey, PlanetKey, [Fx; 3]), Vec<Vec2>>,
    /// The last planet and gate on the way from one planet to another.
    last_gates: BTreeMap<[PlanetKey; 2], Option<(PlanetKey, Gate)>>,
    contested: BTreeMap<PlanetKey, bool>,
    /// The factions whose ships have gathered, each with their destination.
    gathered: BTreeSet<(FactionKey, PlanetKey)>,
}

/// A ship that others follow.
#[derive(Clone, Copy)]
struct Leader {
    key: ShipKey,
    faction: FactionKey,
    place: Place,
    radius: Fx,
    free_berths: u32,
    has_stopped: bool,
}

impl Leader {
    fn of(ship: ShipView<'_>) -> Self {
        Self {
            key: ship.key(),
            faction: ship.faction(),
            place: Place { planet: ship.planet().key(), at: ship.position() },
            radius: ship.ship_type().radius,
            free_berths: if ship.is_finished() { ship.free_berths() } else { 0 },
            has_stopped: matches!(ship.order(), None | Some(Order::Hold | Order::Sleep)),
        }
    }
}

impl StandingOrders {
    /// Finds the gatherings that are complete. Until this is called, none is.
    pub(super) fn count_gatherings(&mut self, world: &World) {
        if !world.plans.has_order(|order| matches!(order, Order::Gather(_))) {
            return;
        }
        // The ships that are in place, and all that are expected.
        let mut counts = BTreeMap::<(FactionKey, PlanetKey), (u64, u64)>::new();
        for planet in world.planets() {
            for row in planet.planet.ships.rows_marked(marks::PLAN) {
                let ship = planet.row(row as usize);
                let (plan, progress) = (world.plans.get(ship.mark(marks::PLAN)), ship.progress());
                let later = plan.and_then(|it| it.orders.get(progress.leg..)).unwrap_or_default();
                // A ship counts only for its next gathering, which it must pass before any other, and
                // not while an order that may never end keeps it from coming.
                let coming = ship.order().is_none_or(|order| !is_open_ended(order));
                let later = later.iter().take_while(|&&order| coming && !is_open_ended(order));
                let next = later.enumerate().find_map(|(ahead, order)| match *order {
                    Order::Gather(to) => Some((ahead, to)),
                    _ => None,
                });
                if let Some((ahead, to)) = next {
                    let (ready, all) = counts.entry((ship.faction(), to)).or_default();
                    *ready += u64::from(ahead == 0 && progress.is_waiting);
                    *all += 1;
                }
            }
        }
        counts.retain(|_, (ready, all)| *ready * 100 >= *all * GATHERED_PERCENT);
        self.gathered = counts.into_keys().collect();
    }

    pub(super) fn step(&mut self, follower: Follower<'_>, order: Order) -> Step {
        match order {
            Order::Rally => self.rally(follower),
            Order::Guard(ward) => self.guard(follower, ward),
            Order::AttackArea(centre, radius) => self.attack_area(follower, centre, radius),
            Order::Gather(to) => self.gather(follower, to),
            Order::Board(transport) => self.board(follower.ship, transport),
            Order::Unload if follower.ship.passengers() > 0 => Step::Disembark,
            Order::Unload => Step::Finish(Order::Stop),
            plain => Step::Finish(plain),
        }
    }

    fn rally(&mut self, follower: Follower<'_>) -> Step {
        let (ship, here) = (follower.ship, follower.ship.planet());
        let Some(fleet) = ship.fleet().and_then(|key| here.world().fleet(key)) else {
            return Step::Finish(Order::Stop);
        };
        let flagship = self.flagships.entry(fleet.key());
        let flagship = *flagship.or_insert_with(|| fleet.flagship().map(Leader::of));
        let flagship = flagship.filter(|_| fleet.rally().is_none());
        let place = flagship.map_or(fleet.meeting_place(), |it| it.place);
        match flagship {
            _ if place.planet != here.key() => Step::Follow(Order::TravelSafely(place.planet)),
            None => Step::Finish(Order::AttackMove(place.at)),
            Some(it) if it.key == ship.key() => Step::Finish(Order::Stop),
            Some(it) if it.has_stopped && follower.is_at(place.at) => Step::Finish(Order::Stop),
            Some(_) => self.escort(follower, place.at),
        }
    }

    fn guard(&mut self, follower: Follower<'_>, ward: ShipKey) -> Step {
        let (ship, here) = (follower.ship, follower.ship.planet());
        let is_ally = |it: &Leader| here.world().are_allied(ship.faction(), it.faction);
        match self.leader(ship, ward).filter(is_ally).map(|it| it.place) {
            None => Step::Finish(Order::Stop),
            Some(place) if place.planet == here.key() => self.escort(follower, place.at),
            Some(place) => Step::Follow(Order::Travel(place.planet)),
        }
    }

    /// An idle ship does not turn aside for enemies, so where there are any, an escort keeps its
    /// order to attack-move.
    fn escort(&mut self, follower: Follower<'_>, at: Vec2) -> Step {
        let here = follower.ship.planet();
        let is_contested = *self.contested.entry(here.key()).or_insert_with(|| here.is_contested());
        match follower.is_at(at) && !is_contested {
            true => Step::Wait,
            false => Step::Follow(Order::AttackMove(at)),
        }
    }

    /// The ships share out the enemies by their places, and so spread over the area.
    fn attack_area(&mut self, follower: Follower<'_>, centre: Vec2, radius: Fx) -> Step {
        let (faction, here) = (follower.ship.faction(), follower.ship.planet());
        let area = self.areas.entry((faction, here.key(), [centre.x, centre.y, radius]));
        let enemies = area.or_insert_with(|| {
            let inside = here.ships_around(centre, radius).filter(|it| {
                it.position().is_within(radius, centre)
                    && here.world().are_hostile(faction, it.faction())
                    && !it.is_cloaked()
            });
            inside.map(ShipView::position).collect()
        });
        match (follower.place as usize).checked_rem(enemies.len()) {
            Some(enemy) => Step::Approach(enemies[enemy]),
            None => Step::Finish(Order::AttackMove(centre)),
        }
    }

    fn gather(&mut self, follower: Follower<'_>, to: PlanetKey) -> Step {
        let (ship, here) = (follower.ship, follower.ship.planet());
        if here.key() == to || self.gathered.contains(&(ship.faction(), to)) {
            return Step::Finish(Order::Travel(to));
        }
        let last = self.last_gates.entry([here.key(), to]);
        let last = *last.or_insert_with(|| last_gate(here.world(), here.key(), to));
        let Some((planet, gate)) = last else { return Step::Fail };
        let gap = Gate::RADIUS * 2 + follower.formation.half_width();
        let at = gate.at - gate.at.with_length(gap.min(gate.at.length()));
        match planet == here.key() {
            false => Step::Follow(Order::Travel(planet)),
            true if follower.is_at(at) => Step::Wait,
            // A cloaked ship that attack-moved would give itself away.
            true if ship.is_cloaked() => Step::Follow(Order::Move(at)),
            true => Step::Follow(Order::AttackMove(at)),
        }
    }

    fn board(&mut self, ship: ShipView<'_>, transport: ShipKey) -> Step {
        let ship_type = ship.ship_type();
        let has_room = |it: &Leader| {
            it.faction == ship.faction()
                && it.free_berths >= ship_type.berths()
                && ship_type.can_be_carried()
                && ship.is_finished()
        };
        let Some(Leader { place, radius, .. }) = self.leader(ship, transport).filter(has_room)
        else {
            return Step::Finish(Order::Stop);
        };
        if place.planet != ship.planet().key() {
            Step::Follow(Order::TravelSafely(place.planet))
        } else if ship.position().is_within(radius + BOARDING_RANGE, place.at) {
            Step::Embark(transport)
        } else {
            Step::Approach(place.at)
        }
    }

    /// The ship with this key, unless it is gone or is the follower itself.
    fn leader(&mut self, follower: ShipView<'_>, key: ShipKey) -> Option<Leader> {
        let here = follower.planet();
        let find = || here.ship(key).or_else(|| here.world().ship(key)).map(Leader::of);
        self.leaders.entry(key).or_insert_with(find).filter(|_| key != follower.key())
    }
}

impl Follower<'_> {
    /// Whether the ship has already been sent to its place in a formation about `centre`, and has
    /// stopped.
    fn is_at(self, centre: Vec2) -> bool {
        let Self { ship, formation, place, has_begun } = self;
        let goal = formation.goal(Order::Move(centre), place).unwrap_or(centre);
        let goal = ship.at.planet.confine(goal);
        has_begun
            && ship.order().is_none()
            && ship.table.goal(ship.row).is_within(SLACK, goal)
            && ship.position().is_within(SETTLING, goal)
    }
}

fn is_open_ended(order: Order) -> bool {
    matches!(order, Order::Hold | Order::Sleep | Order::Guard(_))
}

/// The last planet before `to` on the shortest route there, and its gate to `to`.
fn last_gate(world: &World, from: PlanetKey, to: PlanetKey) -> Option<(PlanetKey, Gate)> {
    let mut search = RouteSearch::new(world, to);
    let (routes, mut planet) = (search.reach(world, Some(from), |_| 0), from);
    loop {
        let gate = routes.next_gate(planet)?;
        if gate.to == to {
            return Some((planet, gate));
        }
        planet = gate.to;
    }
}
