//! Choosing what to play, alone or as a host.

use std::path::PathBuf;

use egui::{Grid, RichText, ScrollArea, TextEdit, Ui, vec2};
use phalanx_app::{Choices, HostArgs, PlayArgs, home};
use phalanx_netplay::transport::{DEFAULT_LISTEN, Kind, ParseError, RelayUrl};
use phalanx_space_war::options::{ADD, DIFFICULTY, MODS, SETTINGS};
use phalanx_space_war::{OfferedMod, OfferedSetting, Preview, SpaceWarApp};

use super::{ModChoice, files, form};
use crate::app::{Next, Shell};
use crate::job::Job;
use crate::look::{widgets, words};

#[derive(Default)]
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
    /// The galaxy options of the last successful survey, which are kept for the same reason.
    options: Vec<OfferedSetting>,
    /// The game and the choices of the latest survey. A survey loads the game in the background to
    /// produce its preview, which ends up in `found`.
    surveyed: Option<(usize, Choices)>,
    survey: Option<Job<(Preview, String)>>,
    found: Option<Result<(Preview, String), String>>,
    network: Option<Network>,
}

#[derive(Default)]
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
        form::password_row(ui, &mut self.password);
        widgets::field(ui, "Listen on", TextEdit::singleline(&mut self.listen));
        form::checkbox_row(ui, &mut self.is_public, "Admit anybody on the internet");
        form::checkbox_row(ui, &mut self.is_plain, "Unencrypted, for a trusted LAN");
        form::checkbox_row(ui, &mut self.is_stream_only, "Everyone streams, against map hacks");
        form::checkbox_row(ui, &mut self.invites, "Invite friends by a code");
        if self.invites {
            let line = TextEdit::singleline(&mut self.relay).hint_text("iroh's public relays");
            widgets::field(ui, "Relay", line);
        }
        if let Err(why) = self.relay() {
            form::error_row(ui, why);
        }
    }
}

impl NewMatch {
    pub(super) fn new(app: &SpaceWarApp, hosts: bool) -> Self {
        let scenario = |path: PathBuf| (words::capital(files::title(&path)), path);
        let save = |path: PathBuf| (format!("Save: {}", files::title(&path)), path);
        let mut games = Vec::from_iter(app.all_scenarios().into_iter().map(scenario));
        games.extend(home::saves().into_iter().filter(|_| hosts).map(save));
        let network = Network { listen: DEFAULT_LISTEN.into(), ..Network::default() };
        Self { games, network: hosts.then_some(network), ..Self::default() }
    }

    fn choices(&self) -> Choices {
        let mut choices = Choices::default();
        choices.seed = self.seed.parse().ok();
        choices.options.insert(DIFFICULTY.into(), self.difficulty.iter().cloned().collect());
        choices.options.insert(ADD.into(), self.mods.added.clone());
        choices.options.insert(SETTINGS.into(), self.mods.settings.clone());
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
                let starts = widgets::main_button(ui, verb, is_valid).clicked();
                back.or(starts.then(|| self.start(shell)))
            });
            ui.horizontal_top(|ui| {
                let height = ui.available_height();
                ui.allocate_ui(vec2(200.0, height), |ui| ui.vertical(|ui| self.list(ui)));
                ui.add_space(10.0);
                ui.allocate_ui(vec2(350.0, height), |ui| ui.vertical(|ui| self.form(ui, shell)));
                ui.add_space(10.0);
                let size = vec2(ui.available_width(), height);
                match &self.found {
                    Some(Err(why)) => drop(ui.vertical(|ui| widgets::error_text(ui, why))),
                    Some(Ok((chart, _))) => super::chart(ui, Some(chart), size),
                    None => super::chart(ui, None, size),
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
            if let Some(Ok((chart, _))) = &result {
                (self.offered, self.options) = (chart.mods.clone(), chart.options.clone());
            }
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
                let is_picked = place == self.picked;
                if widgets::list_entry(ui, name, "", is_picked).clicked() && !is_picked {
                    (self.picked, self.seed, self.difficulty, self.found) =
                        (place, String::new(), None, None);
                    (self.mods, self.offered, self.options) = Default::default();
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
                    self.difficulty = form::choice(ui, "Difficulty", own, &chart.difficulties)
                        .or(self.difficulty.clone());
                }
                let is_typed_in = ui.memory(|it| it.has_focus(widgets::text_field_id("Seed")));
                let mut seed = if self.seed.is_empty() && !is_typed_in {
                    chart.seed_text()
                } else {
                    self.seed.clone()
                };
                let (line, is_rolled) = form::seed_row(ui, &mut seed);
                if is_rolled || line.has_focus() {
                    self.seed = seed;
                }
            }
            form::name_row(ui, &mut shell.settings.name);
            self.network.iter_mut().for_each(|network| network.rows(ui));
        });
        self.mods.ui(ui, &self.options, &self.offered, found.map_or(&[], |it| &it.0.warnings));
    }

    fn start(&self, shell: &Shell) -> Next {
        let (game, choices, name) =
            (&self.games[self.picked].1, self.choices(), Some(shell.settings.name.clone()));
        let app = shell.app.clone();
        let Some(network) = &self.network else {
            let mut plan = PlayArgs::new(game);
            (plan.choices, plan.name) = (choices, name);
            return Next::play(move || app.solo(&plan));
        };
        let mut plan = HostArgs::new(game);
        (plan.choices, plan.peer.name, plan.lobby, plan.listen) =
            (choices, name, true, network.listen.trim().into());
        plan.peer.password = Some(network.password.clone()).filter(|it| !it.is_empty());
        plan.peer.transport = network.is_plain.then_some(Kind::Laminar);
        (plan.public, plan.stream_only) = (network.is_public, network.is_stream_only);
        (plan.invite, plan.peer.relay) = (network.invites, network.relay().ok().flatten());
        Next::play(move || app.host(&plan))
    }
}
