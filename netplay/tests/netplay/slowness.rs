//! A slow peer is named, and holds up nobody unless the host chooses so.

use crate::setup::*;

/// A match in which the second of two players runs at quarter speed.
pub(crate) fn with_a_slow_player(options: HostOptions<Orchard>) -> (Net, [Node; 2]) {
    let mut net = host(3, options.wait(2));
    let players = ["Ada", "Bob"].map(|it| join_in_turn(&mut net, ClientOptions::new(it), lan()));
    run_to(&mut net, players[1], 20);
    net.set_step_time(players[1], ms(200));
    (net, players)
}

#[test]
fn a_peer_at_quarter_speed_is_named_and_skips_ahead_while_the_others_lose_no_step() {
    let (mut net, players @ [ada, bob]) = with_a_slow_player(host_bot().no_stream().steps(1500));
    let mut planters = Planters::new(&players);
    let first = net.step(HOST);
    planters.run_for(&mut net, seconds(70));
    assert_eq!(net.step(HOST), first + 1400);
    assert!(net.step(HOST) - net.step(bob) < 400 && count!(net, bob, Event::Skipped { .. }) >= 3);
    finish_in_agreement(&mut net, 1500);
    planters.assert_each_ran_once(&net, bob);
    assert_eq!(named(&net, ada), [("Bob", Condition::Slow)]);
    let stats = net.stats(ada);
    assert_eq!((stats.stalled_ms, stats.steps_skipped), (0, 0));
    assert!(stats.longest_gap_ms <= 55, "{stats:?}");
}

#[test]
fn a_peer_that_recovers_catches_up_and_is_fine_again() {
    let (mut net, [ada, bob]) = with_a_slow_player(host_bot().steps(400));
    net.run_for(seconds(8));
    net.set_step_time(bob, ms(10));
    finish_in_agreement(&mut net, 400);
    assert_eq!(named(&net, ada), [("Bob", Condition::Slow), ("Bob", Condition::Fine)]);
    assert_eq!(net.stats(bob).steps_skipped, 0);
}

#[test]
fn a_host_that_waits_for_the_slow_paces_the_game_evenly() {
    let (mut net, [ada, bob]) = with_a_slow_player(host_bot().wait_for_slow().steps(500));
    net.run_for(seconds(10));
    for _ in 0..30 {
        let before = net.step(ada);
        net.run_for(seconds(1));
        assert!((4..=6).contains(&(net.step(ada) - before)), "{}", net.step(ada) - before);
    }
    net.kill(bob);
    net.run_for(seconds(3));
    let before = net.step(HOST);
    net.run_for(seconds(5));
    assert_eq!(net.step(HOST), before + 100);
    net.finish();
    assert_agree(&net, &[HOST, ada], 500);
    assert_eq!((named(&net, ada)[0], net.stats(bob).steps_skipped), (("Bob", Condition::Slow), 0));
}

#[test]
fn a_slow_spectator_skips_ahead_and_is_not_waited_for_whatever_the_delay() {
    for delay_s in [0, 120] {
        let options = HostOptions::new().wait(1).wait_for_slow().spectator_delay(delay_s);
        let mut net = host(1, options.steps(4400));
        let eve = join(&mut net, ClientOptions::new("Eve").spectate().no_stream(), lan());
        net.set_step_time(eve, ms(100));
        finish_in_agreement(&mut net, 4400);
        assert_eq!((net.log(eve).turns.len(), net.stats(HOST).longest_gap_ms), (4400, 50));
        assert!(net.stats(eve).steps_skipped > 0);
    }
}

#[test]
fn a_joiner_whose_link_cannot_carry_the_match_is_told_so_in_bounded_time() {
    let mut net = host(1, HostOptions::new().player("Host"));
    let eve = join_in_turn(&mut net, ClientOptions::new("Eve").spectate().no_stream(), lan());
    net.set(eve, lan().bytes_per_second(3000));
    // A tree that is planted takes about 15 bytes of a turn, even if the plot is full.
    while !net.has_ended(eve) {
        // Each of three skips may take as long as a load is given.
        assert!(net.now() < seconds(1200), "{:?} {:?}", net.stats(eve), departures(&net));
        (0..20).for_each(|_| net.issue(HOST, plant(0)));
        net.run_for(ms(50));
    }
    assert!(refusal(&net, eve).contains("too slow"), "{}", refusal(&net, eve));
    assert_eq!(net.stats(HOST).longest_gap_ms, 50);
}
