//! Tests of how the link layer treats unknown senders.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use phalanx_engine::HostRng;

use super::{Body, Framing, Key, Laminar, Message, packet};
use crate::Input;
use crate::carrier::{Carrier, MAX_INCOMING_LINKS, Outbox};
use crate::udp::Packet;

fn address(port: u16) -> SocketAddr {
    ([192, 0, 2, 1], port).into()
}

/// Gives a host one message from a caller at this port, and returns the host's output. It checks
/// that the reply is no larger than the message.
fn say(host: &mut Laminar, seconds: u64, port: u16, token: u64, body: Body<'_>) -> Outbox {
    let key = Key { token, is_caller: true };
    let (packet, mut out) =
        (packet(&mut Framing::new(), address(port).into(), key, body), Outbox::default());
    let size = packet.bytes.len();
    host.handle(Duration::from_secs(seconds), packet, &mut out);
    assert!(out.packets.iter().map(|packet| packet.bytes.len()).sum::<usize>() <= size);
    out
}

fn cookie_in(out: &Outbox) -> Option<[u8; 16]> {
    let payload = Framing::new().unwrap(&out.packets.first()?.bytes)?;
    match Message::decode(&payload)?.body {
        Body::Challenge(cookie) => Some(cookie),
        _ => None,
    }
}

fn join(host: &mut Laminar, port: u16, token: u64) -> bool {
    let cookie = cookie_in(&say(host, 0, port, token, Body::Call));
    cookie.is_some_and(|cookie| !say(host, 0, port, token, Body::Join(cookie)).inputs.is_empty())
}

#[test]
fn a_cookie_is_good_only_for_its_address_token_and_time() {
    let mut host = Laminar::new(1);
    let cookie = cookie_in(&say(&mut host, 0, 5, 77, Body::Call)).unwrap();
    for (seconds, port, token) in [(0, 6, 77), (0, 5, 78), (20, 5, 77)] {
        assert!(say(&mut host, seconds, port, token, Body::Join(cookie)).packets.is_empty());
    }
    assert!(host.links.is_empty() && host.closing.is_empty() && host.calls.is_empty());
    let joined = say(&mut host, 19, 5, 77, Body::Join(cookie));
    assert!(matches!(joined.inputs[..], [Input::Connected(..)]));
    assert!(say(&mut host, 19, 5, 77, Body::Join(cookie)).inputs.is_empty());
}

#[test]
fn a_link_moves_only_to_an_address_that_answers() {
    let mut host = Laminar::new(1);
    assert!(join(&mut host, 5, 77));
    let cookie = cookie_in(&say(&mut host, 1, 6, 77, Body::Frame(&[0; 16]))).unwrap();
    assert!(host.links.values().all(|link| link.route.remote == address(5)));
    assert!(matches!(say(&mut host, 1, 6, 77, Body::Join(cookie)).inputs[..], [Input::Moved(..)]));
}

#[test]
fn callers_past_the_limit_go_unanswered_until_a_link_closes() {
    let mut host = Laminar::new(1);
    assert!((0..MAX_INCOMING_LINKS as u64).all(|token| join(&mut host, 5, token)));
    assert!(!join(&mut host, 5, 9999));
    say(&mut host, 0, 5, 0, Body::Close(b""));
    assert!(join(&mut host, 5, 9999));
}

#[test]
fn whatever_decodes_encodes_to_the_same_bytes() {
    let (mut rng, mut decoded) = (HostRng::from_seed(1), 0);
    for _ in 0..20_000 {
        let length = *rng.pick(&[0, 8, 9, 10, 24, 25, 26, 1200]).unwrap();
        let payload: Vec<_> = (0..length).map(|_| rng.next_u32() as u8 & 0x8f).collect();
        if let Some(Message { key, body }) = Message::decode(&payload) {
            let senders_key = Key { is_caller: !key.is_caller, ..key };
            assert_eq!(Message { key: senders_key, body }.encode(), payload);
            decoded += 1;
        }
    }
    assert!(decoded > 1000);
}

#[test]
fn laminars_other_kinds_of_packet_are_not_read() {
    let mut framing = Framing::new();
    let sound = framing.wrap(vec![0; 40]);
    assert_eq!((sound.len(), framing.unwrap(&sound)), (45, Some(vec![0; 40])));
    for place in 0..5 {
        let mut other = sound.clone();
        other[place] ^= 1;
        assert_eq!(framing.unwrap(&other), None);
    }
}

#[test]
fn a_stock_laminar_socket_reads_the_packets() {
    let mut stock = laminar::Socket::bind("127.0.0.1:0").unwrap();
    let route = stock.local_addr().unwrap().into();
    let ours = crate::udp::Udp::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let event = (0..60_000).find_map(|_| {
        ours.send(&Packet { route, bytes: Framing::new().wrap(b"hello".to_vec()) });
        std::thread::sleep(Duration::from_millis(1));
        stock.manual_poll(Instant::now());
        stock.recv()
    });
    assert!(matches!(event, Some(laminar::SocketEvent::Packet(got)) if got.payload() == b"hello"));
}
