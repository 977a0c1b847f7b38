//! The sprites of tractor beams, forcefields and wormholes.

use egui::Color32;
use phalanx_sim::{Gate, PlanetView};

use super::tracks::Tracks;
use crate::gpu::{Glow, Sprite};
use crate::units::{float, length};

const MAX_TRACTORS: usize = 200;
/// Below this zoom, tractor beams would only blur the fire, and are not drawn.
const MIN_ZOOM_FOR_TRACTORS: f32 = 0.1;
const WORMHOLE: Color32 = Color32::from_rgb(140, 100, 255);

/// Builds the sprites that are drawn beneath the ships: wormholes and active forcefields.
pub(super) fn beneath(planet: PlanetView<'_>, tracks: &Tracks) -> Vec<Sprite> {
    let radius = 1.7 * length(Gate::RADIUS);
    let gates = planet
        .gates()
        .iter()
        .map(|it| Sprite::glow(Glow::Wormhole, float(it.at), float(it.at), radius, WORMHOLE));
    let fields = tracks.shielded.iter().map(|&(row, radius)| {
        let ship = tracks.sprites[row];
        Sprite { shape: Glow::Forcefield as u16, radius, health: ship.shield, ..ship }
    });
    gates.chain(fields.filter(|field| field.health > 2)).collect()
}

/// Builds the sprites of the tractor beams in `area`.
pub(super) fn tractors(
    planet: PlanetView<'_>,
    tracks: &Tracks,
    area: egui::Rect,
    zoom: f32,
) -> impl Iterator<Item = Sprite> {
    let holds = if zoom < MIN_ZOOM_FOR_TRACTORS { &[] } else { planet.holds() };
    let beams = holds.iter().filter_map(move |hold| {
        let held = tracks.sprite_of(hold.ship).filter(|it| area.contains(it.to.into()))?;
        let by = tracks.sprite_of(hold.by)?;
        let mut beam = Sprite { shape: Glow::Tractor as u16, radius: held.radius, ..*by };
        beam.stretch(Some(by), held);
        Some(beam)
    });
    beams.take(MAX_TRACTORS)
}
