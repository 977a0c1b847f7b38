//! The sending half of a channel.

use std::collections::VecDeque;
use std::time::Duration;

use super::packet::{Ack, MAX_SEGMENT_BYTES, Segment, WINDOW};

/// The age at which a segment repeats. Peers poll every 10 ms, so it comes to about 25.
const REPEAT_AFTER: Duration = Duration::from_millis(20);
/// The budget for repeats, and how much of it can be saved up.
const REPEAT_BYTES_PER_SECOND: u128 = 256 * 1024;
const REPEAT_BURST_BYTES: u128 = 8 * 1024;

#[derive(Default)]
pub(super) struct Sender {
    /// From the first segment that is not acknowledged. Those that have been sent come first.
    queue: VecDeque<Waiting>,
    /// How many segments have been queued, and how many of them have been sent.
    queued: u64,
    sent: u64,
    backlog: usize,
    credit: usize,
    credit_at: Duration,
}

struct Waiting {
    segment: Segment,
    sent_at: Duration,
    acked: bool,
}

impl Sender {
    pub(super) fn push(&mut self, message: &[u8]) {
        let count = message.len().div_ceil(MAX_SEGMENT_BYTES);
        for (index, bytes) in message.chunks(MAX_SEGMENT_BYTES).enumerate() {
            let ends_message = index + 1 == count;
            let segment = Segment { number: self.queued, ends_message, bytes: bytes.to_vec() };
            self.queued += 1;
            self.backlog += size_of::<Waiting>() + bytes.len();
            self.queue.push_back(Waiting { segment, sent_at: Duration::ZERO, acked: false });
        }
    }

    pub(super) fn backlog(&self) -> usize {
        self.backlog
    }

    /// Whether an honest receiver could have sent this.
    pub(super) fn could_be(&self, ack: &Ack) -> bool {
        ack.next <= self.sent
    }

    pub(super) fn handle_ack(&mut self, ack: &Ack) {
        for waiting in self.queue.iter_mut().take_while(|w| w.segment.number < self.sent) {
            waiting.acked |= ack.covers(waiting.segment.number);
        }
        while let Some(done) = self.queue.pop_front_if(|w| w.segment.number < ack.next) {
            self.backlog -= size_of::<Waiting>() + done.segment.bytes.len();
        }
    }

    /// All new segments that fit the window, then the repeats that fit the budget.
    pub(super) fn poll(&mut self, now: Duration) -> Vec<Segment> {
        let mut segments = Vec::new();
        let mut stale = Vec::new();
        self.earn_credit(now);
        for waiting in self.queue.iter_mut().take(WINDOW) {
            if waiting.segment.number == self.sent {
                self.sent += 1;
                waiting.sent_at = now;
                segments.push(waiting.segment.clone());
            } else if !waiting.acked && now >= waiting.sent_at + REPEAT_AFTER {
                stale.push(waiting);
            }
        }
        // Longest unsent first, or a tight budget would all go on the head of the queue.
        stale.sort_by_key(|waiting| waiting.sent_at);
        for waiting in stale {
            let Some(left) = self.credit.checked_sub(waiting.segment.size()) else { break };
            (self.credit, waiting.sent_at) = (left, now);
            segments.push(waiting.segment.clone());
        }
        segments
    }

    fn earn_credit(&mut self, now: Duration) {
        let elapsed_us = now.saturating_sub(self.credit_at).as_micros();
        let earned = elapsed_us * REPEAT_BYTES_PER_SECOND / 1_000_000;
        if earned > 0 {
            self.credit = (self.credit as u128 + earned).min(REPEAT_BURST_BYTES) as usize;
            self.credit_at = now;
        }
    }
}
