//! The settings of a session that netplay does not handle: its files, its log and its announcement.

use std::path::PathBuf;

use phalanx_engine::{Checksum, Game, Workers};
use phalanx_netplay::transport::{Kind, Socket, Transport};

use crate::error::Error;
use crate::match_files::OutputFiles;
use crate::network::announcement::Announcement;
use crate::network::identity::OwnName;
use crate::network::known_hosts::KnownHost;
use crate::options::{MatchArgs, PeerArgs};
use crate::saves::ResumeFile;
use crate::session::Call;
use crate::stopwatch::Stopwatch;
use crate::storage::deletion::InUse;
use crate::terminal;

/// The files, the log and the other local settings of a session, for [`start`](super::start).
pub struct SessionConfig {
    pub(super) output_files: Option<OutputFiles>,
    /// Prints a line of information for the user.
    pub(super) note: fn(String),
    /// Prints a warning for the user.
    pub(super) warn: fn(String),
    /// Whether to collect news, which only a window or an admin socket reads.
    pub(super) collects_news: bool,
    /// Times the phases of the step. Only a session with a window has one.
    pub(super) stopwatch: Option<Stopwatch>,
    pub(super) announcement: Option<Announcement>,
    /// The name to show the local network while this peer hosts.
    pub(super) host_name: Option<String>,
    pub(super) call: Option<Call>,
    /// The entry in which to store the host's key.
    pub(super) known_host: Option<KnownHost>,
    /// The file that always holds the match, until it is over.
    pub(super) resume: Option<ResumeFile>,
    /// The checksum of the state that a host loaded when it started, until a match begins.
    pub(super) first_state: Option<Checksum>,
    /// The saves that a host was given as `GAME` or in `--rotate`.
    pub(super) saved_games: Vec<PathBuf>,
    /// The marks on those saves, if the session can load them again.
    pub(super) needed_saves: Vec<InUse>,
    /// The file that the first state came from.
    pub(super) first_game: PathBuf,
    /// The lock on the player's name, which is held until the session ends.
    pub(super) own_name: Option<OwnName>,
}

impl SessionConfig {
    /// Checks the files that the match will write, and starts the worker threads.
    pub(super) fn new(play: &MatchArgs) -> Result<(Self, Workers), Error> {
        let (config, workers) =
            (Self::with_log(OutputFiles::new(play)?, terminal::note), play.common.workers());
        let stopwatch = play.common.has_window.then(|| Stopwatch::new(workers.clone()));
        let collects_news = stopwatch.is_some();
        Ok((Self { stopwatch, collects_news, warn: terminal::warn, ..config }, workers))
    }

    /// Creates a config with no window, which passes every message and warning to `note`.
    pub fn with_log(output_files: OutputFiles, note: fn(String)) -> Self {
        Self {
            output_files: Some(output_files),
            note,
            warn: note,
            collects_news: false,
            stopwatch: None,
            announcement: None,
            host_name: None,
            call: None,
            known_host: None,
            resume: None,
            first_state: None,
            saved_games: Vec::new(),
            needed_saves: Vec::new(),
            first_game: PathBuf::new(),
            own_name: None,
        }
    }

    /// Starts the transport.
    pub(super) fn start_transport<G: Game>(
        &mut self,
        socket: Socket,
        args: &PeerArgs,
        kind: Kind,
    ) -> Result<Box<dyn Transport + Send>, Error> {
        self.announcement = Some(Announcement::new::<G>(&socket, kind, args));
        let transport = args.net.into_iter().fold(socket, Socket::impaired).start(kind)?;
        if !kind.is_encrypted() {
            terminal::note(format_args!(
                "{kind} is unencrypted: anyone on the way can read and forge its packets, so use \
                 it only on a network that you trust"
            ));
        }
        self.go_live();
        Ok(transport)
    }

    /// Turns on the automatic recording. It is called once nothing else can stop the match from
    /// starting.
    pub(super) fn go_live(&mut self) {
        self.output_files = self.output_files.take().map(OutputFiles::live);
    }
}
