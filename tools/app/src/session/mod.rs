//! The handle by which a window or a console follows a live match, and acts in it.

mod ended;
mod status;

use std::path::PathBuf;
use std::sync::mpsc::SyncSender;

pub(crate) use ended::Call;
pub use ended::Ended;
use phalanx_engine::files::FileKind;
use phalanx_engine::{Game, GameCommand, SimThread};
use phalanx_netplay::Control;
pub use status::{Contact, News, Status};
pub(crate) use status::{Shared, SharedState};

use crate::error::Error;
use crate::storage::checks::check_game_file;
use crate::terminal;

/// A match that is hosted, joined or played alone. It runs on the sim thread, and none of these
/// methods waits for a step.
pub struct Session<G: Game> {
    sim: SimThread<G, Ended<G>>,
    controls: SyncSender<Control>,
    shared: SharedState<G>,
}

impl<G: Game> Session<G> {
    pub(crate) fn new(
        sim: SimThread<G, Ended<G>>,
        controls: SyncSender<Control>,
        shared: SharedState<G>,
    ) -> Self {
        Self { sim, controls, shared }
    }

    pub fn status(&self) -> Status<G> {
        self.shared.read().status.clone()
    }

    /// Gives the [`status`](Self::status), on any thread.
    pub(crate) fn monitor(&self) -> impl Fn() -> Status<G> + Send + Sync + use<G> {
        let shared = self.shared.clone();
        move || shared.read().status.clone()
    }

    /// What has happened since the last call. It is kept only for a window or an operator.
    pub fn news(&self) -> Vec<News> {
        self.shared.read().news.drain(..).collect()
    }

    /// The matches that have ended since the last call, and are followed by a lobby.
    pub fn results(&self) -> Vec<Ended<G>> {
        self.shared.read().results.drain(..).collect()
    }

    /// Sends one of the game's commands, for the local player's seat.
    pub fn play(&self, command: &G::Command) -> Result<(), Error> {
        self.issue(GameCommand::play(command))
    }

    /// Sends any command, such as a pause or a change of speed.
    pub fn issue(&self, command: GameCommand) -> Result<(), Error> {
        Ok(self.sim.issue(command)?)
    }

    pub fn control(&self, control: Control) -> Result<(), Error> {
        self.controls
            .try_send(control)
            .map_err(|_| Error::Failed("the match is busy; try again".into()))
    }

    /// Asks for a save, in this file or else among the autosaves. The user is told when it is written.
    pub fn save(&self, path: Option<PathBuf>) -> Result<(), Error> {
        path.as_deref().map(|path| check_game_file(path, FileKind::Save)).transpose()?;
        let mut shared = self.shared.read();
        // A request that is refused would leave its path for the next.
        if shared.status.latest.is_none() {
            return Err(Error::BadInput("no match is being played".into()));
        }
        if shared.status.is_streaming() {
            let why = "this machine is streamed the match, so only its host can save it";
            return Err(Error::BadInput(why.into()));
        }
        self.control(Control::Save).map(|()| shared.save_to.push_back(path))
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
    pub fn finish(self) -> Ended<G> {
        self.sim.join()
    }
}
