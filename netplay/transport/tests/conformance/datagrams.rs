//! Datagrams pass both ways, whatever else the path does.

use std::time::{Duration, Instant};

use phalanx_engine::HostRng;
use phalanx_transport::{Address, Conditions, Input, LinkId, MAX_DATAGRAM_BYTES, Output};

use crate::setup::*;

in_each_way! {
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

fn the_largest_datagram_fits_a_small_path_and_a_larger_one_is_lost(way: Way) {
    let (_relay, mut host, mut client) = relayed(way, "mtu=1200");
    client.send(Output::Datagram(CALL, content(MAX_DATAGRAM_BYTES + 1)));
    for length in [1, MAX_DATAGRAM_BYTES] {
        exchange(&mut host, &mut client, &content(length));
    }
}

fn an_idle_link_carries_keep_alives(way: Way) {
    let (mut host, mut client) = linked(way);
    for end in [&mut host, &mut client] {
        end.until(|input| matches!(input, Input::Datagram(_, got) if got.is_empty()).then_some(()));
    }
}

fn a_link_follows_a_caller_whose_port_changes(way: Way) {
    let mut host = End::new(way, Place::Home);
    let (relay, detour) = relay(&host, Conditions::new().delay_ms(5));
    let mut client = End::new(way, Place::Lost);
    client.call(CALL, &[detour]);
    let mut address = host.connected().1.address;
    client.connected();
    for _ in 0..2 {
        client.hears(CALL);
        relay.change_port();
        // An invited peer is called by the same invite wherever it is, so iroh need not say.
        if matches!(address, Address::Udp(_)) {
            let Input::Moved(TAKEN, new) = host.next() else { panic!("the link moves") };
            assert_ne!(std::mem::replace(&mut address, new), address);
        }
        exchange(&mut host, &mut client, b"still here");
    }
}

fn an_impaired_socket_delays_both_directions(way: Way) {
    let slow = way.socket(Place::Away).impaired(Conditions::new().delay_ms(50));
    let (mut host, mut client) = link_to(End::new(way, Place::Home), End::on(slow, way));
    let started = Instant::now();
    exchange(&mut host, &mut client, b"there and back");
    assert!(started.elapsed() >= Duration::from_millis(100));
}

fn junk_at_the_port_disturbs_nothing(way: Way) {
    let (mut host, mut client) = link_to(End::new(way, Place::Away), End::new(way, Place::Away));
    let (stranger, (socket, address)) = (End::new(way, Place::Lost), deaf());
    // Damaged copies of a real packet get further than noise does.
    let (mut model, mut rng) = (vec![0; 2048], HostRng::from_seed(1));
    client.call(LinkId::Outgoing(8), &[stranger.by(address)]);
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
        for target in [host.socket(), client.socket()] {
            socket.send_to(&junk, target).unwrap();
        }
        if round % 10 == 0 {
            exchange(&mut host, &mut client, b"ping");
        }
    }
}
