use phalanx_engine::HostRng;
use phalanx_orchard::Orchard;

use super::*;

fn relay(target: Side) -> Relay<Orchard> {
    Relay::new(Orchard, phalanx_orchard::start(2, 7), target)
}

fn no_script_panics(target: Side) {
    let mut all = Vec::new();
    for seed in 0..60 {
        let mut rng = HostRng::from_seed(seed);
        let script: Vec<_> = (0..300).map(|_| rng.next_u32() as u8).collect();
        let ran = std::panic::catch_unwind(|| run(relay(target), &script).decoded);
        all.extend(ran.unwrap_or_else(|_| panic!("the script of seed {seed} found a fault")));
    }
    let [decoded, malformed] = [true, false].map(|it| all.iter().filter(|&&ok| ok == it).count());
    assert!(decoded > malformed.max(150), "{decoded} decoded, and {malformed} did not");
}

#[test]
fn no_script_makes_a_host_panic() {
    no_script_panics(Side::Host);
}

#[test]
fn no_script_makes_a_client_panic() {
    no_script_panics(Side::Client);
}

#[test]
fn a_match_is_played_and_repaired_through_the_relay() {
    let mut relay = relay(Side::Host);
    relay.wait(200);
    relay.hang_up();
    relay.wait(200);
    let outcome = relay.peer(Side::Client).0.outcome();
    assert!(outcome.stats.repairs > 0 && outcome.stats.reconnects == 1, "{:?}", outcome.stats);
    assert!(outcome.last.unwrap().snapshot.step() > 70);
}
