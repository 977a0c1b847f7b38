//! The galaxy map.

mod chart;
mod drawing;
mod knowledge;
mod labels;
mod legend;
mod odds;
mod placement;
mod symbols;
mod tooltip;

use egui::{Modifiers, PointerButton, Pos2, Rect, StrokeKind, Ui};
use phalanx_sim::{FleetKey, Order, PlanetKey, Target, TargetKind, World};
#[cfg(test)]
pub(super) use {knowledge::Sight, labels::Kind as LabelKind, odds::Verdict};

use super::choice::Choice;
use super::mouse::{self, Gesture};
use super::orders::Aim;
use super::queue::Queueing;
use super::{Camera, Cx, Play, marks};
use crate::gpu::Picture;
use crate::look::{ORDER, TEXT};

#[derive(Default)]
pub(super) struct Galaxy {
    pub(super) is_open: bool,
    /// The camera, once the player has moved it. Until then, the map fits between the panels.
    pub(super) camera: Option<Camera>,
    /// The camera of the last frame that showed the map.
    shown: Option<Camera>,
    chart: chart::Chart,
    pub(super) labels: Vec<labels::Label>,
    takes_safest_route: bool,
}

impl Galaxy {
    /// Where a planet is on the screen.
    pub(super) fn on_screen(&self, planet: PlanetKey) -> Option<Pos2> {
        Some(self.shown?.on_screen(self.chart.place_of(planet)?))
    }

    /// The radius that planets are drawn with.
    pub(super) fn radius(&self) -> f32 {
        (self.chart.spacing() * self.shown.map_or(1.0, |it| it.zoom) * 0.2).clamp(3.0, 18.0)
    }

    /// The radius of the rings round a planet.
    fn outer_radius(&self) -> f32 {
        self.radius() * 1.15 + 2.0
    }

    /// The planet at a point of the screen, or whose label is there.
    fn planet_at(&self, at: Pos2) -> Option<PlanetKey> {
        let camera = self.shown?;
        let distances =
            self.chart.places().iter().map(|it| (it.0, camera.on_screen(it.1).distance(at)));
        let (nearest, distance) = distances.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let label = self.labels.iter().find(|it| it.rect.contains(at));
        label.map(|it| it.planet).or((distance < self.radius() + 9.0).then_some(nearest))
    }

    /// The viewer's fleets whose symbols touch an area of the screen.
    fn fleets_in(&self, area: Rect) -> Vec<FleetKey> {
        let badges = self.labels.iter().flat_map(labels::Label::badges);
        badges.filter(|it| it.0.intersects(area)).flat_map(|it| it.1.fleets.clone()).collect()
    }
}

impl Play {
    pub(super) fn galaxy_view(&mut self, ui: &Ui, cx: &Cx<'_>) {
        let (screen, pointer, regions) = (self.camera.rect, mouse::hover(ui), &self.hud.regions);
        let (galaxy, middle) = (&mut self.galaxy, regions.middle(screen));
        galaxy.chart.update(cx.world, middle.size());
        let fitted = galaxy.chart.fit(regions.map(screen), screen);
        let mut camera = galaxy.camera.map_or(fitted, |it| Camera { rect: screen, ..it });
        let bounds = galaxy
            .chart
            .bounds()
            .expand(galaxy.chart.spacing())
            .union(Rect::from_pos(fitted.centre));
        camera.steer(ui, pointer, cx.settings, bounds, galaxy.chart.nearest_zoom());
        galaxy.camera =
            Some(camera).filter(|it| (it.centre, it.zoom) != (fitted.centre, fitted.zoom));
        galaxy.shown = Some(camera);
        self.place_labels(ui, cx.world, middle);
        for gesture in self.mouse.gestures(ui, &camera) {
            self.handle_map_gesture(cx.world, &camera, gesture);
        }
        Picture { centre: camera.centre * camera.zoom * 4.0, ..Picture::default() }
            .paint(ui, camera.rect);
        let drag = self
            .mouse
            .drag(ui, &camera)
            .filter(|it| it.0 == PointerButton::Primary && self.aim.is_none());
        let hovered = pointer.filter(|_| drag.is_none()).and_then(|at| self.galaxy.planet_at(at));
        let travel = hovered.map(|it| self.journey_to(it, ui.input(|input| input.modifiers)));
        self.draw_galaxy(ui, cx.world, travel);
        match (drag, pointer) {
            (Some((_, [from, to])), _) => {
                let (area, fill) = (Rect::from_two_pos(from, to), ORDER.gamma_multiply(0.06));
                ui.painter().rect(area, 0, fill, (1.0, ORDER), StrokeKind::Middle);
            }
            (None, Some(pointer)) => {
                self.explain_map_pointer(ui, cx.world, pointer, hovered.zip(travel))
            }
            (None, None) => {}
        }
    }

    /// The order by which the selection would go to a planet, with these keys held.
    fn journey_to(&self, planet: PlanetKey, modifiers: Modifiers) -> Order {
        match self.aim {
            Some(Aim::Gather) => Order::Gather(planet),
            _ if modifiers.command != self.galaxy.takes_safest_route => Order::TravelSafely(planet),
            _ => Order::Travel(planet),
        }
    }

    fn explain_map_pointer(
        &self,
        ui: &Ui,
        world: &World,
        pointer: Pos2,
        hovered: Option<(PlanetKey, Order)>,
    ) {
        let fleets = self.galaxy.fleets_in(Rect::from_pos(pointer));
        let hint = match &self.aim {
            None if !fleets.is_empty() => return self.fleets_tooltip(ui, world, &fleets),
            None if self.chosen.is_empty() || self.seat.is_none() => tr!("Click to look.").into(),
            None => tr!("Click to look. Right-click to send the selection.").into(),
            Some(aim) => aim.prompt(),
        };
        match hovered.and_then(|(planet, travel)| Some((world.planet(planet)?, travel))) {
            Some((planet, travel)) => self.planet_tooltip(ui, planet, travel, &hint),
            None if self.aim.is_some() => marks::note(ui, pointer, &hint, TEXT),
            None => {}
        }
    }

    /// Handles a left click or drag that no aim is waiting for.
    fn select_on_map(&mut self, world: &World, camera: &Camera, gesture: Gesture) {
        let (at, adds) = (camera.on_screen(gesture.at), gesture.modifiers.shift);
        let area = Rect::from_two_pos(gesture.from.map_or(at, |it| camera.on_screen(it)), at);
        let planet = self.galaxy.planet_at(at).filter(|_| gesture.from.is_none());
        let mut fleets = self.galaxy.fleets_in(area);
        let is_covered = |key| match gesture.from {
            Some(_) => self.galaxy.on_screen(key).is_some_and(|it| area.contains(it)),
            None => adds && planet == Some(key),
        };
        if gesture.from.is_some() || fleets.is_empty() {
            let reports = self.hud.fleets.reports().iter();
            fleets.extend(
                reports.filter(|it| it.ships > 0 && is_covered(it.planet)).map(|it| it.fleet),
            );
        }
        match (Choice::of(fleets, []), planet) {
            (Choice::Nothing, Some(planet)) if !adds => self.look_at(planet, None),
            (choice, _) if adds && gesture.from.is_some() => self.add_choice(world, choice),
            (choice, _) if adds => self.toggle_choice(world, choice),
            (choice, _) if gesture.is_double => self.choose_or_visit(world, choice),
            (choice, _) => self.choose(world, choice),
        }
    }

    fn handle_map_gesture(&mut self, world: &World, camera: &Camera, gesture: Gesture) {
        let Gesture { button, at, modifiers, .. } = gesture;
        if button == PointerButton::Primary && self.aim.is_none() {
            return self.select_on_map(world, camera, gesture);
        }
        let planet = self.galaxy.planet_at(camera.on_screen(at));
        let journey = planet.map(|it| (it, self.journey_to(it, modifiers)));
        let (aim, queue) = (self.aim.take(), Queueing::of(modifiers));
        let Some((planet, travel)) = journey else { return };
        match (button, aim) {
            (PointerButton::Secondary, None) => self.order(world, None, &[travel], queue),
            (PointerButton::Primary, Some(Aim::AttackMove | Aim::March)) => {
                self.order(world, None, &[travel, Order::Sweep], queue);
            }
            (PointerButton::Primary, Some(Aim::Gather)) => {
                self.order(world, None, &[travel], queue)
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
