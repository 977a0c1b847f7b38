//! All that a session has around its peer.

use std::path::PathBuf;

use phalanx_engine::{Checksum, Game, Workers};
use phalanx_netplay::transport::{Kind, Socket, Transport};

use crate::error::Error;
use crate::network::announcement::Announcement;
use crate::network::identity::OwnName;
use crate::network::known_hosts::KnownHost;
use crate::options::{MatchArgs, PeerArgs};
use crate::session::Call;
use crate::stopwatch::Stopwatch;
use crate::storage::match_files::OutputFiles;
use crate::storage::saves::ResumeFile;
use crate::terminal;

pub struct SessionConfig {
    pub(super) output_files: Option<OutputFiles>,
    /// Is given a line for each thing that the user should know.
    pub(super) tell: fn(String),
    /// Is given those that are of trouble instead.
    pub(super) warn: fn(String),
    /// Whether anyone reads the news.
    pub(super) keeps_news: bool,
    /// Only a session with a window has one.
    pub(super) stopwatch: Option<Stopwatch>,
    pub(super) announcement: Option<Announcement>,
    /// The name to show the local network while this peer hosts.
    pub(super) hosts_as: Option<String>,
    pub(super) call: Option<Call>,
    /// Where to note the host's key.
    pub(super) known_host: Option<KnownHost>,
    /// The file that always holds the match, until it is over.
    pub(super) resume: Option<ResumeFile>,
    /// The checksum of the state that a host loaded when it started, until a match begins.
    pub(super) first_state: Option<Checksum>,
    /// The saves that a host was given as `GAME` or in `--rotate`.
    pub(super) saved_games: Vec<PathBuf>,
    /// The file that the first state came from.
    pub(super) first_game: PathBuf,
    /// It is held for as long as the session lasts.
    pub(super) own_name: Option<OwnName>,
}

impl SessionConfig {
    /// It checks the files that the match will write, and starts its workers.
    pub(super) fn new(play: &MatchArgs) -> Result<(Self, Workers), Error> {
        let (config, workers) =
            (Self::with_log(OutputFiles::new(play)?, terminal::note), play.common.workers());
        let stopwatch = play.common.has_window.then(|| Stopwatch::new(workers.clone()));
        let keeps_news = stopwatch.is_some();
        Ok((Self { stopwatch, keeps_news, warn: terminal::warn, ..config }, workers))
    }

    pub fn with_log(output_files: OutputFiles, tell: fn(String)) -> Self {
        Self {
            output_files: Some(output_files),
            tell,
            warn: tell,
            keeps_news: false,
            stopwatch: None,
            announcement: None,
            hosts_as: None,
            call: None,
            known_host: None,
            resume: None,
            first_state: None,
            saved_games: Vec::new(),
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
                "{kind} is unencrypted: anyone on the way can read and forge its packets, so use it only on a network that you trust"
            ));
        }
        self.go_live();
        Ok(transport)
    }

    /// For when nothing is left that could stop the match from being played.
    pub(super) fn go_live(&mut self) {
        self.output_files = self.output_files.take().map(OutputFiles::live);
    }
}
