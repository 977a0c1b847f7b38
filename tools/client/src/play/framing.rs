//! Points the camera at what matters when the player arrives at a planet.

use egui::{Pos2, Rect};
use phalanx_sim::{PlanetKey, ShipView};

use super::{Camera, Play};
use crate::units::float;

/// The zoom at which a planet is first seen, unless its ships need more room.
pub(super) const USUAL_ZOOM: f32 = 0.6;
/// The nearest that a fight is framed.
const FIGHT_ZOOM: f32 = 0.9;
/// The space that is left round the ships, in world units.
const MARGIN: f32 = 110.0;
/// A ship that is this near to the firing is part of the fight.
const NEARBY: f32 = 450.0;
/// The most ships that are examined to find a fight.
const MAX_SAMPLE: usize = 2048;
/// One in this many fighters at each edge is left out, so that a straggler does not shrink the rest.
const STRAGGLERS: usize = 40;
/// The height that is kept free for the panel of the battle, in points.
const BATTLE_PANEL_HEIGHT: f32 = 110.0;
/// For how long after an arrival a stream is still sending the planet's ships.
const STREAM_SECONDS: f64 = 1.5;

/// How the camera was last framed, and when the player arrived.
#[derive(Clone, Copy)]
pub(super) struct Framing {
    view: (PlanetKey, Pos2, f32),
    since: f64,
}

impl Play {
    /// Frames the fight at the planet in view, or else all of its ships.
    pub(super) fn frame_ships(&mut self) {
        if !self.frame_fight() {
            let ships = self.scene.sprites().iter().map(|sprite| Pos2::from(sprite.to));
            let bounds = ships.fold(Rect::NOTHING, |bounds, at| bounds.union(Rect::from_pos(at)));
            let bounds = if bounds.is_finite() { bounds } else { self.scene.bounds() };
            self.frame(bounds, self.hud.regions.middle(self.camera.rect), USUAL_ZOOM);
        }
    }

    /// Frames the ships that are firing and their targets. Returns whether there are any.
    pub(super) fn frame_fight(&mut self) -> bool {
        let Some(bounds) = self.fight_bounds() else { return false };
        let mut room = self.hud.regions.middle(self.camera.rect);
        room.min.y += BATTLE_PANEL_HEIGHT.min(room.height() / 4.0);
        self.frame(bounds, room, FIGHT_ZOOM);
        true
    }

    /// A stream sends a planet's ships only after the camera has arrived. Frames them as they come,
    /// unless the player has moved the camera.
    pub(super) fn frame_streamed_ships(&mut self) {
        let view = (self.planet, self.camera.centre, self.camera.zoom);
        let is_due = |it: &Framing| it.view == view && self.now < it.since + STREAM_SECONDS;
        if let Some(Framing { since, .. }) =
            self.framing.filter(is_due).filter(|_| self.reported.is_some())
        {
            self.frame_ships();
            self.framing.iter_mut().for_each(|it| it.since = since);
        }
    }

    fn fight_bounds(&self) -> Option<Rect> {
        let planet = self.snapshot.world().planet(self.planet).filter(|&it| self.sees(it))?;
        let is_seen = |ship: &ShipView<'_>| self.viewer.is_none_or(|own| !ship.is_hidden_from(own));
        let firing = || planet.ships().filter(|ship| ship.target().is_some());
        let sample = firing().step_by(firing().count() / MAX_SAMPLE + 1);
        let pairs = sample.filter_map(|ship| Some([ship, planet.ship(ship.target()?)?]));
        let fighters = pairs.filter(|pair| pair.iter().all(is_seen)).flatten();
        let shots = planet.shots().step_by(planet.shots().len() / MAX_SAMPLE + 1);
        let victims = shots.filter_map(|shot| planet.ship(shot.target())).filter(is_seen);
        let places = Vec::from_iter(fighters.chain(victims).map(|it| float(it.position())));
        let [x, y] = [0, 1].map(|axis| {
            let mut values = Vec::from_iter(places.iter().map(|at| at[axis]));
            values.sort_by(f32::total_cmp);
            let skipped = values.len() / STRAGGLERS;
            Some(*values.get(skipped)?..=values[values.len() - 1 - skipped])
        });
        // A ship that is reloading or closing in has no target, so those nearby are included.
        let core = Rect::from_x_y_ranges(x?, y?);
        let (near, sprites) = (core.expand(NEARBY), self.scene.sprites());
        let sample = sprites.iter().step_by(sprites.len() / MAX_SAMPLE + 1);
        let nearby = sample.map(|sprite| Pos2::from(sprite.to)).filter(|&at| near.contains(at));
        Some(nearby.fold(core, |bounds, at| bounds.union(Rect::from_pos(at))))
    }

    /// Fits `bounds` into `room`, which is a part of the screen.
    fn frame(&mut self, bounds: Rect, room: Rect, nearest: f32) {
        let screen = self.camera.rect;
        let room = if room.size().min_elem() > 100.0 { room } else { screen };
        let zoom = Camera::fitting(bounds.expand(MARGIN), room).zoom.min(nearest);
        let centre = bounds.center() + (screen.center() - room.center()) / zoom;
        (self.camera.centre, self.camera.zoom) = (centre, zoom);
        self.framing = Some(Framing { view: (self.planet, centre, zoom), since: self.now });
    }
}
