//! How a host or a client is set up.

use std::time::Duration;

use phalanx_engine::{Corruption, Frame, Game, Planner, Speed};

/// Makes a bot once its seat is known.
pub(crate) type MakeBot<G> = Box<dyn FnOnce(&Frame<G>, u16) -> Box<dyn Planner<G>> + Send>;

/// How to host. Workers, pace, planners and corruptions are set on the
/// [`Authority`](phalanx_engine::Authority).
#[must_use]
pub struct HostOptions<G: Game> {
    pub(crate) player: Option<String>,
    pub(crate) bot: Option<MakeBot<G>>,
    pub(crate) wait: usize,
    pub(crate) steps: u64,
    pub(crate) speed: Option<Speed>,
    pub(crate) autosave_seconds: u32,
    pub(crate) repair: bool,
}

impl<G: Game> HostOptions<G> {
    /// A host that takes no seat, starts at once and has no step limit.
    pub fn new() -> Self {
        Self {
            player: None,
            bot: None,
            wait: 0,
            steps: u64::MAX,
            speed: None,
            autosave_seconds: 0,
            repair: true,
        }
    }

    /// Puts a local player in the first seat.
    pub fn player(self, name: impl Into<String>) -> Self {
        Self { player: Some(name.into()), ..self }
    }

    /// Lets a bot play the local player's seat, if there is a local player.
    pub fn bot(
        self,
        make: impl FnOnce(&Frame<G>, u16) -> Box<dyn Planner<G>> + Send + 'static,
    ) -> Self {
        Self { bot: Some(Box::new(make)), ..self }
    }

    /// Starts once this many remote peers are ready.
    pub fn wait(self, peers: usize) -> Self {
        Self { wait: peers, ..self }
    }

    /// Ends the match for everyone after this step.
    pub fn steps(self, last: u64) -> Self {
        Self { steps: last, ..self }
    }

    /// Sets the speed with the first turn.
    pub fn speed(self, speed: Speed) -> Self {
        Self { speed: Some(speed), ..self }
    }

    /// Hands out an [`Event::Autosave`](crate::Event::Autosave) whenever this much game time has
    /// passed. With 0, the default, it never does.
    pub fn autosave(self, seconds: u32) -> Self {
        Self { autosave_seconds: seconds, ..self }
    }

    /// Reports desyncs, and repairs no client.
    pub fn no_repair(self) -> Self {
        Self { repair: false, ..self }
    }
}

impl<G: Game> Default for HostOptions<G> {
    fn default() -> Self {
        Self::new()
    }
}

/// How to join.
#[must_use]
pub struct ClientOptions<G: Game> {
    pub(crate) name: String,
    pub(crate) spectate: bool,
    pub(crate) bot: Option<MakeBot<G>>,
    pub(crate) steps: u64,
    pub(crate) timeout: Duration,
    pub(crate) repair: bool,
    pub(crate) corruptions: Vec<Corruption>,
}

impl<G: Game> ClientOptions<G> {
    /// A player who takes the next free seat, and gives the host 30 seconds to answer.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            spectate: false,
            bot: None,
            steps: u64::MAX,
            timeout: Duration::from_secs(30),
            repair: true,
            corruptions: Vec::new(),
        }
    }

    /// Watches, and takes no seat.
    pub fn spectate(self) -> Self {
        Self { spectate: true, ..self }
    }

    /// Lets a bot play the seat, if there is one.
    pub fn bot(
        self,
        make: impl FnOnce(&Frame<G>, u16) -> Box<dyn Planner<G>> + Send + 'static,
    ) -> Self {
        Self { bot: Some(Box::new(make)), ..self }
    }

    /// Leaves after this step.
    pub fn steps(self, last: u64) -> Self {
        Self { steps: last, ..self }
    }

    /// How long the host has to answer.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Reports its desyncs, and is not repaired.
    pub fn no_repair(self) -> Self {
        Self { repair: false, ..self }
    }

    /// Plants a fault in this client's state.
    pub fn corrupt(mut self, corruption: Corruption) -> Self {
        self.corruptions.push(corruption);
        self
    }
}
