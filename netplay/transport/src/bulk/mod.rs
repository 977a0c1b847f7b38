//! The bulk protocol, which transfers blobs over unreliable packets. It does no I/O, and takes time
//! as an argument.
//!
//! The sender cuts a blob into segments, and sends them in [pieces](Piece) at a [pace]. The
//! receiver [reports](Report) which segments it holds, and the sender repeats only the others. When
//! it has nothing else to send, it sends the XOR of segments that are in flight, so that a loss
//! near the end seldom costs a round trip.

mod loss;
mod pace;
mod packet;
mod receiver;
mod sender;
#[cfg(test)]
mod tests;

use std::time::Duration;

use packet::{Piece, Report};
use receiver::Receiver;
use sender::Sender;

use crate::{Input, LinkId};

/// How many blobs may wait on one link.
pub(crate) const MAX_WAITING_BLOBS: usize = 64;

/// One end's state for the blob transfers on a link.
pub(crate) enum Flow {
    Sending(Box<Sender>),
    Receiving(LinkId, Box<Receiver>),
}

/// The reason to close a link whose blob cannot arrive.
pub(crate) type Failure = &'static str;

impl Flow {
    /// Creates a link's flow. The end that was called is the sender, and the caller is the
    /// receiver.
    pub(crate) fn new(link: LinkId) -> Self {
        match link {
            LinkId::Incoming(_) => Self::Sending(Box::default()),
            LinkId::Outgoing(_) => Self::Receiving(link, Box::default()),
        }
    }

    /// Queues a blob.
    pub(crate) fn push(&mut self, now: Duration, blob: Vec<u8>) -> Result<(), Failure> {
        match self {
            Self::Sending(sender) => sender.push(now, blob),
            Self::Receiving(..) => Err("only the end that was called can send blobs"),
        }
    }

    /// How many blobs are not yet known to have arrived.
    pub(crate) fn waiting(&self) -> usize {
        match self {
            Self::Sending(sender) => sender.waiting(),
            Self::Receiving(..) => 0,
        }
    }

    /// Handles a packet from the other end, and returns any input for the peer. An invalid packet
    /// is ignored.
    pub(crate) fn handle(&mut self, now: Duration, packet: &[u8]) -> Option<Input> {
        match self {
            Self::Sending(sender) => {
                sender.handle(now, Report::decode(packet)?);
                None
            }
            Self::Receiving(link, receiver) => receiver.handle(now, *link, Piece::decode(packet)?),
        }
    }

    /// The next packet to send by `now`.
    pub(crate) fn poll(&mut self, now: Duration) -> Option<Result<Vec<u8>, Failure>> {
        match self {
            Self::Sending(sender) => sender.poll(now),
            Self::Receiving(_, receiver) => receiver.poll(now).map(Ok),
        }
    }

    /// When to poll again, after a poll has returned nothing.
    pub(crate) fn next_time(&self) -> Option<Duration> {
        match self {
            Self::Sending(sender) => sender.next_time(),
            Self::Receiving(_, receiver) => receiver.next_time(),
        }
    }
}
