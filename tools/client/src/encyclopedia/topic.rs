//! What the encyclopedia has articles on.

use std::collections::BTreeSet;

use egui::Context;
use phalanx_sim::{Resource, Rules, ShipType};

use super::concepts::CONCEPTS;
use super::{Source, settings};
use crate::assets;

pub(super) const ENERGY: &str = "energy";

/// Each holds the name that the rules use, or a concept's title in English.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Concept(&'static str),
    Ship(String),
    Upgrade(String),
    Ability(String),
    Hack(String),
    Resource(String),
    Modifier(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Category {
    Concepts,
    Ships,
    Structures,
    Upgrades,
    Abilities,
    Hacks,
    Resources,
    Modifiers,
}

impl Category {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Concepts => tr!("Concepts"),
            Self::Ships => tr!("Ships"),
            Self::Structures => tr!("Structures"),
            Self::Upgrades => tr!("Upgrades"),
            Self::Abilities => tr!("Abilities"),
            Self::Hacks => tr!("Hacks"),
            Self::Resources => tr!("Resources"),
            Self::Modifiers => tr!("Modifiers"),
        }
    }
}

impl Topic {
    /// Every topic, by category, and within one in the order of the rules.
    pub(super) fn all(source: &Source<'_>) -> Vec<(Category, Self)> {
        let rules = source.rules;
        let specs = rules.ship_types.iter().flat_map(|it| &it.behaviour_specs);
        let abilities =
            BTreeSet::from_iter(specs.filter_map(|it| Some(&it.ability.as_ref()?.name)));
        let resources = [Resource::METAL, ENERGY, Resource::SCIENCE].into_iter();
        let resources = resources.chain(source.resources.iter().map(|it| &*it.name));
        let mut all =
            Vec::from_iter(CONCEPTS.iter().map(|it| (Category::Concepts, Self::Concept(it.title))));
        all.extend(rules.ship_types.iter().map(|it| (category_of(it), Self::ship(it))));
        all.extend(
            rules.upgrades.iter().map(|it| (Category::Upgrades, Self::Upgrade(it.name.clone()))),
        );
        all.extend(
            abilities.into_iter().map(|it| (Category::Abilities, Self::Ability(it.clone()))),
        );
        all.extend(
            settings::hacks(rules).into_iter().map(|(name, _)| (Category::Hacks, Self::Hack(name))),
        );
        all.extend(resources.map(|it| (Category::Resources, Self::Resource(it.into()))));
        all.extend(
            rules.modifiers.iter().map(|it| (Category::Modifiers, Self::Modifier(it.name.clone()))),
        );
        all.sort_by_key(|(category, _)| *category);
        all
    }

    pub(super) fn ship(ship_type: &ShipType) -> Self {
        Self::Ship(ship_type.name.clone())
    }

    pub(super) fn title(&self, ctx: &Context) -> String {
        match self {
            Self::Concept(title) => tr!(*title).into(),
            Self::Ship(name)
            | Self::Upgrade(name)
            | Self::Ability(name)
            | Self::Hack(name)
            | Self::Resource(name)
            | Self::Modifier(name) => assets::title(ctx, name),
        }
    }

    /// Whether two sets of rules define this differently, or only one defines it.
    pub(super) fn differs(&self, rules: [&Rules; 2]) -> bool {
        fn differ<'a, T: PartialEq>([a, b]: [&'a Rules; 2], of: impl Fn(&'a Rules) -> T) -> bool {
            of(a) != of(b)
        }
        match self {
            Self::Concept(_) => false,
            Self::Ship(name) => differ(rules, |it| it.ship_type(name)),
            Self::Upgrade(name) => differ(rules, |it| it.upgrade(name).ok()),
            Self::Ability(name) => {
                differ(rules, |it| Vec::from_iter(super::abilities::users(it, name).map(|it| it.1)))
            }
            Self::Hack(name) => differ(rules, |it| settings::hacks(it).remove(name)),
            Self::Resource(name) => differ(rules, |it| it.resource(name).ok()),
            Self::Modifier(name) => differ(rules, |it| it.modifier(name).ok().map(|it| it.1)),
        }
    }
}

fn category_of(ship_type: &ShipType) -> Category {
    if ship_type.speed.bits() == 0 { Category::Structures } else { Category::Ships }
}
