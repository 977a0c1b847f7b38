//! The options of a client.

use std::time::Duration;

use phalanx_engine::{Corruption, Frame, Game, Planner};

use super::profile_methods;
use crate::PublicKey;
use crate::shared::{Profile, SeatRequest, StreamMode};

/// The options with which a [`Client`](crate::Client) joins a host.
#[must_use]
pub struct ClientOptions<G: Game> {
    pub(crate) profile: Profile<G>,
    pub(crate) host_key: Option<PublicKey>,
}

impl<G: Game> ClientOptions<G> {
    /// Creates options for a player who is ready, and takes the seat that they last had or else the
    /// next free one. The host has 30 seconds to answer, and the client searches for a lost host
    /// for 60.
    pub fn new(name: impl Into<String>) -> Self {
        Self { profile: Profile::new(Some(name.into())), host_key: None }
    }

    profile_methods!();

    /// Refuses a host that has another key.
    pub fn host_key(self, key: PublicKey) -> Self {
        Self { host_key: Some(key), ..self }
    }

    /// Joins as a spectator, with no seat.
    pub fn spectate(mut self) -> Self {
        self.profile.request.seat = SeatRequest::Watch;
        self
    }

    /// Asks for this seat. In the lobby it may be one that others have.
    pub fn seat(mut self, seat: u16) -> Self {
        self.profile.request.seat = SeatRequest::Seat(seat);
        self
    }

    /// Leaves the player unready for each match until they [say that they are
    /// ready](crate::Control::Ready).
    pub fn unready(mut self) -> Self {
        self.profile.request.is_ready = false;
        self
    }

    /// Leaves after this step.
    pub fn steps(mut self, last: u64) -> Self {
        self.profile.request.last_step = last;
        self
    }

    /// Sets how long the client waits for the host's first answer.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.profile.timeout = timeout;
        self
    }

    /// Sets how long the client searches for a lost host, or for its successor.
    pub fn reconnect(mut self, patience: Duration) -> Self {
        self.profile.reconnect = patience;
        self
    }

    /// Turns off repairs of this client. Its desyncs are still reported.
    pub fn no_repair(mut self) -> Self {
        self.profile.request.repair = false;
        self
    }

    /// Asks the host to stream views of the match, so that this client runs no steps.
    pub fn stream(mut self) -> Self {
        self.profile.request.streams = StreamMode::Always;
        self
    }

    /// Keeps the client in lockstep even if it cannot keep up, or keeps diverging. By default, such
    /// a client is moved to streaming.
    pub fn no_stream(mut self) -> Self {
        self.profile.request.streams = StreamMode::Never;
        self
    }

    /// Injects a fault into this client's state.
    pub fn corrupt(mut self, corruption: Corruption) -> Self {
        self.profile.corruptions.push(corruption);
        self
    }
}
