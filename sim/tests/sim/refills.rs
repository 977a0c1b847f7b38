//! Factories keep fleets up to strength, as far as metal, energy and berths allow.

use phalanx_engine::Workers;
use phalanx_engine::math::Vec2;
use phalanx_sim::{Action, Block, FireStance, FleetChange, Quota, Setup, Shortage};

use crate::arena::{Arena, PINK, RED, heap, ship_type};
use crate::campaign::{campaign, campaign_with};

/// Factories launch this often.
const ROUND: u32 = 30;

/// Red has a reactor, and a yard at the second planet.
fn shipyard(change: impl FnOnce(&mut Setup)) -> Arena {
    let mut arena = campaign_with(change);
    arena.one(RED, "reactor", 0, 900);
    arena.spawn_at(1, RED, Block::new("yard", 1, Vec2::ZERO));
    arena
}

#[test]
fn new_ships_are_paid_for_and_go_to_their_flagship() {
    let mut arena = shipyard(|_| {});
    let (fleet, flag) = arena.form_fleet(4);
    arena.run(ROUND + 1);
    let new = arena.all("dart").split_off(4);
    assert_eq!((new.len(), arena.planet_of(new[0])), (6, 1));
    assert_eq!((arena.treasury(RED).metal, arena.treasury(RED).energy_used), (940, 10));
    arena.run_until(200, |arena| arena.are_idle(&new));
    assert!(new.iter().all(|&it| arena.is_near(it, 80, arena.ship(flag).position())));
    assert_eq!((arena.members(fleet).len(), arena.treasury(RED).shortage), (11, None));
}

#[test]
fn new_ships_take_the_stances_of_their_flagship() {
    let mut arena = shipyard(|_| {});
    let (_, flag) = arena.form_fleet(9);
    let (ships, fire) = (arena.select(&[flag]), Some(FireStance::HoldFire));
    arena.act(Action::Stances { ships, fire, movement: None }).unwrap();
    arena.run(ROUND + 1);
    let stances = [0, 9].map(|place| arena.ship(arena.all("dart")[place]).fire_stance());
    assert_eq!(stances, [FireStance::AtWill, FireStance::HoldFire]);
}

#[test]
fn new_ships_go_to_the_rally_point_if_there_is_one() {
    let mut arena = shipyard(|_| {});
    let (fleet, _) = arena.form_fleet(9);
    arena.change(fleet, FleetChange::Rally(Some(arena.place(3, 300, 0)))).unwrap();
    arena.run(ROUND + 1);
    let new = arena.all("dart")[9];
    assert_eq!(arena.follow(new), [1, 2, 3]);
    assert!(arena.is_near(new, 1, Vec2::int(300, 0)));
}

#[test]
fn a_launch_that_is_pending_at_a_save_runs_once() {
    let mut arena = shipyard(|_| {});
    arena.form_fleet(0);
    arena.run(ROUND);
    assert_eq!(arena.frame().requests(), (1, 1));
    let mut arena = arena.reloaded(&Workers::new(1));
    arena.run(2 * ROUND);
    assert_eq!((arena.all("dart").len(), arena.treasury(RED).metal), (10, 900));
}

#[test]
fn a_slow_factory_saves_up_for_a_ship() {
    let mut arena = shipyard(|setup| ship_type(setup, "yard").factory = 1);
    arena.form_fleet(0);
    arena.run(1);
    for made in [0, 0, 0, 1, 1, 1, 2, 2, 2, 3] {
        arena.run(ROUND);
        assert_eq!(arena.all("dart").len(), made);
    }
}

#[test]
fn a_lost_flagship_is_replaced_before_anything_else() {
    let mut arena = shipyard(|_| {});
    let [(older, _), (fleet, flag)] = [0, 1].map(|darts| arena.form_fleet(darts));
    arena.destroy(flag);
    arena.run(ROUND);
    let new = arena.world().fleet(fleet).unwrap().flagship().unwrap().key();
    assert_eq!([older, fleet].map(|it| arena.members(it).len()), [1, 2]);
    assert_eq!((arena.ship(new).led_fleet(), arena.world().fleets().len()), (Some(fleet), 2));
    arena.run(2 * ROUND);
    assert_eq!([older, fleet].map(|it| arena.members(it).len()), [11, 11]);
}

#[test]
fn ships_beyond_the_complement_keep_their_berths() {
    let mut arena = shipyard(|_| {});
    let (fleet, _) = arena.form_fleet(9);
    arena.act(Action::Research("plating".into())).unwrap();
    arena.change(fleet, FleetChange::Complement(vec![Quota::new("lance", 4)])).unwrap();
    arena.run(3 * ROUND);
    assert_eq!((arena.all("lance").len(), arena.treasury(RED).shortage), (2, None));
}

#[test]
fn two_factories_share_a_fleet_s_last_berths() {
    let mut arena = shipyard(|_| {});
    arena.one(RED, "yard", 0, -900);
    let (fleet, _) = arena.form_fleet(17);
    let quotas = vec![Quota::new("tug", 3), Quota::new("scout", 3)];
    arena.change(fleet, FleetChange::Complement(quotas)).unwrap();
    arena.run(2 * ROUND);
    assert_eq!(arena.members(fleet).len(), 21);
}

#[test]
fn nothing_is_made_for_a_fleet_that_is_stopped_or_whose_flagship_is_a_site() {
    let mut arena = shipyard(|_| {});
    let (stopped, _) = arena.form_fleet(0);
    arena.change(stopped, FleetChange::Refill(false)).unwrap();
    arena.act(Action::Build { ship: "flag".into(), place: arena.place(0, 500, 0) }).unwrap();
    arena.run(ROUND + 1);
    assert_eq!(arena.all("dart"), []);
    arena.run(ROUND);
    assert_eq!((arena.all("dart").len(), arena.members(stopped).len()), (10, 1));
}

#[test]
fn a_shortage_names_what_is_missing_for_as_long_as_it_is() {
    let mut arena = campaign_with(|setup| setup.rules.economy.start_metal = 35);
    let (_, flag) = arena.form_fleet(0);
    for (shortage, remedy) in [(Shortage::Factories, "yard"), (Shortage::Energy, "reactor")] {
        arena.run(ROUND);
        assert_eq!(arena.treasury(RED).shortage, Some(shortage));
        arena.one(RED, remedy, 0, 900);
    }
    arena.run(2 * ROUND);
    assert_eq!((arena.all("dart").len(), arena.treasury(RED).shortage), (3, Some(Shortage::Metal)));
    arena.act(Action::Scrap(arena.select(&[flag]))).unwrap();
    arena.run(ROUND);
    assert_eq!(arena.treasury(RED).shortage, None);
}

#[test]
fn a_factory_works_for_its_own_faction_alone() {
    let mut arena = campaign();
    arena.one(RED, "reactor", 0, 900);
    arena.one(PINK, "yard", 0, -900);
    arena.form_fleet(0);
    arena.run(ROUND + 1);
    assert_eq!(
        (arena.all("dart"), arena.treasury(RED).shortage),
        (vec![], Some(Shortage::Factories))
    );
}

#[test]
fn ten_metal_for_64_claimants_goes_to_the_oldest_ten() {
    let mut start = shipyard(|setup| {
        setup.rules.economy.start_metal = 10;
        ship_type(setup, "dart").cost = 1;
        ship_type(setup, "flag").flagship.as_mut().unwrap().complement[0].count = 1;
    });
    start.spawn(RED, Block::new("flag", 64, Vec2::ZERO));
    start.spawn_at(2, RED, heap("yard", 63, Vec2::ZERO));
    let hashes = [Workers::new(1), Workers::new(3).shuffled(1)].map(|workers| {
        let mut arena = start.reloaded(&workers);
        arena.run(ROUND + 1);
        let served = arena.world().fleets().map(|fleet| fleet.ships().count() == 2);
        assert!(served.eq((0..64).map(|fleet| fleet < 10)));
        assert_eq!((arena.treasury(RED).metal, arena.frame().requests()), (0, (10, 0)));
        arena.hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}
