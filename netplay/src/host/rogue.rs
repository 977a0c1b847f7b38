//! A client that says whatever it is told to, to try a host with.

use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::{Authority, Frame, Game, Pace, Snapshot, Workers};
use phalanx_transport::{Address, Contact, Input, LinkId, Output};

use crate::message::{Application, Holding, Plea, ToClient, Wish};
use crate::peer::POLL_PERIOD;
use crate::station::{Heard, Station};
use crate::{ClientOptions, Event, Host, HostOptions, Peer};

/// The host's name for the link, and the rogue's.
pub(crate) const INCOMING: LinkId = LinkId::Incoming(0);
pub(crate) const OUTGOING: LinkId = LinkId::Outgoing(1);

pub(crate) struct Rogue<G: Game> {
    pub(crate) host: Host<G>,
    pub(crate) station: Station<G>,
    pub(crate) now: Duration,
    pub(crate) heard: Vec<ToClient>,
    /// Why the host refused it, or closed its link.
    pub(crate) closed: Option<String>,
    pub(crate) events: Vec<Event<G>>,
    pub(crate) latest: Option<Snapshot<G>>,
}

pub(crate) fn application(name: &str) -> Application {
    Application {
        name: name.into(),
        is_lasting: false,
        process: [0; 8],
        wish: Wish::Any,
        is_ready: true,
        repair: true,
        streams: crate::message::Streams::Never,
        last_step: u64::MAX,
        build: Build::current(1, Vec::new()),
        can_host: false,
        holding: Holding::default(),
    }
}

pub(crate) fn contact() -> Contact {
    Contact::new(Address::Udp(([10, 0, 2, 1], 1).into()), 1, [7; 32])
}

impl<G: Game> Rogue<G> {
    /// One that has said nothing yet, on a link that only the host knows to be open.
    pub(crate) fn new(game: G, start: Frame<G>, options: HostOptions<G>) -> Self {
        let station = Station::new(&game, ClientOptions::new("Rogue").profile);
        let authority = Authority::new(game, start.into(), Workers::new(1), Pace::Inline);
        let mut host = Host::new(authority, options).expect("the options are sound");
        let now = Duration::ZERO;
        host.handle_input(now, Input::Connected(INCOMING, contact()));
        Self {
            host,
            station,
            now,
            heard: Vec::new(),
            closed: None,
            events: Vec::new(),
            latest: None,
        }
    }

    /// Shakes hands properly.
    pub(crate) fn plead(&mut self, plea: Plea) {
        self.station.call(Vec::new(), None, plea);
        self.station.hear(self.now, Input::Connected(OUTGOING, contact()));
        self.wait(Duration::from_secs(1));
    }

    pub(crate) fn send(&mut self, message: &impl serde::Serialize) {
        self.station.links.send(OUTGOING, message);
    }

    pub(crate) fn wait(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end {
            self.now += POLL_PERIOD;
            while let Some(output) = self.station.poll_output(self.now) {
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
                    for (_, heard) in self.station.hear(self.now, Input::Datagram(OUTGOING, bytes))
                    {
                        match heard {
                            Heard::FromCallee(message) => self.heard.push(message),
                            Heard::Failed(failure) => self.closed = Some(failure.to_string()),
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
