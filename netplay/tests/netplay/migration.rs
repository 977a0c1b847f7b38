//! When the host dies, the players agree on a successor and on the last turn, and play on.

use crate::setup::*;

pub(crate) const LAST: u64 = 400;

/// A match with a host and these players, best successor first, two seconds into its play.
pub(crate) fn under_way<const N: usize>(
    seed: u64,
    options: HostOptions<Orchard>,
    link: Conditions,
) -> (Net, [Node; N]) {
    let mut net = seeded(seed, N as u16 + 2, options.wait(N).steps(LAST));
    let names = ["Ada", "Bob", "Cy", "Dee", "Eli"];
    let nodes = std::array::from_fn(|rank| join_in_turn(&mut net, heir(names[rank]), link));
    run_to(&mut net, HOST, 40);
    (net, nodes)
}

/// The hosts that a peer has been told of, after the first.
pub(crate) fn hosts(net: &Net, node: Node) -> Vec<&str> {
    events!(net, node, Event::NewHost { name, .. } => name.as_str())
}

#[test]
fn two_clients_play_on_within_five_seconds_of_the_hosts_death() {
    // Half of each path is one client's own link. The host's link is perfect.
    let half = Conditions::new().loss_percent(11).delay_ms(38).jitter_ms(10);
    for (link, seeds) in [(lan(), 2), (half, 8), (lossy(), 20)] {
        for seed in 0..seeds {
            let options = if seed % 2 == 0 { host_bot() } else { HostOptions::new() };
            let (mut net, players) = under_way::<2>(seed, options, link);
            let mut planters = Planters::new(&players);
            planters.run_for(&mut net, seconds(1));
            net.run_for(ms(7 * seed));
            net.kill(HOST);
            planters.run_for(&mut net, seconds(7));
            net.finish();
            assert_agree_with(&net, players[0], &players, LAST);
            planters.assert_each_ran_once(&net, players[1]);
            assert_eq!(hosts(&net, players[0]), hosts(&net, players[1]));
            for stats in players.map(|node| net.stats(node)) {
                assert!(stats.migrations == 1 && stats.longest_gap_ms < 5000, "{seed}: {stats:?}");
            }
        }
    }
}

#[test]
fn the_longest_log_is_adopted() {
    let (mut net, players @ [ada, bob]) = under_way(1, host_bot(), lan());
    let mut planters = Planters::new(&players);
    net.partition(HOST, ada, true);
    planters.run_for(&mut net, ms(250));
    net.kill(HOST);
    planters.run_for(&mut net, seconds(1));
    assert!(net.step(bob) >= net.step(ada) + 4);
    net.finish();
    assert_eq!((hosts(&net, bob), count!(net, bob, Event::Reloaded { .. })), (vec!["Ada"], 0));
    assert!(net.log(ada).turns.starts_with(&net.log(HOST).turns));
    assert_agree_with(&net, ada, &players, LAST);
    planters.assert_each_ran_once(&net, bob);
}

#[test]
fn a_minority_with_a_longer_log_is_reloaded_and_loses_no_command() {
    let (mut net, players @ [ada, bob, cy, dee]) = under_way(1, host_bot(), lan());
    let mut planters = Planters::new(&players);
    [ada, bob, cy].into_iter().for_each(|node| net.partition(HOST, node, true));
    planters.run_for(&mut net, seconds(1));
    net.kill(HOST);
    net.set(dee, lan().cut());
    planters.run_for(&mut net, seconds(6));
    net.set(dee, lan());
    net.finish();
    assert_eq!((hosts(&net, dee), count!(net, dee, Event::Reloaded { .. })), (vec!["Ada"], 1));
    assert_agree_with(&net, ada, &players, LAST);
    planters.assert_each_ran_once(&net, ada);
}

#[test]
fn the_next_in_line_takes_over_if_the_first_is_dead_or_cannot_be_reached() {
    for (seed, is_dead) in (0..6).zip([true, false].into_iter().cycle()) {
        let (mut net, [ada, rest @ ..]) = under_way::<4>(seed, host_bot(), lossy());
        let mut planters = Planters::new(&rest);
        net.kill(HOST);
        if is_dead {
            net.kill(ada)
        } else {
            net.set(ada, lan().cut())
        }
        planters.run_for(&mut net, seconds(9));
        net.set(ada, lossy());
        net.finish();
        assert_agree_with(&net, rest[0], &rest, LAST);
        planters.assert_each_ran_once(&net, rest[0]);
        assert!(rest.iter().all(|&node| net.stats(node).longest_gap_ms < 7000), "{seed}");
        if !is_dead {
            assert_agree_with(&net, rest[0], &[ada], LAST);
        }
    }
}

#[test]
fn a_successor_can_die_at_any_moment_of_its_term() {
    for (seed, term_ms) in (0..).zip([0, 0, 0, 30, 60, 120, 250, 1000, 5000]) {
        let (mut net, players) = under_way::<4>(seed, host_bot(), lossy());
        net.kill(HOST);
        let is_host =
            |net: &Net, node| count!(net, node, Event::NewHost { is_local: true, .. }) > 0;
        net.run_until(|net| players.iter().any(|&node| is_host(net, node)));
        net.run_for(ms(term_ms));
        let (successor, rest): (Vec<_>, Vec<_>) =
            players.iter().partition(|&&it| is_host(&net, it));
        net.kill(successor[0]);
        let mut planters = Planters::new(&rest);
        planters.run_for(&mut net, seconds(9));
        net.finish();
        let witness = *rest.iter().find(|&&node| is_host(&net, node)).expect("one takes over");
        assert_agree_with(&net, witness, &rest, LAST);
        planters.assert_each_ran_once(&net, witness);
    }
}

#[test]
fn the_last_two_of_four_play_on_after_two_hosts_have_died() {
    let (mut net, [ada, rest @ ..]) = under_way::<3>(1, host_bot().stand_in(), lossy());
    let mut planters = Planters::new(&rest);
    for host in [HOST, ada] {
        net.kill(host);
        planters.run_for(&mut net, seconds(7));
    }
    net.finish();
    assert_eq!(hosts(&net, rest[1]), ["Ada", "Bob"]);
    assert_agree_with(&net, rest[0], &rest, LAST);
    planters.assert_each_ran_once(&net, rest[1]);
    let bots = net.log(rest[1]).lobby.members.iter().filter(|member| member.is_bot());
    assert_eq!(bots.map(|bot| bot.seat.unwrap()).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn spectators_follow_the_successor_and_keep_their_delay() {
    for delay_s in [0, 6] {
        let options = host_bot().spectator_delay(delay_s);
        let (mut net, [ada, bob]) = under_way(1, options, lan());
        let eve = join(&mut net, heir("Eve").spectate(), lossy());
        run_to(&mut net, HOST, 160);
        net.kill(HOST);
        run_to(&mut net, ada, 350);
        let behind = net.step(ada) - net.step(eve);
        assert!((0..10).contains(&(behind - 20 * u64::from(delay_s))), "{behind}");
        net.finish();
        assert_eq!(hosts(&net, eve), ["Ada"]);
        assert_agree_with(&net, ada, &[bob, eve], LAST);
    }
}

#[test]
fn spectators_make_no_majority() {
    let (mut net, [ada]) = under_way(1, host_bot(), lan());
    let fans = ["Eve", "Fay"].map(|name| join(&mut net, heir(name).spectate(), lan()));
    run_to(&mut net, fans[1], 60);
    net.kill(HOST);
    net.finish();
    for node in [ada, fans[0], fans[1]] {
        assert!(hosts(&net, node).is_empty() && net.outcome(node).failure.is_some());
    }
}

#[test]
fn a_player_who_cannot_host_still_votes() {
    let mut net = host(3, host_bot().wait(2).steps(LAST));
    let ada = join_in_turn(&mut net, bot("Ada"), lossy());
    let bob = join_in_turn(&mut net, bot("Bob").staff(Crew), lossy());
    run_to(&mut net, ada, 40);
    net.kill(HOST);
    net.finish();
    assert_eq!(hosts(&net, ada), ["Bob"]);
    assert_agree_with(&net, bob, &[ada, bob], LAST);
    // Both bots have played on.
    let players = net.log(ada).snapshot.as_ref().unwrap().players().values();
    assert_eq!(players.filter(|player| player.last_seq > 30).count(), 2);
}

#[test]
fn a_pause_outlasts_its_host() {
    let (mut net, players @ [ada, bob]) = under_way(1, host_bot(), lan());
    net.issue(HOST, GameCommand::Pause);
    run_to(&mut net, bob, 60);
    let tick = |net: &Net| net.log(ada).snapshot.as_ref().unwrap().tick();
    let paused_on = tick(&net);
    net.kill(HOST);
    run_to(&mut net, bob, 100);
    assert_eq!(tick(&net), paused_on);
    net.issue(bob, GameCommand::Resume);
    net.finish();
    assert_eq!(tick(&net), paused_on + LAST - 107);
    assert_agree_with(&net, ada, &players, LAST);
}

#[test]
fn a_repair_that_the_host_dies_in_is_made_by_its_successor() {
    for after_ms in [0, 100, 200, 300, 400, 600] {
        let mut net = host(3, host_bot().wait(2).steps(LAST));
        let link = lan().delay_ms(80);
        let ada = join_in_turn(&mut net, heir("Ada").corrupt("basket@50".parse().unwrap()), link);
        let bob = join_in_turn(&mut net, heir("Bob"), link);
        net.run_until(|net| net.stats(HOST).desyncs == 1);
        net.run_for(ms(after_ms));
        net.kill(HOST);
        net.finish();
        assert_eq!(net.stats(ada).repairs, 1, "{after_ms}");
        assert_eq!(count!(net, bob, Event::Repaired { rewritten: Some(_), .. }), 0, "{after_ms}");
        assert_eq!(net.log(ada).checksums, net.log(bob).checksums, "{after_ms}");
        assert!([ada, bob].iter().all(|&it| !net.outcome(it).desynced && net.step(it) == LAST));
    }
}

#[test]
fn a_join_that_the_host_dies_in_holds_up_no_election() {
    for after_ms in [0, 100, 250, 400, 800] {
        let (mut net, players @ [ada, _]) = under_way(1, host_bot(), lan());
        let cy = join(&mut net, ClientOptions::new("Cy"), lan().delay_ms(150));
        net.run_until(|net| net.log(HOST).lobby.member("Cy").is_some());
        // With no time at all, the others have heard of Cy, who has heard nothing.
        net.partition(HOST, cy, after_ms == 0);
        net.run_for(ms(after_ms + 5));
        net.kill(HOST);
        net.finish();
        assert_agree_with(&net, ada, &players, LAST);
        assert!(net.stats(ada).longest_gap_ms < 5000);
        if after_ms > 0 {
            assert_agree_with(&net, ada, &[cy], LAST);
        }
    }
}

#[test]
fn a_match_that_was_ended_is_not_brought_back_by_an_election() {
    let (mut net, players @ [ada, _]) = under_way(1, host_bot(), lan().delay_ms(50));
    net.control(HOST, Control::End);
    net.kill(HOST);
    net.finish();
    assert_agree_with(&net, ada, &players, net.step(HOST));
}

#[test]
fn a_client_that_missed_the_election_finds_a_successor_whose_port_has_changed() {
    let (mut net, [ada, bob, cy, dee]) = under_way(1, HostOptions::new(), lan());
    net.set(dee, lan().cut());
    net.change_port(ada, true);
    net.run_for(seconds(1));
    net.kill(HOST);
    net.run_for(seconds(6));
    net.set(dee, lan());
    net.finish();
    assert_eq!(hosts(&net, dee), ["Ada"]);
    assert_agree_with(&net, ada, &[bob, cy, dee], LAST);
}
