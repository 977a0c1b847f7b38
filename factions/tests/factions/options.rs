//! The base scenarios run with their galaxy options at the extremes.

use phalanx_engine::GameCommand;
use phalanx_engine::math::Vec2;
use phalanx_factions::landmarks::TAG;
use phalanx_factions::{base_game, host_planners};
use phalanx_mods::Loader;
use phalanx_sim::{Block, Command};

use crate::galaxy::Layout;

fn load(scenario: &str, settings: &str) -> Layout {
    let settings = Vec::from_iter(settings.split_whitespace().map(String::from));
    Layout(Loader::new(&base_game()).settings(&settings).built_in(scenario).unwrap().setup)
}

#[test]
fn the_skirmish_runs_at_every_extreme() {
    let sizes =
        ["web", "ring", "clusters", "spiral"].into_iter().flat_map(|it| [(it, 10), (it, 40)]);
    let sides = ["nobody", "players", "dominion"].into_iter().cycle();
    let personalities =
        ["vengeful", "entrenched", "restless", "random"].into_iter().flat_map(|it| [it; 2]);
    for (seed, (((layout, planets), side), personality)) in
        (1..).zip(sizes.zip(sides).zip(personalities))
    {
        let mut settings = format!(
            "galaxy.planets={planets} galaxy.layout={layout} dominion.personality={personality}"
        );
        for kind in ["freehold", "blight", "convoys"] {
            settings += &format!(" {kind}.intensity=10 {kind}.side={side}");
        }
        let layout = load("skirmish", &settings);
        let mut galaxy = layout.start_with_seed(seed, host_planners(&base_game())).with_bot(0);
        galaxy.run(300);
        let placed = ["moot hall", "blight nest", "ancient works", "wave gate"]
            .map(|it| galaxy.all(it).len());
        assert_eq!((placed, galaxy.refusals), ([1, 1, 1, 2], vec![]), "{settings}");
    }
}

#[test]
fn the_skirmish_runs_with_everything_off() {
    let layout =
        load("skirmish", "dominion.hacking=false relics.enabled=false convoys.intensity=0");
    let mut galaxy = layout.start(host_planners(&base_game())).with_bot(0);
    galaxy.run(300);
    assert_eq!((galaxy.all("ancient works").len(), galaxy.refusals), (0, vec![]));
}

#[test]
fn eight_players_who_see_the_whole_war_each_have_every_widget() {
    let mut galaxy = load("war", "galaxy.planets=40").start(Vec::new());
    for planet in Vec::from_iter(galaxy.world().planets().map(|it| it.key())) {
        let faction = galaxy.faction(0);
        let blocks = vec![Block::new("listening post", 1, Vec2::int(3400, 0))];
        galaxy
            .host
            .issue_at_once(GameCommand::play(&Command::Spawn { faction, planet, blocks }))
            .unwrap();
    }
    (1..8).for_each(|seat| _ = galaxy.host.join(&format!("player {seat}"), Some(seat)));
    galaxy.run(50);
    let ships = galaxy.world().planets().flat_map(|planet| planet.ships());
    let landmarks = ships.filter(|it| it.ship_type().tags.iter().any(|tag| tag == TAG)).count();
    assert!(landmarks > 20);
    for seat in 0..8 {
        assert_eq!(galaxy.markers(seat).len(), landmarks, "seat {seat}");
        for id in ["throne", "relay", "shield", "personality", "hacking", "prize"] {
            assert!(galaxy.widget(seat, id).is_some(), "seat {seat} lacks {id}");
        }
    }
}
