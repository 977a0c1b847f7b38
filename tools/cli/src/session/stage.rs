//! All that a session has around its peer.

use std::path::PathBuf;

use phalanx_netplay::transport::{Kind, Socket, Transport};

use super::notice::Notice;
use crate::args::Peer;
use crate::exit::Exit;
use crate::keepsakes::Keepsakes;
use crate::known_hosts::KnownHost;
use crate::terminal;

pub(crate) struct Stage {
    pub(super) keepsakes: Option<Keepsakes>,
    /// Is given a line for each thing that the user should know.
    pub(super) tell: fn(String),
    pub(super) is_json: bool,
    pub(super) notice: Option<Notice>,
    /// The name to show the local network while this peer hosts.
    pub(crate) hosts_as: Option<String>,
    /// Where to note the host's key.
    pub(crate) known_host: Option<KnownHost>,
    /// The file that always holds the match, until it is over.
    pub(crate) resume: Option<PathBuf>,
}

impl Stage {
    /// For `host` and `join`. It checks the files that they will write.
    pub(crate) fn new(args: &Peer) -> Result<Self, Exit> {
        let stage = Self::telling(Keepsakes::new(&args.play)?, terminal::note);
        Ok(Self { is_json: args.play.common.json, ..stage })
    }

    pub(crate) fn telling(keepsakes: Keepsakes, tell: fn(String)) -> Self {
        Self {
            keepsakes: Some(keepsakes),
            tell,
            is_json: false,
            notice: None,
            hosts_as: None,
            known_host: None,
            resume: None,
        }
    }

    /// Starts the transport. Nothing is left that could stop the match from being played.
    pub(crate) fn start(
        &mut self,
        socket: Socket,
        args: &Peer,
        kind: Kind,
    ) -> Result<Box<dyn Transport + Send>, Exit> {
        self.notice = Some(Notice::new(socket.local_addr(), kind, args));
        let transport = args.net.into_iter().fold(socket, Socket::impaired).start(kind)?;
        if !kind.is_encrypted() {
            terminal::note(format_args!(
                "{kind} is unencrypted: anyone on the way can read and forge its packets, so use it only on a network that you trust"
            ));
        }
        self.keepsakes = self.keepsakes.take().map(Keepsakes::live);
        Ok(transport)
    }
}
