//! Converts arguments and results between script values and Rust types.

use std::sync::Arc;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{FactionKey, FleetKey, Order, PlanetKey, ShipView};
use phalanx_text::{advise, quote};
use rhai::{Array, Dynamic, Map};

use super::meter::ErrorMessage;
use super::thing::{Ship, Thing, describe_type};

/// The result of a native function.
pub(super) type Outcome = Result<Dynamic, ErrorMessage>;

/// The most that a length or an amount of hull can be.
const MAX_LENGTH: i64 = 500_000;

/// The arguments of one call.
pub(super) struct Args<'a, 'b> {
    pub(super) names: &'a [&'static str],
    pub(super) values: &'a mut [&'b mut Dynamic],
}

/// An argument that is a map of optional named values.
pub(super) struct Options(Map);

impl Args<'_, '_> {
    pub(super) fn get<T: FromScript>(&self, place: usize) -> Result<T, ErrorMessage> {
        T::convert(self.names[place], self.values.get(place).map_or(&Dynamic::UNIT, |it| it))
    }

    pub(super) fn options(&self, place: usize, known: &[&str]) -> Result<Options, ErrorMessage> {
        Options::new(self.get::<Option<Map>>(place)?.unwrap_or_default(), known)
    }
}

impl Options {
    pub(super) fn new(map: Map, known: &[&str]) -> Result<Self, ErrorMessage> {
        match map.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err(unknown("key", key, known.iter().copied())),
            None => Ok(Self(map)),
        }
    }

    pub(super) fn get<T: FromScript>(&self, key: &str) -> Result<Option<T>, ErrorMessage> {
        self.0.get(key).map(|value| T::convert(key, value)).transpose()
    }
}

pub(super) fn unknown<'a>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> ErrorMessage {
    format!("unknown {what} {}. {}", quote(name), advise(name, known))
}

pub(super) trait FromScript: Sized {
    const WANTED: &'static str;

    fn from_script(value: &Dynamic) -> Option<Self>;

    fn convert(name: &str, value: &Dynamic) -> Result<Self, ErrorMessage> {
        Self::from_script(value).ok_or_else(|| {
            let given =
                value.as_int().map_or(describe_type(value).into(), |number| number.to_string());
            format!("`{name}` must be {}, and is {given}", Self::WANTED)
        })
    }
}

macro_rules! from_script {
    ($($type:ty, $wanted:literal, |$value:ident| $convert:expr;)*) => {$(
        impl FromScript for $type {
            const WANTED: &'static str = $wanted;

            fn from_script($value: &Dynamic) -> Option<Self> {
                $convert
            }
        }
    )*};
}

macro_rules! held {
    ($value:ident, $variant:ident) => {
        match *$value.read_lock::<Thing>()? {
            Thing::$variant(inner) => Some(inner),
            _ => None,
        }
    };
}

from_script! {
    Dynamic, "a value", |value| Some(value.clone());
    bool, "true or false", |value| value.as_bool().ok();
    i64, "a number", |value| value.as_int().ok();
    i32, "a number within ±2147483647", |value| value.as_int().ok()?.try_into().ok();
    u32, "a number from 0 to 4294967295", |value| value.as_int().ok()?.try_into().ok();
    i16, "a number within ±32767", |value| value.as_int().ok()?.try_into().ok();
    u16, "a number from 0 to 65535", |value| value.as_int().ok()?.try_into().ok();
    Fx, "a number from 0 to 500000", |value| {
        value.as_int().ok().filter(|it| (0..=MAX_LENGTH).contains(it)).map(|it| Fx::int(it as i32))
    };
    String, "a text", |value| Some(value.as_immutable_string_ref().ok()?.to_string());
    Array, "a list", |value| Some(value.as_array_ref().ok()?.clone());
    Map, "a map", |value| Some(value.as_map_ref().ok()?.clone());
    PlanetKey, "a planet", |value| held!(value, Planet);
    FactionKey, "a faction", |value| held!(value, Faction);
    FleetKey, "a fleet", |value| held!(value, Fleet);
    Ship, "a ship", |value| held!(value, Ship);
    Vec2, "a point", |value| held!(value, Point);
    Order, "an order", |value| held!(value, Order);
    Vec<PlanetKey>, "a planet or a list of planets", |value| one_or_list(value);
    Vec<Order>, "an order or a list of orders", |value| one_or_list(value);
    Arc<[Ship]>, "a ship, a group or a list of ships", |value| {
        match value.read_lock::<Thing>().as_deref() {
            Some(Thing::Group(ships)) => Some(ships.clone()),
            _ => one_or_list(value).map(Arc::from),
        }
    };
}

fn one_or_list<T: FromScript>(value: &Dynamic) -> Option<Vec<T>> {
    match value.as_array_ref() {
        Ok(list) => list.iter().map(T::from_script).collect(),
        Err(_) => Some(vec![T::from_script(value)?]),
    }
}

impl<T: FromScript> FromScript for Option<T> {
    const WANTED: &'static str = T::WANTED;

    fn from_script(value: &Dynamic) -> Option<Self> {
        if value.is_unit() { Some(None) } else { T::from_script(value).map(Some) }
    }
}

pub(super) trait ToScript {
    fn to_script(self) -> Dynamic;
}

/// Converts a Rust value into a native function's successful result.
pub(super) fn give(value: impl ToScript) -> Outcome {
    Ok(value.to_script())
}

macro_rules! to_script {
    ($($($type:ty),+ => |$value:ident| $convert:expr;)*) => {$($(
        impl ToScript for $type {
            fn to_script(self) -> Dynamic {
                let $value = self;
                $convert.into()
            }
        }
    )+)*};
}

to_script! {
    Dynamic, Thing, (), bool, i64, String, &str => |value| value;
    u16, u32, i32 => |value| i64::from(value);
    u64, usize => |value| i64::try_from(value).unwrap_or(i64::MAX);
    Fx => |value| i64::from(value.trunc());
    PlanetKey => |value| Thing::Planet(value);
    FactionKey => |value| Thing::Faction(value);
    FleetKey => |value| Thing::Fleet(value);
    Vec2 => |value| Thing::Point(value);
    Order => |value| Thing::Order(value);
    Ship => |value| Thing::Ship(value);
    ShipView<'_> => |value| Thing::Ship(value.into());
    Arc<[Ship]> => |value| Thing::Group(value);
}

impl<T: ToScript> ToScript for Option<T> {
    fn to_script(self) -> Dynamic {
        self.map_or(Dynamic::UNIT, T::to_script)
    }
}

impl<T: ToScript> ToScript for Vec<T> {
    fn to_script(self) -> Dynamic {
        Dynamic::from_array(self.into_iter().map(T::to_script).collect())
    }
}

impl<const N: usize> ToScript for [(&str, Dynamic); N] {
    fn to_script(self) -> Dynamic {
        Dynamic::from_map(self.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}
