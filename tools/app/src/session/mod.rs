//! The handle by which a window or a console follows a live match, and acts in it.

mod ended;
mod status;

use std::path::PathBuf;
use std::sync::mpsc::SyncSender;

pub(crate) use ended::Call;
pub use ended::Ended;
use phalanx_engine::files::FileKind;
use phalanx_engine::{Frame, Game, GameCommand, SimThread};
use phalanx_netplay::Control;
pub use status::{Contact, News, Status};
pub(crate) use status::{Shared, SharedState};

use crate::error::Error;
use crate::saves::{Attacher, Attachment};
use crate::storage::checks::check_game_file;
use crate::terminal;

/// A match that is hosted, joined or played alone. It runs on the sim thread, and none of these
/// methods waits for a step.
pub struct Session<G: Game> {
    sim: SimThread<G, Ended<G>>,
    controls: SyncSender<Control>,
    shared: SharedState<G>,
    attacher: Attacher<G>,
    /// The scenario or the save that the session began with. It is empty for a joiner.
    first_game: PathBuf,
}

impl<G: Game> Session<G> {
    pub(crate) fn new(
        sim: SimThread<G, Ended<G>>,
        controls: SyncSender<Control>,
        shared: SharedState<G>,
        attacher: Attacher<G>,
        first_game: PathBuf,
    ) -> Self {
        Self { sim, controls, shared, attacher, first_game }
    }

    /// Returns a copy of the session's current status.
    pub fn status(&self) -> Status<G> {
        self.shared.lock().status.clone()
    }

    /// Returns a function that reads the [`status`](Self::status) from any thread.
    pub(crate) fn monitor(&self) -> impl Fn() -> Status<G> + Send + Sync + use<G> {
        let shared = self.shared.clone();
        move || shared.lock().status.clone()
    }

    /// Takes the news since the last call. News is collected only if the session has a window or an
    /// admin socket.
    pub fn news(&self) -> Vec<News> {
        self.shared.lock().news.drain(..).collect()
    }

    /// Takes the results of the matches that have ended since the last call. The session's final
    /// result comes from [`finish`](Self::finish) instead.
    pub fn results(&self) -> Vec<Ended<G>> {
        self.shared.lock().results.drain(..).collect()
    }

    /// Sends one of the game's commands, for the local player's seat.
    pub fn play(&self, command: &G::Command) -> Result<(), Error> {
        self.issue(GameCommand::play(command))
    }

    /// Sends any command, such as a pause or a change of speed.
    pub fn issue(&self, command: GameCommand) -> Result<(), Error> {
        Ok(self.sim.issue(command)?)
    }

    /// Sends a request that is not part of the simulation, such as chat or a change in the lobby.
    /// Fails if too many are waiting.
    pub fn control(&self, control: Control) -> Result<(), Error> {
        self.controls
            .try_send(control)
            .map_err(|_| Error::Failed("the match is busy; try again".into()))
    }

    /// Requests a save to `path`, or else to a new file among the autosaves. The user gets a
    /// message when it is written.
    pub fn save(&self, path: Option<PathBuf>) -> Result<(), Error> {
        path.as_deref().map(|path| check_game_file(path, FileKind::Save)).transpose()?;
        let mut shared = self.shared.lock();
        // The peer would refuse these requests, and their paths would stay queued for the next
        // save.
        if shared.status.latest.is_none() {
            return Err(Error::BadInput("no match is being played".into()));
        }
        if shared.status.is_streaming() {
            let why = "the match is streamed to this machine, so only its host can save it";
            return Err(Error::BadInput(why.into()));
        }
        self.control(Control::Save).map(|()| shared.save_to.push_back(path))
    }

    /// Gives the function that makes the attachment of each later save, autosaves included. It is
    /// called on the thread that writes the save. Only the first function that is given is used.
    pub fn attach_to_saves(&self, make: impl Fn(&Frame<G>) -> Attachment + Send + Sync + 'static) {
        self.attacher.set(Box::new(make));
    }

    /// Reads the attachment of the save that the session began with, if it began with one.
    pub fn first_attachment(&self) -> Option<Attachment> {
        Attachment::read(&self.first_game)
    }

    /// Asks the session to end, without waiting for it.
    pub fn stop(&self) {
        self.sim.stop();
    }

    /// Whether the session is still running. If the user has pressed Ctrl-C, this also asks it to
    /// end.
    pub fn is_running(&self) -> bool {
        if terminal::is_interrupted() {
            self.stop();
        }
        !self.sim.is_finished()
    }

    /// Waits for the session to end, and returns its result.
    pub fn finish(self) -> Ended<G> {
        self.sim.join()
    }
}
