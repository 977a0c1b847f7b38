//! The synced state of the space war, and the read-only views of it.

mod block;
mod cargo;
mod corrupt;
mod diplomacy;
mod faction;
mod fields;
mod fleet;
mod formation;
mod group;
mod history;
mod intel;
pub(crate) mod keys;
pub(crate) mod marks;
mod membership;
mod order;
mod ownership;
mod pending_hook;
mod planet;
mod plans;
mod rename;
mod render_data;
mod resources;
mod retype;
mod routes;
mod ship;
mod ship_field;
mod ship_view;
mod validate;
mod variant;
pub(crate) mod wormholes;
mod wrecks;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use block::Block;
use cargo::Cargo;
pub use corrupt::CORRUPTIONS;
use diplomacy::AlliancePair;
pub use diplomacy::Stance;
pub(crate) use faction::FactionState;
pub use faction::{FactionView, PLAYER, Shortage, Standing, Treasury};
pub(crate) use fleet::{Fleet, mark_of};
pub use fleet::{FleetView, Place};
pub(crate) use formation::Formation;
pub(crate) use group::Group;
pub use history::Sample;
pub use intel::Intel;
pub(crate) use intel::Sighting;
use keys::{FactionKey, FleetKey, PlanetKey, ShipKey, kinds};
pub use order::Order;
pub use pending_hook::Hit;
pub(crate) use pending_hook::{Dead, Event, PendingHook};
use phalanx_engine::state::{Dynamic, Keyed};
use phalanx_engine::table::Table;
use phalanx_engine::{Refusal, State};
pub use planet::{Gate, PlanetView, Strength, TractorHold};
pub(crate) use planet::{Planet, SlotStrength};
use plans::Plans;
pub(crate) use plans::{Plan, Progress};
pub use render_data::ShipRenderData;
pub(crate) use routes::RouteSearch;
pub use routes::Routes;
pub(crate) use ship::{OrderKind, Run, Ship, ShipColumns, Shot, ShotColumns, UNSTEERED};
pub use ship_field::ShipField;
pub use ship_view::{ShipRun, ShipView, ShotView};
pub use variant::ShipStats;
pub(crate) use variant::{Stack, Variant};
use wrecks::Wrecks;

use crate::{GameEvent, Rules, Widget};

/// Everything in a match of the space war. From outside this crate it can only be read.
#[derive(State, Clone)]
pub struct World {
    pub(crate) name: String,
    pub(crate) rules: Arc<Rules>,
    pub(crate) variants: Arc<Vec<Variant>>,
    /// Factions are never removed, so a faction's index here, called its slot, is as stable as its
    /// key.
    pub(crate) factions: Keyed<kinds::Faction, FactionState>,
    pub(crate) planets: Keyed<kinds::Planet, Planet>,
    pub(crate) fleets: Keyed<kinds::Fleet, Fleet>,
    pub(crate) plans: Plans,
    /// Each kind of faction's `Shared` data, by kind.
    pub(crate) shared: BTreeMap<String, Dynamic>,
    pub(crate) history: Table<Sample>,
    pub(crate) shots_fired: u64,
    pub(crate) ships_destroyed: u64,
    /// The stances that have been set during the match.
    pub(crate) stances: BTreeMap<AlliancePair, Stance>,
    /// What factions show to players, oldest first.
    pub(crate) widgets: Vec<Arc<Widget>>,
    /// The events that have not been handed to the factions yet.
    pub(crate) events: Vec<GameEvent>,
    /// What destroyed each dead ship that has not been removed yet, if any code may ask.
    pub(crate) killing_blows: BTreeMap<ShipKey, Hit>,
    pub(crate) wrecks: Wrecks,
    pub(crate) cargo: Cargo,
}

impl World {
    pub(crate) fn empty(name: String, rules: Rules) -> Self {
        Self {
            name,
            rules: Arc::new(rules),
            variants: Arc::default(),
            factions: Keyed::default(),
            planets: Keyed::default(),
            fleets: Keyed::default(),
            plans: Plans::default(),
            shared: BTreeMap::new(),
            history: Table::default(),
            shots_fired: 0,
            ships_destroyed: 0,
            stances: BTreeMap::new(),
            widgets: Vec::new(),
            events: Vec::new(),
            killing_blows: BTreeMap::new(),
            wrecks: Wrecks::new(),
            cargo: Cargo::new(),
        }
    }

    /// The title of the scenario.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The ship types, and the rest of the rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Every planet, oldest first.
    pub fn planets(&self) -> impl ExactSizeIterator<Item = PlanetView<'_>> + Clone {
        self.planets.iter().map(|(key, planet)| PlanetView { world: self, key, planet })
    }

    /// The planet with this key.
    pub fn planet(&self, key: PlanetKey) -> Option<PlanetView<'_>> {
        self.planets.get(key).map(|planet| PlanetView { world: self, key, planet })
    }

    /// Every faction, oldest first.
    pub fn factions(&self) -> impl ExactSizeIterator<Item = FactionView<'_>> + Clone {
        self.factions.iter().map(|(key, state)| FactionView { key, state })
    }

    /// How many of the factions are run by scripts.
    pub fn scripted_factions(&self) -> usize {
        self.factions().filter(|it| self.rules.mods.of_kind(it.kind()).is_some()).count()
    }

    /// The faction with this key.
    pub fn faction(&self, key: FactionKey) -> Option<FactionView<'_>> {
        self.factions.get(key).map(|state| FactionView { key, state })
    }

    /// The factions that players can take, in seat order.
    pub fn seats(&self) -> impl Iterator<Item = FactionView<'_>> {
        self.factions().filter(|faction| faction.kind() == PLAYER)
    }

    /// Every fleet, oldest first.
    pub fn fleets(&self) -> impl ExactSizeIterator<Item = FleetView<'_>> + Clone {
        self.fleets.iter().map(|(key, fleet)| FleetView { world: self, key, fleet })
    }

    /// The fleet with this key.
    pub fn fleet(&self, key: FleetKey) -> Option<FleetView<'_>> {
        self.fleets.get(key).map(|fleet| FleetView { world: self, key, fleet })
    }

    /// The ship with this key. It searches every planet: prefer [`PlanetView::ship`].
    pub fn ship(&self, key: ShipKey) -> Option<ShipView<'_>> {
        self.planets().find_map(|planet| planet.ship(key))
    }

    /// Computes the shortest routes to `destination` from every planet.
    pub fn routes_to(&self, destination: PlanetKey) -> Routes {
        self.routes_avoiding(destination, |_| 0)
    }

    /// Computes the routes to `destination` that pass the least hostile strength, as far as
    /// `faction`'s team knows. An unexplored planet counts as a slight danger.
    pub fn safest_routes_to(&self, destination: PlanetKey, faction: FactionKey) -> Routes {
        self.routes_avoiding(destination, |planet| planet.known_danger_to(faction))
    }

    /// Like [`routes_to`](Self::routes_to), but it stops once it has the routes from `starts`. Its
    /// cost therefore depends on how far away they are, and not on the size of the galaxy.
    pub fn routes_between(
        &self,
        starts: impl IntoIterator<Item = PlanetKey>,
        destination: PlanetKey,
    ) -> Routes {
        let mut search = RouteSearch::new(self, destination);
        for start in starts {
            search.reach(self, Some(start), |_| 0);
        }
        search.into_routes()
    }

    /// Computes the routes to `destination` with the least total `danger` over the planets that
    /// they pass.
    pub fn routes_avoiding(
        &self,
        destination: PlanetKey,
        danger: impl Fn(PlanetView<'_>) -> u64,
    ) -> Routes {
        let mut search = RouteSearch::new(self, destination);
        search.reach(self, None, danger);
        search.into_routes()
    }

    /// The name of the [side](FactionView::side) that has won.
    pub fn winner(&self) -> Option<&str> {
        self.factions().find(|it| it.standing() == Standing::Victor).map(FactionView::side)
    }

    /// Samples of each faction's statistics, oldest first. They are taken every ten seconds at
    /// first, less often as the match grows long, and for the last time at a victory.
    pub fn history(&self) -> impl ExactSizeIterator<Item = Sample> + Clone {
        (0..self.history.len()).map(|row| self.history.row(row))
    }

    /// The shared data of the faction kind with this name. It is `None` for a built-in kind that
    /// has never changed it.
    pub fn shared_by(&self, kind: &str) -> Option<&Dynamic> {
        self.shared.get(kind).or_else(|| Some(&self.rules.mods.of_kind(kind)?.shared))
    }

    /// How many ships there are, including those inside transports.
    pub fn ship_count(&self) -> u64 {
        self.ship_tables().map(|ships| ships.len() as u64).sum()
    }

    /// The ships of each planet, and then those inside each transport.
    pub(crate) fn ship_tables(&self) -> impl Iterator<Item = &Table<Ship>> {
        self.planets.iter().map(|(_, planet)| &planet.ships).chain(self.cargo.values())
    }

    /// How many wormholes there are.
    pub fn wormhole_count(&self) -> u64 {
        self.planets.iter().map(|(_, planet)| planet.gates.len() as u64).sum::<u64>() / 2
    }

    /// How many shots have been fired in the match.
    pub fn shots_fired(&self) -> u64 {
        self.shots_fired
    }

    /// How many ships have been destroyed in the match.
    pub fn ships_destroyed(&self) -> u64 {
        self.ships_destroyed
    }

    pub(crate) fn slot_of(&self, faction: FactionKey) -> Result<u8, Refusal> {
        self.factions.position(faction).map(|slot| slot as u8).ok_or_else(|| missing(faction))
    }

    #[inline]
    pub(crate) fn faction_in(&self, slot: u8) -> FactionView<'_> {
        let (key, state) = self.factions.at(slot.into()).expect("every slot in use has a faction");
        FactionView { key, state }
    }

    pub(crate) fn planet_state(&self, key: PlanetKey) -> Result<&Planet, Refusal> {
        self.planets.get(key).ok_or_else(|| missing(key))
    }

    pub(crate) fn planet_mut(&mut self, key: PlanetKey) -> Result<&mut Planet, Refusal> {
        self.planets.get_mut(key).ok_or_else(|| missing(key))
    }

    /// The planet and the row of a ship that was at `planet`. An effect may have moved it since.
    pub(crate) fn locate(
        &self,
        planet: PlanetKey,
        ship: ShipKey,
    ) -> Result<(PlanetKey, usize), Refusal> {
        let found = self.planet(planet).and_then(|at| at.ship(ship)).or_else(|| self.ship(ship));
        found.map(|it| (it.planet().key(), it.row)).ok_or_else(|| missing(ship))
    }

    pub(crate) fn faction_view(&self, key: FactionKey) -> Result<FactionView<'_>, Refusal> {
        self.faction(key).ok_or_else(|| missing(key))
    }

    /// The alliance of each faction slot. The factions of one team have the same.
    pub(crate) fn alliances(&self) -> [u8; 256] {
        let mut alliances = [0; 256];
        for (alliance, (_, faction)) in alliances.iter_mut().zip(self.factions.iter()) {
            *alliance = faction.alliance;
        }
        alliances
    }

    /// A planet that is known to exist.
    pub(crate) fn planet_at(&mut self, key: PlanetKey) -> &mut Planet {
        self.planets.get_mut(key).expect("planets are never removed")
    }

    /// A faction that is known to exist.
    pub(crate) fn faction_at(&mut self, key: FactionKey) -> &mut FactionState {
        self.factions.get_mut(key).expect("factions are never removed")
    }

    /// Visits the planets where some ship has had this [mark](marks).
    pub(crate) fn each_marked(&mut self, mark: &str, mut visit: impl FnMut(&mut Self, PlanetKey)) {
        for place in 0..self.planets.len() {
            let marked =
                self.planets.at(place).filter(|it| !it.1.ships.extra_column(mark).is_empty());
            if let Some((planet, _)) = marked {
                visit(self, planet);
            }
        }
    }

    /// Changes a planet's owner, and tells the factions that listen.
    pub(crate) fn set_owner(&mut self, planet: PlanetKey, to: Option<FactionKey>) {
        let from = std::mem::replace(&mut self.planet_at(planet).owner, to);
        if from != to {
            self.raise(GameEvent::Captured { planet, from, to });
        }
    }

    /// Adds to a faction's metal, up to its storage limit.
    pub(crate) fn earn(&mut self, faction: FactionKey, metal: u64) {
        let most = self.rules.economy.max_metal;
        let held = &mut self.faction_at(faction).treasury.metal;
        *held = u64::from(*held).saturating_add(metal).min(most.into()) as u32;
    }
}

pub(crate) fn missing(key: impl std::fmt::Display) -> Refusal {
    Refusal::not_found(format!("there is no {key}"))
}
