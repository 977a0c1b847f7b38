//! Telling of each event of a live peer, and keeping its files.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use phalanx_engine::files::Save;
use phalanx_netplay::{Event, Failure, Lobby, Outcome};
use phalanx_sim::SpaceWar;

use super::{Board, Ended, News, Stage};
use crate::Fault;
use crate::autosave::{self, Autosaver};
use crate::keepsakes::Keeping;
use crate::{log, narration};

pub(super) struct Witness {
    pub(super) stage: Stage,
    pub(super) board: Board,
    /// From the first match on.
    pub(super) keeping: Option<Keeping>,
    /// From a match's first autosave to its end.
    autosaver: Option<Autosaver>,
    /// The thread that writes the save that was last asked for.
    saver: Option<JoinHandle<()>>,
    reports: Vec<PathBuf>,
    first_step: u64,
    /// What the briefing on the board was read from.
    pub(super) remarks: Arc<[u8]>,
    /// Whether the last match has been followed by a lobby.
    is_between_matches: bool,
}

impl Witness {
    pub(super) fn new(stage: Stage, board: Board) -> Self {
        let mut posted = board.read();
        posted.status.is_solo = stage.notice.is_none();
        posted.status.calling = stage.call.as_ref().map(|call| call.address.clone());
        drop(posted);
        Self {
            saver: None,
            stage,
            board,
            keeping: None,
            autosaver: None,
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
            Event::Loaded { snapshot, .. } => {
                // The leader has chosen a new match over the one that was resumed.
                let replaced = self.stage.resume.as_ref().filter(|_| snapshot.step() == 0);
                replaced
                    .and_then(|path| Save::read(&crate::game(), path).ok())
                    .iter()
                    .for_each(|it| self.shelve(it));
                let opened = self.stage.keepsakes.take().map(|it| it.open(snapshot.world()));
                self.keeping = self.keeping.take().or(opened);
                self.keeping
                    .iter_mut()
                    .for_each(|it| it.black_box.entitle(snapshot.world().name()));
                (self.first_step, self.is_between_matches) = (snapshot.step(), false);
            }
            Event::Saved(save) => self.write_save((**save).clone()),
            Event::Autosave(save) => {
                let start = || Autosaver::start(self.stage.resume.clone(), tell);
                self.autosaver.get_or_insert_with(start).write((**save).clone());
            }
            Event::NewHost { name, is_local, .. } => {
                self.stage.hosts_as = is_local.then(|| name.clone());
                if let Some(notice) = self.stage.notice.as_ref().filter(|_| *is_local) {
                    tell(format!("listening on {}", notice.address));
                    notice.code.iter().for_each(|code| tell(format!("the invite code is {code}")));
                }
                self.show(&lobby);
            }
            Event::Results(outcome) => {
                let undecided = outcome
                    .last
                    .iter()
                    .filter(|it| it.winner.is_none() && self.stage.resume.is_some());
                undecided.for_each(|last| self.shelve(&last.save));
                self.settle_saves(None).unwrap_or_else(|error| tell(error.into_message()));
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

    /// Each save waits for the one before, so that two of one name are written in order.
    fn write_save(&mut self, save: Save<SpaceWar>) {
        let (board, tell, earlier) = (self.board.clone(), self.stage.tell, self.saver.take());
        let path = board.read().save_to.pop_front().flatten();
        self.saver = Some(std::thread::spawn(move || {
            drop(earlier.map(JoinHandle::join));
            let (news, line): (fn(_) -> _, _) = match autosave::write_once(&save, path) {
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

    /// Keeps a match that the `--resume` file is about to stop holding.
    fn shelve(&self, save: &Save<SpaceWar>) {
        (self.stage.tell)(match autosave::write_once(save, None) {
            Ok(path) => format!("the undecided match is kept in {}", path.display()),
            Err(error) => format!("the undecided match could not be kept: {error}"),
        });
    }

    /// Waits for the autosaves. The `--resume` file then holds the match if it is `unfinished`, and
    /// is otherwise removed, so that the next start is a new match.
    fn settle_saves(&mut self, unfinished: Option<&Save<SpaceWar>>) -> Result<(), Fault> {
        self.autosaver.take().into_iter().for_each(Autosaver::finish);
        match (&self.stage.resume, unfinished) {
            (Some(path), Some(save)) => Ok(save.write(path)?),
            (Some(path), None) if path.exists() => std::fs::remove_file(path).map_err(|error| {
                Fault::BadInput(format!("{}: it cannot be removed: {error}", path.display()))
            }),
            _ => Ok(()),
        }
    }

    pub(super) fn finish(mut self, outcome: Outcome<SpaceWar>) -> Ended {
        // A panic there has been shown already.
        drop(self.saver.take().map(JoinHandle::join));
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
        let unfinished =
            Some(&last.save).filter(|_| last.winner.is_none() && !self.is_between_matches);
        let settled = self.settle_saves(unfinished);
        if last.snapshot.step() == self.first_step {
            keeping.spare_old_save();
        }
        let error = match &outcome.failure {
            Some(Failure::Step(error)) => Some(&**error),
            Some(Failure::HostLost(_)) if unfinished.is_some() && !keeping.will_save() => {
                (self.stage.tell)(match autosave::write_once(&last.save, None) {
                    Ok(path) => format!("`phalanx host` can go on from {}", path.display()),
                    Err(error) => format!("the match could not be saved: {error}"),
                });
                None
            }
            _ => None,
        };
        let written = keeping.finish(&last.save, error).and(settled);
        self.ended(outcome, written)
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
