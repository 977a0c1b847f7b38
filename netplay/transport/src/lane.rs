//! One direction of a simulated bad link. This is the only place where [`Conditions`] take effect.

use std::time::Duration;

use phalanx_engine::HostRng;

use crate::Conditions;
use crate::timer_queue::TimerQueue;
use crate::udp::Packet;

/// A lane whose bandwidth is used up queues this much, and drops the rest.
const MAX_QUEUE: Duration = Duration::from_millis(200);
/// The limit on the bytes that a delay line holds, whatever its delay.
const MAX_HELD_BYTES: usize = 64 << 20;
/// What holding a packet costs beside its payload.
const OVERHEAD_BYTES: usize = 128;

/// Decides when each packet arrives, if it does.
#[derive(Default)]
pub(crate) struct Lane {
    /// When all the packets in its queue will have left.
    free_at: Duration,
}

/// A lane that also holds real packets until they are due.
pub(crate) struct DelayLine<T = Packet> {
    lane: Lane,
    /// The items in transit, each with the bytes that it adds to `held_bytes`.
    held: TimerQueue<(T, usize)>,
    held_bytes: usize,
}

impl Lane {
    /// Sends a `packet` of this many bytes, and returns each copy that arrives with its arrival
    /// time.
    pub(crate) fn carry<T: Clone>(
        &mut self,
        now: Duration,
        conditions: Conditions,
        rng: &mut HostRng,
        packet: T,
        bytes: usize,
    ) -> impl Iterator<Item = (Duration, T)> + use<T> {
        let mut arrivals = [None; 2];
        if let Some(left_at) = self.queue(now, conditions, bytes) {
            let earliest = left_at + Duration::from_millis(conditions.delay_ms.into());
            let copies = 1 + usize::from(rng.chance(conditions.duplicate_percent, 100));
            for arrival in &mut arrivals[..copies] {
                let jitter_us = rng.below(conditions.jitter_ms.saturating_mul(1000));
                let lost = rng.chance(conditions.loss_percent, 100);
                *arrival = (!lost).then(|| earliest + Duration::from_micros(jitter_us.into()));
            }
        }
        let copies = std::iter::repeat_n(packet, arrivals.iter().flatten().count());
        arrivals.into_iter().flatten().zip(copies)
    }

    /// When a packet leaves the bottleneck, if it fits.
    fn queue(&mut self, now: Duration, conditions: Conditions, bytes: usize) -> Option<Duration> {
        if conditions.cut || conditions.mtu.is_some_and(|mtu| bytes > mtu) {
            return None;
        }
        let Some(rate) = conditions.bytes_per_second else { return Some(now) };
        if self.free_at > now + MAX_QUEUE {
            return None;
        }
        self.free_at = now.max(self.free_at) + Duration::from_secs(bytes as u64) / rate.max(1);
        Some(self.free_at)
    }
}

impl DelayLine {
    pub(crate) fn push(
        &mut self,
        now: Duration,
        conditions: Conditions,
        rng: &mut HostRng,
        packet: Packet,
    ) {
        let bytes = packet.bytes.len();
        self.carry(now, conditions, rng, packet, bytes);
    }
}

impl<T: Clone> DelayLine<T> {
    pub(crate) fn new() -> Self {
        Self { lane: Lane::default(), held: TimerQueue::new(), held_bytes: 0 }
    }

    /// Adds an item that is treated as a packet of this many bytes.
    pub(crate) fn carry(
        &mut self,
        now: Duration,
        conditions: Conditions,
        rng: &mut HostRng,
        item: T,
        bytes: usize,
    ) {
        for (at, copy) in self.lane.carry(now, conditions, rng, item, bytes) {
            if self.held_bytes < MAX_HELD_BYTES {
                self.held_bytes += OVERHEAD_BYTES + bytes;
                self.held.push(at, (copy, OVERHEAD_BYTES + bytes));
            }
        }
    }

    /// Adds an item that is never lost, and that arrives after all the items already held.
    #[cfg(feature = "invites")]
    pub(crate) fn append(&mut self, now: Duration, item: T) {
        self.held.push(self.held.last_time().unwrap_or(now), (item, 0));
    }

    /// Removes the next item that has arrived by `now`.
    pub(crate) fn pop(&mut self, now: Duration) -> Option<T> {
        let (_, (item, cost)) = self.held.pop(now)?;
        self.held_bytes -= cost;
        Some(item)
    }

    pub(crate) fn next_time(&self) -> Option<Duration> {
        self.held.next_time()
    }
}
