//! Shows arbitrary data as a collapsible tree.

use egui::{CollapsingHeader, RichText, Ui};
use serde_json::Value;

/// The most children that one node shows.
const MAX_CHILDREN: usize = 200;
/// A value whose text is at most this long is shown on one line.
const MAX_LINE: usize = 44;

/// Shows the children of `value`.
pub(super) fn show(ui: &mut Ui, value: &Value) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, it)| (name.clone(), it)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(place, it)| (place.to_string(), it)).collect()
        }
        leaf => return drop(ui.monospace(leaf.to_string())),
    };
    for (name, child) in children.iter().take(MAX_CHILDREN) {
        let text = child.to_string();
        if text.len() <= MAX_LINE || child.is_string() {
            ui.monospace(format!("{name}: {text}"));
        } else {
            CollapsingHeader::new(RichText::new(name).monospace()).show(ui, |ui| show(ui, child));
        }
    }
    if children.len() > MAX_CHILDREN {
        ui.weak(tr!("and {count} more", count = children.len() - MAX_CHILDREN));
    }
}

/// Converts a planner's CBOR memory to JSON. Map keys that JSON does not allow become strings.
pub(super) fn from_cbor(value: &ciborium::Value) -> Value {
    let text = |key| match from_cbor(key) {
        Value::String(text) => text,
        other => other.to_string(),
    };
    match value {
        ciborium::Value::Map(entries) => {
            entries.iter().map(|(key, it)| (text(key), from_cbor(it))).collect()
        }
        ciborium::Value::Array(items) => items.iter().map(from_cbor).collect(),
        leaf => serde_json::to_value(leaf).unwrap_or_default(),
    }
}
