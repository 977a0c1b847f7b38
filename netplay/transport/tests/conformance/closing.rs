//! The other end learns that a link has closed, and why.

use phalanx_transport::{Input, Output};

use crate::setup::*;

in_each_way! {
    a_reason_follows_the_last_datagram,
    a_long_reason_is_cut_short,
    dropping_a_transport_closes_its_links,
}

fn a_reason_follows_the_last_datagram(way: Way) {
    let (mut host, mut client) = linked(way);
    host.send(Output::Datagram(TAKEN, vec![1]));
    host.send(Output::Close(TAKEN, "the match is full".into()));
    assert!(matches!(client.next(), Input::Datagram(CALL, _)));
    assert!(matches!(client.next(), Input::Closed(CALL, reason) if reason == "the match is full"));
}

fn a_long_reason_is_cut_short(way: Way) {
    let (_relay, mut host, mut client) = relayed(way, "mtu=1200");
    client.send(Output::Close(CALL, "€".repeat(5000)));
    assert_eq!(host.closed(), "€".repeat(333));
}

fn dropping_a_transport_closes_its_links(way: Way) {
    let (_relay, mut host, client) = relayed(way, "delay=5");
    drop(client);
    assert_eq!(host.closed(), "it quit");
}
