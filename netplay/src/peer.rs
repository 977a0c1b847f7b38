//! A host or a client, as its driver sees it. Either can become the other in mid-match.

use std::time::Duration;

use phalanx_engine::{Authority, Game, GameCommand, Pace, PlannerReport, Refusal, Workers};
use phalanx_transport::{Address, Input, LinkId, Output};

use crate::client::ClientSession;
use crate::connection::{Connections, Incoming};
use crate::host::HostSession;
use crate::{ClientOptions, Control, Event, HostOptions, Outcome, Stats};

/// One end of a match, as a state machine. It is made from a [`Host`] or a [`Client`]. `now` counts
/// from when its driver started it.
///
/// After each `handle_*` call, a driver takes every output and every event. That is how a sealed
/// turn reaches the network before the host runs it.
pub struct Peer<G: Game>(Role<G>);

/// A peer that starts as the host, and seals turns on its own clock. With no links, it is solo
/// play. If it is cut off and its players elect another host, it becomes that one's client.
pub struct Host<G: Game>(Role<G>);

/// A peer that starts as a client of a host. With a [`Staff`](crate::Staff), it can take over.
pub struct Client<G: Game>(Role<G>);

enum Role<G: Game> {
    Host(Box<HostSession<G>>),
    Client(Box<ClientSession<G>>),
    /// It stands in for a session while that is turned into the other kind.
    Changing,
}

impl<G: Game> Host<G> {
    /// Hosts a match. It refuses options that could never be met.
    pub fn new(authority: Authority<G>, options: HostOptions<G>) -> Result<Self, Refusal> {
        Ok(Self(Role::Host(Box::new(HostSession::new(authority, options)?))))
    }
}

impl<G: Game> Client<G> {
    /// Makes a client that calls each address of `host`. `pace` says where its planners run. It
    /// refuses a name that no host would take.
    pub fn new(
        game: G,
        workers: Workers,
        pace: Pace,
        host: Vec<Address>,
        options: ClientOptions<G>,
    ) -> Result<Self, Refusal> {
        Ok(Self(Role::Client(Box::new(ClientSession::new(game, workers, pace, host, options)?))))
    }
}

impl<G: Game> From<Host<G>> for Peer<G> {
    fn from(host: Host<G>) -> Self {
        Self(host.0)
    }
}

impl<G: Game> From<Client<G>> for Peer<G> {
    fn from(client: Client<G>) -> Self {
        Self(client.0)
    }
}

/// Evaluates an expression with whichever session a role has.
macro_rules! with_session {
    ($role:expr, $session:ident => $value:expr) => {
        match $role {
            Role::Host($session) => $value,
            Role::Client($session) => $value,
            Role::Changing => unreachable!("a peer has a role"),
        }
    };
}

impl<G: Game> Peer<G> {
    /// Takes something from the network.
    pub fn handle_input(&mut self, now: Duration, input: Input) {
        self.0.advance_to(now);
        self.0.dispatch(|net| net.handle_input(input));
    }

    /// Takes a command from the local player. A refusal comes back as [`Event::Rejected`].
    pub fn handle_command(&mut self, now: Duration, command: GameCommand) {
        self.0.advance_to(now);
        with_session!(&mut self.0, it => if let Err(reason) = it.command(command) {
            it.cx.local.emit(Event::Rejected { reason });
        });
    }

    /// Takes a request from the local user. A refusal comes back as [`Event::Denied`].
    pub fn handle_control(&mut self, now: Duration, control: Control) {
        self.0.advance_to(now);
        with_session!(&mut self.0, it => if let Err(reason) = it.control(control) {
            it.cx.local.emit(Event::Denied { reason });
        });
    }

    /// Starts a clean shutdown of this peer. A host hands the match to a successor if it can, and
    /// otherwise ends it for all.
    pub fn handle_stop(&mut self, now: Duration) {
        self.0.advance_to(now);
        with_session!(&mut self.0, it => it.quit());
    }

    /// Does what is due, which is at most one step.
    pub fn handle_time(&mut self, now: Duration) {
        let has_stepped = self.0.advance_to(now);
        self.0.dispatch(Connections::close_expired);
        if !has_stepped && !self.has_ended() {
            with_session!(&mut self.0, it => it.tick());
        }
        self.0.change_if_due();
    }

    /// The next thing to hand to the network.
    pub fn poll_output(&mut self, now: Duration) -> Option<Output> {
        self.0.net().set_time(now);
        self.0.net().poll_output()
    }

    /// The next thing that has happened.
    pub fn poll_event(&mut self) -> Option<Event<G>> {
        with_session!(&mut self.0, it => it.cx.local.events.pop_front())
    }

    /// When to call [`handle_time`](Self::handle_time) next. The time may be in the past.
    pub fn next_wake(&self, now: Duration) -> Duration {
        with_session!(&self.0, it => it.next_wake(now))
    }

    /// Whether [`Event::Ended`] has happened.
    pub fn has_ended(&self) -> bool {
        with_session!(&self.0, it => it.has_ended())
    }

    /// What it has measured so far.
    pub fn stats(&self) -> Stats {
        with_session!(&self.0, it => it.stats())
    }

    /// What the planners have done, if it hosts.
    pub fn planners(&self) -> Vec<PlannerReport> {
        let Role::Host(host) = &self.0 else { return Vec::new() };
        host.cx.game.authority.planner_reports()
    }

    /// How the match stands for this peer, or how it ended.
    pub fn outcome(&self) -> Outcome<G> {
        with_session!(&self.0, it => it.cx.local.outcome(it.outcome()))
    }
}

impl<G: Game> Role<G> {
    /// Sets the time, and has a host run any sealed turn, since nothing else may happen in between.
    /// True if it has run one.
    fn advance_to(&mut self, now: Duration) -> bool {
        with_session!(&mut *self, it => it.cx.now = now);
        self.net().set_time(now);
        if let Self::Host(host) = self { host.run_sealed() } else { false }
    }

    fn net(&mut self) -> &mut Connections {
        with_session!(self, it => &mut it.cx.local.net)
    }

    /// Passes on what `read` finds on the links, unless the peer has ended.
    fn dispatch(&mut self, read: impl FnOnce(&mut Connections) -> Vec<(LinkId, Incoming)>) {
        if !with_session!(&*self, it => it.has_ended()) {
            for (link, incoming) in read(self.net()) {
                with_session!(&mut *self, it => it.on_incoming(link, incoming));
            }
        }
    }

    fn change_if_due(&mut self) {
        *self = match std::mem::replace(self, Self::Changing) {
            Self::Host(host) if host.is_stepping_down() => {
                Self::Client(Box::new(ClientSession::from_host(*host)))
            }
            Self::Client(it) if it.is_ready_to_host() => Self::Host(Box::new(it.into_host())),
            unchanged => unchanged,
        };
    }
}
