//! A peer that runs no steps shares the match, and its commands, with those that do.

use phalanx_engine::State;

use crate::migration::hosts;
use crate::setup::*;
use crate::slowness::with_a_slow_player;

fn viewer(name: &str) -> ClientOptions<Orchard> {
    ClientOptions::new(name).stream()
}

/// An orchard has no secrets, so a last view is the whole world.
#[track_caller]
fn assert_saw_it_out(net: &Net, node: Node, witness: Node) {
    let (outcome, truth) = (net.outcome(node), net.outcome(witness).last.unwrap().snapshot);
    assert!(outcome.failure.is_none() && outcome.last.is_none(), "{:?}", outcome.failure);
    let view = outcome.view.unwrap();
    assert_eq!((view.step(), view.world().to_bytes()), (truth.step(), truth.world().to_bytes()));
}

fn moves(net: &Net, node: Node) -> Vec<String> {
    events!(net, node, Event::Streaming { name, reason, .. } => format!("{name}: {reason}"))
}

#[test]
fn both_kinds_of_peer_play_one_match_on_any_link() {
    for (seed, link) in (0..).zip([lan(), lossy(), lossy(), lossy()]) {
        let mut net = seeded(seed, 3, host_bot().wait(2).steps(400));
        let players @ [ada, bob] =
            [viewer("Ada"), heir("Bob")].map(|it| join_in_turn(&mut net, it, link));
        players.into_iter().for_each(|node| run_to(&mut net, node, 10));
        let mut planters = Planters::new(&players);
        planters.run_for(&mut net, seconds(12));
        net.finish();
        assert_agree(&net, &[HOST, bob], 400);
        assert_saw_it_out(&net, ada, HOST);
        planters.assert_each_ran_once(&net, HOST);
        let stats = net.stats(ada);
        assert!(net.log(ada).turns.is_empty() && stats.views > 200, "{stats:?}");
        assert!(stats.command_delay_ms.is_some(), "{stats:?}");
        // The first view is shown at once, and so the second, which waits in the buffer, is late.
        assert_eq!(stats.views_extrapolated > 1, seed > 0, "{stats:?}");
    }
}

#[test]
fn a_viewer_joins_late_pauses_is_refused_and_leaves_as_any_player_does() {
    let mut net = host(2, host_bot().steps(2000));
    run_to(&mut net, HOST, 200);
    let ada = join_in_turn(&mut net, viewer("Ada"), lan());
    run_to(&mut net, ada, 220);
    net.issue(ada, plant(0));
    net.issue(ada, GameCommand::Pause);
    net.run_for(seconds(2));
    assert!(net.log(ada).snapshot.as_ref().unwrap().is_paused());
    assert_eq!(rejections(&net, ada).len(), 1);
    assert_denied(&mut net, ada, Control::Save, "streams");
    net.stop(ada);
    net.run_for(seconds(1));
    assert!(net.has_ended(ada) && net.outcome(ada).failure.is_none());
    assert_eq!(departures(&net), [("Ada", None)]);
}

#[test]
fn a_peer_that_cannot_keep_up_is_streamed_and_told() {
    let (mut net, players @ [ada, bob]) = with_a_slow_player(host_bot().steps(1500));
    let mut planters = Planters::new(&players);
    planters.run_for(&mut net, seconds(60));
    assert!(net.step(HOST) - net.step(bob) < 5);
    net.finish();
    assert_agree(&net, &[HOST, ada], 1500);
    assert_saw_it_out(&net, bob, HOST);
    planters.assert_each_ran_once(&net, HOST);
    let [told] = &moves(&net, bob)[..] else { panic!("{:?}", moves(&net, bob)) };
    assert!(told.starts_with("Bob: it keeps falling behind"), "{told}");
    assert_eq!(moves(&net, ada), moves(&net, bob));
}

#[test]
fn a_peer_that_keeps_diverging_is_streamed_and_told_unless_it_has_ruled_that_out() {
    let mut net = host(3, host_bot().wait(2).steps(1500));
    let faulty = |name| ClientOptions::new(name).corrupt("basket@50..".parse().unwrap());
    let [ada, bob] =
        [faulty("Ada"), faulty("Bob").no_stream()].map(|it| join_in_turn(&mut net, it, lan()));
    net.finish();
    assert_eq!(moves(&net, ada), ["Ada: its state keeps diverging from the host's"]);
    assert_saw_it_out(&net, ada, HOST);
    assert!(!net.outcome(ada).desynced && net.stats(ada).repairs >= 3);
    assert!(net.outcome(bob).last.is_some() && net.stats(bob).views == 0);
}

#[test]
fn a_host_can_require_it_of_everyone() {
    let mut net = host(3, host_bot().stream_only().wait(1).steps(200));
    let unwilling = join_in_turn(&mut net, ClientOptions::new("Bob").no_stream(), lan());
    let spectator = join_in_turn(&mut net, viewer("Eve").spectate(), lan());
    let ada = join_in_turn(&mut net, ClientOptions::new("Ada"), lan());
    run_to(&mut net, ada, 10);
    for seat in [Some(2), None] {
        assert_denied(&mut net, ada, Control::Sit(seat), "hides information");
    }
    assert_denied(&mut net, ada, Control::Place("Ada".into(), Some(2)), "only the leader");
    assert_denied(&mut net, HOST, Control::Place("Ada".into(), None), "hides information");
    net.finish();
    assert!(refusal(&net, unwilling).contains("turned streaming off"));
    assert!(refusal(&net, spectator).contains("no spectators"));
    assert_eq!(moves(&net, ada), ["Ada: the host streams to everyone"]);
    assert_saw_it_out(&net, ada, HOST);
}

#[test]
fn a_host_that_keeps_secrets_lets_no_stranger_into_a_seat_that_has_been_played() {
    let mut net = host(2, host_bot().stream_only().steps(400));
    run_to(&mut net, HOST, 10);
    let ada = join_in_turn(&mut net, viewer("Ada"), lan());
    run_to(&mut net, ada, 40);
    net.stop(ada);
    net.run_for(seconds(1));
    let spy = join_in_turn(&mut net, viewer("Eve"), lan());
    net.finish();
    assert!(refusal(&net, spy).contains("takes nobody new"));
    assert!(net.outcome(ada).is_fogged && net.outcome(ada).view.unwrap().commands_run() == 0);
    assert!(net.outcome(HOST).last.unwrap().snapshot.commands_run() > 0);
}

#[test]
fn a_perfect_link_needs_no_reckoning_at_any_speed() {
    for percent in [100, 800, 4000] {
        let speed = Speed::from_percent(percent).unwrap();
        let mut net = host(2, host_bot().wait(1).speed(speed).steps(percent.into()));
        let ada = join_in_turn(&mut net, viewer("Ada"), lan());
        net.finish();
        let stats = net.stats(ada);
        assert!(stats.views > 50 && stats.views_extrapolated < 15, "{percent}: {stats:?}");
    }
}

#[test]
fn a_viewer_comes_back_from_a_dead_link_and_follows_a_new_host() {
    for seed in 0..4 {
        let mut net = seeded(seed, 4, host_bot().wait(3).steps(1200));
        let players @ [ada, bob, cy] =
            [viewer("Ada"), heir("Bob"), heir("Cy")].map(|it| join_in_turn(&mut net, it, lossy()));
        players.into_iter().for_each(|node| run_to(&mut net, node, 10));
        let mut planters = Planters::new(&players);
        net.set(ada, lan().cut());
        planters.run_for(&mut net, seconds(12));
        net.set(ada, lossy());
        planters.run_for(&mut net, seconds(12));
        assert!(net.step(HOST) - net.step(ada) < 20, "{seed}");
        assert!(net.stats(ada).stalled_ms > 10_000, "{seed}");
        net.kill(HOST);
        planters.run_for(&mut net, seconds(10));
        net.finish();
        assert_eq!(hosts(&net, ada), hosts(&net, cy));
        assert_agree_with(&net, bob, &[bob, cy], 1200);
        assert_saw_it_out(&net, ada, bob);
        planters.assert_each_ran_once(&net, bob);
    }
}
