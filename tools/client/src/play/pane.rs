//! Draws a planet with no controls, as one half of a comparison.

use egui::{Rect, Ui};
use phalanx_sim::{PlanetKey, ShipKey};

use super::{Camera, Play, battle, mouse};
use crate::Settings;
use crate::look::WARNING;
use crate::units::{float, length};

impl Play {
    /// Points the camera at a ship if this state has it, or else at all of the planet's ships.
    /// Returns whether it has the ship.
    pub(crate) fn visit(&mut self, planet: PlanetKey, ship: Option<ShipKey>, rect: Rect) -> bool {
        self.camera.rect = rect;
        self.look_at(planet, None);
        let at = ship.and_then(|ship| self.scene.place_of(ship, self.now));
        at.inspect(|&at| self.look_at(planet, Some(at))).is_some()
    }

    /// Lets the pointer and the keys move the camera.
    pub(crate) fn steer(&mut self, ui: &Ui, settings: &Settings, rect: Rect) {
        self.camera.rect = rect;
        let pointer = mouse::hover(ui).filter(|&at| rect.contains(at));
        let settings = Settings { edge_pan: false, ..settings.clone() };
        self.camera.steer(ui, pointer, &settings, self.scene.bounds(), battle::NEAREST_ZOOM);
    }

    pub(crate) fn camera(&self) -> Camera {
        self.camera
    }

    pub(crate) fn set_camera(&mut self, camera: Camera) {
        self.camera = camera;
    }

    /// Draws the planet as `camera` sees it, with a ring round each of the `marked` ships.
    pub(crate) fn draw_pane(&mut self, ui: &Ui, camera: Camera, marked: &[ShipKey]) {
        self.camera = camera;
        let snapshot = self.snapshot.clone();
        self.icons.follow(ui, snapshot.world().rules());
        let Some(planet) = snapshot.world().planet(self.planet) else { return };
        self.scene.picture(planet, &camera, &self.icons.atlas, self.now).paint(ui, camera.rect);
        let painter = ui.painter().with_clip_rect(camera.rect);
        for ship in marked.iter().filter_map(|&key| planet.ship(key)) {
            let at = camera.on_screen(float(ship.position()));
            let radius = 1.5 * length(ship.ship_type().radius) * camera.zoom;
            painter.circle_stroke(at, radius + 8.0, (2.0, WARNING));
        }
    }
}
