//! The tooltip that describes a ship type and its counters.

use egui::{Color32, RichText, Ui};
use phalanx_sim::{
    FactionKey, Rules, ShipStats, ShipType, ShipView, Stance, TICKS_PER_SECOND, World,
};

use super::counters::counters;
use crate::assets;
use crate::look::{DANGER, ORDER, faction_title, widgets, words};
use crate::play::Play;
use crate::play::interface::offer_lookup;
use crate::units::length;

impl Play {
    pub(in crate::play) fn ship_tooltip(&self, ui: &Ui, ship: ShipView<'_>) {
        let world = ship.planet().world();
        widgets::pointer_tooltip(ui, "ship", |ui| {
            let owner = self.name_with_stance(world, ship.faction());
            let hull = length(ship.hull()).round();
            let text = match (ship.is_finished(), ship.is_cloaked()) {
                (false, _) => tr!("{owner}: hull {hull}, being built", owner, hull),
                (true, true) => tr!("{owner}: hull {hull}, cloaked", owner, hull),
                (true, false) => tr!("{owner}: hull {hull}", owner, hull),
            };
            ui.colored_label(self.palette.of(ship.faction()), text);
            describe(ui, world.rules(), ship.ship_type(), Some(ship.stats()));
            // Another side's passengers are secret.
            if self.viewer.is_none_or(|own| world.are_allied(own, ship.faction())) {
                passengers(ui, ship);
            }
            if self.boarding(world, Some(ship)).is_ok() {
                ui.weak(tr!("Right-click to board it."));
            }
            self.list_modifiers(ui, ship);
        });
    }

    /// A faction's name, and what it is to the viewer.
    pub(in crate::play) fn name_with_stance(&self, world: &World, faction: FactionKey) -> String {
        let other = self.viewer.filter(|&own| own != faction);
        let name =
            world.faction(faction).map_or(tr!("nobody").into(), |it| faction_title(it.name()));
        match other.and_then(|own| world.stance(own, faction)) {
            Some(Stance::Hostile) => tr!("{name} (enemy)", name),
            Some(Stance::Neutral) => tr!("{name} (neutral)", name),
            Some(Stance::Allied) => tr!("{name} (ally)", name),
            None => name,
        }
    }
}

/// Shows what a transport carries.
pub(super) fn passengers(ui: &mut Ui, ship: ShipView<'_>) {
    if ship.ship_type().cargo > 0 {
        let (aboard, free) =
            (words::count(ship.passengers() as u64), words::count(ship.free_berths()));
        ui.label(tr!("Passengers: {aboard}. Free berths: {free}.", aboard, free));
    }
}

/// Shows the description of a ship type. To describe one particular ship, pass its `stats`, which
/// include its upgrades.
pub(in crate::play) fn describe(
    ui: &mut Ui,
    rules: &Rules,
    kind: &ShipType,
    stats: Option<ShipStats>,
) {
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
    let texts = [tr!("hull #"), tr!("shield #"), tr!("armour #"), tr!("speed #")];
    stats_line(ui, None, texts, [hull, shield, armour, speed]);
    let texts = [tr!("# damage"), tr!("every # s"), tr!("range #")];
    stats_line(ui, Some(|list| tr!("Fires {list}", list)), texts, [damage, reload, range]);
    let yields =
        [kind.produces.metal, kind.produces.energy, kind.produces.science].map(|it| it as f32);
    let texts = [tr!("# metal a second"), tr!("# energy"), tr!("# science a second")];
    stats_line(ui, Some(|list| tr!("Yields {list}", list)), texts, yields);
    stats_line(ui, None, [tr!("carries # berths of ships")], [kind.cargo as f32]);
    let seconds = kind.blueprint.as_ref().map_or(0.0, |it| it.seconds.into());
    let costs = [kind.cost as f32, kind.energy as f32, seconds];
    let texts = [tr!("# metal"), tr!("# energy"), tr!("# s to build")];
    stats_line(ui, Some(|list| tr!("Takes {list}", list)), texts, costs);
    if !kind.resource_income.is_empty() {
        let list = super::price(ui, &kind.resource_income);
        ui.label(RichText::new(tr!("Also yields {list} a second", list)).size(13.5).weak());
    }
    if !kind.resource_cost.is_empty() {
        let list = super::price(ui, &kind.resource_cost);
        ui.label(RichText::new(tr!("Also takes {list}", list)).size(13.5).weak());
    }
    let (cloak, detector) = stats.map_or((kind.cloak, kind.detector), |it| (it.cloak, it.detector));
    let reveal = cloak.map_or(0.0, |it| f32::from(it.reveal_ticks) / TICKS_PER_SECOND as f32);
    let texts =
        [tr!("cloaks # s after it was last revealed"), tr!("detects cloaked ships within #")];
    stats_line(ui, None, texts, [reveal, length(detector)]);
    let [best, worst] = counters(rules, kind).map(|names| {
        Vec::from_iter(names.iter().map(|name| assets::translate(ui, name))).join(", ")
    });
    if !best.is_empty() {
        ui.label(RichText::new(tr!("Strong against {best}", best)).size(13.5).color(ORDER));
    }
    if !worst.is_empty() {
        ui.label(RichText::new(tr!("Weak against {worst}", worst)).size(13.5).color(DANGER));
    }
    offer_lookup(ui, &kind.name);
}

/// Shows each positive value in place of the `#` in its text, or nothing if there is none.
fn stats_line<const N: usize>(
    ui: &mut Ui,
    sentence: Option<fn(String) -> String>,
    texts: [&str; N],
    values: [f32; N],
) {
    let rounded = |value: f32| ((value * 10.0).round() / 10.0).to_string();
    let stats = texts.into_iter().zip(values).filter(|(_, value)| *value > 0.0);
    let written = Vec::from_iter(stats.map(|(text, value)| text.replace('#', &rounded(value))));
    if !written.is_empty() {
        let line = sentence.unwrap_or(words::capital)(written.join(", "));
        ui.label(RichText::new(line).size(13.5).weak());
    }
}
