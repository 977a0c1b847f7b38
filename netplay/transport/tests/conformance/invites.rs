//! What holds only of calls by invite, and the relays that all tests of those share.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::LazyLock;

use iroh_relay::server::{RelayConfig, Server, ServerConfig};
use phalanx_transport::{
    Address, Input, InviteOptions, Kind, LinkId, NetError, Output, RelayUrl, Socket,
};

use crate::setup::*;

static RELAYS: LazyLock<[RelayUrl; 2]> = LazyLock::new(|| [start_relay(), start_relay()]);

/// It runs until the process ends.
fn start_relay() -> RelayUrl {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let mut config = ServerConfig::default();
    config.relay = Some(RelayConfig::new((Ipv4Addr::LOCALHOST, 0)));
    let mut server = runtime.block_on(Server::spawn(config)).unwrap();
    let url = format!("http://{}", server.http_addr().unwrap());
    std::thread::spawn(move || drop(runtime.block_on(server.join())));
    url.parse().unwrap()
}

fn options(relay: RelayUrl, secret: Option<&str>) -> InviteOptions {
    let mut options = InviteOptions::default();
    (options.relay, options.secret) = (Some(relay), secret.map(Vec::from));
    options
}

pub(crate) fn socket(place: Place, secret: Option<&str>) -> Socket {
    let address = if place == Place::Home { "[::1]:0" } else { "127.0.0.1:0" };
    let relay = RELAYS[usize::from(place == Place::Lost)].clone();
    Socket::listen(address).unwrap().with_invites(&options(relay, secret)).unwrap()
}

/// All that a friend is told.
fn code(end: &End) -> Address {
    Address::Invited(end.address.to_string().parse().unwrap(), None)
}

#[test]
fn a_link_goes_direct_where_it_can() {
    let [mut host, mut client] = [Place::Away; 2].map(|place| End::new(Way::Invite, place));
    client.call(CALL, &[code(&host)]);
    let expected = [client.address.clone(), host.address.clone()];
    for (end, other) in [&mut host, &mut client].into_iter().zip(expected) {
        end.until(|input| match input {
            Input::Connected(_, contact) => (contact.address == other).then_some(()),
            Input::Moved(_, address) => (*address == other).then_some(()),
            _ => None,
        });
    }
}

#[test]
fn a_link_stays_on_the_relay_where_it_cannot() {
    let [mut host, mut client] = [Place::Home, Place::Away].map(|it| End::new(Way::Invite, it));
    client.call(CALL, &[code(&host)]);
    assert_eq!(host.connected().1.address, code(&client));
    for _ in 0..5 {
        assert!(matches!(host.until(|input| Some(input.clone())), Input::Datagram(TAKEN, _)));
    }
}

#[test]
fn a_host_takes_callers_at_its_port_and_by_invite_and_tells_them_apart() {
    let mut host = End::new(Way::Invite, Place::Away);
    let ways = [Way::Invite, Kind::Quic.into(), Way::Invite, Kind::Quic.into()];
    let mut clients = ways.map(|way| End::new(way, Place::Away));
    for (number, client) in (0..).zip(&mut clients) {
        client.call(CALL, &[if number % 2 == 0 { code(&host) } else { Address::Udp(host.port) }]);
        assert_eq!(host.connected().0, LinkId::Incoming(number));
        client.connected();
    }
    for (number, client) in (0..).zip(&mut clients) {
        host.send(Output::Datagram(LinkId::Incoming(number.into()), vec![number]));
        assert!(matches!(client.next(), Input::Datagram(CALL, got) if got == [number]));
    }
}

#[test]
fn a_call_to_an_invite_and_a_port_is_one_link_whichever_answers() {
    let (mut host, (_socket, silent)) = (End::new(Way::Invite, Place::Away), deaf());
    let absent = code(&End::new(Way::Invite, Place::Away));
    for (way, invite, port) in [
        (Way::Invite, code(&host), silent),
        (Way::Invite, absent, host.port),
        (Kind::Quic.into(), code(&host), host.port),
    ] {
        let mut client = End::new(way, Place::Away);
        client.call(CALL, &[invite, Address::Udp(port)]);
        let ((_, near), (link, far)) = (client.connected(), host.connected());
        assert_eq!(near.binding, far.binding);
        assert_eq!(near.address == Address::Udp(host.port), port == host.port);
        drop(client);
        assert!(matches!(host.next(), Input::Closed(closed, _) if closed == link));
    }
}

#[test]
fn only_the_same_secret_gives_the_same_code() {
    let code = |secret| socket(Place::Away, secret).invited_addr().unwrap().to_string();
    assert_eq!(code(Some("one")), code(Some("one")));
    assert_ne!(code(Some("one")), code(Some("two")));
    assert_ne!(code(None), code(None));
}

#[test]
fn a_relay_that_refuses_or_says_nothing_is_named_with_the_cause() {
    let [closed, mute] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let ports = [&closed, &mute].map(|listener| listener.local_addr().unwrap());
    drop(closed);
    for (port, cause) in ports.into_iter().zip(["refused", "did not answer in 8s"]) {
        let options = options(format!("http://{port}").parse().unwrap(), None);
        let started = Socket::listen("127.0.0.1:0").unwrap().with_invites(&options);
        let Err(error @ NetError::NoRelay { .. }) = started else { panic!("it has no relay") };
        let said = error.to_string();
        assert!(
            said.contains(&format!("the relay http://{port}")) && said.contains(cause),
            "{said}"
        );
    }
}
