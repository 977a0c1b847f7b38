//! Blobs in virtual time, where speed and delay can be asserted.

use std::time::Duration;

use phalanx_engine::HostRng;
use phalanx_engine::codec::MAX_STATE_BYTES;

use super::packet::{Mark, Piece, Report, SEGMENT_BYTES, Timing, Transit, WINDOW};
use super::{Flow, MAX_WAITING_BLOBS};
use crate::fake::{Network, Node};
use crate::{Blob, Conditions, Input, LinkId, Output};

const HOST: Node = Node(0);
/// When the blobs are sent. Every link is open by then.
const START: Duration = Duration::from_secs(20);
const TURN: Duration = Duration::from_millis(25);

/// How a transfer went.
#[derive(Debug)]
struct Outcome {
    took_ms: u128,
    /// The median delay of the datagrams that the host sent during the transfer.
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
    let blob = Blob::new(move || content(length));
    network.send(START, HOST, Output::Blob(LinkId::Incoming(link), blob));
}

/// Sends a blob to each client, and a datagram to the first in every turn until all have come.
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
            Some(Input::Blob(_, bytes)) => {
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
    (0..3).map(move |seed| transfer(star(seed, Conditions::new(), conditions, 1), 1, length))
}

/// Runs the network until it is idle, and returns the reason for each link that closed.
fn reasons(network: &mut Network) -> Vec<String> {
    let inputs = std::iter::from_fn(|| network.poll(Duration::MAX));
    let reason =
        |(_, input)| if let Input::Closed(_, reason) = input { Some(reason) } else { None };
    inputs.filter_map(reason).collect()
}

#[test]
fn a_blob_fills_a_link_and_keeps_its_queue_short() {
    for run in transfers("rate=20000,loss=1,delay=25", 3_000_000) {
        assert!(run.took_ms < 2000 && run.p50_delay_ms < 30 && run.p99_delay_ms < 70, "{run:?}");
    }
}

#[test]
fn loss_and_jitter_are_not_taken_for_congestion() {
    for run in transfers("rate=20000,loss=20,delay=75,jitter=20", 3_000_000) {
        assert!(run.took_ms < 4000 && run.p50_delay_ms < 100, "{run:?}");
    }
}

#[test]
fn a_slow_link_is_not_flooded() {
    for run in transfers("rate=256,delay=40", 300_000) {
        assert!(run.took_ms < 11_500 && run.p50_delay_ms < 100 && run.lost_percent < 8, "{run:?}");
    }
}

#[test]
fn blobs_to_many_clients_share_the_hosts_link() {
    let [host, client] = ["rate=20000", "loss=1,delay=25"].map(|text| text.parse().unwrap());
    let run = transfer(star(1, host, client, 8), 8, 1_000_000);
    assert!(run.took_ms < 4200 && run.p50_delay_ms < 45 && run.lost_percent < 5, "{run:?}");
}

#[test]
fn blobs_of_any_length_cross_any_link_that_carries_something() {
    for seed in 0..60 {
        let mut rng = HostRng::from_seed(seed);
        let conditions = Conditions::new()
            .loss_percent(rng.below(60))
            .duplicate_percent(rng.below(50))
            .delay_ms(rng.below(500))
            .jitter_ms(rng.below(200))
            .bytes_per_second(10_000 << rng.below(10))
            .mtu(1157);
        let length = (SEGMENT_BYTES * rng.below(60) as usize + rng.below(3) as usize).max(1) - 1;
        transfer(star(seed, Conditions::new(), conditions, 1), 1, length);
    }
}

#[test]
fn parity_recovers_a_loss_with_no_report_from_the_receiver() {
    let (length, now) = (3 * SEGMENT_BYTES + 5, Duration::ZERO);
    for lost in 0..4 {
        let [mut sender, mut receiver] = [LinkId::Incoming(0), LinkId::Outgoing(0)].map(Flow::new);
        sender.push(now, content(length)).unwrap();
        let mut pieces: Vec<_> =
            (0..5).flat_map(|turn| sender.poll(TURN * turn)).flatten().collect();
        pieces.remove(lost);
        let last = pieces.iter().filter_map(|piece| receiver.handle(now, piece)).last();
        assert!(matches!(last, Some(Input::Blob(_, bytes)) if bytes == content(length)));
    }
}

#[test]
fn a_blob_that_cannot_pass_closes_its_link() {
    let mut network = star(1, Conditions::new(), Conditions::new().mtu(1000), 1);
    send(&mut network, 0, 5000);
    assert_eq!(reasons(&mut network), ["a blob made no progress for 30 s"; 2]);

    let mut network = star(1, Conditions::new(), Conditions::new(), 1);
    (0..=MAX_WAITING_BLOBS).for_each(|_| send(&mut network, 0, 5000));
    assert_eq!(reasons(&mut network), ["too many blobs are waiting"; 2]);
}

#[test]
fn a_receiver_takes_nothing_past_its_window_or_the_limit() {
    let takes = |blob_bytes: usize, segment| {
        let (mark, bytes, members) = (Mark::default(), &[0; SEGMENT_BYTES], vec![segment]);
        let piece = Piece { mark, blob: 0, blob_bytes: blob_bytes as u32, members, bytes };
        Flow::new(LinkId::Outgoing(0)).handle(START, &piece.encode()).is_some()
    };
    assert!(takes(MAX_STATE_BYTES, WINDOW - 1));
    assert!(!takes(MAX_STATE_BYTES, WINDOW) && !takes(MAX_STATE_BYTES + 1, 0));
}

#[test]
fn packets_decode_to_what_was_encoded_and_not_when_cut_short() {
    for seed in 0..200 {
        let mut rng = HostRng::from_seed(seed);
        let mut number = || u64::from(rng.next_u32()) << rng.below(32);
        let mark = Mark { sequence: number(), sent_at: Duration::from_micros(number()) };
        let transit = Transit { least_us: -(number() as i64), most_us: number() as i64 };
        let arrived_at = Duration::from_micros(number());
        let timing = Timing { newest: mark, arrived: number(), arrived_at, transit };
        let (blob, bytes) = (rng.next_u32(), &content(SEGMENT_BYTES));

        let members = (0..=rng.below(8)).map(|_| rng.below(900)).collect();
        let piece = Piece { mark, blob, blob_bytes: 1_000_000, members, bytes };
        let packet = piece.encode();
        assert_eq!(Piece::decode(&packet), Some(piece));
        assert_eq!(Piece::decode(&packet[..rng.below(packet.len() as u32) as usize]), None);

        let held = &bytes[..rng.below(WINDOW / 8 + 1) as usize];
        let report = Report { timing, blob, next: rng.next_u32(), held };
        let packet = report.encode();
        assert_eq!(Report::decode(&packet[..packet.len() - held.len() - 1]), None);
        assert_eq!(Report::decode(&packet), Some(report));
    }
}
