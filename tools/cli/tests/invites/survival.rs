//! A match of invited players outlives its links, their processes and its host.

use crate::internet::{Internet, Nat, code};
use crate::process::summary;
use crate::timed;

#[test]
fn a_guest_comes_back_after_an_outage_and_after_being_killed() {
    [Nat::Steady, Nat::Random].into_iter().for_each(come_back);
}

fn come_back(nat: Nat) {
    let internet = Internet::new(&[nat; 2]);
    let (mut host, code) = internet.host("--wait 1");
    let mut guest = internet.join(1, &code, "--name ada");
    guest.wait_for_step(20);
    internet.block(1, Some(""));
    host.wait_to_hear("ada has dropped out");
    internet.block(1, None);
    timed(&format!("{nat:?}: reconnect"), || guest.wait_to_hear("the host is back"));
    guest.wait_for_step(300);
    guest.type_in("/net");
    let seat = |said: String| said.split_once(", as ").unwrap().1.lines().next().map(String::from);
    let first = seat(guest.wait_to_hear("reconnects 1"));

    drop(guest);
    let mut guest = internet.join(1, &code, "--name ada");
    let said = timed(&format!("{nat:?}: join again"), || guest.wait_to_hear("from step"));
    assert_eq!(seat(said), first);
    guest.wait_for_step(320);
    host.type_in("/end");
    let [host, guest] = [host, guest].map(|peer| peer.finish().assert_status(0).json());
    assert_eq!(summary(&host), summary(&guest));
}

#[test]
fn guests_elect_a_host_directly_or_through_the_relay_and_it_shows_its_own_code() {
    for nat in [Nat::Steady, Nat::Random] {
        let internet = Internet::new(&[nat; 3]);
        let (host, first) = internet.host("--wait 2");
        let mut guests = [1, 2].map(|home| internet.join(home, &first, &format!("--name g{home}")));
        guests.iter_mut().for_each(|guest| guest.wait_for_step(20));
        drop(host);
        let said = timed(&format!("{nat:?}: election"), || {
            guests.each_mut().map(|guest| guest.wait_to_hear("the host now"))
        });
        let heir = said.iter().position(|said| said.contains("you are the host now")).unwrap();
        let second = code(&mut guests[heir]);
        guests[1 - heir].wait_to_hear(&format!("is the host now, at {second}"));

        let mut late = internet.join(0, &second, "--name host");
        late.wait_for_step(100);
        guests[heir].type_in("/end");
        let late = late.finish().assert_status(0).json();
        for guest in guests.map(|guest| guest.finish().assert_status(0).json()) {
            assert_eq!(summary(&guest), summary(&late));
            assert_eq!([&guest["migrations"], &guest["repairs"]], [1, 0]);
        }
    }
}

#[test]
fn a_host_that_quits_hands_over_to_a_guest() {
    let internet = Internet::new(&[Nat::Steady, Nat::Random, Nat::Steady]);
    let (mut host, code) = internet.host("--wait 2");
    let mut guests = [1, 2].map(|home| internet.join(home, &code, &format!("--name g{home}")));
    guests.iter_mut().for_each(|guest| guest.wait_for_step(20));
    host.type_in("/quit");
    timed("hand-over", || guests.each_mut().map(|guest| guest.wait_to_hear("the host now")));
    let last = host.finish().assert_status(0).json()["step"].as_u64().unwrap();
    guests.iter_mut().for_each(|guest| guest.wait_for_step(last + 40));
    // Only the one that hosts may end it.
    guests.iter_mut().for_each(|guest| guest.type_in("/end"));
    let [one, two] = guests.map(|guest| guest.finish().assert_status(0).json());
    assert_eq!(summary(&one), summary(&two));
    assert_eq!([&one["migrations"], &two["migrations"]], [1, 1]);
}

#[test]
fn a_server_that_resumes_has_the_same_code_and_its_guest_finds_it_at_a_restarted_relay() {
    let mut internet = Internet::new(&[Nat::Steady, Nat::Steady]);
    let server = "--dedicated --no-migration --resume state.save";
    let (host, code) = internet.host(server);
    let mut guest = internet.join(1, &code, "");
    guest.wait_for_step(20);
    host.terminate();
    let stopped = host.finish().assert_status(0).json()["step"].as_u64().unwrap();
    internet.stop_relay();
    internet.start_relay();

    let (host, again) = internet.host(&format!("{server} --steps {}", stopped + 40));
    assert_eq!(again, code);
    let [guest, host] = [guest, host].map(|peer| peer.finish().assert_status(0).json());
    assert_eq!(summary(&guest), summary(&host));
}
