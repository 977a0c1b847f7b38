//! Choosing what to play, alone or as a host.

use std::path::PathBuf;

use egui::{Button, Grid, RichText, ScrollArea, TextEdit, Ui, vec2};
use phalanx_app::{Choices, HostArgs, PlayArgs, home};
use phalanx_netplay::MAX_NAME_CHARS;
use phalanx_netplay::transport::{DEFAULT_LISTEN, Kind, ParseError, RelayUrl};
use phalanx_space_war::options::{ADD, DIFFICULTY, MODS};
use phalanx_space_war::{OfferedMod, Preview, SpaceWarApp};

use super::ModChoice;
use crate::app::{Next, Shell, Start};
use crate::job::Job;
use crate::look::{self, widgets, words};

pub(crate) struct NewMatch {
    /// The display name and the path of each scenario or save that can be chosen.
    games: Vec<(String, PathBuf)>,
    picked: usize,
    /// The seed as typed. If it is empty, the scenario's own seed is used.
    seed: String,
    difficulty: Option<String>,
    mods: ModChoice,
    /// The mods offered by the last successful survey. They are kept after a survey fails, so that
    /// the mod that caused the failure can be deselected.
    offered: Vec<OfferedMod>,
    /// The game and the choices of the latest survey. A survey loads the game in the background to
    /// produce its preview, which ends up in `found`.
    surveyed: Option<(usize, Choices)>,
    survey: Option<Job<(Preview, String)>>,
    found: Option<Result<(Preview, String), String>>,
    network: Option<Network>,
}

struct Network {
    listen: String,
    password: String,
    is_public: bool,
    is_plain: bool,
    is_stream_only: bool,
    invites: bool,
    /// The relay's URL. If it is empty, the public relays are used.
    relay: String,
}

impl Network {
    fn relay(&self) -> Result<Option<RelayUrl>, ParseError> {
        (self.invites && !self.relay.trim().is_empty()).then(|| self.relay.parse()).transpose()
    }

    fn rows(&mut self, ui: &mut Ui) {
        widgets::field(
            ui,
            "Password",
            TextEdit::singleline(&mut self.password).password(true).hint_text("None"),
        );
        widgets::field(ui, "Listen on", TextEdit::singleline(&mut self.listen));
        for (is_on, text) in [
            (&mut self.is_public, "Admit anybody on the internet"),
            (&mut self.is_plain, "Unencrypted, for a trusted LAN"),
            (&mut self.is_stream_only, "Everyone streams, against map hacks"),
            (&mut self.invites, "Invite friends by a code"),
        ] {
            ui.label("");
            ui.checkbox(is_on, RichText::new(text).color(look::FAINT));
            ui.end_row();
        }
        if self.invites {
            let line = TextEdit::singleline(&mut self.relay).hint_text("iroh's public relays");
            widgets::field(ui, "Relay", line);
        }
        if let Err(why) = self.relay() {
            ui.label("");
            ui.vertical(|ui| widgets::error_text(ui, &why.to_string()));
            ui.end_row();
        }
    }
}

impl NewMatch {
    pub(super) fn new(app: &SpaceWarApp, hosts: bool) -> Self {
        let saves = home::saves()
            .into_iter()
            .filter(|_| hosts)
            .map(|path| (format!("Save: {}", super::files::title(&path)), path));
        let scenarios = app
            .all_scenarios()
            .into_iter()
            .map(|path| (words::capital(super::files::title(&path)), path));
        Self {
            games: scenarios.chain(saves).collect(),
            picked: 0,
            seed: String::new(),
            difficulty: None,
            mods: ModChoice::default(),
            offered: Vec::new(),
            surveyed: None,
            survey: None,
            found: None,
            network: hosts.then(|| Network {
                listen: DEFAULT_LISTEN.into(),
                password: String::new(),
                is_public: false,
                is_plain: false,
                is_stream_only: false,
                invites: false,
                relay: String::new(),
            }),
        }
    }

    fn choices(&self) -> Choices {
        let mut choices = Choices::default();
        choices.seed = self.seed.parse().ok();
        choices.options.insert(DIFFICULTY.into(), self.difficulty.iter().cloned().collect());
        choices.options.insert(ADD.into(), self.mods.added.clone());
        choices.paths.insert(MODS.into(), self.mods.mods.iter().map(PathBuf::from).collect());
        choices
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, shell: &mut Shell) -> Option<Next> {
        self.keep_surveying(&shell.app);
        let (title, verb) = if self.network.is_some() {
            ("Host a game", "Open the lobby")
        } else {
            ("New game", "Start")
        };
        widgets::page(ui, title, vec2(1020.0, 640.0), |ui| {
            let next = widgets::footer(ui, |ui| {
                let back = super::back(ui);
                let is_valid = !matches!(self.found, Some(Err(_)))
                    && self.network.iter().all(|network| network.relay().is_ok());
                back.or(widgets::main_button(ui, verb, is_valid)
                    .clicked()
                    .then(|| self.start(shell)))
            });
            ui.horizontal_top(|ui| {
                let height = ui.available_height();
                ui.allocate_ui(vec2(200.0, height), |ui| ui.vertical(|ui| self.list(ui)));
                ui.add_space(10.0);
                ui.allocate_ui(vec2(350.0, height), |ui| ui.vertical(|ui| self.form(ui, shell)));
                ui.add_space(10.0);
                match &self.found {
                    Some(Err(why)) => drop(ui.vertical(|ui| widgets::error_text(ui, why))),
                    found => super::chart(
                        ui,
                        found.iter().flatten().next().map(|it| &it.0),
                        vec2(ui.available_width(), height),
                    ),
                }
            });
            next
        })
    }

    /// Keeps the preview up to date. Only one survey runs at a time, and the next one uses whatever
    /// is chosen when it starts.
    fn keep_surveying(&mut self, app: &SpaceWarApp) {
        let (result, wanted) = (Job::take(&mut self.survey), Some((self.picked, self.choices())));
        if self.surveyed == wanted {
            result.iter().flatten().for_each(|(chart, _)| self.offered.clone_from(&chart.mods));
            self.found = result.or(self.found.take());
        } else if self.survey.is_none() {
            let (app, game, choices) =
                (app.clone(), self.games[self.picked].1.clone(), self.choices());
            (self.surveyed, self.survey) =
                (wanted, Some(Job::start(move || app.describe(&game, &choices))));
        }
    }

    fn list(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (place, (name, _)) in self.games.iter().enumerate() {
                let entry = Button::selectable(place == self.picked, name)
                    .truncate()
                    .min_size(vec2(ui.available_width(), 32.0));
                if ui.add(entry).clicked() && place != self.picked {
                    (self.picked, self.seed, self.difficulty, self.found) =
                        (place, String::new(), None, None);
                    (self.mods, self.offered) = Default::default();
                }
            }
        });
    }

    fn form(&mut self, ui: &mut Ui, shell: &mut Shell) {
        ui.set_width(350.0);
        let found = self.found.iter().flatten().next();
        ui.add(egui::Label::new(RichText::new(&self.games[self.picked].0).size(20.0)).truncate());
        ui.allocate_ui(vec2(350.0, 84.0), |ui| {
            ui.set_min_height(84.0);
            ui.label(found.map_or("", |it| &it.1));
        });
        Grid::new("form").min_col_width(90.0).spacing([8.0, 8.0]).show(ui, |ui| {
            if let Some((chart, _)) = found.filter(|it| it.0.is_new) {
                if let Some(own) = self.difficulty.as_ref().or(chart.difficulty.as_ref()) {
                    self.difficulty = super::choice(ui, "Difficulty", own, &chart.difficulties)
                        .or(self.difficulty.clone());
                }
                let is_typed_in = ui.memory(|it| it.has_focus(widgets::text_field_id("Seed")));
                let mut seed = if self.seed.is_empty() && !is_typed_in {
                    chart.seed_text()
                } else {
                    self.seed.clone()
                };
                let (line, is_rolled) = super::seed_row(ui, &mut seed);
                if is_rolled || line.has_focus() {
                    self.seed = seed;
                }
            }
            widgets::field(
                ui,
                "Your name",
                TextEdit::singleline(&mut shell.settings.name).char_limit(MAX_NAME_CHARS),
            );
            self.network.iter_mut().for_each(|network| network.rows(ui));
        });
        self.mods.ui(ui, &self.offered);
    }

    fn start(&self, shell: &Shell) -> Next {
        let (game, choices, name) =
            (&self.games[self.picked].1, self.choices(), Some(shell.settings.name.clone()));
        let (app, started) = (shell.app.clone(), |session| Start::Match { session, closes: false });
        let Some(network) = &self.network else {
            let mut plan = PlayArgs::new(game);
            (plan.choices, plan.name) = (choices, name);
            return Next::Open(Job::start(move || app.solo(&plan).map(started)));
        };
        let mut plan = HostArgs::new(game);
        (plan.choices, plan.peer.name, plan.lobby, plan.listen) =
            (choices, name, true, network.listen.trim().into());
        plan.peer.password = Some(network.password.clone()).filter(|it| !it.is_empty());
        plan.peer.transport = network.is_plain.then_some(Kind::Laminar);
        (plan.public, plan.stream_only) = (network.is_public, network.is_stream_only);
        (plan.invite, plan.peer.relay) = (network.invites, network.relay().ok().flatten());
        Next::Open(Job::start(move || app.host(&plan).map(started)))
    }
}
