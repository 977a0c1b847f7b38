//! Choosing what to play, alone or as a host.

use std::path::PathBuf;

use egui::{Grid, RichText, ScrollArea, TextEdit, Ui, vec2};
use phalanx_app::{Choices, HostArgs, PlayArgs, home};
use phalanx_netplay::transport::{DEFAULT_LISTEN, Kind, ParseError, RelayUrl};
use phalanx_space_war::options::{ADD, DIFFICULTY, MODS, SETTINGS};
use phalanx_space_war::{BENCHMARK_SCENARIOS, OfferedMod, OfferedSetting, Preview, SpaceWarApp};

use super::{ModChoice, file_card, form};
use crate::app::{Next, Shell};
use crate::job::Job;
use crate::look::widgets;
use crate::saves::StoredFile;

const LIST_WIDTH: f32 = 150.0;
const FORM_WIDTH: f32 = 336.0;
/// The host's list has only the latest saves. Load can host any other.
const MAX_SAVES: usize = 8;

#[derive(Default)]
pub(crate) struct NewMatch {
    /// The scenarios that can be chosen, and then the saves.
    games: Vec<PathBuf>,
    /// How many of those are scenarios.
    scenarios: usize,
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
        widgets::field(ui, tr!("Listen on"), TextEdit::singleline(&mut self.listen));
        form::checkbox_row(ui, &mut self.is_public, tr!("Admit anybody on the internet"));
        form::checkbox_row(ui, &mut self.is_plain, tr!("Unencrypted, for a trusted LAN"));
        form::checkbox_row(ui, &mut self.is_stream_only, tr!("Stream to all, against map hacks"));
        form::checkbox_row(ui, &mut self.invites, tr!("Invite friends by a code"));
        if self.invites {
            let line = TextEdit::singleline(&mut self.relay).hint_text(tr!("iroh's public relays"));
            widgets::field(ui, tr!("Relay"), line);
        }
        if let Err(why) = self.relay() {
            form::error_row(ui, why);
        }
    }
}

impl NewMatch {
    pub(super) fn new(app: &SpaceWarApp, hosts: bool) -> Self {
        let is_benchmark =
            |path: &PathBuf| BENCHMARK_SCENARIOS.iter().any(|it| path.as_os_str() == *it);
        let mut games = app.all_scenarios();
        games.retain(|path| !is_benchmark(path));
        let scenarios = games.len();
        games.extend(hosts.then(home::saves).into_iter().flatten().take(MAX_SAVES));
        let network = Network { listen: DEFAULT_LISTEN.into(), ..Network::default() };
        Self { games, scenarios, network: hosts.then_some(network), ..Self::default() }
    }

    /// Opens the page for hosting, with this save chosen.
    pub(super) fn of_save(app: &SpaceWarApp, save: PathBuf) -> Self {
        let mut page = Self::new(app, true);
        page.games.retain(|known| *known != save);
        page.games.insert(page.scenarios, save);
        Self { picked: page.scenarios, ..page }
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
        let (title, verb) = match self.network {
            Some(_) => (tr!("Host a game"), tr!("Open the lobby")),
            None => (tr!("New game"), tr!("Start")),
        };
        widgets::page(ui, title, vec2(1180.0, 690.0), |ui| {
            let next = widgets::footer(ui, |ui| {
                let back = super::back(ui);
                let is_valid = !matches!(self.found, Some(Err(_)))
                    && self.network.iter().all(|network| network.relay().is_ok());
                let starts = widgets::main_button(ui, verb, is_valid).clicked();
                back.or(starts.then(|| self.start(shell)))
            });
            let width = ui.available_width() - LIST_WIDTH - FORM_WIDTH - 2.0 * super::PANEL_GAP;
            super::side_panel(ui, "galaxy", width, |ui| self.galaxy(ui));
            super::side_panel(ui, "form", FORM_WIDTH, |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.form(ui, shell))
            });
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.list(ui));
            next
        })
    }

    /// Shows the map, and below it the options that shape it.
    fn galaxy(&mut self, ui: &mut Ui) {
        let rows = self.options.len().div_ceil(2).min(7) as f32;
        let below = if rows > 0.0 { 40.0 + 29.0 * rows } else { 0.0 };
        let size = ui.available_size() - vec2(0.0, below);
        match &self.found {
            Some(Err(why)) => drop(ui.allocate_ui(size, |ui| {
                ui.set_min_size(size);
                ScrollArea::vertical().id_salt("error").show(ui, |ui| widgets::error_text(ui, why))
            })),
            Some(Ok((chart, _))) => super::chart(ui, Some(chart), size),
            None => super::chart(ui, None, size),
        }
        ScrollArea::vertical().show(ui, |ui| self.mods.options_ui(ui, &self.options));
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
                (app.clone(), self.games[self.picked].clone(), self.choices());
            (self.surveyed, self.survey) =
                (wanted, Some(Job::start(move || app.describe(&game, &choices))));
        }
    }

    /// The name of an entry of the list. That of a file is not translated.
    fn name(&self, place: usize) -> String {
        let (path, name) = (&self.games[place], file_card::name(&self.games[place], None));
        if path.extension().is_none() { crate::text::term(&name) } else { name }
    }

    fn list(&mut self, ui: &mut Ui) {
        for (place, path) in self.games.iter().enumerate() {
            if place == 0 {
                widgets::caption(ui, tr!("Scenarios"));
            } else if place == self.scenarios {
                ui.add_space(10.0);
                widgets::caption(ui, tr!("Latest saves"));
            }
            let (name, is_picked) = (self.name(place), place == self.picked);
            let mut entry = widgets::list_entry(ui, &name, "", is_picked);
            if place >= self.scenarios {
                entry = entry
                    .on_hover_ui(|ui| _ = ui.label(file_card::age(&StoredFile::at(path.clone()))));
            }
            if entry.clicked() && !is_picked {
                (self.picked, self.seed, self.difficulty, self.found) =
                    (place, String::new(), None, None);
                (self.mods, self.offered, self.options) = Default::default();
            }
        }
    }

    fn form(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let found = self.found.iter().flatten().next();
        let name = self.name(self.picked);
        ui.add(egui::Label::new(RichText::new(name).size(20.0)).truncate());
        ui.allocate_ui(vec2(ui.available_width(), 76.0), |ui| {
            ui.set_min_height(76.0);
            ui.label(crate::assets::translate(ui, found.map_or("", |it| &it.1)));
        });
        Grid::new("form").min_col_width(80.0).spacing([8.0, 6.0]).show(ui, |ui| {
            if let Some((chart, _)) = found.filter(|it| it.0.is_new) {
                if let Some(own) = self.difficulty.as_ref().or(chart.difficulty.as_ref()) {
                    self.difficulty = form::choice(ui, tr!("Difficulty"), own, &chart.difficulties)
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
        ui.add_space(8.0);
        self.mods.mods_ui(ui, &self.offered, found.map_or(&[], |it| &it.0.warnings));
    }

    fn start(&self, shell: &Shell) -> Next {
        let (game, choices, name) =
            (&self.games[self.picked], self.choices(), Some(shell.settings.name.clone()));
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
