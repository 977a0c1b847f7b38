//! The ships that the player has selected.

use phalanx_engine::math::Fx;
use phalanx_sim::{
    FactionKey, FleetKey, PlanetKey, Selection, ShipKey, ShipSet, ShipType, ShipView, World,
};

use super::stances::SelectedStances;

/// The most selected ships whose detectors are drawn.
const MAX_DETECTORS: usize = 32;

/// What the player selected. Ships stay selected when they pass through a wormhole, and a selected
/// fleet includes the ships that join it later.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Choice {
    #[default]
    Nothing,
    Ships(ShipSet),
    Fleet(FleetKey),
}

/// A [`Choice`], and the ships that it resolves to in the displayed step.
#[derive(Default)]
pub(super) struct Chosen {
    pub(super) choice: Choice,
    pub(super) parts: Vec<Part>,
    /// The selected ships grouped by type, with the largest type first.
    pub(super) types: Vec<SelectedType>,
    pub(super) modifiers: Vec<SelectedModifier>,
    /// It is `None` if no selected ship is armed.
    pub(super) stances: Option<SelectedStances>,
    /// The selected ships that have a detector, each with its radius.
    pub(super) detectors: Vec<(ShipKey, Fx)>,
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
    pub(super) fn new(choice: Choice, world: &World, faction: Option<FactionKey>) -> Self {
        let mut chosen = Self::default();
        let mut tallies = Vec::new();
        match &choice {
            Choice::Ships(set) => {
                world.planets().for_each(|it| chosen.add(it.ships_in(set), faction, &mut tallies))
            }
            Choice::Fleet(key) if let Some(fleet) = world.fleet(*key) => {
                chosen.add(fleet.ships(), faction, &mut tallies)
            }
            Choice::Nothing | Choice::Fleet(_) => {}
        }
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

    /// Adds ships to the selection. `ships` must be grouped by planet.
    fn add<'a>(
        &mut self,
        ships: impl Iterator<Item = ShipView<'a>>,
        faction: Option<FactionKey>,
        tallies: &mut Vec<Option<Tally<'a>>>,
    ) {
        ships.filter(|ship| Some(ship.faction()) == faction).for_each(|ship| {
            let (planet, key, model) = (ship.planet().key(), ship.key(), ship.model());
            match self.parts.last_mut().filter(|part| part.planet == planet) {
                Some(part) => part.ships.push(key),
                None => self.parts.push(Part { planet, ships: vec![key] }),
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

    /// Whether a command's selection includes some of these ships.
    pub(super) fn overlaps(&self, selection: &Selection) -> bool {
        match selection {
            Selection::Ships(planet, set) => self.at(*planet).iter().any(|&key| set.contains(key)),
            Selection::Fleet(key) => self.choice == Choice::Fleet(*key),
            _ => false,
        }
    }

    /// The selections to put in commands, each with the ships that it covers.
    pub(super) fn selections(&self) -> Vec<(Selection, Vec<Part>)> {
        match self.choice {
            Choice::Fleet(fleet) if !self.is_empty() => {
                vec![(Selection::Fleet(fleet), self.parts.clone())]
            }
            _ => self.parts.iter().map(|part| (part.selection(), vec![part.clone()])).collect(),
        }
    }
}

impl Part {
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
