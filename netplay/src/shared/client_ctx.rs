//! The context that is passed to the client half of every feature.

use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::view::Focus;
use phalanx_engine::{Game, Pace, Workers};
use phalanx_transport::LinkId;

use super::{HostPolicy, LocalPeer};
use crate::api::MemberId;
use crate::connection::Message;
use crate::connection::channel::Clock;
use crate::{Lobby, Member};

pub(crate) struct ClientCtx<G: Game> {
    pub(crate) now: Duration,
    pub(crate) local: LocalPeer<G>,
    pub(crate) game: G,
    pub(crate) workers: Workers,
    pub(crate) pace: Pace,
    /// The link to the host.
    pub(crate) link: Option<LinkId>,
    /// This client's id, from the first time that a host admits it.
    pub(crate) me: Option<MemberId>,
    pub(crate) lobby: Arc<Lobby>,
    pub(crate) policy: HostPolicy,
    /// Where the user is looking.
    pub(crate) focus: Option<Focus>,
}

impl<G: Game> ClientCtx<G> {
    pub(crate) fn new(local: LocalPeer<G>, game: G, workers: Workers, pace: Pace) -> Self {
        let (now, lobby, policy) = Default::default();
        Self { now, local, game, workers, pace, link: None, me: None, lobby, policy, focus: None }
    }

    /// Sends a message to the host, if there is a link.
    pub(crate) fn send(&mut self, message: &impl Message) {
        if let Some(link) = self.link {
            self.local.net.send(link, message);
        }
    }

    /// What is known of the host's clock.
    pub(crate) fn host_clock(&self) -> Option<&Clock> {
        Some(&self.local.net.link(self.link?)?.channel.clock)
    }

    pub(crate) fn host_silence(&self) -> Option<Duration> {
        self.local.net.silence(self.link?)
    }

    pub(crate) fn close_link(&mut self, reason: &str) {
        if let Some(link) = self.link.take() {
            self.local.net.close(link, reason);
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
}
