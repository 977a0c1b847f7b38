//! A network that splits leaves one match, or asks a person before it makes two.

use crate::migration::{LAST, hosts, under_way};
use crate::setup::*;

/// Cuts or mends the ways between these peers and all the rest.
pub(crate) fn split(net: &mut Net, side: &[Node], is_split: bool) {
    for other in net.nodes().into_iter().filter(|node| !side.contains(node)) {
        side.iter().for_each(|&node| net.partition(node, other, is_split));
    }
}

#[test]
fn a_lone_client_never_takes_over_but_can_save_and_go_on_alone() {
    let (mut net, [ada]) = under_way(1, host_bot(), lan());
    assert_denied(&mut net, ada, Control::GoOnAlone, "not lost");
    net.set(ada, lan().cut());
    let mut planters = Planters::new(&[ada]);
    let told =
        |net: &Net| (count!(net, ada, Event::Reconnecting), count!(net, ada, Event::NoHostFound));
    for (wait, expected) in [(2, (0, 0)), (2, (1, 0)), (7, (1, 1)), (30, (1, 1))] {
        planters.run_for(&mut net, seconds(wait));
        assert_eq!((told(&net), hosts(&net, ada).len()), (expected, 0));
    }
    assert_eq!(save(&mut net, ada).frame.step(), net.step(ada));
    assert_eq!(ask(&mut net, ada, Control::GoOnAlone), None);
    net.finish();
    assert_eq!(hosts(&net, ada), ["Ada"]);
    assert_agree_with(&net, ada, &[ada], LAST);
    planters.assert_each_ran_once(&net, ada);
}

#[test]
fn half_of_the_players_elect_nobody_and_come_back() {
    for seed in 0..3 {
        let (mut net, players @ [ada, bob, _]) = under_way(seed, host_bot(), lossy());
        let mut planters = Planters::new(&players);
        split(&mut net, &[ada, bob], true);
        planters.run_for(&mut net, seconds(12));
        split(&mut net, &[ada, bob], false);
        net.finish();
        assert!(net.nodes().into_iter().all(|node| hosts(&net, node).is_empty()));
        assert_agree(&net, &net.nodes(), LAST);
        planters.assert_each_ran_once(&net, ada);
    }
}

#[test]
fn a_short_outage_of_the_host_causes_no_migration() {
    for seed in 0..6 {
        let (mut net, players) = under_way::<2>(seed, host_bot(), lossy());
        let mut planters = Planters::new(&players);
        split(&mut net, &[HOST], true);
        planters.run_for(&mut net, seconds(2));
        split(&mut net, &[HOST], false);
        net.finish();
        assert!(players.iter().all(|&node| net.stats(node).migrations == 0));
        assert_agree(&net, &net.nodes(), LAST);
        planters.assert_each_ran_once(&net, HOST);
    }
}

#[test]
fn a_host_that_comes_back_at_any_moment_leaves_one_match() {
    let outages_ms = (2750..5000).step_by(125).chain([8000, 12_000]);
    for (seed, outage_ms) in (0..).zip(outages_ms) {
        let (mut net, players @ [ada, _]) = under_way(seed, host_bot(), lossy());
        let mut planters = Planters::new(&players);
        split(&mut net, &[HOST], true);
        planters.run_for(&mut net, ms(outage_ms));
        net.run_for(ms(outage_ms % 250));
        split(&mut net, &[HOST], false);
        net.finish();
        assert_agree_with(&net, ada, &net.nodes(), LAST);
        planters.assert_each_ran_once(&net, ada);
        assert_eq!(seat(&net, HOST), Some(0), "{outage_ms}");
        assert_eq!(hosts(&net, HOST), hosts(&net, ada), "{outage_ms}");
        assert!(outage_ms < 5000 || hosts(&net, HOST).len() == 1);
    }
}

#[test]
fn a_deposed_host_gets_its_seat_back_from_the_bot_and_plays_on() {
    let options = HostOptions::new().player("Host").staff(Crew).stand_in();
    let (mut net, [ada, _]) = under_way(1, options, lan());
    split(&mut net, &[HOST], true);
    net.run_for(seconds(6));
    assert!(net.log(ada).lobby.member("bot 1").is_some());
    split(&mut net, &[HOST], false);
    net.run_for(seconds(2));
    assert!(net.log(ada).lobby.member("bot 1").is_none());
    let mut planters = Planters::new(&[HOST]);
    planters.run_for(&mut net, seconds(2));
    net.finish();
    assert_agree_with(&net, ada, &net.nodes(), LAST);
    planters.assert_each_ran_once(&net, ada);
}

#[test]
fn those_who_stayed_with_a_deposed_host_are_sent_to_its_successor() {
    for (options, is_dedicated) in [(host_bot(), false), (HostOptions::new(), true)] {
        let (mut net, players @ [ada, .., dee]) = under_way::<4>(1, options, lan());
        split(&mut net, &[HOST, dee], true);
        net.run_for(seconds(12));
        split(&mut net, &[HOST, dee], false);
        net.finish();
        assert_eq!(hosts(&net, dee), ["Ada"]);
        assert_agree_with(&net, ada, &players, LAST);
        let failure = net.outcome(HOST).failure;
        assert_eq!(matches!(failure, Some(Failure::Replaced(by)) if by == "Ada"), is_dedicated);
    }
}
