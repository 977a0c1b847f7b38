//! Income, repairs, scrap and research.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Action, Block, Order};

use crate::arena::{BLUE, PINK, RED, assert_refused};
use crate::campaign::{campaign, campaign_with};
use crate::test_code::Spell;

fn research(name: &str) -> Action {
    Action::Research(name.into())
}

#[test]
fn ships_yield_each_second_by_their_planet_s_richness_up_to_the_store() {
    let mut arena = campaign_with(|setup| setup.planets[1].richness = 250);
    for planet in [0, 1] {
        arena.spawn_at(planet, RED, Block::new("smelter", 2, Vec2::ZERO));
    }
    arena.one(RED, "reactor", 100, 0);
    arena.run(30);
    let it = arena.treasury(RED);
    assert_eq!((it.metal_income, it.metal), (70, 1210));
    assert_eq!((it.science_income, it.science), (8, 124));
    assert_eq!((it.energy, it.energy_used, it.spare_energy()), (100, 40, 60));
    arena.run(130);
    assert_eq!([RED, PINK].map(|faction| arena.treasury(faction).metal), [2000, 1000]);
}

#[test]
fn a_death_frees_its_energy_once_whatever_its_tick() {
    let mut arena = campaign();
    let lances = arena.spawn(RED, Block::new("lance", 12, Vec2::ZERO));
    for (dead, lance) in (1..).zip(lances) {
        arena.destroy(lance);
        assert_eq!(arena.treasury(RED).energy_used, 5 * (12 - dead));
    }
}

#[test]
fn a_repairer_repairs_its_team_s_oldest_ships_first_and_pays() {
    let mut arena = campaign();
    let tugs = [PINK, RED].map(|faction| arena.one(faction, "tug", 100 * faction as i32, 0));
    tugs.iter().for_each(|&tug| arena.cast(tug, Spell::Damage(Fx::int(15))).unwrap());
    arena.one(RED, "dock", 0, 500);
    for (hulls, metal) in [([95, 85], 998), ([100, 90], 996), ([100, 100], 994), ([100, 100], 994)]
    {
        arena.run(10);
        assert_eq!(
            (tugs.map(|tug| arena.health(tug).1), arena.treasury(RED).metal),
            (hulls, metal)
        );
    }
}

#[test]
fn nothing_is_repaired_without_metal() {
    let mut arena = campaign_with(|setup| setup.rules.economy.start_metal = 3);
    let dock = arena.one(RED, "dock", 0, 0);
    arena.cast(dock, Spell::Damage(Fx::int(50))).unwrap();
    arena.run(40);
    assert_eq!((arena.health(dock).1, arena.treasury(RED).metal), (60, 1));
}

#[test]
fn repairs_stop_on_the_tick_that_an_armed_enemy_arrives_and_skip_enemies() {
    for (visitor, dock_hull) in [("fighter", 95), ("tug", 100)] {
        let mut arena = campaign();
        let dock = arena.spawn_at(1, BLUE, Block::new("dock", 1, Vec2::ZERO))[0];
        let ship = arena.spawn(RED, Block::new(visitor, 1, arena.view(0).gates()[0].at))[0];
        for ship in [dock, ship] {
            arena.cast(ship, Spell::Damage(Fx::int(5))).unwrap();
        }
        arena.run(9);
        arena.order(&[ship], Order::Travel(arena.planet(1))).unwrap();
        arena.run(21);
        let hulls = [dock, ship].map(|it| arena.health(it).1);
        assert_eq!((arena.planet_of(ship), hulls), (1, [dock_hull, 95]));
    }
}

#[test]
fn scrap_returns_a_share_of_what_is_left_and_is_no_loss() {
    let mut arena = campaign();
    let lances = arena.spawn(RED, Block::new("lance", 2, Vec2::ZERO));
    arena.cast(lances[0], Spell::Damage(Fx::int(60))).unwrap();
    arena.act(Action::Scrap(arena.select(&lances))).unwrap();
    assert_eq!((arena.treasury(RED).metal, arena.treasury(RED).energy_used), (1000 + 10 + 25, 0));
    arena.run(1);
    assert_eq!((arena.world().ship_count(), arena.world().ships_destroyed()), (0, 0));
}

#[test]
fn what_is_vital_or_another_s_cannot_be_scrapped() {
    let mut arena = campaign();
    let own = arena.one(RED, "tug", 0, 0);
    for (faction, ship, words) in
        [(RED, "throne", "the throne cannot be scrapped"), (PINK, "tug", "not yours")]
    {
        let other = arena.one(faction, ship, 100, 0);
        assert_refused(arena.act(Action::Scrap(arena.select(&[own, other]))), words);
    }
}

#[test]
fn research_improves_the_buyer_s_old_and_new_ships_of_the_types_that_it_names() {
    let mut arena = campaign();
    let old = arena.spawn_at(2, RED, Block::new("dart", 1, Vec2::ZERO))[0];
    let [other_type, allied] = [arena.one(RED, "tug", 0, 0), arena.one(PINK, "dart", 50, 0)];
    arena.cast(old, Spell::Damage(Fx::int(25))).unwrap();
    arena.act(research("plating")).unwrap();
    let new = arena.one(RED, "dart", 100, 0);
    assert_eq!([old, new, other_type, allied].map(|it| arena.health(it).1), [150, 200, 100, 100]);
    assert_eq!(arena.treasury(RED).science, 40);
}

#[test]
fn an_upgraded_gun_hits_harder() {
    let mut arena = campaign_with(|setup| setup.rules.economy.start_science = 120);
    arena.one(RED, "dart", 0, 0);
    let post = arena.one(BLUE, "post", 100, 0);
    ["plating", "optics"].into_iter().for_each(|name| arena.act(research(name)).unwrap());
    arena.run_until(10, |arena| arena.health(post).1 < 100);
    assert_eq!(arena.health(post).1, 85);
}

#[test]
fn research_that_cannot_be_bought_is_refused() {
    let mut arena = campaign();
    assert_refused(arena.act(research("magic")), "no upgrade is called \"magic\"");
    assert_refused(arena.act(research("optics")), "needs \"plating\" first");
    arena.act(research("plating")).unwrap();
    assert_refused(arena.act(research("plating")), "already have");
    assert_refused(
        arena.act(research("optics")),
        "not enough science: it takes 60, and you have 40",
    );
}
