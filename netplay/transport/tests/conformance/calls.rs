//! One call opens one link.

use std::collections::BTreeSet;

use phalanx_transport::{Conditions, Input, LinkId, Output, Socket};

use crate::setup::*;

in_each_way! {
    each_end_can_call_the_other_and_each_link_has_its_own_binding,
    a_call_may_start_before_its_host,
    the_first_of_several_addresses_to_answer_is_the_only_link,
    a_call_that_is_given_up_opens_nothing,
    many_callers_get_in_at_once_over_a_bad_link,
}

fn each_end_can_call_the_other_and_each_link_has_its_own_binding(way: Way) {
    let (mut ada, mut bob) = (End::new(way, Place::Home), End::new(way, Place::Away));
    let connect = |caller: &mut End, called: &mut End| {
        caller.call(CALL, std::slice::from_ref(&called.address));
        let ((near_link, near), (far_link, far)) = (caller.connected(), called.connected());
        assert_eq!((near_link, far_link, near.binding), (CALL, TAKEN, far.binding));
        assert_eq!(near.address.to_string(), called.address.to_string());
        assert_eq!(far.address.to_string(), caller.address.to_string());
        assert_eq!([near.own_port, far.own_port], [caller.port.port(), called.port.port()]);
        near.binding
    };
    assert_ne!(connect(&mut bob, &mut ada), connect(&mut ada, &mut bob));
}

fn a_call_may_start_before_its_host(way: Way) {
    let ((placeholder, port), mut client) = (deaf(), End::new(way, Place::Away));
    let start = || match way {
        Way::Udp(_) => Socket::listen(&port.to_string()).unwrap(),
        #[cfg(feature = "test-invites")]
        Way::Invite => crate::invites::socket(Place::Home, Some("early")),
    };
    let address = match way {
        Way::Udp(_) => phalanx_transport::Address::Udp(port),
        #[cfg(feature = "test-invites")]
        Way::Invite => End::on(start(), way).by(port),
    };
    client.call(CALL, &[address]);
    placeholder.recv(&mut [0; 2048]).expect("the client calls");
    drop(placeholder);
    let mut host = End::on(start(), way);
    assert_eq!(client.connected().1.binding, host.connected().1.binding);
}

fn the_first_of_several_addresses_to_answer_is_the_only_link(way: Way) {
    let (mut host, mut client) = (End::new(way, Place::Home), End::new(way, Place::Away));
    let ((_relay, detour), (_socket, silent)) =
        (relay(&host, Conditions::new().delay_ms(5)), deaf());
    client.call(CALL, &[host.by(silent), detour, host.address.clone()]);
    assert_eq!(client.connected().1.binding, host.connected().1.binding);
    client.hears(CALL);
    client.send(Output::Datagram(CALL, vec![1]));
    assert!(matches!(host.next(), Input::Datagram(TAKEN, _)));
}

fn a_call_that_is_given_up_opens_nothing(way: Way) {
    let (mut host, mut client) = (End::new(way, Place::Home), End::new(way, Place::Lost));
    let ((relay, address), (witness, silent)) = (relay(&host, Conditions::new().cut()), deaf());
    client.call(LinkId::Outgoing(1), std::slice::from_ref(&address));
    client.send(Output::Close(LinkId::Outgoing(1), "never mind".into()));
    // Outputs take effect in order, so the first call has ended once the second is heard.
    client.call(CALL, &[host.by(silent), address]);
    witness.recv(&mut [0; 2048]).unwrap();
    relay.set(Conditions::new());
    assert_eq!((client.connected().0, host.connected().0), (CALL, TAKEN));
    client.hears(CALL);
    client.send(Output::Datagram(CALL, vec![1]));
    assert!(matches!(host.next(), Input::Datagram(TAKEN, _)));
}

fn many_callers_get_in_at_once_over_a_bad_link(way: Way) {
    let mut host = End::new(way, Place::Home);
    let (_relay, address) =
        relay(&host, "loss=10,duplicate=10,delay=10,jitter=10".parse().unwrap());
    let mut clients: Vec<_> = (0..64).map(|_| End::new(way, Place::Lost)).collect();
    clients.iter_mut().for_each(|client| client.call(CALL, std::slice::from_ref(&address)));
    let near: BTreeSet<_> = clients.iter_mut().map(|end| end.connected().1.binding).collect();
    let far: BTreeSet<_> = (0..64).map(|_| host.connected().1.binding).collect();
    assert!(near.len() == 64 && near == far);
    // Each waits a moment to say goodbye.
    std::thread::scope(|scope| clients.into_iter().for_each(|end| drop(scope.spawn(|| drop(end)))));
}
