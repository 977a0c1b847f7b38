//! What the script API gives, and when what a script does takes effect.

use phalanx_engine::{Authority, Workers};
use phalanx_sim::SpaceWar;
use phalanx_tests::Modded;

use super::stored;

/// The match after some steps, and what the faction `first` has logged, after the step of each.
fn play(faction: &str, behaviour: &str, steps: u64) -> (Authority<SpaceWar>, Vec<String>) {
    play_modded(&Modded::new(faction, behaviour), steps)
}

fn play_modded(modded: &Modded, steps: u64) -> (Authority<SpaceWar>, Vec<String>) {
    let (subject, notebook) = modded.subject(steps);
    let mut host = subject.host(subject.start(), Workers::new(1), phalanx_engine::Pace::Inline);
    (0..steps).for_each(|_| drop(host.advance().unwrap()));
    let entries = notebook.take().into_iter().filter(|it| it.faction == "first");
    (host, entries.map(|it| format!("{}: {}", it.step, it.text)).collect())
}

#[test]
fn queries_give_what_the_scenario_has() {
    for (expression, expected) in [
        ("planets(#{ friendly: true })", "[grove, marsh]"),
        ("planets(#{ owner: () })", "[moor]"),
        ("planets(#{ hostile: true, enemies: true, occupied: true })", "[field]"),
        ("planets(#{ near: me.home })", "[field, grove, marsh]"),
        (
            "[ships(), ships(#{ type: \"lamp\" }), ships(#{ enemies: true, limit: 2 })]",
            "[9 ships, 1 ships, 2 ships]",
        ),
        ("ships(#{ planet: me.home, near: point(0, 300), within: 50 }).first().type", "lamp"),
        ("[route(me.home, planets()[3]).len(), hops(me.home, planets()[3])]", "[2, 2]"),
        ("nearest(me.home, [planets()[3], planets()[2]])", "marsh"),
        ("planets().max_by(\"threat\") == planets()[0]", "true"),
        (
            "[[3, 1, 2].sort_by(), [#{ n: 2 }, #{ n: 5 }].sum(\"n\"), [].first(), 2 in [1, 2]]",
            "[[1, 2, 3], 7, (), true]",
        ),
        (
            "[distance(point(3, 0), point(0, 4)), toward(point(0, 0), point(0, 9), 2) * 3 - point(1, 1)]",
            "[5, (-1, 5)]",
        ),
        ("[settings.size, data.motto, data.lair, -7 / 2, \"a\" + 1]", "[3, onward, (), -3, a1]"),
        (
            "[ships()[4].type, ships() == ships(), ships() == ships().take(2)]",
            "[sprite, true, false]",
        ),
        ("ships()[9]", "the group has no place 9"),
        ("ships().len", "write `.len()`"),
        ("me.home == \"grove\"", "it cannot compare a planet with a text"),
        (
            "{ let all = [me.home]; for n in 0..11 { all += all; } let it = `${all}`; 0 }",
            "the text is past the limit of 8192 bytes",
        ),
        ("data.lair.name", "nothing, `()` has no property `name`"),
        ("spawn(me, \"sprite\", 1)", "`spawn`: `planet` must be a planet, and is a faction"),
        ("planets(#{ onwer: me })", "`planets`: unknown key \"onwer\". Did you mean \"owner\"?"),
        ("{ data.count = \"many\"; }", "`count` must be a number, and is a text"),
        (
            "{ let it = data; it.count = 4; let it = settings; it.size = 1; }",
            "changing `settings` is never allowed",
        ),
        ("order(ships(#{ enemies: true, limit: 1 }), hold())", "is not one of this faction's"),
    ] {
        let (_, logged) = play(&format!("fn stage1() {{ log({expression}); }}"), "", 10);
        assert!(logged.iter().any(|it| it.ends_with(expected)), "{expression}: {logged:?}");
    }
}

#[test]
fn a_stage_sees_the_stages_before_it_and_a_command_its_own_deeds() {
    let script = r#"
        fn stage1() { data.crew = ships(#{ type: "lamp" }); hurt(data.crew, 1000); log(data.crew[0].hull); }
        fn stage2() { log(data.crew[0].hull); request("grow", #{ beside: [me.home], name: me.name }); }
        fn do_grow(wish) {
            data.lair = create_planet(wish.name, #{ links: wish.beside, owner: me });
            data.marks.a = #{ at: spawn(data.lair, "sprite", 1, #{ at: point(4, 5) }).position };
            shared.total += 1;
            log([data.lair.neighbours, data.marks, shared.total]);
        }"#;
    let (host, logged) = play(script, "", 11);
    assert_eq!(
        logged,
        ["10: 50000", "10: 49000", "11: [[grove], #{a: #{at: (4, 5), by: (), done: false}}, 1]"]
    );
    let world = host.simulation().snapshot().world();
    assert_eq!(world.planets().len(), 6);
    assert_eq!(
        world.shared_by("band").unwrap().value().unwrap().to_string(),
        "{last: 0, total: 2}"
    );
}

#[test]
fn a_planner_remembers_across_a_save_and_acts_by_commands() {
    let script = r#"fn plan() { memory.cycles += 1; issue("note", memory.cycles); }
        fn do_note(cycles) { if cycles != data.count + 1 { throw "forgotten"; } data.count = cycles; }"#;
    let (subject, notebook) = Modded::new(script, "").subject(0);
    let mut host = subject.solo(subject.start(), Workers::new(1));
    for _ in 0..40 {
        host = subject.solo(host.save(), Workers::new(1));
        host.advance().unwrap();
    }
    assert_eq!(notebook.take(), []);
    let data = stored(host.simulation().snapshot().world(), "first", "data");
    assert!((4..=10).any(|count| data.starts_with(&format!("{{count: {count},"))), "{data}");
}

#[test]
fn a_field_goes_with_its_ship_from_a_hook_to_a_stage() {
    let faction = r#"fn found() { data.crew = ships(#{ planet: me.home, type: "sprite" }); order(data.crew, travel(planets()[2])); }
        fn stage1() { if tick() == 30 { log([data.crew[0].planet, data.crew[0].field("charge")]); } }"#;
    let behaviour = r#"fn on_spawn(ship) { set_field(ship, "charge", settings.size); }
        fn on_arrival(ship, from) { set_field(ship, "charge", 10 * field(ship, "charge")); }"#;
    assert_eq!(play(faction, behaviour, 30).1, ["30: [marsh, 20]"]);
}

#[test]
fn ships_are_found_as_soon_as_they_are_there() {
    let script = r#"
        fn found() { log([ships().len(), planets(#{ occupied: true })]); }
        fn stage1() { request("land"); }
        fn do_land(it) { spawn(planets()[3], "lamp", 2); log(ships(#{ type: "lamp" })); }"#;
    let (_, logged) = play(script, "", 19);
    assert!(logged[0] == "0: [9, [field, grove]]" && logged[1].ends_with("3 ships"), "{logged:?}");
}

#[test]
fn a_trigger_is_told_whom_it_has_locked_on_to() {
    let faction = r#"fn stage1() {
        let foe = ships(#{ enemies: true }).first();
        let own = ships(#{ planet: foe.planet });
        trigger(own.take(1), "wink", if tick() == 10 { foe.position } else { point(0, 3000) });
    }"#;
    let behaviour = "fn on_trigger(ship, aim) {
        let foe = struck();
        log(if foe == () { aim } else { [foe.faction.name, aim == foe.position] });
    }";
    let mut modded = Modded::new(faction, behaviour);
    modded.data = modded.data.replace("cooldown = 1", "cooldown = 0.1, range = 9000, lock = 50");
    modded.data = modded.data.replace("hull = 60", "hull = 6000");
    let (subject, notebook) = modded.subject(25);
    subject.play(Workers::new(1));
    let logged = notebook.take().into_iter().filter(|it| it.faction == "first");
    assert_eq!(Vec::from_iter(logged.map(|it| it.text)), ["[red, true]", "(0, 3000)"]);
}

#[test]
fn a_script_loads_a_transport_and_gives_standing_orders() {
    let script = r#"
        fn stage1() {
            let lamp = ships(#{ type: "lamp" })[0];
            if tick() == 10 {
                data.crew = ships(#{ planet: me.home, type: "sprite" });
                order(data.crew, board(lamp));
            } else if tick() == 20 {
                log(lamp.passengers);
                order(lamp, [gather(planets()[2]), unload(), attack_area(point(0, 900), 300)]);
            } else if tick() == 90 {
                log([lamp.passengers, ships(#{ planet: lamp.planet, near: point(0, 900), within: 200 }).len()]);
                order(lamp, [travel(me.home), move_to(point(0, 0)), move_to(point(0, 500)), repeat_orders()]);
                order(ships(#{ planet: lamp.planet, type: "sprite" }), guard(lamp));
            } else if tick() == 190 {
                log([lamp.planet, lamp.is_idle, ships(#{ planet: me.home, type: "sprite" }).len()]);
            }
        }"#;
    let mut modded = Modded::new(script, "");
    modded.data = modded.data.replace("radius = 20\n", "radius = 20\ncargo = 3\n");
    let (_, logged) = play_modded(&modded, 191);
    assert_eq!(logged, ["20: 3", "90: [0, 4]", "190: [grove, false, 4]"]);
}

#[test]
fn a_script_s_own_function_hides_one_of_the_api() {
    let script = "fn gather(a, b) { a + b }
        fn guard(ship) { ship.type }
        fn unload() { 7 }
        fn stage1() { log([gather(1, 2), guard(ships()[0]), unload()]); }";
    assert_eq!(play(script, "", 10).1, ["10: [3, sprite, 7]"]);
}
