//! Parcels on the fake network, where speed and delay can be asserted.

use std::time::Duration;

use crate::fake::{Network, Node};
use crate::{Conditions, Input, LinkId, Output, Parcel};

const HOST: Node = Node(0);
/// When the parcels are sent. Every link is open by then.
const START: Duration = Duration::from_secs(20);
const TURN: Duration = Duration::from_millis(25);

/// How a transfer went.
#[derive(Debug)]
struct Outcome {
    took_ms: u128,
    /// Of the datagrams that the host sent beside it.
    p50_delay_ms: u128,
    p99_delay_ms: u128,
    lost_percent: usize,
}

fn content(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index % 251) as u8).collect()
}

/// A host with open links to this many clients.
fn star(seed: u64, host: Conditions, client: Conditions, clients: u64) -> Network {
    let mut network = Network::new(seed);
    network.add(host);
    for _ in 0..clients {
        let node = network.add(client);
        let call = Output::Call(LinkId::Outgoing(0), vec![network.address(HOST)]);
        network.send(Duration::ZERO, node, call);
    }
    while network.poll(START).is_some() {}
    network
}

fn send(network: &mut Network, link: u64, length: usize) {
    let parcel = Parcel::new(move || content(length));
    network.send(START, HOST, Output::Parcel(LinkId::Incoming(link), parcel));
}

/// Sends a parcel to each client, and a datagram to the first in every turn until all have come.
fn transfer(mut network: Network, clients: u64, length: usize) -> Outcome {
    (0..clients).for_each(|link| send(&mut network, link, length));
    let (mut awaited, mut took, mut turns) = (clients, Duration::ZERO, 0u32);
    let mut delays = Vec::new();
    while let Some(arrival) = network.next_arrival() {
        let turn_at = START + TURN * turns;
        if awaited > 0 && turn_at <= arrival {
            let datagram = turns.to_le_bytes().repeat(15);
            network.send(turn_at, HOST, Output::Datagram(LinkId::Incoming(0), datagram));
            turns += 1;
            continue;
        }
        match network.poll(arrival).map(|(_, input)| input) {
            Some(Input::Parcel(_, bytes)) => {
                assert!(bytes == content(length));
                (awaited, took) = (awaited - 1, arrival - START);
            }
            Some(Input::Datagram(_, bytes)) => {
                let turn = u32::from_le_bytes(*bytes.first_chunk().unwrap());
                delays.push((arrival - START - TURN * turn).as_millis());
            }
            Some(Input::Closed(_, reason)) => panic!("{reason}"),
            _ => {}
        }
    }
    assert_eq!(awaited, 0);
    delays.sort();
    let percentile = |percent| delays.get(delays.len() * percent / 100).copied().unwrap_or(0);
    Outcome {
        took_ms: took.as_millis(),
        p50_delay_ms: percentile(50),
        p99_delay_ms: percentile(99),
        lost_percent: 100usize.saturating_sub(delays.len() * 100 / turns as usize),
    }
}

/// One transfer over these conditions for each of several seeds.
fn transfers(conditions: &str, length: usize) -> impl Iterator<Item = Outcome> {
    let conditions = conditions.parse().unwrap();
    (0..40).map(move |seed| transfer(star(seed, Conditions::new(), conditions, 1), 1, length))
}

#[test]
fn survey() {
    for (c, n) in [
        ("rate=20000,loss=1,delay=25", 3_000_000),
        ("rate=20000,loss=1,delay=25", 20_000_000),
        ("rate=20000,loss=20,delay=75,jitter=20", 3_000_000),
        ("rate=20000,loss=20,delay=75,jitter=60", 3_000_000),
        ("loss=20,delay=75,jitter=20", 3_000_000),
        ("loss=20,delay=75,jitter=20", 20_000),
        ("loss=20,delay=75,jitter=20", 500),
        ("loss=36,delay=150,jitter=40", 1_000_000),
        ("loss=60,delay=50", 100_000),
        ("rate=256,loss=1,delay=40", 300_000),
        ("rate=1000,loss=20,delay=75,jitter=20", 1_000_000),
        ("rate=100000,delay=1", 20_000_000),
        ("rate=8000,delay=500,loss=5", 3_000_000),
        ("delay=0", 3_000_000),
    ] {
        println!("{c} {n}");
        let mut all: Vec<_> = transfers(c, n).collect();
        all.sort_by_key(|o| o.took_ms);
        for o in [&all[0], &all[20], &all[38], &all[39]] {
            print!(
                " [{} ms p50 {} p99 {} lost {}]",
                o.took_ms, o.p50_delay_ms, o.p99_delay_ms, o.lost_percent
            );
        }
        println!();
    }
    for k in [4, 32] {
        println!(
            "{:?}",
            transfer(
                star(1, "rate=20000".parse().unwrap(), "delay=25,loss=1".parse().unwrap(), k),
                k,
                1_000_000
            )
        );
    }
}
