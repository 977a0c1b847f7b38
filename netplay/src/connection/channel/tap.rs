//! Passively decodes one direction of a channel.

use super::packet::Packet;
use super::receiver::Receiver;
use crate::connection::MAX_TO_CLIENT_BYTES;

pub(crate) struct Tap(Receiver);

impl Tap {
    pub(crate) fn new() -> Self {
        Self(Receiver::new(MAX_TO_CLIENT_BYTES))
    }

    /// The messages that a datagram completes, and its unreliable one. `None` if it is no packet.
    pub(crate) fn decode(&mut self, datagram: &[u8]) -> Option<(Vec<Vec<u8>>, Vec<u8>)> {
        let packet = Packet::decode(datagram)?;
        packet.segments.into_iter().for_each(|segment| self.0.insert(segment));
        Some((std::iter::from_fn(|| self.0.poll().ok()?).collect(), packet.unreliable))
    }
}
