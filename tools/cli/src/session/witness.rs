//! Telling of each event of a live peer, and keeping its files.

use std::path::PathBuf;
use std::sync::Arc;

use phalanx_engine::files::Save;
use phalanx_netplay::{Event, Failure, Lobby, Outcome};
use phalanx_sim::SpaceWar;

use super::{Board, Ended, Stage};
use crate::autosave::{self, Autosaver};
use crate::exit::Exit;
use crate::keepsakes::Keeping;
use crate::{log, narration};

pub(super) struct Witness {
    stage: Stage,
    board: Board,
    /// From the first match on.
    keeping: Option<Keeping>,
    /// From a match's first autosave to its end.
    autosaver: Option<Autosaver>,
    reports: Vec<PathBuf>,
    first_step: u64,
    tick: u64,
    /// Whether the last match has been followed by a lobby.
    is_between_matches: bool,
}

impl Witness {
    pub(super) fn new(stage: Stage, board: Board) -> Self {
        Self {
            stage,
            board,
            keeping: None,
            autosaver: None,
            reports: Vec::new(),
            first_step: 0,
            tick: 0,
            is_between_matches: false,
        }
    }

    pub(super) fn observe(&mut self, event: &Event<SpaceWar>) {
        let (tell, lobby) = (self.stage.tell, self.board.read().lobby.clone());
        narration::event(event, &lobby, self.tick).map(tell);
        match event {
            Event::Admitted { name, host, .. } => {
                self.board.read().name = Some(name.clone());
                if self.stage.known_host.as_ref().is_some_and(|known| known.pin(*host)) {
                    tell(format!("the host's key is {host}; it must be the same next time"));
                }
            }
            Event::Lobby(lobby) => self.show(lobby),
            Event::Loaded { snapshot, .. } => {
                let opened = self.stage.keepsakes.take().map(|it| it.open(snapshot.world()));
                self.keeping = self.keeping.take().or(opened);
                (self.first_step, self.tick, self.is_between_matches) =
                    (snapshot.step(), snapshot.tick(), false);
            }
            Event::Stepped(stepped) => self.tick = stepped.snapshot.tick(),
            Event::Measured(stats) => self.board.read().stats = stats.clone(),
            Event::Saved(save) => self.board.read().save = Some((**save).clone()),
            Event::Autosave(save) => {
                let start = || Autosaver::start(self.stage.resume.clone(), tell);
                self.autosaver.get_or_insert_with(start).write((**save).clone());
            }
            Event::NewHost { name, is_local, .. } => {
                self.stage.hosts_as = is_local.then(|| name.clone());
                if let Some(notice) = self.stage.notice.as_ref().filter(|_| *is_local) {
                    tell(format!("listening on {}", notice.address));
                }
                self.show(&lobby);
            }
            Event::Results(outcome) => {
                let written = self.settle_saves(None);
                let printed = self.ended((**outcome).clone(), Ok(())).print(self.stage.is_json);
                written.and(printed).unwrap_or_else(|error| tell(error.into_message()));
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

    fn show(&mut self, lobby: &Arc<Lobby>) {
        self.board.read().lobby = lobby.clone();
        if let Some(notice) = &mut self.stage.notice {
            notice.show(self.stage.hosts_as.as_deref(), lobby);
        }
    }

    /// Waits for the autosaves. The `--resume` file then holds the match if it is `unfinished`, and
    /// is otherwise removed, so that the next start is a new match.
    fn settle_saves(&mut self, unfinished: Option<&Save<SpaceWar>>) -> Result<(), Exit> {
        self.autosaver.take().into_iter().for_each(Autosaver::finish);
        match (&self.stage.resume, unfinished) {
            (Some(path), Some(save)) => Ok(save.write(path)?),
            (Some(path), None) if path.exists() => std::fs::remove_file(path).map_err(|error| {
                Exit::BadInput(format!("{}: it cannot be removed: {error}", path.display()))
            }),
            _ => Ok(()),
        }
    }

    pub(super) fn finish(mut self, outcome: Outcome<SpaceWar>) -> Ended {
        outcome.failure.iter().for_each(|failure| log::keep(failure.to_string()));
        let Some((mut keeping, last)) = self.keeping.take().zip(outcome.last.as_ref()) else {
            return self.ended(outcome, Ok(()));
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

    fn ended(&mut self, outcome: Outcome<SpaceWar>, written: Result<(), Exit>) -> Ended {
        let posted = self.board.read();
        let seat = posted.seat().and_then(|seat| posted.lobby.seats.get(usize::from(seat)));
        Ended {
            outcome,
            reports: std::mem::take(&mut self.reports),
            first_step: self.first_step,
            seat: seat.map(|seat| seat.name.clone()),
            is_told: self.is_between_matches,
            written,
        }
    }
}
