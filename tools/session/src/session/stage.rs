//! All that a session has around its peer.

use std::path::PathBuf;

use phalanx_engine::{Checksum, Workers};
use phalanx_netplay::transport::{Kind, Socket, Transport};

use super::notice::Notice;
use crate::identity::OwnName;
use crate::known_hosts::KnownHost;
use crate::output_files::OutputFiles;
use crate::plans::{Peer, Play};
use crate::saves::ResumeFile;
use crate::{Fault, Stopwatch, terminal};

pub struct Stage {
    pub(super) output_files: Option<OutputFiles>,
    /// Is given a line for each thing that the user should know.
    pub(super) tell: fn(String),
    /// Is given those that are of trouble instead.
    pub(super) warn: fn(String),
    /// Whether anyone reads the news.
    pub(super) keeps_news: bool,
    /// Only a session with a window has one.
    pub(super) stopwatch: Option<Stopwatch>,
    pub(super) notice: Option<Notice>,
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

/// Whom a client has called.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) address: String,
    /// Whether the user gave the key to expect.
    pub(super) has_own_key: bool,
    pub(super) is_invited: bool,
}

impl Stage {
    /// It checks the files that the match will write, and starts its workers.
    pub(super) fn new(play: &Play) -> Result<(Self, Workers), Fault> {
        let (stage, workers) =
            (Self::telling(OutputFiles::new(play)?, terminal::note), play.common.workers());
        let stopwatch = play.common.has_window.then(|| Stopwatch::new(workers.clone()));
        let keeps_news = stopwatch.is_some();
        Ok((Self { stopwatch, keeps_news, warn: terminal::warn, ..stage }, workers))
    }

    pub fn telling(output_files: OutputFiles, tell: fn(String)) -> Self {
        Self {
            output_files: Some(output_files),
            tell,
            warn: tell,
            keeps_news: false,
            stopwatch: None,
            notice: None,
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
    pub(super) fn start(
        &mut self,
        socket: Socket,
        args: &Peer,
        kind: Kind,
    ) -> Result<Box<dyn Transport + Send>, Fault> {
        self.notice = Some(Notice::new(&socket, kind, args));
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
