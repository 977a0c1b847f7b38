//! The galaxy map.

mod drawing;
mod knowledge;

use egui::{PointerButton, Pos2, Rect, Ui, vec2};
#[cfg(test)]
pub(super) use knowledge::Sight;
use phalanx_sim::{Order, PlanetKey, Target, TargetKind, World};
use phalanx_space_war::Preview;

use super::mouse::{self, Gesture};
use super::orders::Aim;
use super::queue::Queueing;
use super::{Camera, Cx, Play, hud};
use crate::gpu::Picture;
use crate::units::float;

#[derive(Default)]
pub(super) struct Galaxy {
    pub(super) is_open: bool,
    /// The map's camera. It is `None` until the map is first opened.
    pub(super) camera: Option<Camera>,
    /// Each planet's place on the map, in key order.
    places: Vec<(PlanetKey, Pos2)>,
    /// The usual distance between neighbours.
    spacing: f32,
}

impl Galaxy {
    /// Lays out the map, and returns its camera and bounds. Planets never move, so positions are
    /// recomputed only when the number of planets changes.
    fn lay_out(&mut self, world: &World, screen: Rect) -> (Camera, Rect) {
        if self.places.len() != world.planets().len() {
            let places = Preview::places(world).into_iter().map(float);
            self.places = world.planets().map(|it| it.key()).zip(places).collect();
        }
        let bounds =
            self.places.iter().fold(Rect::NOTHING, |bounds, it| bounds.union(Rect::from_pos(it.1)));
        let area =
            (bounds.width() * bounds.height()).max(bounds.size().max_elem().powi(2) / 8.0).max(1e4);
        self.spacing = (area / self.places.len() as f32).sqrt();
        let bounds = bounds.expand(self.spacing * 0.3);
        let camera = self.camera.get_or_insert_with(|| {
            let room = Rect::from_min_max(
                screen.min + vec2(250.0, 60.0),
                screen.max - vec2(250.0, hud::BOTTOM_PANEL_HEIGHT + 25.0),
            );
            let fit = Camera::fitting(bounds, room);
            Camera { centre: fit.in_world(screen.center()), ..fit }
        });
        camera.rect = screen;
        (*camera, bounds.expand(self.spacing))
    }

    /// Where a planet is on the screen.
    pub(super) fn on_screen(&self, planet: PlanetKey) -> Option<Pos2> {
        let place = self.places.binary_search_by_key(&planet, |it| it.0).ok()?;
        Some(self.camera?.on_screen(self.places[place].1))
    }

    /// The radius that planets are drawn with.
    fn radius(&self) -> f32 {
        (self.spacing * self.camera.map_or(1.0, |it| it.zoom) * 0.13).clamp(2.0, 20.0)
    }

    fn planet_at(&self, at: Pos2) -> Option<PlanetKey> {
        let reach = (self.radius() + 9.0) / self.camera?.zoom;
        let near = self.places.iter().filter(|it| it.1.distance(at) < reach);
        near.min_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at))).map(|it| it.0)
    }
}

impl Play {
    pub(super) fn galaxy_view(&mut self, ui: &Ui, cx: &Cx<'_>) {
        let (pointer, (mut camera, bounds)) =
            (mouse::hover(ui), self.galaxy.lay_out(cx.world, self.camera.rect));
        camera.steer(ui, pointer, cx.settings, bounds, 400.0 / self.galaxy.spacing);
        self.galaxy.camera = Some(camera);
        for gesture in self.mouse.gestures(ui, &camera) {
            self.handle_map_gesture(cx.world, gesture);
        }
        Picture { centre: camera.centre * camera.zoom * 4.0, ..Picture::default() }
            .paint(ui, camera.rect);
        let hovered =
            pointer.and_then(|at| cx.world.planet(self.galaxy.planet_at(camera.in_world(at))?));
        self.draw_galaxy(ui, cx.world, hovered);
    }

    fn handle_map_gesture(&mut self, world: &World, gesture: Gesture) {
        let Gesture { button, at, modifiers, .. } = gesture;
        let (aim, queue) = (self.aim.take(), Queueing::of(modifiers));
        let Some(planet) = self.galaxy.planet_at(at) else { return };
        let travel =
            if modifiers.command { Order::TravelSafely(planet) } else { Order::Travel(planet) };
        match (button, aim) {
            (PointerButton::Secondary, None) => self.order(world, None, &[travel], queue),
            (PointerButton::Primary, Some(Aim::AttackMove | Aim::March)) => {
                self.order(world, None, &[travel, Order::Sweep], queue);
            }
            (PointerButton::Primary, Some(Aim::Gather)) => {
                self.order(world, None, &[Order::Gather(planet)], queue);
            }
            (PointerButton::Primary, Some(aim @ (Aim::Ping | Aim::RallyPoint(_)))) => {
                self.look_at(planet, None);
                self.fire(world, aim, Pos2::ZERO, Queueing::Replace);
                self.galaxy.is_open = true;
            }
            (PointerButton::Primary, Some(Aim::Choice(choice, label)))
                if choice.button.target == Some(TargetKind::Planet) =>
            {
                self.make_choice(world, &choice, Some(Target::Planet(planet)));
                self.aim = Some(Aim::Choice(choice, label)).filter(|_| modifiers.shift);
            }
            (PointerButton::Primary, Some(Aim::Inspect)) => self.overlay.inspect_planet(planet),
            // An aim that needs a point at the planet stays active after switching to it.
            (PointerButton::Primary, aim) => {
                self.look_at(planet, None);
                self.aim = aim;
            }
            _ => {}
        }
    }
}
