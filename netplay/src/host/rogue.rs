//! A scripted client that sends arbitrary messages, for testing a host.

use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::{Authority, Pace, Workers};
use phalanx_orchard::Orchard;
use phalanx_transport::{Address, Contact, Input, LinkId, Output};

use crate::connection::{Connections, Incoming, Message};
use crate::message::ToClient;
use crate::repair::{self, Load};
use crate::shared::{JoinRequest, LocalPeer, POLL_PERIOD, StreamMode};
use crate::{ClientOptions, Condition, Event, Host, HostOptions, Peer};

/// The id of the link at the host, and at the rogue client.
pub(super) const INCOMING: LinkId = LinkId::Incoming(0);
pub(super) const OUTGOING: LinkId = LinkId::Outgoing(1);

pub(super) const SECOND: Duration = Duration::from_secs(1);

pub(super) struct Rogue {
    pub(super) host: Peer<Orchard>,
    pub(super) net: Connections,
    pub(super) now: Duration,
    pub(super) heard: Vec<ToClient>,
    /// Why the host refused it, or closed its link.
    pub(super) closed: Option<String>,
    pub(super) events: Vec<Event<Orchard>>,
    /// The last step that the host has run.
    pub(super) step: u64,
}

pub(super) fn join_request(name: &str) -> JoinRequest {
    let request = JoinRequest::new(name.into(), Build::current(1, Vec::new()));
    JoinRequest { streams: StreamMode::Never, ..request }
}

pub(super) fn contact() -> Contact {
    Contact::new(Address::Udp(([10, 0, 2, 1], 1).into()), 1, [7; 32])
}

impl Rogue {
    /// Creates a client that has sent nothing yet. Only the host has been told that the link is
    /// open.
    pub(super) fn connect() -> Self {
        let net = LocalPeer::new(&Orchard, ClientOptions::new("Rogue").profile).net;
        let start = phalanx_orchard::start(2, 1).into();
        let authority = Authority::new(Orchard, start, Workers::inline(), Pace::Inline);
        let mut host = Peer::from(Host::new(authority, HostOptions::new()).unwrap());
        let now = Duration::ZERO;
        host.handle_input(now, Input::Connected(INCOMING, contact()));
        Self { host, net, now, heard: Vec::new(), closed: None, events: Vec::new(), step: 0 }
    }

    pub(super) fn join() -> Self {
        let mut rogue = Self::connect();
        rogue.call(&join_request("Rogue"));
        rogue
    }

    /// Completes a valid handshake, and sends the request.
    pub(super) fn call(&mut self, request: &impl Message) {
        self.net.call(&[], None, request.to_bytes());
        self.net.handle_input(Input::Connected(OUTGOING, contact()));
        self.wait(SECOND);
    }

    pub(super) fn send(&mut self, message: &impl Message) {
        self.net.send(OUTGOING, message);
    }

    /// Sends a message, and lets a second pass.
    pub(super) fn say(&mut self, message: &impl Message) {
        self.send(message);
        self.wait(SECOND);
    }

    /// Says that it has the state that it was sent, and returns that state's step.
    pub(super) fn load(&mut self) -> u64 {
        let load = self.heard.iter().find_map(|it| {
            if let ToClient::Repair(repair::ToClient::Load(load)) = it { Some(load) } else { None }
        });
        let Load { round, step, checksum, .. } = *load.unwrap();
        self.send(&repair::ToHost::Synced { round, step });
        self.say(&repair::ToHost::Checksum { step, checksum });
        step
    }

    pub(super) fn wait(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end {
            self.now += POLL_PERIOD;
            self.net.set_time(self.now);
            while let Some(output) = self.net.poll_output() {
                if let Output::Datagram(_, datagram) = output {
                    self.host.handle_input(self.now, Input::Datagram(INCOMING, datagram));
                }
            }
            self.host.handle_time(self.now);
            self.take_from_host();
        }
    }

    /// Checks that the link is closed for this reason, and that the match goes on without it.
    pub(super) fn assert_dropped(&mut self, reason: &str) {
        let said = self.closed.as_ref();
        assert!(said.is_some_and(|said| said.contains(reason)), "{said:?}");
        let before = self.step;
        self.wait(4 * SECOND);
        assert_eq!(self.step, before + 80);
        let mut events = self.events.iter().rev();
        let lobby = events.find_map(|it| if let Event::Lobby(it) = it { Some(it) } else { None });
        assert!(lobby.unwrap().members.iter().all(|member| member.condition == Condition::Away));
    }

    pub(super) fn take_from_host(&mut self) {
        while let Some(output) = self.host.poll_output(self.now) {
            match output {
                Output::Datagram(_, bytes) => {
                    for (_, heard) in self.net.handle_input(Input::Datagram(OUTGOING, bytes)) {
                        match heard {
                            Incoming::Message(bytes) => self.heard.extend(ToClient::decode(&bytes)),
                            Incoming::Failed(failure) => self.closed = Some(failure.to_string()),
                            _ => {}
                        }
                    }
                }
                Output::Close(_, reason) => self.closed = self.closed.take().or(Some(reason)),
                _ => {}
            }
        }
        while let Some(event) = self.host.poll_event() {
            match event {
                Event::Stepped(stepped) => self.step = stepped.turn.step,
                event => self.events.push(event),
            }
        }
    }
}
