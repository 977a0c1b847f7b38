//! An ordered, acknowledged stream of messages in each direction, over datagrams.
//!
//! Unacknowledged segments are resent without waiting for a round trip, which is called an *early
//! repeat*. Turns are small, so that costs little, and a loss delays one by about 25 ms whatever
//! the distance. On a congested link the channel sends less, as [`congestion`] decides.

mod clock;
mod congestion;
mod packet;
mod receiver;
mod sender;
mod tap;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub(crate) use clock::Clock;
pub(crate) use packet::MAX_UNRELIABLE_BYTES;
use packet::Packet;
#[cfg(any(test, fuzzing))]
pub(crate) use packet::seal;
use phalanx_engine::codec;
use receiver::Receiver;
use sender::Sender;
use serde::Serialize;
pub(crate) use tap::Tap;

use crate::Stats;
use crate::connection::RateLimiter;

/// An idle end still sends a packet this often.
const HEARTBEAT: Duration = Duration::from_millis(200);
/// How long the other end may be silent before its link is closed.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(10);
/// The timeout for an end whose transport still sends keep-alives, but whose sim thread sends
/// nothing.
const HANG_TIMEOUT: Duration = Duration::from_secs(30);
/// The most that may wait to be acknowledged.
const MAX_BACKLOG_BYTES: usize = 8 << 20;
/// A link counts as quiet up to this backlog, which is about a few turns and a small lobby update.
const QUIET_BACKLOG_BYTES: usize = 1024;
/// The limit on reading one link's datagrams, as bytes per second and a burst. An honest end sends
/// far less.
const READ_BYTES: (f64, u32) = ((8 << 20) as f64, 2 << 20);

pub(crate) struct Channel {
    sender: Sender,
    receiver: Receiver,
    pub(crate) clock: Clock,
    read_limiter: RateLimiter,
    unreliable: Vec<Vec<u8>>,
    owes_ack: bool,
    /// When the last packet arrived, and when anything last arrived, including a keep-alive.
    heard_at: Duration,
    alive_at: Duration,
    last_sent_at: Duration,
}

/// Why a channel has failed. In the messages, "it" is the other end.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("it was silent for {SILENCE_TIMEOUT:?}")]
    Silent,
    #[error("it did not answer for {HANG_TIMEOUT:?}")]
    Hung,
    #[error("it fell more than {} MiB behind", MAX_BACKLOG_BYTES >> 20)]
    Backlog,
    #[error("it sent a message past the limit of {0} bytes")]
    Oversized(usize),
}

impl Channel {
    /// A channel that takes messages of up to `max_incoming` bytes.
    pub(crate) fn new(now: Duration, max_incoming: usize) -> Self {
        Self {
            sender: Sender::new(now),
            receiver: Receiver::new(max_incoming),
            clock: Clock::default(),
            read_limiter: RateLimiter::new(READ_BYTES),
            unreliable: Vec::new(),
            owes_ack: false,
            heard_at: now,
            alive_at: now,
            last_sent_at: now,
        }
    }

    pub(crate) fn set_max_incoming(&mut self, bytes: usize) {
        self.receiver.max_message_bytes = bytes;
    }

    /// How long the other end has given no sign of life.
    pub(crate) fn silence(&self, now: Duration) -> Duration {
        now.saturating_sub(self.alive_at)
    }

    /// Does not count this much of the past as silence, because this end was not listening.
    pub(crate) fn ignore_silence(&mut self, now: Duration, time: Duration) {
        self.heard_at = now.min(self.heard_at + time);
        self.alive_at = now.min(self.alive_at + time);
    }

    pub(crate) fn send(&mut self, message: &impl Serialize) {
        self.send_encoded(&codec::encode(message));
    }

    pub(crate) fn send_encoded(&mut self, message: &[u8]) {
        self.sender.push(message, u32::MAX);
    }

    /// Sends a message that is repeated early only once if the backlog is large. On a quiet link a
    /// small message repeats like any other, since its loss would delay the turns behind it.
    pub(crate) fn send_low_priority(&mut self, message: &[u8]) {
        let is_quiet = self.backlog() + message.len() <= QUIET_BACKLOG_BYTES;
        self.sender.push(message, if is_quiet { u32::MAX } else { 1 });
    }

    /// Sends a message of at most [`MAX_UNRELIABLE_BYTES`] once, in a datagram of its own.
    pub(crate) fn send_unreliable(&mut self, message: Vec<u8>) {
        self.unreliable.push(message);
    }

    /// About how many bytes the other end has not acknowledged.
    pub(crate) fn backlog(&self) -> usize {
        self.sender.backlog()
    }

    /// Takes a datagram. A malformed one is only counted. Returns any unreliable message in it.
    pub(crate) fn handle_datagram(
        &mut self,
        now: Duration,
        datagram: &[u8],
        stats: &mut Stats,
    ) -> Option<Vec<u8>> {
        stats.bytes_in += datagram.len() as u64;
        if datagram.is_empty() {
            self.alive_at = now;
            return None;
        }
        // Tiny datagrams cost more to handle than their size says.
        if !self.read_limiter.spend(now, 64 + datagram.len()) {
            return None;
        }
        let plausible = |packet: &Packet| {
            self.sender.is_plausible(&packet.ack)
                && packet.segments.iter().all(|segment| self.receiver.is_plausible(segment))
        };
        let Some(packet) = Packet::decode(datagram).filter(plausible) else {
            stats.junk_datagrams += 1;
            return None;
        };
        (self.heard_at, self.alive_at) = (now, now);
        self.clock.on_stamps(now, packet.stamps);
        self.owes_ack |= !packet.segments.is_empty();
        self.sender.handle_ack(now, &packet.ack, packet.stamps);
        packet.segments.into_iter().for_each(|segment| self.receiver.insert(segment));
        Some(packet.unreliable).filter(|unreliable| !unreliable.is_empty())
    }

    /// The next whole message.
    pub(crate) fn poll_encoded(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        self.receiver.poll()
    }

    #[cfg(test)]
    pub(crate) fn poll_message<T: serde::de::DeserializeOwned>(
        &mut self,
    ) -> Result<Option<T>, Fault> {
        Ok(self.poll_encoded()?.map(|bytes| codec::decode(&bytes).expect("it is a message")))
    }

    /// The datagrams to send now.
    pub(crate) fn poll_datagrams(&mut self, now: Duration, stats: &mut Stats) -> Vec<Vec<u8>> {
        let segments = self.sender.poll(now);
        let is_idle = segments.is_empty() && self.unreliable.is_empty();
        if is_idle && !self.owes_ack && now < self.last_sent_at + HEARTBEAT {
            return Vec::new();
        }
        (self.owes_ack, self.last_sent_at) = (false, now);
        let (stamps, ack) = (self.clock.stamps(now), self.receiver.ack());
        let mut datagrams = Vec::new();
        if is_idle || !segments.is_empty() {
            datagrams = packet::pack(stamps, ack.clone(), segments);
        }
        let alone = |unreliable| {
            Packet { stamps, ack: ack.clone(), segments: Vec::new(), unreliable }.encode()
        };
        datagrams.extend(self.unreliable.drain(..).map(alone));
        stats.bytes_out += datagrams.iter().map(|datagram| datagram.len() as u64).sum::<u64>();
        datagrams
    }

    /// Whether the other end is still keeping up.
    pub(crate) fn check(&self, now: Duration) -> Result<(), Fault> {
        if self.silence(now) >= SILENCE_TIMEOUT {
            return Err(Fault::Silent);
        }
        if now >= self.heard_at + HANG_TIMEOUT {
            return Err(Fault::Hung);
        }
        if self.backlog() > MAX_BACKLOG_BYTES { Err(Fault::Backlog) } else { Ok(()) }
    }
}
