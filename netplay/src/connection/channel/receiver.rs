//! The receiving half of a channel.

use std::collections::BTreeMap;

use super::Fault;
use super::packet::{Ack, Segment, WINDOW};

pub(super) struct Receiver {
    pub(super) max_message_bytes: usize,
    /// The first segment that is not yet part of a message.
    next: u64,
    /// Segments that have arrived, all within a window of `next`.
    held: BTreeMap<u64, Segment>,
    partial: Vec<u8>,
}

impl Receiver {
    pub(super) fn new(max_message_bytes: usize) -> Self {
        Self { max_message_bytes, next: 0, held: BTreeMap::new(), partial: Vec::new() }
    }

    /// Whether a correct sender could have sent this segment.
    pub(super) fn is_plausible(&self, segment: &Segment) -> bool {
        segment.number < self.next + WINDOW as u64
    }

    pub(super) fn insert(&mut self, segment: Segment) {
        if segment.number >= self.next {
            self.held.entry(segment.number).or_insert(segment);
        }
    }

    pub(super) fn ack(&self) -> Ack {
        Ack::new(self.next, self.held.keys().map(|number| (number - self.next) as usize))
    }

    /// The next whole message.
    pub(super) fn poll(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        while let Some(segment) = self.held.remove(&self.next) {
            if self.partial.len() + segment.bytes.len() > self.max_message_bytes {
                return Err(Fault::Oversized(self.max_message_bytes));
            }
            self.next += 1;
            self.partial.extend(segment.bytes);
            if segment.ends_message {
                return Ok(Some(std::mem::take(&mut self.partial)));
            }
        }
        Ok(None)
    }
}
