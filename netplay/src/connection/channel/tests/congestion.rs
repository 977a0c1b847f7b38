//! The channel backs off when its link is full, and does not when the link only loses packets.

use std::collections::VecDeque;
use std::time::Duration;

use phalanx_engine::HostRng;

use super::{LIMIT, ms};
use crate::Stats;
use crate::connection::channel::Channel;

const TICK_MS: u64 = 10;

/// A path from a sender to a receiver. Only that direction has a bottleneck.
#[derive(Clone, Copy)]
struct Path {
    bytes_per_second: u64,
    /// How long a packet may wait at the bottleneck before it is dropped.
    queue_ms: u64,
    delay_ms: u64,
    jitter_ms: u32,
    loss_percent: u32,
}

const WIDE: Path =
    Path { bytes_per_second: 1 << 30, queue_ms: 200, delay_ms: 75, jitter_ms: 0, loss_percent: 0 };
const NARROW: Path = Path { bytes_per_second: 25_000, delay_ms: 40, ..WIDE };
const LOSSY: Path = Path { jitter_ms: 20, loss_percent: 20, ..WIDE };

/// Two channels, of which the first sends a message on every tenth of a second.
struct Pair {
    ends: [Channel; 2],
    now: Duration,
    rng: HostRng,
    /// When the bottleneck will be empty.
    free_at: Duration,
    /// The packets on their way to each end, in order of arrival.
    packets: [VecDeque<(Duration, Vec<u8>)>; 2],
    /// When each message that has not arrived was sent.
    sent_at: VecDeque<Duration>,
}

/// What happened in some seconds. Rates are in bytes a second.
#[derive(Debug, Default)]
struct Measured {
    sending_rate: u64,
    goodput: u64,
    longest_queue_ms: u64,
    /// The delay of each message that arrived, in ascending order.
    delays_ms: Vec<u64>,
}

impl Measured {
    fn delay_ms(&self, percentile: usize) -> u64 {
        self.delays_ms[(self.delays_ms.len() - 1) * percentile / 100]
    }
}

impl Pair {
    /// Creates a pair that has exchanged a second of heartbeats, as it would in a handshake.
    fn new(path: Path, seed: u64) -> Self {
        let mut pair = Self {
            ends: [(); 2].map(|()| Channel::new(ms(0), LIMIT)),
            now: ms(0),
            rng: HostRng::from_seed(seed),
            free_at: ms(0),
            packets: Default::default(),
            sent_at: VecDeque::new(),
        };
        pair.run(path, 1, 0);
        pair
    }

    fn send(&mut self, bytes: usize) {
        self.ends[0].send(&vec![7_u8; bytes]);
        self.sent_at.push_back(self.now);
    }

    fn run(&mut self, path: Path, seconds: u64, message_bytes: usize) -> Measured {
        let (mut measured, mut stats) = (Measured::default(), [(); 2].map(|()| Stats::default()));
        for tick in 0..seconds * 1000 / TICK_MS {
            self.now += ms(TICK_MS);
            if tick % 10 == 0 && message_bytes > 0 {
                self.send(message_bytes);
            }
            for (end, stats) in stats.iter_mut().enumerate() {
                while let Some((_, packet)) = self.packets[end].pop_front_if(|it| it.0 <= self.now)
                {
                    self.ends[end].handle_datagram(self.now, &packet, stats);
                    while let Some(message) = self.ends[end].poll_message::<Vec<u8>>().unwrap() {
                        let delay = self.now - self.sent_at.pop_front().unwrap();
                        measured.delays_ms.push(delay.as_millis() as u64);
                        measured.goodput += message.len() as u64;
                    }
                }
                for packet in self.ends[end].poll_datagrams(self.now, stats) {
                    self.carry(path, 1 - end, packet);
                }
            }
            let queue_ms = self.free_at.saturating_sub(self.now).as_millis() as u64;
            measured.longest_queue_ms = measured.longest_queue_ms.max(queue_ms);
        }
        measured.delays_ms.sort_unstable();
        Measured {
            sending_rate: stats[0].bytes_out / seconds,
            goodput: measured.goodput / seconds,
            ..measured
        }
    }

    fn carry(&mut self, path: Path, to: usize, packet: Vec<u8>) {
        let mut left_at = self.now;
        if to == 1 {
            if self.free_at > self.now + ms(path.queue_ms) {
                return;
            }
            let busy = Duration::from_secs(packet.len() as u64) / path.bytes_per_second as u32;
            self.free_at = self.free_at.max(self.now) + busy;
            left_at = self.free_at;
        }
        if !self.rng.chance(path.loss_percent, 100) {
            let at = left_at + ms(path.delay_ms + u64::from(self.rng.below(path.jitter_ms)));
            let place = self.packets[to].partition_point(|(other, _)| *other <= at);
            self.packets[to].insert(place, (at, packet));
        }
    }
}

#[test]
fn a_sender_with_too_much_to_say_keeps_near_the_rate_of_its_link() {
    for (queue_ms, loss_percent) in [(200, 0), (200, 20), (50, 0), (10_000, 0)] {
        let path = Path { queue_ms, loss_percent, ..NARROW };
        let mut pair = Pair::new(path, 1);
        pair.run(path, 15, 4_000);
        let measured = pair.run(path, 15, 4_000);
        let Measured { sending_rate, goodput, longest_queue_ms, .. } = measured;
        let label = format!("a queue of {queue_ms} ms, and {loss_percent}% loss");
        assert!(sending_rate < 2 * path.bytes_per_second, "{label}: it sends {sending_rate}");
        assert!(goodput > path.bytes_per_second / 2, "{label}: {goodput} arrives");
        assert!(longest_queue_ms < 2_000, "{label}: it queues {longest_queue_ms} ms");
    }
}

#[test]
fn early_repeats_do_not_crowd_turns_out_of_a_narrow_link() {
    for queue_ms in [200, 10_000] {
        let path = Path { queue_ms, delay_ms: 100, ..NARROW };
        let mut pair = Pair::new(path, 1);
        pair.run(path, 5, 900);
        let measured = pair.run(path, 20, 900);
        assert!(measured.sending_rate < path.bytes_per_second * 11 / 10, "{measured:?}");
        assert!(measured.goodput > 8_800 && measured.delay_ms(99) < 500, "{measured:?}");
    }
}

#[test]
fn random_loss_is_repaired_in_less_than_a_round_trip() {
    for (seed, message_bytes) in [(1, 60), (2, 900), (3, 2_000)] {
        let measured = Pair::new(LOSSY, seed).run(LOSSY, 60, message_bytes);
        // To wait for news of a loss would take one and a half round trips, or 255 ms.
        assert!(measured.delay_ms(98) <= 170 && measured.delay_ms(100) < 255, "{measured:?}");
    }
}

#[test]
fn a_large_message_is_not_slowed_by_random_loss() {
    let mut pair = Pair::new(LOSSY, 1);
    pair.send(250_000);
    let measured = pair.run(LOSSY, 3, 0);
    assert!(measured.delay_ms(100) < 1_500, "{measured:?}");
}

#[test]
fn the_channel_is_quick_again_after_congestion_and_at_once_after_an_outage() {
    let mut pair = Pair::new(LOSSY, 1);
    let narrow = Path { bytes_per_second: 12_000, ..LOSSY };
    pair.run(narrow, 10, 900);
    pair.run(LOSSY, 10, 900);
    let measured = pair.run(LOSSY, 10, 900);
    assert!(measured.delay_ms(98) <= 170, "{measured:?}");

    let dead = Path { loss_percent: 100, ..LOSSY };
    pair.run(dead, 1, 900);
    let outage = pair.run(dead, 2, 900);
    assert!(outage.sending_rate < 15_000, "{outage:?}");
    let measured = pair.run(LOSSY, 1, 900);
    assert!(pair.sent_at.len() <= 2, "{measured:?}");
}
