//! Tests of the state that the called end keeps for handshakes that never finish.

use std::net::SocketAddr;
use std::time::Duration;

use super::Quic;
use super::handshake::MAX_UNOPENED;
use super::session::SessionState;
use crate::carrier::{Carrier, Outbox};
use crate::udp::Packet;
use crate::{Address, Input, LinkId};

fn address(port: u16) -> SocketAddr {
    ([192, 0, 2, 1], port).into()
}

/// Delivers all of the packets in `from` to `to`, and collects its answers in `out`.
fn pass(now: Duration, from: &mut Outbox, to: &mut Quic, out: &mut Outbox) {
    for Packet { route, bytes } in from.packets.drain(..) {
        let source = address(3 - route.remote.port());
        to.handle(now, Packet { route: source.into(), bytes }, out);
    }
    to.poll(now, out);
}

#[test]
fn a_call_that_ends_releases_its_other_handshakes() {
    let [mut host, mut client] = [1, 2].map(|port| Quic::new(port).unwrap());
    let [mut down, mut up] = [(); 2].map(|()| Outbox::default());
    let now = Duration::ZERO;
    client.call(now, LinkId::Outgoing(0), &vec![Address::Udp(address(1)); 5]);
    client.poll(now, &mut up);
    pass(now, &mut up, &mut host, &mut down);
    assert_eq!(host.sessions.len(), 5);
    pass(now, &mut down, &mut client, &mut up);
    pass(now, &mut up, &mut host, &mut down);
    assert_eq!(host.links.len(), 1);
    assert!(host.handles(|session| matches!(session.state, SessionState::Answering(_))).is_empty());
}

#[test]
fn handshakes_that_never_finish_do_not_keep_a_caller_out() {
    let [mut host, mut idler, mut client] = [1, 2, 2].map(|port| Quic::new(port).unwrap());
    let [mut down, mut up] = [(); 2].map(|()| Outbox::default());
    let now = Duration::ZERO;
    idler.call(now, LinkId::Outgoing(0), &vec![Address::Udp(address(1)); MAX_UNOPENED + 10]);
    idler.poll(now, &mut up);
    pass(now, &mut up, &mut host, &mut down);
    // The idle caller answers the requests to prove its address, and nothing else.
    down.packets.retain(|packet| packet.bytes[0] & 0xb0 == 0xb0);
    pass(now, &mut down, &mut idler, &mut up);
    pass(now, &mut up, &mut host, &mut Outbox::default());
    assert_eq!(host.sessions.len(), MAX_UNOPENED);

    let now = Duration::from_millis(1);
    client.call(now, LinkId::Outgoing(0), &[Address::Udp(address(1))]);
    for _ in 0..3 {
        pass(now, &mut down, &mut client, &mut up);
        pass(now, &mut up, &mut host, &mut down);
    }
    assert!(matches!(down.inputs[..], [Input::Connected(..)]));
}
