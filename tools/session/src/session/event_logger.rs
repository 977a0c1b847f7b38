//! Telling of each event of a live peer, and keeping its files.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use phalanx_engine::files::Save;
use phalanx_engine::{HashTree, Snapshot};
use phalanx_netplay::{Event, Failure, LastStep, Lobby, Outcome};
use phalanx_sim::SpaceWar;

use super::{Board, Ended, News, Stage};
use crate::output_files::Keeping;
use crate::saves::{self, Autosaver, Saves};
use crate::{Fault, bans, home, log, narration};

pub(super) struct EventLogger {
    pub(super) stage: Stage,
    pub(super) board: Board,
    /// From the first match on.
    pub(super) keeping: Option<Keeping>,
    autosaver: Autosaver,
    /// The thread that writes the save that was last asked for.
    saver: Option<JoinHandle<()>>,
    reports: Vec<PathBuf>,
    first_step: u64,
    /// What the briefing on the board was read from.
    pub(super) remarks: Arc<[u8]>,
    /// Whether the last match has been followed by a lobby.
    is_between_matches: bool,
}

impl EventLogger {
    pub(super) fn new(mut stage: Stage, board: Board) -> Self {
        let mut posted = board.read();
        posted.status.is_solo = stage.notice.is_none();
        posted.status.calling = stage.call.as_ref().map(|call| call.address.clone());
        drop(posted);
        let saves = Saves::new(home::autosaves(), stage.resume.take());
        Self {
            autosaver: Autosaver::new(saves, stage.tell),
            saver: None,
            stage,
            board,
            keeping: None,
            reports: Vec::new(),
            first_step: 0,
            remarks: Arc::default(),
            is_between_matches: false,
        }
    }

    pub(super) fn observe(&mut self, event: &Event<SpaceWar>) {
        let (tell, lobby) = (self.stage.tell, self.board.read().status.lobby.clone());
        let latest = self.board.read().status.latest.clone();
        let line = narration::event(event, &lobby, latest.as_deref());
        drop(latest);
        line.clone().map(if narration::is_trouble(event) { self.stage.warn } else { tell });
        self.follow_mods(event);
        self.post(event, line);
        match event {
            Event::Admitted { host, .. }
                if self.stage.known_host.as_ref().is_some_and(|known| known.pin(*host)) =>
            {
                tell(format!("the host's key is {host}; it must be the same next time"));
            }
            Event::Lobby(lobby) => self.show(lobby),
            Event::Loaded { snapshot, .. } => self.begin_match(snapshot),
            Event::Saved(save) => self.write_save((**save).clone()),
            Event::Banned(ban) => bans::add(ban).unwrap_or_else(self.stage.warn),
            Event::Unbanned(ban) => bans::remove(ban).unwrap_or_else(self.stage.warn),
            Event::Autosave(save) => self.autosaver.write((**save).clone()),
            Event::NewHost { name, is_local, .. } => {
                self.stage.hosts_as = is_local.then(|| name.clone());
                if let Some(notice) = self.stage.notice.as_ref().filter(|_| *is_local) {
                    tell(format!("listening on {}", notice.address));
                    notice.code.iter().for_each(|code| tell(format!("the invite code is {code}")));
                }
                self.show(&lobby);
            }
            Event::Results(outcome) => {
                if let Some(last) = &outcome.last {
                    let ended = self.autosaver.flush().end_match(&last.save, last.winner.is_some());
                    ended.unwrap_or_else(|fault| (self.stage.warn)(fault.into_message()));
                }
                let ended = self.ended((**outcome).clone(), Ok(()));
                self.board.read().results.push_back(ended);
                self.is_between_matches = true;
            }
            _ => {}
        }
        if let Some(keeping) = &mut self.keeping {
            if let Some(path) = keeping.black_box.observe(event) {
                tell(format!("its report is {}", path.display()));
                self.reports.push(path);
            }
            keeping.take_log();
        }
    }

    fn begin_match(&mut self, snapshot: &Snapshot<SpaceWar>) {
        // A lobby's leader may have chosen another match over the one that the host loaded.
        let is_first_state = (self.stage.first_state.take())
            .is_some_and(|first| first == HashTree::of(&**snapshot).root());
        self.autosaver.flush().begin_match(is_first_state);
        let opened = self.stage.output_files.take().map(|it| it.open(snapshot.world()));
        self.keeping = self.keeping.take().or(opened);
        if let Some(keeping) = &mut self.keeping {
            keeping.black_box.set_title(snapshot.world().name());
            let mut others = self.stage.saved_games.clone();
            others.retain(|game| !is_first_state || *game != self.stage.first_game);
            keeping.protect(&others);
        }
        (self.first_step, self.is_between_matches) = (snapshot.step(), false);
    }

    /// Each save waits for the one before, so that two of one name are written in order.
    fn write_save(&mut self, save: Save<SpaceWar>) {
        let (board, tell, earlier) = (self.board.clone(), self.stage.tell, self.saver.take());
        let path = board.read().save_to.pop_front().flatten();
        self.saver = Some(std::thread::spawn(move || {
            drop(earlier.map(JoinHandle::join));
            let written = match path {
                Some(path) => save.write(&path).map(|()| path).map_err(Fault::from),
                None => saves::write_new(&save, &home::autosaves()),
            };
            let (news, line): (fn(_) -> _, _) = match written {
                Ok(path) => (
                    News::Told,
                    format!("step {} is saved in {}", save.frame.step(), path.display()),
                ),
                Err(error) => (News::Denied, format!("the save failed: {error}")),
            };
            tell(line.clone());
            let mut posted = board.read();
            posted.post(news(line));
            posted.status.saves += 1;
        }));
    }

    fn show(&mut self, lobby: &Arc<Lobby>) {
        self.board.read().status.lobby = lobby.clone();
        if let Some(notice) = &mut self.stage.notice {
            let hosting = self.stage.hosts_as.as_ref().map(|_| &*notice);
            self.board.read().status.listening = hosting.map(|notice| notice.address);
            self.board.read().status.invite = hosting.and_then(|notice| notice.code.clone());
            notice.show(self.stage.hosts_as.as_deref(), lobby);
        }
    }

    pub(super) fn finish(mut self, outcome: Outcome<SpaceWar>) -> Ended {
        // A panic there has been shown already.
        drop(self.saver.take().map(JoinHandle::join));
        drop(self.autosaver.flush());
        if outcome.failure.is_none()
            && self.board.read().status.lobby.stage == phalanx_netplay::Stage::Lobby
        {
            (self.stage.tell)("the lobby is closed".into());
        }
        outcome.failure.iter().for_each(log::keep_failure);
        let Some(mut keeping) = self.keeping.take() else { return self.ended(outcome, Ok(())) };
        let Some(last) = &outcome.last else {
            let written = if outcome.view.is_some() { keeping.finish_streamed() } else { Ok(()) };
            return self.ended(outcome, written);
        };
        if last.snapshot.step() == self.first_step {
            keeping.spare_old_save();
        }
        let error = match &outcome.failure {
            Some(Failure::Step(error)) => Some(&**error),
            _ => None,
        };
        let asked_for = keeping.save_path().map(PathBuf::from);
        let written = if self.is_between_matches {
            keeping.finish(&last.save, error)
        } else if outcome.failure.is_some() && error.is_none() {
            let saved = self.leave_save(last, asked_for.is_none());
            let written = keeping.finish(&last.save, error);
            if let Some(path) = saved.or(asked_for.filter(|_| written.is_ok())) {
                (self.stage.tell)(format!("`phalanx host` can go on from {}", path.display()));
            }
            written
        } else if last.winner.is_some() {
            // The `--resume` file goes last, so that `--save` has the match before it is removed.
            let written = keeping.finish(&last.save, error);
            written.and(self.autosaver.flush().end_match(&last.save, true))
        } else {
            let suspended = self.autosaver.flush().suspend_match(&last.save);
            keeping.finish(&last.save, error).and(suspended.map(drop))
        };
        // Only the failure will be reported as the error, and this may say where the match is.
        if let (Some(_), Err(fault)) = (&outcome.failure, &written) {
            (self.stage.warn)(fault.to_string());
        }
        self.ended(outcome, written)
    }

    /// Saves a match that the network has cut short, and returns where. It goes to the `--resume`
    /// file, or else to the autosaves if `is_needed`.
    fn leave_save(&mut self, last: &LastStep<SpaceWar>, is_needed: bool) -> Option<PathBuf> {
        let mut own = self.autosaver.flush();
        // This peer's victory is not the shared match's, so a restart must not report it.
        let is_undecided = last.snapshot.world().winner().is_none();
        let resumable = is_undecided.then(|| own.suspend_match(&last.save));
        let saved = match resumable.unwrap_or(Ok(None)) {
            Ok(None) if is_needed => saves::write_new(&last.save, &home::autosaves()).map(Some),
            saved => saved,
        };
        saved.unwrap_or_else(|fault| {
            (self.stage.warn)(format!("the save failed: {fault}"));
            None
        })
    }

    fn ended(&mut self, outcome: Outcome<SpaceWar>, written: Result<(), Fault>) -> Ended {
        let status = &self.board.read().status;
        let seat = status.member().and_then(|own| status.lobby.seats.get(usize::from(own.seat?)));
        Ended {
            outcome,
            reports: std::mem::take(&mut self.reports),
            first_step: self.first_step,
            seat: seat.map(|seat| seat.name.clone()),
            is_told: self.is_between_matches,
            call: self.stage.call.clone(),
            written,
        }
    }
}
