//! Drawing the galaxy map.

use std::f32::consts::TAU;

use egui::{Align2, Color32, Painter, Pos2, RichText, Shape, Stroke, Ui, Vec2, vec2};
use phalanx_sim::{Order, PlanetKey, PlanetView, World};

use super::knowledge::{Knowledge, Sight};
use crate::look::widgets::{pointer_tooltip, shadowed_text};
use crate::look::{
    ACCENT, DANGER, FAINT, INSET_BACKGROUND, LINE, ORDER, Palette, TEXT, WARNING, words,
};
use crate::play::orders::final_planet;
use crate::play::{Play, marks, mouse, trails};

/// Planets that are drawn smaller than this have no name or strength labels.
const MIN_RADIUS_FOR_TEXT: f32 = 5.5;

impl Play {
    pub(super) fn draw_galaxy(&self, ui: &Ui, world: &World, hovered: Option<PlanetView<'_>>) {
        let (painter, radius) = (ui.painter(), self.galaxy.radius());
        let placed =
            || world.planets().filter_map(|it| Some((it, self.galaxy.on_screen(it.key())?)));
        for (planet, at) in placed() {
            for other in planet.neighbours().filter(|other| other.key() > planet.key()) {
                let is_known = [planet, other].iter().any(|&it| self.sees(it));
                let colour = if is_known { Color32::from_rgb(92, 112, 160) } else { LINE };
                let ends = self.galaxy.on_screen(other.key()).into_iter().chain([at]);
                painter.line(ends.collect(), (1.3, colour));
            }
        }
        self.draw_routes(ui, world, hovered);
        for (planet, at) in placed().filter(|it| self.camera.rect.expand(60.0).contains(it.1)) {
            self.draw_planet(painter, planet, at, radius);
        }
        for faction in world.factions().filter(|it| !it.is_hidden()) {
            if let Some(at) = faction.home().and_then(|home| self.galaxy.on_screen(home)) {
                star(painter, at, radius * 0.75);
            }
        }
        self.draw_fleets(painter, world, radius);
        self.draw_flags(painter, world, radius);
        for notice in self.hud.notices.all() {
            let at = notice.planet.and_then(|it| self.galaxy.on_screen(it));
            let left = words::countdown(notice.due, self.snapshot.tick());
            let Some((at, left)) = at.zip(left) else { continue };
            let swell = self.now.fract() as f32;
            let stroke = (2.5, DANGER.gamma_multiply(swell));
            painter.circle_stroke(at, radius + 26.0 - 20.0 * swell, stroke);
            let text = format!("{} in {left}", words::capital(&notice.topic));
            let above = at - vec2(0.0, radius + 20.0);
            shadowed_text(painter, above, Align2::CENTER_BOTTOM, &text, 14.0, DANGER);
        }
        for (at, began) in
            self.pings.iter().filter_map(|it| Some((self.galaxy.on_screen(it.0.planet)?, it.1)))
        {
            marks::ping(painter, at, self.now - began);
        }
        match (hovered, &self.aim, mouse::hover(ui)) {
            (Some(planet), ..) => self.planet_tooltip(ui, planet),
            (None, Some(aim), Some(pointer)) => marks::note(ui, pointer, &aim.prompt(), TEXT),
            _ => {}
        }
    }

    fn draw_planet(&self, painter: &Painter, planet: PlanetView<'_>, at: Pos2, radius: f32) {
        let Knowledge { sight, owner, friendly, hostile } = self.knowledge(planet);
        let (colour, is_contested) = (self.palette.of(owner), friendly > 0 && hostile > 0);
        let tint = |share| INSET_BACKGROUND.lerp_to_gamma(colour, share);
        match sight {
            Sight::Seen => {
                if owner.is_some() {
                    painter.circle_filled(at, radius * 2.3, colour.gamma_multiply(0.05));
                    painter.circle_filled(at, radius * 1.7, colour.gamma_multiply(0.08));
                }
                painter.circle(at, radius, tint(0.5), (1.5, colour));
                painter.circle_filled(at - Vec2::splat(radius * 0.16), radius * 0.72, tint(0.8));
            }
            Sight::Remembered(_) => {
                painter.circle(at, radius, tint(0.2), (1.5, colour.gamma_multiply(0.6)));
            }
            Sight::Unexplored => {
                let (fill, edge) = (Color32::from_rgb(20, 27, 44), Color32::from_rgb(72, 88, 120));
                painter.circle(at, radius * 0.85, fill, (1.5, edge));
            }
        }
        if planet.key() == self.planet {
            painter.circle_stroke(at, radius + 4.0, (1.0, TEXT));
        }
        if is_contested {
            let pulse = 1.5 * (self.now * 6.0).sin() as f32;
            painter.circle_stroke(at, radius + 7.0 + pulse, (1.5, WARNING));
        }
        if radius < MIN_RADIUS_FOR_TEXT {
            return;
        }
        let (below, size) = (at + vec2(0.0, radius + 5.0), if radius > 9.0 { 14.0 } else { 11.0 });
        let (ink, doubt) = if sight == Sight::Seen { (TEXT, "") } else { (FAINT, "?") };
        shadowed_text(painter, below, Align2::CENTER_TOP, planet.name(), size, ink);
        let sides = [
            (friendly, Palette::friend(0), Align2::RIGHT_TOP, -3.0),
            (hostile, Palette::foe(0), Align2::LEFT_TOP, 3.0),
        ];
        for (strength, colour, align, shift) in sides.into_iter().filter(|side| side.0 > 0) {
            let (align, shift) =
                if is_contested { (align, shift) } else { (Align2::CENTER_TOP, 0.0) };
            let (at, text) = (below + vec2(shift, size + 2.0), words::short(strength) + doubt);
            shadowed_text(painter, at, align, &text, size - 1.0, colour);
        }
    }

    /// Draws the routes of the selected ships and of the viewer's fleets, and the route on which a
    /// right-click would send the selection.
    fn draw_routes(&self, ui: &Ui, world: &World, hovered: Option<PlanetView<'_>>) {
        let draw = |from: PlanetKey, order: Order, colour: Color32| {
            let Some(routes) = trails::routes(world, self.viewer, order) else { return };
            let stops = std::iter::successors(Some(from), |&at| Some(routes.next_gate(at)?.to));
            let points: Vec<_> = stops.filter_map(|it| self.galaxy.on_screen(it)).collect();
            let (stroke, crawl) = ((2.5, colour), (self.now * 24.0 % 14.0) as f32);
            let dashes = Shape::dashed_line_with_offset(&points, stroke, &[8.0], &[6.0], crawl);
            ui.painter().extend(dashes);
        };
        let flagships = self.own_fleets(world).into_iter().filter_map(|it| it.flagship());
        let parts = self.chosen.parts.iter().take(16);
        for ship in flagships.chain(parts.clone().flat_map(|part| part.sample(world, 1))) {
            let mut from = ship.planet().key();
            for order in self.pending.path_of(ship) {
                draw(from, order, ACCENT);
                from = final_planet(world, order).unwrap_or(from);
            }
        }
        let Some(to) = hovered.map(PlanetView::key) else { return };
        let is_safe = ui.input(|input| input.modifiers.command);
        let travel = if is_safe { Order::TravelSafely(to) } else { Order::Travel(to) };
        parts.for_each(|part| draw(part.planet, travel, ORDER));
    }

    /// Draws a chevron for each visible fleet, beside the fleet's planet.
    fn draw_fleets(&self, painter: &Painter, world: &World, radius: f32) {
        let mut drawn: Vec<PlanetKey> = Vec::new();
        for ship in world.fleets().filter_map(|it| it.flagship()).filter(|&it| self.sees_ship(it)) {
            let planet = ship.planet().key();
            let rank = drawn.iter().filter(|&&it| it == planet).count();
            let Some(at) = self.galaxy.on_screen(planet).filter(|_| rank < 4) else { continue };
            let at = at + vec2(radius + 13.0 + 11.0 * rank as f32, -radius * 0.5);
            let is_chosen = self.chosen.at(planet).binary_search(&ship.key()).is_ok();
            let colour = if is_chosen { Color32::WHITE } else { self.palette.of(ship.faction()) };
            let corners = vec![at + vec2(0.0, -8.0), at + vec2(5.0, 5.0), at + vec2(-5.0, 5.0)];
            painter.add(Shape::convex_polygon(corners, colour, (1.0, INSET_BACKGROUND)));
            drawn.push(planet);
        }
    }

    fn planet_tooltip(&self, ui: &Ui, planet: PlanetView<'_>) {
        let (known, world) = (self.knowledge(planet), planet.world());
        pointer_tooltip(ui, "planet", |ui| {
            ui.label(RichText::new(planet.name()).size(17.0).color(Color32::WHITE));
            let owner = known.owner.map_or("nobody".into(), |it| self.name_with_stance(world, it));
            match known.sight {
                Sight::Seen => ui.label(format!("Held by {owner}")),
                Sight::Remembered(tick) => ui.label(format!(
                    "At {}: held by {owner}, with a hostile strength of {}",
                    words::clock(tick),
                    words::count(known.hostile)
                )),
                Sight::Unexplored => ui.label("Unexplored"),
            };
            let strengths: Vec<_> = match self.viewer {
                Some(own) => planet.strengths_seen_by(own).collect(),
                None => planet.strengths().collect(),
            };
            for it in strengths.iter().filter(|_| known.sight == Sight::Seen) {
                let name = words::capital(self.name_with_stance(world, it.faction));
                let (ships, strength) = (words::count(it.ships), words::count(it.strength));
                let text = format!("{name}: {ships} ships, strength {strength}");
                ui.colored_label(self.palette.of(it.faction), text);
            }
            self.list_markers(ui, world, planet.key());
            let mut listed = world.factions().filter(|it| !it.is_hidden());
            if let Some(faction) = listed.find(|it| it.home() == Some(planet.key())) {
                ui.label(format!("The home of {}", faction.name()));
            }
            let nomad =
                if planet.drift_seconds().is_some() { ". A nomad: its wormholes move" } else { "" };
            ui.weak(format!("Richness {}%{nomad}", planet.richness()));
            let travel = if self.chosen.is_empty() {
                ""
            } else {
                " Right-click to send the selection; with Ctrl, by the safest route."
            };
            ui.weak(
                self.aim.as_ref().map_or(format!("Click to look.{travel}"), |aim| aim.prompt()),
            );
        });
    }
}

fn star(painter: &Painter, at: Pos2, radius: f32) {
    let point = |place: u8, reach: f32| {
        at + Vec2::angled((f32::from(place) / 10.0 - 0.25) * TAU) * radius * reach
    };
    for tip in [10, 12, 14, 16, 18] {
        let ray = vec![at, point(tip - 1, 0.42), point(tip, 1.0), point(tip + 1, 0.42)];
        painter.add(Shape::convex_polygon(ray, Color32::WHITE, Stroke::NONE));
    }
}
