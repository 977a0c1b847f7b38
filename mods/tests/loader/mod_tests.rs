//! What a mod's own tests can do, and how they fail.

use phalanx_mods::{Pack, TestFile, TestOutcome};

use crate::{pack, with_packs};

const DATA: &str = r#"
[[faction_kind]]
name = "k"
script = "k.rhai"
data = { loot = 0, list = { type = ["number"] }, debts = { type = { "*" = "number" } } }
shared = { total = 0 }

[[optional_faction]]
name = "k"
kind = "k"

[[optional_faction]]
name = "nomad"
kind = "k"
home = false
"#;

const SCRIPT: &str = r#"fn stage1() {
    data.loot += 1;
    if data.loot == 100 { throw "too rich"; }
    log(`loot ${data.loot}`);
}
fn do_pay(amount) { data.loot += amount; shared.total += amount; }
fn notify(reader) { tell("loot", `${data.loot} for ${reader}`, #{ due: 9 }); }
"#;

/// Runs every test of the first mod.
pub(crate) fn outcomes(packs: &[Pack]) -> Vec<TestOutcome> {
    let game = phalanx_mods::game();
    let files = TestFile::load_all(&game, &packs[0], packs);
    let files = files.map(|(_, file)| file.unwrap_or_else(|error| panic!("{error}")));
    files.flat_map(|file| Vec::from_iter(file.names().map(|name| file.run(name)))).collect()
}

fn with_tests(tests: &str) -> [Pack; 1] {
    [pack("m", &[("k.toml", DATA), ("k.rhai", SCRIPT), ("tests/a.rhai", tests)]).unwrap()]
}

#[test]
fn a_test_sets_up_a_new_match_plays_it_and_reads_it() {
    let tests = r#"const ADD = "k, nomad";
        fn test_a_fight() {
            let mine = spawn(planet("middle"), "cutter", 6);
            assert_eq([me.name, mine.len(), ships().len(), tick()], ["blue", 6, 6, 0]);
            act_as(faction("red"));
            let foe = spawn(planet("middle"), "dart", 1, #{ at: point(150, 0) })[0];
            hurt(foe, 7);
            assert_eq(foe.hull, foe.max_hull - 7);
            wait(10);
            assert_eq([foe.exists, me.ships_lost, seconds()], [false, 1, 10]);
            let late = spawn(me.home, "dart", 1)[0];
            assert(!mine.contains(late) && late != foe);
        }
        fn test_a_faction() {
            let k = faction("k");
            assert_eq([ships().len(), k.home.name, faction("nomad").home], [0, "k home", ()]);
            run_command(k, "pay", 5);
            assert_eq([data_of(k).loot, shared_of(k).total], [5, 5]);
            set_data(k, "loot", 40);
            log("the test's own");
            seat_player(me);
            wait_ticks(9);
            assert_eq(logged(), ["loot 41", "loot 1"]);
            assert_eq(notifications(me)[0], #{ topic: "loot", text: "41 for blue", planet: (), due: 9 });
        }"#;
    let outcomes = outcomes(&with_tests(tests));
    assert!(outcomes.len() == 2 && outcomes.iter().all(|it| it.failure.is_none()), "{outcomes:#?}");
    assert_eq!(outcomes[1].log[0].to_string(), "step 0, blue, m/tests/a.rhai:20: the test's own");
}

#[test]
fn a_test_sees_what_a_player_is_shown_and_presses_the_buttons() {
    let data = "game_script = [{ name = \"g\", script = \"g.rhai\", data = { got = 0 } }]";
    let script = r#"fn on_join(player) {
            let take = #{ label: "Take {n}", command: "take", target: "point", cost: #{ metal: 100 } };
            ask(player, "Well?", [take, #{ label: "No", command: "no", enabled: false }], #{ id: "q", values: #{ n: 3 } });
        }
        fn do_no(choice) {}
        fn do_take(choice) {
            if choice.planet.owner != choice.player { throw "not yours"; }
            data.got = choice.point.x;
            set_meter((), "score", "Score", 1, 5);
        }"#;
    let test = r#"fn test_it() {
            seat_player(me);
            let dialog = widgets(me, "dialog")[0];
            assert_eq([dialog.text, dialog.buttons, dialog.disabled], ["Well?", ["Take 3"], ["No"]]);
            assert_eq(widgets(faction("red")), []);
            assert(assert_refused(me, "take", planet("middle"), point(0, 0)).contains("not yours"));
            assert_refused(me, "No");
            choose(me, "Take 3", me.home, point(7, 0));
            wait(1);
            assert_eq([data_of(faction("g")).got, me.metal, widget(me, "q")], [7, 1400, ()]);
            assert_eq(widget(faction("red"), "score").most, 5);
        }
        fn test_refused() { seat_player(me); choose(me, "no"); }"#;
    let files = [("g.toml", data), ("g.rhai", script), ("tests/a.rhai", test)];
    let outcomes = outcomes(&[pack("m", &files).unwrap()]);
    let failures =
        Vec::from_iter(outcomes.iter().map(|it| it.failure.as_ref().map(|it| &*it.message)));
    assert_eq!(
        failures,
        [None, Some("`choose`: it was refused: that choice is not available now")]
    );
}

#[test]
fn a_failure_has_its_line_and_its_cause() {
    for (body, says) in [
        ("assert_eq(1 + 1, \"2\");", "got 2, expected \"2\""),
        ("assert(false, \"no luck\");", "no luck"),
        ("let text = `${assert(false)}`;", "the condition is false"),
        ("faction(\"blu\");", "Did you mean \"blue\"?"),
        ("data_of(me);", "\"blue\" is not a scripted faction"),
        ("set_data(faction(\"k\"), \"loot\", 99); wait(2);", "m/k.rhai:3: stage1 failed: too rich"),
        ("run_command(faction(\"k\"), \"pay\", true);", "m/k.rhai:6:"),
        ("wait(3601);", "past the limit of 36000 ticks"),
    ] {
        let tests = format!("const ADD = \"k\";\nfn test_it() {{\n{body}\n}}");
        let failure = outcomes(&with_tests(&tests)).remove(0).failure.expect(body);
        assert_eq!((&*failure.file, failure.line), ("tests/a.rhai", 3), "{failure:?}");
        assert!(failure.message.contains(says), "{failure:?}");
    }
}

#[test]
fn tests_are_no_part_of_a_match_and_their_functions_no_part_of_the_api() {
    let files =
        [("tests/k.toml", &*DATA.replace("k.rhai", "tests/k.rhai")), ("tests/k.rhai", SCRIPT)];
    let packs = [pack("m", &[files[0], files[1], ("tests/a.rhai", "fn test_it() {}")]).unwrap()];
    let mods = with_packs(&packs).unwrap().setup.rules.mods;
    assert!(mods.scripts.len() == 1 && !format!("{mods:?}").contains("test_it"));
    assert_eq!(outcomes(&packs).len(), 1);
    let waits = pack("m", &[("k.toml", DATA), ("k.rhai", "fn stage1() { wait(1); }")]).unwrap();
    assert_eq!(with_packs(&[waits]).unwrap_err().cause(), "unknown function \"wait\"");
}

#[test]
fn a_script_keeps_its_own_function_that_has_the_name_of_one_of_the_api() {
    let script = r#"fn heal(a, b) { a + b } fn len(list) { 7 } fn route(a) { a } fn wait(a) { a }
        fn stage1() { let list = [1]; log([heal(1, 2), len(list), route(4), wait(5)]); }"#;
    let test =
        r#"const ADD = "k"; fn test_it() { wait(1); assert_eq(logged(), ["[3, 7, 4, 5]"]); }"#;
    let packs =
        [pack("m", &[("k.toml", DATA), ("k.rhai", script), ("tests/a.rhai", test)]).unwrap()];
    let outcomes = outcomes(&packs);
    assert!(outcomes[0].failure.is_none(), "{outcomes:#?}");
}
