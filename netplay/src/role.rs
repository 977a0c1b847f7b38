//! The two kinds of peer. Either can become the other in mid-match.

use std::time::Duration;

use phalanx_engine::{Authority, Game, GameCommand, Pace, PlannerReport, Refusal, Workers};
use phalanx_transport::{Address, Input, LinkId, Output};

use crate::client::ClientSession;
use crate::connection::Incoming;
use crate::host::HostSession;
use crate::shared::LocalPeer;
use crate::{ClientOptions, Control, Event, HostOptions, Outcome, Peer, Stats, lockstep};

/// A peer that starts as the host, and seals turns on its own clock. With no links, it is solo
/// play. If it is cut off and its players elect another host, it becomes that one's client.
pub struct Host<G: Game>(Option<Role<G>>);

/// A peer that starts as a client of a host. With a [`Staff`](crate::Staff), it can take over.
pub struct Client<G: Game>(Option<Role<G>>);

/// A peer's current role. The `Option` around it is empty only while the role changes.
enum Role<G: Game> {
    Host(Box<HostSession<G>>),
    Client(Box<ClientSession<G>>),
}

impl<G: Game> Host<G> {
    /// Hosts a match. It refuses options that could never be met.
    pub fn new(authority: Authority<G>, options: HostOptions<G>) -> Result<Self, Refusal> {
        Ok(Self(Some(Role::Host(Box::new(HostSession::new(authority, options)?)))))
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
        Ok(Self(Some(Role::Client(Box::new(ClientSession::new(
            game, workers, pace, host, options,
        )?)))))
    }
}

/// Evaluates an expression with whichever session a role has.
macro_rules! with_session {
    ($role:expr, $session:ident => $value:expr) => {
        match $role {
            Role::Host($session) => $value,
            Role::Client($session) => $value,
        }
    };
}

impl<G: Game> Role<G> {
    fn local(&mut self) -> &mut LocalPeer<G> {
        with_session!(self, it => &mut it.cx.local)
    }

    fn has_ended(&self) -> bool {
        with_session!(self, it => it.has_ended())
    }

    /// Sets the time, and has a host run any sealed turn, since nothing else may happen in between.
    /// True if it has run one.
    fn advance_to(&mut self, now: Duration) -> bool {
        with_session!(&mut *self, it => it.cx.now = now);
        if let Self::Host(host) = self { host.run_sealed() } else { false }
    }

    fn dispatch(&mut self, all: Vec<(LinkId, Incoming)>) {
        for (link, incoming) in all {
            with_session!(&mut *self, it => it.on_incoming(link, incoming));
        }
    }

    fn handle_input(&mut self, now: Duration, input: Input) {
        self.advance_to(now);
        if !self.has_ended() {
            let incoming = self.local().net.handle_input(now, input);
            self.dispatch(incoming);
        }
    }

    fn handle_command(&mut self, now: Duration, command: GameCommand) {
        self.advance_to(now);
        let issued = match self {
            Self::Host(host) => lockstep::issue_local(&mut host.cx, command),
            Self::Client(client) => client.command(command),
        };
        self.local().events.extend(issued.err().map(|reason| Event::Rejected { reason }));
    }

    fn handle_control(&mut self, now: Duration, control: Control) {
        self.advance_to(now);
        match self {
            Self::Host(host) => host.control(host.cx.roster.local, control),
            Self::Client(client) => {
                let refusal = client.control(control).err();
                client.cx.local.events.extend(refusal.map(|reason| Event::Denied { reason }));
            }
        }
    }

    fn handle_time(mut self, now: Duration) -> Self {
        let has_stepped = self.advance_to(now);
        if !self.has_ended() {
            let lost = self.local().net.handle_time(now);
            self.dispatch(lost);
        }
        if !has_stepped && !self.has_ended() {
            with_session!(&mut self, it => it.tick());
        }
        match self {
            Self::Host(host) if host.is_stepping_down() => {
                Self::Client(Box::new(ClientSession::stepped_down(now, host.step_down())))
            }
            Self::Client(client) if client.is_ready_to_host() => {
                Self::Host(Box::new(HostSession::take_over(now, client.into_migration_state())))
            }
            unchanged => unchanged,
        }
    }
}

macro_rules! impl_peer {
    ($name:ident) => {
        impl<G: Game> $name<G> {
            fn role(&self) -> &Role<G> {
                self.0.as_ref().expect("a peer has a role")
            }

            fn role_mut(&mut self) -> &mut Role<G> {
                self.0.as_mut().expect("a peer has a role")
            }
        }

        impl<G: Game> Peer<G> for $name<G> {
            fn handle_input(&mut self, now: Duration, input: Input) {
                self.role_mut().handle_input(now, input);
            }

            fn handle_command(&mut self, now: Duration, command: GameCommand) {
                self.role_mut().handle_command(now, command);
            }

            fn handle_control(&mut self, now: Duration, control: Control) {
                self.role_mut().handle_control(now, control);
            }

            fn handle_stop(&mut self, now: Duration) {
                self.role_mut().advance_to(now);
                with_session!(self.role_mut(), it => it.quit());
            }

            fn handle_time(&mut self, now: Duration) {
                self.0 = self.0.take().map(|role| role.handle_time(now));
            }

            fn poll_output(&mut self, now: Duration) -> Option<Output> {
                self.role_mut().local().net.poll_output(now)
            }

            fn poll_event(&mut self) -> Option<Event<G>> {
                self.role_mut().local().events.pop_front()
            }

            fn next_wake(&self, now: Duration) -> Duration {
                with_session!(self.role(), it => it.next_wake(now))
            }

            fn has_ended(&self) -> bool {
                self.role().has_ended()
            }

            fn stats(&self) -> Stats {
                with_session!(self.role(), it => it.stats())
            }

            fn planners(&self) -> Vec<PlannerReport> {
                match self.role() {
                    Role::Host(host) => host.cx.game.authority.planner_reports(),
                    Role::Client(_) => Vec::new(),
                }
            }

            fn outcome(&self) -> Outcome<G> {
                with_session!(self.role(), it => it.outcome())
            }
        }
    };
}

impl_peer!(Host);
impl_peer!(Client);
