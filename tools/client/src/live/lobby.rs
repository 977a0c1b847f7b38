//! The lobby: seats, teams, the map, chat, and who is ready.

use egui::{ComboBox, Grid, RichText, ScrollArea, Ui, vec2};
use phalanx_netplay::{Control, Member, Stage};
use phalanx_session::{
    ADD, Chart, Contact, DIFFICULTY, MODS, OfferedMod, SEED, Status, catalogue, narration,
};

use super::invite::InviteRow;
use crate::chat::Chat;
use crate::look::{self, widgets, words};
use crate::menus;

/// The teams that are on offer beside the scenario's own.
const SPARE_TEAMS: [&str; 2] = ["north", "south"];

#[derive(Default)]
pub(super) struct LobbyScreen {
    /// The seed, while it is being typed.
    seed: Option<String>,
    invite: InviteRow,
}

impl LobbyScreen {
    /// Returns what the player asks for, and whether they leave.
    pub(super) fn ui(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        chat: &mut Chat,
    ) -> (Vec<Control>, bool) {
        menus::backdrop(ui);
        let (mut controls, lobby) = (Vec::new(), &status.lobby);
        let chart = Chart::read(&lobby.preview);
        let leaves = widgets::page(ui, "Lobby", vec2(1100.0, 680.0), |ui| {
            let leaves = widgets::footer(ui, |ui| {
                let leaves = widgets::button(ui, "Leave").clicked();
                readiness(ui, status, &mut controls);
                leaves
            });
            egui::Panel::right("match").frame(egui::Frame::NONE).exact_size(320.0).resizable(false).show_separator_line(false).show(ui, |ui| {
                let rows = chart.as_ref().map_or(0, |it| it.mods.len().min(3));
                let side = (ui.available_height() - 190.0 - 60.0 * rows as f32).clamp(120.0, 320.0);
                menus::chart(ui, chart.as_ref(), vec2(320.0, side));
                ui.add_enabled_ui(status.is_leader(), |ui| self.choices(ui, status, chart.as_ref(), &mut controls));
                if let Some(code) = &status.invite {
                    self.invite.ui(ui, code);
                } else if let Some(address) = status.listening {
                    let text = format!("Players on your network see this game under Join. Others need your address, and UDP port {}.", address.port());
                    ui.label(RichText::new(text).small().weak());
                }
                let offered = chart.as_ref().map_or(&[][..], |it| &it.mods);
                let is_open = status.is_leader() && chart.as_ref().is_some_and(|it| it.is_new);
                ui.add_enabled_ui(is_open, |ui| mods(ui, status, offered, &mut controls));
            });
            let rest = ui.available_rect_before_wrap();
            let ui = &mut ui
                .new_child(egui::UiBuilder::new().max_rect(rest.with_max_x(rest.right() - 16.0)));
            let height = ui.available_height() - 200.0;
            ScrollArea::vertical()
                .max_height(height)
                .auto_shrink(false)
                .show(ui, |ui| seats(ui, status, &mut controls));
            egui::Frame::new()
                .fill(look::WELL)
                .inner_margin(8)
                .corner_radius(4)
                .show(ui, |ui| controls.extend(chat.ui(ui, 140.0)));
            leaves
        });
        (controls, leaves)
    }

    fn choices(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        chart: Option<&Chart>,
        controls: &mut Vec<Control>,
    ) {
        let settings = &status.lobby.settings;
        Grid::new("choices").min_col_width(80.0).show(ui, |ui| {
            if let Some(name) =
                menus::choice(ui, "Scenario", &settings.scenario, &status.lobby.scenarios)
            {
                // Another scenario may have no such difficulty.
                controls.extend(
                    settings
                        .options
                        .contains_key(DIFFICULTY)
                        .then(|| Control::Set(DIFFICULTY.into(), None)),
                );
                controls.push(Control::Scenario(name));
            }
            let Some(chart) = chart.filter(|chart| chart.is_new) else { return };
            if let Some(own) = chart.difficulty.as_ref() {
                let picked = menus::choice(ui, "Difficulty", own, &chart.difficulties);
                controls.extend(picked.map(|name| Control::Set(DIFFICULTY.into(), Some(name))));
            }
            let mut seed = self.seed.take().unwrap_or_else(|| chart.seed.to_string());
            let (line, is_rolled) = menus::seed_row(ui, &mut seed);
            if is_rolled || line.lost_focus() && seed != chart.seed.to_string() {
                controls.push(Control::Set(SEED.into(), Some(seed.clone())));
            }
            self.seed = Some(seed).filter(|_| line.has_focus());
        });
    }
}

fn mods(ui: &mut Ui, status: &Status, offered: &[OfferedMod], controls: &mut Vec<Control>) {
    let list = |key| {
        let written = status.lobby.settings.options.get(key).into_iter();
        written.flat_map(|it| catalogue::names(it)).map(String::from).collect()
    };
    let old = menus::ModChoice { mods: list(MODS), added: list(ADD) };
    let mut new = old.clone();
    new.ui(ui, offered);
    // A mod's factions go before it does.
    for (key, old, new) in [(ADD, old.added, new.added), (MODS, old.mods, new.mods)] {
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
        _ if status.contact != Contact::Fine => "The host is not answering".into(),
        _ if !unready.is_empty() => format!("Waiting for {}", unready.join(", ")),
        _ if !lobby.waits_for_start => "The match starts when enough players have joined".into(),
        Some(leader) if *leader != own.name => format!("{leader} starts the match"),
        _ => String::new(),
    });
    if status.is_leader() && lobby.waits_for_start {
        controls.extend(
            widgets::main_button(ui, "Start", unready.is_empty())
                .clicked()
                .then_some(Control::Start),
        );
    } else {
        let text = if own.is_ready { "Not ready" } else { "Ready" };
        controls.extend(
            widgets::main_button(ui, text, true).clicked().then_some(Control::Ready(!own.is_ready)),
        );
    }
}

/// A row for each seat and one for the spectators, with what the player may do about them.
pub(super) fn seats(ui: &mut Ui, status: &Status, controls: &mut Vec<Control>) {
    let (lobby, own) = (&status.lobby, status.member().and_then(|member| member.seat));
    let (is_open, is_leader) = (lobby.stage == Stage::Lobby, status.is_leader());
    Grid::new("seats")
        .striped(true)
        .min_col_width(90.0)
        .min_row_height(30.0)
        .spacing([14.0, 4.0])
        .show(ui, |ui| {
            ["Seat", "Team", "Players", ""]
                .into_iter()
                .for_each(|title| widgets::caption(ui, title));
            ui.end_row();
            for number in (0..lobby.seats.len() as u16).map(Some).chain([None]) {
                let seat = number.map(|number| (number, &lobby.seats[usize::from(number)]));
                let sitters: Vec<_> = lobby.members.iter().filter(|it| it.seat == number).collect();
                let name = seat.map_or("Watching".into(), |(_, seat)| words::capital(&seat.name));
                ui.label(&name);
                match seat {
                    Some((number, _)) if is_open && is_leader => {
                        controls.extend(team_box(ui, status, number))
                    }
                    _ => drop(ui.label(
                        seat.map_or(String::new(), |(_, seat)| team_name(seat.team.as_deref())),
                    )),
                }
                let borrower = lobby
                    .members
                    .iter()
                    .find(|it| number.is_some_and(|seat| it.lent.contains(&seat)));
                ui.vertical(|ui| {
                    ui.set_min_width(220.0);
                    ui.add_space(3.0);
                    sitters.iter().for_each(|member| person(ui, status, member, controls));
                    if let Some(ally) = borrower {
                        ui.weak(format!("Lent to {}", ally.name));
                    }
                });
                ui.horizontal(|ui| {
                    let has_person = sitters.iter().any(|it| !it.is_bot());
                    let mut button = |text: &str, control| {
                        controls.extend(
                            ui.button(text)
                                .accessible_name(format!("{text}: {name}"))
                                .clicked()
                                .then_some(control),
                        );
                    };
                    if number != own && (is_open || !has_person || number.is_none()) {
                        button(
                            if number.is_none() {
                                "Watch"
                            } else if has_person {
                                "Share"
                            } else {
                                "Sit"
                            },
                            Control::Sit(number),
                        );
                    }
                    let Some((number, seat)) = seat.filter(|_| is_leader && !has_person) else {
                        return;
                    };
                    if !sitters.is_empty() || borrower.is_some() {
                        return button("Empty", Control::Vacate(number));
                    }
                    button("Add bot", Control::Bot(number));
                    let team = |other: u16| {
                        lobby.seats.get(usize::from(other)).and_then(|it| it.team.as_ref())
                    };
                    let allies = lobby.members.iter().filter(|it| {
                        !it.is_bot()
                            && seat.team.is_some()
                            && it.seat.and_then(team) == seat.team.as_ref()
                    });
                    ui.menu_button("Lend", |ui| {
                        allies.for_each(|ally| {
                            controls.extend(
                                ui.button(&ally.name)
                                    .clicked()
                                    .then(|| Control::Lend(number, ally.name.clone())),
                            )
                        });
                    });
                });
                ui.end_row();
            }
        });
}

fn team_name(team: Option<&str>) -> String {
    team.map_or("No team".into(), words::capital)
}

fn team_box(ui: &mut Ui, status: &Status, seat: u16) -> Option<Control> {
    let seats = &status.lobby.seats;
    let own = seats[usize::from(seat)].team.as_deref();
    let mut teams: Vec<_> = seats
        .iter()
        .map(|it| it.team.as_deref())
        .chain(SPARE_TEAMS.map(Some))
        .chain([None])
        .collect();
    teams.sort_unstable();
    teams.dedup();
    let mut picked = own;
    let list = ComboBox::from_id_salt(("team", seat)).selected_text(team_name(own));
    let list = list.show_ui(ui, |ui| {
        teams
            .into_iter()
            .for_each(|team| drop(ui.selectable_value(&mut picked, team, team_name(team))))
    });
    list.response.accessible_name(format!("Team of seat {}", seat + 1));
    (picked != own).then(|| Control::Team(seat, picked.map(str::to_owned)))
}

fn person(ui: &mut Ui, status: &Status, member: &Member, controls: &mut Vec<Control>) {
    ui.horizontal(|ui| {
        let is_own = Some(&member.name) == status.name.as_ref();
        if status.is_leader() && !is_own && !member.is_bot() {
            ui.menu_button(&member.name, |ui| {
                controls.extend(
                    ui.button("Kick").clicked().then(|| Control::Kick(member.name.clone())),
                );
                controls
                    .extend(ui.button("Ban").clicked().then(|| Control::Ban(member.name.clone())));
            });
        } else {
            ui.colored_label(if is_own { look::ACCENT } else { look::TEXT }, &member.name);
        }
        let (note, colour) = match narration::condition(member.condition) {
            Some(trouble) => (trouble, look::WARNING),
            None if member.is_host => ("host", look::FAINT),
            None if status.lobby.stage != Stage::Lobby || member.seat.is_none() => {
                (if member.is_streaming { "streaming" } else { "" }, look::FAINT)
            }
            None if member.is_ready => ("ready", look::ORDER),
            None => ("not ready", look::WARNING),
        };
        ui.label(RichText::new(note).small().color(colour));
    });
}
