//! Drawing the galaxy map.

use std::collections::BTreeMap;

use egui::{Color32, Painter, Pos2, Shape, Ui};
use phalanx_sim::{FactionView, Order, PlanetKey, PlanetView, World};

use super::knowledge::{Knowledge, Sight};
use super::symbols::{self, Symbol};
use crate::look::{self, ACCENT, DANGER, LINE, ORDER, TEXT, WARNING};
use crate::play::orders::final_planet;
use crate::play::{Play, marks, trails};

/// The most planets whose selected ships have their routes drawn.
const MAX_ROUTES: usize = 32;

impl Play {
    /// `preview` is the order that a right-click would give the selection.
    pub(super) fn draw_galaxy(&self, ui: &Ui, world: &World, preview: Option<Order>) {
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
        self.draw_routes(painter, world, preview);
        let homes = self.homes(world);
        for (planet, at) in placed().filter(|it| self.camera.rect.expand(60.0).contains(it.1)) {
            self.draw_planet(painter, planet, at);
            if let Some(&faction) = homes.get(&planet.key()) {
                self.draw_home(painter, world, faction, at);
            }
        }
        for at in self.countdowns().into_keys().filter_map(|it| self.galaxy.on_screen(it)) {
            let swell = self.now.fract() as f32;
            let stroke = (2.5, DANGER.gamma_multiply(swell));
            painter.circle_stroke(at, radius + 24.0 - 21.0 * swell, stroke);
        }
        self.draw_labels(painter);
        for (place, began) in &self.pings {
            let at = self.galaxy.on_screen(place.planet);
            at.into_iter().for_each(|at| marks::ping(painter, at, self.now - began));
        }
    }

    /// Whose home each home planet is. A seat that nobody has taken has none yet, and of several
    /// factions that share a home, the viewer or else the first is named.
    pub(in crate::play) fn homes<'a>(
        &self,
        world: &'a World,
    ) -> BTreeMap<PlanetKey, FactionView<'a>> {
        let mut homes = BTreeMap::new();
        let own = self.viewer.and_then(|it| world.faction(it));
        let others = world.factions().filter(|it| !it.is_hidden() && !it.is_in_reserve());
        for faction in own.into_iter().chain(others) {
            faction.home().into_iter().for_each(|home| _ = homes.entry(home).or_insert(faction));
        }
        homes
    }

    fn draw_home(&self, painter: &Painter, world: &World, faction: FactionView<'_>, at: Pos2) {
        let own = look::own_side(world, self.viewer);
        let is_friend = own.is_some_and(|own| world.are_allied(own, faction.key()));
        let symbol = if is_friend { Symbol::Home } else { Symbol::OtherHome };
        let (colour, radius) = (self.palette.of(faction.key()), self.galaxy.radius() + 2.0);
        let is_own = own == Some(faction.key());
        let fill = look::INSET_BACKGROUND.lerp_to_gamma(colour, 0.3);
        let is_seen =
            faction.home().and_then(|it| world.planet(it)).is_some_and(|it| self.sees(it));
        // A planet in sight keeps the colour of its owner, who may have taken it from this faction.
        if !is_seen {
            painter.circle(at, radius, fill, (1.5, colour));
        }
        let ink = if is_own || !is_friend { Color32::WHITE } else { look::INSET_BACKGROUND };
        symbol.paint(painter, at, radius * 0.72, if is_seen { ink } else { Color32::WHITE });
    }

    fn draw_planet(&self, painter: &Painter, planet: PlanetView<'_>, at: Pos2) {
        let Knowledge { sight, owner, friendly, hostile } = self.knowledge(planet);
        let (colour, radius) = (self.palette.of(owner), self.galaxy.radius());
        if sight == Sight::Seen && owner.is_some() {
            painter.circle_filled(at, radius * 2.3, colour.gamma_multiply(0.05));
            painter.circle_filled(at, radius * 1.7, colour.gamma_multiply(0.08));
        }
        symbols::planet(painter, at, radius, sight, colour);
        let ring = self.galaxy.outer_radius();
        if friendly > 0 && hostile > 0 {
            let pulse = 0.7 + 0.3 * (self.now * 6.0).sin() as f32;
            painter.circle_stroke(at, ring, (2.0, WARNING.gamma_multiply(pulse)));
        } else if planet.key() == self.planet {
            painter.circle_stroke(at, ring, (1.0, TEXT));
        }
    }

    /// Draws the routes of the selected ships and of the viewer's fleets, and those of `preview`.
    fn draw_routes(&self, painter: &Painter, world: &World, preview: Option<Order>) {
        // Routes that share a wormhole are drawn once there, or their dashes would make a line.
        let mut links = BTreeMap::new();
        let mut add = |starts: &[PlanetKey], order: Order, colour: Color32| {
            let Some(routes) = trails::routes(world, self.viewer, order) else { return };
            for mut from in starts.iter().copied() {
                while let Some(gate) = routes.next_gate(from) {
                    links.insert((std::mem::replace(&mut from, gate.to), gate.to), colour);
                }
            }
        };
        let reports = self.hud.fleets.reports().iter();
        let leaders = reports.filter_map(|it| world.planet(it.planet)?.ship(it.leader?));
        let leaders = leaders.filter(|&it| !self.pending.orders_of(it).is_empty()).take(MAX_ROUTES);
        let parts = self.chosen.parts.iter().take(MAX_ROUTES);
        for ship in leaders.chain(parts.clone().flat_map(|part| part.sample(world, 1))) {
            let mut from = ship.planet().key();
            for order in self.pending.path_of(ship) {
                add(&[from], order, ACCENT);
                from = final_planet(world, self.viewer, order).unwrap_or(from);
            }
        }
        let starts = Vec::from_iter(parts.map(|part| part.planet));
        preview.into_iter().for_each(|order| add(&starts, order, ORDER));
        let crawl = (self.now * 24.0 % 14.0) as f32;
        for ((from, to), colour) in links {
            let ends =
                Vec::from_iter([from, to].into_iter().filter_map(|it| self.galaxy.on_screen(it)));
            painter.extend(Shape::dashed_line_with_offset(
                &ends,
                (2.5, colour),
                &[8.0],
                &[6.0],
                crawl,
            ));
        }
    }
}
