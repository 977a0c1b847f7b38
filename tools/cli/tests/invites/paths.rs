//! A match goes directly where the routers allow it, and through the relay where they do not.

use crate::internet::{Internet, Nat};
use crate::process::{Process, summary};
use crate::timed;

const DIRECT: &str = "the link is direct, to 198.51.100.10:";
const RELAYED: &str = "the link goes through the relay";

/// Ends the match, and returns what the guest has said. Both must have played the same one.
fn end_in_agreement(mut host: Process, guest: Process) -> String {
    host.type_in("/end");
    let [host, guest] = [host, guest].map(|peer| peer.finish().assert_status(0));
    assert_eq!(summary(&host.json()), summary(&guest.json()));
    assert_eq!([&guest.json()["repairs"], &guest.json()["migrations"]], [0, 0]);
    guest.stderr
}

#[test]
fn two_homes_with_steady_ports_play_directly_and_need_the_relay_no_more() {
    let mut internet = Internet::new(&[Nat::Steady, Nat::Steady]);
    let (mut host, code) = timed("host, to its code", || internet.host("--wait 1"));
    // As a shell passes it on when it was pasted with spaces.
    let mut guest =
        internet.join(1, &format!("invite {}", code[7..].replace('-', " ").to_uppercase()), "");
    timed("join, to playing directly", || ["from step", DIRECT].map(|it| guest.wait_to_hear(it)));
    internet.stop_relay();
    let relayed = internet.bytes(1, "relayed");
    guest.wait_for_step(100);
    host.wait_to_hear("the relay is not answering");
    let said = end_in_agreement(host, guest);
    assert!(!said.contains("the host is not answering"), "{said}");
    assert!(internet.bytes(1, "direct") > 10_000 + internet.bytes(1, "relayed") - relayed);
    assert_eq!([0, 1].map(|home| internet.bytes(home, "astray")), [0, 0]);
}

#[test]
fn two_homes_with_random_ports_play_through_the_relay() {
    let internet = Internet::new(&[Nat::Random, Nat::Random]);
    let (host, code) = internet.host("--wait 1");
    let mut guest = internet.join(1, &code, "--net loss=10,delay=20");
    timed("join, to playing through the relay", || guest.wait_to_hear("from step"));
    guest.wait_for_step(100);
    let said = end_in_agreement(host, guest);
    assert!(said.contains(RELAYED) && !said.contains("direct"), "{said}");
    assert_eq!([0, 1].map(|home| internet.bytes(home, "direct")), [0, 0]);
    assert!(internet.bytes(1, "relayed") > 20_000);
    assert_eq!([0, 1].map(|home| internet.bytes(home, "astray")), [0, 0]);
}

#[test]
fn a_direct_path_that_dies_gives_way_to_the_relay() {
    let internet = Internet::new(&[Nat::Steady, Nat::Steady]);
    let (host, code) = internet.host("--wait 1");
    let mut guest = internet.join(1, &code, "");
    guest.wait_to_hear(DIRECT);
    guest.wait_for_step(20);
    internet.block(1, Some("ip protocol udp"));
    let direct = internet.bytes(1, "direct");
    timed("a dead direct path, to the relay", || {
        guest.wait_for(|it| it.log("stderr").split_once(DIRECT)?.1.find(RELAYED))
    });
    guest.wait_for_step(160);
    end_in_agreement(host, guest);
    assert_eq!(internet.bytes(1, "direct"), direct);
}

#[test]
fn a_host_with_an_invite_takes_players_at_its_port_too_and_guards_both_ways_in() {
    let internet = Internet::new(&[Nat::Random, Nat::Random]);
    let (mut host, code) = internet.host("--password sesame");
    let mut near = internet.join(0, "localhost", "--name near --password sesame");
    let guess = internet.join(1, &code, "--password barley").finish();
    guess.assert_error(1, &["the password is wrong"]);
    let mut far = internet.join(1, &code, "--name far --password sesame");
    [&mut near, &mut far].into_iter().for_each(|peer| peer.wait_for_step(20));

    host.type_in("/ban far");
    far.finish().assert_error(1, &["banned"]);
    let again = internet.join(1, &code, "--name other --password sesame").finish();
    again.assert_error(1, &["you are banned"]);
    assert!(!end_in_agreement(host, near).contains("the link"));
}

#[test]
fn nothing_leaves_the_home_unless_an_invite_is_asked_for() {
    let internet = Internet::new(&[Nat::Steady]);
    let mut host = internet.start(0, "host duel.toml --wait 1 --steps 30");
    host.address();
    for peer in [internet.join(0, "localhost", ""), host] {
        peer.finish().assert_status(0);
    }
    assert_eq!(internet.bytes(0, "out"), 0);
    internet.host("");
    assert!(internet.bytes(0, "out") > 0);
}
