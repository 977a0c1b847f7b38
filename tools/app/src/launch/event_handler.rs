//! Handling the events of a live peer: printing them, updating the status and writing the files.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use phalanx_engine::files::Save;
use phalanx_engine::{Game, HashTree, Snapshot};
use phalanx_netplay::{Event, Failure, LastStep, Lobby, Outcome};

use super::SessionConfig;
use super::status_updater::{post_news, update_status};
use crate::app::App;
use crate::error::Error;
use crate::fog::Publisher;
use crate::match_files::MatchFiles;
use crate::network::bans;
use crate::saves::{self, Attacher, Autosaver, Saves};
use crate::session::{Ended, News, SharedState, Status};
use crate::storage::home;
use crate::terminal::log;
use crate::{narration, program};

const MAX_LOBBY_CHAT_LINES: usize = 200;

pub(super) struct EventHandler<A: App> {
    app: A,
    game: A::Game,
    config: SessionConfig,
    pub(super) shared: SharedState<A::Game>,
    /// The recording and the reports, from the first match on.
    files: Option<MatchFiles<A>>,
    /// The senders and the lines of the first lobby's public chat, until a recording can hold them.
    lobby_chat: Vec<(String, String)>,
    fog: Publisher,
    autosaver: Autosaver<A>,
    pub(super) attacher: Attacher<A::Game>,
    /// The thread that writes the most recently requested save.
    saver: Option<JoinHandle<()>>,
    reports: Vec<PathBuf>,
    first_step: u64,
    /// Whether the last match has ended and the next has not begun.
    is_between_matches: bool,
}

impl<A: App> EventHandler<A> {
    pub(super) fn new(app: A, mut config: SessionConfig) -> Self {
        let status = Status {
            is_solo: config.announcement.is_none(),
            host_address: config.call.as_ref().map(|call| call.address.clone()),
            ..Status::default()
        };
        let saves = Saves::new(home::autosaves(), config.resume.take());
        let attacher = Attacher::default();
        Self {
            game: app.game(),
            app,
            shared: SharedState::new(status),
            files: None,
            lobby_chat: Vec::new(),
            fog: Publisher::default(),
            autosaver: Autosaver::new(saves, attacher.clone(), config.note),
            attacher,
            saver: None,
            config,
            reports: Vec::new(),
            first_step: 0,
            is_between_matches: false,
        }
    }

    pub(super) fn handle(&mut self, event: &Event<A::Game>) {
        let (note, before) = (self.config.note, self.shared.lock().status.clone());
        let line = narration::event::<A>(event, &before.lobby, before.latest.as_deref());
        line.clone().map(if narration::is_warning(event) { self.config.warn } else { note });
        let (messages, lobby) = (self.app.on_event(event, &before, note), before.lobby.clone());
        drop(before);
        let recording = self.files.as_ref().and_then(|it| it.black_box.path());
        // A step and its news are published under one lock, so that no reader sees only one.
        let mut shared = self.shared.lock();
        update_status(&mut shared.status, event, self.config.stopwatch.as_mut(), recording);
        if self.config.collects_news {
            post_news(&mut shared, event, line, messages);
        }
        drop(shared);
        match event {
            Event::Admitted { host, .. }
                if self.config.known_host.as_ref().is_some_and(|known| known.pin(*host)) =>
            {
                note(format!("the host's key is {host}; it must be the same next time"));
            }
            Event::Lobby(lobby) => self.publish_lobby(lobby),
            Event::Loaded { snapshot, .. } => self.begin_match(snapshot),
            Event::Saved(save) => self.write_save((**save).clone()),
            Event::Banned(ban) => bans::add(ban).unwrap_or_else(self.config.warn),
            Event::Unbanned(ban) => bans::remove(ban).unwrap_or_else(self.config.warn),
            Event::Autosave(save) => self.autosaver.write((**save).clone()),
            Event::NewHost { name, is_local, .. } => {
                self.config.host_name = is_local.then(|| name.clone());
                if let Some(announcement) = self.config.announcement.as_ref().filter(|_| *is_local)
                {
                    note(format!("listening on {}", announcement.address));
                    announcement
                        .code
                        .iter()
                        .for_each(|code| note(format!("the invite code is {code}")));
                }
                self.publish_lobby(&lobby);
            }
            Event::Results(outcome) => {
                if let Some(last) = &outcome.last {
                    let ended = self.autosaver.flush().end_match(&last.save, last.winner.is_some());
                    ended.unwrap_or_else(|error| (self.config.warn)(error.into_message()));
                }
                let ended = self.ended((**outcome).clone(), Ok(()));
                self.shared.lock().results.push_back(ended);
                self.is_between_matches = true;
            }
            _ => {}
        }
        if let Some(files) = &mut self.files {
            if let Some(path) = files.black_box.observe(event) {
                note(format!("its report is {}", path.display()));
                self.reports.push(path);
            }
            files.take_log();
            self.lobby_chat.drain(..).for_each(|(name, text)| files.black_box.chat(name, text));
        } else if let Event::Chat { name, text, to_team: false, .. } = event
            && self.lobby_chat.len() < MAX_LOBBY_CHAT_LINES
        {
            self.lobby_chat.push((name.clone(), text.clone()));
        }
        let status = self.shared.lock().status.clone();
        let recording = self.files.as_ref().and_then(|it| it.black_box.path());
        self.fog.update::<A>(&self.game, &status, recording);
    }

    fn begin_match(&mut self, snapshot: &Snapshot<A::Game>) {
        // A lobby's leader may have chosen another match over the one that the host loaded.
        let is_first_state = (self.config.first_state.take())
            .is_some_and(|first| first == HashTree::of(&**snapshot).root());
        self.autosaver.flush().begin_match(is_first_state);
        let opened = self.config.output_files.take().map(|it| it.open(&self.app, snapshot.world()));
        self.files = self.files.take().or(opened);
        if let Some(files) = &mut self.files {
            files.attacher = self.attacher.clone();
            files.black_box.set_title(&A::title(snapshot.world()));
            let mut others = self.config.saved_games.clone();
            others.retain(|game| !is_first_state || *game != self.config.first_game);
            files.protect(&others);
        }
        (self.first_step, self.is_between_matches) = (snapshot.step(), false);
    }

    /// Writes a requested save on a thread. Each save waits for the previous one, so that two saves
    /// to one path are written in order.
    fn write_save(&mut self, save: Save<A::Game>) {
        let (shared, note, earlier) = (self.shared.clone(), self.config.note, self.saver.take());
        let (path, attacher) = (shared.lock().save_to.pop_front().flatten(), self.attacher.clone());
        let has_window = self.config.stopwatch.is_some();
        self.saver = Some(std::thread::spawn(move || {
            drop(earlier.map(JoinHandle::join));
            let written = match path {
                Some(path) => save.write(&path).map(|()| path).map_err(Error::from),
                None => saves::write_new::<A>(&save, &home::autosaves()),
            };
            written.iter().for_each(|path| attacher.attach(&save, path));
            let (news, line): (fn(_) -> _, _) = match written {
                // A player in a window thinks in game time, and not in steps.
                Ok(path) if has_window => {
                    (News::Message, format!("the match is saved in {}", path.display()))
                }
                Ok(path) => (
                    News::Message,
                    format!("step {} is saved in {}", save.frame.step(), path.display()),
                ),
                Err(error) => (News::Denied, format!("the save failed: {error}")),
            };
            note(line.clone());
            let mut shared = shared.lock();
            shared.post(news(line));
            shared.status.saves += 1;
        }));
    }

    fn publish_lobby(&mut self, lobby: &Arc<Lobby>) {
        self.shared.lock().status.lobby = lobby.clone();
        if let Some(announcement) = &mut self.config.announcement {
            let hosting = self.config.host_name.as_ref().map(|_| &*announcement);
            self.shared.lock().status.listening = hosting.map(|announcement| announcement.address);
            self.shared.lock().status.invite =
                hosting.and_then(|announcement| announcement.code.clone());
            announcement.show(self.config.host_name.as_deref(), lobby);
        }
    }

    pub(super) fn finish(mut self, outcome: Outcome<A::Game>) -> Ended<A::Game> {
        // Only a session with a window has a stopwatch.
        let has_window = self.config.stopwatch.is_some();
        let fog = has_window.then(|| self.fog.leave()).flatten();
        Ended { fog, ..self.close(outcome) }
    }

    fn close(mut self, outcome: Outcome<A::Game>) -> Ended<A::Game> {
        self.fog = Publisher::default();
        // If the thread has panicked, the panic hook has already printed that.
        drop(self.saver.take().map(JoinHandle::join));
        drop(self.autosaver.flush());
        if outcome.failure.is_none()
            && self.shared.lock().status.lobby.stage == phalanx_netplay::Stage::Lobby
        {
            (self.config.note)("the lobby is closed".into());
        }
        outcome.failure.iter().for_each(log::keep_failure);
        let Some(mut files) = self.files.take() else { return self.ended(outcome, Ok(())) };
        let Some(last) = &outcome.last else {
            let written = if outcome.view.is_some() { files.finish_streamed() } else { Ok(()) };
            return self.ended(outcome, written);
        };
        if last.snapshot.step() == self.first_step {
            files.keep_old_save();
        }
        let error = match &outcome.failure {
            Some(Failure::Step(error)) => Some(&**error),
            _ => None,
        };
        let asked_for = files.save_path().map(PathBuf::from);
        let written = if self.is_between_matches {
            files.finish(&last.save, error)
        } else if outcome.failure.is_some() && error.is_none() {
            let saved = self.save_after_failure(last, asked_for.is_none());
            let written = files.finish(&last.save, error);
            if let Some(path) = saved.or(asked_for.filter(|_| written.is_ok())) {
                let host = program::command("host");
                (self.config.note)(format!("{host} can go on from {}", path.display()));
            }
            written
        } else if last.winner.is_some() {
            // The `--resume` file goes last, so that `--save` has the match before it is removed.
            let written = files.finish(&last.save, error);
            written.and(self.autosaver.flush().end_match(&last.save, true))
        } else {
            let suspended = self.autosaver.flush().suspend_match(&last.save);
            suspended.iter().flatten().for_each(|path| self.attacher.attach(&last.save, path));
            files.finish(&last.save, error).and(suspended.map(drop))
        };
        // The session's error will be the failure, so print this one too. It may say where the
        // match was saved.
        if let (Some(_), Err(error)) = (&outcome.failure, &written) {
            (self.config.warn)(error.to_string());
        }
        self.ended(outcome, written)
    }

    /// Saves a match that the network has cut short, and returns where. It goes to the `--resume`
    /// file, or else to the autosaves if `is_needed`.
    fn save_after_failure(&mut self, last: &LastStep<A::Game>, is_needed: bool) -> Option<PathBuf> {
        let mut own = self.autosaver.flush();
        // A victory that only this peer has seen is not the shared result, so a restart must not
        // resume it and report it.
        let is_undecided = self.game.winner(last.snapshot.world()).is_none();
        let resumable = is_undecided.then(|| own.suspend_match(&last.save));
        let saved = match resumable.unwrap_or(Ok(None)) {
            Ok(None) if is_needed => {
                saves::write_new::<A>(&last.save, &home::autosaves()).map(Some)
            }
            saved => saved,
        };
        saved.iter().flatten().for_each(|path| self.attacher.attach(&last.save, path));
        saved.unwrap_or_else(|error| {
            (self.config.warn)(format!("the save failed: {error}"));
            None
        })
    }

    fn ended(&mut self, outcome: Outcome<A::Game>, written: Result<(), Error>) -> Ended<A::Game> {
        let status = &self.shared.lock().status;
        let seat = status.member().and_then(|own| status.lobby.seats.get(usize::from(own.seat?)));
        Ended {
            outcome,
            reports: std::mem::take(&mut self.reports),
            fog: None,
            first_step: self.first_step,
            seat: seat.map(|seat| seat.name.clone()),
            is_reported: self.is_between_matches,
            call: self.config.call.clone(),
            written,
        }
    }
}
