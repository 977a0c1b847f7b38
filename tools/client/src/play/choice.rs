//! The ships that the player has selected.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::State;
use phalanx_engine::math::Fx;
use phalanx_sim::{
    FactionKey, FleetKey, PlanetKey, Selection, ShipKey, ShipSet, ShipType, ShipView, World,
};

use super::stances::SelectedStances;

/// The most selected ships whose detectors are drawn.
const MAX_DETECTORS: usize = 32;

/// What the player selected. Ships stay selected when they pass through a wormhole, and a selected
/// fleet includes the ships that join it later.
#[derive(State, Clone, Debug, Default, PartialEq)]
pub(super) enum Choice {
    #[default]
    Nothing,
    Ships(ShipSet),
    /// One or more fleets, in key order, and any other ships.
    Fleets(Vec<FleetKey>, ShipSet),
}

impl Choice {
    pub(super) fn fleet(fleet: FleetKey) -> Self {
        Self::of([fleet], [])
    }

    pub(super) fn of(
        fleets: impl IntoIterator<Item = FleetKey>,
        ships: impl IntoIterator<Item = ShipKey>,
    ) -> Self {
        let (fleets, ships) = (BTreeSet::from_iter(fleets), ShipSet::from_iter(ships));
        match (fleets.is_empty(), ships.is_empty()) {
            (true, true) => Self::Nothing,
            (true, false) => Self::Ships(ships),
            (false, _) => Self::Fleets(Vec::from_iter(fleets), ships),
        }
    }

    pub(super) fn fleets(&self) -> &[FleetKey] {
        if let Self::Fleets(fleets, _) = self { fleets } else { &[] }
    }
}

/// A [`Choice`], and the ships that it resolves to in the displayed step.
#[derive(Default)]
pub(super) struct Chosen {
    pub(super) choice: Choice,
    pub(super) parts: Vec<Part>,
    /// The ships of each selected fleet that has any.
    fleets: Vec<(FleetKey, Vec<Part>)>,
    /// The ships that are not in a selected fleet.
    others: Vec<Part>,
    /// The selected ships grouped by type, with the largest type first.
    pub(super) types: Vec<SelectedType>,
    pub(super) modifiers: Vec<SelectedModifier>,
    /// It is `None` if no selected ship is armed.
    pub(super) stances: Option<SelectedStances>,
    /// The selected ships that have a detector, each with its radius.
    pub(super) detectors: Vec<(ShipKey, Fx)>,
    /// The strength of the ships that can move, by planet. It is counted when it is first needed.
    mobile_strengths: OnceCell<BTreeMap<PlanetKey, u64>>,
}

/// A modifier that some of the selected ships have.
pub(super) struct SelectedModifier {
    pub(super) name: String,
    pub(super) ships: u32,
    pub(super) most_stacks: u8,
}

/// The number of selected ships of one model, the first of them, and its detector's radius.
type Tally<'a> = (u32, ShipView<'a>, Fx);

/// The selected ships at one planet, in key order.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) planet: PlanetKey,
    pub(super) ships: Vec<ShipKey>,
}

/// The selected ships of one type.
pub(super) struct SelectedType {
    pub(super) name: String,
    pub(super) count: u32,
    /// The planet and the key of one example ship of this type.
    planet: PlanetKey,
    ship: ShipKey,
}

impl Chosen {
    /// Resolves `choice` to the ships that are alive and belong to `faction`.
    pub(super) fn new(mut choice: Choice, world: &World, faction: Option<FactionKey>) -> Self {
        // A fleet may have been given away, and a stored selection can name any fleet.
        if let Choice::Fleets(fleets, ships) = &mut choice {
            fleets.retain(|&key| world.fleet(key).is_none_or(|it| Some(it.faction()) == faction));
            match (fleets.is_empty(), ships.is_empty()) {
                (true, true) => choice = Choice::Nothing,
                (true, false) => choice = Choice::Ships(ships.clone()),
                (false, _) => {}
            }
        }
        let mut chosen = Self::default();
        let mut tallies = Vec::new();
        for fleet in choice.fleets().iter().filter_map(|&key| world.fleet(key)) {
            let parts = chosen.add(fleet.ships(), faction, &mut tallies);
            chosen.fleets.extend((!parts.is_empty()).then_some((fleet.key(), parts)));
        }
        if let Choice::Ships(set) | Choice::Fleets(_, set) = &choice {
            let fleets = choice.fleets();
            let is_other = |ship: &ShipView<'_>| {
                fleets.is_empty() || ship.fleet().is_none_or(|it| !fleets.contains(&it))
            };
            let ships = world.planets().flat_map(|it| it.ships_in(set)).filter(is_other);
            chosen.others = chosen.add(ships, faction, &mut tallies);
        }
        let parts = chosen.fleets.iter().flat_map(|it| &it.1).chain(&chosen.others);
        chosen.parts = Part::merged(parts.cloned());
        for (count, ship, _) in tallies.into_iter().flatten() {
            for (modifier, stacks) in ship.modifiers() {
                chosen.count_modifier(&modifier.name, count, stacks);
            }
            if ship.ship_type().weapon.is_some() {
                let (fire, movement) = (Some(ship.fire_stance()), Some(ship.move_stance()));
                let own = SelectedStances { fire, movement };
                chosen.stances = Some(chosen.stances.map_or(own, |it| it.shared_with(own)));
            }
            let (name, planet) = (ship.ship_type().name.clone(), ship.planet().key());
            match chosen.types.iter_mut().find(|it| it.name == name) {
                Some(known) => known.count += count,
                None => chosen.types.push(SelectedType { name, count, planet, ship: ship.key() }),
            }
        }
        let radius = |name: &str| world.rules().ship_type(name).map(|it| it.radius);
        chosen
            .types
            .sort_by_cached_key(|it| (std::cmp::Reverse(radius(&it.name)), it.name.clone()));
        Self { choice, ..chosen }
    }

    /// Counts ships, and returns their parts. `ships` must be grouped by planet.
    fn add<'a>(
        &mut self,
        ships: impl Iterator<Item = ShipView<'a>>,
        faction: Option<FactionKey>,
        tallies: &mut Vec<Option<Tally<'a>>>,
    ) -> Vec<Part> {
        let mut parts = Vec::<Part>::new();
        ships.filter(|ship| Some(ship.faction()) == faction).for_each(|ship| {
            let (planet, key, model) = (ship.planet().key(), ship.key(), ship.model());
            match parts.last_mut().filter(|part| part.planet == planet) {
                Some(part) => part.ships.push(key),
                None => parts.push(Part { planet, ships: vec![key] }),
            }
            if tallies.len() <= model {
                tallies.resize(model + 1, None);
            }
            let (count, _, detector) =
                tallies[model].get_or_insert_with(|| (0, ship, ship.stats().detector));
            *count += 1;
            if *detector > Fx::ZERO && self.detectors.len() < MAX_DETECTORS {
                self.detectors.push((key, *detector));
            }
        });
        parts
    }

    fn count_modifier(&mut self, name: &str, ships: u32, most_stacks: u8) {
        match self.modifiers.iter_mut().find(|it| it.name == name) {
            Some(known) => {
                known.ships += ships;
                known.most_stacks = known.most_stacks.max(most_stacks);
            }
            None => self.modifiers.push(SelectedModifier { name: name.into(), ships, most_stacks }),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub(super) fn len(&self) -> u32 {
        self.types.iter().map(|it| it.count).sum()
    }

    pub(super) fn at(&self, planet: PlanetKey) -> &[ShipKey] {
        self.parts.iter().find(|part| part.planet == planet).map_or(&[], |part| &part.ships)
    }

    /// The selected ships that are not in a selected fleet.
    pub(super) fn others(&self) -> &[Part] {
        &self.others
    }

    #[cfg(test)]
    pub(super) fn keys(&self) -> impl Iterator<Item = ShipKey> {
        self.parts.iter().flat_map(|part| part.ships.iter().copied())
    }

    pub(super) fn ships<'a>(&'a self, world: &'a World) -> impl Iterator<Item = ShipView<'a>> {
        self.parts.iter().flat_map(move |part| part.sample(world, usize::MAX))
    }

    /// The types of the selected ships.
    pub(super) fn kinds<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a ShipType> {
        self.types.iter().filter_map(|it| Some(it.example(world)?.ship_type()))
    }

    /// The speed of the slowest type that can move, or `None` if none can.
    pub(super) fn slowest_speed(&self, world: &World) -> Option<Fx> {
        let examples = self.types.iter().filter_map(|it| it.example(world));
        examples.map(|it| it.stats().speed).filter(|&it| it > Fx::ZERO).min()
    }

    pub(super) fn mobile_strength_at(&self, world: &World, planet: PlanetKey) -> u64 {
        let count = |part: &Part| {
            let mobile =
                part.sample(world, usize::MAX).filter(|it| it.ship_type().speed > Fx::ZERO);
            (part.planet, mobile.map(ShipView::strength).sum())
        };
        let all = self.mobile_strengths.get_or_init(|| self.parts.iter().map(count).collect());
        all.get(&planet).copied().unwrap_or(0)
    }

    /// Whether a command's selection includes some of these ships.
    pub(super) fn overlaps(&self, selection: &Selection) -> bool {
        match selection {
            Selection::Ships(planet, set) => self.at(*planet).iter().any(|&key| set.contains(key)),
            Selection::Scattered(sets) => {
                sets.iter().any(|(at, set)| self.at(*at).iter().any(|&key| set.contains(key)))
            }
            Selection::Fleet(key) => self.choice.fleets().contains(key),
            _ => false,
        }
    }

    /// The selections to put in commands, each with the ships that it covers.
    pub(super) fn selections(&self) -> Vec<(Selection, Vec<Part>)> {
        let fleets = self.fleets.iter().map(|(key, parts)| (Selection::Fleet(*key), parts.clone()));
        fleets
            .chain(self.others.iter().map(|part| (part.selection(), vec![part.clone()])))
            .collect()
    }

    /// The choice that has the ships of both.
    pub(super) fn with(&self, other: &Self) -> Choice {
        let fleets = self.choice.fleets().iter().chain(other.choice.fleets());
        let ships = self.others.iter().chain(&other.others).flat_map(|part| &part.ships);
        Choice::of(fleets.copied(), ships.copied())
    }

    /// The choice that lacks the ships of `other`. A fleet that loses some becomes plain ships.
    fn without(&self, other: &Self) -> Choice {
        let stays =
            |part: &Part, ship: &ShipKey| other.at(part.planet).binary_search(ship).is_err();
        let is_whole = |part: &Part| part.ships.iter().all(|ship| stays(part, ship));
        let broken = Vec::from_iter(self.fleets.iter().filter(|it| !it.1.iter().all(is_whole)));
        let fleets = self.choice.fleets().iter().copied().filter(|key| {
            !other.choice.fleets().contains(key) && broken.iter().all(|it| it.0 != *key)
        });
        let parts = broken.iter().flat_map(|it| &it.1).chain(&self.others);
        let ships = parts.flat_map(|part| part.ships.iter().filter(move |ship| stays(part, ship)));
        Choice::of(fleets, ships.copied())
    }

    /// Adds `other` or, if all of it is selected already, takes it away.
    pub(super) fn toggled(&self, other: &Self) -> Choice {
        let has_part = |part: &Part| {
            let own = self.at(part.planet);
            part.ships.iter().all(|ship| own.binary_search(ship).is_ok())
        };
        let has_fleets = other.choice.fleets().iter().all(|it| self.choice.fleets().contains(it));
        if has_fleets && other.parts.iter().all(has_part) {
            self.without(other)
        } else {
            self.with(other)
        }
    }
}

impl Part {
    /// Groups ships by planet.
    pub(super) fn of<'a>(ships: impl IntoIterator<Item = ShipView<'a>>) -> Vec<Self> {
        let mut planets = BTreeMap::<PlanetKey, Vec<ShipKey>>::new();
        for ship in ships {
            planets.entry(ship.planet().key()).or_default().push(ship.key());
        }
        Self::merged(planets.into_iter().map(|(planet, ships)| Self { planet, ships }))
    }

    /// Joins the parts that are at the same planet, and sorts their ships.
    fn merged(parts: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut planets = BTreeMap::<PlanetKey, Vec<ShipKey>>::new();
        parts.for_each(|part| planets.entry(part.planet).or_default().extend(part.ships));
        planets.values_mut().for_each(|ships| ships.sort());
        planets.into_iter().map(|(planet, ships)| Self { planet, ships }).collect()
    }

    /// One selection of all these parts, whose ships then share a formation.
    pub(super) fn joint_selection(parts: &[Self]) -> Selection {
        if let [only] = parts {
            return only.selection();
        }
        let set = |part: &Self| (part.planet, part.ships.iter().copied().collect());
        Selection::Scattered(parts.iter().map(set).collect())
    }

    pub(super) fn selection(&self) -> Selection {
        Selection::Ships(self.planet, self.ships.iter().copied().collect())
    }

    /// Returns an evenly spaced sample of at most `most` of the ships.
    pub(super) fn sample<'a>(
        &'a self,
        world: &'a World,
        most: usize,
    ) -> impl Iterator<Item = ShipView<'a>> {
        let (planet, stride) = (world.planet(self.planet), self.ships.len().div_ceil(most).max(1));
        self.ships.iter().step_by(stride).filter_map(move |&key| planet?.ship(key))
    }

    pub(super) fn holds(&self, ship: ShipKey) -> bool {
        self.ships.binary_search(&ship).is_ok()
    }
}

impl SelectedType {
    pub(super) fn example<'a>(&self, world: &'a World) -> Option<ShipView<'a>> {
        world.planet(self.planet)?.ship(self.ship)
    }
}
