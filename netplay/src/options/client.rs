//! How to join.

use std::time::Duration;

use phalanx_engine::{Corruption, Game};

use super::profile_methods;
use crate::PublicKey;
use crate::shared::{JoinSettings, Profile, SeatRequest, StreamMode};

/// How to join.
#[must_use]
pub struct ClientOptions<G: Game> {
    pub(crate) profile: Profile<G>,
    pub(crate) settings: JoinSettings,
    pub(crate) host_key: Option<PublicKey>,
}

impl<G: Game> ClientOptions<G> {
    /// A player who is ready, and takes the seat that they last had or else the next free one.
    /// The host has 30 seconds to answer, and a lost one is looked for for 60.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            profile: Profile::new(Some(name.into())),
            settings: JoinSettings::default(),
            host_key: None,
        }
    }

    profile_methods!();

    /// Refuses a host that has another key.
    pub fn host_key(self, key: PublicKey) -> Self {
        Self { host_key: Some(key), ..self }
    }

    /// Watches, and takes no seat.
    pub fn spectate(mut self) -> Self {
        self.settings.seat = SeatRequest::Watch;
        self
    }

    /// Asks for this seat. In the lobby it may be one that others have.
    pub fn seat(mut self, seat: u16) -> Self {
        self.settings.seat = SeatRequest::Seat(seat);
        self
    }

    /// Is not ready for any match until it [says so](crate::Control::Ready).
    pub fn unready(mut self) -> Self {
        self.settings.is_ready = false;
        self
    }

    /// Leaves after this step.
    pub fn steps(mut self, last: u64) -> Self {
        self.settings.last_step = last;
        self
    }

    /// How long the host has to answer at first.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout;
        self
    }

    /// How long to look for a host that is lost, or for its successor.
    pub fn reconnect(mut self, patience: Duration) -> Self {
        self.settings.reconnect = patience;
        self
    }

    /// Reports its desyncs, and is not repaired.
    pub fn no_repair(mut self) -> Self {
        self.settings.repair = false;
        self
    }

    /// Runs no steps, and is sent views of the match.
    pub fn stream(mut self) -> Self {
        self.settings.streams = StreamMode::Always;
        self
    }

    /// Stays in lockstep even if it cannot keep up, or keeps diverging. Otherwise it is then streamed.
    pub fn no_stream(mut self) -> Self {
        self.settings.streams = StreamMode::Never;
        self
    }

    /// Plants a fault in this client's state.
    pub fn corrupt(mut self, corruption: Corruption) -> Self {
        self.settings.corruptions.push(corruption);
        self
    }
}
