//! The table of seats, teams and people, which the lobby and the match's menu share.

use egui::{ComboBox, Grid, RichText, Ui};
use phalanx_app::narration;
use phalanx_netplay::{Control, Member, Stage};
use phalanx_space_war::Status;

use super::host_address::HostAddress;
use crate::look::{self, widgets};

/// The teams that are offered in addition to those that the scenario defines.
const SPARE_TEAMS: [&str; 2] = [tr_noop!("north"), tr_noop!("south")];

/// Draws a row for each seat and one for the spectators, with buttons for the allowed actions.
pub(super) fn seats(ui: &mut Ui, status: &Status, controls: &mut Vec<Control>) {
    let grid = Grid::new("seats").striped(true).min_col_width(90.0).min_row_height(30.0);
    grid.spacing([14.0, 4.0]).show(ui, |ui| {
        [tr!("Seat"), tr!("Team"), tr!("Players"), ""]
            .into_iter()
            .for_each(|title| widgets::caption(ui, title));
        ui.end_row();
        for number in (0..status.lobby.seats.len() as u16).map(Some).chain([None]) {
            row(ui, status, number, controls);
            ui.end_row();
        }
    });
    if status.lobby.stage != Stage::Lobby {
        HostAddress::of(status).iter().for_each(|host| host.ui(ui));
    }
}

/// Draws the row of a seat, or with no `number` that of the spectators.
fn row(ui: &mut Ui, status: &Status, number: Option<u16>, controls: &mut Vec<Control>) {
    let (lobby, is_leader) = (&status.lobby, status.is_leader());
    let is_open = lobby.stage == Stage::Lobby;
    let seat = number.map(|number| (number, &lobby.seats[usize::from(number)]));
    let sitters: Vec<_> = lobby.members.iter().filter(|it| it.seat == number).collect();
    let name = seat.map_or(tr!("Watching").into(), |(_, seat)| look::faction_title(&seat.name));
    ui.label(&name);
    match seat {
        Some((number, _)) if is_open && is_leader => controls.extend(team_box(ui, status, number)),
        Some((_, seat)) => drop(ui.label(team_name(seat.team.as_deref()))),
        None => drop(ui.label("")),
    }
    let borrower = number.and_then(|seat| lobby.members.iter().find(|it| it.lent.contains(&seat)));
    ui.vertical(|ui| {
        ui.set_min_width(220.0);
        ui.add_space(3.0);
        sitters.iter().for_each(|member| person(ui, status, member, controls));
        if let Some(ally) = borrower {
            ui.weak(tr!("Lent to {name}", name = ally.name));
        }
    });
    ui.horizontal(|ui| {
        let has_person = sitters.iter().any(|it| !it.is_bot());
        let mut button = |text: &str, control| {
            let button = ui.button(text).accessible_name(format!("{text}: {name}"));
            controls.extend(button.clicked().then_some(control));
        };
        match number {
            _ if number == status.seat() => {}
            None => button(tr!("Watch"), Control::Sit(None)),
            Some(_) if !has_person => button(tr!("Sit"), Control::Sit(number)),
            Some(_) if is_open => button(tr!("Share"), Control::Sit(number)),
            Some(_) => {}
        }
        let Some((number, seat)) = seat.filter(|_| is_leader && !has_person) else { return };
        if !sitters.is_empty() || borrower.is_some() {
            return button(tr!("Empty"), Control::Vacate(number));
        }
        button(tr!("Add bot"), Control::Bot(number));
        let team = |other: u16| lobby.seats.get(usize::from(other))?.team.as_ref();
        let is_ally =
            |it: &&Member| seat.team.is_some() && it.seat.and_then(team) == seat.team.as_ref();
        ui.menu_button(tr!("Lend"), |ui| {
            for ally in lobby.members.iter().filter(|it| !it.is_bot()).filter(is_ally) {
                if ui.button(&ally.name).clicked() {
                    controls.push(Control::Lend(number, ally.name.clone()));
                }
            }
        });
    });
}

fn team_name(team: Option<&str>) -> String {
    team.map_or(tr!("No team").into(), look::faction_title)
}

fn team_box(ui: &mut Ui, status: &Status, seat: u16) -> Option<Control> {
    let seats = &status.lobby.seats;
    let own = seats[usize::from(seat)].team.as_deref();
    let defined = seats.iter().map(|it| it.team.as_deref());
    let mut teams = Vec::from_iter(defined.chain(SPARE_TEAMS.map(Some)).chain([None]));
    teams.sort_unstable();
    teams.dedup();
    let mut picked = own;
    let list = ComboBox::from_id_salt(("team", seat)).selected_text(team_name(own));
    let list = list.show_ui(ui, |ui| {
        for team in teams {
            ui.selectable_value(&mut picked, team, team_name(team));
        }
    });
    list.response.accessible_name(tr!("Team of seat {number}", number = seat + 1));
    (picked != own).then(|| Control::Team(seat, picked.map(str::to_owned)))
}

fn person(ui: &mut Ui, status: &Status, member: &Member, controls: &mut Vec<Control>) {
    ui.horizontal(|ui| {
        let is_own = Some(&member.name) == status.name.as_ref();
        if status.is_leader() && !is_own && !member.is_bot() {
            ui.menu_button(&member.name, |ui| {
                let name = || member.name.clone();
                controls.extend(ui.button(tr!("Kick")).clicked().then(name).map(Control::Kick));
                controls.extend(ui.button(tr!("Ban")).clicked().then(name).map(Control::Ban));
            });
        } else {
            ui.colored_label(if is_own { look::ACCENT } else { look::TEXT }, &member.name);
        }
        let (note, colour) = match narration::condition(member.condition) {
            Some(trouble) => (tr!(trouble), look::WARNING),
            None if member.is_host => (tr!("host"), look::FAINT),
            None if status.lobby.stage != Stage::Lobby || member.seat.is_none() => {
                (if member.is_streaming { tr!("streaming") } else { "" }, look::FAINT)
            }
            None if member.is_ready => (tr!("ready"), look::ORDER),
            None => (tr!("not ready"), look::WARNING),
        };
        ui.label(RichText::new(note).small().color(colour));
    });
}
