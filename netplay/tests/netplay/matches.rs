//! One match follows another, and takes nothing over from it.

use phalanx_engine::Checksum;
use phalanx_netplay::Stage;

use crate::lobby::dedicated;
use crate::setup::*;

/// The seats, the last step and the checksum of each match that has had its results.
fn results(net: &Net, node: Node) -> Vec<(usize, u64, Checksum)> {
    let ends = events!(net, node, Event::Results(outcome) => &outcome.last).into_iter().flatten();
    ends.map(|it| (it.snapshot.world().plots.len(), it.snapshot.step(), it.checksum)).collect()
}

#[test]
fn scenarios_rotate_with_results_between_them() {
    let rotation = ["4", "2"].map(String::from).into();
    let mut net = host(3, dedicated().matches(5).rotate(rotation).wait(2).steps(60));
    let players = ["Ada", "Bob"].map(|name| join(&mut net, bot(name), lossy()));
    net.finish();
    let played = results(&net, HOST);
    assert_eq!(played.iter().map(|it| it.0).collect::<Vec<_>>(), [3, 4, 2, 3]);
    assert_agree(&net, &net.nodes(), 60);
    for node in players {
        assert_eq!(results(&net, node), played);
        assert_eq!(count!(net, node, Event::Loaded { .. }), 5);
        let stats = net.stats(node);
        assert!(stats.longest_gap_ms < 500, "{stats:?}");
        assert!(stats.command_delay_ms.unwrap().p99 <= 700, "{stats:?}");
    }
}

#[test]
fn a_second_match_equals_the_first() {
    let mut net = host(3, dedicated().bot_seat(2).matches(2).wait(1).steps(200));
    let ada = join(&mut net, ClientOptions::new("Ada").identity(identity(1)), lan());
    finish_in_agreement(&mut net, 200);
    assert_eq!(results(&net, ada), [(3, 200, net.log(ada).checksums[&200])]);
}

#[test]
fn a_led_host_goes_back_to_its_lobby_with_those_who_were_away_or_came_late() {
    let mut net = host(3, dedicated().wait_for_leader().matches(2).steps(100));
    let ada = join_in_turn(&mut net, bot("Ada"), lan());
    let bob = join_in_turn(&mut net, bot("Bob").unready(), lossy());
    ask(&mut net, bob, Control::Ready(true));
    assert_eq!(ask(&mut net, ada, Control::Start), None);
    run_to(&mut net, bob, 50);
    net.set(bob, lan().cut());
    net.run_until(|net| net.log(ada).lobby.stage == Stage::Results);
    let cy = join_in_turn(&mut net, bot("Cy"), lossy());
    net.run_until(|net| net.log(ada).lobby.stage == Stage::Lobby);
    net.set(bob, lossy());
    net.run_for(seconds(3));
    assert_denied(&mut net, ada, Control::Start, "not everyone is ready: Bob");
    ask(&mut net, bob, Control::Ready(true));
    assert_eq!(ask(&mut net, ada, Control::Start), None);
    finish_in_agreement(&mut net, 100);
    assert_eq!([ada, bob, cy].map(|node| seat(&net, node)), [0, 1, 2].map(Some));
    assert_eq!([ada, bob, cy].map(|node| results(&net, node).len()), [1, 1, 0]);
}

#[test]
fn a_deserted_match_ends_and_the_next_waits_for_players() {
    let mut net = host(3, dedicated().bot_seat(2).matches(u32::MAX).wait(1));
    let ada = join(&mut net, bot("Ada").steps(40), lan());
    net.run_for(seconds(30));
    assert!(net.has_ended(ada) && results(&net, HOST)[0].1 < 50);
    let lobby = &net.log(HOST).lobby;
    assert_eq!((lobby.stage, lobby.number), (Stage::Lobby, 1));
    let bob = join(&mut net, bot("Bob"), lan());
    run_to(&mut net, bob, 20);
    net.stop(HOST);
    net.finish();
    assert_agree(&net, &[HOST, bob], net.step(HOST));
}

#[test]
fn a_leaders_choice_takes_nothing_out_of_the_rotation() {
    let mut net = host(3, dedicated().matches(4).rotate(vec!["4".into()]).wait(1).steps(20));
    assert_eq!(ask(&mut net, HOST, Control::Scenario("2".into())), None);
    join(&mut net, bot("Ada"), lan());
    net.finish();
    assert_eq!(results(&net, HOST).iter().map(|it| it.0).collect::<Vec<_>>(), [2, 4, 3]);
}
