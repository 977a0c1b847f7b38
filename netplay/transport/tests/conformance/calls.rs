//! One call opens one link.

use std::collections::BTreeSet;
use std::net::{Ipv6Addr, UdpSocket};

use phalanx_transport::{Address, Conditions, Input, Kind, LinkId, NetError, Output, Socket};

use crate::setup::*;

on_each_kind! {
    each_end_can_call_the_other_and_each_link_has_its_own_binding,
    a_call_may_start_before_its_host,
    the_first_of_several_addresses_to_answer_is_the_only_link,
    a_caller_on_loopback_reaches_either_family,
    a_call_that_is_given_up_opens_nothing,
    a_caller_is_told_that_the_host_uses_the_other_transport,
    many_callers_get_in_at_once_over_a_bad_link,
}

fn each_end_can_call_the_other_and_each_link_has_its_own_binding(kind: Kind) {
    let mut ada = End::new(kind);
    let mut bob = End::on(Socket::toward(&[Address::Udp(ada.address)]).unwrap(), kind);
    assert!(bob.address.ip().is_loopback());
    let connect = |caller: &mut End, called: &mut End| {
        caller.call(CALL, &[called.address]);
        let ((near_link, near), (far_link, far)) = (caller.connected(), called.connected());
        assert_eq!((near_link, far_link, near.binding), (CALL, TAKEN, far.binding));
        assert_eq!([near.address, far.address], [called.address, caller.address].map(Address::Udp));
        assert_eq!([near.own_port, far.own_port], [caller.address.port(), called.address.port()]);
        near.binding
    };
    assert_ne!(connect(&mut bob, &mut ada), connect(&mut ada, &mut bob));
}

fn a_call_may_start_before_its_host(kind: Kind) {
    let ((placeholder, address), mut client) = (deaf(), End::new(kind));
    client.call(CALL, &[address]);
    placeholder.recv(&mut [0; 2048]).expect("the client calls");
    drop(placeholder);
    let mut host = End::on(Socket::listen(&address.to_string()).unwrap(), kind);
    assert_eq!(client.connected().1.binding, host.connected().1.binding);
}

fn the_first_of_several_addresses_to_answer_is_the_only_link(kind: Kind) {
    let (mut host, mut client, (_socket, silent)) = (End::new(kind), End::new(kind), deaf());
    let detour = relay(host.address, Conditions::new().delay_ms(5));
    client.call(CALL, &[silent, detour.local_addr(), host.address]);
    assert_eq!(client.connected().1.binding, host.connected().1.binding);
    client.hears(CALL);
    client.send(Output::Datagram(CALL, vec![1]));
    assert!(matches!(host.next(), Input::Datagram(TAKEN, _)));
}

fn a_caller_on_loopback_reaches_either_family(kind: Kind) {
    if UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_err() {
        return;
    }
    let (host, (_socket, silent)) = (End::on(Socket::listen("[::1]:0").unwrap(), kind), deaf());
    let addresses = [silent, host.address];
    let mut client = End::on(Socket::toward(&addresses.map(Address::Udp)).unwrap(), kind);
    client.call(CALL, &addresses);
    assert_eq!(client.connected().1.address, Address::Udp(host.address));
}

fn a_call_that_is_given_up_opens_nothing(kind: Kind) {
    let (mut host, mut client) = (End::new(kind), End::new(kind));
    let (relay, (witness, silent)) = (relay(host.address, Conditions::new().cut()), deaf());
    client.call(LinkId::Outgoing(1), &[relay.local_addr()]);
    client.send(Output::Close(LinkId::Outgoing(1), "never mind".into()));
    // Outputs take effect in order, so the first call has ended once the second is heard.
    client.call(CALL, &[silent, relay.local_addr()]);
    witness.recv(&mut [0; 2048]).unwrap();
    relay.set(Conditions::new());
    assert_eq!((client.connected().0, host.connected().0), (CALL, TAKEN));
    client.hears(CALL);
    client.send(Output::Datagram(CALL, vec![1]));
    assert!(matches!(host.next(), Input::Datagram(TAKEN, _)));
}

fn a_caller_is_told_that_the_host_uses_the_other_transport(kind: Kind) {
    let other = if kind == Kind::Quic { Kind::Laminar } else { Kind::Quic };
    let (host, mut client) = (End::new(other), End::new(kind));
    client.call(CALL, &[host.address]);
    assert_eq!(client.closed(), format!("the host uses --transport {other}"));
}

fn many_callers_get_in_at_once_over_a_bad_link(kind: Kind) {
    let mut host = End::new(kind);
    let relay = relay(host.address, "loss=10,duplicate=10,delay=10,jitter=10".parse().unwrap());
    let mut clients: Vec<_> = (0..64).map(|_| End::new(kind)).collect();
    clients.iter_mut().for_each(|client| client.call(CALL, &[relay.local_addr()]));
    let near: BTreeSet<_> = clients.iter_mut().map(|end| end.connected().1.binding).collect();
    let far: BTreeSet<_> = (0..64).map(|_| host.connected().1.binding).collect();
    assert!(near.len() == 64 && near == far);
    // Each waits a moment to say goodbye.
    std::thread::scope(|scope| clients.into_iter().for_each(|end| drop(scope.spawn(|| drop(end)))));
}

#[test]
fn a_port_in_use_is_an_error_at_once() {
    let (_socket, address) = deaf();
    let second = Socket::listen(&address.to_string());
    assert!(matches!(second, Err(NetError::PortInUse(taken)) if taken == address));
}
