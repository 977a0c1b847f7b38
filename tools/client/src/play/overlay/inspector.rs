//! Every field of a ship, and of its fleet, its faction and its planet.

use egui::{CollapsingHeader, Pos2, RichText, Ui, Window};
use phalanx_engine::state::Value;
use phalanx_sim::{PlanetKey, PlanetView, ShipKey, ShipView};

use super::{Overlay, tree};
use crate::look::{widgets, words};
use crate::play::{Cx, Play};

/// What is being inspected. The inspector follows a ship from planet to planet.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    planet: PlanetKey,
    ship: Option<ShipKey>,
}

impl Overlay {
    pub(in crate::play) fn inspect_planet(&mut self, planet: PlanetKey) {
        self.subject = Some(Subject { planet, ship: None });
    }
}

impl Play {
    pub(in crate::play) fn inspect(&mut self, at: Pos2) {
        let ship = self.scene.pick(at, self.camera.zoom, self.now);
        self.overlay.subject = Some(Subject { planet: self.planet, ship });
    }

    pub(super) fn inspector(&mut self, ui: &Ui, cx: &Cx<'_>) {
        let Some(subject) = self.overlay.subject else { return };
        let ship = subject.ship.and_then(|key| cx.world.ship(key)).filter(|&it| self.sees_ship(it));
        let planet = ship
            .map(ShipView::planet)
            .or(cx.world.planet(subject.planet))
            .filter(|&it| self.sees(it));
        let shows_secrets = self.shows_secrets(cx);
        let is_known =
            |key| shows_secrets || self.viewer.is_some_and(|own| cx.world.are_allied(own, key));
        let is_secret = ship.is_some_and(|it| !is_known(it.faction()));
        let (mut is_open, corner) =
            (true, self.camera.rect.right_top() + egui::vec2(-400.0, 100.0));
        Window::new(RichText::new(tr!("Inspector")).size(15.0))
            .open(&mut is_open)
            .default_pos(corner)
            .default_size([370.0, 400.0])
            .vscroll(true)
            .show(ui, |ui| {
                super::make_compact(ui);
                if is_secret {
                    return drop(ui.weak(tr!(
                        "Another side's orders and plans are not shown during a match with others."
                    )));
                }
                match ship {
                    Some(ship) => self.orders_given(ui, ship),
                    None if subject.ship.is_some() || planet.is_none() => {
                        drop(ui.weak(tr!("It is destroyed, or out of sight.")))
                    }
                    None => {}
                }
                let mut section = |title: String, is_open: bool, fields: &dyn Fn() -> Value| {
                    let show = |ui: &mut Ui| {
                        tree::show(ui, &serde_json::to_value(fields()).unwrap_or_default())
                    };
                    CollapsingHeader::new(title).default_open(is_open).show(ui, show);
                };
                if let Some(ship) = ship {
                    section(tr!("Ship: {name}", name = ship.ship_type().name), true, &|| {
                        ship.fields()
                    });
                    section(tr!("Its type").into(), false, &|| Value::of(ship.ship_type()));
                }
                if let Some(fleet) = ship.and_then(|it| cx.world.fleet(it.fleet()?)) {
                    section(tr!("Fleet: {name}", name = fleet.name()), false, &|| fleet.fields());
                }
                if let Some(planet) = planet {
                    section(tr!("Planet: {name}", name = planet.name()), ship.is_none(), &|| {
                        planet_fields(planet, shows_secrets)
                    });
                }
                for faction in cx.world.factions().filter(|it| {
                    !it.is_hidden()
                        && is_known(it.key())
                        && ship.is_none_or(|ship| ship.faction() == it.key())
                }) {
                    section(tr!("Faction: {name}", name = faction.name()), false, &|| {
                        faction.fields()
                    });
                }
            });
        self.overlay.subject.take_if(|_| !is_open);
    }

    fn orders_given(&self, ui: &mut Ui, ship: ShipView<'_>) {
        widgets::caption(ui, tr!("Orders"));
        let mut given = self.overlay.journal.about(ship, self.snapshot.step()).take(3).peekable();
        if given.peek().is_none() {
            ui.label(tr!("No recent command named it. Any order came from the scenario, a factory or its faction's own code."));
        }
        for entry in given {
            let orders: Vec<_> =
                entry.orders.iter().map(|order| Value::of(order).to_string()).collect();
            let (time, step, issuer) = (words::clock(entry.tick), entry.step, &entry.issuer);
            ui.label(tr!(
                "At {time} (step {step}), by {issuer}: {orders}",
                time,
                step,
                issuer,
                orders = orders.join(", ")
            ));
        }
    }
}

/// A planet's fields. Some record what every side has seen, or tell of cloaked ships, so they are
/// left out unless hidden information may be shown.
fn planet_fields(planet: PlanetView<'_>, may_show_hidden: bool) -> Value {
    let mut fields = planet.fields();
    if let Value::Record(fields) = &mut fields {
        let is_secret =
            |name: &str| ["sightings", "strength", "pending_hooks", "holds"].contains(&name);
        fields.retain(|(name, _)| may_show_hidden || !is_secret(name));
    }
    fields
}
