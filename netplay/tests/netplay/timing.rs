//! Play stays even and commands prompt, whatever the link and the clocks.

use crate::setup::*;

fn lag(net: &Net, node: Node) -> u64 {
    net.step(HOST) - net.step(node)
}

#[test]
fn a_lossy_link_seldom_stalls_and_keeps_commands_prompt() {
    for (loss_percent, p99_ms) in [(20, 700), (5, 500)] {
        for seed in 0..3 {
            let link = Conditions::new().loss_percent(loss_percent).delay_ms(75).jitter_ms(20);
            let mut net = seeded(seed, 3, host_bot().wait(2).steps(1200));
            let clients = ["Ada", "Bob"].map(|name| join(&mut net, bot(name), link));
            finish_in_agreement(&mut net, 1200);
            for stats in clients.map(|node| net.stats(node)) {
                assert!(stats.stalled_ms < 600, "{stats:?}");
                assert!(stats.command_delay_ms.unwrap().p99 <= p99_ms, "{stats:?}");
            }
        }
    }
}

#[test]
fn clocks_that_are_one_percent_apart_pile_up_nothing() {
    let mut net = host(2, HostOptions::new().wait(2));
    let link = Conditions::new().loss_percent(5).delay_ms(75).jitter_ms(20);
    let clients = [10_000, -10_000].map(|drift| {
        let node = join(&mut net, ClientOptions::new("Ada"), link);
        net.set_drift(node, drift);
        node
    });
    run_to(&mut net, HOST, 1);
    // Steps go on, and cost the test less.
    net.issue(HOST, GameCommand::Pause);
    for _ in 0..120 {
        net.run_for(seconds(10));
        for node in clients {
            let (lag, stats) = (lag(&net, node), net.stats(node));
            assert!((2..=4).contains(&lag) && stats.buffer_ms <= 80, "{lag}, {stats:?}");
        }
    }
    for stats in clients.map(|node| net.stats(node)) {
        assert!(stats.stalled_ms < 1200 && stats.horizon_ms == 400, "{stats:?}");
    }
    net.stop(HOST);
    net.finish();
    assert_agree(&net, &net.nodes(), net.step(HOST));
}

#[test]
fn the_horizon_grows_slowly_on_a_long_link_and_shrinks_back() {
    let mut net = host(2, HostOptions::new().wait(2));
    let ada = join(&mut net, ClientOptions::new("Ada"), lan());
    let bob = join(&mut net, ClientOptions::new("Bob"), lan());
    run_to(&mut net, ada, 100);
    for (link, settles_on) in [(lan().delay_ms(320), 800), (lan(), 400)] {
        net.set(ada, link);
        for _ in 0..14 {
            let before = net.stats(ada).horizon_ms;
            net.run_for(seconds(4));
            assert!(net.stats(ada).horizon_ms.abs_diff(before) <= 100);
        }
        let horizon_ms = net.stats(ada).horizon_ms;
        assert!((settles_on..=settles_on + 100).contains(&horizon_ms), "{:?}", net.stats(ada));
        assert_eq!(net.stats(bob).horizon_ms, 400);
        let asked = net.step(ada) + horizon_ms / 50;
        net.issue(ada, plant(0));
        run_to(&mut net, ada, asked + 5);
        assert_eq!(player_steps(&net).pop(), Some(asked));
    }
}

#[test]
fn the_horizon_is_one_step_until_another_player_comes() {
    let mut net = host(2, HostOptions::new().player("Host"));
    join(&mut net, ClientOptions::new("Eve").spectate(), lan());
    run_to(&mut net, HOST, 10);
    net.issue(HOST, plant(0));
    assert_eq!(net.stats(HOST).horizon_ms, 50);
    join(&mut net, ClientOptions::new("Ada"), lan());
    run_to(&mut net, HOST, 20);
    net.issue(HOST, plant(0));
    run_to(&mut net, HOST, 40);
    assert_eq!((player_steps(&net), net.stats(HOST).horizon_ms), (vec![11, 28], 400));
}

#[test]
fn the_buffer_deepens_with_jitter_and_drains_without() {
    let mut net = host(1, HostOptions::new().wait(1));
    let ada = join(&mut net, ClientOptions::new("Ada"), lan());
    run_to(&mut net, ada, 100);
    assert_eq!(net.stats(ada).buffer_ms, 50);
    let mut planters = Planters::new(&[ada]);
    net.set(ada, lan().loss_percent(40).jitter_ms(300));
    planters.run_for(&mut net, seconds(20));
    let adapted = net.stats(ada);
    planters.run_for(&mut net, seconds(30));
    assert!(adapted.buffer_ms >= 100, "{adapted:?}");
    assert!(net.stats(ada).stalled_ms - adapted.stalled_ms < 600, "{:?}", net.stats(ada));
    net.set(ada, lan());
    net.run_for(seconds(20));
    assert!(net.stats(ada).buffer_ms == 50 && lag(&net, ada) <= 2, "{:?}", net.stats(ada));
}
