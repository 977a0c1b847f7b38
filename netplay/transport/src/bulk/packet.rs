//! The two packets of the bulk protocol, and how a blob is divided into segments.

use std::ops::Range;
use std::time::Duration;

use phalanx_engine::codec::MAX_STATE_BYTES;

use crate::wire::Reader;

/// The size of every segment but a blob's last. The largest piece, of 1,157 bytes, then fits
/// in 1,200 with the headers of either carrier.
pub(super) const SEGMENT_BYTES: usize = 1100;
/// How many segments may be in flight, counted from the first that the receiver lacks.
pub(super) const WINDOW: u32 = 8192;
/// The most segments in one piece.
pub(super) const MAX_MEMBERS: usize = 8;

/// One segment, or the XOR of several.
#[derive(Debug, PartialEq)]
pub(super) struct Piece<'a> {
    pub(super) mark: Mark,
    /// The blob's number. Blobs are numbered from 0 on each link.
    pub(super) blob: u32,
    pub(super) blob_bytes: u32,
    /// The numbers of its segments.
    pub(super) members: Vec<u32>,
    /// The payload, which is as long as the piece's longest segment.
    pub(super) bytes: &'a [u8],
}

/// A piece's sequence number on its link, and its send time on the sender's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mark {
    pub(super) sequence: u64,
    pub(super) sent_at: Duration,
}

/// The receiver's acknowledgement: which segments it holds, and the timing of their arrival.
#[derive(Debug, PartialEq)]
pub(super) struct Report<'a> {
    pub(super) timing: Timing,
    /// Every blob before this one has arrived.
    pub(super) blob: u32,
    /// Every segment of the current blob before this one has arrived.
    pub(super) next: u32,
    /// A bit for each segment from `next` on, lowest first.
    pub(super) held: &'a [u8],
}

/// The measurements from which the sender sets its rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Timing {
    /// The most recently sent piece that has arrived.
    pub(super) newest: Mark,
    /// How many pieces have arrived in total.
    pub(super) arrived: u64,
    /// When the last piece arrived, on the receiver's clock.
    pub(super) arrived_at: Duration,
    /// The transit times of the pieces since the last report.
    pub(super) transit: Transit,
}

/// The minimum and maximum transit time of some pieces. Both include the offset between the two
/// clocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Transit {
    pub(super) least_us: i64,
    pub(super) most_us: i64,
}

impl<'a> Piece<'a> {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut packet = Vec::with_capacity(64 + self.bytes.len());
        self.mark.write(&mut packet);
        packet.extend(self.blob.to_le_bytes());
        packet.extend(self.blob_bytes.to_le_bytes());
        packet.push(self.members.len() as u8);
        packet.extend(self.members.iter().flat_map(|member| member.to_le_bytes()));
        packet.extend_from_slice(self.bytes);
        packet
    }

    /// Decodes a piece. It is rejected unless its segments lie within its blob and its payload has
    /// the right size.
    pub(super) fn decode(packet: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(packet);
        let (mark, blob, blob_bytes) = (Mark::read(&mut reader)?, reader.u32()?, reader.u32()?);
        let (count, length) = (usize::from(reader.u8()?), blob_bytes as usize);
        if count > MAX_MEMBERS || length > MAX_STATE_BYTES {
            return None;
        }
        let member = |_| reader.u32().filter(|&member| member < segment_count(length));
        let members: Vec<_> = (0..count).map(member).collect::<Option<_>>()?;
        let longest = members.iter().map(|&member| span(length, member).len()).max()?;
        let bytes = reader.rest();
        (bytes.len() == longest).then_some(Self { mark, blob, blob_bytes, members, bytes })
    }
}

impl<'a> Report<'a> {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut packet = Vec::with_capacity(64 + self.held.len());
        self.timing.newest.write(&mut packet);
        packet.extend(self.timing.arrived.to_le_bytes());
        packet.extend(micros(self.timing.arrived_at).to_le_bytes());
        packet.extend(self.timing.transit.least_us.to_le_bytes());
        packet.extend(self.timing.transit.most_us.to_le_bytes());
        packet.extend(self.blob.to_le_bytes());
        packet.extend(self.next.to_le_bytes());
        packet.extend_from_slice(self.held);
        packet
    }

    pub(super) fn decode(packet: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(packet);
        let timing = Timing {
            newest: Mark::read(&mut reader)?,
            arrived: reader.u64()?,
            arrived_at: Duration::from_micros(reader.u64()?),
            transit: Transit { least_us: reader.i64()?, most_us: reader.i64()? },
        };
        let (blob, next, held) = (reader.u32()?, reader.u32()?, reader.rest());
        (held.len() <= WINDOW as usize / 8).then_some(Self { timing, blob, next, held })
    }
}

impl Mark {
    fn write(self, packet: &mut Vec<u8>) {
        packet.extend(self.sequence.to_le_bytes());
        packet.extend(micros(self.sent_at).to_le_bytes());
    }

    fn read(reader: &mut Reader<'_>) -> Option<Self> {
        Some(Self { sequence: reader.u64()?, sent_at: Duration::from_micros(reader.u64()?) })
    }
}

impl Transit {
    /// The transit time of a single piece.
    pub(super) fn new(sent_at: Duration, arrived_at: Duration) -> Self {
        let transit_us = micros(arrived_at).wrapping_sub(micros(sent_at)).cast_signed();
        Self { least_us: transit_us, most_us: transit_us }
    }

    /// Merges two ranges of transit times.
    pub(super) fn with(self, other: Option<Self>) -> Self {
        let Self { least_us, most_us } = other.unwrap_or(self);
        Self { least_us: self.least_us.min(least_us), most_us: self.most_us.max(most_us) }
    }
}

/// The number of segments in a blob. An empty blob has one empty segment, so that it is still sent.
pub(super) fn segment_count(blob_bytes: usize) -> u32 {
    blob_bytes.div_ceil(SEGMENT_BYTES).max(1) as u32
}

/// Where a segment lies in its blob.
pub(super) fn span(blob_bytes: usize, segment: u32) -> Range<usize> {
    let start = segment as usize * SEGMENT_BYTES;
    start..blob_bytes.min(start + SEGMENT_BYTES)
}

/// Adds a segment to a parity, or takes it out again.
pub(super) fn xor(parity: &mut [u8], segment: &[u8]) {
    parity.iter_mut().zip(segment).for_each(|(sum, byte)| *sum ^= byte);
}

fn micros(time: Duration) -> u64 {
    time.as_micros() as u64
}
