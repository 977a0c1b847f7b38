//! A ship type, an upgrade or a kit, as the files so far have left it.

use super::value::{Origin, Value};
use crate::content::tags::Traits;

/// A kind of table that can be patched.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind {
    /// Its key in a file.
    pub(super) key: &'static str,
    /// The word that messages use for it.
    pub(super) what: &'static str,
}

pub(super) const SHIP_TYPE: Kind = Kind { key: "ship_type", what: "ship type" };
pub(super) const UPGRADE: Kind = Kind { key: "upgrade", what: "upgrade" };
pub(super) const KINDS: [Kind; 3] = [SHIP_TYPE, UPGRADE, Kind { key: "kit", what: "kit" }];

pub(super) struct Definition<'a> {
    pub(super) table: Value<'a>,
    /// The last file that defined it, or patched it by name.
    pub(super) file: usize,
    /// The `name` or `tags` of the last patch, where an error in the whole definition is reported.
    pub(super) patched_at: Option<Origin>,
    /// What patches have asked to remove from it. A patch by tag does not add those items, so that
    /// a removal holds in any load order.
    pub(super) removals: Vec<Removal<'a>>,
}

pub(super) struct Removal<'a> {
    /// The dotted path of the list.
    pub(super) path: String,
    pub(super) item: Value<'a>,
    pub(super) patch: Origin,
}

impl<'a> Definition<'a> {
    pub(super) fn new(table: Value<'a>) -> Self {
        Self { file: table.origin.file, table, patched_at: None, removals: Vec::new() }
    }

    /// Returns its declared tags, and those that follow from a ship type's other keys.
    pub(super) fn tags(&self, kind: Kind) -> Vec<String> {
        let get = |key| self.table.get(key);
        let is_set = |key| get(key).and_then(Value::flag) == Some(true);
        let traits = Traits {
            is_armed: get("weapon").is_some(),
            is_mobile: get("speed").and_then(Value::number).is_some_and(|speed| speed > 0.0),
            is_flagship: get("flagship").is_some(),
            is_buildable: get("blueprint").is_some(),
            is_station: is_set("station"),
            is_builder: is_set("builder"),
            is_vital: is_set("vital"),
        };
        let declared = get("tags").map_or(&[][..], Value::items).iter().filter_map(Value::text);
        let mut tags = Vec::from_iter(declared.map(String::from));
        tags.extend(traits.tags().filter(|_| kind == SHIP_TYPE).map(String::from));
        tags
    }
}
