//! The lobby: seats, teams, the map, chat, and who is ready.

use egui::{Grid, RichText, ScrollArea, Ui, vec2};
use phalanx_app::{Choices, Contact};
use phalanx_netplay::Control;
use phalanx_space_war::options::{ADD, DIFFICULTY, MODS, SETTINGS};
use phalanx_space_war::{Preview, Status};

use super::invite::InviteRow;
use super::seats::seats;
use crate::chat::Chat;
use crate::look::{self, widgets};
use crate::menus::{self, form};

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
        let leaves = widgets::page(ui, "Lobby", vec2(1100.0, 680.0), |ui| {
            let leaves = widgets::footer(ui, |ui| {
                let leaves = widgets::button(ui, "Leave").clicked();
                readiness(ui, status, &mut controls);
                leaves
            });
            let panel = egui::Panel::right("match").frame(egui::Frame::NONE).exact_size(320.0);
            let panel = panel.resizable(false).show_separator_line(false);
            panel.show(ui, |ui| self.match_panel(ui, status, &mut controls));
            let rest = ui.available_rect_before_wrap();
            let ui = &mut ui
                .new_child(egui::UiBuilder::new().max_rect(rest.with_max_x(rest.right() - 16.0)));
            let height = ui.available_height() - 200.0;
            ScrollArea::vertical()
                .max_height(height)
                .auto_shrink(false)
                .show(ui, |ui| seats(ui, status, &mut controls));
            egui::Frame::new()
                .fill(look::INSET_BACKGROUND)
                .inner_margin(8)
                .corner_radius(4)
                .show(ui, |ui| controls.extend(chat.ui(ui, 140.0)));
            leaves
        });
        (controls, leaves)
    }

    /// Shows the map, the match's options, and how others can join.
    fn match_panel(&mut self, ui: &mut Ui, status: &Status, controls: &mut Vec<Control>) {
        let preview = Preview::read(&status.lobby.preview);
        let (chart, is_leader) = (preview.as_ref(), status.is_leader());
        let offered = chart.map_or(&[][..], |it| &it.mods);
        let rows = offered.iter().map(|it| 2 + it.settings.len()).sum::<usize>();
        let rows = rows + chart.map_or(0, |it| it.options.len());
        let side = ui.available_height() - 190.0 - 30.0 * rows.min(8) as f32;
        menus::chart(ui, chart, vec2(320.0, side.clamp(120.0, 320.0)));
        ui.add_enabled_ui(is_leader, |ui| self.choices(ui, status, chart, controls));
        if let Some(code) = &status.invite {
            self.invite.ui(ui, code);
        } else if let Some(port) = status.listening.map(|address| address.port()) {
            let text = format!(
                "Players on your network see this game under Join. Others need your address, and \
                 UDP port {port}."
            );
            ui.label(RichText::new(text).small().weak());
        }
        let is_open = is_leader && chart.is_some_and(|it| it.is_new);
        ui.add_enabled_ui(is_open, |ui| mods(ui, status, chart, controls));
    }

    fn choices(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        chart: Option<&Preview>,
        controls: &mut Vec<Control>,
    ) {
        let settings = &status.lobby.settings;
        Grid::new("choices").min_col_width(80.0).show(ui, |ui| {
            if let Some(name) =
                form::choice(ui, "Scenario", &settings.scenario, &status.lobby.scenarios)
            {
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
                let picked = form::choice(ui, "Difficulty", own, &chart.difficulties);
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

fn mods(ui: &mut Ui, status: &Status, chart: Option<&Preview>, controls: &mut Vec<Control>) {
    let Some(chart) = chart else { return };
    edit_mods(status, controls, |choice| {
        choice.ui(ui, &chart.options, &chart.mods, &chart.warnings)
    });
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
        _ if status.contact != Contact::Connected => "The host is not answering".into(),
        _ if !unready.is_empty() => format!("Waiting for {}", unready.join(", ")),
        _ if !lobby.waits_for_start => "The match starts when enough players have joined".into(),
        Some(leader) if *leader != own.name => format!("{leader} starts the match"),
        _ => String::new(),
    });
    let (text, is_enabled, control) = if status.is_leader() && lobby.waits_for_start {
        ("Start", unready.is_empty(), Control::Start)
    } else {
        (if own.is_ready { "Not ready" } else { "Ready" }, true, Control::Ready(!own.is_ready))
    };
    controls.extend(widgets::main_button(ui, text, is_enabled).clicked().then_some(control));
}
