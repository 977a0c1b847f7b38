//! A ship type's tags.

use std::collections::BTreeSet;

use phalanx_engine::math::Fx;
use phalanx_sim::limits::MAX_TAGS;
use phalanx_text::Source;

use crate::LoadError;
use crate::names::ReadNames;
use crate::tables::ShipTypeTable;

/// The facts about a ship type that give it tags without its file declaring them.
pub(crate) struct Traits {
    pub(crate) is_armed: bool,
    pub(crate) is_mobile: bool,
    pub(crate) is_flagship: bool,
    pub(crate) is_buildable: bool,
    pub(crate) is_station: bool,
    pub(crate) is_builder: bool,
    pub(crate) is_vital: bool,
}

impl Traits {
    pub(crate) fn tags(&self) -> impl Iterator<Item = &'static str> {
        let all = [
            ("armed", self.is_armed),
            ("unarmed", !self.is_armed),
            ("mobile", self.is_mobile),
            ("structure", !self.is_mobile),
            ("flagship", self.is_flagship),
            ("buildable", self.is_buildable),
            ("station", self.is_station),
            ("builder", self.is_builder),
            ("vital", self.is_vital),
        ];
        all.into_iter().filter_map(|(tag, holds)| holds.then_some(tag))
    }
}

/// Returns the declared and the derived tags of a type with this `speed`, in alphabetical order.
pub(super) fn load(
    source: &Source,
    table: &ShipTypeTable,
    speed: Fx,
) -> Result<Vec<String>, LoadError> {
    let traits = Traits {
        is_armed: table.weapon.is_some(),
        is_mobile: speed > Fx::ZERO,
        is_flagship: table.flagship.is_some(),
        is_buildable: table.blueprint.is_some(),
        is_station: table.station,
        is_builder: table.builder,
        is_vital: table.vital,
    };
    let mut tags = BTreeSet::from_iter(traits.tags().map(String::from));
    for tag in &table.tags {
        tags.insert(source.name(tag)?);
        source.check_total(tag.span(), "tags", tags.len() as u64, MAX_TAGS)?;
    }
    Ok(tags.into_iter().collect())
}
