//! Game objects as script values. An entity is held by its key, and is looked up when it is used.

use std::fmt::Write;
use std::sync::Arc;

use phalanx_engine::Refusal;
use phalanx_engine::math::Vec2;
use phalanx_sim::{FactionKey, FleetKey, Order, PlanetKey, ShipKey, ShipView, World};
use rhai::Dynamic;

use super::meter::charge;
use super::store::Store;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Thing {
    Planet(PlanetKey),
    Faction(FactionKey),
    Fleet(FleetKey),
    Ship(Ship),
    /// Any number of ships. Copying a group costs no more than copying one ship.
    Group(Arc<[Ship]>),
    /// A ship type, by its index in the rules.
    Type(usize),
    Point(Vec2),
    Order(Order),
    Store(Store),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ship {
    pub(super) key: ShipKey,
    /// The planet to search first for the ship. It may be `NONE`.
    pub(super) seen_at: PlanetKey,
}

impl Ship {
    /// Looks up the ship at `seen_at` only, and fails if it is not there.
    pub(super) fn view(self, world: &World) -> Result<ShipView<'_>, Refusal> {
        let found = world.planet(self.seen_at).and_then(|planet| planet.ship(self.key));
        found.ok_or_else(|| Refusal::new(format!("{} is gone", self.key)))
    }
}

impl PartialEq for Ship {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl From<ShipView<'_>> for Ship {
    fn from(ship: ShipView<'_>) -> Self {
        Self { key: ship.key(), seen_at: ship.planet().key() }
    }
}

impl From<Thing> for Dynamic {
    fn from(thing: Thing) -> Self {
        Self::from(thing)
    }
}

/// Describes a value's type, for error messages.
pub(super) fn describe_type(value: &Dynamic) -> &'static str {
    match value.read_lock::<Thing>().as_deref() {
        Some(Thing::Planet(_)) => "a planet",
        Some(Thing::Faction(_)) => "a faction",
        Some(Thing::Fleet(_)) => "a fleet",
        Some(Thing::Ship(_)) => "a ship",
        Some(Thing::Group(_)) => "a group of ships",
        Some(Thing::Type(_)) => "a ship type",
        Some(Thing::Point(_)) => "a point",
        Some(Thing::Order(_)) => "an order",
        Some(Thing::Store(_)) => "a whole store of fields",
        None if value.is_unit() => "nothing, `()`",
        None if value.is_int() => "a number",
        None if value.is_bool() => "true or false",
        None if value.is_string() => "a text",
        None if value.is_char() => "a letter",
        None if value.is_array() => "a list",
        None if value.is_map() => "a map",
        None => "a range",
    }
}

pub(super) fn are_equal(a: &Dynamic, b: &Dynamic) -> bool {
    if let (Some(a), Some(b)) = (a.read_lock::<Thing>(), b.read_lock::<Thing>()) {
        match (&*a, &*b) {
            (Thing::Group(a), Thing::Group(b)) => {
                a.len() == b.len() && charge(a.len() / 8).is_ok() && a == b
            }
            (a, b) => a == b,
        }
    } else if let (Ok(a), Ok(b)) = (a.as_array_ref(), b.as_array_ref()) {
        a.len() == b.len() && a.iter().zip(&*b).all(|(a, b)| are_equal(a, b))
    } else if let (Ok(a), Ok(b)) = (a.as_map_ref(), b.as_map_ref()) {
        a.len() == b.len() && a.iter().zip(&*b).all(|(a, b)| a.0 == b.0 && are_equal(a.1, b.1))
    } else if let (Ok(a), Ok(b)) = (a.as_immutable_string_ref(), b.as_immutable_string_ref()) {
        *a == *b
    } else {
        let plain =
            |it: &Dynamic| (it.is_unit(), it.as_int().ok(), it.as_bool().ok(), it.as_char().ok());
        plain(a) == plain(b) && plain(a) != (false, None, None, None)
    }
}

/// Formats a value as text. Scripts can read the result, so it is part of the rules, and must not
/// depend on a library's wording.
pub(super) fn show(value: &Dynamic, world: Option<&World>, out: &mut String) {
    if let Some(thing) = value.read_lock::<Thing>() {
        out.push_str(&name_of(&thing, world).unwrap_or_else(|| describe_type(value).into()));
    } else if let Ok(list) = value.as_array_ref() {
        out.push('[');
        for (place, item) in list.iter().enumerate() {
            out.push_str(if place > 0 { ", " } else { "" });
            show(item, world, out);
        }
        out.push(']');
    } else if let Ok(map) = value.as_map_ref() {
        out.push_str("#{");
        for (place, (key, item)) in map.iter().enumerate() {
            out.extend([if place > 0 { ", " } else { "" }, key, ": "]);
            show(item, world, out);
        }
        out.push('}');
    } else if value.is_int() || value.is_bool() || value.is_string() || value.is_char() {
        write!(out, "{value}").expect("a string takes any text");
    } else {
        out.push_str(if value.is_unit() { "()" } else { describe_type(value) });
    }
}

fn name_of(thing: &Thing, world: Option<&World>) -> Option<String> {
    Some(match thing {
        Thing::Planet(key) => world?.planet(*key)?.name().into(),
        Thing::Faction(key) => world?.faction(*key)?.name().into(),
        Thing::Fleet(key) => world?.fleet(*key)?.name().into(),
        Thing::Type(place) => world?.rules().ship_types.get(*place)?.name.clone(),
        Thing::Ship(ship) => format!("ship {}", ship.key.number()),
        Thing::Group(ships) => format!("{} ships", ships.len()),
        Thing::Point(at) => format!("({}, {})", at.x.round(), at.y.round()),
        Thing::Order(_) | Thing::Store(_) => return None,
    })
}
