//! An ordered, acknowledged stream of messages in each direction, over datagrams.
//!
//! What is not yet acknowledged repeats without waiting for a round trip. Turns are small, so
//! that costs little, and a loss delays one by about 25 ms whatever the distance.

mod packet;
mod receiver;
mod sender;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use packet::MAX_DATAGRAM_BYTES;
use packet::Packet;
use phalanx_engine::codec;
use receiver::Receiver;
use sender::Sender;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Stats;

/// An end with nothing to say still sends this often.
const HEARTBEAT: Duration = Duration::from_millis(250);
/// How long the other end may be silent, or make no progress when it is waited for.
pub(crate) const PATIENCE: Duration = Duration::from_secs(15);
/// The most that may wait to be acknowledged.
const MAX_BACKLOG_BYTES: usize = 32 << 20;

pub(crate) struct Channel {
    sender: Sender,
    receiver: Receiver,
    owes_ack: bool,
    heard_at: Duration,
    spoke_at: Duration,
}

/// Why a channel cannot go on, in words about the other end.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("it was silent for {PATIENCE:?}")]
    Silent,
    #[error("it fell more than {} MiB behind", MAX_BACKLOG_BYTES >> 20)]
    Backlog,
    #[error("it sent a message past the limit of {0} bytes")]
    Oversized(usize),
    #[error("it sent a malformed message")]
    Malformed,
}

impl Channel {
    /// A channel that takes messages of up to `max_incoming` bytes.
    pub(crate) fn new(now: Duration, max_incoming: usize) -> Self {
        let (sender, receiver) = (Sender::default(), Receiver::new(max_incoming));
        Self { sender, receiver, owes_ack: false, heard_at: now, spoke_at: now }
    }

    pub(crate) fn send(&mut self, message: &impl Serialize) {
        self.send_encoded(&codec::encode(message));
    }

    pub(crate) fn send_encoded(&mut self, message: &[u8]) {
        self.sender.push(message);
    }

    /// About how many bytes the other end has not acknowledged.
    pub(crate) fn backlog(&self) -> usize {
        self.sender.backlog()
    }

    /// Takes a datagram. Junk changes nothing but its count.
    pub(crate) fn handle_datagram(&mut self, now: Duration, datagram: &[u8], stats: &mut Stats) {
        stats.bytes_in += datagram.len() as u64;
        let plausible = |packet: &Packet| {
            self.sender.could_be(&packet.ack)
                && packet.segments.iter().all(|segment| self.receiver.could_be(segment))
        };
        let Some(packet) = Packet::decode(datagram).filter(plausible) else {
            stats.junk_datagrams += 1;
            return;
        };
        self.heard_at = now;
        self.owes_ack |= !packet.segments.is_empty();
        self.sender.handle_ack(&packet.ack);
        packet.segments.into_iter().for_each(|segment| self.receiver.insert(segment));
    }

    /// The next whole message.
    pub(crate) fn poll_message<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Fault> {
        let message = self.receiver.poll()?;
        message.map(|bytes| codec::decode(&bytes).map_err(|_| Fault::Malformed)).transpose()
    }

    /// The datagrams to send now.
    pub(crate) fn poll_datagrams(&mut self, now: Duration, stats: &mut Stats) -> Vec<Vec<u8>> {
        let segments = self.sender.poll(now);
        if segments.is_empty() && !self.owes_ack && now < self.spoke_at + HEARTBEAT {
            return Vec::new();
        }
        (self.owes_ack, self.spoke_at) = (false, now);
        let datagrams = packet::pack(self.receiver.ack(), segments);
        stats.bytes_out += datagrams.iter().map(|datagram| datagram.len() as u64).sum::<u64>();
        datagrams
    }

    /// Whether the other end is still keeping up.
    pub(crate) fn check(&self, now: Duration) -> Result<(), Fault> {
        if now >= self.heard_at + PATIENCE {
            return Err(Fault::Silent);
        }
        if self.backlog() > MAX_BACKLOG_BYTES { Err(Fault::Backlog) } else { Ok(()) }
    }
}
