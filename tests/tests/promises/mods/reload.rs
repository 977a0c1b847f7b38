//! A changed mod takes effect on one step, and what the match has carries over by name.

use phalanx_engine::math::Fx;
use phalanx_engine::{Authority, GameCommand, Simulation, Workers};
use phalanx_mods::{LoadError, Loader};
use phalanx_sim::{Command, Reload, SpaceWar};
use phalanx_tests::Modded;

use super::stored;

fn first_version() -> Modded {
    let script = r#"fn found() { research("glitter"); hurt(ships(#{ type: "lamp" }), 27500); }
        fn stage2() { if tick() == 10 && me.name == "first" { create_faction("third", "band"); } }
        fn stage1() { data.count += 1; data.motto = "old"; shared.total = 5; }"#;
    Modded::new(script, "")
}

fn under_way() -> Authority<SpaceWar> {
    let (subject, _) = first_version().subject(0);
    let mut host = subject.solo(subject.start(), Workers::new(1));
    (0..25).for_each(|_| drop(host.advance().unwrap()));
    host
}

fn reload(host: &Authority<SpaceWar>, new: &Modded) -> Result<Option<Reload>, LoadError> {
    let simulation = host.simulation();
    Loader::new(simulation.game()).packs(&[new.pack()]).reload(simulation.snapshot().world())
}

#[test]
fn data_settings_and_ships_carry_over_on_every_peer() {
    let mut host = under_way();
    let mut new = Modded::new("fn stage1() { data.count += 100; }", "");
    for (old, edit) in [
        ("motto = \"onward\"", "motto = 7\nfresh = 3"),
        ("settings = { size = 3 }", "settings = { size = 30, bold = true }"),
        ("hull = 50000", "hull = 1000"),
        (
            "[[ship_type]]\nname = \"sprite\"",
            "[[ship_type]]\nname = \"early\"\nhull = 1\nspeed = 1\nradius = 1\n[[ship_type]]\nname = \"sprite\"",
        ),
    ] {
        new.data = new.data.replace(old, edit);
    }
    let start = (**host.simulation().snapshot()).clone();
    let mut peer = Simulation::new(phalanx_mods::game(), start, Workers::new(2));
    let command = Command::Reload(reload(&host, &new).unwrap().unwrap());
    host.issue_at_once(GameCommand::play(&command)).unwrap();
    for _ in 0..10 {
        let stepped = host.advance().unwrap();
        assert_eq!(peer.step(stepped.turn).unwrap().checksum, stepped.checksum);
    }
    let world = peer.snapshot().world();
    assert_eq!(
        stored(world, "first", "data"),
        "{count: 102, crew: [], fresh: 3, lair: 0, marks: {}, motto: 7}"
    );
    assert_eq!(stored(world, "first", "settings"), "{bold: true, size: 30}");
    assert_eq!(stored(world, "third", "settings"), "{bold: true, size: 30}");
    assert_eq!(stored(world, "second", "settings"), "{bold: true, size: 4}");
    assert_eq!(
        world.shared_by("band").unwrap().value().unwrap().to_string(),
        "{last: 0, total: 5}"
    );
    let lamp = world.fleets().next().unwrap().flagship().unwrap();
    assert_eq!((&*lamp.ship_type().name, lamp.stats().hull), ("lamp", Fx::int(1100)));
    assert_eq!(lamp.hull().trunc(), 550);
    assert_eq!(reload(&host, &new), Ok(None));
}

#[test]
fn an_edit_that_the_match_cannot_take_is_refused() {
    let (host, same) = (under_way(), first_version());
    assert_eq!(reload(&host, &same), Ok(None));
    for (edited, says) in [
        (Modded::new("fn stage1() {\nlet = 1; }", ""), "band.rhai:2:"),
        (
            Modded { data: same.data.replace("\"lamp\"", "\"torch\""), ..Modded::new("", "") },
            "remove the ship type \"lamp\", which is still in use",
        ),
        (
            Modded { data: same.data.replace("\"band\"", "\"gang\""), ..Modded::new("", "") },
            "unknown kind \"band\"",
        ),
    ] {
        let error = reload(&host, &edited).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}

#[test]
fn a_player_cannot_reload() {
    let mut host = under_way();
    let command = Command::Reload(reload(&host, &Modded::new("", "")).unwrap().unwrap());
    let player = host.join("Mallory", Some(0));
    host.issue(phalanx_engine::Issuer::Player(player), GameCommand::play(&command)).unwrap();
    let refusals = Vec::from_iter((0..6).flat_map(|_| host.advance().unwrap().rejected));
    assert!(refusals.iter().any(|it| it.reason.to_string().starts_with("a player can only")));
    assert_eq!(reload(&host, &first_version()), Ok(None));
}
