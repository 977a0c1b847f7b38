//! The screens of a running session: lobby, loading, match and results.

mod host_address;
mod invite;
mod lobby;
mod menu;
mod results;
mod seats;

use std::path::PathBuf;

use egui::{Ui, ViewportCommand};
use host_address::HostAddress;
use menu::{GameMenu, Outcome};
use phalanx_app::{App, Contact, Error, News, home};
use phalanx_netplay::{Control, Stage};
use phalanx_space_war::{Ended, Session, SpaceWarApp, Status};
pub(crate) use results::Results;
pub(crate) use results::verdict;

use crate::app::{Next, Shell};
use crate::chat::Chat;
use crate::look::{self, widgets};
use crate::menus::{self, Menu, Tutorials};
use crate::play::{History, UiRequest};
use crate::saves::Keeper;
use crate::{Arrival, Play};

#[derive(Default)]
pub(crate) struct SessionScreen {
    /// The session, or `None` once it has ended.
    session: Option<Session>,
    /// The match screen, with the value that `Status::loads` had when the screen was created.
    play: Option<(u32, Play)>,
    /// Each match has its own quick save, so that it never overwrites that of another match.
    quick_save: Option<PathBuf>,
    keeper: Keeper,
    results: Option<Results>,
    menu: Option<GameMenu>,
    lobby: lobby::LobbyScreen,
    chat: Chat,
    /// Where the match was hosted in the last frame.
    host: Option<HostAddress>,
    /// Whether the window was opened with this session. `closes` says whether the window closes
    /// when the session ends.
    is_first: bool,
    closes: bool,
    is_leaving: bool,
}

impl SessionScreen {
    pub(crate) fn new(app: &SpaceWarApp, session: Session, is_first: bool, closes: bool) -> Self {
        let keeper = Keeper::new(&session, app.game());
        Self { session: Some(session), keeper, is_first, closes, ..Self::default() }
    }

    #[cfg(test)]
    pub(crate) fn play(&self) -> Option<&Play> {
        self.play.as_ref().map(|(_, play)| play)
    }

    #[cfg(test)]
    pub(crate) fn status(&self) -> Option<Status> {
        self.session.as_ref().map(Session::status)
    }

    pub(crate) fn ui(&mut self, ui: &mut Ui, shell: &mut Shell) -> Option<Next> {
        if let Some(session) = self.session.take_if(|session| !session.is_running()) {
            let is_solo = session.status().is_solo;
            let ended = session.finish();
            let last = ended.outcome.shown().filter(|_| is_solo);
            let tutorials = last.and_then(|it| Tutorials::after(it.world(), &mut shell.settings));
            self.end(ui, ended, is_solo, shell);
            if let Some(page) = tutorials {
                return Some(Next::Menu(Menu::Tutorials(page)));
            }
        }
        let status = self.catch_up(ui, shell);
        status.iter().for_each(|status| self.follow_host(status, shell));
        if let Some(results) = &mut self.results {
            let is_done = results
                .ui(ui, if status.is_some() { tr!("Back to the lobby") } else { tr!("Main menu") });
            self.results.take_if(|_| is_done);
            return None;
        }
        let (Some(session), Some(status)) = (&self.session, status) else {
            return Some(Next::Menu(Menu::Title));
        };
        let is_in_lobby = status.lobby.stage == Stage::Lobby && status.member().is_some();
        let leaves = match &mut self.play {
            _ if self.is_leaving => menus::waiting(ui, tr!("Leaving"), None, |_| false),
            Some((_, play)) if status.lobby.stage != Stage::Loading => {
                play.ui(ui, &status, &mut shell.settings);
                shell.play(play.take_cues());
                shell.speaker.set_tension(play.tension());
                // Draw the menu before handling requests, so that the Escape press that opens the
                // menu does not also close it.
                let outcome = self.menu.as_mut().map(|menu| menu.ui(ui, session, &status, shell));
                let closed = self.menu.take_if(|_| outcome == Some(Outcome::Resume));
                if closed.is_some_and(|menu| menu.has_paused) {
                    play.set_paused(false);
                }
                let requests = play.take_requests();
                if requests.iter().any(|it| matches!(it, UiRequest::QuickSave | UiRequest::Menu)) {
                    self.keeper.hurry();
                }
                self.keeper.follow(ui, play);
                for request in requests {
                    let done = match request {
                        UiRequest::Command(command) => session.issue(command),
                        UiRequest::Control(control) => session.control(control),
                        UiRequest::QuickSave => quick_save(session, &mut self.quick_save),
                        UiRequest::Menu => {
                            let has_paused = status.is_solo && play.set_paused(true);
                            self.menu = Some(GameMenu::new(play.snapshot(), has_paused));
                            Ok(())
                        }
                    };
                    done.unwrap_or_else(|why| {
                        play.handle_news(News::Denied(why.to_string()), ui.time())
                    });
                }
                lost_host(ui, session, &status) || outcome == Some(Outcome::Leave)
            }
            _ if is_in_lobby && !status.is_solo => {
                let (controls, leaves) = self.lobby.ui(ui, &status, &mut self.chat);
                for control in controls {
                    session.control(control).unwrap_or_else(|why| shell.fail(why));
                }
                leaves
            }
            _ => loading(ui, &status),
        };
        if leaves {
            session.stop();
            self.is_leaving = true;
        }
        None
    }

    /// Processes the session's results, events and latest snapshot since the last frame.
    fn catch_up(&mut self, ui: &Ui, shell: &mut Shell) -> Option<Status> {
        let session = self.session.as_ref()?;
        // Read the status before the events, so that every event of the status's step is handled
        // before that step is shown.
        let (status, now) = (session.status(), ui.time());
        let latest = status.latest.clone();
        for ended in session.results() {
            let history = self.play.take().map(|(_, play)| end_play(play, ui, &ended, shell));
            (self.results, self.menu) = (Results::of(&ended, history, false), None);
        }
        let is_on = matches!(status.lobby.stage, Stage::Loading | Stage::Playing);
        self.play.take_if(|(number, _)| *number != status.loads);
        if let Some(latest) = latest.clone().filter(|_| is_on && self.play.is_none()) {
            let play = Play::new(ui, shell.app.live_game(), latest, status.seat());
            self.play = play.map(|play| (status.loads, play));
            (self.results, self.quick_save) = Default::default();
            self.play.iter_mut().for_each(|(_, play)| self.keeper.begin(play, now));
        }
        for news in session.news() {
            match &mut self.play {
                Some((_, play)) => play.handle_news(news, now),
                None => shell.play(self.chat.handle_news(news, now)),
            }
        }
        if let Some(((_, play), latest)) = self.play.as_mut().zip(latest) {
            play.show(latest, Arrival { repaired_step: status.repaired_step, is_last: false }, now);
        }
        Some(status)
    }

    /// After a change of host, shows the new address, and lists it among the recent hosts.
    fn follow_host(&mut self, status: &Status, shell: &mut Shell) {
        let before = std::mem::replace(&mut self.host, HostAddress::of(status));
        let Some((_, host)) = before.zip(self.host.as_ref()).filter(|(old, new)| old != *new)
        else {
            return;
        };
        if let HostAddress::Remote(address) = host {
            shell.settings.remember_host(address);
        }
        if let Some((_, play)) = &mut self.play {
            play.announce_news(host.sentence());
        }
    }

    fn end(&mut self, ui: &Ui, ended: Ended, is_solo: bool, shell: &mut Shell) {
        let history = self.play.take().map(|(_, play)| end_play(play, ui, &ended, shell));
        let has_played = history.is_some();
        if has_played {
            self.results = Results::of(&ended, history, results::can_go_on(&ended, is_solo));
        }
        // Do not report an error if the player cancelled while still connecting.
        if let Some(fault) = ended.error().filter(|_| !self.is_leaving || has_played) {
            shell.fail(fault);
        } else if !has_played && !self.is_leaving {
            shell.tell(tr!("The lobby is closed"), tr!("Its host has quit.").into());
        }
        if self.closes {
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
        if self.is_first {
            shell.first_end = Some(ended);
        }
    }

    pub(crate) fn close(mut self, shell: &mut Shell) {
        self.play.iter().for_each(|(_, play)| self.keeper.note(play, 0.0));
        if let Some(session) = self.session {
            session.stop();
            shell.first_end =
                Some(session.finish()).filter(|_| self.is_first).or(shell.first_end.take());
        }
    }
}

/// Saves to `file`, which on the first call is set to the first unused name.
fn quick_save(session: &Session, file: &mut Option<PathBuf>) -> Result<(), Error> {
    if file.is_none() {
        let (mut path, mut number) = (home::save_path("Quick save")?, 1);
        while path.symlink_metadata().is_ok() {
            number += 1;
            path = home::save_path(&format!("Quick save {number}"))?;
        }
        *file = Some(path);
    }
    session.save(file.clone())
}

/// Closes the match screen, and plays the sound of the match's last event.
fn end_play(play: Play, ui: &Ui, ended: &Ended, shell: &Shell) -> History {
    let last = ended.outcome.shown().filter(|_| ended.outcome.failure.is_none());
    let (history, cue) = play.into_history(ui, last.cloned());
    shell.play(cue);
    history
}

/// Draws the loading screen. Returns whether the player cancelled.
fn loading(ui: &mut Ui, status: &Status) -> bool {
    let title = match (&status.name, &status.host_address) {
        (None, Some(address)) => tr!("Calling {address}", address),
        _ if status.latest.is_some() => tr!("Waiting for the others").into(),
        _ => tr!("Loading").into(),
    };
    let share = status.progress.map(|(bytes, total)| bytes as f32 / total.max(1) as f32);
    menus::waiting(ui, &title, share, |ui| {
        for member in status.lobby.members.iter().filter(|_| !status.is_solo) {
            let state = phalanx_app::narration::condition(member.condition);
            let text = tr!(state.unwrap_or(tr_noop!("ready")));
            ui.weak(tr!("{name}: {text}", name = member.name, text));
        }
        widgets::button(ui, tr!("Cancel")).clicked()
    })
}

/// Warns that contact with the host or the other players is lost, and after a while offers buttons
/// to continue alone, save or leave. Returns whether the player chose to leave.
fn lost_host(ui: &Ui, session: &Session, status: &Status) -> bool {
    if status.contact == Contact::Connected {
        return false;
    }
    widgets::pinned(ui, "lost host", egui::Align2::CENTER_CENTER, egui::vec2(0.0, -90.0), |ui| {
        let panel = look::panel().inner_margin(14).stroke((1.0, look::WARNING)).show(ui, |ui| {
            ui.set_width(420.0);
            let trouble = match status.contact {
                Contact::Isolated => {
                    tr!("The other players are lost, and may be playing on without you. Until they are \
                     back, this match has no result.")
                }
                _ => tr!("The host is not answering. Looking for it, or for another."),
            };
            ui.colored_label(look::WARNING, trouble);
            let choices = |ui: &mut Ui| {
                if !status.is_streaming() && widgets::button(ui, tr!("Go on alone")).clicked() {
                    // The error can be ignored: a refusal arrives later as an event, and if the
                    // queue was full the player can click again.
                    let _ = session.control(Control::GoOnAlone);
                }
                if !status.is_streaming() && widgets::button(ui, tr!("Save")).clicked() {
                    let _ = session.save(None);
                }
                widgets::button(ui, tr!("Leave")).clicked()
            };
            status.contact != Contact::Reconnecting && ui.horizontal(choices).inner
        });
        panel.inner
    })
}
