//! The bot's deep strikes. Its cloaked ships slip past the garrisons to destroy an installation or a
//! convoy. When the army can spare them, a cloaked transport brings some of its ships along.

use phalanx_engine::math::Fx;
use phalanx_sim::{Action, Order, PlanetView, ShipKey, ShipType, ShipView};
use serde::{Deserialize, Serialize};

use super::Cycle;
use super::build_list::buildable;
use crate::landmarks::{Kind, Landmark};
use crate::squad;

/// The bot keeps raiders worth this much metal, and this many seconds of its income more.
const PARTY_METAL: u32 = 450;
const PARTY_SECONDS: u32 = 2;
const MAX_RAIDERS: usize = 60;
/// It builds a transport once it has this many times as much energy in use as the transport carries.
const TRANSPORT_TIMES: u32 = 20;
/// It raids once its income is at least this.
const LEAST_INCOME: u32 = 40;
/// The alert level from which waves are worth more alert to stop.
const WAVE_GATE_ALERT: u32 = 90;
/// The alert level from which a relay's whole relief counts.
const RELAY_ALERT: u32 = 30;
/// A convoy has left before raiders can cross more wormholes than this.
const CONVOY_HOPS: u32 = 3;
/// The raiders stay cloaked until they are this far from their target, and attack this far around it.
const APPROACH: Fx = Fx::int(250);
const BOARDING_TICKS: u64 = 300;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Raid {
    /// The ships that have been taken from the army for the transport.
    passengers: Vec<ShipKey>,
    /// The tick until which the raid waits for them to board.
    boards_until: Option<u64>,
}

fn is_raider(ship_type: &ShipType) -> bool {
    ship_type.cloak.is_some()
        && ship_type.speed > Fx::ZERO
        && ship_type.weapon.is_some()
        && ship_type.flagship.is_none()
}

fn is_transport(ship_type: &ShipType) -> bool {
    ship_type.cloak.is_some() && ship_type.cargo > 0
}

impl Raid {
    pub(super) fn lead(&mut self, cycle: &mut Cycle<'_>) {
        // Without landmarks there is nothing to raid, and a mod's cloaked ships fight with the army.
        if cycle.thrones().next().is_none() {
            return;
        }
        let ships = squad::mobile(cycle.world, cycle.faction());
        let is_cloaker =
            |it: &ShipView<'_>| is_raider(it.ship_type()) || is_transport(it.ship_type());
        let party = Vec::from_iter(ships.iter().copied().filter(is_cloaker));
        cycle.raiders =
            party.iter().map(|it| it.key()).chain(self.passengers.iter().copied()).collect();
        if party.is_empty() || !party.iter().all(|&ship| squad::is_idle(ship)) {
            self.passengers.retain(|_| !party.is_empty());
            return;
        }
        let largest =
            squad::by_planet(&party).max_by_key(|it| it.len()).map(|it| it[0].planet().key());
        let is_safe = |it: PlanetView<'_>| cycle.holds(it) && cycle.threat(it) == Some(0);
        let Some(camp) = largest.and_then(|it| squad::nearest(cycle.world, it, is_safe)) else {
            return;
        };
        if party.iter().any(|ship| ship.planet().key() != camp.key()) {
            let strays = squad::by_planet(&party).filter(|it| it[0].planet().key() != camp.key());
            let strays = strays.filter_map(|group| squad::select(group, |_| true));
            return cycle
                .actions
                .extend(strays.map(|it| Action::orders(it, [Order::Travel(camp.key())])));
        }
        let raiders = party.iter().filter(|it| is_raider(it.ship_type())).count();
        let is_ready = raider_type(cycle).is_none_or(|it| raiders * 4 >= party_size(cycle, it) * 3);
        match target(cycle, camp).filter(|_| is_ready) {
            Some(target) if self.board(cycle, &party, camp) => strike(cycle, &party, camp, target),
            Some(_) => {}
            None => *self = Self::default(),
        }
    }

    /// Fills the transport with the hardest-hitting ships at the camp. Returns whether the raid can
    /// leave.
    fn board(
        &mut self,
        cycle: &mut Cycle<'_>,
        party: &[ShipView<'_>],
        camp: PlanetView<'_>,
    ) -> bool {
        let Some(transport) = party.iter().find(|it| is_transport(it.ship_type())) else {
            return true;
        };
        if let Some(until) = self.boards_until {
            let is_ashore = self.passengers.iter().any(|&key| camp.ship(key).is_some());
            return self.boards_until.take_if(|_| !is_ashore || cycle.tick >= until).is_some();
        }
        let mut ships = squad::mobile_at(camp, cycle.faction());
        ships.retain(|it| {
            it.ship_type().can_be_carried()
                && it.stats().damage > Fx::ZERO
                && !is_raider(it.ship_type())
        });
        ships.sort_by_cached_key(|it| std::cmp::Reverse(it.stats().damage));
        let mut free = transport.free_berths();
        ships.retain(|it| {
            free.checked_sub(it.ship_type().berths()).map(|left| free = left).is_some()
        });
        self.passengers = ships.iter().map(|ship| ship.key()).collect();
        let Some(ships) = squad::select(&ships, |_| true) else { return true };
        cycle.raiders =
            party.iter().map(|it| it.key()).chain(self.passengers.iter().copied()).collect();
        cycle.actions.push(Action::orders(ships, [Order::Board(transport.key())]));
        self.boards_until = Some(cycle.tick + BOARDING_TICKS);
        false
    }
}

fn strike(cycle: &mut Cycle<'_>, party: &[ShipView<'_>], camp: PlanetView<'_>, target: Landmark) {
    let (planet, at) = (target.place.planet, target.place.at);
    // They wait on the far side of their target, where the garrison reaches them last.
    let behind = at + at.with_length(APPROACH);
    // A transport is slower than the raiders, which would otherwise wake the garrison before it came.
    let has_transport = party.iter().any(|it| is_transport(it.ship_type()));
    let orders = [
        if has_transport { Order::Gather(planet) } else { Order::Travel(planet) },
        Order::Move(behind),
        Order::Unload,
        Order::AttackArea(at, APPROACH),
        Order::Travel(camp.key()),
    ];
    cycle.actions.extend(squad::select(party, |_| true).map(|ships| Action::orders(ships, orders)));
}

/// The nearest landmark that is worth destroying now.
fn target(cycle: &Cycle<'_>, from: PlanetView<'_>) -> Option<Landmark> {
    let (routes, alert) = (cycle.world.routes_to(from.key()), cycle.alert());
    let is_at_throne = || {
        let mut thrones = cycle.thrones().filter_map(|throne| cycle.world.planet(throne));
        thrones.any(|it| {
            it.neighbours().flat_map(|it| it.neighbours().chain([it])).any(|it| cycle.holds(it))
        })
    };
    let wanted = cycle.landmarks.iter().filter_map(|&landmark| {
        let hops = routes.hops(landmark.place.planet)?;
        let is_wanted = match landmark.kind {
            Kind::Relay => alert >= RELAY_ALERT,
            Kind::WaveGate => alert >= WAVE_GATE_ALERT,
            Kind::Shield | Kind::Muster => is_at_throne(),
            Kind::Convoy => hops <= CONVOY_HOPS,
            _ => false,
        };
        is_wanted.then_some((landmark.kind == Kind::Convoy, hops, landmark))
    });
    wanted.min_by_key(|it| (it.0, it.1)).map(|it| it.2)
}

fn raider_type<'a>(cycle: &Cycle<'a>) -> Option<&'a ShipType> {
    buildable(cycle).find(|it| is_raider(it))
}

fn party_size(cycle: &Cycle<'_>, raider: &ShipType) -> usize {
    let metal =
        PARTY_METAL.saturating_add(cycle.me.treasury().metal_income.saturating_mul(PARTY_SECONDS));
    ((metal / raider.cost.max(1)) as usize).clamp(1, MAX_RAIDERS)
}

/// The type of ship that the raiding party lacks, if there is something to raid.
pub(super) fn lacking<'a>(cycle: &Cycle<'a>, ships: &[ShipView<'a>]) -> Option<&'a ShipType> {
    let (home, treasury) = (cycle.world.planet(cycle.me.home()?)?, cycle.me.treasury());
    let raider = raider_type(cycle).filter(|_| treasury.metal_income >= LEAST_INCOME)?;
    target(cycle, home)?;
    let count = |is_wanted: fn(&ShipType) -> bool| {
        ships.iter().filter(|it| is_wanted(it.ship_type())).count()
    };
    let transport = buildable(cycle)
        .find(|it| is_transport(it) && treasury.energy_used / TRANSPORT_TIMES >= it.cargo);
    if count(is_raider) < party_size(cycle, raider) {
        return Some(raider);
    }
    transport.filter(|_| count(is_transport) == 0)
}
