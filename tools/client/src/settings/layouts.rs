//! Saved layouts of structures.

use egui::emath::Rot2;
use egui::{Pos2, Rect, vec2};
use phalanx_engine::Refusal;
use phalanx_sim::limits::{MAX_COORDINATE, MAX_SITES};
use phalanx_sim::{Site, within};
use serde::{Deserialize, Serialize};

use crate::units::exact;

/// Structures, and where they stand in relation to each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Layout(Vec<Structure>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Structure {
    ship: String,
    /// Its offset from the layout's centre.
    at: [i32; 2],
}

impl Layout {
    /// Makes a layout from the type and the position of each structure.
    pub(crate) fn new(structures: &[(&str, Pos2)]) -> Self {
        let bounds = structures.iter().fold(Rect::NOTHING, |all, it| all | Rect::from_pos(it.1));
        let centre = bounds.center().round();
        let structure = |&(ship, at): &(&str, Pos2)| {
            let offset = (at - centre).round();
            Structure { ship: ship.into(), at: [offset.x as i32, offset.y as i32] }
        };
        Self(structures.iter().map(structure).collect())
    }

    pub(crate) fn check(&self) -> Result<(), Refusal> {
        within("the number of structures", self.0.len(), 1..=MAX_SITES as usize)?;
        let most = 2 * MAX_COORDINATE.trunc();
        let mut coordinates = self.0.iter().flat_map(|it| it.at);
        coordinates.try_for_each(|value| within("a coordinate", value, -most..=most))
    }

    /// The type of each structure.
    pub(crate) fn ships(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|it| it.ship.as_str())
    }

    /// The layout's sites about `centre`, turned by `angle` radians.
    pub(crate) fn sites(&self, centre: Pos2, angle: f32) -> Vec<Site> {
        let site = |Structure { ship, at: [x, y] }: &Structure| {
            let offset = Rot2::from_angle(angle) * vec2(*x as f32, *y as f32);
            Site::new(ship, exact(centre.round() + offset))
        };
        self.0.iter().map(site).collect()
    }
}
