//! One match has one result. A host that may have been replaced finds its successor, or has none.

use crate::lobby::dedicated;
use crate::migration::{LAST, hosts, under_way};
use crate::partitions::split;
use crate::setup::*;

fn has_no_result(net: &Net, node: Node) -> bool {
    matches!(net.outcome(node).failure, Some(Failure::Unconfirmed(_)))
}

fn wait_for_host(net: &mut Net, node: Node, count: usize) {
    net.run_until(|net| hosts(net, node).len() >= count);
    net.run_for(seconds(1));
}

#[test]
fn a_woken_host_finds_the_match_though_its_successor_has_quit() {
    let (mut net, [ada, bob]) = under_way(1, host_bot(), lan());
    net.freeze(HOST, seconds(10));
    wait_for_host(&mut net, bob, 1);
    net.stop(ada);
    net.finish();
    assert_eq!((hosts(&net, bob), hosts(&net, HOST)), (vec!["Ada", "Bob"], vec!["Bob"]));
    assert_agree_with(&net, bob, &[HOST, bob], LAST);
}

#[test]
fn an_old_host_finds_the_present_one_after_two_elections() {
    for seed in 0..7 {
        let (mut net, [ada, rest @ ..]) = under_way::<4>(seed, host_bot(), lossy());
        split(&mut net, &[HOST], true);
        wait_for_host(&mut net, rest[2], 1);
        let first = net.nodes().into_iter().find(|&it| name(&net, it) == hosts(&net, ada)[0]);
        net.run_for(seconds(2));
        net.kill(first.unwrap());
        let alive = Vec::from_iter(net.nodes().into_iter().filter(|&it| Some(it) != first));
        wait_for_host(&mut net, alive[1], 2);
        split(&mut net, &[HOST], false);
        net.finish();
        assert_agree_with(&net, alive[1], &alive, LAST);
    }
}

#[test]
fn a_host_that_finds_nobody_says_so_saves_and_has_no_result() {
    for options in [host_bot(), HostOptions::new()] {
        let (mut net, players) = under_way::<2>(1, options.autosave(3600), lan());
        net.freeze(HOST, seconds(60));
        net.finish();
        assert_agree_with(&net, players[0], &players, LAST);
        assert!(has_no_result(&net, HOST));
        let told = count!(net, HOST, Event::Isolation { is_isolated: true, is_local: true, .. });
        assert_eq!(told, 1);
        assert_eq!(count!(net, HOST, Event::Autosave(_)), 1);
    }
}

#[test]
fn the_minority_that_stays_with_such_a_host_has_no_result_either() {
    let (mut net, [majority @ .., dee]) = under_way::<4>(1, host_bot(), lan());
    split(&mut net, &[HOST, dee], true);
    net.finish();
    assert_agree_with(&net, majority[0], &majority, LAST);
    assert!(has_no_result(&net, HOST) && has_no_result(&net, dee));
    assert_eq!(count!(net, dee, Event::Isolation { is_isolated: true, is_local: false, .. }), 1);
}

#[test]
fn a_host_plays_on_when_those_that_it_lost_could_not_have_elected_anyone() {
    let (mut net, [ada]) = under_way(1, host_bot(), lan());
    net.kill(ada);
    net.finish();
    assert_agree(&net, &[HOST], LAST);

    let (mut net, [ada, bob, cy]) = under_way(1, host_bot(), lan());
    [ada, bob].into_iter().for_each(|node| net.kill(node));
    net.finish();
    assert_agree(&net, &[HOST, cy], LAST);

    let (mut net, [ada, bob]) = under_way(1, host_bot(), lan());
    net.stop(ada);
    net.run_for(seconds(1));
    net.kill(bob);
    net.finish();
    assert_agree(&net, &[HOST], LAST);
    assert_eq!(count!(net, HOST, Event::Isolation { .. }), 0);
}

#[test]
fn a_host_that_is_cut_off_on_any_of_its_last_steps_shares_its_result_or_has_none() {
    for step in LAST - 8..=LAST {
        let (mut net, players @ [ada, _]) = under_way(step, host_bot(), lan().delay_ms(40));
        run_to(&mut net, HOST, step);
        split(&mut net, &[HOST], true);
        net.finish();
        assert!(has_no_result(&net, HOST), "{step}");
        assert_agree_with(&net, ada, &players, LAST);
    }
}

#[test]
fn the_user_of_an_isolated_host_can_go_on_alone_and_the_outcome_says_so() {
    let (mut net, players) = under_way::<2>(1, host_bot(), lan());
    assert_denied(&mut net, HOST, Control::GoOnAlone, "not lost");
    players.into_iter().for_each(|node| net.kill(node));
    net.run_for(seconds(13));
    assert_eq!(ask(&mut net, HOST, Control::GoOnAlone), None);
    net.finish();
    assert_agree(&net, &[HOST], LAST);
    assert!(net.outcome(HOST).went_on_alone);
    assert_eq!(count!(net, HOST, Event::Isolation { is_isolated: false, .. }), 1);
}

#[test]
fn a_spectator_follows_an_election_and_a_handover() {
    let (mut net, [ada, bob]) = under_way(1, host_bot(), lan());
    let fan = join_in_turn(&mut net, heir("Fan").spectate(), lan());
    net.run_for(seconds(1));
    net.kill(HOST);
    wait_for_host(&mut net, fan, 1);
    net.stop(ada);
    net.finish();
    assert_eq!(hosts(&net, fan), ["Ada", "Bob"]);
    assert_agree_with(&net, bob, &[bob, fan], LAST);
}

#[test]
fn a_player_who_has_turned_spectator_is_no_longer_feared_as_a_voter() {
    let (mut net, [ada, bob]) = under_way(1, host_bot(), lan());
    assert_eq!(ask(&mut net, bob, Control::Sit(None)), None);
    [ada, bob].into_iter().for_each(|node| net.kill(node));
    net.finish();
    assert_agree(&net, &[HOST], LAST);
}

#[test]
fn a_player_who_has_had_the_results_elects_nobody_who_lacks_the_end() {
    let (mut net, [ada, bob]) = under_way(1, dedicated().matches(2), lan());
    run_to(&mut net, HOST, LAST - 10);
    net.partition(HOST, bob, true);
    net.run_until(|net| count!(net, ada, Event::Results(_)) == 1);
    net.kill(HOST);
    net.finish();
    assert!(hosts(&net, bob).is_empty() && net.outcome(bob).failure.is_some());
}

#[test]
fn a_match_with_no_result_still_has_none_when_its_host_quits_from_the_next_lobby() {
    let (mut net, players) = under_way::<2>(1, dedicated().matches(2), lan());
    let fan = join(&mut net, ClientOptions::new("Fan").spectate(), lan());
    players.into_iter().for_each(|node| net.kill(node));
    net.run_until(|net| count!(net, HOST, Event::Results(_)) == 1);
    net.stop(HOST);
    net.finish();
    assert!(has_no_result(&net, HOST) && has_no_result(&net, fan));
}

#[test]
fn a_client_whose_last_step_comes_with_a_handover_has_it_confirmed_by_the_successor() {
    for step in 97..=101 {
        let (mut net, [ada]) = under_way(1, host_bot(), lan());
        let bob = join(&mut net, heir("Bob").steps(100), lan().delay_ms(60));
        run_to(&mut net, HOST, step);
        net.stop(HOST);
        net.finish();
        assert_agree_with(&net, ada, &[bob], 100);
    }
}
