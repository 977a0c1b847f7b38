//! The blight spreads and evolves.

use phalanx_factions::blight::Blight;
use phalanx_factions::{base_game, host_planners};

use crate::front::{FOE, ME, MINOR, front_with};
use crate::galaxy::Galaxy;

fn start(settings: &str) -> Galaxy {
    // These planets have no edge, so darts could keep out of the mites' range for ever.
    front_with("guards = [{ ship = 'lancer', share = 1 }]", "blight", settings)
        .start(host_planners(&base_game()))
}

#[test]
fn it_takes_planets_up_to_its_limit_and_the_players_are_not_blamed() {
    let mut galaxy = start("nests = 2\nseconds = 2\nstrength = 600\nmost = 1500");
    galaxy.run_until(2000, |galaxy| galaxy.all("blight nest").len() == 2);
    galaxy.run(600);
    assert_eq!((galaxy.all("blight nest").len(), galaxy.dominion().alert), (2, 0));
}

#[test]
fn each_generation_is_tougher_and_has_new_forms() {
    let mut galaxy = start("generation = 20\nseconds = 1\nstrength = 50\nnests = 1");
    let generation = |galaxy: &Galaxy| galaxy.view(MINOR).data::<Blight>().unwrap().generation;
    galaxy.run(150);
    let hull = galaxy.all("blight mite")[0].stats().hull;
    assert_eq!((generation(&galaxy), galaxy.all("blight spitter").len()), (0, 0));
    galaxy.run_until(70, |galaxy| generation(galaxy) == 1);
    assert_eq!(galaxy.news("blight evolved"), ["blight has evolved to generation 1"]);
    galaxy.run_until(190, |galaxy| !galaxy.all("blight spitter").is_empty());
    assert!(galaxy.all("blight mite")[0].stats().hull > hull);
}

#[test]
fn it_fights_every_side_but_its_own() {
    for (side, foes) in
        [("nobody", [true, true]), ("players", [false, true]), ("dominion", [true, false])]
    {
        let galaxy = start(&format!("side = '{side}'"));
        let is_foe = |it| galaxy.world().are_hostile(galaxy.faction(MINOR), galaxy.faction(it));
        assert_eq!([ME, FOE].map(is_foe), foes, "{side}");
    }
}

#[test]
fn at_intensity_0_it_stays_out() {
    let mut galaxy = start("intensity = 0\nseconds = 1\ngeneration = 1");
    galaxy.run(50);
    assert_eq!((galaxy.world().planets().len(), galaxy.all("blight mite").len()), (6, 0));
    assert_eq!(galaxy.news("blight evolved"), [""; 0]);
}
