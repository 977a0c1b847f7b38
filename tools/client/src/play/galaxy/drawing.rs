//! Drawing the galaxy map.

use std::f32::consts::TAU;

use egui::{
    Align2, Color32, Painter, PopupAnchor, Pos2, RichText, Shape, Stroke, Tooltip, Ui, Vec2, vec2,
};
use phalanx_sim::{Order, PlanetKey, PlanetView, World};

use super::knowledge::{Knowledge, Sight};
use crate::look::widgets::shadowed_text;
use crate::look::{
    ACCENT, DANGER, FAINT, INSET_BACKGROUND, LINE, ORDER, Palette, TEXT, WARNING, words,
};
use crate::play::orders::destination;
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
                painter.line(
                    self.galaxy.on_screen(other.key()).into_iter().chain([at]).collect(),
                    (1.3, colour),
                );
            }
        }
        self.draw_routes(ui, world, hovered);
        for (planet, at) in placed().filter(|it| self.camera.rect.expand(60.0).contains(it.1)) {
            self.draw_planet(painter, planet, at, radius);
        }
        for faction in world.factions() {
            if let Some(at) = faction.home().and_then(|home| self.galaxy.on_screen(home)) {
                star(painter, at, radius * 0.75);
            }
        }
        self.draw_fleets(painter, world, radius);
        for notice in self.hud.notices.all() {
            let Some((at, due)) =
                notice.planet.and_then(|it| self.galaxy.on_screen(it)).zip(notice.due)
            else {
                continue;
            };
            let text = format!(
                "{} in {}",
                words::capital(&notice.topic),
                words::clock(due.saturating_sub(self.snapshot.tick()))
            );
            let swell = self.now.fract() as f32;
            painter.circle_stroke(
                at,
                radius + 26.0 - 20.0 * swell,
                (2.5, DANGER.gamma_multiply(swell)),
            );
            shadowed_text(
                painter,
                at - vec2(0.0, radius + 20.0),
                Align2::CENTER_BOTTOM,
                &text,
                14.0,
                DANGER,
            );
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
        let colour = self.palette.of(owner);
        match sight {
            Sight::Seen => {
                for (reach, alpha) in
                    [(2.3, 0.05), (1.7, 0.08)].into_iter().filter(|_| owner.is_some())
                {
                    painter.circle_filled(at, radius * reach, colour.gamma_multiply(alpha));
                }
                painter.circle(
                    at,
                    radius,
                    INSET_BACKGROUND.lerp_to_gamma(colour, 0.5),
                    (1.5, colour),
                );
                painter.circle_filled(
                    at - Vec2::splat(radius * 0.16),
                    radius * 0.72,
                    INSET_BACKGROUND.lerp_to_gamma(colour, 0.8),
                );
            }
            Sight::Remembered(_) => drop(painter.circle(
                at,
                radius,
                INSET_BACKGROUND.lerp_to_gamma(colour, 0.2),
                (1.5, colour.gamma_multiply(0.6)),
            )),
            Sight::Unexplored => drop(painter.circle(
                at,
                radius * 0.85,
                Color32::from_rgb(20, 27, 44),
                (1.5, Color32::from_rgb(72, 88, 120)),
            )),
        }
        if planet.key() == self.planet {
            painter.circle_stroke(at, radius + 4.0, (1.0, TEXT));
        }
        if friendly > 0 && hostile > 0 {
            painter.circle_stroke(
                at,
                radius + 7.0 + 1.5 * (self.now * 6.0).sin() as f32,
                (1.5, WARNING),
            );
        }
        if radius < MIN_RADIUS_FOR_TEXT {
            return;
        }
        let (below, size) = (at + vec2(0.0, radius + 5.0), if radius > 9.0 { 14.0 } else { 11.0 });
        shadowed_text(
            painter,
            below,
            Align2::CENTER_TOP,
            planet.name(),
            size,
            if sight == Sight::Seen { TEXT } else { FAINT },
        );
        let doubt = if sight == Sight::Seen { "" } else { "?" };
        let sides = [
            (friendly, Palette::friend(0), Align2::RIGHT_TOP, -3.0),
            (hostile, Palette::foe(0), Align2::LEFT_TOP, 3.0),
        ];
        for (strength, colour, align, shift) in sides.into_iter().filter(|side| side.0 > 0) {
            let (align, shift) = if friendly > 0 && hostile > 0 {
                (align, shift)
            } else {
                (Align2::CENTER_TOP, 0.0)
            };
            shadowed_text(
                painter,
                below + vec2(shift, size + 2.0),
                align,
                &(words::short(strength) + doubt),
                size - 1.0,
                colour,
            );
        }
    }

    /// Draws the routes of the selected ships and of the viewer's fleets, and the route on which a
    /// right-click would send the selection.
    fn draw_routes(&self, ui: &Ui, world: &World, hovered: Option<PlanetView<'_>>) {
        let fleets = world
            .fleets()
            .filter(|it| Some(it.faction()) == self.viewer)
            .filter_map(|it| it.flagship());
        for ship in
            fleets.chain(self.chosen.parts.iter().take(16).flat_map(|part| part.sample(world, 1)))
        {
            self.pending.orders_of(ship).into_iter().fold(ship.planet().key(), |from, order| {
                self.draw_route(ui.painter(), world, from, order, ACCENT);
                destination(order).unwrap_or(from)
            });
        }
        let travel = if ui.input(|input| input.modifiers.command) {
            Order::TravelSafely
        } else {
            Order::Travel
        };
        for (part, to) in
            self.chosen.parts.iter().take(16).filter_map(|part| Some((part, hovered?.key())))
        {
            self.draw_route(ui.painter(), world, part.planet, travel(to), ORDER);
        }
    }

    fn draw_route(
        &self,
        painter: &Painter,
        world: &World,
        from: PlanetKey,
        order: Order,
        colour: Color32,
    ) {
        let Some(routes) = trails::routes(world, self.viewer, order) else { return };
        let stops =
            std::iter::successors(Some(from), |&at| routes.next_gate(at).map(|gate| gate.to));
        let points: Vec<_> = stops.filter_map(|it| self.galaxy.on_screen(it)).collect();
        let crawl = (self.now * 24.0 % 14.0) as f32;
        painter.extend(Shape::dashed_line_with_offset(
            &points,
            (2.5, colour),
            &[8.0],
            &[6.0],
            crawl,
        ));
    }

    /// Draws a chevron for each visible fleet, beside the fleet's planet.
    fn draw_fleets(&self, painter: &Painter, world: &World, radius: f32) {
        let mut drawn: Vec<PlanetKey> = Vec::new();
        for ship in
            world.fleets().filter_map(|it| it.flagship()).filter(|it| self.sees(it.planet()))
        {
            let planet = ship.planet().key();
            let rank = drawn.iter().filter(|&&it| it == planet).count();
            let Some(at) = self.galaxy.on_screen(planet).filter(|_| rank < 4) else { continue };
            let at = at + vec2(radius + 13.0 + 11.0 * rank as f32, -radius * 0.5);
            let is_chosen = self.chosen.at(planet).binary_search(&ship.key()).is_ok();
            let colour = if is_chosen { Color32::WHITE } else { self.palette.of(ship.faction()) };
            painter.add(Shape::convex_polygon(
                vec![at + vec2(0.0, -8.0), at + vec2(5.0, 5.0), at + vec2(-5.0, 5.0)],
                colour,
                (1.0, INSET_BACKGROUND),
            ));
            drawn.push(planet);
        }
    }

    fn planet_tooltip(&self, ui: &Ui, planet: PlanetView<'_>) {
        let (known, world) = (self.knowledge(planet), planet.world());
        Tooltip::always_open(
            ui.ctx().clone(),
            ui.layer_id(),
            ui.scope_id().with("planet"),
            PopupAnchor::Pointer,
        )
        .gap(20.0)
        .show(|ui| {
            ui.label(RichText::new(planet.name()).size(17.0).color(Color32::WHITE));
            let owner =
                known.owner.and_then(|it| world.faction(it)).map_or("nobody", |it| it.name());
            match known.sight {
                Sight::Seen => ui.label(format!("Held by {owner}")),
                Sight::Remembered(tick) => ui.label(format!(
                    "At {}: held by {owner}, with a hostile strength of {}",
                    words::clock(tick),
                    words::count(known.hostile)
                )),
                Sight::Unexplored => ui.label("Unexplored"),
            };
            for it in planet.strengths().filter(|_| known.sight == Sight::Seen) {
                let name =
                    words::capital(world.faction(it.faction).map_or("", |faction| faction.name()));
                let text = format!(
                    "{name}: {} ships, strength {}",
                    words::count(it.ships),
                    words::count(it.strength)
                );
                ui.colored_label(self.palette.of(it.faction), text);
            }
            for faction in world.factions().filter(|it| it.home() == Some(planet.key())).take(1) {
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
