//! A player who drops finds their seat again, and is sent only what they lack.

use std::cell::Cell;
use std::rc::Rc;

use phalanx_netplay::transport::Output;

use crate::setup::*;

#[test]
fn a_link_that_is_dead_for_twenty_seconds_keeps_its_seat_and_is_sent_only_turns() {
    for seed in 0..3 {
        let mut net = seeded(seed, 2, host_bot().wait(1).steps(700));
        let ada = join(&mut net, heir("Ada"), lossy());
        run_to(&mut net, ada, 40);
        let blobs = Rc::new(Cell::new(0));
        let seen = blobs.clone();
        net.tap(move |_, it| seen.set(seen.get() + u32::from(matches!(it, Output::Blob(..)))));
        net.set(ada, lan().cut());
        let mut planters = Planters::new(&[ada]);
        planters.run_for(&mut net, seconds(20));
        let eve = join_in_turn(&mut net, bot("Eve"), lan());
        assert!(refusal(&net, eve).contains("one is kept for Ada"));
        net.set(ada, lossy());
        planters.run_for(&mut net, seconds(3));
        assert!(net.step(HOST) - net.step(ada) < 10);
        net.finish();
        assert_agree(&net, &[HOST, ada], 700);
        planters.assert_each_ran_once(&net, ada);
        assert_eq!((blobs.get(), count!(net, ada, Event::Reconnected)), (0, 1));
        let conditions = [Condition::Silent, Condition::Away, Condition::Fine];
        assert_eq!(named(&net, HOST), conditions.map(|it| ("Ada", it)));
    }
}

#[test]
fn no_length_of_outage_loses_a_command_or_a_step() {
    for halves in 1..=30 {
        let mut net = seeded(halves, 2, host_bot().wait(1).steps(120 + 10 * halves));
        let ada = join(&mut net, heir("Ada"), lossy());
        run_to(&mut net, ada, 5);
        let mut planters = Planters::new(&[ada]);
        planters.run_for(&mut net, ms(500));
        net.set(ada, lan().cut());
        planters.run_for(&mut net, ms(500 * halves));
        net.set(ada, lossy());
        planters.run_for(&mut net, seconds(3));
        finish_in_agreement(&mut net, 120 + 10 * halves);
        planters.assert_each_ran_once(&net, ada);
        assert_eq!(count!(net, ada, Event::Reconnecting), count!(net, ada, Event::Reconnected));
        assert!(net.stats(ada).longest_gap_ms < 500 * halves + 2000, "{:?}", net.stats(ada));
    }
}

#[test]
fn a_new_port_keeps_the_seat_and_can_be_called_if_the_host_dies() {
    for (links_follow, reconnects) in [(true, 0), (false, 1)] {
        let mut net = host(3, host_bot().wait(2).steps(300));
        let players @ [ada, bob] =
            ["Ada", "Bob"].map(|it| join_in_turn(&mut net, heir(it), lossy()));
        run_to(&mut net, ada, 20);
        let mut planters = Planters::new(&players);
        net.change_port(ada, links_follow);
        planters.run_for(&mut net, seconds(4));
        assert_eq!((net.stats(ada).reconnects, seat(&net, ada)), (reconnects, Some(1)));
        net.kill(HOST);
        net.finish();
        assert_eq!(count!(net, ada, Event::NewHost { is_local: true, .. }), 1);
        assert_agree_with(&net, ada, &players, 300);
        planters.assert_each_ran_once(&net, bob);
    }
}

#[test]
fn a_killed_process_returns_to_its_seat_and_an_impostor_does_not() {
    for downtime_s in [0, 15] {
        let mut net = host(4, host_bot().wait(1).steps(450));
        let ada = join(&mut net, bot("Ada").identity(identity(1)).seat(2), lan());
        run_to(&mut net, ada, 40);
        net.kill(ada);
        net.run_for(seconds(downtime_s));
        let impostor = join_in_turn(&mut net, bot("Ada").identity(identity(2)), lan());
        let thief = join_in_turn(&mut net, bot("Ada").identity(identity(3)).seat(2), lan());
        let again = join(&mut net, bot("Ada").identity(identity(1)), lossy());
        net.finish();
        assert_eq!((name(&net, impostor), seat(&net, impostor)), ("Ada (2)", Some(1)));
        assert!(refusal(&net, thief).contains("seat is taken"));
        assert_eq!((name(&net, again), seat(&net, again)), ("Ada", Some(2)));
        assert_eq!((departures(&net), rejections(&net, again)), (vec![], vec![]));
        assert_agree(&net, &[impostor, again], 450);
    }
}

#[test]
fn a_second_process_of_one_person_replaces_the_first() {
    let mut net = host(2, host_bot().wait(1).steps(100));
    let first = join(&mut net, bot("Ada").identity(identity(1)), lan());
    run_to(&mut net, first, 20);
    let second = join(&mut net, bot("Ada").identity(identity(1)), lan());
    net.finish();
    assert!(refusal(&net, first).contains("from somewhere else"));
    assert_agree(&net, &[second], 100);
}

#[test]
fn a_clients_save_returns_each_person_to_their_seat_in_any_order() {
    let names = ["Ada", "Bob", "Cy", "Dee"];
    let person = |number: usize| ClientOptions::new(names[number]).identity(identity(number as u8));
    let mut net = host(5, HostOptions::new().wait(4));
    let nodes = [0, 1, 2, 3].map(|number| join_in_turn(&mut net, person(number), lan()));
    run_to(&mut net, nodes[2], 30);
    let saved = save(&mut net, nodes[2]);
    for order in [[3, 1, 0], [1, 0, 3], [0, 3, 1]] {
        let options = HostOptions::new().player("Cy").identity(identity(2)).wait(4).steps(60);
        let mut net = Harness::new(host_of(saved.clone(), options), 1);
        let newcomer = join_in_turn(&mut net, bot("Eli"), lan());
        let nodes = order.map(|number| join_in_turn(&mut net, person(number), lossy()));
        net.finish();
        assert_eq!(nodes.map(|node| seat(&net, node)), order.map(|number| Some(number as u16)));
        assert_eq!([HOST, newcomer].map(|node| seat(&net, node)), [Some(2), Some(4)]);
        assert_agree(&net, &net.nodes(), 60);
    }
}

#[test]
fn a_seat_is_kept_for_five_minutes_and_a_client_looks_for_one() {
    let mut net = host(1, HostOptions::new().wait(1));
    let ada = join(&mut net, ClientOptions::new("Ada"), lan());
    run_to(&mut net, ada, 10);
    net.set(ada, lan().cut());
    net.run_for(seconds(58));
    assert_denied(&mut net, ada, Control::Chat("hello?".into()), "cannot be reached");
    net.run_for(seconds(2));
    assert!(matches!(net.outcome(ada).failure, Some(Failure::HostLost(_))));
    net.run_for(seconds(240));
    assert_eq!(departures(&net), []);
    net.run_for(seconds(10));
    assert_eq!(departures(&net), [("Ada", Some("it was silent for 10s"))]);
}

#[test]
fn a_refusal_that_died_with_its_link_is_still_told_once() {
    let mut net = host(2, host_bot().wait(1).steps(800));
    let slow = lan().delay_ms(100);
    let ada = join(&mut net, ClientOptions::new("Ada"), slow);
    run_to(&mut net, ada, 20);
    net.issue(ada, plant(999));
    net.run_for(ms(150));
    net.set(ada, lan().cut());
    net.run_for(seconds(15));
    net.set(ada, slow);
    net.run_for(seconds(5));
    net.issue(ada, plant(1));
    net.finish();
    assert_eq!(rejections(&net, ada), ["the host refused it while the link was down"]);
}

#[test]
fn steps_that_were_left_unmended_by_an_outage_are_mended_after_it() {
    let mut net = host(2, host_bot().no_stream().wait(1).steps(4000));
    let ada =
        join(&mut net, ClientOptions::new("Ada").corrupt("basket@20..".parse().unwrap()), lan());
    // Repairs grow rarer, until more steps lie between two than a reconnect reports again.
    let mended = |net: &Net| events!(net, ada, Event::Repaired { step, .. } => *step).pop();
    net.run_until(|net| net.step(ada) > mended(net).unwrap_or(0) + 300);
    net.set(ada, lan().cut());
    net.run_for(seconds(15));
    net.set(ada, lan());
    net.finish();
    assert_eq!(net.stats(ada).reconnects, 1);
    assert!(net.log(ada).checksums == net.log(HOST).checksums);
}
