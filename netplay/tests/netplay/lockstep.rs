//! Every peer runs the same steps, and none waits for another.

use crate::setup::*;

#[test]
fn one_two_and_four_peers_agree_and_run_each_request_once() {
    for clients in [0, 1, 3] {
        let mut net = host(4, host_bot().wait(clients).steps(410));
        for _ in 0..clients {
            join(&mut net, bot("Bot"), lossy());
        }
        finish_in_agreement(&mut net, 410);
        let log = net.log(HOST);
        let commands = || log.turns.iter().flat_map(|turn| &turn.commands);
        let frame = log.snapshot.as_ref().unwrap();
        let requests = commands().filter(|c| c.issuer == Issuer::Request).map(|c| c.seq);
        assert!(frame.requests().0 > 10 && requests.eq(0..frame.requests().0));
        assert_eq!(frame.players().len(), clients + 1);
        for (&id, player) in frame.players() {
            let seqs = commands().filter(|c| c.issuer == Issuer::Player(id)).map(|c| c.seq);
            assert!(player.last_seq > 10 && seqs.eq(1..=player.last_seq));
        }
        let planted = commands().filter(|c| c.keys.count > 0).count();
        let trees: usize = frame.world().plots.iter().map(|plot| plot.trees.len()).sum();
        assert_eq!((trees, frame.commands_run()), (4 + planted, commands().count() as u64));
    }
}

#[test]
fn one_seed_gives_one_match() {
    let play = |seed| {
        let mut net = seeded(seed, 2, host_bot().steps(99));
        let ada = join(&mut net, bot("Ada"), lossy().loss_percent(50));
        finish_in_agreement(&mut net, 99);
        (net.log(ada).checksums.clone(), net.outcome(ada).stats)
    };
    assert_eq!(play(1), play(1));
    assert_ne!(play(1), play(2));
}

#[test]
fn a_silent_peer_is_named_and_delays_nobody() {
    let mut net = host(3, host_bot().wait(2).steps(600));
    let (ada, bob) = (join(&mut net, bot("Ada"), lan()), join(&mut net, bot("Bob"), lan()));
    run_to(&mut net, HOST, 100);
    net.set(bob, lan().cut());
    net.run_for(seconds(20));
    assert_eq!(net.step(HOST), 500);
    net.finish();
    assert_agree(&net, &[HOST, ada], 600);
    assert_eq!(net.outcome(ada).stats.stalled_ms, 0);
    for node in [HOST, ada] {
        assert_eq!(named(&net, node), [("Bob", Condition::Silent), ("Bob", Condition::Away)]);
    }
}

#[test]
fn a_client_counts_an_outage_as_a_stall_and_catches_up() {
    let mut net = host(2, host_bot().wait(1).steps(300));
    let ada = join(&mut net, bot("Ada"), lan());
    run_to(&mut net, ada, 100);
    net.set(ada, lan().cut());
    net.run_for(seconds(3));
    net.set(ada, lan());
    net.run_for(seconds(1));
    assert!(net.step(HOST) - net.step(ada) <= 2);
    finish_in_agreement(&mut net, 300);
    let stalled_ms = net.outcome(ada).stats.stalled_ms;
    assert!((2800..3100).contains(&stalled_ms), "{stalled_ms}");
}

#[test]
fn a_pause_stops_game_time_until_anyone_resumes() {
    let mut net = host(2, host_bot().wait(1).steps(200));
    let ada = join(&mut net, bot("Ada"), lan());
    run_to(&mut net, ada, 20);
    net.issue(ada, GameCommand::Pause);
    run_to(&mut net, HOST, 70);
    net.issue(HOST, GameCommand::Resume);
    net.issue(ada, GameCommand::Resume);
    finish_in_agreement(&mut net, 200);
    let paused = 200 - net.outcome(ada).last.unwrap().snapshot.tick();
    assert!((48..=50).contains(&paused), "{paused}");
}
