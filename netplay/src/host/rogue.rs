//! A scripted client that sends arbitrary messages, for testing a host.

use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::{Authority, Frame, Game, Pace, Snapshot, Workers};
use phalanx_transport::{Address, Contact, Input, LinkId, Output};

use crate::connection::{Connections, Incoming, Message};
use crate::message::ToClient;
use crate::peer::POLL_PERIOD;
use crate::shared::{JoinRequest, LocalPeer, StreamMode};
use crate::{ClientOptions, Event, Host, HostOptions, Peer};

/// The id of the link at the host, and at the rogue client.
pub(crate) const INCOMING: LinkId = LinkId::Incoming(0);
pub(crate) const OUTGOING: LinkId = LinkId::Outgoing(1);

pub(crate) struct Rogue<G: Game> {
    pub(crate) host: Host<G>,
    pub(crate) net: Connections,
    pub(crate) now: Duration,
    pub(crate) heard: Vec<ToClient>,
    /// Why the host refused it, or closed its link.
    pub(crate) closed: Option<String>,
    pub(crate) events: Vec<Event<G>>,
    pub(crate) latest: Option<Snapshot<G>>,
}

pub(crate) fn join_request(name: &str) -> JoinRequest {
    let request = JoinRequest::new(name.into(), Build::current(1, Vec::new()));
    JoinRequest { streams: StreamMode::Never, ..request }
}

pub(crate) fn contact() -> Contact {
    Contact::new(Address::Udp(([10, 0, 2, 1], 1).into()), 1, [7; 32])
}

impl<G: Game> Rogue<G> {
    /// Creates a client that has sent nothing yet. Only the host has been told that the link is
    /// open.
    pub(crate) fn new(game: G, start: Frame<G>, options: HostOptions<G>) -> Self {
        let net = LocalPeer::new(&game, ClientOptions::new("Rogue").profile).net;
        let authority = Authority::new(game, start.into(), Workers::inline(), Pace::Inline);
        let mut host = Host::new(authority, options).expect("the options are sound");
        let now = Duration::ZERO;
        host.handle_input(now, Input::Connected(INCOMING, contact()));
        Self { host, net, now, heard: Vec::new(), closed: None, events: Vec::new(), latest: None }
    }

    /// Completes a valid handshake, and sends the request.
    pub(crate) fn call(&mut self, request: &impl Message) {
        self.net.call(&[], None, request.to_bytes());
        self.net.handle_input(Input::Connected(OUTGOING, contact()));
        self.wait(Duration::from_secs(1));
    }

    pub(crate) fn send(&mut self, message: &impl Message) {
        self.net.send(OUTGOING, message);
    }

    pub(crate) fn send_bytes(&mut self, message: &[u8]) {
        self.net.with_link(OUTGOING, |link| link.channel.send_encoded(message));
    }

    pub(crate) fn wait(&mut self, time: Duration) {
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

    pub(crate) fn take_from_host(&mut self) {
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
                Event::Stepped(stepped) => self.latest = Some(stepped.snapshot),
                event => self.events.push(event),
            }
        }
    }
}
