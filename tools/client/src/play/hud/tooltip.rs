//! The tooltip that describes a ship type and its counters.

use egui::{Color32, PopupAnchor, RichText, Tooltip, Ui};
use phalanx_sim::{Rules, ShipStats, ShipType, ShipView, TICKS_PER_SECOND};

use super::counters::counters;
use crate::look::{DANGER, ORDER, words};
use crate::play::Play;
use crate::units::length;

impl Play {
    pub(in crate::play) fn ship_tooltip(&self, ui: &Ui, ship: ShipView<'_>) {
        let world = ship.planet().world();
        Tooltip::always_open(
            ui.ctx().clone(),
            ui.layer_id(),
            ui.scope_id().with("ship"),
            PopupAnchor::Pointer,
        )
        .gap(20.0)
        .show(|ui| {
            let is_enemy = self.viewer.is_some_and(|own| world.are_hostile(own, ship.faction()));
            let owner = words::capital(world.faction(ship.faction()).map_or("", |it| it.name()))
                + if is_enemy { ", an enemy" } else { "" };
            let state = if ship.is_finished() { "" } else { ", being built" };
            ui.colored_label(
                self.palette.of(ship.faction()),
                format!("{owner}: hull {:.0}{state}", length(ship.hull())),
            );
            describe(ui, world.rules(), ship.ship_type(), Some(ship.stats()));
        });
    }
}

/// Shows the description of a ship type. To describe one particular ship, pass its `stats`, which
/// include its upgrades.
pub(crate) fn describe(ui: &mut Ui, rules: &Rules, kind: &ShipType, stats: Option<ShipStats>) {
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.label(RichText::new(words::capital(&kind.name)).size(17.0).color(Color32::WHITE));
    if !kind.description.is_empty() {
        ui.label(&kind.description);
    }
    let gun = kind.weapon.as_ref();
    let plain = [kind.hull, kind.shield, kind.armour, kind.speed].map(length);
    let [hull, shield, armour, speed] =
        stats.map_or(plain, |it| [it.hull, it.shield, it.armour, it.speed].map(length));
    let [damage, range] = stats
        .map(|it| [it.damage, it.range])
        .or(gun.map(|it| [it.damage, it.range]))
        .unwrap_or_default()
        .map(length);
    let reload = gun.map_or(0.0, |it| f32::from(it.reload_ticks) / TICKS_PER_SECOND as f32);
    let yields =
        [kind.produces.metal, kind.produces.energy, kind.produces.science].map(|it| it as f32);
    let seconds = kind.blueprint.as_ref().map_or(0.0, |it| it.seconds.into());
    for (heading, stats) in [
        (
            "",
            &[("hull #", hull), ("shield #", shield), ("armour #", armour), ("speed #", speed)][..],
        ),
        ("Fires ", &[("# damage", damage), ("every # s", reload), ("range #", range)]),
        (
            "Yields ",
            &[
                ("# metal a second", yields[0]),
                ("# energy", yields[1]),
                ("# science a second", yields[2]),
            ],
        ),
        (
            "Takes ",
            &[
                ("# metal", kind.cost as f32),
                ("# energy", kind.energy as f32),
                ("# s to build", seconds),
            ],
        ),
    ] {
        let written = stats
            .iter()
            .filter(|it| it.1 > 0.0)
            .map(|(text, value)| text.replace('#', &((value * 10.0).round() / 10.0).to_string()));
        let written = written.collect::<Vec<_>>().join(", ");
        if !written.is_empty() {
            ui.label(
                RichText::new(words::capital(format!("{heading}{written}"))).size(13.5).weak(),
            );
        }
    }
    for (names, (heading, colour)) in
        counters(rules, kind).into_iter().zip([("Strong against", ORDER), ("Weak against", DANGER)])
    {
        if !names.is_empty() {
            ui.label(
                RichText::new(format!("{heading} {}", names.join(", "))).size(13.5).color(colour),
            );
        }
    }
}
