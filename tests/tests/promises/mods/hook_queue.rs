//! Hooks that do not fit in a tick's operations wait for a later one, and none is lost unreported.

use phalanx_sim::ShipField;
use phalanx_sim::limits::MAX_WAITING_CALLS;

use super::{Trial, assert_deterministic};

const POSTS: &str = r#"
    [[ship_type]]
    name = "post"
    hull = 10
    speed = 0
    radius = 2
    behaviours = [{ name = "charm" }]
"#;
const CHARGE: ShipField<'_> = ShipField::new("trial.charge");

fn charges(trial: &Trial) -> Vec<i32> {
    Vec::from_iter(trial.world().planets().flat_map(|it| it.ships()).map(|it| it.field(CHARGE)))
}

#[test]
fn every_one_of_5000_spawn_hooks_runs_once_and_in_order() {
    let mut trial = Trial::with_data(
        POSTS,
        r#"fn found() { spawn(me.home, "post", 5000); }"#,
        r#"fn on_spawn(ship) { add_field(ship, "charge", 100 + tick()); }"#,
    );
    assert_eq!(trial.run(9), [""; 0]);
    let ticks = charges(&trial);
    assert!(ticks.len() == 5000 && ticks.is_sorted() && ticks[0] > 100, "{:?}", ticks[0]);
    assert!((ticks[0] + 1..110).contains(&ticks[4999]), "{}", ticks[4999]);
}

#[test]
fn all_the_additions_of_one_tick_count() {
    let mut trial = Trial::with_data(
        POSTS,
        r#"fn found() { spawn(me.home, "post", 300); }"#,
        r#"fn on_spawn(ship) { add_field(ships(#{ limit: 1 }), "charge", 3); }"#,
    );
    trial.run(3);
    assert_eq!(charges(&trial)[..2], [900, 0]);
}

#[test]
fn hooks_and_events_that_wait_still_read_the_dead() {
    let faction = r#"
        fn found() { set_field(spawn(me.home, "post", 120), "charge", 2); }
        fn stage1() { destroy(ships()); }
        fn on_ship_destroyed(ship) {
            for n in 0..4000 {}
            if attacker_faction() == me { data.count += field(ship, "charge"); }
            if data.count == 240 { log(`events ${ship.type} ${ship.exists}`); }
        }
        fn on_event(name, charge) { shared.total += charge; if shared.total == 240 { log("hooks"); } }"#;
    let behaviour =
        r#"fn on_death(ship) { for n in 0..4000 {} emit("died", field(ship, "charge")); }"#;
    let mut trial = Trial::with_data(POSTS, faction, behaviour);
    assert_eq!((trial.run(10), trial.world().ship_count()), (Vec::new(), 0));
    let mut logged = trial.run(10);
    logged.sort();
    assert_eq!(logged, ["events post false", "hooks"]);
    trial.subject.steps = 18;
    assert_deterministic(&trial.subject, "waiting hooks");
}

#[test]
fn scrapping_a_ship_leaves_the_calls_that_wait_for_wrecks() {
    let faction = r#"
        fn found() { spawn(me.home, "lamp", 1); destroy(spawn(me.home, "post", 60)); }
        fn on_event(name, it) { data.count += 1; if data.count == 1 { scrap(ships()); } if data.count == 60 { log("all"); } }"#;
    let behaviour = r#"fn on_death(ship) { for n in 0..4000 {} emit("died"); } fn on_spawn(ship) { for n in 0..4000 {} }"#;
    assert_eq!(Trial::with_data(POSTS, faction, behaviour).run(9), ["all"]);
}

#[test]
fn calls_past_the_limit_are_dropped_and_reported() {
    let count = MAX_WAITING_CALLS + 500;
    let faction =
        format!(r#"fn found() {{ spawn(me.home, "post", {count}, #{{ asleep: true }}); }}"#);
    let mut trial = Trial::with_data(
        POSTS,
        &faction,
        r#"fn on_spawn(ship) { for n in 0..4000 {} add_field(ship, "charge", 1); }"#,
    );
    let logged = trial.run(1);
    let dropped = 500 - charges(&trial).iter().sum::<i32>();
    assert_eq!(
        logged,
        [format!("{dropped} calls were dropped, because 50000 were already waiting")]
    );
}
