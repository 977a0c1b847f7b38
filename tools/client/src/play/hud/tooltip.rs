//! The tooltip that describes a ship type and its counters.

use egui::{Color32, RichText, Ui};
use phalanx_sim::{
    FactionKey, Rules, ShipStats, ShipType, ShipView, Stance, TICKS_PER_SECOND, World,
};

use super::counters::counters;
use crate::assets;
use crate::look::{DANGER, ORDER, widgets, words};
use crate::play::Play;
use crate::play::interface::offer_lookup;
use crate::units::length;

impl Play {
    pub(in crate::play) fn ship_tooltip(&self, ui: &Ui, ship: ShipView<'_>) {
        let world = ship.planet().world();
        widgets::pointer_tooltip(ui, "ship", |ui| {
            let owner = words::capital(self.name_with_stance(world, ship.faction()));
            let cloak = if ship.is_cloaked() { ", cloaked" } else { "" };
            let state = if ship.is_finished() { "" } else { ", being built" };
            let text = format!("{owner}: hull {:.0}{state}{cloak}", length(ship.hull()));
            ui.colored_label(self.palette.of(ship.faction()), text);
            describe(ui, world.rules(), ship.ship_type(), Some(ship.stats()));
            // Another side's passengers are secret.
            if self.viewer.is_none_or(|own| world.are_allied(own, ship.faction())) {
                passengers(ui, ship);
            }
            if self.boarding(world, Some(ship)).is_ok() {
                ui.weak("Right-click to board it.");
            }
            self.list_modifiers(ui, ship);
        });
    }

    /// A faction's name, and what it is to the viewer.
    pub(in crate::play) fn name_with_stance(&self, world: &World, faction: FactionKey) -> String {
        let other = self.viewer.filter(|&own| own != faction);
        let stance = match other.and_then(|own| world.stance(own, faction)) {
            Some(Stance::Hostile) => " (enemy)",
            Some(Stance::Neutral) => " (neutral)",
            Some(Stance::Allied) => " (ally)",
            None => "",
        };
        world.faction(faction).map_or("nobody", |it| it.name()).to_owned() + stance
    }
}

/// Shows what a transport carries.
pub(super) fn passengers(ui: &mut Ui, ship: ShipView<'_>) {
    if ship.ship_type().cargo > 0 {
        let (aboard, free) =
            (words::count(ship.passengers() as u64), words::count(ship.free_berths()));
        ui.label(format!("Passengers: {aboard}. Free berths: {free}."));
    }
}

/// Shows the description of a ship type. To describe one particular ship, pass its `stats`, which
/// include its upgrades.
pub(crate) fn describe(ui: &mut Ui, rules: &Rules, kind: &ShipType, stats: Option<ShipStats>) {
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.label(RichText::new(assets::title(ui, &kind.name)).size(17.0).color(Color32::WHITE));
    if !kind.description.is_empty() {
        ui.label(assets::translate(ui, &kind.description));
    }
    let gun = kind.weapon.as_ref();
    let plain = [kind.hull, kind.shield, kind.armour, kind.speed].map(length);
    let [hull, shield, armour, speed] =
        stats.map_or(plain, |it| [it.hull, it.shield, it.armour, it.speed].map(length));
    let attack = stats.map(|it| [it.damage, it.range]).or(gun.map(|it| [it.damage, it.range]));
    let [damage, range] = attack.unwrap_or_default().map(length);
    let reload = gun.map_or(0.0, |it| f32::from(it.reload_ticks) / TICKS_PER_SECOND as f32);
    stats_line(
        ui,
        "",
        ["hull #", "shield #", "armour #", "speed #"],
        [hull, shield, armour, speed],
    );
    stats_line(ui, "Fires ", ["# damage", "every # s", "range #"], [damage, reload, range]);
    let yields =
        [kind.produces.metal, kind.produces.energy, kind.produces.science].map(|it| it as f32);
    stats_line(ui, "Yields ", ["# metal a second", "# energy", "# science a second"], yields);
    stats_line(ui, "Carries ", ["# berths of ships"], [kind.cargo as f32]);
    let seconds = kind.blueprint.as_ref().map_or(0.0, |it| it.seconds.into());
    let costs = [kind.cost as f32, kind.energy as f32, seconds];
    stats_line(ui, "Takes ", ["# metal", "# energy", "# s to build"], costs);
    for (heading, amounts, unit) in [
        ("Also yields", &kind.resource_income, " a second"),
        ("Also takes", &kind.resource_cost, ""),
    ] {
        if !amounts.is_empty() {
            let line = format!("{heading} {}{unit}", super::price(ui, amounts));
            ui.label(RichText::new(line).size(13.5).weak());
        }
    }
    let (cloak, detector) = stats.map_or((kind.cloak, kind.detector), |it| (it.cloak, it.detector));
    let reveal = cloak.map_or(0.0, |it| f32::from(it.reveal_ticks) / TICKS_PER_SECOND as f32);
    let texts = ["cloaks # s after it was last revealed", "detects cloaked ships within #"];
    stats_line(ui, "", texts, [reveal, length(detector)]);
    let [best, worst] = counters(rules, kind).map(|names| {
        Vec::from_iter(names.iter().map(|name| assets::translate(ui, name))).join(", ")
    });
    for (heading, names, colour) in [("Strong", best, ORDER), ("Weak", worst, DANGER)] {
        if !names.is_empty() {
            ui.label(RichText::new(format!("{heading} against {names}")).size(13.5).color(colour));
        }
    }
    offer_lookup(ui, &kind.name);
}

/// Shows each positive value in place of the `#` in its text, or nothing if there is none.
fn stats_line<const N: usize>(ui: &mut Ui, heading: &str, texts: [&str; N], values: [f32; N]) {
    let rounded = |value: f32| ((value * 10.0).round() / 10.0).to_string();
    let stats = texts.into_iter().zip(values).filter(|(_, value)| *value > 0.0);
    let written = Vec::from_iter(stats.map(|(text, value)| text.replace('#', &rounded(value))));
    if !written.is_empty() {
        let line = words::capital(format!("{heading}{}", written.join(", ")));
        ui.label(RichText::new(line).size(13.5).weak());
    }
}
