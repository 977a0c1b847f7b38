//! The sending half of a channel.

use std::collections::VecDeque;
use std::time::Duration;

use super::clock::Stamps;
use super::congestion::Congestion;
use super::packet::{Ack, MAX_SEGMENT_BYTES, Segment, WINDOW};

/// The age at which a segment repeats early, before it can be known to be lost. Peers poll every 10
/// ms, so the real delay is about 25 ms.
const REPEAT_AFTER: Duration = Duration::from_millis(20);
/// How much of the budget for early repeats can be saved up.
const REPEAT_BURST_BYTES: u128 = 8 * 1024;
/// A segment is lost once a packet that left this much later has arrived without it.
const REORDERING: Duration = Duration::from_millis(40);

pub(super) struct Sender {
    /// The segments from the first unacknowledged one on. Sent segments come before unsent ones.
    queue: VecDeque<Waiting>,
    /// How many segments have been queued, and how many of them have been sent.
    queued: u64,
    sent: u64,
    backlog: usize,
    credit: usize,
    credit_at: Duration,
    /// The send time of the newest packet that the other end has echoed.
    newest_echo: Option<Duration>,
    congestion: Congestion,
}

struct Waiting {
    segment: Segment,
    /// When its last copy left.
    sent_at: Duration,
    state: Delivery,
    repeats_left: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Delivery {
    /// The segment has not been sent, or every copy has been lost.
    Due,
    /// The oldest copy that may still arrive left at this time.
    InFlight(Duration),
    Acked,
}

impl Sender {
    pub(super) fn new(now: Duration) -> Self {
        Self {
            queue: VecDeque::new(),
            queued: 0,
            sent: 0,
            backlog: 0,
            credit: 0,
            credit_at: Duration::ZERO,
            newest_echo: None,
            congestion: Congestion::new(now),
        }
    }

    /// Queues a message, whose segments each repeat early at most `max_repeats` times.
    pub(super) fn push(&mut self, message: &[u8], max_repeats: u32) {
        let count = message.len().div_ceil(MAX_SEGMENT_BYTES);
        for (index, bytes) in message.chunks(MAX_SEGMENT_BYTES).enumerate() {
            let ends_message = index + 1 == count;
            let segment = Segment { number: self.queued, ends_message, bytes: bytes.to_vec() };
            self.queued += 1;
            self.backlog += size_of::<Waiting>() + bytes.len();
            self.queue.push_back(Waiting {
                segment,
                sent_at: Duration::ZERO,
                state: Delivery::Due,
                repeats_left: max_repeats,
            });
        }
    }

    pub(super) fn backlog(&self) -> usize {
        self.backlog
    }

    /// Whether a correct receiver could have sent this acknowledgement.
    pub(super) fn is_plausible(&self, ack: &Ack) -> bool {
        ack.next <= self.sent
    }

    /// Takes an acknowledgement, and the time stamps of the packet that it came in.
    pub(super) fn handle_ack(&mut self, now: Duration, ack: &Ack, stamps: Stamps) {
        let echo = stamps.echoed(now).filter(|&(sent_at, _)| Some(sent_at) > self.newest_echo);
        for waiting in self.queue.iter_mut().take_while(|w| w.segment.number < self.sent) {
            let (size, is_acked) = (waiting.segment.size(), ack.covers(waiting.segment.number));
            match waiting.state {
                Delivery::InFlight(since) if is_acked => self.congestion.on_acked(since, size),
                Delivery::InFlight(since) if echo.is_some_and(|it| it.0 >= since + REORDERING) => {
                    self.congestion.on_lost(since, size);
                    let was_repeated = waiting.sent_at > since;
                    waiting.state = if was_repeated {
                        Delivery::InFlight(waiting.sent_at)
                    } else {
                        Delivery::Due
                    };
                }
                _ => {}
            }
            if is_acked {
                waiting.state = Delivery::Acked;
            }
        }
        while let Some(done) = self.queue.pop_front_if(|w| w.segment.number < ack.next) {
            self.backlog -= size_of::<Waiting>() + done.segment.bytes.len();
        }
        if let Some((sent_at, round_trip)) = echo {
            self.newest_echo = Some(sent_at);
            self.congestion.on_echo(now, sent_at, round_trip);
        }
    }

    /// The lost and new segments that fit the window, then the early repeats that fit the budget.
    pub(super) fn poll(&mut self, now: Duration) -> Vec<Segment> {
        let mut segments = Vec::new();
        let flying =
            self.queue.iter().take(WINDOW).filter(|w| matches!(w.state, Delivery::InFlight(_)));
        let mut in_flight: usize = flying.map(|waiting| waiting.segment.size()).sum();
        let mut is_window_full = false;
        for waiting in self.queue.iter_mut().take(WINDOW).filter(|w| w.state == Delivery::Due) {
            is_window_full = in_flight + waiting.segment.size() > self.congestion.window();
            if is_window_full {
                break;
            }
            in_flight += waiting.segment.size();
            self.sent = self.sent.max(waiting.segment.number + 1);
            (waiting.sent_at, waiting.state) = (now, Delivery::InFlight(now));
            segments.push(waiting.segment.clone());
        }
        self.earn_credit(now);
        // A repeat of a segment that will probably arrive must not displace a segment that is still
        // waiting to be sent.
        let repeats = if is_window_full { Vec::new() } else { self.early_repeats(now) };
        self.congestion.on_sent(in_flight, repeats.iter().map(Segment::size).sum());
        segments.extend(repeats);
        segments
    }

    fn early_repeats(&mut self, now: Duration) -> Vec<Segment> {
        let is_stale = |waiting: &&mut Waiting| {
            matches!(waiting.state, Delivery::InFlight(_))
                && waiting.repeats_left > 0
                && now >= waiting.sent_at + REPEAT_AFTER
        };
        let mut stale = Vec::from_iter(self.queue.iter_mut().take(WINDOW).filter(is_stale));
        // Repeat the least recently sent first. Otherwise a tight budget would all go to the head
        // of the queue.
        stale.sort_by_key(|waiting| waiting.sent_at);
        let mut repeats = Vec::new();
        for waiting in stale {
            let Some(left) = self.credit.checked_sub(waiting.segment.size()) else { break };
            (self.credit, waiting.sent_at) = (left, now);
            waiting.repeats_left -= 1;
            repeats.push(waiting.segment.clone());
        }
        repeats
    }

    fn earn_credit(&mut self, now: Duration) {
        let elapsed_us = now.saturating_sub(self.credit_at).as_micros();
        let earned = elapsed_us * self.congestion.repeat_rate(now) as u128 / 1_000_000;
        if earned > 0 {
            self.credit = (self.credit as u128 + earned).min(REPEAT_BURST_BYTES) as usize;
            self.credit_at = now;
        }
    }
}
