//! A transport's sockets, with the simulated bad link that `--net` asks for.

use std::io;
use std::time::Duration;

use mio::{Events, Poll};
use phalanx_engine::HostRng;

use crate::lane::DelayLine;
use crate::timer_queue::earlier;
use crate::udp::{Packet, READ_BYTES, Udp};
use crate::{Conditions, random};

pub(super) struct Port {
    poll: Poll,
    events: Events,
    sockets: Vec<Udp>,
    buffer: Vec<u8>,
    /// Whether a socket still had packets to read when the last read stopped.
    unread: bool,
    conditions: Conditions,
    rng: HostRng,
    inbound: DelayLine,
    outbound: DelayLine,
}

impl Port {
    pub(super) fn new(
        poll: Poll,
        mut sockets: Vec<Udp>,
        conditions: Conditions,
    ) -> io::Result<Self> {
        sockets.iter_mut().try_for_each(|socket| socket.register(poll.registry()))?;
        Ok(Self {
            poll,
            events: Events::with_capacity(4),
            sockets,
            buffer: vec![0; READ_BYTES],
            unread: false,
            conditions,
            rng: HostRng::from_seed(random::number()),
            inbound: DelayLine::new(),
            outbound: DelayLine::new(),
        })
    }

    /// The packets that have come by `now`.
    pub(super) fn receive(&mut self, now: Duration) -> impl Iterator<Item = Packet> {
        self.unread = false;
        for socket in &self.sockets {
            let take = |packet| self.inbound.push(now, self.conditions, &mut self.rng, packet);
            self.unread |= socket.read(&mut self.buffer, take);
        }
        std::iter::from_fn(move || self.inbound.pop(now))
    }

    /// Queues more packets, and sends all that are due.
    pub(super) fn send(&mut self, now: Duration, packets: impl Iterator<Item = Packet>) {
        packets.for_each(|packet| self.outbound.push(now, self.conditions, &mut self.rng, packet));
        while let Some(packet) = self.outbound.pop(now) {
            if let Some(socket) = self.sockets.iter().find(|s| s.reaches(packet.route.remote)) {
                socket.send(&packet);
            }
        }
    }

    pub(super) fn is_sending(&self) -> bool {
        self.outbound.next_time().is_some()
    }

    /// Sleeps until `deadline`, or until there is a packet to move, or the waker is called.
    pub(super) fn wait(&mut self, now: Duration, deadline: Option<Duration>) {
        let due = earlier(self.inbound.next_time(), self.outbound.next_time());
        let until = if self.unread { Some(now) } else { earlier(due, deadline) };
        // The only possible error is an interrupted call, which can be treated as a wake-up.
        let _ = self.poll.poll(&mut self.events, until.map(|at| at.saturating_sub(now)));
    }
}
