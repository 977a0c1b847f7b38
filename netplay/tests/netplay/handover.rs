//! A host that quits leaves the match to a successor, or is waited for.

use phalanx_engine::State;

use crate::autosaves::autosaves;
use crate::migration::{LAST, hosts, under_way};
use crate::setup::*;

#[test]
fn a_host_that_quits_hands_over_with_hardly_a_gap() {
    for (seed, link, gap_ms) in
        [(0, lan(), 200), (1, lossy(), 2500), (2, lossy(), 2500), (3, lossy(), 2500)]
    {
        let (mut net, players @ [ada, bob, _]) = under_way(seed, host_bot(), link);
        let mut planters = Planters::new(&players);
        planters.run_for(&mut net, seconds(2));
        net.stop(HOST);
        planters.run_for(&mut net, seconds(6));
        assert!(net.has_ended(HOST) && net.outcome(HOST).failure.is_none());
        net.finish();
        assert_agree_with(&net, ada, &players, LAST);
        planters.assert_each_ran_once(&net, bob);
        assert!(net.log(bob).lobby.member("Host").is_none());
        for node in players {
            assert_eq!(hosts(&net, node), ["Ada"]);
            assert!(net.stats(node).longest_gap_ms < gap_ms, "{:?}", net.stats(node));
        }
    }
}

#[test]
fn a_lone_client_is_handed_the_planners_memory_and_the_queued_commands() {
    for stop_on in [45, 60, 75] {
        let (mut net, [ada]) = under_way(1, HostOptions::new().player("Host"), lan());
        run_to(&mut net, HOST, stop_on);
        let mut planters = Planters::new(&[HOST, ada]);
        planters.run_for(&mut net, ms(250));
        net.stop(HOST);
        net.finish();
        assert_agree_with(&net, ada, &[ada], LAST);
        planters.assert_each_ran_once(&net, ada);
        let commands = net.log(ada).turns.iter().flat_map(|turn| &turn.commands);
        let rain = commands.filter_map(|it| match (it.issuer, &it.command) {
            (Issuer::Host, GameCommand::Play(bytes)) => Command::from_bytes(bytes).ok(),
            _ => None,
        });
        let rain: Vec<_> = rain.collect();
        let in_turn = (0..3).cycle().map(Command::Rain).take(rain.len().max(10));
        assert_eq!(rain, in_turn.collect::<Vec<_>>());
    }
}

#[test]
fn the_others_elect_a_host_if_the_heir_dies_with_the_handover() {
    let (mut net, [ada, rest @ ..]) = under_way::<3>(1, host_bot(), lan());
    let mut planters = Planters::new(&rest);
    net.kill(ada);
    net.stop(HOST);
    planters.run_for(&mut net, seconds(6));
    net.finish();
    assert_eq!(hosts(&net, rest[1]), ["Bob"]);
    assert_agree_with(&net, rest[0], &rest, LAST);
    planters.assert_each_ran_once(&net, rest[1]);
}

#[test]
fn an_heir_that_nobody_could_reach_gives_way_to_the_one_they_elected() {
    let (mut net, players @ [ada, bob, cy]) = under_way(1, host_bot(), lan());
    [bob, cy].into_iter().for_each(|node| net.partition(ada, node, true));
    net.stop(HOST);
    net.run_for(seconds(7));
    [bob, cy].into_iter().for_each(|node| net.partition(ada, node, false));
    net.finish();
    assert_eq!(hosts(&net, ada), ["Ada", "Bob"]);
    assert_agree_with(&net, bob, &players, LAST);
}

#[test]
fn a_successor_that_reaches_its_own_limit_hands_over_again() {
    let mut net = host(3, host_bot().wait(2).steps(200));
    let ada = join_in_turn(&mut net, heir("Ada").steps(100), lan());
    let bob = join_in_turn(&mut net, heir("Bob"), lan());
    run_to(&mut net, HOST, 40);
    net.stop(HOST);
    net.finish();
    assert_eq!(hosts(&net, bob), ["Ada", "Bob"]);
    assert_agree_with(&net, bob, &[ada], 100);
    assert_agree_with(&net, bob, &[bob], 200);
}

#[test]
fn a_newcomer_needs_the_password_of_the_successor_too() {
    let mut net = host(3, host_bot().password("swordfish").wait(1).steps(200));
    let ada = join(&mut net, heir("Ada").password("swordfish"), lan());
    run_to(&mut net, ada, 40);
    net.stop(HOST);
    run_to(&mut net, ada, 60);
    let bob = net.add(client(&net, ada, bot("Bob").password("swordfish")), lan());
    let eve = net.add(client(&net, ada, bot("Eve")), lan());
    net.finish();
    assert_agree_with(&net, ada, &[bob], 200);
    assert!(refusal(&net, eve).contains("has a password"));
}

#[test]
fn without_migration_the_clients_wait_for_the_host_to_restart_from_its_save() {
    for is_clean in [true, false] {
        let options = || HostOptions::new().identity(identity(9)).no_migration().autosave(1);
        let (mut net, players @ [ada, bob]) = under_way(1, options(), lossy());
        run_to(&mut net, HOST, 110);
        if is_clean {
            net.stop(HOST);
        }
        net.set(HOST, lan().cut());
        let saved = autosaves(&net, HOST).pop().cloned();
        net.run_for(seconds(15));
        let seats = players.map(|node| seat(&net, node));
        net.restart(HOST, host_of(saved.unwrap(), options().wait(2).steps(LAST)));
        net.set(HOST, lan());
        net.finish();
        assert_agree(&net, &[HOST, ada, bob], LAST);
        assert_eq!(players.map(|node| seat(&net, node)), seats);
        for node in players {
            assert_eq!((hosts(&net, node).len(), count!(net, node, Event::Reconnected)), (0, 1));
        }
    }
}

#[test]
fn a_command_that_a_restarted_host_cannot_place_is_told_to_its_issuer() {
    let options = || HostOptions::new().identity(identity(9)).no_migration().steps(200);
    let mut net = host(1, options());
    let ada = join(&mut net, ClientOptions::new("Ada"), lan());
    run_to(&mut net, ada, 40);
    let saved = save(&mut net, HOST);
    net.set(HOST, lan().cut());
    net.issue(ada, plant(0));
    net.restart(HOST, host_of(saved, options()));
    net.run_for(seconds(2));
    net.set(HOST, lan());
    net.finish();
    assert_agree(&net, &[HOST, ada], 200);
    assert_eq!((player_steps(&net).len(), rejections(&net, ada).len()), (0, 1));
}

#[test]
fn callers_cannot_keep_a_host_that_has_quit_from_ending() {
    let mut net = host(1, HostOptions::new().no_migration());
    for _ in 0..12 {
        join(&mut net, ClientOptions::new("Eve").spectate(), lossy().delay_ms(300));
    }
    run_to(&mut net, HOST, 30);
    net.stop(HOST);
    net.run_for(ms(100));
    assert!(net.has_ended(HOST));
}
