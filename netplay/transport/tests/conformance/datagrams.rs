//! Datagrams pass both ways, whatever else the path does.

use std::time::{Duration, Instant};

use phalanx_engine::HostRng;
use phalanx_transport::{Conditions, Input, Kind, LinkId, MAX_DATAGRAM_BYTES, Output, Socket};

use crate::setup::*;

on_each_kind! {
    the_largest_datagram_fits_a_small_path_and_a_larger_one_is_lost,
    an_idle_link_carries_keep_alives,
    a_link_follows_a_caller_whose_port_changes,
    an_impaired_socket_delays_both_directions,
    junk_at_the_port_disturbs_nothing,
}

/// Sends a datagram each way. It must be the next news at the other end.
fn exchange(host: &mut End, client: &mut End, datagram: &[u8]) {
    client.send(Output::Datagram(CALL, datagram.to_vec()));
    assert!(matches!(host.next(), Input::Datagram(TAKEN, got) if got == datagram));
    host.send(Output::Datagram(TAKEN, datagram.to_vec()));
    assert!(matches!(client.next(), Input::Datagram(CALL, got) if got == datagram));
}

fn the_largest_datagram_fits_a_small_path_and_a_larger_one_is_lost(kind: Kind) {
    let (_relay, mut host, mut client) = relayed(kind, "mtu=1200");
    client.send(Output::Datagram(CALL, content(MAX_DATAGRAM_BYTES + 1)));
    for length in [1, MAX_DATAGRAM_BYTES] {
        exchange(&mut host, &mut client, &content(length));
    }
}

fn an_idle_link_carries_keep_alives(kind: Kind) {
    let (mut host, mut client) = linked(kind);
    for end in [&mut host, &mut client] {
        end.until(|input| matches!(input, Input::Datagram(_, got) if got.is_empty()).then_some(()));
    }
}

fn a_link_follows_a_caller_whose_port_changes(kind: Kind) {
    let mut host = End::new(kind);
    let (relay, mut client) = (relay(host.address, Conditions::new().delay_ms(5)), End::new(kind));
    client.call(CALL, &[relay.local_addr()]);
    let mut address = host.connected().1.address;
    client.connected();
    for _ in 0..2 {
        client.hears(CALL);
        relay.change_port();
        let Input::Moved(TAKEN, new) = host.next() else { panic!("the link moves") };
        assert_ne!(std::mem::replace(&mut address, new), address);
        exchange(&mut host, &mut client, b"still here");
    }
}

fn an_impaired_socket_delays_both_directions(kind: Kind) {
    let slow = Socket::listen("127.0.0.1:0").unwrap().impaired(Conditions::new().delay_ms(50));
    let host = End::new(kind);
    let address = host.address;
    let (mut host, mut client) = link(host, End::on(slow, kind), address);
    let started = Instant::now();
    exchange(&mut host, &mut client, b"there and back");
    assert!(started.elapsed() >= Duration::from_millis(100));
}

fn junk_at_the_port_disturbs_nothing(kind: Kind) {
    let ((mut host, mut client), (socket, address)) = (linked(kind), deaf());
    // Damaged copies of a real packet get further than noise does.
    let (mut model, mut rng) = (vec![0; 2048], HostRng::from_seed(1));
    client.call(LinkId::Outgoing(8), &[address]);
    let length = socket.recv(&mut model).unwrap();
    client.send(Output::Close(LinkId::Outgoing(8), String::new()));
    for round in 0..400 {
        let mut junk = model[..length].to_vec();
        for _ in 0..1 << rng.below(10) {
            junk[rng.below(length as u32) as usize] = rng.next_u32() as u8;
        }
        if rng.chance(1, 2) {
            junk.resize(rng.below(3000) as usize, 0);
        }
        for target in [host.address, client.address] {
            socket.send_to(&junk, target).unwrap();
        }
        if round % 10 == 0 {
            exchange(&mut host, &mut client, b"ping");
        }
    }
}
