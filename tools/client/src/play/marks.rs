//! What is drawn over a planet to explain it: names, paths, ranges, and what a click would do.

use egui::{
    Align2, Color32, CursorIcon, Painter, PointerButton, Pos2, Rect, Shape, Stroke, StrokeKind, Ui,
    Vec2, vec2,
};
use phalanx_sim::{Action, Gate, Place, PlanetView, Site, TargetKind, World};

use super::orders::{AREA_RADIUS, Aim};
use super::trails::Leg;
use super::{Play, sites};
use crate::look::widgets::shadowed_text;
use crate::look::{ACCENT, DANGER, FAINT, LINE, ORDER, TEXT, WARNING, words};
use crate::text::refusal;
use crate::units::{exact, float, length};

pub(super) const PING_SECONDS: f64 = 6.0;

impl Play {
    pub(super) fn draw_marks(&self, ui: &Ui, planet: PlanetView<'_>, pointer: Option<Pos2>) {
        let (painter, camera) = (ui.painter(), &self.camera);
        if planet.radius().is_some() {
            self.ring(painter, Pos2::ZERO, self.scene.reach(), LINE);
        }
        if !self.sees(planet) {
            painter.rect_filled(camera.rect, 0, Color32::from_black_alpha(120));
            let text = tr!("Out of sight: send a ship here, or a scout next door");
            shadowed_text(painter, camera.rect.center(), Align2::CENTER_CENTER, text, 18.0, FAINT);
        }
        self.draw_markers(ui, planet.world());
        self.draw_badges(ui);
        planet.gates().iter().for_each(|gate| self.name_gate(painter, planet, gate));
        self.trails(planet.world()).into_iter().for_each(|leg| self.draw_leg(painter, leg));
        for action in self.pending.actions() {
            let colour = self.palette.of(self.viewer);
            match action {
                Action::Build { ship, place } if place.planet == planet.key() => {
                    self.draw_site(painter, ship, float(place.at), colour);
                }
                Action::BuildAll(at, sites) if *at == planet.key() => {
                    sites
                        .iter()
                        .for_each(|it| self.draw_site(painter, &it.ship, float(it.at), colour));
                }
                _ => {}
            }
        }
        for fleet in self.own_fleets(planet.world()) {
            let Some(rally) = fleet.rally().filter(|it| it.planet == planet.key()) else {
                continue;
            };
            let at = camera.on_screen(float(rally.at));
            let flag = vec![at, at - vec2(0.0, 20.0), at + vec2(12.0, -15.0), at - vec2(0.0, 10.0)];
            painter.line(flag, (1.5, ACCENT));
            let name = words::fleet(fleet.name());
            shadowed_text(painter, at + vec2(0.0, 3.0), Align2::CENTER_TOP, &name, 12.0, ACCENT);
        }
        for (place, began) in self.pings.iter().filter(|it| it.0.planet == planet.key()) {
            let at = camera.rect.shrink(50.0).clamp(camera.on_screen(float(place.at)));
            ping(painter, at, self.now - began);
        }
        if let Some(ship) =
            self.chosen.ships(planet.world()).next().filter(|_| self.chosen.len() == 1)
            && let Some(at) = self.scene.place_of(ship.key(), self.now)
        {
            self.ring(painter, at, length(ship.stats().range), DANGER.gamma_multiply(0.4));
        }
        for &(ship, radius) in &self.chosen.detectors {
            if let Some(at) = self.scene.place_of(ship, self.now) {
                self.ring(painter, at, length(radius), ACCENT.gamma_multiply(0.7));
            }
        }
        match (self.mouse.drag(ui, camera), pointer) {
            (Some((PointerButton::Primary, [from, to])), _) if self.aim.is_none() => {
                let (area, fill) = (Rect::from_two_pos(from, to), ORDER.gamma_multiply(0.06));
                painter.rect(area, 0, fill, (1.0, ORDER), StrokeKind::Middle);
            }
            (Some((PointerButton::Primary, ends)), _)
                if let Some(aim) = self.aim.as_ref().filter(|&aim| *aim != Aim::AttackMove) =>
            {
                self.explain_drag(ui, planet, aim, ends);
            }
            (Some((_, ends)), _) if !self.chosen.is_empty() => {
                _ = painter.line_segment(ends, (2.5, DANGER))
            }
            (_, Some(pointer)) => self.explain_pointer(ui, planet, pointer),
            _ => {}
        }
    }

    fn explain_drag(&self, ui: &Ui, planet: PlanetView<'_>, aim: &Aim, ends: [Pos2; 2]) {
        let [from, to] = ends.map(|at| self.camera.in_world(at));
        match sites::planned(planet.world(), aim, Some(from), to) {
            Some(sites) => self.explain_sites(ui, planet.world(), &sites, ends[1], ""),
            None if *aim == Aim::AttackArea => {
                self.draw_area(ui.painter(), from, from.distance(to))
            }
            None => self.explain_pointer(ui, planet, ends[1]),
        }
    }

    /// Draws sites that are being placed, and says how many can be built and what they cost.
    fn explain_sites(&self, ui: &Ui, world: &World, sites: &[Site], pointer: Pos2, prompt: &str) {
        let verdicts = self.preview_sites(world, sites);
        let (mut count, mut metal) = (0, 0_u64);
        for (place, site) in sites.iter().enumerate() {
            let is_refused = verdicts.get(place).is_some_and(Result::is_err);
            let colour = if is_refused { DANGER } else { ORDER };
            self.draw_site(ui.painter(), &site.ship, float(site.at), colour);
            if let Some(kind) = world.rules().ship_type(&site.ship).filter(|_| !is_refused) {
                (count, metal) = (count + 1, metal + u64::from(kind.cost));
            }
        }
        let why = verdicts.into_iter().find_map(Result::err).map(|why| refusal(&why.to_string()));
        let (all, metal, why) =
            (sites.len(), words::count(metal), words::capital(why.unwrap_or_default()));
        let text = tr!("{count} of {all} sites, for {metal} metal", count, all, metal);
        let text = format!("{prompt}\n{text}\n{why}");
        note(ui, pointer, text.trim(), if count > 0 { TEXT } else { DANGER });
    }

    fn explain_pointer(&self, ui: &Ui, planet: PlanetView<'_>, pointer: Pos2) {
        let (painter, at, world) = (ui.painter(), self.camera.in_world(pointer), planet.world());
        let Some(aim) = &self.aim else {
            // Wait until the pointer rests, or tooltips would flicker as it crosses a battle.
            let is_resting = ui.input(|input| input.pointer.time_since_last_movement() > 0.2);
            if let Some(ship) = is_resting.then(|| self.ship_at(planet, at)).flatten() {
                self.ship_tooltip(ui, ship);
            } else if let Some(beyond) =
                self.gate_at(planet, at).and_then(|gate| world.planet(gate.to))
            {
                let hint = match self.chosen.is_empty() {
                    true => tr!("Click to look."),
                    false => tr!("Click to look. Right-click to send the selection."),
                };
                self.planet_tooltip(ui, beyond, phalanx_sim::Order::Travel(beyond.key()), hint);
            }
            return;
        };
        ui.set_cursor_icon(CursorIcon::Crosshair);
        if let Some(sites) = sites::planned(world, aim, None, at) {
            return self.explain_sites(ui, world, &sites, pointer, &aim.prompt());
        }
        let mut verdict = Ok(());
        match (aim, self.viewer) {
            (Aim::Build(ship), Some(own)) => {
                verdict =
                    world.check_build(own, ship, Place { planet: planet.key(), at: exact(at) });
                self.draw_site(painter, ship, at, if verdict.is_ok() { ORDER } else { DANGER });
            }
            (Aim::Ability(name), _) => {
                for (ship, ability) in self.abilities(world) {
                    if let Some(range) = ability.range.filter(|_| ability.name == *name)
                        && let Some(at) = self.scene.place_of(ship.key(), self.now)
                    {
                        self.ring(painter, at, length(range), WARNING);
                    }
                }
            }
            (Aim::AttackArea, _) => self.draw_area(painter, at, AREA_RADIUS),
            (Aim::Guard | Aim::Board, _) if self.aimed_order(world, aim, at).is_ok() => {
                self.ring_ship_at(painter, planet, at);
            }
            (Aim::Choice(choice, _), _) if choice.button.target == Some(TargetKind::Ship) => {
                self.ring_ship_at(painter, planet, at);
            }
            _ => {}
        }
        match verdict {
            Ok(()) => note(ui, pointer, &aim.prompt(), TEXT),
            Err(why) => note(ui, pointer, &words::capital(refusal(&why.to_string())), DANGER),
        }
    }

    fn ring_ship_at(&self, painter: &Painter, planet: PlanetView<'_>, at: Pos2) {
        if let Some(ship) = self.ship_at(planet, at)
            && let Some(at) = self.scene.place_of(ship.key(), self.now)
        {
            let radius = 1.5 * length(ship.ship_type().radius) + 6.0 / self.camera.zoom;
            self.ring(painter, at, radius, WARNING);
        }
    }

    fn draw_area(&self, painter: &Painter, centre: Pos2, radius: f32) {
        let points = circle(self.camera.on_screen(centre), radius * self.camera.zoom);
        painter.add(Shape::convex_polygon(points, DANGER.gamma_multiply(0.05), (1.5, DANGER)));
    }

    /// Labels a wormhole with its destination. If the wormhole is off screen, an arrow at the edge
    /// of the screen points to it.
    fn name_gate(&self, painter: &Painter, planet: PlanetView<'_>, gate: &Gate) {
        let Some(beyond) = planet.world().planet(gate.to) else { return };
        let (at, colour) =
            (self.camera.on_screen(float(gate.at)), self.palette.of(self.knowledge(beyond).owner));
        let label =
            |at, align, size| shadowed_text(painter, at, align, beyond.name(), size, colour);
        if self.camera.rect.contains(at) {
            let below = vec2(0.0, 6.0 + 1.2 * length(Gate::RADIUS) * self.camera.zoom);
            return label(at + below, Align2::CENTER_TOP, 15.0);
        }
        let room = self.hud.regions.free(self.camera.rect);
        let room = room.shrink(14.0_f32.min(room.size().min_elem() / 3.0));
        let way = (at - room.center()).normalized();
        let tip = room.intersects_ray_from_center(way);
        let corners = vec![tip + way * 9.0, tip + way.rot90() * 5.0, tip - way.rot90() * 5.0];
        painter.add(Shape::convex_polygon(corners, colour.gamma_multiply(0.8), Stroke::NONE));
        label(tip - way * vec2(34.0, 13.0), Align2::CENTER_CENTER, 12.0);
    }

    fn draw_leg(&self, painter: &Painter, Leg { from, to, colour, front, area, label }: Leg) {
        area.into_iter().for_each(|radius| self.draw_area(painter, to, radius));
        let [from, to] = [from, to].map(|at| self.camera.on_screen(at));
        let end = to - (to - from).normalized() * from.distance(to).min(9.0);
        painter.line_segment([from, end], (1.5, colour.gamma_multiply(0.55)));
        painter.circle_stroke(to, 8.0 + (self.now * 5.0).sin() as f32, (1.5, colour));
        painter.circle_filled(to, 2.0, colour);
        if let Some(label) = label {
            shadowed_text(
                painter,
                to - vec2(0.0, 11.0),
                Align2::CENTER_BOTTOM,
                label,
                12.0,
                colour,
            );
        }
        if let Some(ends) = front {
            painter.line_segment(ends.map(|at| self.camera.on_screen(at)), (2.5, colour));
        }
    }

    fn draw_site(&self, painter: &Painter, ship: &str, at: Pos2, colour: Color32) {
        let Some(kind) = self.snapshot.world().rules().ship_type(ship) else { return };
        let size = Vec2::splat((2.8 * length(kind.radius) * self.camera.zoom).max(18.0));
        let rect = Rect::from_center_size(self.camera.on_screen(at), size);
        self.icons.paint(painter, ship, rect, colour.gamma_multiply(0.7));
        let reach = kind.weapon.as_ref().map_or(kind.forcefield, |weapon| weapon.range);
        self.ring(painter, at, length(reach), colour.gamma_multiply(0.4));
        self.ring(painter, at, length(kind.detector), ACCENT.gamma_multiply(0.7));
    }

    fn ring(&self, painter: &Painter, centre: Pos2, radius: f32, colour: Color32) {
        if radius > 0.0 {
            let points = circle(self.camera.on_screen(centre), radius * self.camera.zoom);
            painter.add(Shape::closed_line(points, (1.0, colour)));
        }
    }
}

/// A circle as a polygon, because egui's own circles have too few sides at large sizes.
pub(super) fn circle(centre: Pos2, radius: f32) -> Vec<Pos2> {
    let angle = |side: u8| f32::from(side) * std::f32::consts::TAU / 180.0;
    (0..180).map(|side| centre + Vec2::angled(angle(side)) * radius).collect()
}

/// Draws text beside the pointer.
pub(super) fn note(ui: &Ui, pointer: Pos2, text: &str, colour: Color32) {
    shadowed_text(ui.painter(), pointer + vec2(18.0, 16.0), Align2::LEFT_TOP, text, 14.0, colour);
}

/// Draws a ping, as rings that shrink toward a point.
pub(super) fn ping(painter: &Painter, at: Pos2, age: f64) {
    for lag in [0.0, 0.5] {
        let closing = (age + lag).fract() as f32;
        let radius = 4.0 + 34.0 * (1.0 - closing);
        painter.circle_stroke(at, radius, (2.0, WARNING.gamma_multiply(closing)));
    }
}
