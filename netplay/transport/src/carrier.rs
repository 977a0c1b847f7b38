//! What QUIC, laminar and iroh have in common: links that carry unreliable frames.

use std::time::Duration;

use crate::udp::Packet;
use crate::{Address, Input, LinkId};

/// The most links that callers may hold open. A call past that goes unanswered.
pub(crate) const MAX_INCOMING_LINKS: usize = 256;
/// A link on which nothing comes for this long is closed. It is longer than netplay's own silence
/// timeout, so that a silent peer is treated the same on every transport.
pub(crate) const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
pub(crate) const IDLE_REASON: &str = "nothing came from the other end for 30 s";
pub(crate) const FORGOTTEN_REASON: &str = "the other end no longer knows this link";
/// The reason for closing a link is truncated to this length.
const MAX_REASON_BYTES: usize = 1000;

/// A protocol that makes links out of UDP packets, with no I/O and time as an argument.
pub(crate) trait Carrier {
    /// Calls the addresses that this carrier supports, until one answers.
    fn call(&mut self, now: Duration, link: LinkId, addresses: &[Address]);

    /// Sends a frame of at most 1,160 bytes, by the next [`poll`](Self::poll) at the latest.
    fn send(&mut self, link: LinkId, frame: Vec<u8>, out: &mut Outbox);

    /// Closes a link or gives up a call. The link produces no more inputs.
    fn close(&mut self, now: Duration, link: LinkId, reason: &str, out: &mut Outbox);

    /// Takes a packet, which may be from anyone.
    fn handle(&mut self, now: Duration, packet: Packet, out: &mut Outbox);

    /// Handles input that has arrived other than through the transport's sockets.
    fn listen(&mut self, _now: Duration, _out: &mut Outbox) {}

    /// Does what is due by `now`, and returns when to poll next.
    fn poll(&mut self, now: Duration, out: &mut Outbox) -> Option<Duration>;

    /// Allocates the id of the next incoming link.
    fn next_incoming_id(&mut self) -> LinkId;

    /// Whether it is still trying to tell another end that their link has closed.
    fn is_closing(&self) -> bool;
}

/// The packets that a layer passes down, and the inputs that it passes up. From a carrier, an
/// [`Input::Datagram`] holds a frame.
#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) packets: Vec<Packet>,
    pub(crate) inputs: Vec<Input>,
}

/// Truncates a reason so that it fits in a packet.
pub(crate) fn shorten(reason: &str) -> &str {
    &reason[..reason.floor_char_boundary(MAX_REASON_BYTES)]
}
