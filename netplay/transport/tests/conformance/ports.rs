//! What holds only of calls to a UDP port.

use std::net::{Ipv6Addr, UdpSocket};

use phalanx_transport::{Address, Kind, NetError, Socket};

use crate::setup::*;

on_each_kind! {
    a_caller_on_loopback_reaches_either_family,
    a_caller_is_told_that_the_host_uses_the_other_transport,
}

fn a_caller_on_loopback_reaches_either_family(way: Way) {
    if UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_err() {
        return;
    }
    let (host, (_socket, silent)) = (End::on(Socket::listen("[::1]:0").unwrap(), way), deaf());
    let addresses = [silent, host.port].map(Address::Udp);
    let mut client = End::on(Socket::toward(&addresses).unwrap(), way);
    client.call(CALL, &addresses);
    assert_eq!(client.connected().1.address, host.address);
}

fn a_caller_is_told_that_the_host_uses_the_other_transport(way: Way) {
    let other = if way == Kind::Quic.into() { Kind::Laminar } else { Kind::Quic };
    let (host, mut client) = (End::new(other.into(), Place::Home), End::new(way, Place::Away));
    client.call(CALL, std::slice::from_ref(&host.address));
    assert_eq!(client.closed(), format!("the host uses --transport {other}"));
}

#[test]
fn a_socket_toward_loopback_is_on_loopback() {
    assert!(Socket::toward(&[Address::Udp(deaf().1)]).unwrap().local_addr().ip().is_loopback());
}

#[test]
fn a_port_in_use_is_an_error_at_once() {
    let (_socket, address) = deaf();
    let second = Socket::listen(&address.to_string());
    assert!(matches!(second, Err(NetError::PortInUse(taken)) if taken == address));
}
