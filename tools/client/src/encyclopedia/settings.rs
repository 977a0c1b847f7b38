//! Reads the settings of behaviours and of kinds of faction, whose Rust types are private.

use phalanx_engine::state::Dynamic;
use phalanx_sim::Rules;
use serde_json::{Map, Value};

/// Settings that cannot be read give `Null`, in which every key is missing.
pub(super) fn read(settings: &Dynamic) -> Value {
    settings.value().ok().and_then(|it| serde_json::to_value(it).ok()).unwrap_or_default()
}

/// The number under `key`, or zero.
pub(super) fn number(settings: &Value, key: &str) -> f32 {
    settings[key].as_f64().unwrap_or(0.0) as f32
}

/// The dominion's hacks, by name.
pub(super) fn hacks(rules: &Rules) -> Map<String, Value> {
    entries(&of_kind(rules, "dominion")["hacks"]["offered"])
}

/// The name of the resource that hacks cost.
pub(super) fn hack_resource(rules: &Rules) -> String {
    of_kind(rules, "dominion")["hacks"]["resource"].as_str().unwrap_or_default().into()
}

/// What each type of relic gives, by the name of that type.
pub(super) fn prizes(rules: &Rules) -> Map<String, Value> {
    entries(&of_kind(rules, "relics")["prizes"])
}

fn of_kind(rules: &Rules, kind: &str) -> Value {
    rules.settings.get(kind).map(read).unwrap_or_default()
}

/// The entries of a record, or of a map, which is serialized as a list of pairs.
pub(super) fn entries(value: &Value) -> Map<String, Value> {
    let pairs = value.as_array().into_iter().flatten();
    let pairs = pairs.filter_map(|pair| Some((pair[0].as_str()?.to_owned(), pair[1].clone())));
    value.as_object().cloned().unwrap_or_else(|| pairs.collect())
}
