//! Who gets in, where, and from which state.

use phalanx_netplay::MAX_PEERS;

use crate::setup::*;

#[test]
fn a_join_in_mid_match_misses_no_command() {
    let mut net = host(2, HostOptions::new().player("Host").steps(200));
    let mut ada = HOST;
    for step in 1..=150 {
        run_to(&mut net, HOST, step);
        net.issue(HOST, plant(0));
        if step == 50 {
            ada = join(&mut net, ClientOptions::new("Ada"), lossy().bytes_per_second(20_000));
        }
    }
    assert!(net.step(HOST) - net.step(ada) <= 5);
    net.issue(ada, plant(1));
    finish_in_agreement(&mut net, 200);
    assert!(net.log(ada).turns[0].step > 50);
    assert_eq!(player_steps(&net).len(), 151);
}

#[test]
fn a_join_works_while_paused() {
    let mut net = host(1, HostOptions::new().steps(100));
    run_to(&mut net, HOST, 1);
    net.issue(HOST, GameCommand::Pause);
    run_to(&mut net, HOST, 30);
    let ada = join(&mut net, bot("Ada"), lan());
    finish_in_agreement(&mut net, 100);
    assert_eq!(net.outcome(ada).last.unwrap().snapshot.tick(), 8);
}

#[test]
fn seats_fill_in_order_and_a_freed_one_is_reused() {
    let mut net = host(3, host_bot().steps(200));
    let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|name| join(&mut net, bot(name), lan()));
    let eve = join(&mut net, bot("Eve").spectate(), lan());
    net.run_for(seconds(2));
    net.stop(ada);
    net.run_for(seconds(1));
    let dee = join(&mut net, bot("Dee"), lan());
    net.finish();
    let seats = [HOST, ada, bob, eve, dee].map(|node| seat(&net, node));
    assert_eq!(seats, [Some(0), Some(1), Some(2), None, Some(1)]);
    assert!(refusal(&net, cy).contains("no seat of 3 is free"));
    assert_eq!(departures(&net), [("Ada", None)]);
    assert_agree(&net, &[HOST, bob, eve, dee], 200);
    assert!(count!(net, bob, Event::Left { name, .. } if name == "Ada") > 0);
}

#[test]
fn the_peer_past_the_limit_is_refused() {
    let mut net = host(1, HostOptions::new().wait(MAX_PEERS).steps(5));
    for _ in 0..=MAX_PEERS {
        join(&mut net, bot("Eve").spectate(), lan());
    }
    net.finish();
    let nodes = net.nodes();
    assert_agree(&net, &nodes[..=MAX_PEERS], 5);
    assert!(refusal(&net, nodes[MAX_PEERS + 1]).contains("64 peers"));
}

#[test]
fn a_host_waits_for_its_peers_and_a_client_for_its_time_out() {
    let mut net = host(3, host_bot().wait(2));
    let ada = join(&mut net, bot("Ada"), lan());
    let bob = join(&mut net, bot("Bob").timeout(seconds(5)), lan().cut());
    net.run_for(seconds(60));
    assert_eq!((net.step(HOST), net.has_ended(ada)), (0, false));
    let outcome = net.outcome(bob);
    assert!(matches!(outcome.failure, Some(Failure::Unreachable(_))) && outcome.last.is_none());
    net.stop(HOST);
    net.finish();
    assert_agree(&net, &[HOST], 0);
    assert!(net.outcome(ada).failure.is_none() && net.outcome(ada).last.is_none());
}
