//! Tests of both carriers in virtual time, for cases that would take too long on the wall clock.

use std::net::SocketAddr;
use std::time::Duration;

use phalanx_engine::HostRng;

use super::Endpoint;
use crate::carrier::{Carrier, FORGOTTEN_REASON, IDLE_REASON, Outbox};
use crate::laminar::Laminar;
use crate::lane::DelayLine;
use crate::quic::Quic;
use crate::timer_queue::earlier;
use crate::udp::Packet;
use crate::{Address, Blob, Conditions, Input, LinkId, Output};

const CALL: LinkId = LinkId::Outgoing(0);
const TAKEN: LinkId = LinkId::Incoming(0);
const HOST: usize = 0;
const CLIENT: usize = 1;
const BAD: &str = "loss=20,delay=75,jitter=20";

/// A client that calls a host, and the link between them.
struct Pair<C> {
    ends: [Endpoint<C>; 2],
    /// The delay line that leads to each end.
    lines: [DelayLine; 2],
    conditions: Conditions,
    rng: HostRng,
    now: Duration,
    log: Vec<(Duration, usize, Input)>,
}

fn address(end: usize) -> SocketAddr {
    ([192, 0, 2, 1 + end as u8], 7).into()
}

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

impl<C: Carrier> Pair<C> {
    fn calling(carrier: fn() -> C, conditions: &str, seed: u64) -> Self {
        let mut pair = Self {
            ends: [HOST, CLIENT].map(|_| Endpoint::new(carrier())),
            lines: [HOST, CLIENT].map(|_| DelayLine::new()),
            conditions: conditions.parse().unwrap(),
            rng: HostRng::from_seed(seed),
            now: Duration::ZERO,
            log: Vec::new(),
        };
        pair.send(CLIENT, Output::Call(CALL, vec![Address::Udp(address(HOST))]));
        pair
    }

    fn linked(carrier: fn() -> C, conditions: &str) -> Self {
        let mut pair = Self::calling(carrier, conditions, 1);
        assert!(pair.connects_within(ms(20_000)));
        pair
    }

    fn send(&mut self, end: usize, output: Output) {
        self.ends[end].handle_output(self.now, output);
        if let Some((link, blob)) = self.ends[end].next_to_pack() {
            self.ends[end].handle_packed(self.now, link, Some(blob.pack()));
        }
    }

    /// Lets time pass, and gives the inputs of that time.
    fn run(&mut self, time: Duration) -> &[(Duration, usize, Input)] {
        let (until, start) = (self.now + time, self.log.len());
        while self.now < until {
            let timers = earlier(self.step(HOST, CLIENT), self.step(CLIENT, HOST));
            let next = self.lines.iter().map(DelayLine::next_time).fold(timers, earlier);
            self.now = next.unwrap_or(until).clamp(self.now, until);
        }
        &self.log[start..]
    }

    fn step(&mut self, end: usize, other: usize) -> Option<Duration> {
        while let Some(Packet { bytes, .. }) = self.lines[end].pop(self.now) {
            self.ends[end].handle_packet(self.now, Packet { route: address(other).into(), bytes });
        }
        let mut out = Outbox::default();
        let next_time = self.ends[end].poll(self.now, &mut out);
        for packet in out.packets {
            assert!(packet.bytes.len() <= 1200);
            self.lines[other].push(self.now, self.conditions, &mut self.rng, packet);
        }
        self.log.extend(out.inputs.into_iter().map(|input| (self.now, end, input)));
        next_time
    }

    fn connects_within(&mut self, time: Duration) -> bool {
        (0..10).any(|_| {
            self.run(time / 10);
            self.log.iter().filter(|(.., input)| matches!(input, Input::Connected(..))).count() == 2
        })
    }

    fn reasons(&self) -> Vec<&str> {
        let reasons = self.log.iter().filter_map(|(.., input)| match input {
            Input::Closed(_, reason) => Some(reason.as_str()),
            _ => None,
        });
        reasons.collect()
    }
}

fn a_call_succeeds_on_a_slow_and_lossy_path<C: Carrier>(carrier: fn() -> C) {
    for seed in 0..20 {
        let mut pair = Pair::calling(carrier, "loss=20,delay=500,jitter=20", seed);
        assert!(pair.connects_within(ms(20_000)), "seed {seed}");
        pair.run(ms(40_000));
        assert!(pair.connects_within(ms(0)) && pair.reasons().is_empty(), "seed {seed}");
    }
}

fn a_call_succeeds_within_a_second_of_the_path_coming_back<C: Carrier>(carrier: fn() -> C) {
    for outage_ms in [100, 2900, 3100, 20_000, 20_350] {
        let mut pair = Pair::calling(carrier, "loss=100", 1);
        assert!(pair.run(ms(outage_ms)).is_empty());
        pair.conditions = Conditions::new().delay_ms(25);
        assert!(pair.connects_within(ms(1000)), "after {outage_ms} ms");
    }
}

fn no_datagram_is_held_back_by_loss_a_blob_or_an_outage<C: Carrier>(carrier: fn() -> C) {
    let mut pair = Pair::linked(carrier, BAD);
    pair.send(HOST, Output::Blob(TAKEN, Blob::new(|| vec![1; 500_000])));
    for turn in 0..3000 {
        let outage = (50..2050).contains(&turn);
        pair.conditions = if outage { "loss=100" } else { BAD }.parse().unwrap();
        for (end, link) in [(HOST, TAKEN), (CLIENT, CALL)] {
            pair.send(end, Output::Datagram(link, pair.now.as_micros().to_le_bytes().repeat(6)));
        }
        pair.run(ms(10));
    }
    let delays = pair.log.iter().filter_map(|(at, _, input)| match input {
        Input::Datagram(_, bytes) => {
            Some(at.as_micros() - u128::from_le_bytes(*bytes.first_chunk()?))
        }
        _ => None,
    });
    assert!(delays.clone().count() > 1500 && delays.max() <= Some(95_000));
    assert!(pair.log.iter().any(|(.., input)| matches!(input, Input::Blob(..))));
}

fn a_silent_link_closes_after_thirty_seconds<C: Carrier>(carrier: fn() -> C) {
    let mut pair = Pair::linked(carrier, "delay=25");
    assert_eq!(pair.run(ms(60_000)).len(), 2 * 60 * 5, "five keep-alives a second, each way");
    pair.conditions = Conditions::new().cut();
    pair.run(ms(29_000));
    assert!(pair.reasons().is_empty());
    pair.run(ms(2000));
    assert_eq!(pair.reasons(), [IDLE_REASON; 2]);
}

fn a_close_that_is_lost_is_learnt_when_the_path_comes_back<C: Carrier>(carrier: fn() -> C) {
    let mut pair = Pair::linked(carrier, "delay=25");
    pair.conditions = Conditions::new().cut();
    pair.send(HOST, Output::Close(TAKEN, "unheard".into()));
    pair.run(ms(10_000));
    pair.conditions = Conditions::new();
    pair.run(ms(1000));
    assert_eq!(pair.reasons(), [FORGOTTEN_REASON]);
}

macro_rules! on_each_carrier {
    ($($test:ident,)*) => {
        mod quic {
            $(#[test] fn $test() { super::$test(|| super::Quic::new(7).unwrap()) })*
        }
        mod laminar {
            $(#[test] fn $test() { super::$test(|| super::Laminar::new(7)) })*
        }
    };
}

on_each_carrier! {
    a_call_succeeds_on_a_slow_and_lossy_path,
    a_call_succeeds_within_a_second_of_the_path_coming_back,
    no_datagram_is_held_back_by_loss_a_blob_or_an_outage,
    a_silent_link_closes_after_thirty_seconds,
    a_close_that_is_lost_is_learnt_when_the_path_comes_back,
}
