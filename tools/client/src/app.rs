//! The top-level application: the current screen, and the state that all screens share.

use std::path::PathBuf;

use egui::{Ui, ViewportCommand};
use phalanx_app::Error;
use phalanx_engine::Snapshot;
use phalanx_engine::files::Replay;
use phalanx_netplay::transport::lan::Scope;
use phalanx_sim::SpaceWar;
use phalanx_space_war::{Ended, Session, SpaceWarApp};

use crate::Settings;
use crate::comparison::ComparisonScreen;
use crate::job::Job;
use crate::live::SessionScreen;
use crate::look::{self, widgets};
use crate::menus::{self, Menu};
use crate::replay::ReplayScreen;
use crate::sound::{Cue, Speaker};

/// The smallest window size, in points, that the screens are laid out for.
const MIN_SIZE: egui::Vec2 = egui::vec2(1100.0, 620.0);

/// The first screen that the window shows.
pub(crate) enum Start {
    /// The main menu.
    Menu,
    /// A match that has been started. If `closes` is set, the window closes when the match ends.
    Match { session: Session, closes: bool },
    /// A recording.
    Replay(Box<Replay<SpaceWar>>),
    /// Two states, each with its name.
    Comparison([(String, Snapshot<SpaceWar>); 2]),
}

pub(crate) enum Screen {
    Menu(Menu),
    /// A match or replay is being opened. If that fails, the previous screen is shown again.
    Opening(Job<Start>, Box<Screen>),
    Live(Box<SessionScreen>),
    Watching(Box<ReplayScreen>),
    Comparing(Box<ComparisonScreen>),
}

/// A screen's request to switch to another screen.
pub(crate) enum Next {
    Menu(Menu),
    Open(Job<Start>),
}

/// The state that all screens share.
pub(crate) struct Shell {
    pub(crate) app: SpaceWarApp,
    pub(crate) settings: Settings,
    /// Where to look for games.
    pub(crate) scope: Scope,
    pub(crate) speaker: Speaker,
    /// The titles and the texts of messages that the player has yet to dismiss.
    messages: Vec<(&'static str, String)>,
    /// How the match that the window started with ended.
    pub(crate) first_end: Option<Ended>,
    pub(crate) latest_save: menus::LatestSave,
}

pub(crate) struct App {
    pub(crate) screen: Screen,
    pub(crate) shell: Shell,
    /// The settings as last loaded or saved. It is `None` until the first frame has applied them.
    stored: Option<Settings>,
    settings_path: PathBuf,
}

impl Shell {
    pub(crate) fn fail(&mut self, message: impl ToString) {
        self.messages.push((tr!("Something went wrong"), message.to_string()));
    }

    pub(crate) fn tell(&mut self, title: &'static str, message: String) {
        self.messages.push((title, message));
    }

    pub(crate) fn play(&self, cues: impl IntoIterator<Item = (Cue, f32)>) {
        let volume = (f32::from(self.settings.volume) / 100.0).powi(2);
        cues.into_iter().for_each(|(cue, loudness)| self.speaker.play(cue, loudness * volume));
    }
}

impl Next {
    /// Starts a match in the background, and then shows it.
    pub(crate) fn play(start: impl FnOnce() -> Result<Session, Error> + Send + 'static) -> Self {
        Self::Open(Job::start(|| start().map(|session| Start::Match { session, closes: false })))
    }
}

impl Screen {
    fn of(app: &SpaceWarApp, start: Start, is_first: bool) -> Self {
        match start {
            Start::Menu => Self::Menu(Menu::Title),
            Start::Match { session, closes } => {
                Self::Live(Box::new(SessionScreen::new(app, session, is_first, closes)))
            }
            Start::Replay(replay) => Self::Watching(Box::new(ReplayScreen::new(app, *replay))),
            Start::Comparison(sides) => Self::Comparing(Box::new(ComparisonScreen::new(sides))),
        }
    }
}

impl App {
    pub(crate) fn new(
        settings_path: PathBuf,
        app: SpaceWarApp,
        start: Start,
        speaker: Speaker,
    ) -> Self {
        let mut shell = Shell {
            app,
            settings: Settings::default(),
            scope: Scope::Lan,
            speaker,
            messages: Vec::new(),
            first_end: None,
            latest_save: Default::default(),
        };
        match Settings::load(&settings_path) {
            Ok(settings) => shell.settings = settings,
            Err(message) => shell.fail(message),
        }
        Self { screen: Screen::of(&shell.app, start, true), shell, stored: None, settings_path }
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui) {
        self.apply_settings(ui);
        let next = match &mut self.screen {
            Screen::Menu(menu) => menu.ui(ui, &mut self.shell),
            Screen::Opening(..) => {
                menus::waiting(ui, tr!("Loading"), None, |_| {});
                None
            }
            Screen::Live(live) => live.ui(ui, &mut self.shell),
            Screen::Watching(watching) => watching.ui(ui, &mut self.shell),
            Screen::Comparing(comparing) => {
                comparing.ui(ui, &self.shell);
                None
            }
        };
        self.screen = match (next, std::mem::replace(&mut self.screen, Screen::Menu(Menu::Title))) {
            (Some(Next::Menu(menu)), _) => {
                crate::assets::leave_match(ui);
                Screen::Menu(menu)
            }
            (Some(Next::Open(job)), asker) => Screen::Opening(job, Box::new(asker)),
            (None, Screen::Opening(job, asker)) => match job.poll() {
                Some(Ok(start)) => Screen::of(&self.shell.app, start, false),
                Some(Err(message)) => {
                    self.shell.fail(message);
                    *asker
                }
                None => Screen::Opening(job, asker),
            },
            (None, screen) => screen,
        };
        self.show_message(ui);
        crate::assets::end_frame(ui, &self.shell.settings, &self.shell.speaker);
    }

    /// Applies and saves changed settings. It waits for any drag to end, because changing the UI
    /// scale would move the widget under the pointer.
    fn apply_settings(&mut self, ui: &Ui) {
        if ui.input(|input| input.pointer.any_down()) && self.stored.is_some() {
            return;
        }
        let applied = self.stored.as_ref().map(|stored| &stored.cosmetic_mods);
        if applied != Some(&self.shell.settings.cosmetic_mods) {
            menus::apply_cosmetics(ui, &mut self.shell);
        }
        let settings = &self.shell.settings;
        let window = ui.viewport_rect().size() * ui.zoom_factor();
        let scale = zoom_factor(window, settings.ui_scale);
        if (scale - ui.zoom_factor()).abs() > 0.02 {
            ui.set_zoom_factor(scale.max(0.3));
        }
        match self.stored.replace(settings.clone()) {
            None => look::apply(ui),
            Some(stored) if stored != *settings => {
                if stored.fullscreen != settings.fullscreen {
                    ui.send_viewport_cmd(ViewportCommand::Fullscreen(settings.fullscreen));
                }
                // Only log a failure: with an unwritable folder, a dialog would interrupt every
                // change.
                settings.store(&self.settings_path).unwrap_or_else(|why| tracing::warn!("{why}"));
            }
            Some(_) => {}
        }
    }

    fn show_message(&mut self, ui: &Ui) {
        let Some((title, text)) = self.shell.messages.first() else { return };
        let modal = widgets::modal("message").show(ui, |ui| {
            ui.set_width(560.0);
            ui.heading(*title);
            let scroll = egui::ScrollArea::vertical().max_height(360.0);
            scroll.show(ui, |ui| widgets::message(ui, text, look::TEXT));
            ui.add_space(8.0);
            widgets::button(ui, tr!("OK")).clicked()
        });
        ui.move_to_top(modal.response.layer_id);
        if modal.inner || modal.should_close() {
            self.shell.messages.remove(0);
        }
    }

    /// Ends the current match, if any, and waits until its files are written.
    pub(crate) fn end_match(&mut self) {
        if let Screen::Live(live) = std::mem::replace(&mut self.screen, Screen::Menu(Menu::Title)) {
            live.close(&mut self.shell);
        }
    }

    /// Ends the current match, and returns the outcome of the match that the window started with.
    pub(crate) fn close(mut self) -> Option<Ended> {
        self.end_match();
        self.shell.first_end
    }
}

/// The scale of the interface. It grows in a large window, and shrinks as needed to fit a small one.
pub(crate) fn zoom_factor(window: egui::Vec2, ui_scale: f32) -> f32 {
    (ui_scale * (window.y / 860.0).max(1.0)).min((window / MIN_SIZE).min_elem())
}
