//! A damaged save is refused, or else it runs.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::Value;
use phalanx_engine::{Frame, GameCommand, HostRng, State, Workers};
use phalanx_sim::{
    Ability, Action, Block, Command, NewFaction, NewPlanet, Order, PLAYER, SpaceWar, Splash,
    Tractor, Victory,
};

use super::generator::CommandGenerator;
use crate::arena::{Arena, BLUE, RED, assert_refused, ship_type};
use crate::campaign::{boost, campaign, campaign_with};
use crate::test_code::{Chaos, Spell, behaviour_spec, game};

/// A world with some of everything, just before a tick on which factories launch.
fn busy_campaign() -> Arena {
    let mut arena = campaign_with(|setup| {
        setup.rules.victory = Some(Victory::Annihilation);
        setup.planets[1].drift_seconds = Some(1);
        ship_type(setup, "buoy").tractor = Some(Tractor::new(Fx::int(400), 1, Fx::int(50)));
        ship_type(setup, "dock").cargo = 5;
        let dart = ship_type(setup, "dart");
        dart.weapon.as_mut().unwrap().splash = Some(Splash::new(Fx::int(99), 2));
        dart.behaviour_specs
            .push(behaviour_spec(Chaos, vec![Spell::Heal(Fx::ONE), Spell::Damage(Fx::ONE)]));
        dart.behaviour_specs[0].ability = Some(Ability::new("strike", 50));
    });
    for (x, ship) in (0..).zip(["yard", "reactor", "dock", "station"]) {
        arena.spawn_at(1, RED, Block::new(ship, 1, Vec2::int(50 * x, 0)));
    }
    let passenger = arena.spawn_at(1, RED, Block::new("drone", 1, Vec2::int(0, 99)));
    arena.orders(&passenger, &[Order::Board(arena.all("dock")[0])]).unwrap();
    arena.run(20);
    let (fleet, flag) = arena.form_fleet(2);
    let ships = arena.members(fleet);
    arena.one(BLUE, "buoy", 350, 0);
    arena.one(BLUE, "turret", 900, 0);
    let orders = [Order::March(Vec2::int(0, 300)), Order::Line(Vec2::ZERO, Vec2::int(99, 0))];
    arena.orders(&ships, &orders).unwrap();
    arena
        .queue(&ships, &[Order::TravelSafely(arena.planet(3)), Order::Patrol(Vec2::ZERO)])
        .unwrap();
    arena.cast(flag, Spell::Boost { boost: boost(|it| it.hull = 50), ticks: 12 }).unwrap();
    arena.act(Action::Research("plating".into())).unwrap();
    arena.act(Action::Build { ship: "tug".into(), place: arena.place(1, 0, 500) }).unwrap();
    arena.run(9);
    let ships = arena.select(&ships);
    arena.act(Action::Trigger { ships, ability: "strike".into(), aim: Vec2::ZERO }).unwrap();
    arena
}

/// Runs a second of the frame with random commands, unless it is refused.
fn try_out(bytes: &[u8], rng: &mut HostRng, workers: &Workers) -> Option<()> {
    let frame =
        Frame::<SpaceWar>::from_bytes(bytes).ok().filter(|it| it.validate(&game()).is_ok())?;
    let mut arena = Arena::resume_on(workers, game(), frame);
    arena.host.issue_at_once(GameCommand::Resume).unwrap();
    for _ in 0..11 {
        arena.host.advance().unwrap();
        let command = CommandGenerator { rng, world: arena.world() }.command();
        arena.host.issue_at_once(GameCommand::play(&command)).unwrap();
    }
    Some(())
}

#[test]
fn a_frame_with_any_byte_changed_is_refused_or_runs() {
    let arena = busy_campaign();
    let here = arena.view(0);
    assert_ne!(here.shots().len(), 0);
    assert_ne!(here.holds(), []);
    let (bytes, workers) = (arena.frame().to_bytes(), Workers::new(1));
    let (rng, mut ran) = (&mut HostRng::from_seed(1), 0);
    workers.install(|| {
        for place in 0..bytes.len() {
            let mut damaged = bytes.clone();
            if rng.chance(1, 3) {
                let extreme = rng.pick(&[0, -1, i32::MIN, i32::MAX]).unwrap().to_le_bytes();
                damaged[place..].iter_mut().zip(extreme).for_each(|(byte, new)| *byte = new);
            } else {
                damaged[place] ^= rng.pick(&[0x01, 0x02, 0x10, 0x7f, 0x80, 0xff]).unwrap();
            }
            ran += try_out(&damaged, rng, &workers).iter().count();
        }
    });
    assert!((500..bytes.len() - 500).contains(&ran), "{ran} of {} ran", bytes.len());
}

#[test]
fn two_wormholes_with_one_key_are_refused() {
    let arena = campaign();
    let ends = [0, 1, 2, 3].map(|planet| arena.view(planet).gates());
    let (mut bytes, key) = (arena.frame().to_bytes(), ends[0][0].wormhole);
    // The last wormhole takes the key of the first, and each planet's gates stay in order.
    let [mut near, other, mut far] = [ends[2][1], ends[2][0], ends[3][0]];
    (near.wormhole, far.wormhole) = (key, key);
    for (old, new) in [(ends[2], vec![near, other]), (ends[3], vec![far])] {
        let old = old.to_vec().to_bytes();
        let place = bytes.windows(old.len()).position(|window| window == old).unwrap();
        bytes[place..place + old.len()].copy_from_slice(&new.to_bytes());
    }
    let frame = Frame::<SpaceWar>::from_bytes(&bytes).unwrap();
    assert_refused(frame.validate(&game()), "a wormhole must have two ends");
}

fn with_next_key(arena: &Arena, next_key: u32) -> Frame<SpaceWar> {
    let Value::Record(mut fields) = Value::of(arena.frame()) else { panic!("it is a record") };
    fields.iter_mut().find(|field| field.0 == "next_key").unwrap().1 = Value::Int(next_key.into());
    let bytes = Value::Record(fields).to_bytes(&Frame::<SpaceWar>::schema()).unwrap();
    Frame::from_bytes(&bytes).unwrap()
}

#[test]
fn a_frame_that_would_grant_a_key_again_is_refused() {
    fn assert_last_key(arena: &Arena, key: u32) {
        assert_refused(with_next_key(arena, key).validate(&game()), "already in use");
        assert_eq!(with_next_key(arena, key + 1).validate(&game()), Ok(()));
    }
    let mut arena = campaign();
    let ship = arena.one(BLUE, "buoy", 350, 0);
    assert_last_key(&arena, ship.number());

    arena.command(&Command::CreateFaction(NewFaction::new("late", PLAYER))).unwrap();
    assert_last_key(&arena, arena.world().factions().last().unwrap().key().number());

    let mut new = NewPlanet::new("Late");
    arena.command(&Command::CreatePlanet(new.clone())).unwrap();
    assert_last_key(&arena, arena.world().planets().last().unwrap().key().number());

    new.links.push(arena.planet(0));
    arena.command(&Command::CreatePlanet(new)).unwrap();
    let wormhole = arena.world().planets().last().unwrap().gates()[0].wormhole;
    assert_last_key(&arena, wormhole.number());
}

#[test]
fn the_key_of_a_planted_ship_is_valid_and_is_never_granted() {
    let mut arena = campaign();
    arena.one(BLUE, "buoy", 350, 0);
    arena.host.corrupt(format!("extra-ship@{}..", arena.frame().step() + 1).parse().unwrap());
    arena.run(3);
    assert_eq!(arena.frame().validate(&game()), Ok(()));

    let mut arena = Arena::resume(game(), with_next_key(&arena, u32::MAX - 1));
    let (faction, planet) = (arena.faction(BLUE), arena.planet(0));
    let blocks = vec![Block::new("buoy", 1, Vec2::ZERO)];
    assert_refused(arena.command(&Command::Spawn { faction, planet, blocks }), "was granted 0");
}
