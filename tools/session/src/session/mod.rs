//! A live peer on the sim thread.

mod board;
mod ended;
mod event_logger;
mod hosting;
mod joining;
mod lobby_chat;
mod mods;
mod notice;
mod posting;
mod solo;
mod stage;

use std::path::PathBuf;
use std::sync::mpsc::{SyncSender, sync_channel};

use board::Board;
pub use board::{Contact, News, Status, ping};
pub use ended::Ended;
use event_logger::EventLogger;
use lobby_chat::LobbyChat;
use phalanx_engine::files::FileKind;
use phalanx_engine::{GameCommand, SimThread};
use phalanx_netplay::transport::Transport;
use phalanx_netplay::{Control, Peer, live};
use phalanx_sim::SpaceWar;
pub use stage::Stage;

use crate::fog::Publisher;
use crate::outputs::check_game_file;
use crate::{Fault, terminal};

/// A match that is hosted, joined or played alone. None of its methods waits for a step.
pub struct Session {
    sim: SimThread<SpaceWar, Ended>,
    controls: SyncSender<Control>,
    board: Board,
}

impl Session {
    pub fn start(
        peer: impl Peer<SpaceWar> + Send + 'static,
        transport: impl Transport + Send + 'static,
        stage: Stage,
    ) -> Self {
        let (board, (controls, waiting)) = (Board::default(), sync_channel(64));
        let mut event_logger = EventLogger::new(stage, board.clone());
        let sim = SimThread::spawn(move |link| {
            let controls = || waiting.try_recv().ok();
            let (mut lobby_chat, mut fog) = (LobbyChat::default(), Publisher::default());
            let outcome = live(peer, transport, link, controls, |event| {
                event_logger.observe(event);
                lobby_chat
                    .observe(event, event_logger.keeping.as_mut().map(|it| &mut it.black_box));
                let status = event_logger.board.read().status.clone();
                fog.update(
                    &status,
                    event_logger.keeping.as_ref().and_then(|it| it.black_box.path()),
                );
            });
            drop(fog);
            event_logger.finish(outcome)
        });
        Self { sim, controls, board }
    }

    pub fn status(&self) -> Status {
        self.board.read().status.clone()
    }

    /// Gives the [`status`](Self::status), on any thread.
    pub fn monitor(&self) -> impl Fn() -> Status + Send + Sync + use<> {
        let board = self.board.clone();
        move || board.read().status.clone()
    }

    /// What has happened since the last call. It is kept only for a window or an operator.
    pub fn news(&self) -> Vec<News> {
        self.board.read().news.drain(..).collect()
    }

    /// The matches that have ended since the last call, and are followed by a lobby.
    pub fn results(&self) -> Vec<Ended> {
        self.board.read().results.drain(..).collect()
    }

    pub fn issue(&self, command: GameCommand) -> Result<(), Fault> {
        Ok(self.sim.issue(command)?)
    }

    pub fn control(&self, control: Control) -> Result<(), Fault> {
        self.controls
            .try_send(control)
            .map_err(|_| Fault::Finding("the match is busy; try again".into()))
    }

    /// Asks for a save, in this file or else among the autosaves. The user is told when it is written.
    pub fn save(&self, path: Option<PathBuf>) -> Result<(), Fault> {
        path.as_deref().map(|path| check_game_file(path, FileKind::Save)).transpose()?;
        let mut posted = self.board.read();
        // A request that is refused would leave its path for the next.
        if posted.status.latest.is_none() {
            return Err(Fault::BadInput("no match is being played".into()));
        }
        if posted.status.is_streaming() {
            let why = "this machine is streamed the match, so only its host can save it";
            return Err(Fault::BadInput(why.into()));
        }
        self.control(Control::Save).map(|()| posted.save_to.push_back(path))
    }

    /// Asks it to end.
    pub fn stop(&self) {
        self.sim.stop();
    }

    /// Whether it is still going. It passes on Ctrl-C.
    pub fn is_running(&self) -> bool {
        if terminal::is_interrupted() {
            self.stop();
        }
        !self.sim.is_finished()
    }

    /// Waits for its end.
    pub fn finish(self) -> Ended {
        self.sim.join()
    }
}
