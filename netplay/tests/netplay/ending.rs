//! However a match ends, each peer has a clear outcome and its last state.

use phalanx_engine::{Pace, Workers};
use phalanx_netplay::Host;

use crate::setup::*;

#[test]
fn a_victory_ends_the_match_for_everyone() {
    let mut net = host(2, host_bot().wait(1));
    let ada = join(&mut net, bot("Ada"), lossy());
    net.finish();
    assert_agree(&net, &net.nodes(), net.step(HOST));
    let [ours, theirs] = [HOST, ada].map(|node| net.outcome(node).last.unwrap().winner);
    assert!(ours.is_some() && ours == theirs);
}

#[test]
fn a_stop_ends_everyone_on_one_step_even_one_who_is_still_loading() {
    let mut net = host(3, host_bot().speed(Speed::from_percent(10_000).unwrap()));
    join(&mut net, bot("Ada"), lossy());
    run_to(&mut net, HOST, 1000);
    join(&mut net, bot("Bob"), lan().delay_ms(20));
    net.run_until(|net| net.log(HOST).lobby.member("Bob").is_some());
    net.stop(HOST);
    net.finish();
    assert_agree(&net, &net.nodes(), net.step(HOST));
    assert_eq!(departures(&net), []);
}

#[test]
fn a_client_with_a_lower_limit_leaves_cleanly() {
    let mut net = host(3, host_bot().wait(2).steps(100));
    let ada = join(&mut net, bot("Ada").steps(40), lossy());
    let bob = join(&mut net, bot("Bob").steps(100), lossy());
    net.finish();
    assert_agree(&net, &[ada], 40);
    assert_agree(&net, &[HOST, bob], 100);
    assert_eq!(departures(&net), [("Ada", None)]);
}

#[test]
fn a_client_that_loses_the_host_can_host_its_paused_save() {
    let mut net = host(2, host_bot().wait(1).steps(100));
    let ada = join(&mut net, bot("Ada"), lan());
    net.issue(HOST, GameCommand::Pause);
    run_to(&mut net, ada, 30);
    net.set(ada, lan().cut());
    net.finish();
    let outcome = net.outcome(ada);
    assert!(matches!(outcome.failure, Some(Failure::HostLost(_))));
    let last = outcome.last.unwrap();
    let (step, tick) = (last.snapshot.step(), last.snapshot.tick());
    assert_eq!(last.checksum, net.log(HOST).checksums[&step]);

    let mut authority = phalanx_orchard::host(last.save, Workers::new(1), Pace::Inline);
    authority.issue_at_once(GameCommand::Resume).unwrap();
    let mut net = Harness::new(Host::new(authority, host_bot().steps(60)).unwrap(), 1);
    net.finish();
    assert_eq!(net.outcome(HOST).last.unwrap().snapshot.tick(), tick + 60 - step);
}

#[test]
fn a_limit_already_reached_ends_at_once() {
    let mut net = host(1, HostOptions::new().wait(1).steps(0));
    net.finish();
    assert!(net.now() < seconds(1));
    assert_agree(&net, &[HOST], 0);
}

#[test]
fn a_step_that_fails_on_the_host_is_explained_to_its_clients() {
    let mut net = faulty_host(2, &["moon@20"], host_bot().wait(1));
    let ada = join(&mut net, bot("Ada"), lan());
    net.finish();
    assert!(matches!(net.outcome(HOST).failure, Some(Failure::Step(_))));
    assert!(net.outcome(ada).failure.unwrap().to_string().contains("cannot corrupt moon@20"));
}
