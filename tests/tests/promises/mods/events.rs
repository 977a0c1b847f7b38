//! Scripts are told of what happens, with who did it.

use phalanx_engine::math::Vec2;
use phalanx_sim::{Action, Command, Place};

use super::Trial;

#[test]
fn a_kill_is_told_to_the_killer_the_victim_and_the_factions() {
    let faction = r#"
        fn found() {
            spawn(me.home, "sprite", 1, #{ faction: red() });
            hurt(spawn(me.home, "sprite", 1, #{ faction: blue(), at: point(100, 0) }), 55);
        }
        fn on_ship_destroyed(ship) { log(`${ship.faction} lost one to ${attacker().faction}`); }"#;
    let behaviour = r#"
        fn on_damage_dealt(ship, victim, damage) { if me.name == "red" { log(`dealt ${damage} to ${victim.faction}`); } }
        fn on_hit(ship, by, damage) { if me.name == "red" { log(`hit by ${attacker().faction}`); } }
        fn on_kill(ship, victim) { log(`${me} killed a ${victim.type}`); }
        fn on_death(ship) { log(`${me} fell to ${attacker_faction()}`); }"#;
    let mut logged = Trial::new(faction, behaviour).run(20);
    logged.sort();
    let expected = [
        "blue fell to red",
        "blue lost one to red",
        "dealt 9 to blue",
        "hit by blue",
        "red killed a sprite",
    ];
    assert_eq!(logged, expected);
}

#[test]
fn a_kill_by_a_hook_is_credited_to_its_ship() {
    let faction = r#"fn found() {
        spawn(me.home, "sprite", 1);
        spawn(me.home, "lamp", 1, #{ faction: red(), at: point(900, 0) });
    }"#;
    let behaviour = r#"fn on_spawn(ship) { hurt(enemies_near(ship.position, 1000, 1), 60000); }
        fn on_kill(ship, victim) { log(victim.type); }"#;
    assert_eq!(Trial::new(faction, behaviour).run(3), ["lamp"]);
}

#[test]
fn factions_hear_of_joins_research_building_captures_and_defeats() {
    let faction = r#"
        fn found() { set_owner(planets()[1], red()); grant_metal(red(), 50); spawn(planets()[1], "sprite", 1, #{ faction: red() }); }
        fn on_capture(planet, from, to) { log(`${planet}: ${from} to ${to}`); }
        fn on_join(faction) { log(`${faction} joined`); }
        fn on_research(faction, upgrade) { log(`${faction} has ${upgrade}`); }
        fn on_ship_built(ship) { log(`${ship.faction} built a ${ship.type}`); }
        fn on_defeat(faction) { log(`${faction} is out`); }"#;
    let mut trial = Trial::new(faction, "");
    assert_eq!(trial.run(1), ["moor: () to red"]);
    trial.host.join("Ada", Some(0));
    assert_eq!(trial.run(6), ["red joined"]);
    let (red, planet) = (trial.key("red"), trial.world().planets().nth(1).unwrap().key());
    let place = Place { planet, at: Vec2::int(500, 0) };
    for (faction, action, told) in [
        (red, Action::Research("glitter".into()), "red has glitter"),
        (red, Action::Build { ship: "sprite".into(), place }, "red built a sprite"),
        (trial.key("blue"), Action::Resign, "blue is out"),
    ] {
        trial.command(&Command::Act { faction, action }).unwrap();
        assert_eq!(trial.run(11), [told]);
    }
}
