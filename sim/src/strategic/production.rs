//! Sharing one faction's metal, energy and factories among its fleets, for one round.

use std::collections::BTreeMap;

use crate::{FleetKey, FleetView, ShipType, Shortage, Treasury, World};

/// How many ships a fleet has, by their type's index in the rules.
pub(super) type ShipCounts = BTreeMap<u16, u32>;

/// The ships that one faction's fleets are short of, and the resources available to build them.
pub(super) struct ProductionQueue {
    needs: BTreeMap<Urgency, Need>,
    /// The berths that each fleet has free.
    berths: BTreeMap<FleetKey, u32>,
    funds: Treasury,
}

/// The sort key of a need, with the most urgent first: a lost flagship, then the least filled
/// quota, then the oldest fleet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Urgency {
    is_escort: bool,
    /// The fraction of the quota that is filled, in 65,536ths.
    filled: u64,
    /// How many needs were added before it.
    turn: usize,
}

/// One type of ship that one fleet is short of.
#[derive(Clone, Copy)]
struct Need {
    fleet: FleetKey,
    ship_type: u16,
    cost: u32,
    energy: u32,
    /// The berths that each ship takes. A flagship takes none.
    berths: u32,
    has: u32,
    wants: u32,
}

/// What one factory has made.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    pub(super) fleet: FleetKey,
    pub(super) ship_type: u16,
    pub(super) count: u32,
}

impl ProductionQueue {
    pub(super) fn new(funds: Treasury) -> Self {
        Self { needs: BTreeMap::new(), berths: BTreeMap::new(), funds }
    }

    pub(super) fn has_needs(&self) -> bool {
        !self.needs.is_empty()
    }

    /// Adds a fleet's needs. Until the fleet has a finished flagship, its other ships are not
    /// built.
    pub(super) fn add(&mut self, world: &World, fleet: FleetView<'_>, ship_counts: &ShipCounts) {
        let need = |ship_type: u16, has: u32, wants| {
            let rules @ &ShipType { cost, energy, .. } = world.type_of(ship_type);
            // The queue shares out only metal and energy, so a fleet asks for no more ships than
            // the faction's other resources would pay for.
            let paid = rules.resource_cost.iter().map(|(name, &each)| {
                how_many(world.resource(fleet.faction(), name).unwrap_or(0), each)
            });
            let wants = paid.fold(wants, |wants: u32, paid| wants.min(paid.saturating_add(has)));
            Need { fleet: fleet.key(), ship_type, cost, energy, berths: rules.berths(), has, wants }
        };
        let Some(flagship) = fleet.flagship() else {
            if fleet.flagship_type().blueprint.is_some() {
                self.insert_need(
                    need(world.fleets[fleet.key()].flagship_type, 0, 1),
                    self.needs.len(),
                );
            }
            return;
        };
        if !flagship.is_finished() {
            return;
        }
        let taken = ship_counts
            .iter()
            .map(|(&it, &count)| world.type_of(it).berths().saturating_mul(count));
        let room = fleet.flagship_type().flagship.as_ref().map_or(0, |flagship| flagship.berths);
        self.berths.insert(fleet.key(), taken.fold(room, u32::saturating_sub));
        let owner = world.faction(fleet.faction()).expect("a fleet has a faction");
        for quota in fleet.complement() {
            let place = world.rules.place_of(&quota.ship).expect("complements are checked");
            if owner.require_blueprint(world.type_of(place)).is_ok() {
                let has = ship_counts.get(&place).copied().unwrap_or(0);
                self.insert_need(need(place, has, quota.count), self.needs.len());
            }
        }
    }

    /// Runs one factory for one round, on the most urgent need. `saved` is the work carried over
    /// from earlier rounds, and `effort` is this round's work. Returns the work to carry over, and
    /// the outcome.
    pub(super) fn work(
        &mut self,
        saved: u32,
        effort: u32,
    ) -> (u32, Result<Option<Batch>, Shortage>) {
        let Some((urgency, mut need)) = self.most_urgent() else { return (0, Ok(None)) };
        // A factory that stands idle cannot save up for more than one ship.
        let work = saved.min(need.cost) + effort;
        let paid = how_many(self.funds.metal, need.cost);
        let powered = how_many(self.funds.spare_energy(), need.energy);
        let count = self.room(need).min(how_many(work, need.cost)).min(paid).min(powered);
        match (count, powered, paid) {
            (_, 0, _) => return (work, Err(Shortage::Energy)),
            (_, _, 0) => return (work, Err(Shortage::Metal)),
            (0, _, _) => return (work, Ok(None)),
            _ => {}
        }
        self.funds.metal -= count * need.cost;
        self.funds.energy_used += count * need.energy;
        self.berths.entry(need.fleet).and_modify(|free| *free -= count * need.berths);
        need.has += count;
        self.needs.remove(&urgency);
        self.insert_need(need, urgency.turn);
        let batch = Batch { fleet: need.fleet, ship_type: need.ship_type, count };
        (work - count * need.cost, Ok(Some(batch)))
    }

    fn insert_need(&mut self, need: Need, turn: usize) {
        if self.room(need) > 0 {
            let filled = (u64::from(need.has) << 16) / u64::from(need.wants);
            self.needs.insert(Urgency { is_escort: need.berths > 0, filled, turn }, need);
        }
    }

    /// Returns the most urgent need, after dropping any whose berths other ships have taken in this
    /// round.
    fn most_urgent(&mut self) -> Option<(Urgency, Need)> {
        loop {
            let (&urgency, &need) = self.needs.first_key_value()?;
            if self.room(need) > 0 {
                return Some((urgency, need));
            }
            self.needs.pop_first();
        }
    }

    /// How many more ships of this need its fleet can take.
    fn room(&self, need: Need) -> u32 {
        let free = self.berths.get(&need.fleet).copied().unwrap_or(0);
        need.wants.saturating_sub(need.has).min(how_many(free, need.berths))
    }
}

fn how_many(held: u32, each: u32) -> u32 {
    held.checked_div(each).unwrap_or(u32::MAX)
}
