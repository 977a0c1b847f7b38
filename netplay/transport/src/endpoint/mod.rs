//! Datagrams, keep-alives and blobs over the frames of any carrier. It does no I/O.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::address::MAX_ADDRESSES;
use crate::bulk::{Flow, MAX_WAITING_BLOBS};
use crate::carrier::{Carrier, Outbox};
use crate::timer_queue::earlier;
use crate::udp::Packet;
use crate::{Blob, Input, LinkId, MAX_DATAGRAM_BYTES, Output};

// The first byte of a frame.
const DATAGRAM: u8 = 0;
const BULK: u8 = 1;

const KEEP_ALIVE: Duration = Duration::from_millis(200);
/// A link holds at most two packed blobs: the one that it is sending, and the next.
const MAX_PACKED: usize = 2;

/// One end of every link of a transport.
pub(crate) struct Endpoint<C> {
    carrier: C,
    links: BTreeMap<LinkId, Link>,
    /// The carrier's output, whose inputs have not been processed yet.
    below: Outbox,
    inputs: Vec<Input>,
}

struct Link {
    keep_alive_at: Duration,
    flow: Flow,
    unpacked: VecDeque<Blob>,
    /// A link packs one blob at a time, which keeps them in order.
    packing: bool,
}

impl<C: Carrier> Endpoint<C> {
    pub(crate) fn new(carrier: C) -> Self {
        Self { carrier, links: BTreeMap::new(), below: Outbox::default(), inputs: Vec::new() }
    }

    pub(crate) fn handle_output(&mut self, now: Duration, output: Output) {
        match output {
            Output::Call(id, _) if self.links.contains_key(&id) => {}
            Output::Call(id, mut addresses) => {
                addresses.truncate(MAX_ADDRESSES);
                self.carrier.call(now, id, &addresses);
            }
            Output::Datagram(_, datagram) if datagram.len() > MAX_DATAGRAM_BYTES => {}
            Output::Datagram(id, datagram) => {
                if let Some(link) = self.links.get_mut(&id) {
                    link.keep_alive_at = now + KEEP_ALIVE;
                    self.carrier.send(id, frame(DATAGRAM, &datagram), &mut self.below);
                }
            }
            Output::Blob(id, blob) => match self.links.get_mut(&id) {
                Some(link) if link.unpacked.len() + link.flow.waiting() < MAX_WAITING_BLOBS => {
                    link.unpacked.push_back(blob);
                }
                _ => self.fail(now, id, "too many blobs are waiting"),
            },
            Output::Close(id, reason) => self.close(now, id, &reason),
        }
    }

    pub(crate) fn handle_packet(&mut self, now: Duration, packet: Packet) {
        self.carrier.handle(now, packet, &mut self.below);
        self.read_carrier(now);
    }

    /// Handles input that has arrived other than through the transport's sockets.
    pub(crate) fn listen(&mut self, now: Duration) {
        self.carrier.listen(now, &mut self.below);
        self.read_carrier(now);
    }

    /// A blob to pack, whose bytes go to [`handle_packed`](Self::handle_packed).
    pub(crate) fn next_to_pack(&mut self) -> Option<(LinkId, Blob)> {
        self.links.iter_mut().find_map(|(&id, link)| {
            let ready = !link.packing && link.flow.waiting() < MAX_PACKED;
            let blob = link.unpacked.pop_front_if(|_| ready)?;
            link.packing = true;
            Some((id, blob))
        })
    }

    /// Takes the bytes of a blob, or `None` if packing it failed.
    pub(crate) fn handle_packed(&mut self, now: Duration, id: LinkId, bytes: Option<Vec<u8>>) {
        let Some(link) = self.links.get_mut(&id) else { return };
        link.packing = false;
        let bytes = bytes.ok_or("a blob could not be packed");
        if let Err(reason) = bytes.and_then(|bytes| link.flow.push(now, bytes)) {
            self.fail(now, id, reason);
        }
    }

    /// Does what is due by `now`, moves all pending packets and inputs to `out`, and returns when
    /// to poll again.
    pub(crate) fn poll(&mut self, now: Duration, out: &mut Outbox) -> Option<Duration> {
        let mut failures = Vec::new();
        for (&id, link) in &mut self.links {
            if now >= link.keep_alive_at {
                link.keep_alive_at = now + KEEP_ALIVE;
                self.carrier.send(id, vec![DATAGRAM], &mut self.below);
            }
            while let Some(next) = link.flow.poll(now) {
                match next {
                    Ok(bulk) => self.carrier.send(id, frame(BULK, &bulk), &mut self.below),
                    Err(reason) => failures.push((id, reason)),
                }
            }
        }
        for (id, reason) in failures {
            self.fail(now, id, reason);
        }
        let carrier_at = self.carrier.poll(now, &mut self.below);
        self.read_carrier(now);
        out.packets.append(&mut self.below.packets);
        out.inputs.append(&mut self.inputs);
        let next_time = |link: &Link| earlier(Some(link.keep_alive_at), link.flow.next_time());
        self.links.values().map(next_time).fold(carrier_at, earlier)
    }

    pub(crate) fn close_all(&mut self, now: Duration, reason: &str) {
        while let Some((id, _)) = self.links.pop_first() {
            self.close(now, id, reason);
        }
    }

    /// Whether it is still trying to tell another end that their link has closed.
    pub(crate) fn is_closing(&self) -> bool {
        self.carrier.is_closing()
    }

    fn read_carrier(&mut self, now: Duration) {
        for input in std::mem::take(&mut self.below.inputs) {
            match input {
                Input::Datagram(id, frame) => self.read_frame(now, id, &frame),
                Input::Connected(id, _) => {
                    self.links.insert(id, Link::new(now, id));
                    self.inputs.push(input);
                }
                Input::Closed(id, _) => {
                    self.links.remove(&id);
                    self.inputs.push(input);
                }
                _ => self.inputs.push(input),
            }
        }
    }

    fn read_frame(&mut self, now: Duration, id: LinkId, frame: &[u8]) {
        let Some(link) = self.links.get_mut(&id) else { return };
        match frame {
            [DATAGRAM, datagram @ ..] if datagram.len() <= MAX_DATAGRAM_BYTES => {
                self.inputs.push(Input::Datagram(id, datagram.to_vec()));
            }
            [BULK, bulk @ ..] => self.inputs.extend(link.flow.handle(now, bulk)),
            _ => {}
        }
    }

    fn close(&mut self, now: Duration, id: LinkId, reason: &str) {
        self.links.remove(&id);
        self.carrier.close(now, id, reason, &mut self.below);
    }

    /// Closes a link that the peer believes to be open, and tells the peer.
    fn fail(&mut self, now: Duration, id: LinkId, reason: &str) {
        if self.links.contains_key(&id) {
            self.close(now, id, reason);
            self.inputs.push(Input::Closed(id, reason.to_owned()));
        }
    }
}

impl Link {
    fn new(now: Duration, id: LinkId) -> Self {
        let keep_alive_at = now + KEEP_ALIVE;
        Self { keep_alive_at, flow: Flow::new(id), unpacked: VecDeque::new(), packing: false }
    }
}

fn frame(tag: u8, payload: &[u8]) -> Vec<u8> {
    [&[tag], payload].concat()
}
