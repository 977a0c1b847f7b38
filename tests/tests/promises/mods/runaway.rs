//! A hook that runs away or fails halfway stops at one point on every peer, and leaves no trace.

use std::collections::BTreeSet;

use phalanx_engine::{Frame, HashTree, Workers};
use phalanx_mods::LogEntry;
use phalanx_netplay::{ClientOptions, HostOptions};
use phalanx_tests::{Lockstep, Modded, RUNAWAYS, lan};

const STEPS: u64 = 42;

/// Sets off every other hook.
const DRIVER: &str = r#"fn stage1() {
    request("deed");
    if tick() == 10 {
        trigger(ships(#{ type: "sprite" }), "wink", point(0, 0));
        order(ships(#{ planet: me.home, mobile: true }), travel(me.home.neighbours[0]));
    }
}"#;

const WRITES: &str =
    r#"data.count += 1; shared.total += 1; destroy(ships()); spawn(me.home, "sprite", 2);"#;
const SHIP_WRITES: &str =
    r#"set_field(ship, "charge", 7); destroy(ship); spawn(ship.planet, "sprite", 1);"#;
const HOOKS: [(&str, &str); 5] = [
    ("stage2()", WRITES),
    ("stage3()", WRITES),
    ("do_deed(it)", WRITES),
    ("plan()", "memory.cycles += 1; scrap(ships());"),
    ("notify(reader)", "tell(\"news\", \"news\");"),
];
const SHIP_HOOKS: [&str; 6] = [
    "on_spawn(ship)",
    "on_hit(ship, by, damage)",
    "on_death(ship)",
    "on_arrival(ship, from)",
    "on_timer(ship)",
    "on_trigger(ship, aim)",
];

/// In each hook, `writes` say whether it first does things, and `end` is on a line of its own.
fn modded(writes: bool, end: &str) -> Modded {
    let hook = |head: &str, effects| {
        format!("fn {head} {{ {}\n{end}\n}}\n", if writes { effects } else { "" })
    };
    let faction = String::from_iter(HOOKS.map(|(head, effects)| hook(head, effects)));
    let behaviour = String::from_iter(SHIP_HOOKS.map(|head| hook(head, SHIP_WRITES)));
    Modded::new(format!("{faction}{DRIVER}\n{}", Modded::HELPERS), behaviour + Modded::HELPERS)
}

/// What differs at the end, from a match whose hooks fail at once.
fn traces_left(modded: &Modded) -> (Vec<String>, Vec<LogEntry>) {
    let ends = [modded, &self::modded(false, "throw 1;")].map(|modded| {
        let (subject, notebook) = modded.subject(STEPS);
        let mut host = subject.solo(subject.start(), Workers::new(2));
        (0..STEPS).for_each(|_| drop(host.advance().unwrap()));
        let last = host.simulation().snapshot();
        let told = subject.game.notifications(last, last.world().seats().next().unwrap().key());
        (HashTree::of(last.world()), told, notebook.take())
    });
    let [(ours, told, entries), (theirs, ..)] = ends;
    let fields =
        ours.differences(&theirs).into_iter().filter(|field| !field.starts_with("rules.mods"));
    (fields.chain(told.into_iter().map(|it| it.text)).collect(), entries)
}

#[test]
fn none_of_its_writes_apply_and_its_line_is_named() {
    assert!(!traces_left(&modded(true, "")).0.is_empty(), "the writes do nothing anyway");
    for (runaway, says) in RUNAWAYS {
        let modded = modded(true, runaway);
        let (traces, entries) = traces_left(&modded);
        assert_eq!(traces, [""; 0], "{runaway}");
        let mut hooks = BTreeSet::new();
        for entry in &entries {
            let script =
                if entry.file == "band.rhai" { &modded.faction } else { &modded.behaviour };
            let line = script.lines().nth(entry.line - 1).unwrap();
            assert!([runaway, Modded::HELPERS].contains(&line), "{runaway}: {entry}");
            assert!(entry.is_failure && entry.pack == "trial", "{entry}");
            assert!(says.split('|').any(|part| entry.text.contains(part)), "{runaway}: {entry}");
            hooks.insert(&entry.hook);
        }
        assert_eq!(hooks.len(), HOOKS.len() + SHIP_HOOKS.len(), "{runaway}: {hooks:?}");
    }
}

#[test]
fn every_peer_stops_it_at_the_same_point() {
    for (runaway, _) in RUNAWAYS {
        let counted =
            format!("let turns = 0; while turns < 40 {{ turns += 1; log(turns); }} {runaway}");
        let (subject, notebook) = modded(true, &counted).subject(22);
        let mut game = Lockstep::host(&subject, HostOptions::new().wait(2));
        game.join(ClientOptions::new("Ada"), lan());
        game.join(ClientOptions::new("Bram").spectate(), lan());
        game.net.finish();
        game.assert_agreement();
        let synced = Vec::from_iter(notebook.take().into_iter().filter(|it| it.hook != "plan"));
        assert!(synced.iter().any(|entry| entry.is_failure), "{runaway}");
        let odd = synced.chunk_by(|a, b| a == b).find(|alike| alike.len() % 3 != 0);
        assert_eq!(odd, None, "{runaway}");
    }
}

#[test]
fn one_in_check_or_found_keeps_the_match_from_starting() {
    for (runaway, _) in RUNAWAYS {
        let script = |hook| format!("fn {hook}() {{\n{runaway}\n}} {}", Modded::HELPERS);
        let (subject, _) = Modded::new(script("found"), "").subject(0);
        let found = Frame::create(&subject.game, &subject.setup, 1).err().unwrap().to_string();
        let (packs, added) = ([Modded::new(script("check"), "").pack()], ["band".into()]);
        let loader = phalanx_mods::Loader::new(&subject.game).packs(&packs).add(&added);
        let check = loader.built_in("clash").unwrap_err().to_string();
        assert!(
            [&found, &check].iter().all(|it| it.contains("trial/band.rhai:")),
            "{found}\n{check}"
        );
    }
}

#[test]
fn a_text_that_is_never_in_a_variable_stops_at_its_limit_too() {
    let script = format!(
        "fn stage1() {{ grow(6); }} fn grow(n) {{ if n == 0 {{ \"{}\" }} else {{ grow(n - 1) + grow(n - 1) }} }}",
        "x".repeat(400)
    );
    let logged = super::Trial::new(&script, "").run(10);
    assert_eq!(logged, ["a text has grown past the limit of 8192 bytes"]);
}

#[test]
fn data_that_grows_for_ever_stops_at_its_limit() {
    let script = "fn stage1() { data.marks[`${tick()}`] = #{}; for n in 0..3 { data.marks[`${tick()} ${n} ${data.motto}`] = #{}; } }
        fn found() { for n in 0..7 { data.motto += data.motto; } }";
    let (subject, notebook) = Modded::new(script, "").subject(100);
    subject.play(Workers::new(1));
    let last = notebook.take().pop().unwrap();
    assert_eq!(last.text, "`data`: it has grown past the limit of 16384 bytes");
}

#[test]
fn what_factions_write_to_shared_in_one_stage_always_fits_together() {
    let script = r#"fn stage1() {
        let text = "x";
        for n in 0..(if me.name == "first" { 12 } else { 13 }) { text += text; }
        data.count += 1;
        if me.name == "first" { shared.one = text; } else { shared.other = text; }
    }"#;
    let mut modded = Modded::new(script, "");
    modded.data =
        modded.data.replace("total = 0, last = { type = \"faction\" }", "one = \"\", other = \"\"");
    let (subject, notebook) = modded.subject(10);
    subject.play(Workers::new(1));
    let failures = Vec::from_iter(notebook.take().into_iter().map(|it| (it.faction, it.text)));
    let says = "`shared`: `other` has grown past the limit of 8192 bytes";
    assert_eq!(failures, [("second".into(), says.into())]);
}

#[test]
fn scripted_factions_are_few_enough_for_each_to_afford_a_command() {
    let script = r#"fn stage1() { create_faction(`${me} ${tick()}`, "band"); }
        fn stage2() { request("deed"); }
        fn do_deed(it) {}"#;
    let (subject, notebook) = Modded::new(script, "").subject(0);
    let mut host = subject.solo(subject.start(), Workers::new(1));
    (0..75).for_each(|_| drop(host.advance().unwrap()));
    assert_eq!(host.simulation().snapshot().world().scripted_factions(), 32);
    assert_eq!(notebook.take(), []);
}
