//! The lobby: seats, teams, the map, chat, and who is ready.

use egui::{Grid, RichText, ScrollArea, Ui, vec2};
use phalanx_app::{Choices, Contact};
use phalanx_netplay::Control;
use phalanx_space_war::options::{ADD, DIFFICULTY, MODS, SETTINGS};
use phalanx_space_war::{BENCHMARK_SCENARIOS, Preview, Status};

use super::invite::InviteRow;
use super::seats::seats;
use crate::chat::Chat;
use crate::look::{self, widgets};
use crate::menus::{self, form};

/// The width that the table of seats needs. The match's panel has the rest.
const SEATS_WIDTH: f32 = 690.0;

#[derive(Default)]
pub(super) struct LobbyScreen {
    /// The seed, while it is being typed.
    seed: Option<String>,
    invite: InviteRow,
}

impl LobbyScreen {
    /// Draws the lobby. Returns the player's requests, and whether the player chose to leave.
    pub(super) fn ui(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        chat: &mut Chat,
    ) -> (Vec<Control>, bool) {
        menus::backdrop(ui);
        let mut controls = Vec::new();
        let preview = Preview::read(&status.lobby.preview);
        let chart = preview.as_ref();
        let leaves = widgets::page(ui, tr!("Lobby"), vec2(1240.0, 700.0), |ui| {
            let leaves = widgets::footer(ui, |ui| {
                let leaves = widgets::button(ui, tr!("Leave")).clicked();
                readiness(ui, status, &mut controls);
                leaves
            });
            let width = (ui.available_width() - SEATS_WIDTH).max(340.0);
            menus::side_panel(ui, "match", width, |ui| {
                self.match_panel(ui, status, chart, &mut controls);
            });
            let frame =
                egui::Frame::new().outer_margin(egui::Margin { top: 6, ..Default::default() });
            let panel = egui::Panel::bottom("chat").frame(frame).resizable(false);
            panel.show_separator_line(false).show(ui, |ui| {
                self.how_to_join(ui, status);
                let inset = egui::Frame::new().fill(look::INSET_BACKGROUND).corner_radius(4);
                inset.inner_margin(8).show(ui, |ui| controls.extend(chat.ui(ui, 90.0)));
            });
            ScrollArea::both().auto_shrink(false).show(ui, |ui| seats(ui, status, &mut controls));
            leaves
        });
        (controls, leaves)
    }

    fn how_to_join(&mut self, ui: &mut Ui, status: &Status) {
        if let Some(code) = &status.invite {
            self.invite.ui(ui, code);
        } else if let Some(port) = status.listening.map(|address| address.port()) {
            let text = tr!(
                "Players on your network see this game under Join. Others need your address, and UDP port {port}.",
                port
            );
            ui.label(RichText::new(text).small().weak());
        }
    }

    /// Shows the map and the match's choices, mods and options.
    fn match_panel(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        chart: Option<&Preview>,
        controls: &mut Vec<Control>,
    ) {
        let (options, mods) = chart.map_or((&[][..], &[][..]), |it| (&it.options, &it.mods));
        let share = if options.is_empty() && mods.is_empty() { 0.7 } else { 0.34 };
        menus::chart(ui, chart, ui.available_size() * vec2(1.0, share));
        ui.add_enabled_ui(status.is_leader(), |ui| self.choices(ui, status, chart, controls));
        let Some(chart) = chart else { return };
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if !status.is_leader() || !chart.is_new {
                ui.disable();
            }
            // The options come last, because a long list of them would push the mods out of view.
            edit_mods(status, controls, |choice| {
                choice.mods_ui(ui, mods, &chart.warnings);
                choice.options_ui(ui, options);
            });
        });
    }

    fn choices(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        chart: Option<&Preview>,
        controls: &mut Vec<Control>,
    ) {
        let settings = &status.lobby.settings;
        let mut scenarios = status.lobby.scenarios.clone();
        scenarios.retain(|name| !BENCHMARK_SCENARIOS.contains(&name.as_str()));
        Grid::new("choices").min_col_width(80.0).show(ui, |ui| {
            if let Some(name) = form::choice(ui, tr!("Scenario"), &settings.scenario, &scenarios) {
                // Clear the difficulty, because the new scenario may not offer it.
                if settings.options.contains_key(DIFFICULTY) {
                    controls.push(Control::Set(DIFFICULTY.into(), None));
                }
                let offered = chart.map_or(&[][..], |it| &it.mods);
                edit_mods(status, controls, |choice| {
                    choice.forget_options(chart.map_or(&[], |it| &it.options));
                    choice.keep_settings_of_chosen_mods(offered);
                });
                controls.push(Control::Scenario(name));
            }
            let Some(chart) = chart.filter(|chart| chart.is_new) else { return };
            if let Some(own) = chart.difficulty.as_ref() {
                let picked = form::choice(ui, tr!("Difficulty"), own, &chart.difficulties);
                controls.extend(picked.map(|name| Control::Set(DIFFICULTY.into(), Some(name))));
            }
            let mut seed = self.seed.take().unwrap_or_else(|| chart.seed_text());
            let (line, is_rolled) = form::seed_row(ui, &mut seed);
            if is_rolled || line.lost_focus() && seed != chart.seed_text() {
                controls.push(Control::Set(Choices::SEED.into(), Some(seed.clone())));
            }
            self.seed = Some(seed).filter(|_| line.has_focus());
        });
    }
}

/// Adds the controls that make the changes which `edit` makes to the lobby's choice of mods.
fn edit_mods(
    status: &Status,
    controls: &mut Vec<Control>,
    edit: impl FnOnce(&mut menus::ModChoice),
) {
    let list = |key| {
        let written = status.lobby.settings.options.get(key).into_iter();
        let names = written.flat_map(|it| it.split(',')).map(str::trim);
        names.filter(|name| !name.is_empty()).map(String::from).collect()
    };
    let old = menus::ModChoice { mods: list(MODS), added: list(ADD), settings: list(SETTINGS) };
    let mut new = old.clone();
    edit(&mut new);
    // Send the mods last, so that a mod's factions and settings are removed before the mod is.
    for (key, old, new) in [
        (SETTINGS, old.settings, new.settings),
        (ADD, old.added, new.added),
        (MODS, old.mods, new.mods),
    ] {
        let value = Some(new.join(",")).filter(|value| !value.is_empty());
        controls.extend((old != new).then(|| Control::Set(key.into(), value)));
    }
}

fn readiness(ui: &mut Ui, status: &Status, controls: &mut Vec<Control>) {
    let (lobby, Some(own)) = (&status.lobby, status.member()) else { return };
    let unready =
        lobby.members.iter().filter(|it| it.seat.is_some() && !it.is_ready && it.name != own.name);
    let unready: Vec<_> = unready.map(|member| member.name.as_str()).collect();
    ui.weak(match &lobby.leader {
        _ if status.contact != Contact::Connected => tr!("The host is not answering").into(),
        _ if !unready.is_empty() => {
            tr!("Waiting for {players}", players = crate::text::list(&unready))
        }
        _ if !lobby.waits_for_start => {
            tr!("The match starts when enough players have joined").into()
        }
        Some(leader) if *leader != own.name => tr!("{leader} starts the match", leader),
        _ => String::new(),
    });
    let (text, is_enabled, control) = if status.is_leader() && lobby.waits_for_start {
        (tr!("Start"), unready.is_empty(), Control::Start)
    } else {
        (
            if own.is_ready { tr!("Not ready") } else { tr!("Ready") },
            true,
            Control::Ready(!own.is_ready),
        )
    };
    controls.extend(widgets::main_button(ui, text, is_enabled).clicked().then_some(control));
}
