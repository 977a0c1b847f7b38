//! Links that lose, delay, reorder and repeat datagrams.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::HostRng;

use crate::{Input, LinkId, Output};

/// A link whose bandwidth is used up queues this much, and drops the rest.
const MAX_QUEUE: Duration = Duration::from_millis(200);
/// How often what is reliable tries a link that is cut.
const RETRY: Duration = Duration::from_millis(100);

/// A star of links, with the host in the middle.
pub struct Network {
    rng: HostRng,
    links: BTreeMap<LinkId, Link>,
    /// By time of arrival, then order of sending.
    in_flight: BTreeMap<(Duration, u64), (LinkId, Node, Input)>,
    sent: u64,
}

/// A place on the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node {
    /// The middle.
    Host,
    /// The far end of this link.
    Client(LinkId),
}

/// How a link treats datagrams, alike in each direction. Parcels feel only its delay and bandwidth.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Conditions {
    loss_percent: u32,
    duplicate_percent: u32,
    delay_ms: u32,
    jitter_ms: u32,
    bytes_per_second: Option<u32>,
    mtu: Option<usize>,
    cut: bool,
}

struct Link {
    conditions: Conditions,
    /// When each direction is next free: to a client, and to the host.
    free_at: [Duration; 2],
}

impl Conditions {
    /// A perfect link.
    pub fn new() -> Self {
        Self::default()
    }

    /// Loses this share of datagrams.
    pub fn loss_percent(self, loss_percent: u32) -> Self {
        Self { loss_percent, ..self }
    }

    /// Delivers this share twice.
    pub fn duplicate_percent(self, duplicate_percent: u32) -> Self {
        Self { duplicate_percent, ..self }
    }

    /// Takes this long one way.
    pub fn delay_ms(self, delay_ms: u32) -> Self {
        Self { delay_ms, ..self }
    }

    /// Adds up to this much to each datagram's delay, which reorders them.
    pub fn jitter_ms(self, jitter_ms: u32) -> Self {
        Self { jitter_ms, ..self }
    }

    /// Carries this much in each direction.
    pub fn bytes_per_second(self, bandwidth: u32) -> Self {
        Self { bytes_per_second: Some(bandwidth), ..self }
    }

    /// Drops datagrams of more than this many bytes.
    pub fn mtu(self, bytes: usize) -> Self {
        Self { mtu: Some(bytes), ..self }
    }

    /// Carries nothing, and tells neither end.
    pub fn cut(self) -> Self {
        Self { cut: true, ..self }
    }

    fn delay(self) -> Duration {
        Duration::from_millis(self.delay_ms.into())
    }

    fn time_to_send(self, bytes: usize) -> Duration {
        let at_rate = |rate: u32| Duration::from_secs(bytes as u64) / rate.max(1);
        self.bytes_per_second.map_or(Duration::ZERO, at_rate)
    }
}

impl Network {
    /// A network whose faults all follow from `seed`.
    pub fn new(seed: u64) -> Self {
        let rng = HostRng::from_seed(seed);
        Self { rng, links: BTreeMap::new(), in_flight: BTreeMap::new(), sent: 0 }
    }

    /// Opens a link from a new client to the host.
    pub fn connect(&mut self, now: Duration, conditions: Conditions) -> LinkId {
        let link = LinkId(self.links.len() as u64);
        self.links.insert(link, Link { conditions, free_at: [now; 2] });
        for to in [Node::Host, Node::Client(link)] {
            self.post(now + 2 * conditions.delay(), link, to, Input::Connected(link));
        }
        link
    }

    /// Changes how a link behaves from now on.
    pub fn set(&mut self, link: LinkId, conditions: Conditions) {
        self.links.entry(link).and_modify(|link| link.conditions = conditions);
    }

    /// Takes a peer's output.
    pub fn send(&mut self, now: Duration, from: Node, output: Output) {
        let (Output::Datagram(id, _) | Output::Parcel(id, _) | Output::Close(id, _)) = output;
        let Some(link) = self.links.get_mut(&id) else { return };
        let to = if from == Node::Host { Node::Client(id) } else { Node::Host };
        let conditions = link.conditions;
        match output {
            Output::Datagram(_, datagram) => {
                let free_at = &mut link.free_at[usize::from(to == Node::Host)];
                let too_large = conditions.mtu.is_some_and(|mtu| datagram.len() > mtu);
                if too_large || *free_at > now + MAX_QUEUE {
                    return;
                }
                *free_at = now.max(*free_at) + conditions.time_to_send(datagram.len());
                let earliest = *free_at + conditions.delay();
                for _ in 0..=u32::from(self.rng.chance(conditions.duplicate_percent, 100)) {
                    let jitter_us = self.rng.below(conditions.jitter_ms.saturating_mul(1000));
                    if !self.rng.chance(conditions.loss_percent, 100) {
                        let at = earliest + Duration::from_micros(jitter_us.into());
                        self.post(at, id, to, Input::Datagram(id, datagram.clone()));
                    }
                }
            }
            Output::Parcel(_, parcel) => {
                let bytes = parcel.pack();
                let at = now + conditions.time_to_send(bytes.len()) + conditions.delay();
                self.post(at, id, to, Input::Parcel(id, bytes));
            }
            Output::Close(_, reason) => {
                self.post(now + conditions.delay(), id, to, Input::Closed(id, reason));
            }
        }
    }

    /// Delivers raw bytes to one end of a link, as if the other had sent them.
    pub fn inject(&mut self, now: Duration, link: LinkId, to: Node, datagram: Vec<u8>) {
        self.post(now, link, to, Input::Datagram(link, datagram));
    }

    /// When the next thing arrives.
    pub fn next_arrival(&self) -> Option<Duration> {
        self.in_flight.keys().next().map(|&(at, _)| at)
    }

    /// The next thing that has arrived by `now`, and where.
    pub fn poll(&mut self, now: Duration) -> Option<(Node, Input)> {
        loop {
            let (link, to, input) =
                self.in_flight.first_entry().filter(|e| e.key().0 <= now)?.remove();
            if self.links.get(&link).is_some_and(|link| !link.conditions.cut) {
                return Some((to, input));
            }
            if matches!(input, Input::Connected(_) | Input::Parcel(..)) {
                self.post(now + RETRY, link, to, input);
            }
        }
    }

    fn post(&mut self, at: Duration, link: LinkId, to: Node, input: Input) {
        self.sent += 1;
        self.in_flight.insert((at, self.sent), (link, to, input));
    }
}
