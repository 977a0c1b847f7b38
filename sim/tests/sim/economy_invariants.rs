//! No sequence of actions takes a faction past the limits that apply to building.
//!
//! Random players build, give, scrap, research, travel and refill. After each action and each wait,
//! the limits are counted afresh from the ships, and not read from the treasuries.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::{Schema, Value};
use phalanx_engine::{HostRng, State, Workers};
use phalanx_sim::{
    Ability, Action, Block, Command, FactionKey, FactionView, FireStance, FleetChange, Order,
    Place, QueueEdit, Quota, Reload, Selection, ShipView, Site, World,
};

use crate::arena::{Arena, BLUE, PINK, RED, assert_refused, ship_type};
use crate::campaign::{campaign, campaign_with};
use crate::test_code::{Spell, TeleportAndHeal, behaviour_spec, game};

const BUILDABLE: [&str; 8] =
    ["reactor", "reactor", "smelter", "lance", "dart", "flag", "station", "yard"];

/// A match in which energy is scarce, nothing fights, and the only income is from scrapping.
fn start() -> Arena {
    let mut arena = campaign_with(|setup| {
        let economy = &mut setup.rules.economy;
        (economy.start_metal, economy.max_metal, economy.scrap_refund) = (6000, 9000, 100);
        ship_type(setup, "dart").weapon = None;
        ship_type(setup, "smelter").produces.metal = 0;
        let reactor = ship_type(setup, "reactor");
        reactor.produces.energy = 15;
        reactor.blueprint.as_mut().unwrap().per_planet = Some(1);
        let mut charm = behaviour_spec(TeleportAndHeal, Fx::ZERO);
        charm.ability = Some(Ability::new("flee", 10));
        charm.ability.as_mut().unwrap().metal = 5;
        ship_type(setup, "dart").behaviour_specs.push(charm);
    });
    for (faction, planet) in [(RED, 0), (PINK, 0), (BLUE, 2)] {
        for (place, ship) in (0..).zip(["reactor", "yard", "flag", "tug"]) {
            let at = Vec2::int(50 * place, 1000 + 50 * faction as i32);
            arena.spawn_at(planet, faction, Block::new(ship, 1, at));
        }
    }
    arena.run(10);
    arena
}

fn ships_of(world: &World, faction: FactionKey) -> impl Iterator<Item = ShipView<'_>> {
    world.planets().flat_map(move |planet| planet.ships_of(faction))
}

/// A random action involving one of the faction's ships, if it has any left.
fn random_action(rng: &mut HostRng, world: &World, faction: FactionKey) -> Option<Action> {
    let ship = *rng.pick(&Vec::from_iter(ships_of(world, faction)))?;
    let planet = ship.planet();
    let odds = *rng.pick(&[0, 0, 3])?;
    let others = planet.ships_of(faction).filter(|_| rng.chance(odds, 10));
    let ships = Selection::Ships(planet.key(), others.chain([ship]).map(ShipView::key).collect());
    let allies = world.factions().filter(|it| it.key() != faction && it.team().is_some());
    let to = rng.pick(&Vec::from_iter(allies))?.key();
    let fleet = rng.pick(&Vec::from_iter(world.fleets())).map(|it| it.key()).unwrap_or_default();
    let at = Vec2::int(rng.between(-900..=900), rng.between(-900..=900));
    Some(match rng.below(100) {
        0..8 => {
            let ship = *rng.pick(&BUILDABLE)?;
            let row = (0..3).map(|place| Site::new(ship, at + Vec2::int(40 * place, 0)));
            Action::BuildAll(planet.key(), row.collect())
        }
        8..35 => {
            let place = Place { planet: planet.key(), at };
            Action::Build { ship: (*rng.pick(&BUILDABLE)?).into(), place }
        }
        35..70 => Action::GiveShips { to, ships },
        70..74 => Action::Scrap(ships),
        74..77 => Action::GiveMetal { to, metal: rng.below(4000) },
        77 => Action::Research("plating".into()),
        78..83 => Action::Trigger { ships, ability: "flee".into(), aim: at },
        83..85 => Action::strike(ships, "flee", at, 0),
        85..89 => Action::Fleet(fleet, FleetChange::Enlist(ships)),
        89..94 => {
            let quota = Quota::new(*rng.pick(&["lance", "dart"])?, rng.below(5));
            Action::Fleet(fleet, FleetChange::Complement(vec![quota]))
        }
        94 if rng.chance(1, 4) => Action::Resign,
        95 => Action::Stances { ships, fire: Some(FireStance::HoldFire), movement: None },
        96 => Action::EditQueue(ships, QueueEdit::Insert(0, vec![Order::Move(at)])),
        _ => Action::orders(ships, [Order::Travel(world.planets().nth(1)?.key())]),
    })
}

/// The energy that a faction's ships use, and the energy that they yield.
fn energy(world: &World, faction: FactionKey) -> (u32, u32) {
    let finished = ships_of(world, faction).filter(|ship| ship.is_finished());
    (
        ships_of(world, faction).map(|ship| ship.ship_type().energy).sum(),
        finished.map(|ship| ship.ship_type().produces.energy).sum(),
    )
}

/// How far each faction is past its supply of energy.
fn deficits(world: &World) -> Vec<u32> {
    let energies = world.factions().map(|faction| energy(world, faction.key()));
    energies.map(|(used, supply)| used.saturating_sub(supply)).collect()
}

/// All metal, in store and in ships.
fn wealth(world: &World) -> u32 {
    let in_ships = world.planets().flat_map(|it| it.ships()).map(|ship| ship.ship_type().cost);
    in_ships.chain(world.factions().map(|faction| faction.treasury().metal)).sum()
}

fn check_limits(world: &World, faction: FactionView<'_>) {
    let (name, treasury) = (faction.name(), faction.treasury());
    assert_eq!((treasury.energy_used, treasury.energy), energy(world, faction.key()), "{name}");
    assert!(treasury.metal <= world.rules().economy.max_metal, "{name}");
    let mut counts = BTreeMap::new();
    for ship in ships_of(world, faction.key()) {
        let ship_type = ship.ship_type();
        faction.require_blueprint(ship_type).unwrap();
        let count = counts.entry((ship.planet().key(), &ship_type.name)).or_insert(0);
        *count += 1;
        let limit = ship_type.blueprint.as_ref().and_then(|blueprint| blueprint.per_planet);
        assert!(limit.is_none_or(|limit| *count <= limit), "{name}: {count} {}", ship_type.name);
    }
}

/// Runs `change`, and checks every invariant. Only scrapping may deepen a deficit of energy.
fn checked<T>(arena: &mut Arena, is_scrapping: bool, change: impl FnOnce(&mut Arena) -> T) -> T {
    let (old_deficits, old_wealth) = (deficits(arena.world()), wealth(arena.world()));
    let result = change(arena);
    let world = arena.world();
    world.factions().for_each(|faction| check_limits(world, faction));
    for planet in world.planets() {
        assert!(planet.ships().filter(|ship| ship.ship_type().station).count() <= 1);
    }
    assert!(wealth(world) <= old_wealth, "metal came from nowhere");
    let is_no_deeper = deficits(world).iter().zip(&old_deficits).all(|(new, old)| new <= old);
    assert!(is_scrapping || is_no_deeper, "{old_deficits:?} became {:?}", deficits(world));
    result
}

#[test]
fn no_sequence_of_actions_passes_a_limit_or_makes_metal() {
    let (workers, mut applied, mut refusals) = (Workers::new(1), BTreeSet::new(), String::new());
    workers.install(|| {
        for seed in 0..16 {
            let (rng, mut arena) = (&mut HostRng::from_seed(seed), start().reloaded(&workers));
            // Red can then build a type that its ally may not be given.
            arena.act(Action::Research("plating".into())).unwrap();
            for _ in 0..200 {
                let faction = *rng.pick(&[RED, RED, PINK, PINK, BLUE]).unwrap();
                let action = random_action(rng, arena.world(), arena.faction(faction));
                let Some(action) = action else { continue };
                let Value::Variant(kind, _) = Value::of(&action) else { panic!("it is no enum") };
                match checked(&mut arena, kind == "Scrap", |it| it.act_for(faction, action)) {
                    Ok(()) => drop(applied.insert(kind.to_string())),
                    Err(refusal) => refusals += &refusal.to_string(),
                }
                let ticks = *rng.pick(&[0, 0, 1, 12]).unwrap();
                checked(&mut arena, false, |it| it.run(ticks));
            }
        }
    });
    let Schema::Enum(kinds) = Action::schema() else { panic!("it is no enum") };
    assert_eq!(applied, kinds.into_iter().map(|(kind, _)| kind.to_string()).collect());
    for limit in ["would be past the limit", "the gift would take", "pink needs the upgrade"] {
        assert!(refusals.contains(limit), "no gift was refused with {limit:?}");
    }
}

#[test]
fn converted_ships_may_pass_the_limits_and_then_block_building() {
    let mut arena = campaign();
    arena.one(RED, "reactor", 0, 900);
    arena.run(10);
    for smelter in arena.spawn(BLUE, Block::new("smelter", 11, Vec2::ZERO)) {
        arena.cast(smelter, Spell::Convert(arena.faction(RED))).unwrap();
    }
    assert_eq!(energy(arena.world(), arena.faction(RED)), (110, 100));
    for (ship, why) in [("smelter", "at the limit of 2"), ("dart", "not enough energy")] {
        let refusal = arena.world().check_build(arena.faction(RED), ship, arena.place(0, 900, 0));
        assert_refused(refusal, why);
    }
}

#[test]
fn a_converted_reactor_and_a_reload_update_the_treasury_at_once() {
    let mut arena = start();
    arena.one(RED, "lance", 0, 0);
    arena.cast(arena.all("reactor")[0], Spell::Convert(arena.faction(BLUE))).unwrap();
    assert_eq!([RED, BLUE].map(|faction| arena.treasury(faction).energy), [0, 30]);

    let mut rules = arena.world().rules().clone();
    (rules.economy.start_metal, rules.economy.max_metal) = (0, 70);
    for ship_type in &mut rules.ship_types {
        (ship_type.energy, ship_type.produces.energy) =
            (2 * ship_type.energy, 3 * ship_type.produces.energy);
    }
    let reload = Reload::new(&game(), arena.world(), rules, BTreeMap::new()).unwrap();
    arena.command(&Command::Reload(reload)).unwrap();
    let (red, blue) = (arena.treasury(RED), arena.treasury(BLUE));
    assert_eq!((red.energy_used, blue.energy, red.metal), (10, 90, 70));
}
