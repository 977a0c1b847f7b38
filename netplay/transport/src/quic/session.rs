//! One QUIC connection, and its role for this peer.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use quinn_proto::{Connection, Transmit};

use crate::carrier::Outbox;
use crate::timer_queue::earlier;
use crate::udp::{Packet, Route};
use crate::{Address, Input, LinkId};

pub(super) struct Session {
    pub(super) connection: Connection,
    pub(super) state: SessionState,
    /// When the session next needs to be polled.
    pub(super) due_at: Option<Duration>,
}

pub(super) enum SessionState {
    /// A handshake for this call, which is given up at this time.
    Calling(LinkId, Duration),
    /// A handshake with a caller, which is given up at this time.
    Answering(Duration),
    /// An open link, and the address of its other end as it was last reported to the peer.
    Open(LinkId, SocketAddr),
    /// This end has closed the connection, and repeats the close if the other end keeps sending.
    Closing,
    /// The connection has ended in some other way.
    Lost,
}

impl Session {
    pub(super) fn new(connection: Connection, state: SessionState) -> Self {
        Self { connection, state, due_at: Some(Duration::ZERO) }
    }

    /// Makes the next poll process this session.
    pub(super) fn mark_due(&mut self) {
        self.due_at = Some(Duration::ZERO);
    }

    /// Schedules the session's next poll for its next timer.
    pub(super) fn schedule(&mut self, epoch: Instant) {
        let timer = self.connection.poll_timeout().map(|at| at.saturating_duration_since(epoch));
        self.due_at = earlier(timer, self.state.deadline());
    }

    /// Passes on the frames that have come on an open link, after any change of address.
    pub(super) fn read_frames(&mut self, out: &mut Outbox) {
        let SessionState::Open(link, known) = &mut self.state else { return };
        let address = self.connection.remote_address();
        if std::mem::replace(known, address) != address {
            out.inputs.push(Input::Moved(*link, Address::Udp(address)));
        }
        while let Some(frame) = self.connection.datagrams().recv() {
            out.inputs.push(Input::Datagram(*link, frame.into()));
        }
    }

    /// Sends `copies` copies of every pending packet. The receiver's QUIC discards the duplicates.
    pub(super) fn transmit(&mut self, at: Instant, copies: usize, out: &mut Outbox) {
        let mut buffer = Vec::new();
        while let Some(transmit) = self.connection.poll_transmit(at, 1, &mut buffer) {
            let packet = packet_of(&transmit, std::mem::take(&mut buffer));
            out.packets.extend(std::iter::repeat_n(packet, copies));
        }
    }
}

impl SessionState {
    pub(super) fn is_overdue(&self, now: Duration) -> bool {
        self.deadline().is_some_and(|deadline| deadline <= now)
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        match *self {
            Self::Calling(_, deadline) | Self::Answering(deadline) => Some(deadline),
            _ => None,
        }
    }
}

pub(super) fn packet_of(transmit: &Transmit, mut bytes: Vec<u8>) -> Packet {
    bytes.truncate(transmit.size);
    Packet { route: Route { remote: transmit.destination, local_ip: transmit.src_ip }, bytes }
}
