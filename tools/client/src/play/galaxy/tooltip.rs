//! The tooltips of the galaxy map's planets and fleets. A wormhole has that of its planet.

use egui::{Color32, RichText, Ui};
use phalanx_sim::{FleetKey, Order, PlanetView, World};

use super::knowledge::Sight;
use crate::look::widgets::pointer_tooltip;
use crate::look::{self, words};
use crate::play::Play;

/// The most fleets that a tooltip names.
const MAX_FLEETS: usize = 8;

impl Play {
    /// Describes a planet and the odds there after the order `travel`. `hint` says what a click does.
    pub(in crate::play) fn planet_tooltip(
        &self,
        ui: &Ui,
        planet: PlanetView<'_>,
        travel: Order,
        hint: &str,
    ) {
        pointer_tooltip(ui, "planet", |ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.label(RichText::new(planet.name()).size(17.0).color(Color32::WHITE));
            self.describe_planet(ui, planet);
            let odds = self.odds(planet, travel);
            if let Some(odds) =
                odds.filter(|it| it.hops > 0 || it.target.hostile > 0 || it.is_cut_off)
            {
                ui.separator();
                self.describe_odds(ui, planet, &odds);
            }
            ui.separator();
            ui.label(RichText::new(hint).small().weak());
        });
    }

    fn describe_planet(&self, ui: &mut Ui, planet: PlanetView<'_>) {
        let (known, world) = (self.knowledge(planet), planet.world());
        let owner = known.owner.map_or(tr!("nobody").into(), |it| self.name_with_stance(world, it));
        match known.sight {
            Sight::Seen => ui.label(tr!("Held by {owner}", owner)),
            Sight::Remembered(tick) => ui.label(tr!(
                "{age} ago: held by {owner}, with a hostile strength of {strength}",
                age = self.age(tick),
                owner,
                strength = words::count(known.hostile)
            )),
            Sight::Unexplored => ui.label(tr!("Unexplored")),
        };
        let strengths: Vec<_> = match self.viewer {
            Some(own) => planet.strengths_seen_by(own).collect(),
            None => planet.strengths().collect(),
        };
        for it in strengths.iter().filter(|_| known.sight == Sight::Seen) {
            let name = words::capital(self.name_with_stance(world, it.faction));
            let (ships, strength) = (words::count(it.ships), words::count(it.strength));
            let text = match it.ships {
                1 => tr!("{name}: one ship, strength {strength}", name, strength),
                _ => tr!("{name}: {ships} ships, strength {strength}", name, ships, strength),
            };
            ui.colored_label(self.palette.of(it.faction), text);
        }
        self.list_markers(ui, world, planet.key());
        let is_announced =
            |it: &&phalanx_sim::Notification| it.planet == Some(planet.key()) && it.due.is_some();
        for notice in self.hud.notices.all().iter().filter(is_announced).take(2) {
            ui.colored_label(look::DANGER, words::notification(ui, notice));
        }
        if let Some(faction) = self.homes(world).get(&planet.key()) {
            ui.label(tr!("The home of {faction}", faction = look::faction_title(faction.name())));
        }
        let percent = planet.richness();
        ui.weak(match planet.drift_seconds() {
            Some(_) => tr!("Richness {percent}%. A nomad: its wormholes move", percent),
            None => tr!("Richness {percent}%", percent),
        });
    }

    pub(super) fn fleets_tooltip(&self, ui: &Ui, world: &World, fleets: &[FleetKey]) {
        pointer_tooltip(ui, "fleets", |ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            let reports = self.hud.fleets.reports().iter().filter(|it| fleets.contains(&it.fleet));
            for report in reports.take(MAX_FLEETS) {
                let Some(fleet) = world.fleet(report.fleet) else { continue };
                ui.label(tr!(
                    "{fleet}: {task}, strength {strength}",
                    fleet = words::fleet(fleet.name()),
                    task = self.fleet_task(world, report).describe(world),
                    strength = words::count(report.strength)
                ));
            }
            if let more @ 1.. = fleets.len().saturating_sub(MAX_FLEETS) {
                ui.weak(tr!("and {more} more", more));
            }
            ui.weak(tr!("Click to select. Shift-click to add to the selection, or to take out."));
        });
    }
}
