//! The bar along the top: resources, the alert level, and time.

use egui::{Align2, Button, Color32, Modifiers, Response, RichText, Ui, Vec2};
use phalanx_sim::{Action, FactionView, Shortage};
use phalanx_space_war::{Briefing, alert_level};

use super::TOP_BAR_HEIGHT;
use crate::look::{self, ACCENT, DANGER, FAINT, ORDER, TEXT, WARNING, widgets, words};
use crate::play::{Cx, Play, Seat, UiRequest};
use crate::settings::Hotkey;

/// How much metal one click gives an ally.
const GIFT: u32 = 500;

impl Play {
    /// Returns the bar's lower edge.
    pub(super) fn top_bar(&mut self, ui: &Ui, cx: &Cx<'_>) -> f32 {
        let mut has_room = true;
        let bar = widgets::pinned(ui, "top bar", Align2::LEFT_TOP, Vec2::ZERO, |ui| {
            look::panel().corner_radius(0).show(ui, |ui| {
                ui.set_width(self.camera.rect.width() - 18.0);
                ui.set_height(TOP_BAR_HEIGHT - 18.0);
                ui.horizontal_centered(|ui| {
                    if let Some(own) = self.own_economy(cx.world) {
                        resources(ui, cx, own);
                    }
                    self.alert(ui, cx);
                    has_room = self.resources_in_bar(ui, cx.world);
                    widgets::rightmost(ui, |ui| self.time_and_views(ui, cx));
                });
            })
        });
        let bottom = bar.response.rect.bottom();
        if has_room { TOP_BAR_HEIGHT } else { self.resources_below_bar(ui, cx.world, bottom) }
    }

    fn alert(&self, ui: &mut Ui, cx: &Cx<'_>) {
        let sent = Briefing::of(cx.status).and_then(|it| it.alert);
        if let Some(alert) = sent.or_else(|| alert_level(cx.world, self.viewer)) {
            let tip = tr!(
                "It rises with time, and with each planet that the dominion loses. Installations, hacks and convoys can change it too. Waves and garrisons grow with it."
            );
            let value = RichText::new(alert.to_string()).color(TEXT);
            labelled_value(ui, tr!("Alert"), DANGER, value, "").on_hover_text(tip);
        }
    }

    /// Shows the time and view controls, laid out from right to left.
    fn time_and_views(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let key = |hotkey| tr!("Key: {key}", key = cx.settings.keys.name(hotkey));
        if ui.button(tr!("Menu")).on_hover_text(tr!("Key: Escape")).clicked() {
            self.requests.push(UiRequest::Menu);
        }
        let mut pressed = None;
        let mut button = |ui: &mut Ui, button: Button<'_>, hotkey: Hotkey| {
            let response =
                ui.add(button).on_hover_text(key(hotkey)).accessible_name(hotkey.label());
            pressed = pressed.or(response.clicked().then_some(hotkey));
        };
        button(ui, Button::new("?"), Hotkey::Encyclopedia);
        button(ui, Button::new(tr!("Galaxy")).selected(self.galaxy.is_open), Hotkey::Galaxy);
        ui.separator();
        if !self.is_replay {
            let (is_paused, set) =
                (self.snapshot.is_paused(), f64::from(self.snapshot.speed().percent()) / 100.0);
            let pause = Button::new(if is_paused { tr!("Resume") } else { tr!("Pause") })
                .selected(is_paused);
            button(ui, pause.min_size(Vec2::new(74.0, 0.0)), Hotkey::Pause);
            button(ui, Button::new("+"), Hotkey::Faster);
            match self.hud.speedometer.actual(self.now).filter(|&actual| actual < 0.93 * set) {
                Some(actual) => ui.colored_label(
                    WARNING,
                    tr!("{actual}× of {set}×", actual = format!("{actual:.1}"), set),
                ),
                None => ui.label(format!("{set}×")),
            }
            .on_hover_text(tr!("The speed that the match really runs at"));
            button(ui, Button::new("−"), Hotkey::Slower);
        }
        ui.label(RichText::new(words::clock(self.snapshot.tick())).monospace().size(15.0));
        ui.separator();
        self.sides_menu(ui, cx);
        if let Some(planet) = cx.world.planet(self.planet) {
            let colour = self.palette.of(self.knowledge(planet).owner);
            ui.add(
                egui::Label::new(RichText::new(planet.name()).size(17.0).color(colour)).truncate(),
            );
        }
        pressed.into_iter().for_each(|hotkey| self.press(cx.world, hotkey, Modifiers::NONE));
    }

    /// For a spectator, shows a menu of whose view to take. For a player, shows a menu for helping
    /// allies and for commanding a seat that was lent to the player.
    fn sides_menu(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let name = |faction: FactionView<'_>| look::faction_title(faction.name());
        let (Some(seat), Some(own)) = (self.seat, self.viewer) else {
            let viewed = self
                .viewer
                .and_then(|it| cx.world.faction(it))
                .map_or(tr!("Everyone").into(), name);
            ui.menu_button(tr!("View: {viewed}", viewed), |ui| {
                let sides = cx.world.factions().filter(|it| !it.is_in_reserve() && !it.is_hidden());
                let sides = sides.map(|it| (Some(it.key()), name(it)));
                for (viewer, name) in [(None, tr!("Everyone").into())].into_iter().chain(sides) {
                    if ui.selectable_label(self.viewer == viewer, name).clicked() {
                        self.view_as(viewer);
                    }
                }
            });
            return;
        };
        let is_ally = |it: &FactionView<'_>| {
            it.key() != own && !it.is_in_reserve() && cx.world.are_allied(own, it.key())
        };
        let allies: Vec<_> = (0..).zip(cx.world.seats()).filter(|(_, it)| is_ally(it)).collect();
        if allies.is_empty() {
            return;
        }
        ui.menu_button(tr!("Allies"), |ui| {
            for (number, ally) in allies {
                ui.colored_label(self.palette.of(ally.key()), name(ally));
                if ui.button(tr!("Give {metal} metal", metal = GIFT)).clicked() {
                    self.act(Action::GiveMetal { to: ally.key(), metal: GIFT });
                }
                let give = Button::new(tr!("Give the selected ships"));
                if ui.add_enabled(!self.chosen.is_empty(), give).clicked() {
                    for (ships, _) in self.chosen.selections() {
                        self.act(Action::GiveShips { to: ally.key(), ships });
                    }
                }
                let member = cx.status.member();
                let is_lent = member.is_some_and(|it| it.lent.contains(&number));
                let is_own = seat.is_lent && member.is_some_and(|it| it.seat == Some(number));
                if (is_lent || is_own) && ui.button(tr!("Command this seat")).clicked() {
                    self.sit(Some(Seat { number, is_lent }));
                }
            }
        });
    }
}

fn resources(ui: &mut Ui, cx: &Cx<'_>, own: FactionView<'_>) {
    let (held, most) = (own.treasury(), cx.world.rules().economy.max_metal);
    let lacks = |what| held.shortage == Some(what);
    let tip = tr!(
        "Buys ships and buildings. Stations and refineries yield it, and you can store {most}.",
        most = words::count(most)
    );
    let metal = amount(held.metal, lacks(Shortage::Metal));
    labelled_value(ui, tr!("Metal"), ACCENT, metal, &format!("+{}", held.metal_income))
        .on_hover_text(tip);
    let tip = tr!(
        "Used, and supplied. Each ship uses some for as long as it lives. Stations and reactors supply it."
    );
    let used = amount(held.energy_used, lacks(Shortage::Energy));
    let supply = format!("/ {}", words::count(held.energy));
    labelled_value(ui, tr!("Energy"), WARNING, used, &supply).on_hover_text(tip);
    let tip = tr!("Buys research. Stations and laboratories yield it.");
    let income = format!("+{}", held.science_income);
    labelled_value(ui, tr!("Science"), ORDER, amount(held.science, false), &income)
        .on_hover_text(tip);
}

fn amount(count: impl Into<u64>, is_short: bool) -> RichText {
    RichText::new(words::count(count)).color(if is_short { DANGER } else { TEXT })
}

/// Shows one labelled value. It has spare width, so that the bar does not shift as values change.
fn labelled_value(ui: &mut Ui, name: &str, ink: Color32, value: RichText, rate: &str) -> Response {
    let group = ui.horizontal_centered(|ui| {
        ui.set_min_width(if rate.is_empty() { 70.0 } else { 148.0 });
        ui.spacing_mut().item_spacing.x = 5.0;
        ui.label(RichText::new(name.to_uppercase()).small().color(ink).extra_letter_spacing(0.8));
        ui.label(value.size(17.0));
        ui.label(RichText::new(rate).small().color(FAINT));
    });
    group.response
}
