//! Things by field name, as they are stored, for an inspector. The names may change between releases.

use phalanx_engine::state::Value;

use super::Planet;
use crate::{FactionView, FleetView, PlanetView, ShipView};

impl ShipView<'_> {
    /// All that is stored of it, with what factions and behaviours have set on it.
    pub fn fields(self) -> Value {
        self.at.planet.ships.fields(self.row)
    }
}

impl PlanetView<'_> {
    /// All that is stored of it, but for its ships and shots.
    pub fn fields(self) -> Value {
        let bare =
            Planet { ships: Default::default(), shots: Default::default(), ..self.planet.clone() };
        let Value::Record(mut fields) = Value::of(&bare) else { unreachable!("it is a struct") };
        fields.retain(|(_, value)| !matches!(value, Value::Table(_)));
        Value::Record(fields)
    }
}

impl FactionView<'_> {
    /// All that is stored of it, with its kind's settings and data.
    pub fn fields(self) -> Value {
        Value::of(self.state)
    }
}

impl FleetView<'_> {
    /// All that is stored of it.
    pub fn fields(self) -> Value {
        Value::of(self.fleet)
    }
}
