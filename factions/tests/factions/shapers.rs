//! Shapers add planets to the galaxy.

use std::collections::BTreeSet;

use phalanx_factions::shapers::Shapers;

use crate::galaxy::Layout;

#[test]
fn a_linked_and_garrisoned_planet_comes_about_every_ten_seconds() {
    let mut galaxy = Layout::new(&["shapers"], &[None], &[]).start(Vec::new());
    for made in 1..=8 {
        let steps = galaxy.run_until(110, |galaxy| galaxy.world().planets().len() > made);
        assert!(steps >= 90, "planet {made} came after {steps} steps");
        let planet = galaxy.planet(made);
        assert_eq!((planet.owner(), galaxy.count(made, 0)), (Some(galaxy.faction(0)), 15));
        assert!(galaxy.world().routes_to(planet.key()).hops(galaxy.planet(0).key()).is_some());
    }
    assert_eq!(galaxy.commands.len(), 8);
}

#[test]
fn two_that_act_on_one_step_get_distinct_keys_and_names() {
    let mut galaxy = Layout::new(&["shapers"; 2], &[None], &[]).start(Vec::new());
    galaxy.run_until(110, |galaxy| galaxy.world().planets().len() > 1);
    let mut keys = BTreeSet::new();
    for (place, faction) in (1..).zip(galaxy.world().factions()) {
        let planet = galaxy.planet(place);
        assert_eq!(faction.data::<Shapers>().unwrap().made, [planet.key()]);
        assert_eq!(planet.name(), format!("Wrought {place}"));
        keys.extend([planet.key().number(), planet.gates()[0].wormhole.number()]);
        keys.extend(planet.ships().map(|ship| ship.key().number()));
    }
    assert_eq!(keys.len(), 2 * (1 + 1 + 15));
}
