//! Victory conditions, and the match history.

use phalanx_engine::Workers;
use phalanx_engine::math::Vec2;
use phalanx_sim::Standing::{Bystander, Contender, Defeated, Victor};
use phalanx_sim::{Block, Setup, ShipKey, SpaceWar, Standing, Victory};

use crate::arena::{Arena, BLUE, PINK, RED, ship_type};
use crate::campaign::campaign_with;
use crate::test_code::{Spell, Splitter, behaviour_spec};

pub(crate) const WIZARDS: usize = 3;

/// A match that is a second old, in which each of `sides` has one ship of this type.
pub(crate) fn contest<const N: usize>(
    rule: Option<Victory>,
    ship: &str,
    sides: [usize; N],
) -> (Arena, [ShipKey; N]) {
    let mut arena = campaign_with(|setup| {
        setup.rules.victory = rule;
        ship_type(setup, "buoy").behaviour_specs.push(behaviour_spec(Splitter, "post".into()));
    });
    let ships = sides.map(|faction| arena.one(faction, ship, 0, 0));
    arena.run(10);
    (arena, ships)
}

pub(crate) fn standings(arena: &Arena) -> Vec<Standing> {
    arena.world().factions().map(|faction| faction.standing()).collect()
}

pub(crate) fn lose(arena: &mut Arena, ships: &[ShipKey]) {
    ships.iter().for_each(|&ship| arena.cast(ship, Spell::Destroy).unwrap());
    arena.run(10);
}

#[test]
fn a_team_stands_while_any_of_it_has_a_vital_ship() {
    let (mut arena, [red, blue, _]) = contest(Some(Victory::Conquest), "throne", [RED, BLUE, PINK]);
    arena.one(BLUE, "post", 100, 0);
    lose(&mut arena, &[red]);
    assert_eq!(standings(&arena), [Contender, Contender, Contender, Bystander]);
    lose(&mut arena, &[blue]);
    assert_eq!(standings(&arena), [Victor, Defeated, Victor, Bystander]);
    assert_eq!(arena.world().winner(), Some("warm"));
}

#[test]
fn the_defeated_stay_out_and_a_victory_is_final() {
    let (mut arena, [red, blue, wizard]) =
        contest(Some(Victory::Conquest), "throne", [RED, BLUE, WIZARDS]);
    lose(&mut arena, &[red]);
    arena.one(RED, "throne", 0, 0);
    arena.run(10);
    assert_eq!(standings(&arena), [Defeated, Contender, Defeated, Contender]);
    for ship in [wizard, blue] {
        lose(&mut arena, &[ship]);
        assert_eq!(arena.world().winner(), Some("blue"));
    }
}

#[test]
fn nobody_wins_with_no_rule_or_no_opponent() {
    let (mut arena, [_, blue]) = contest(None, "throne", [RED, BLUE]);
    lose(&mut arena, &[blue]);
    assert_eq!(standings(&arena), [Bystander; 4]);
    let (arena, _) = contest(Some(Victory::Conquest), "throne", [RED]);
    assert_eq!(standings(&arena), [Contender, Bystander, Contender, Bystander]);
}

#[test]
fn of_sides_that_fall_together_the_one_with_more_ships_wins() {
    for (stronger, winner) in [(PINK, "warm"), (BLUE, "blue")] {
        let (mut arena, thrones) = contest(Some(Victory::Conquest), "throne", [RED, BLUE]);
        arena.one(stronger, "post", 100, 0);
        lose(&mut arena, &thrones);
        assert_eq!(arena.world().winner(), Some(winner));
    }
}

#[test]
fn annihilation_waits_for_the_offspring_of_a_last_ship_whatever_its_tick() {
    for ticks in 7..=10 {
        let (mut arena, [_, blue]) = contest(Some(Victory::Annihilation), "buoy", [RED, BLUE]);
        arena.run(ticks);
        lose(&mut arena, &[blue]);
        assert_eq!(arena.world().winner(), None);
        let offspring = arena.all("post");
        lose(&mut arena, &offspring);
        arena.run_until(10, |arena| arena.world().winner() == Some("warm"));
    }
}

#[test]
fn the_history_ends_with_the_victory() {
    let (mut arena, [_, blue]) = contest(Some(Victory::Conquest), "throne", [RED, BLUE]);
    arena.spawn(RED, Block::new("smelter", 2, Vec2::int(100, 0)));
    arena.run(120);
    lose(&mut arena, &[blue]);
    arena.run(100);
    let of = |faction| {
        let samples = arena.world().history().filter(|it| it.faction == arena.faction(faction));
        Vec::from_iter(
            samples.map(|it| (it.tick, it.planets, it.ships, it.metal_income, it.ships_lost)),
        )
    };
    assert_eq!(of(RED), [(0, 1, 0, 0, 0), (100, 1, 3, 20, 0), (140, 1, 3, 20, 0)]);
    assert_eq!(of(BLUE), [(0, 0, 0, 0, 0), (100, 0, 1, 0, 0), (140, 0, 0, 0, 1)]);
}

#[test]
fn a_long_history_is_thinned_evenly() {
    let mut setup = Setup::default();
    setup.factions = crate::arena::setup().factions.split_off(PINK);
    let workers = Workers::new(1);
    let mut arena = Arena::of(SpaceWar::new(), &setup).reloaded(&workers);
    workers.install(|| {
        for (end, period) in [(12_700, 100), (12_800, 200), (25_600, 400)] {
            arena.run(end - arena.frame().tick() as u32);
            let ticks = arena.world().history().map(|sample| sample.tick);
            assert!(ticks.eq((0..=end.into()).step_by(period)), "at {end}");
        }
    });
}

#[test]
fn the_only_side_that_can_lose_loses_to_the_largest_bystander() {
    let (mut arena, [red]) = contest(Some(Victory::Conquest), "throne", [RED]);
    arena.one(WIZARDS, "post", 500, 0);
    lose(&mut arena, &[red]);
    assert_eq!(standings(&arena), [Defeated, Bystander, Defeated, Victor]);
}
