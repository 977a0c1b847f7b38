//! Mistakes in code that may never run. They are warnings, so the mod still loads.

use std::path::Path;

use phalanx_mods::Pack;

use crate::{pack, with_packs};

const DATA: &str = r#"[[behaviour]]
name = "b"
script = "b.rhai"
settings = { escort = "drat", escorts = ["dart", "lanser"], none = "" }

[[faction_kind]]
name = "k"
script = "k.rhai"
data = { lair = { type = "planet" }, jobs = { type = [{ type = "text", n = "number" }] } }
"#;
const MANIFEST: &str = "name = \"m\"\nversion = \"1\"\nship_fields = [\"kills\"]";

/// Returns the cause and the advice of each warning about the bodies of two hooks.
fn warnings(on_hit: &str, stage1: &str) -> Vec<String> {
    let behaviour = format!(
        "const TYPO = \"drat\";\nfn on_hit(ship, by, damage) {{ call_up(\"dart\"); {on_hit} }}
         fn call_up(name) {{ ships(#{{ type: name }}) }}"
    );
    let faction = format!("fn stage1() {{ {stage1} }} fn do_pay(it) {{}}");
    let files =
        [("mod.toml", MANIFEST), ("d.toml", DATA), ("b.rhai", &behaviour), ("k.rhai", &faction)];
    let scenario = with_packs(&[pack("m", &files).unwrap()]).unwrap_or_else(|it| panic!("{it}"));
    scenario.warnings.iter().map(|it| format!("{} {}", it.cause(), it.advice())).collect()
}

#[track_caller]
fn assert_one(found: &[String], body: &str, says: &str) {
    assert!(matches!(found, [only] if only.contains(says)), "{body}: {found:?}");
}

#[test]
fn a_wrong_name_key_or_property_is_found_without_running() {
    const DRAT: &str = "unknown ship \"drat\" Did you mean \"dart\"?";
    const LOST: &str = "Use `add_field(ships, field, amount)`.";
    for (body, says) in [
        ("count_ships(#{ type: \"drat\" });", DRAT),
        ("ship.type == \"drat\";", DRAT),
        ("ship.target.type in [\"dart\", \"drat\"];", DRAT),
        ("switch ship.type { \"dart\" | \"drat\" => log(\"dar\"), _ => 0 }", DRAT),
        ("call_up(\"drat\");", DRAT),
        ("for name in [\"drat\"] { ship.planet.spawn(name, 1); }", DRAT),
        ("spawn(ship.planet, if damage > 1 { \"dart\" } else { \"drat\" }, 1);", DRAT),
        ("spawn(ship.planet, TYPO, 1);", "\"drat\", in `TYPO`"),
        ("spawn(ship.planet, settings.escort, 1);", "\"drat\", in the setting `escort`"),
        ("spawn(ship.planet, pick(settings.escorts), 1);", "\"lanser\", in the setting"),
        ("let filter = #{ idel: true }; ships(filter);", "no key \"idel\" Did you mean \"idle\"?"),
        ("boost(ship, #{ armor: 5 }, 1);", "Did you mean \"armour\"?"),
        ("ship.hul;", "Did you mean \"hull\"?"),
        ("ship.owner;", "a ship has no property \"owner\" A planet has it."),
        ("for it in enemies_near(ship.position, 9, 9) { it.planet.hull; }", "a planet has no"),
        ("planets().max_by(\"thret\");", "Did you mean \"threat\"?"),
        ("add_modifier(ship, \"rage\");", "unknown modifier"),
        ("play_sound(by, \"ping.wav\");", "unknown asset"),
        ("add_resource(by, \"metl\", 1);", "Did you mean \"metal\"?"),
        ("has_tag(ship, \"mobil\");", "Did you mean \"mobile\"?"),
        ("stance(me, by) == \"alied\";", "Did you mean \"allied\"?"),
        ("sum_ships(\"hul\");", "Did you mean \"hull\"?"),
        ("set_field(ship, \"kills\", field(ship, \"kills\") + 1);", LOST),
        ("let n = ship.field(\"kills\"); n += 1; ship.set_field(\"kills\", n);", LOST),
    ] {
        assert_one(&warnings(body, ""), body, says);
    }
    for (body, says) in [
        ("create_planet(\"p\", #{ ships: #{ drat: 1 } });", DRAT),
        ("data.lair.hull;", "a planet has no property \"hull\""),
        ("show_panel((), \"shop\");", "unknown panel"),
        ("ask((), \"?\", [#{ label: \"a\", command: \"pai\" }]);", "Did you mean \"pay\"?"),
        ("set_move_stance(ships(), \"charg\");", "Did you mean \"charge\"?"),
        ("set_fire_stance(ships(), \"atwill\");", "Did you mean \"at_will\"?"),
    ] {
        assert_one(&warnings("", body), body, says);
    }
}

#[test]
fn sound_code_gets_no_warning() {
    let on_hit = r#"if settings.none != "" { spawn(ship.planet, settings.none, 1); }
        ship.type == "zzyzx of another mod";
        let name = "dar"; name += "t"; call_up(name);
        let it = ship; it = ship.planet; it.owner;
        { let twice = ship; twice.hull; } { let twice = me; twice.metal; }
        set_field(ship, "kills", field(ship.target, "kills") + 1);
        set_field(ship, "kills", max(field(ship, "kills"), damage));"#;
    let stage1 =
        "for job in data.jobs { job.type == \"raid\"; } let i = 0; planets()[i].owner.metal;";
    assert_eq!(warnings(on_hit, stage1), [""; 0]);
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").read_dir().unwrap();
    let folders = examples.map(|it| it.unwrap().path()).filter(|it| it.join("mod.toml").exists());
    let packs = Vec::from_iter(folders.map(|folder| Pack::read(&folder).unwrap()));
    assert_eq!(with_packs(&packs).unwrap().warnings, []);
}

#[test]
fn the_definitions_for_editors_have_each_form_of_a_function() {
    let definitions = phalanx_mods::script_definitions();
    for declaration in [
        "fn spawn(planet: Planet, type: ?, count: ?) -> Group;",
        "fn spawn(planet: Planet, type: ?, count: ?, options: ?) -> Group;",
        "/// Its price in metal.\nfn get cost(_: ShipType) -> ?;",
        "/// For tests.\nfn wait(seconds: ?) -> ?;",
        "let me: Faction;",
    ] {
        assert!(definitions.contains(declaration), "{declaration}");
    }
}

#[test]
fn a_change_that_a_field_would_lose_is_found() {
    assert_one(&warnings("", "data.jobs.pop().n;"), "pop", "this `pop` does not change the field");
    assert_eq!(warnings("", "let job = data.jobs.pop(); job.n;"), [""; 0]);
}

#[test]
fn a_button_without_its_command_and_a_timer_without_a_period_are_found() {
    let data = format!(
        "{DATA}[[panel]]\nname = 'p'\nrows = [{{ button = 'Go', command = 'pya' }}]
         [[patch.ship_type]]\nname = 'dart'\nadd.behaviours = [{{ name = 'b' }}]"
    );
    let faction = "fn stage1() { show_panel((), \"p\"); } fn do_pay(it) {}";
    let files = [
        ("mod.toml", MANIFEST),
        ("d.toml", &data),
        ("b.rhai", "fn on_timer(ship) {}"),
        ("k.rhai", faction),
    ];
    let scenario = with_packs(&[pack("m", &files).unwrap()]).unwrap();
    let causes = Vec::from_iter(scenario.warnings.iter().map(|it| it.cause()));
    assert_eq!(causes, ["unknown command \"pya\", in the panel \"p\"", "`on_timer` never runs"]);
}

#[test]
fn a_newcomers_habits_get_advice() {
    for (settings, body, says) in [
        ("", "me == null;", "Write `()`"),
        ("", "let it = { a: 1 };", "Start a map with `#{`"),
        ("", "data.until;", "`until` is a reserved word"),
        ("n = { default = 1, lable = 'N' }", "", "Did you mean \"label\"?"),
        ("n = { default = 1, label = 'N', maximum = 4 }", "", "unknown key \"maximum\""),
        ("n = { default = '1', label = 'N', max = 4 }", "", "Remove its quotes"),
    ] {
        let data =
            format!("[[game_script]]\nname = 'k'\nscript = 'k.rhai'\nsettings = {{ {settings} }}");
        let script = format!("fn stage1() {{ {body} }}");
        let files = [("mod.toml", MANIFEST), ("d.toml", &data), ("k.rhai", &script)];
        let error = with_packs(&[pack("m", &files).unwrap()]).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}
