//! The loop on a transport's thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::port::Port;
use super::{CLOSE_TIMEOUT, Shared};
use crate::Input;
use crate::carrier::{Carrier, Outbox};
use crate::endpoint::Endpoint;
use crate::timer_queue::earlier;

/// How many blobs are packed at once. Each takes a core, and a copy of the state.
const MAX_PACKING: usize = 2;

pub(super) struct Worker<C> {
    endpoint: Endpoint<C>,
    port: Port,
    shared: Arc<Shared>,
    out: Outbox,
    started: Instant,
    packing: usize,
}

impl<C: Carrier> Worker<C> {
    pub(super) fn new(carrier: C, port: Port, shared: Arc<Shared>) -> Self {
        let (endpoint, out) = (Endpoint::new(carrier), Outbox::default());
        Self { endpoint, port, shared, out, started: Instant::now(), packing: 0 }
    }

    pub(super) fn run(mut self) {
        while !self.shared.dropped.load(Ordering::Acquire) {
            self.read_packets();
            self.read_outputs();
            self.pack_blobs();
            let next_time = self.flush();
            self.port.wait(self.now(), next_time);
        }
        self.read_outputs();
        self.say_goodbye();
    }

    fn read_packets(&mut self) {
        let now = self.now();
        // While the peer is not reading its inputs, drop new packets so that its queue stays
        // bounded.
        let is_backed_up = self.shared.inputs.is_full();
        for packet in self.port.receive(now).filter(|_| !is_backed_up) {
            self.endpoint.handle_packet(now, packet);
        }
        if !is_backed_up {
            self.endpoint.listen(now);
        }
    }

    fn read_outputs(&mut self) {
        let now = self.now();
        for output in self.shared.outputs.take_all() {
            self.endpoint.handle_output(now, output);
        }
    }

    fn pack_blobs(&mut self) {
        for (link, bytes) in self.shared.packed.take_all() {
            self.packing -= 1;
            self.endpoint.handle_packed(self.now(), link, bytes);
        }
        while self.packing < MAX_PACKING
            && let Some((link, blob)) = self.endpoint.next_to_pack()
        {
            let shared = self.shared.clone();
            // The thread is never joined, because a blob is not worth waiting for once its link has
            // closed.
            let packer = std::thread::Builder::new().name("packer".into()).spawn(move || {
                let bytes = catch_unwind(AssertUnwindSafe(|| blob.pack())).ok();
                shared.packed.post((link, bytes), false);
                shared.wake();
            });
            match packer {
                Ok(_) => self.packing += 1,
                Err(_) => self.endpoint.handle_packed(self.now(), link, None),
            }
        }
    }

    /// Sends the packets and delivers the inputs that are due, and returns when to do so next.
    fn flush(&mut self) -> Option<Duration> {
        let now = self.now();
        let next_time = self.endpoint.poll(now, &mut self.out);
        self.port.send(now, self.out.packets.drain(..));
        for input in self.out.inputs.drain(..) {
            let losable = matches!(input, Input::Datagram(..) | Input::Progress(..));
            self.shared.inputs.post(input, losable);
        }
        next_time
    }

    fn say_goodbye(&mut self) {
        let deadline = self.now() + CLOSE_TIMEOUT;
        loop {
            self.endpoint.close_all(self.now(), "it quit");
            let next_time = self.flush();
            let done = !self.endpoint.is_closing() && !self.port.is_sending();
            if done || self.now() >= deadline {
                return;
            }
            self.port.wait(self.now(), earlier(next_time, Some(deadline)));
            self.read_packets();
        }
    }

    fn now(&self) -> Duration {
        self.started.elapsed()
    }
}
