//! One datagram: a checksum, time stamps, an acknowledgement, and pieces of messages.

use phalanx_engine::codec;
use phalanx_transport::MAX_DATAGRAM_BYTES;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::clock::Stamps;

/// How many segments may be in flight, counted from the first that is not acknowledged.
pub(super) const WINDOW: usize = 256;
/// The maximum encoded size of a segment's number, flag and length.
const SEGMENT_HEADER_BYTES: usize = 9 + 1 + 3;
/// The space left for segments after the checksum, the largest stamps and acknowledgement, the
/// segment count, and the length of the unreliable message.
const ROOM: usize = MAX_DATAGRAM_BYTES - (4 + (9 + 1 + 9 + 5) + (9 + 1 + WINDOW / 8) + 1 + 1);
pub(crate) const MAX_UNRELIABLE_BYTES: usize = ROOM - 2;
pub(super) const MAX_SEGMENT_BYTES: usize = ROOM - SEGMENT_HEADER_BYTES;

#[derive(Serialize, Deserialize)]
pub(super) struct Packet {
    pub(super) stamps: Stamps,
    pub(super) ack: Ack,
    pub(super) segments: Vec<Segment>,
    /// A message that is sent once, and may be lost. Most packets have none.
    pub(super) unreliable: Vec<u8>,
}

/// An acknowledgement of the segments that have arrived.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Ack {
    /// Every segment before this one has arrived.
    pub(super) next: u64,
    /// A bit for each segment from `next` on.
    bits: Vec<u8>,
}

/// A piece of one message.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Segment {
    pub(super) number: u64,
    pub(super) ends_message: bool,
    pub(super) bytes: Vec<u8>,
}

impl Packet {
    pub(super) fn encode(&self) -> Vec<u8> {
        seal(&codec::encode(self))
    }

    pub(super) fn decode(datagram: &[u8]) -> Option<Self> {
        let (sum, body) = datagram.split_first_chunk()?;
        let sound = datagram.len() <= MAX_DATAGRAM_BYTES && *sum == checksum(body);
        sound.then(|| codec::decode(body).ok())?
    }
}

impl Ack {
    /// Acknowledges all before `next`, and those at these ascending offsets from it.
    pub(super) fn new(next: u64, offsets: impl Iterator<Item = usize>) -> Self {
        let mut bits = Vec::new();
        for offset in offsets {
            bits.resize(offset / 8 + 1, 0);
            bits[offset / 8] |= 1 << (offset % 8);
        }
        Self { next, bits }
    }

    pub(super) fn covers(&self, number: u64) -> bool {
        let Some(offset) = number.checked_sub(self.next) else { return true };
        let byte = usize::try_from(offset / 8).ok().and_then(|place| self.bits.get(place));
        byte.is_some_and(|byte| byte & (1 << (offset % 8)) != 0)
    }
}

impl Segment {
    /// An upper bound on the segment's size in a datagram.
    pub(super) fn size(&self) -> usize {
        SEGMENT_HEADER_BYTES + self.bytes.len()
    }
}

/// Packs segments in order into at least one datagram.
pub(super) fn pack(stamps: Stamps, ack: Ack, segments: Vec<Segment>) -> Vec<Vec<u8>> {
    let mut datagrams = Vec::new();
    let (mut packet, mut used) =
        (Packet { stamps, ack, segments: Vec::new(), unreliable: Vec::new() }, 0);
    for segment in segments {
        if used + segment.size() > ROOM {
            datagrams.push(packet.encode());
            packet.segments.clear();
            used = 0;
        }
        used += segment.size();
        packet.segments.push(segment);
    }
    datagrams.push(packet.encode());
    datagrams
}

/// Puts the checksum before an encoded packet, which makes it a datagram.
pub(crate) fn seal(body: &[u8]) -> Vec<u8> {
    [&checksum(body)[..], body].concat()
}

fn checksum(body: &[u8]) -> [u8; 4] {
    (XxHash3_64::oneshot(body) as u32).to_le_bytes()
}
