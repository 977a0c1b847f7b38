//! The menu that Escape opens during a match.

use std::path::PathBuf;

use egui::{Button, Id, Modal, TextEdit, Ui};
use phalanx_app::{App, Resignation, home};
use phalanx_engine::Snapshot;
use phalanx_netplay::Control;
use phalanx_sim::SpaceWar;
use phalanx_space_war::{Session, Status};

use super::invite::InviteRow;
use super::seats::seats;
use crate::app::Shell;
use crate::job::Job;
use crate::look::{self, widgets, words};
use crate::menus::SettingsPage;

pub(super) struct GameMenu {
    page: Page,
    save_name: String,
    /// Whether opening the menu paused the match, in which case closing it resumes the match.
    pub(super) has_paused: bool,
    report: Option<Job<PathBuf>>,
    invite: InviteRow,
}

enum Page {
    Main,
    Save,
    Players,
    Settings(SettingsPage),
    Resign,
    Leave,
    End,
}

/// What should happen after a menu page has been drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Stay,
    Resume,
    Leave,
}

impl GameMenu {
    pub(super) fn new(shown: &Snapshot<SpaceWar>, has_paused: bool) -> Self {
        // A file's name cannot hold a colon.
        let time = words::clock(shown.tick()).replace(':', ".");
        let save_name = format!("{} {time}", shown.world().name());
        Self { page: Page::Main, save_name, has_paused, report: None, invite: InviteRow::default() }
    }

    pub(super) fn ui(
        &mut self,
        ui: &Ui,
        session: &Session,
        status: &Status,
        shell: &mut Shell,
    ) -> Outcome {
        match Job::take(&mut self.report) {
            Some(Ok(path)) => shell.tell(
                tr!("The bug report is written"),
                tr!(
                    "It holds this match and its log. Attach this file:\n{path}",
                    path = path.display()
                ),
            ),
            Some(Err(why)) => shell.fail(why),
            None => {}
        }
        let is_binding = matches!(&self.page, Page::Settings(page) if page.is_binding());
        let frame = look::panel().inner_margin(20).fill(ui.visuals().window_fill);
        let id = Id::unique(("game menu", std::mem::discriminant(&self.page)));
        let modal =
            Modal::new(id).frame(frame).show(ui, |ui| self.page(ui, session, status, shell));
        let is_dismissed = !is_binding && widgets::is_dismissed(ui, &modal);
        let outcome = modal.inner.unwrap_or_else(|why| {
            shell.fail(why);
            Outcome::Stay
        });
        if is_dismissed { Outcome::Resume } else { outcome }
    }

    fn page(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        status: &Status,
        shell: &mut Shell,
    ) -> Result<Outcome, phalanx_app::Error> {
        match &mut self.page {
            Page::Main => return Ok(self.main_page(ui, status, shell)),
            Page::Save => {
                ui.heading(tr!("Save the match"));
                let edit = TextEdit::singleline(&mut self.save_name)
                    .char_limit(60)
                    .margin(5)
                    .desired_width(360.0);
                let name =
                    ui.add(crate::text::TextBox(edit)).accessible_name(tr!("Name of the save"));
                if !name.lost_focus()
                    && !ui.text_edit_focused()
                    && !ui.input(|it| it.pointer.any_down())
                {
                    name.request_focus();
                }
                let path = home::save_path(&self.save_name);
                match &path {
                    Err(why) => widgets::error_text(ui, &why.to_string()),
                    Ok(path) if path.exists() => {
                        drop(ui.colored_label(
                            look::WARNING,
                            tr!("This replaces the save of that name."),
                        ))
                    }
                    Ok(_) => {}
                }
                if self.buttons(ui, tr!("Save"), path.is_ok()) || widgets::is_entered(&name) {
                    return session.save(Some(path?)).map(|()| Outcome::Resume);
                }
            }
            Page::Players => {
                ui.set_width(700.0);
                ui.heading(tr!("Players"));
                let mut controls = Vec::new();
                egui::ScrollArea::vertical()
                    .max_height(380.0)
                    .show(ui, |ui| seats(ui, status, &mut controls));
                if let Some(code) = &status.invite {
                    self.invite.ui(ui, code);
                }
                if self.buttons(
                    ui,
                    tr!("End the match for all"),
                    status.is_leader() && !status.is_solo,
                ) {
                    self.page = Page::End;
                }
                controls.into_iter().try_for_each(|control| session.control(control))?;
            }
            Page::Settings(page) => {
                page.in_dialog(ui, shell);
                if widgets::button(ui, tr!("Back")).clicked() {
                    self.page = Page::Main;
                }
            }
            Page::End => {
                ui.set_width(380.0);
                ui.heading(tr!("End the match for everyone?"));
                ui.label(match status.is_streaming() {
                    true => tr!("It is streamed to you, so it cannot be saved here first."),
                    false => tr!("It is saved first, among your autosaves."),
                });
                if self.buttons(ui, tr!("End it"), true) {
                    (!status.is_streaming()).then(|| session.save(None)).transpose()?;
                    return session.control(Control::End).map(|()| Outcome::Resume);
                }
            }
            Page::Resign => {
                // The match can end, or the seat be taken away, while this page is open.
                let Ok(resignation) = Resignation::of(&shell.app, status) else {
                    self.page = Page::Main;
                    return Ok(Outcome::Stay);
                };
                ui.set_width(380.0);
                ui.heading(tr!("Resign the match?"));
                let factions = resignation.factions.iter().map(|name| look::faction_title(name));
                let factions = crate::text::list(factions);
                ui.label(tr!("{factions} will be defeated. This cannot be undone.", factions));
                if !resignation.sharers.is_empty() {
                    let sharers = crate::text::list(&resignation.sharers);
                    let text = tr!(
                        "You share your seat with {sharers}, and resign for them too.",
                        sharers
                    );
                    ui.colored_label(look::WARNING, text);
                }
                if self.buttons(ui, tr!("Yes, resign"), true) {
                    return resignation.issue(session).map(|()| Outcome::Resume);
                }
            }
            Page::Leave => {
                ui.set_width(380.0);
                ui.heading(tr!("Leave the match?"));
                ui.label(if status.is_solo {
                    tr!("Unless autosaves are off, Continue on the main menu brings you back here.")
                } else {
                    tr!("The others play on, and you can join again.")
                });
                if self.buttons(ui, tr!("Leave"), true) {
                    return Ok(Outcome::Leave);
                }
            }
        }
        Ok(Outcome::Stay)
    }

    fn main_page(&mut self, ui: &mut Ui, status: &Status, shell: &Shell) -> Outcome {
        ui.heading(if self.has_paused { tr!("Paused") } else { tr!("Menu") });
        let mut entry = |text: &str| ui.add_sized([240.0, 36.0], Button::new(text)).clicked();
        if entry(tr!("Back to the match")) {
            return Outcome::Resume;
        }
        let pages = [
            (tr!("Save"), Page::Save),
            (tr!("Players"), Page::Players),
            (tr!("Settings"), Page::Settings(Default::default())),
        ];
        // A machine that streams has no state to save, and no recording to report.
        for (text, page) in pages.into_iter().skip(status.is_streaming().into()) {
            if entry(text) {
                self.page = page;
            }
        }
        let has_recording = !status.is_streaming() || status.recording.is_some();
        let text = if self.report.is_some() {
            tr!("Writing the report")
        } else {
            tr!("Write a bug report")
        };
        if has_recording && entry(text) && self.report.is_none() {
            let (game, recording) = (shell.app.game(), status.recording.clone());
            self.report = Some(Job::start(move || {
                phalanx_app::bundle(game, recording, None).map(|it| it.report)
            }));
        }
        if Resignation::of(&shell.app, status).is_ok() && entry(tr!("Resign")) {
            self.page = Page::Resign;
        }
        if entry(tr!("Leave the match")) {
            self.page = Page::Leave;
        }
        Outcome::Stay
    }

    /// Draws a "Back" button and a button labelled `text`. Returns whether the latter was clicked.
    fn buttons(&mut self, ui: &mut Ui, text: &str, is_enabled: bool) -> bool {
        ui.add_space(8.0);
        let row = ui.horizontal(|ui| {
            if widgets::button(ui, tr!("Back")).clicked() {
                self.page = Page::Main;
            }
            ui.add_enabled_ui(is_enabled, |ui| widgets::button(ui, text).clicked()).inner
        });
        row.inner
    }
}
