//! A command runs a horizon after it is issued, or its issuer alone is told why not.

use phalanx_engine::{HostRng, MAX_COMMAND_BYTES, Occupant};

use crate::setup::*;

#[test]
fn delay_is_300_to_500_ms_at_any_speed() {
    for percent in [50, 100, 1000] {
        let speed = Speed::from_percent(percent).unwrap();
        // With no seat, what the host measures is its planner.
        let mut net = host(2, HostOptions::new().wait(2).speed(speed).steps(1000));
        join(&mut net, bot("Ada"), lan());
        let idle = join(&mut net, ClientOptions::new("Idle"), lan());
        finish_in_agreement(&mut net, 1000);
        assert_eq!(net.now().as_secs_f32().round() as u32, 5000 / percent);
        for &node in &net.nodes()[..2] {
            let delay = net.outcome(node).stats.command_delay_ms.unwrap();
            assert!(300 <= delay.p50 && delay.p99 <= 500, "{node:?} at {percent}%: {delay:?}");
        }
        assert_eq!(net.outcome(idle).stats.command_delay_ms, None);
    }
}

#[test]
fn a_late_command_goes_into_the_next_turn() {
    let mut net = host(1, HostOptions::new().wait(1).steps(100));
    let ada = join(&mut net, ClientOptions::new("Ada"), lan());
    run_to(&mut net, ada, 10);
    net.issue(ada, plant(0));
    run_to(&mut net, ada, 30);
    net.set(ada, lan().cut());
    net.issue(ada, plant(0));
    run_to(&mut net, HOST, 60);
    net.set(ada, lan());
    net.finish();
    assert_eq!(player_steps(&net), [18, 61]);
    assert_agree(&net, &net.nodes(), 100);
}

#[test]
fn illegal_commands_are_told_to_their_issuer_and_harm_nothing() {
    let mut net = host(2, HostOptions::new().player("Host").wait(2).steps(100));
    let ada = join(&mut net, ClientOptions::new("Ada"), lan());
    let eve = join(&mut net, ClientOptions::new("Eve").spectate(), lan());
    run_to(&mut net, ada, 5);
    let frame = net.log(ada).snapshot.clone().unwrap();
    let player = *frame.players().keys().next().unwrap();
    let others_tree = frame.world().plots[0].trees.key[0];
    let (name, occupant) = ("Ada".into(), Occupant::Guest);
    let illegal = [
        (GameCommand::Play(vec![0; MAX_COMMAND_BYTES + 1]), "past the limit"),
        (plant(0), "not your plot"),
        (GameCommand::Join { player, name, seat: Some(0), occupant }, "only the host"),
        (GameCommand::Leave(player), "only the host"),
        (GameCommand::Play(vec![99; MAX_COMMAND_BYTES]), ""),
        (GameCommand::play(&Command::Pick(1, others_tree)), "does not grow there"),
    ];
    illegal.iter().for_each(|(command, _)| net.issue(ada, command.clone()));
    net.issue(ada, plant(1));
    net.issue(eve, GameCommand::Pause);
    net.issue(HOST, plant(1));
    finish_in_agreement(&mut net, 100);
    let told = rejections(&net, ada);
    assert_eq!(told.len(), illegal.len(), "{told:?}");
    assert!(told.iter().zip(&illegal).all(|(told, (_, why))| told.contains(why)), "{told:?}");
    assert_eq!(rejections(&net, eve), ["a spectator cannot give commands"]);
    assert_eq!(rejections(&net, HOST), ["not your plot"]);
    assert_eq!(player_steps(&net).len(), 2);
}

#[test]
fn junk_datagrams_are_counted_and_change_nothing() {
    let play = |junk: u64| {
        let mut net = host(2, host_bot().wait(1).steps(110));
        let ada = join(&mut net, bot("Ada"), lan());
        let mut rng = HostRng::from_seed(3);
        for step in 1..=junk {
            run_to(&mut net, ada, step);
            let bytes: Vec<_> = (0..rng.below(1500)).map(|_| rng.next_u32() as u8).collect();
            net.nodes().into_iter().for_each(|node| net.inject(node, &bytes));
        }
        net.finish();
        assert!(net.nodes().iter().all(|&node| net.outcome(node).stats.junk_datagrams == junk));
        net.log(ada).checksums.clone()
    };
    assert_eq!(play(100), play(0));
}
