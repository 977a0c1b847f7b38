//! Stored state by field name, for an inspector. The names may change between releases.

use phalanx_engine::state::Value;

use super::Planet;
use crate::{FactionView, FleetView, PlanetView, ShipView};

impl ShipView<'_> {
    /// The ship's stored fields, including those that factions and behaviours have set on it.
    pub fn fields(self) -> Value {
        self.table.fields(self.row)
    }
}

impl PlanetView<'_> {
    /// The planet's stored fields, except its ships and shots.
    pub fn fields(self) -> Value {
        let bare =
            Planet { ships: Default::default(), shots: Default::default(), ..self.planet.clone() };
        let Value::Record(mut fields) = Value::of(&bare) else { unreachable!("it is a struct") };
        fields.retain(|(_, value)| !matches!(value, Value::Table(_)));
        Value::Record(fields)
    }
}

impl FactionView<'_> {
    /// The faction's stored fields, including its kind's settings and data.
    pub fn fields(self) -> Value {
        Value::of(self.state)
    }
}

impl FleetView<'_> {
    /// The fleet's stored fields.
    pub fn fields(self) -> Value {
        Value::of(self.fleet)
    }
}
