//! The [arena](crate::arena) with an economy, and with the [test behaviours and
//! factions](crate::test_code).

use phalanx_engine::math::Fx;
use phalanx_sim::{
    Blueprint, Boost, Flagship, NewFaction, Quota, Setup, ShipType, Upgrade, Weapon,
};

use crate::arena::{self, Arena, RED, ship_type};
use crate::test_code::{self, WIZARDS};

/// Red owns the first planet, and each faction has 1,000 metal and 100 science.
pub(crate) fn setup() -> Setup {
    let mut setup = arena::setup();
    setup.planets[0].owner = Some(RED);
    setup.factions.push(NewFaction::new("wizards", WIZARDS));
    let economy = &mut setup.rules.economy;
    (economy.start_metal, economy.start_science, economy.max_metal) = (1000, 100, 2000);
    (economy.scrap_refund, economy.repair_cost) = (50, 20);
    setup.rules.upgrades = vec![
        upgrade("plating", None, boost(|it| it.hull = 100)),
        upgrade("optics", Some("plating"), boost(|it| it.damage = 50)),
    ];
    // The name, the speed, the cost and the energy.
    for (name, speed, cost, energy) in [
        ("station", 0, 100, 0),
        ("throne", 0, 0, 0),
        ("reactor", 0, 50, 0),
        ("smelter", 0, 40, 10),
        ("yard", 0, 100, 0),
        ("dock", 0, 100, 0),
        ("tug", 400, 100, 0),
        ("scout", 400, 10, 0),
        ("dart", 400, 10, 1),
        ("lance", 400, 50, 5),
        ("flag", 400, 200, 0),
    ] {
        let mut ship = ShipType::new(name, Fx::int(100), Fx::int(speed), Fx::int(8));
        (ship.cost, ship.energy) = (cost, energy);
        ship.blueprint = (cost > 0).then(|| Blueprint::new(4));
        setup.rules.ship_types.push(ship);
    }
    equip(&mut setup);
    setup
}

fn equip(setup: &mut Setup) {
    ship_type(setup, "station").station = true;
    ship_type(setup, "throne").vital = true;
    ship_type(setup, "reactor").produces.energy = 100;
    let smelter = ship_type(setup, "smelter");
    (smelter.produces.metal, smelter.produces.science) = (10, 2);
    smelter.blueprint.as_mut().unwrap().per_planet = Some(2);
    ship_type(setup, "yard").factory = 100;
    ship_type(setup, "dock").repair = Fx::int(10);
    ship_type(setup, "tug").builder = true;
    ship_type(setup, "scout").sensors = true;
    ship_type(setup, "dart").weapon =
        Some(Weapon::new(Fx::int(200), 5, Fx::int(10), Fx::int(1000)));
    ship_type(setup, "lance").blueprint.as_mut().unwrap().needs = Some("plating".into());
    ship_type(setup, "flag").flagship = Some(Flagship::new(20, vec![Quota::new("dart", 10)]));
}

/// An upgrade that improves only darts, and costs 60 science.
fn upgrade(name: &str, needs: Option<&str>, boost: Boost) -> Upgrade {
    let mut upgrade = Upgrade::default();
    (upgrade.name, upgrade.needs) = (name.into(), needs.map(String::from));
    (upgrade.science, upgrade.ships, upgrade.boost) = (60, vec!["dart".into()], boost);
    upgrade
}

pub(crate) fn boost(change: impl FnOnce(&mut Boost)) -> Boost {
    let mut boost = Boost::default();
    change(&mut boost);
    boost
}

pub(crate) fn campaign() -> Arena {
    campaign_with(|_| {})
}

pub(crate) fn campaign_with(change: impl FnOnce(&mut Setup)) -> Arena {
    let mut setup = setup();
    change(&mut setup);
    Arena::of(test_code::game(), &setup)
}
