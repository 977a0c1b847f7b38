//! A live peer on the sim thread, as `host`, `join` and `demo` run it.

mod ended;
mod notice;
mod stage;
mod witness;

use std::path::PathBuf;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub(crate) use ended::Ended;
use phalanx_engine::files::{FileKind, Save};
use phalanx_engine::{SimThread, Snapshot};
use phalanx_netplay::transport::Transport;
use phalanx_netplay::{Control, Lobby, Peer, Stats, live};
use phalanx_sim::SpaceWar;
pub(crate) use stage::Stage;
use witness::Witness;

use crate::console::{Console, HELP, Line};
use crate::exit::Exit;
use crate::herald::Herald;
use crate::outputs::check_game_file;
use crate::{autosave, narration, terminal};

/// How often the main thread looks at a running match.
pub(crate) const GLANCE: Duration = Duration::from_millis(20);

pub(crate) struct Session {
    sim: SimThread<SpaceWar, Ended>,
    controls: SyncSender<Control>,
    board: Board,
    tell: fn(String),
    /// Where the save that was last asked for should go.
    save_to: Option<PathBuf>,
}

/// What the sim thread leaves for the main thread.
#[derive(Clone, Default)]
struct Board(Arc<Mutex<Posted>>);

#[derive(Default)]
struct Posted {
    lobby: Arc<Lobby>,
    /// The local player's, once they are in.
    name: Option<String>,
    save: Option<Save<SpaceWar>>,
    stats: Stats,
}

impl Board {
    fn read(&self) -> MutexGuard<'_, Posted> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Posted {
    fn seat(&self) -> Option<u16> {
        self.lobby.member(self.name.as_deref()?)?.seat
    }
}

impl Session {
    pub(crate) fn start(
        peer: impl Peer<SpaceWar> + Send + 'static,
        transport: impl Transport + Send + 'static,
        stage: Stage,
    ) -> Self {
        let (board, tell, (controls, waiting)) = (Board::default(), stage.tell, sync_channel(64));
        let mut witness = Witness::new(stage, board.clone());
        let sim = SimThread::spawn(move |link| {
            let controls = || waiting.try_recv().ok();
            let outcome = live(peer, transport, link, controls, |event| witness.observe(event));
            witness.finish(outcome)
        });
        Self { sim, controls, board, tell, save_to: None }
    }

    /// The last published step.
    pub(crate) fn latest(&self) -> Option<Snapshot<SpaceWar>> {
        self.sim.published().map(|[_, latest]| latest)
    }

    /// Whether it is still going. It passes on Ctrl-C.
    pub(crate) fn is_running(&self) -> bool {
        if terminal::is_interrupted() {
            self.sim.stop();
        }
        !self.sim.is_finished()
    }

    /// Waits for the end, with a progress bar if it is known which step that is. Meanwhile it obeys
    /// the console, and a player with a seat is told their notifications.
    pub(crate) fn watch(mut self, last_step: Option<u64>, console: Option<Console>) -> Ended {
        let (mut bar, mut herald) = (None, None);
        if console.is_some() {
            (self.tell)("type to chat, or /help".into());
        }
        while self.is_running() {
            if let Some((latest, last)) = self.latest().zip(last_step) {
                bar.get_or_insert_with(|| terminal::progress(latest.step(), last))
                    .set_position(latest.step());
            }
            let (seat, lobby) = {
                let posted = self.board.read();
                (posted.seat(), posted.lobby.clone())
            };
            if let Some((latest, seat)) = self.latest().zip(seat) {
                herald.take_if(|(reader, _)| *reader != (lobby.number, seat));
                let (_, herald) =
                    herald.get_or_insert_with(|| ((lobby.number, seat), Herald::new(seat)));
                herald.news(latest).into_iter().for_each(self.tell);
            }
            // What is typed while the host is still being called waits for the lobby.
            if let Some(line) = console
                .as_ref()
                .filter(|_| !lobby.settings.scenario.is_empty())
                .and_then(Console::next)
            {
                self.obey(&line, &lobby).unwrap_or_else(self.tell);
            }
            self.write_save();
            std::thread::sleep(GLANCE);
        }
        self.write_save();
        self.sim.join()
    }

    fn obey(&mut self, line: &str, lobby: &Lobby) -> Result<(), String> {
        let send =
            |control| self.controls.try_send(control).map_err(|_| "the match is busy; try again");
        match Line::parse(line, lobby)? {
            Line::Control(control) => send(control)?,
            Line::Command(command) => self.sim.issue(command).map_err(|it| it.to_string())?,
            Line::Save(path) => {
                let checked = path.as_deref().map(|path| check_game_file(path, FileKind::Save));
                checked.transpose().map_err(Exit::into_message)?;
                send(Control::Save)?;
                self.save_to = path;
            }
            Line::Who => (self.tell)(narration::lobby(lobby)),
            Line::Net => {
                let step = self.latest().map_or(0, |latest| latest.step());
                (self.tell)(format!(
                    "at step {step}, {}",
                    narration::link(&self.board.read().stats)
                ));
            }
            Line::Help => (self.tell)(HELP.into()),
            Line::Quit => self.sim.stop(),
            Line::Blank => {}
        }
        Ok(())
    }

    fn write_save(&mut self) {
        let Some(save) = self.board.read().save.take() else { return };
        (self.tell)(match autosave::write_once(&save, self.save_to.take()) {
            Ok(path) => format!("step {} is saved in {}", save.frame.step(), path.display()),
            Err(error) => format!("the save failed: {error}"),
        });
    }
}
