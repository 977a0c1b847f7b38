//! Where a fleet is, how it fares and what it is doing.

use phalanx_sim::{FleetKey, FleetView, Order, PlanetKey, ShipKey, ShipView, World};

use super::orders::destination;
use super::{Play, trails};

/// A summary of a fleet's ships.
#[derive(Clone, Copy)]
pub(super) struct FleetReport {
    pub(super) fleet: FleetKey,
    /// The planet of its flagship or, with none, of most of its ships, or else where it was lost.
    pub(super) planet: PlanetKey,
    pub(super) ships: u32,
    /// The ships that it has when it is full.
    pub(super) full: u32,
    /// The ships that are at other planets.
    pub(super) elsewhere: u32,
    pub(super) strength: u64,
    /// The share of their hulls and shields that its ships have left.
    pub(super) health: f32,
    pub(super) has_flagship: bool,
    is_firing: bool,
    /// The ship whose orders stand for the fleet's.
    pub(super) leader: Option<ShipKey>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Task {
    Idle,
    Fighting,
    Doing(Order),
    /// Its flagship is being built.
    Building,
    /// It has no ships.
    Lost,
}

impl FleetReport {
    pub(super) fn of(fleet: FleetView<'_>) -> Self {
        let mut planets = Vec::<(ShipView<'_>, u32)>::new();
        // For each model: one ship of it, their number, and the hull and shield that they have.
        let mut models = Vec::<Option<(ShipView<'_>, i64, i64)>>::new();
        let mut is_firing = false;
        fleet.ships().for_each(|ship| {
            match planets.last_mut().filter(|it| it.0.planet().key() == ship.planet().key()) {
                Some((_, count)) => *count += 1,
                None => planets.push((ship, 1)),
            }
            models.resize(models.len().max(ship.model() + 1), None);
            let (_, count, left) = models[ship.model()].get_or_insert((ship, 0, 0));
            (*count, *left) = (*count + 1, *left + ship.hull().wide() + ship.shield().wide());
            is_firing |= ship.target().is_some();
        });
        let (mut strength, mut all_left, mut all_whole) = (0.0, 0.0, 0.0);
        for (ship, count, left) in models.into_iter().flatten() {
            let stats = ship.stats();
            let whole = (stats.hull.wide() + stats.shield.wide()).max(1) as f64;
            strength += f64::from(stats.strength) * left as f64 / whole;
            (all_left, all_whole) = (all_left + left as f64, all_whole + whole * count as f64);
        }
        let flagship = fleet.flagship();
        let leader = flagship.or_else(|| planets.iter().max_by_key(|it| it.1).map(|it| it.0));
        let planet = leader.map_or(fleet.flagship_place().planet, |it| it.planet().key());
        let away = planets.iter().filter(|it| it.0.planet().key() != planet);
        Self {
            fleet: fleet.key(),
            planet,
            ships: planets.iter().map(|it| it.1).sum(),
            full: 1 + fleet.complement().iter().map(|it| it.count).sum::<u32>(),
            elsewhere: away.map(|it| it.1).sum(),
            strength: strength.round() as u64,
            health: (all_left / all_whole.max(1.0)) as f32,
            has_flagship: flagship.is_some(),
            is_firing,
            leader: leader.map(ShipView::key),
        }
    }

    /// The share of its complement that it has.
    pub(super) fn fill(&self) -> f32 {
        (self.ships as f32 / self.full as f32).min(1.0)
    }
}

impl Task {
    pub(super) fn describe(self, world: &World) -> String {
        match self {
            Self::Idle => tr!("Idle").into(),
            Self::Fighting => tr!("Fighting").into(),
            Self::Building => tr!("Being built").into(),
            Self::Lost => tr!("Lost").into(),
            Self::Doing(order) => match destination(order).and_then(|it| world.planet(it)) {
                Some(planet) => tr!("To {planet}", planet = planet.name()),
                None => trails::name(order).into(),
            },
        }
    }
}

impl Play {
    /// What a fleet is doing, or will be once the pending commands have run.
    pub(super) fn fleet_task(&self, world: &World, report: &FleetReport) -> Task {
        let Some(key) = report.leader else { return Task::Lost };
        let leader =
            world.planet(report.planet).and_then(|it| it.ship(key)).or_else(|| world.ship(key));
        // The report may be a moment older than the world.
        let Some(leader) = leader else { return Task::Fighting };
        match self.pending.orders_of(leader).first() {
            _ if !leader.is_finished() => Task::Building,
            Some(&order) if destination(order).is_some_and(|it| it != report.planet) => {
                Task::Doing(order)
            }
            _ if report.is_firing => Task::Fighting,
            None | Some(Order::Stop) => Task::Idle,
            Some(&order) => Task::Doing(order),
        }
    }
}
