//! What is refused in a script when its mod loads.

use phalanx_mods::{LoadError, Scenario};

use crate::{pack, with_packs};

const KIND: &str = r#"[[faction_kind]]
name = "k"
script = "k.rhai"
settings = { size = 1 }
data = { loot = 0 }
memory = { plans = 0 }
"#;

fn load(script: &str) -> Result<Scenario, LoadError> {
    with_packs(&[pack("m", &[("k.toml", KIND), ("k.rhai", script)])?])
}

#[track_caller]
fn assert_refused(script: &str, line: usize, says: &str) {
    let error = load(script).err().unwrap_or_else(|| panic!("it loads: {script}")).to_string();
    assert!(
        error.contains(&format!("k.rhai:{line}:")) && error.contains(says),
        "{script}\n{error}"
    );
}

#[test]
fn a_stage_cannot_use_what_only_the_host_has() {
    for used in ["host_random(3)", "memory.plans", "fireteams()", "issue(\"x\")", "[].host_pick()"]
    {
        for within in [
            "@",
            "`${@}`",
            "switch 1 { 1 => @, _ => 0 }",
            "[#{ a: () ?? @ }]",
            "loop { if @ { break; } }",
        ] {
            let helpers = format!(
                "fn a() {{ b() }}\nfn b() {{\n{}\n}}\nfn do_x(it) {{}}\n",
                within.replace('@', used)
            );
            assert!(load(&format!("{helpers}fn plan() {{ a() }}")).is_ok(), "{helpers}");
            for hook in ["stage1()", "stage3()", "found()", "do_y(it)"] {
                assert_refused(
                    &format!("{helpers}fn {hook} {{ a() }}"),
                    3,
                    "is for the host alone",
                );
            }
        }
    }
}

#[test]
fn a_planner_cannot_change_what_is_synced() {
    for effect in
        ["data.loot = 1", "data.loot[0].push(1)", "random(2)", "destroy(ships())", "request(\"x\")"]
    {
        assert_refused(
            &format!("fn do_x(it) {{}}\nfn plan() {{ {effect}; }}"),
            2,
            "must be the same on every peer",
        );
    }
}

#[test]
fn there_is_no_way_out_of_the_sandbox() {
    for (body, says) in [
        ("import \"x\" as y;", "cannot be inside a function"),
        ("eval(\"1\");", "unknown function"),
        ("Fn(\"log\").call(1);", "unknown function"),
        ("timestamp();", "unknown function"),
        ("sleep(1);", "unknown function"),
        ("type_of(1);", "unknown function"),
        ("let f = stage1;", "unknown variable"),
        ("let f = |x| x;", "no closures"),
        ("let x = 1.5;", "only whole numbers"),
        ("let x = 1,5;", "only whole numbers"),
        ("try { } catch { }", "cannot catch"),
        ("this.x = 1;", "no `this`"),
        ("stage1!();", "caller's variables"),
        ("\"hello\"[4294967297..4294967299];", "a range can only"),
        ("let cut = 0..=2;", "a range can only"),
        ("for n in 0..1 { 0..2 }", "a range can only"),
        ("(0..2) in [1];", "a range can only"),
        ("loop { break host_random(1); }", "`break`"),
    ] {
        assert_refused(&format!("fn stage1() {{\n{body}\n}}"), 2, says);
    }
    assert_refused("let count = 0;", 1, "Declare it under `data`");
    assert_refused(&format!("const LONG = \"{}\";", "a".repeat(401)), 1, "short text");
    assert!(load("fn stage1() { for n in 0..2 { log(n in 1..=3); n in 0..1; } }").is_ok());
}

#[test]
fn nesting_that_would_overflow_the_stack_is_refused() {
    for (open, close) in [
        ("(", ")"),
        ("[", "]"),
        ("{", "}"),
        ("1+", ""),
        ("-", ""),
        ("!", ""),
        ("", ".len()"),
        ("", "[0]"),
        ("if true {1} else ", ""),
        ("`${", "}`"),
        ("1**", ""),
    ] {
        let script =
            format!("fn stage1() {{ let a = 1; {}a{} }}", open.repeat(9000), close.repeat(9000));
        assert!(load(&script).is_err(), "{open}{close}");
    }
}

#[test]
fn a_misspelling_gets_the_nearest_name() {
    for (body, near) in [
        ("data.lot += 1;", "loot"),
        ("Planets();", "planets"),
        ("let total = 1; totl += 1;", "total"),
        ("spawn(me.home, \"drat\", 1);", "dart"),
        ("request(\"pilage\");", "pillage"),
    ] {
        assert_refused(
            &format!("fn do_pillage(it) {{}}\nfn stage1() {{ {body} }}"),
            2,
            &format!("Did you mean {near:?}?"),
        );
    }
    assert_refused("fn stage1(x) {}", 1, "Write `fn stage1()`");
    assert_refused("fn stage1() { settings.size = 2; }", 1, "never allowed");
    assert_refused("fn stage1() { spawn(1); }", 1, "Write `spawn(planet, type, count, options?)`");
}

#[test]
fn a_probable_mistake_is_a_warning() {
    let warnings =
        load("fn Stage_1() {}\nfn plan() { me.hoem; #{ odd: 1 }.odd; }").unwrap().warnings;
    let advice = Vec::from_iter(warnings.iter().map(LoadError::advice));
    assert_eq!(advice, ["Did you mean \"home\"?", "Did you mean the hook \"stage1\"?"]);
}
