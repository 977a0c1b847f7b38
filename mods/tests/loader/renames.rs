//! Moving a match to a version of a mod in which things have other names, or are gone.

use phalanx_engine::{Authority, Frame, GameCommand, Pace, Workers};
use phalanx_mods::{LoadError, Loader, Pack};
use phalanx_sim::{Command, ShipField, SpaceWar, World};

use crate::pack;

/// In these files, `OLD_NAME` stands for a name, and `WAS_NAME` for its `renamed_from`.
const MANIFEST: &str = "name = 'a'\nversion = '1'\nship_fields = [{ name = 'OLD_mark' WAS_mark }]";
const DATA: &str = r#"
ship_type = [
  { name = "OLD_imp", hull = 90, speed = 50, radius = 9, cost = 1, blueprint.seconds = 1 WAS_imp },
  { name = "lord", hull = 90, speed = 50, radius = 9, flagship = { berths = 9, complement.OLD_imp = 2 } },
]
upgrade = [{ name = "OLD_horns", science = 0, boost.hull = 100 WAS_horns }]
behaviour = [{ name = "OLD_glow", script = "glow.rhai", settings.OLD_heat = LONG(1 WAS_heat) WAS_glow }]
optional_faction = [{ name = "OLD_extra", kind = "OLD_imps" }]
kind.OLD_imps.difficulty.OLD_fierce.OLD_size = 8
faction_kind = [{ name = "OLD_imps", script = "imps.rhai", settings = { OLD_size = LONG(3 WAS_size), OLD_gone = 1, ship = "dart", OLD_goal = { default = 5, label = "Goal" WAS_goal } }, data.OLD_count = LONG(0 WAS_count), shared.OLD_total = LONG(0 WAS_total), memory.OLD_plans = LONG(0 WAS_plans) WAS_imps }]
"#;
const SCRIPT: &str = r#"
fn found() { research("OLD_horns"); set_field(ships(), "OLD_mark", 7); data.OLD_count = 40; shared.OLD_total = 50; }
fn plan() { if memory.OLD_plans == 0 { memory.OLD_plans = 60 + tick(); } else { issue("tell", memory.OLD_plans); } }
fn do_tell(plans) { shared.OLD_total = plans; }
"#;
const SCENARIO: &str = r#"
add = ["old_extra"]
kind.old_imps = { old_gone = 2, difficulty.own.old_size = 6 }
patch.ship_type = [{ name = "old_imp", armour = 4, add.behaviours = [{ name = "old_glow", settings.old_heat = 9 }] }]
faction = [
  { name = "red", kind = "player" },
  { name = "imps", kind = "old_imps", difficulty = "old_fierce", settings = { old_size = 4, old_gone = 3, ship = "old_imp" } },
]
[[planet]]
name = "home"
fleet = [{ faction = "imps", ship = "old_imp", count = 1, at = [0, 0] }, { faction = "imps", ship = "lord", count = 1, at = [99, 0] }]
"#;

/// The first version of the mod, or the second, in which every name has changed.
fn version(is_new: bool) -> Pack {
    let edit = |text: &str| {
        let mut text = text.replace("OLD_", if is_new { "new_" } else { "old_" });
        while let Some((head, tail)) = text.split_once("LONG(") {
            let (open, close) = if is_new { ("{ default = ", " }") } else { ("", "") };
            text = format!("{head}{open}{}", tail.replacen(')', close, 1));
        }
        while let Some((head, tail)) = text.split_once("WAS_") {
            let (name, tail) = tail.split_at(tail.find(|c: char| !c.is_alphabetic()).unwrap());
            let declared = format!(", renamed_from = ['older_{name}', 'old_{name}']");
            text = format!("{head}{}{tail}", if is_new { &declared } else { "" });
        }
        text
    };
    let [manifest, data, script] = [MANIFEST, DATA, SCRIPT].map(edit);
    let files = [("mod.toml", &*manifest), ("data.toml", &data), ("imps.rhai", &script)];
    pack("a", &[&files[..], &[("glow.rhai", "fn on_death(ship) {}")]].concat()).unwrap()
}

fn host(frame: Frame<SpaceWar>) -> Authority<SpaceWar> {
    let game = phalanx_mods::game();
    let mut host = Authority::new(game.clone(), frame.into(), Workers::new(1), Pace::Inline);
    phalanx_factions::host_planners(&game).into_iter().for_each(|it| host.add_planner(it));
    host
}

fn reload(
    host: &mut Authority<SpaceWar>,
    packs: &[Pack],
    notes: &mut Vec<String>,
) -> Result<(), LoadError> {
    let (game, world) = (host.simulation().game(), host.simulation().snapshot().world());
    let reload = Loader::new(game).packs(packs).reload_with_notes(world, notes)?.unwrap();
    host.issue_at_once(GameCommand::play(&Command::Reload(reload))).unwrap();
    host.advance().unwrap();
    Ok(())
}

/// Returns the state on the step after a reload.
pub(crate) fn reloaded(
    frame: Frame<SpaceWar>,
    packs: &[Pack],
    notes: &mut Vec<String>,
) -> Result<Frame<SpaceWar>, LoadError> {
    let mut host =
        Authority::new(phalanx_mods::game(), frame.into(), Workers::new(1), Pace::Inline);
    reload(&mut host, packs, notes).map(|()| (**host.simulation().snapshot()).clone())
}

fn start() -> Frame<SpaceWar> {
    let (game, packs, chosen) = (phalanx_mods::game(), [version(false)], ["old_goal=77".into()]);
    let scenario =
        Loader::new(&game).packs(&packs).settings(&chosen).parse(SCENARIO.as_bytes(), "s.toml");
    Frame::create(&game, &scenario.unwrap_or_else(|error| panic!("{error}")).setup, 1).unwrap()
}

fn stored(world: &World, faction: &str) -> String {
    world.factions().find(|it| it.name() == faction).unwrap().fields().to_string()
}

#[test]
fn everything_that_is_renamed_keeps_its_value() {
    let mut notes = Vec::new();
    let frame = reloaded(start(), &[version(true)], &mut notes).unwrap_or_else(|it| panic!("{it}"));
    let world = frame.world();
    let imps = stored(world, "imps");
    for part in [
        "new_imps",
        "{new_count: 40}",
        "new_goal: 77, new_gone: 1, new_size: 4, ship: \"new_imp\"",
        "new_horns",
    ] {
        assert!(imps.contains(part), "{part} is not in {imps}");
    }
    assert!(stored(world, "old_extra").contains("new_goal: 77"));
    assert_eq!(
        world.shared_by("new_imps").unwrap().value().unwrap().to_string(),
        "{new_total: 50}"
    );
    let mut ships = world.planets().flat_map(|planet| planet.ships());
    let imp = ships.find(|ship| ship.ship_type().name == "new_imp").unwrap();
    let marks = ["a.old_mark", "a.new_mark"].map(|name| imp.field(ShipField::new(name)));
    assert_eq!((marks, imp.stats().hull.trunc(), imp.stats().armour.trunc()), ([0, 7], 180, 4));
    let glow = &imp.ship_type().behaviour_specs[0];
    assert_eq!(
        (&*glow.behaviour, &*glow.settings.value().unwrap().to_string()),
        ("new_glow", "{new_heat: 9}")
    );
    assert_eq!(world.fleets().next().unwrap().complement()[0].ship, "new_imp");

    let mut left_out = Vec::from_iter(notes.iter().filter_map(|note| note.split('`').nth(1)));
    left_out.sort();
    let expected =
        ["add", "faction.difficulty", "faction.settings.old_gone", "kind.new_imps.old_gone"];
    assert_eq!(left_out, expected);
    let again = Loader::new(&phalanx_mods::game()).packs(&[version(true)]).reload(world);
    assert_eq!(again, Ok(None));
}

#[test]
fn a_planners_memory_is_renamed() {
    let mut host = host(start());
    let told = |host: &mut Authority<SpaceWar>, kind: &str| {
        (0..120).for_each(|_| drop(host.advance().unwrap()));
        let shared = host.simulation().snapshot().world().shared_by(kind).unwrap().value().unwrap();
        shared.to_string().split_once(": ").unwrap().1.to_owned()
    };
    let before = told(&mut host, "old_imps");
    assert_ne!(before, "50}");
    reload(&mut host, &[version(true)], &mut Vec::new()).unwrap();
    assert_eq!(told(&mut host, "new_imps"), before);
}

#[test]
fn an_override_comes_back_when_its_setting_does() {
    let with = |settings: &str| {
        let data =
            format!("[[faction_kind]]\nname = 'imps'\nscript = 'a.rhai'\nsettings = {settings}");
        [pack("a", &[("a.toml", &data), ("a.rhai", "fn stage1() {}")]).unwrap()]
    };
    let scenario = "planet = [{ name = 'a' }]\n\
                    faction = [{ name = 'imps', kind = 'imps', settings.odds = { low = 5, high = 6 } }]";
    let (game, first) = (phalanx_mods::game(), with("{ odds = { low = 1, high = 2 } }"));
    let setup =
        Loader::new(&game).packs(&first).parse(scenario.as_bytes(), "s.toml").unwrap().setup;
    let mut frame = Frame::create(&game, &setup, 1).unwrap();
    for (settings, expected) in [
        ("{ odds = { low = 1 } }", "{odds: {low: 5}}"),
        ("{ odds = true }", "{odds: true}"),
        ("{ odds = { low = 1, high = 2 } }", "{odds: {high: 6, low: 5}}"),
    ] {
        frame = reloaded(frame, &with(settings), &mut Vec::new()).unwrap();
        assert!(stored(frame.world(), "imps").contains(expected), "{settings}");
    }
}

#[test]
fn an_old_name_cannot_be_in_use_or_belong_to_two() {
    for (fields, says) in [
        ("a = 1, b = { default = 1, renamed_from = 'a' }", "still in use"),
        (
            "a = { type = 'ship', renamed_from = 'x' }, b = { default = 1, renamed_from = 'x' }",
            "already",
        ),
        ("a = { default = 1, renamed_from = 5 }", "not a name"),
    ] {
        let data =
            format!("[[faction_kind]]\nname = 'imps'\nscript = 'a.rhai'\ndata = {{ {fields} }}");
        let packs = [pack("a", &[("a.toml", &data), ("a.rhai", "")]).unwrap()];
        let error = crate::with_packs(&packs).unwrap_err();
        assert!(error.cause().contains(says) && error.position().unwrap().0 == 4, "{error}");
    }
}
