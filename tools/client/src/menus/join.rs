//! Finding a game to join.

use egui::{Grid, ScrollArea, TextEdit, Ui, vec2};
use phalanx_app::JoinArgs;
use phalanx_netplay::PROTOCOL_VERSION;
use phalanx_netplay::transport::lan::Listing;
use phalanx_netplay::transport::{Address, Invite, Kind, ParseError};
use phalanx_sim::SpaceWar;

use super::form;
use crate::app::{Next, Shell};
use crate::job::Job;
use crate::look::widgets;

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
        widgets::page(ui, tr!("Join a game"), vec2(940.0, 540.0), |ui| {
            let (back, mut joins) = widgets::footer(ui, |ui| {
                (super::back(ui), widgets::main_button(ui, tr!("Join"), self.is_ready()).clicked())
            });
            ui.horizontal_top(|ui| {
                ui.allocate_ui(ui.available_size() - vec2(350.0, 0.0), |ui| {
                    let scroll = ScrollArea::vertical().auto_shrink(false);
                    ui.vertical(|ui| scroll.show(ui, |ui| joins |= self.lists(ui, shell)));
                });
                ui.add_space(10.0);
                Grid::new("form").spacing([8.0, 8.0]).show(ui, |ui| joins |= self.form(ui, shell));
            });
            back.or((joins && self.is_ready()).then(|| self.join(shell)))
        })
    }

    /// Shows the rows of the form. Returns whether Enter was pressed in the address or the code.
    fn form(&mut self, ui: &mut Ui, shell: &mut Shell) -> bool {
        let address = TextEdit::singleline(&mut self.address).hint_text(tr!("Host, or host:port"));
        let address = widgets::field(ui, tr!("Address"), address);
        let code = TextEdit::singleline(&mut self.code).hint_text(tr!("Or paste a friend's code"));
        let code = widgets::field(ui, tr!("Invite code"), code);
        if address.changed() {
            self.code.clear();
        } else if code.changed() {
            self.address.clear();
        }
        if let Some(Err(why)) = self.invite() {
            form::error_row(ui, why);
        }
        form::name_row(ui, &mut shell.settings.name);
        form::password_row(ui, &mut self.password);
        form::checkbox_row(ui, &mut self.spectates, tr!("Only watch"));
        form::checkbox_row(ui, &mut self.streams, tr!("Stream it, for a weak machine"));
        form::checkbox_row(ui, &mut self.is_plain, tr!("Unencrypted, for a trusted LAN"));
        widgets::is_entered(&address) || widgets::is_entered(&code)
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
            |ui: &mut Ui, text: &str, notes: &str, address: String, kind: Option<Kind>| {
                let response = widgets::list_entry(ui, text, notes, self.address == address);
                if response.clicked() {
                    (self.address, joins) = (address, response.double_clicked());
                    self.code.clear();
                    self.is_plain = kind.map_or(self.is_plain, |kind| !kind.is_encrypted());
                }
            };
        widgets::caption(ui, tr!("On your network"));
        match &self.found {
            None => drop(ui.weak(tr!("Looking"))),
            Some(Err(why)) => widgets::error_text(ui, why),
            Some(Ok(games)) if games.is_empty() => {
                drop(ui.weak(tr!("No game has answered yet. A firewall may be in the way.")))
            }
            Some(Ok(games)) => {
                for (address, game) in games {
                    let (taken, seats) = (game.players, game.seats);
                    let taken = tr!("{taken} of {seats} seats taken", taken, seats);
                    let notes = [
                        (true, taken.as_str()),
                        (game.in_progress, tr!("playing")),
                        (game.password, tr!("password")),
                        (!game.transport.is_encrypted(), tr!("unencrypted")),
                        (game.protocol != PROTOCOL_VERSION, tr!("another release")),
                    ];
                    let notes = Vec::from_iter(notes.iter().filter(|it| it.0).map(|it| it.1));
                    let notes = notes.join(", ");
                    let text = format!("{}: {}", game.name, game.scenario);
                    entry(ui, &text, &notes, address.to_string(), Some(game.transport));
                }
            }
        }
        if !shell.settings.recent.is_empty() {
            ui.add_space(12.0);
            widgets::caption(ui, tr!("Recent"));
        }
        for address in &shell.settings.recent {
            entry(ui, address, "", address.clone(), None);
        }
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
        Next::play(move || app.join(&plan))
    }
}
