//! These tests use only loopback and their own ports, so that they neither query nor find real
//! games.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use super::announcer::bind;
use super::packet::{Answer, is_question, question};
use super::search::{ip_to_call, search_ports};
use super::{Announcer, Listing, Scope};
use crate::{Address, Kind, NetError};

fn listing(name: &str) -> Listing {
    Listing {
        name: name.to_owned(),
        game: "orchard".to_owned(),
        scenario: "duel".to_owned(),
        players: 1,
        seats: 4,
        in_progress: true,
        password: true,
        transport: Kind::Laminar,
        protocol: 7,
    }
}

fn game(port: u16) -> SocketAddr {
    ([127, 0, 0, 1], port).into()
}

#[test]
fn each_host_on_a_machine_is_found_once_with_its_latest_listing() {
    let first = bind(game(1), [0]).unwrap();
    let taken = first.address().port();
    assert!(matches!(bind(game(2), [taken]), Err(NetError::TooManyAnnouncers)));
    let (second, silent) = (bind(game(2), [taken, 0]).unwrap(), bind(game(3), [0]).unwrap());
    assert!(second.address().ip().is_loopback());
    let ports = [&first, &second, &silent].map(|socket| socket.address().port());
    let [ada, bob, _silent] = [(first, 1), (second, 2), (silent, 3)]
        .map(|(socket, port)| Announcer::on(socket, game(port)).unwrap());
    ada.set(listing("old"));
    ada.set(listing("Ada"));
    bob.set(listing("Bob"));

    // A busy machine may need a longer search.
    let search =
        |power: u32| search_ports(Scope::Loopback, Duration::from_millis(60 << power), &ports);
    let found = (0..9).map(|power| search(power).unwrap()).find(|found| found.len() >= 2);
    let expected =
        [(1, "Ada"), (2, "Bob")].map(|(port, name)| (Address::Udp(game(port)), listing(name)));
    assert_eq!(found.unwrap(), expected);
}

#[test]
fn the_largest_answer_is_no_larger_than_the_smallest_question() {
    let long = "x".repeat(1000);
    let listing = Listing { game: long.clone(), scenario: long.clone(), ..listing(&long) };
    let answer = Answer { host: 1, address: "[2001:db8::1]:1".parse().unwrap(), listing };
    assert!(answer.encode().len() <= question().len());
    assert!(is_question(&question()) && !is_question(&question()[..question().len() - 1]));
}

#[test]
fn fields_from_a_later_version_are_skipped_and_text_is_made_safe() {
    let answer = Answer { host: 1, address: game(9), listing: listing("Ada") };
    let later = [answer.encode(), vec![200, 2, 0, 0]].concat();
    assert_eq!(Answer::decode(&later), Some(answer));
    let steering = [&later[..], &[1, 5], b"a\x1b[J\n"].concat();
    assert_eq!(Answer::decode(&steering).unwrap().listing.name, "a[J");
}

#[test]
fn loopback_and_the_lan_are_kept_apart() {
    let [any, loopback, lan] = [[0; 4], [127, 0, 0, 1], [192, 0, 2, 1]].map(IpAddr::from);
    assert_eq!(ip_to_call(Scope::Lan, any, lan), Some(lan));
    assert_eq!(ip_to_call(Scope::Lan, loopback, lan), None);
    assert_eq!(ip_to_call(Scope::Loopback, any, loopback), Some(loopback));
    assert_eq!(ip_to_call(Scope::Loopback, lan, loopback), None);
}
