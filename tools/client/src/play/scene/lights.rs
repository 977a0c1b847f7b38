//! The sprites of shots, beams, forcefields and wormholes.

use egui::{Color32, Rect};
use phalanx_sim::{FactionKey, Gate, PlanetView, TICKS_PER_SECOND};

use super::tracks::Tracks;
use crate::gpu::{Glow, Sprite};
use crate::look::Palette;
use crate::units::{float, length};

/// If more than about this many shots are in view, only the shots at a subset of targets are drawn.
const MAX_SHOTS: usize = 3000;
const MAX_BEAMS: usize = 600;
const WORMHOLE: Color32 = Color32::from_rgb(140, 100, 255);

/// Builds the sprites of shots. Shots have no keys to match them between steps, so each is drawn
/// along the path that it will take next.
pub(super) fn shots(
    planet: PlanetView<'_>,
    viewer: Option<FactionKey>,
    palette: &Palette,
    view: Rect,
    is_paused: bool,
) -> Vec<Sprite> {
    let near = view.expand(view.width() / 4.0);
    let in_view = || planet.shots().filter(|shot| near.contains(float(shot.position())));
    let skipped = in_view().count().div_ceil(MAX_SHOTS).next_power_of_two() as u32 - 1;
    let sprites =
        in_view().filter(|shot| shot.target().number() & skipped == 0).filter_map(|shot| {
            let (from, weapon) = (float(shot.position()), shot.fired_by().weapon.as_ref()?);
            // A shot would point at a target that has cloaked since it was fired.
            let target = planet.ship(shot.target());
            let target = target.filter(|it| viewer.is_none_or(|own| !it.is_hidden_from(own)))?;
            let gap = float(target.position()) - from;
            let stride =
                if is_paused { 0.0 } else { length(weapon.shot_speed) / TICKS_PER_SECOND as f32 };
            let to = from + gap.normalized() * stride.min(gap.length());
            let radius = (1.6 + 0.25 * length(weapon.damage).sqrt()).min(9.0);
            let facing = [Sprite::pack_facing(gap.normalized()); 2];
            Some(Sprite {
                facing,
                ..Sprite::glow(Glow::Shot, from, to, radius, palette.of(shot.faction()))
            })
        });
    sprites.collect()
}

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

pub(super) fn beams(
    planet: PlanetView<'_>,
    tracks: &Tracks,
    phase: f32,
) -> impl Iterator<Item = Sprite> {
    planet.holds().iter().take(MAX_BEAMS).filter_map(move |hold| {
        let (by, held) = (tracks.sprite_of(hold.by)?, tracks.sprite_of(hold.ship)?);
        let (from, to) = (by.at(phase).into(), held.at(phase).into());
        Some(Sprite { from, to, shape: Glow::Beam as u16, radius: held.radius, ..*by })
    })
}
