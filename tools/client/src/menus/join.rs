//! Finding a game to join.

use egui::{Button, Grid, RichText, ScrollArea, TextEdit, Ui, vec2};
use phalanx_app::JoinArgs;
use phalanx_netplay::transport::lan::Listing;
use phalanx_netplay::transport::{Address, Invite, Kind, ParseError};
use phalanx_netplay::{MAX_NAME_CHARS, PROTOCOL_VERSION};
use phalanx_sim::SpaceWar;

use crate::app::{Next, Shell, Start};
use crate::job::Job;
use crate::look::{self, widgets};

#[derive(Default)]
pub(crate) struct Join {
    search: Option<Job<Vec<(Address, Listing)>>>,
    found: Option<Result<Vec<(Address, Listing)>, String>>,
    address: String,
    /// The invite code. At most one of `address` and `code` is filled in at a time.
    code: String,
    password: String,
    spectates: bool,
    streams: bool,
    is_plain: bool,
}

impl Join {
    pub(super) fn ui(&mut self, ui: &mut Ui, shell: &mut Shell) -> Option<Next> {
        self.found = Job::take(&mut self.search).or(self.found.take());
        if self.search.is_none() && !matches!(self.found, Some(Err(_))) {
            let scope = shell.scope;
            self.search = Some(Job::start(move || phalanx_app::find_games::<SpaceWar>(scope)));
        }
        widgets::page(ui, "Join a game", vec2(940.0, 540.0), |ui| {
            let (back, mut joins) = widgets::footer(ui, |ui| {
                (super::back(ui), widgets::main_button(ui, "Join", self.is_ready()).clicked())
            });
            ui.horizontal_top(|ui| {
                let lists = |ui: &mut Ui| {
                    ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| self.lists(ui, shell))
                        .inner
                };
                joins |= ui
                    .allocate_ui(ui.available_size() - vec2(350.0, 0.0), |ui| {
                        ui.vertical(lists).inner
                    })
                    .inner;
                ui.add_space(10.0);
                Grid::new("form").spacing([8.0, 8.0]).show(ui, |ui| {
                    let line = widgets::field(
                        ui,
                        "Address",
                        TextEdit::singleline(&mut self.address).hint_text("Host, or host:port"),
                    );
                    let code = widgets::field(
                        ui,
                        "Invite code",
                        TextEdit::singleline(&mut self.code).hint_text("Or paste a friend's code"),
                    );
                    if line.changed() {
                        self.code.clear();
                    } else if code.changed() {
                        self.address.clear();
                    }
                    if let Some(Err(why)) = self.invite() {
                        ui.label("");
                        ui.vertical(|ui| widgets::error_text(ui, &why.to_string()));
                        ui.end_row();
                    }
                    joins |= (line.lost_focus() || code.lost_focus())
                        && ui.input(|input| input.key_pressed(egui::Key::Enter));
                    widgets::field(
                        ui,
                        "Your name",
                        TextEdit::singleline(&mut shell.settings.name).char_limit(MAX_NAME_CHARS),
                    );
                    widgets::field(
                        ui,
                        "Password",
                        TextEdit::singleline(&mut self.password).password(true).hint_text("None"),
                    );
                    for (is_on, text) in [
                        (&mut self.spectates, "Only watch"),
                        (&mut self.streams, "Stream it, for a weak machine"),
                        (&mut self.is_plain, "Unencrypted, for a trusted LAN"),
                    ] {
                        ui.label("");
                        ui.checkbox(is_on, RichText::new(text).color(look::FAINT));
                        ui.end_row();
                    }
                });
            });
            back.or((joins && self.is_ready()).then(|| self.join(shell)))
        })
    }

    fn invite(&self) -> Option<Result<Invite, ParseError>> {
        (!self.code.trim().is_empty()).then(|| self.code.parse())
    }

    fn is_ready(&self) -> bool {
        self.invite().map_or(!self.address.trim().is_empty(), |invite| invite.is_ok())
    }

    /// Lists the LAN games and the recent hosts. Returns whether an entry was double-clicked.
    fn lists(&mut self, ui: &mut Ui, shell: &Shell) -> bool {
        let mut joins = false;
        let mut entry =
            |ui: &mut Ui, text: String, notes: String, address: String, kind: Option<Kind>| {
                let button = Button::selectable(self.address == address, &text)
                    .right_text(RichText::new(notes).small());
                let response = ui
                    .add(button.truncate().min_size(vec2(ui.available_width(), 32.0)))
                    .accessible_name(text);
                if response.clicked() {
                    (self.address, joins) = (address, response.double_clicked());
                    self.code.clear();
                    self.is_plain = kind.map_or(self.is_plain, |kind| !kind.is_encrypted());
                }
            };
        widgets::caption(ui, "On your network");
        match &self.found {
            None => drop(ui.weak("Looking")),
            Some(Err(why)) => widgets::error_text(ui, why),
            Some(Ok(games)) if games.is_empty() => {
                drop(ui.weak("No game has answered yet. A firewall may be in the way."))
            }
            Some(Ok(games)) => {
                for (address, game) in games {
                    let notes = [
                        (game.in_progress, ", playing"),
                        (game.password, ", password"),
                        (!game.transport.is_encrypted(), ", unencrypted"),
                        (game.protocol != PROTOCOL_VERSION, ", another release"),
                    ];
                    let notes: String =
                        notes.into_iter().filter(|it| it.0).map(|it| it.1).collect();
                    let notes = format!("{} of {} seats taken{notes}", game.players, game.seats);
                    entry(
                        ui,
                        format!("{}: {}", game.name, game.scenario),
                        notes,
                        address.to_string(),
                        Some(game.transport),
                    );
                }
            }
        }
        if !shell.settings.recent.is_empty() {
            ui.add_space(12.0);
            widgets::caption(ui, "Recent");
        }
        shell
            .settings
            .recent
            .iter()
            .for_each(|address| entry(ui, address.clone(), String::new(), address.clone(), None));
        joins
    }

    fn join(&self, shell: &mut Shell) -> Next {
        let invite = self.invite().and_then(Result::ok);
        let host = invite.map_or(self.address.trim().into(), |invite| invite.to_string());
        let mut plan = JoinArgs::new(&host);
        // An invite code works for only one session, so it is not added to the recent hosts.
        if !Invite::looks_like_code(&host) {
            shell.settings.remember_host(&host);
            plan.timeout = Some(15);
        }
        (plan.peer.name, plan.spectate, plan.unready) =
            (Some(shell.settings.name.clone()), self.spectates, !self.spectates);
        plan.peer.password = Some(self.password.clone()).filter(|it| !it.is_empty());
        (plan.peer.transport, plan.stream) = (self.is_plain.then_some(Kind::Laminar), self.streams);
        let app = shell.app.clone();
        Next::Open(Job::start(move || {
            app.join(&plan).map(|session| Start::Match { session, closes: false })
        }))
    }
}
