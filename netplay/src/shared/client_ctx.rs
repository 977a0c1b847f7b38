//! The context that is passed to the client half of every feature.

use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::view::Focus;
use phalanx_engine::{Corruption, Game, Pace, Snapshot, Workers};
use phalanx_transport::LinkId;

use super::{HostPolicy, LocalPeer, SeatRequest, StreamMode};
use crate::api::MemberId;
use crate::connection::Message;
use crate::connection::channel::Clock;
use crate::{Event, Lobby, Member};

pub(crate) struct ClientCtx<G: Game> {
    pub(crate) now: Duration,
    pub(crate) local: LocalPeer<G>,
    pub(crate) game: G,
    pub(crate) workers: Workers,
    pub(crate) pace: Pace,
    pub(crate) settings: JoinSettings,
    /// The link to the host.
    pub(crate) link: Option<LinkId>,
    /// This client's id, from the first time that a host admits it.
    pub(crate) me: Option<MemberId>,
    pub(crate) lobby: Arc<Lobby>,
    pub(crate) policy: HostPolicy,
    /// Where the user is looking.
    pub(crate) focus: Option<Focus>,
}

/// The options that matter only while a peer follows a host.
#[derive(Clone)]
pub(crate) struct JoinSettings {
    pub(crate) seat: SeatRequest,
    pub(crate) is_ready: bool,
    pub(crate) last_step: u64,
    pub(crate) timeout: Duration,
    pub(crate) reconnect: Duration,
    pub(crate) repair: bool,
    pub(crate) streams: StreamMode,
    pub(crate) corruptions: Vec<Corruption>,
}

impl Default for JoinSettings {
    fn default() -> Self {
        Self {
            seat: SeatRequest::Any,
            is_ready: true,
            last_step: u64::MAX,
            timeout: Duration::from_secs(30),
            reconnect: Duration::from_secs(60),
            repair: true,
            streams: StreamMode::IfNeeded,
            corruptions: Vec::new(),
        }
    }
}

impl<G: Game> ClientCtx<G> {
    /// Sends a message to the host, if there is a link.
    pub(crate) fn send(&mut self, message: &impl Message) {
        if let Some(link) = self.link {
            self.local.net.links.send(link, message);
        }
    }

    /// What is known of the host's clock.
    pub(crate) fn host_clock(&self) -> Option<&Clock> {
        Some(self.local.net.links.get(self.link?)?.channel.clock())
    }

    pub(crate) fn host_silence(&self) -> Option<Duration> {
        self.local.net.links.silence(self.now, self.link?)
    }

    pub(crate) fn close_link(&mut self, reason: &str) {
        if let Some(link) = self.link.take() {
            self.local.net.close(self.now, link, reason);
        }
    }

    pub(crate) fn member(&self) -> Option<&Member> {
        self.lobby.by_id(self.me?)
    }

    pub(crate) fn name(&self) -> String {
        self.member().map(|member| member.name.clone()).unwrap_or_default()
    }

    pub(crate) fn seat(&self) -> Option<u16> {
        self.member()?.seat
    }

    /// Tells the driver of a match's first state or first view.
    pub(crate) fn start_match(&mut self, snapshot: Snapshot<G>, is_view: bool) {
        self.local.start_match();
        self.local.emit(Event::Loaded { snapshot, seat: self.seat(), is_view });
    }
}
