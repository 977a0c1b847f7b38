//! A spectator who is delayed learns nothing of the match early, and lacks nothing else.

use crate::setup::*;

#[test]
fn a_delayed_spectator_joins_at_once_and_never_sees_a_step_early() {
    for joins_on in [0, 50, 333] {
        let mut net = host(1, host_bot().spectator_delay(10).steps(900));
        run_to(&mut net, HOST, joins_on);
        let eve = join(&mut net, ClientOptions::new("Eve").spectate(), lossy());
        net.run_for(seconds(3));
        assert_eq!(count!(net, eve, Event::Loaded { .. }), 1);
        net.issue(eve, GameCommand::Pause);
        for (until, link) in [(500, lossy()), (750, lan().cut()), (899, lossy())] {
            net.set(eve, link);
            net.run_until(|net| {
                // The host has sealed one more than it has run.
                assert!(net.step(eve) <= (net.step(HOST) + 1).saturating_sub(200));
                net.step(HOST) >= until
            });
        }
        assert!(net.step(eve) >= 690);
        finish_in_agreement(&mut net, 900);
        assert_eq!(rejections(&net, eve), ["a spectator cannot give commands"]);
        assert_eq!(net.stats(eve).steps_skipped, 0);
        let conditions: Vec<_> = named(&net, HOST).into_iter().map(|(_, it)| it).collect();
        assert_eq!(conditions, [Condition::Silent, Condition::Away, Condition::Fine]);
    }
}

#[test]
fn a_delayed_spectator_is_repaired_without_a_glimpse_ahead() {
    for delay_s in [2, 40] {
        let delay = 20 * u64::from(delay_s);
        let mut net = host(1, HostOptions::new().spectator_delay(delay_s).wait(1).steps(1400));
        let options = ClientOptions::new("Eve").spectate().corrupt("basket@50".parse().unwrap());
        let eve = join(&mut net, options, lossy());
        net.run_until(|net| {
            assert!(net.step(eve) <= (net.step(HOST) + 1).saturating_sub(delay));
            net.step(HOST) == 1399
        });
        assert_eq!((net.stats(eve).repairs, net.outcome(eve).desynced), (1, false));
        net.finish();
        assert_eq!(net.log(eve).checksums, net.log(HOST).checksums);
    }
}

#[test]
fn the_delay_ends_when_the_leader_seats_a_spectator_and_starts_when_they_leave_it() {
    let mut net = host(2, host_bot().spectator_delay(30).steps(1600));
    let eve = join(&mut net, ClientOptions::new("Eve").spectate(), lan());
    run_to(&mut net, HOST, 700);
    assert_denied(&mut net, eve, Control::Sit(Some(1)), "only the leader");
    assert_eq!(ask(&mut net, HOST, Control::Place("Eve".into(), Some(1))), None);
    assert!(net.step(HOST) - net.step(eve) < 5);
    assert_eq!(ask(&mut net, eve, Control::Sit(None)), None);
    run_to(&mut net, HOST, 1500);
    assert!(net.step(HOST) - net.step(eve) >= 600);
    finish_in_agreement(&mut net, 1600);
}
