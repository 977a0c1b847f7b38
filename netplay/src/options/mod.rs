//! How a host or a client is set up.

mod client;
mod host;

use std::sync::Arc;

pub use client::ClientOptions;
pub(crate) use client::JoinSettings;
pub use host::HostOptions;
use phalanx_engine::{Frame, Game, Occupant, Person, Planner};

use crate::identity::random;
use crate::{Ban, Identity};

/// The planners that a machine needs to host a game. A client that has them can take over from a
/// host that is lost.
pub trait Staff<G: Game>: Send + Sync + 'static {
    /// The host's planners, for one match.
    fn planners(&self) -> Vec<Box<dyn Planner<G>>>;

    /// The bot for a seat, if the game has one.
    fn bot(&self, _frame: &Frame<G>, _seat: u16) -> Option<Box<dyn Planner<G>>> {
        None
    }

    /// What to tell a streaming player that they cannot work out from their view, in the game's own
    /// terms. It is asked about twice a second, between two steps.
    fn remarks(&self, _frame: &Frame<G>, _seat: u16) -> Vec<u8> {
        Vec::new()
    }
}

type MakeBot<G> = Box<dyn Fn(&Frame<G>, u16) -> Box<dyn Planner<G>> + Send>;

/// What stays with a peer when it takes over as host, or steps down.
pub(crate) struct Profile<G: Game> {
    /// The name that its player asks for, if it has one.
    pub(crate) name: Option<String>,
    pub(crate) identity: Identity,
    pub(crate) is_lasting: bool,
    /// Chosen at random, so that no other peer has it.
    pub(crate) process: [u8; 8],
    pub(crate) password: Option<String>,
    /// Makes the bot that plays for its own player.
    pub(crate) bot: Option<MakeBot<G>>,
    pub(crate) staff: Option<Arc<dyn Staff<G>>>,
    pub(crate) autosave_seconds: u32,
    /// Those from before this process, until it hosts.
    pub(crate) bans: Vec<Ban>,
}

impl<G: Game> Profile<G> {
    fn new(name: Option<String>) -> Self {
        Self {
            name,
            identity: Identity::from_secret(&Identity::new_secret()),
            is_lasting: false,
            process: random(),
            password: None,
            bot: None,
            staff: None,
            autosave_seconds: 0,
            bans: Vec::new(),
        }
    }
}

/// A key that ends with its process would only clutter the match's memory of seats, and make two
/// runs of one seed differ.
pub(crate) fn occupant(person: Person, is_lasting: bool) -> Occupant {
    if is_lasting { Occupant::Person(person) } else { Occupant::Guest }
}

/// The methods that both kinds of options have.
macro_rules! profile_methods {
    () => {
        /// Sets who this peer is. Without it, a peer is somebody new each time.
        pub fn identity(mut self, identity: $crate::Identity) -> Self {
            (self.profile.identity, self.profile.is_lasting) = (identity, true);
            self
        }

        /// Sets the match's password.
        pub fn password(mut self, password: impl Into<String>) -> Self {
            self.profile.password = Some(password.into());
            self
        }

        /// Lets a bot play for the local player, in whichever seat they have.
        pub fn bot(
            mut self,
            make: impl Fn(&phalanx_engine::Frame<G>, u16) -> Box<dyn phalanx_engine::Planner<G>>
            + Send
            + 'static,
        ) -> Self {
            self.profile.bot = Some(Box::new(make));
            self
        }

        /// Gives it the means to open later matches, seat bots, and take over as host.
        pub fn staff(mut self, staff: impl $crate::Staff<G>) -> Self {
            self.profile.staff = Some(std::sync::Arc::new(staff));
            self
        }

        /// While it hosts, it keeps these people out.
        pub fn bans(mut self, bans: Vec<$crate::Ban>) -> Self {
            self.profile.bans = bans;
            self
        }

        /// While it hosts, it hands out an [`Event::Autosave`](crate::Event::Autosave) whenever
        /// this much game time has passed. With 0, the default, it never does.
        pub fn autosave(mut self, seconds: u32) -> Self {
            self.profile.autosave_seconds = seconds;
            self
        }
    };
}
use profile_methods;
