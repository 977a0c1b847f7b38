//! Factories keep fleets up to strength. They decide here, and the ships come by a command,
//! which has their keys.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::math::{Angle, Fx};
use phalanx_engine::{CommandCtx, Refusal, State};

use super::Census;
use crate::command::create;
use crate::command::muster::Muster;
use crate::limits::clamp_point;
use crate::world::{mark_of, marks, missing};
use crate::{
    Block, Command, FactionKey, FleetKey, FleetView, Order, Place, PlanetKey, Selection, ShipKey,
    ShipType, ShipView, Shortage, Treasury, World, orders,
};

/// A factory launches ships this often, which bounds the commands that it makes.
const LAUNCH_SECONDS: u64 = 3;
/// New ships appear this far beyond their factory's edge.
const SLIPWAY: Fx = Fx::int(90);

/// Ships that a factory has made for a fleet. Only the simulation asks for them.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    fleet: FleetKey,
    /// The place of their type in the rules.
    ship_type: u16,
    count: u32,
    place: Place,
}

/// One type of ship that one fleet is short of.
struct Need<'a> {
    fleet: FleetKey,
    ship_type: &'a ShipType,
    has: u32,
    wants: u32,
}

/// All that one faction's factories can do in this round.
struct Docket<'a> {
    needs: Vec<Need<'a>>,
    /// The berths that each fleet has free.
    berths: BTreeMap<FleetKey, u64>,
    funds: Treasury,
}

pub(super) fn plan(world: &mut World, census: &Census, second: u64) -> Vec<Command> {
    locate_flagships(world);
    if world.fleets.is_empty() || !second.is_multiple_of(LAUNCH_SECONDS) {
        return Vec::new();
    }
    let yards = census.working(world).filter(|entry| entry.ship_type.factory > 0);
    let yards: BTreeSet<(FactionKey, PlanetKey)> =
        yards.map(|it| (it.faction, it.planet)).collect();
    let mut members = count_members(world);
    let (mut launches, mut work, mut shortages) = (Vec::new(), Vec::new(), Vec::new());
    for faction in world.factions() {
        let mut docket = Docket::of(world, faction.key(), &mut members);
        let mut shortage = (!docket.needs.is_empty()).then_some(Shortage::Factories);
        let own = yards.iter().filter(|yard| yard.0 == faction.key());
        let ships =
            own.filter_map(|yard| world.planet(yard.1)).flat_map(|it| it.ships_of(faction.key()));
        for factory in ships.filter(|ship| ship.ship_type().factory > 0 && ship.is_finished()) {
            let (left, outcome) = docket.work(factory, second);
            work.push((factory.planet().key(), factory.row, left));
            shortage = outcome.as_ref().err().copied();
            launches.extend(outcome.ok().flatten().map(Command::Launch));
        }
        shortages.push(shortage);
    }
    for (planet, row, left) in work {
        world.planet_at(planet).ships.set_extra(marks::WORK, row, left as i32);
    }
    for ((_, faction), shortage) in world.factions.iter_mut().zip(shortages) {
        faction.treasury.shortage = shortage;
    }
    launches
}

fn locate_flagships(world: &mut World) {
    let place = |ship: ShipView<'_>| Place { planet: ship.planet().key(), at: ship.position() };
    let places: Vec<_> = world.fleets().map(|fleet| fleet.flagship().map(place)).collect();
    for ((_, fleet), place) in world.fleets.iter_mut().zip(places) {
        fleet.whereabouts = place.unwrap_or(fleet.whereabouts);
    }
}

/// By fleet's mark, and then by type's place in the rules.
type Members = BTreeMap<i32, BTreeMap<u16, u32>>;

fn count_members(world: &World) -> Members {
    let mut members = Members::new();
    for (_, planet) in world.planets.iter() {
        let rows = planet.ships.extra_column(marks::FLEET).iter().zip(&*planet.ships.kind);
        for (&mark, &kind) in rows.filter(|row| *row.0 != 0) {
            *members.entry(mark).or_default().entry(world.variant(kind).ship_type).or_default() +=
                1;
        }
    }
    members
}

impl<'a> Docket<'a> {
    fn of(world: &'a World, faction: FactionKey, members: &mut Members) -> Self {
        let funds = world.factions[faction].treasury;
        let mut docket = Self { needs: Vec::new(), berths: BTreeMap::new(), funds };
        for fleet in world.fleets().filter(|fleet| fleet.faction() == faction && fleet.refills()) {
            let members = members.remove(&mark_of(fleet.key())).unwrap_or_default();
            docket.add(world, fleet, &members);
        }
        docket
    }

    /// A fleet that has lost its flagship needs nothing else until it has another.
    fn add(&mut self, world: &'a World, view: FleetView<'a>, members: &BTreeMap<u16, u32>) {
        let (fleet, rules) = (view.key(), world.rules());
        let owner = world.faction(view.faction()).expect("a fleet has a faction");
        if world.fleets[fleet].flagship == ShipKey::NONE {
            let ship_type = view.flagship_type();
            self.needs.extend(ship_type.blueprint.as_ref().map(|_| Need {
                fleet,
                ship_type,
                has: 0,
                wants: 1,
            }));
            return;
        }
        let types = members.iter().map(|(&place, &count)| (world.type_of(place), count));
        let taken =
            types.filter(|it| it.0.flagship.is_none()).map(|it| berths_of(it.0) * u64::from(it.1));
        let room = view.flagship_type().flagship.as_ref().map_or(0, |flagship| flagship.berths);
        let free = u64::from(room).saturating_sub(taken.sum());
        self.berths.insert(fleet, free);
        for quota in view.complement() {
            let Ok(place) = rules.place_of(&quota.ship) else { continue };
            let (ship_type, has) =
                (world.type_of(place), members.get(&place).copied().unwrap_or(0));
            if has < quota.count
                && berths_of(ship_type) <= free
                && owner.require_blueprint(ship_type).is_ok()
            {
                self.needs.push(Need { fleet, ship_type, has, wants: quota.count });
            }
        }
    }

    /// One factory's round, on what is least filled. Returns the work that it has in hand after it.
    fn work(
        &mut self,
        factory: ShipView<'_>,
        second: u64,
    ) -> (u64, Result<Option<Launch>, Shortage>) {
        let room = |need: &Need<'_>| match self.berths.get(&need.fleet) {
            Some(free) => u64::from(need.wants - need.has).min(free / berths_of(need.ship_type)),
            None => u64::from(need.wants - need.has),
        };
        let open = self.needs.iter_mut().map(|need| (room(need), need)).filter(|it| it.0 > 0);
        // A lost flagship comes first.
        let urgency = |need: &Need<'_>| {
            (need.ship_type.flagship.is_none(), (u64::from(need.has) << 16) / u64::from(need.wants))
        };
        let Some((room, need)) = open.min_by_key(|it| urgency(it.1)) else { return (0, Ok(None)) };

        let (cost, energy) = (u64::from(need.ship_type.cost), u64::from(need.ship_type.energy));
        let round = u64::from(factory.ship_type().factory) * LAUNCH_SECONDS;
        let saved =
            u64::from(factory.at.planet.ships.extra(marks::WORK, factory.row).unsigned_abs());
        let work = saved.min(cost) + round;
        let fits = |held: u64, each: u64| held.checked_div(each).unwrap_or(u64::MAX);
        let (paid, powered) =
            (fits(self.funds.metal.into(), cost), fits(self.funds.spare_energy().into(), energy));
        let count = room.min(fits(work, cost)).min(paid).min(powered);
        if count == 0 {
            let outcome = match (powered, paid) {
                (0, _) => Err(Shortage::Energy),
                (_, 0) => Err(Shortage::Metal),
                _ => Ok(None),
            };
            return (work, outcome);
        }
        need.has += count as u32;
        self.funds.metal -= (count * cost) as u32;
        self.funds.energy_used += (count * energy) as u32;
        self.berths.entry(need.fleet).and_modify(|free| *free -= count * berths_of(need.ship_type));
        (work - count * cost, Ok(Some(Launch::from(factory, need, count as u32, second))))
    }
}

fn berths_of(ship_type: &ShipType) -> u64 {
    ship_type.energy.max(1).into()
}

impl Launch {
    fn from(factory: ShipView<'_>, need: &Need<'_>, count: u32, second: u64) -> Self {
        // Each launch leaves by another side, so that it does not land on the last.
        let side = Angle((second as u16).wrapping_mul(9_001));
        let at = clamp_point(factory.position() + side.at(factory.ship_type().radius + SLIPWAY));
        let ship_type = factory.at.world.rules.place_of(&need.ship_type.name).unwrap_or_default();
        Self {
            fleet: need.fleet,
            ship_type,
            count,
            place: Place { planet: factory.planet().key(), at },
        }
    }

    pub(crate) fn keys_needed(&self) -> u32 {
        self.count
    }

    /// Pays for the ships, creates them, and sends them to their fleet.
    pub(crate) fn execute(&self, cx: &mut CommandCtx, world: &mut World) -> Result<(), Refusal> {
        let fleet = world.fleets.get(self.fleet).ok_or_else(|| missing(self.fleet))?;
        let (faction, rules) = (fleet.faction, world.rules.clone());
        let ship_type = rules.ship_types.get(usize::from(self.ship_type));
        let ship_type = ship_type.ok_or_else(|| missing("such type of ship"))?;
        if ship_type.flagship.is_some() && (fleet.flagship != ShipKey::NONE || self.count != 1) {
            return Err(Refusal::new("the fleet already has a flagship"));
        }
        world.factions[faction].treasury.require_for(ship_type, self.count)?;
        let block = Block::new(&ship_type.name, self.count, self.place.at);
        let mut muster = Muster::check(world, faction, &block)?;
        muster.fleet = Some(self.fleet);
        let keys = create::mustered(cx, world, self.place.planet, &[muster])?;
        world.faction_at(faction).treasury.metal -= ship_type.cost * self.count;
        let launched = Selection::Ships(self.place.planet, keys.into_iter().collect());
        // Ships that cannot set out stay where they were made.
        orders::give(world, faction, &launched, &[Order::Rally], false).or(Ok(()))
    }
}
