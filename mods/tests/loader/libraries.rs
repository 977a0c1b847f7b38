//! Scripts that import other files.

use phalanx_engine::Frame;
use phalanx_mods::{Loader, Pack};

use crate::mod_tests::outcomes;
use crate::{pack, with_packs};

const KIND: &str = r#"faction_kind = [{ name = "k", script = "k.rhai", data = { loot = 0 } }]
optional_faction = [{ name = "k", kind = "k" }]"#;
const MANIFEST: &str = "name = \"m\"\nversion = \"1\"\ndependencies = { core = \"1\" }";
const MATHS: &str = "export const SCALE = 10;\nfn scaled(n) { abs(n) * SCALE }";
const TEST: &str = "const ADD = \"k\"; fn test_it() { wait(1); }";

fn packs(script: &str, library: &str) -> [Pack; 2] {
    let files = [
        ("mod.toml", MANIFEST),
        ("k.toml", KIND),
        ("k.rhai", script),
        ("lib/util.rhai", library),
        ("tests/a.rhai", TEST),
    ];
    [pack("m", &files).unwrap(), pack("core", &[("maths.rhai", MATHS)]).unwrap()]
}

#[test]
fn each_file_has_names_of_its_own_and_logs_its_own_lines() {
    let script = r#"import "lib/util" as util; import "core:maths.rhai" as maths;
        const SCALE = 2;
        fn abs(n) { 1000 }
        fn helper() { abs(0); "main" }
        fn stage1() {
            log(`${util::total(-3)} ${`${maths::SCALE}`} ${#{ SCALE: SCALE }.SCALE} ${helper()} a::b`);
            util::fail();
        }"#;
    let library = r#"import "core:maths" as m;
        const SCALE = 5;
        private fn helper() { log("util"); SCALE }
        fn total(n) { data.loot += 1; m::scaled(n) + helper() + data.loot }
        fn fail() { loop { helper_of_none(); } }
        fn helper_of_none() { throw "no"; }
        fn unused() { data.of_another_script }"#;
    let packs = packs(script, library);
    let log = Vec::from_iter(outcomes(&packs)[0].log.iter().map(ToString::to_string));
    let expected = [
        "step 10, k, m/lib/util.rhai:3: util",
        "step 10, k, m/k.rhai:6: 36 10 2 main a::b",
        "step 10, k, m/lib/util.rhai:6: stage1 failed: no",
    ];
    assert_eq!(log, expected);
    assert_eq!(with_packs(&packs).unwrap().warnings, []);
}

#[test]
fn a_mistake_is_refused_in_the_file_that_has_it() {
    const CALLS: &str = "import \"lib/util\" as u;\nfn own() {}\nfn stage1() { own(); u::up(); }";
    for (script, library, says) in [
        (CALLS, "\nfn up() { host_random(2); }", "util.rhai:2:11: `host_random` is for the host"),
        (CALLS, "fn up() { spawn(me.home, \"drat\", 1); }", "util.rhai:1:26: unknown ship"),
        (CALLS, "fn up() { own(); }", "util.rhai:1:11: unknown function \"own\""),
        (CALLS, "fn up() { 1.5 }", "util.rhai:1:13: a script has only whole numbers"),
        (CALLS, "fn up(a) {}", "k.rhai:3:25: `up` is given 0 arguments"),
        (CALLS, "fn upp() {}", "k.rhai:3:25: `u` has no function \"up\""),
        (CALLS, "private fn up() {}", "k.rhai:3:25: `u::up` is private"),
        (CALLS, "log(1); fn up() {}", "util.rhai:1:1: outside its functions"),
        (CALLS, "import \"k\" as k;", "cycle: m/k.rhai, m/lib/util.rhai, m/k.rhai"),
        (CALLS, "fn up() { file0__own(); }", "util.rhai:1:11: a name of this form is reserved"),
        ("import \"lib/utl\" as u;", "", "k.rhai:1:8: the mod \"m\" has no file"),
        ("import \"../x\" as u;", "", "leads out of the mod's folder"),
        ("import \"other:x\" as u;", "", "the mod \"m\" does not depend on \"other\""),
        ("import \"lib/util\";", "", "k.rhai:1:1: this import is malformed"),
        ("fn stage1() { u::up(); }", "", "k.rhai:1:15: nothing is imported as `u`"),
    ] {
        let error = with_packs(&packs(script, library)).err().map(|it| it.headline());
        assert!(error.as_ref().is_some_and(|it| it.contains(says)), "{says}: {error:?}");
    }
}

#[test]
fn a_match_holds_its_libraries_and_reloads_when_one_changes() {
    let script = "import \"lib/util\" as u; fn stage1() { u::up(); }";
    let library = |n| format!("import \"core:maths\" as m; fn up() {{ m::scaled({n}); }}");
    let (game, old) = (phalanx_mods::game(), packs(script, &library(1)));
    let scenario = with_packs(&old).unwrap();
    let copies = Pack::from_match(&scenario.setup.rules.mods).unwrap();
    assert_eq!(with_packs(&copies).unwrap().setup.rules.mods, scenario.setup.rules.mods);
    let start = Frame::create(&game, &scenario.setup, 1).unwrap();
    let reloads = |packs: &[Pack]| Loader::new(&game).packs(packs).reload(start.world()).unwrap();
    assert!(reloads(&old).is_none() && reloads(&packs(script, &library(2))[..1]).is_some());
}
