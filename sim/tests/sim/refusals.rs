//! A refused command says why. That it changes nothing is checked by [`Arena::command`].

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::Dynamic;
use phalanx_engine::{Frame, RefusalKind};
use phalanx_sim::limits::{
    MAX_FACTIONS, MAX_NAME_CHARS, MAX_PLANETS, MAX_SHIP_TYPES, MAX_SHIPS, MAX_WORMHOLES,
};
use phalanx_sim::{
    Action, Block, Command, FactionKey, NewFaction, NewPlanet, Order, PLAYER, PlanetKey,
    PlanetSetup, ShipSet, ShipType, SpaceWar,
};

use crate::arena::{Arena, BLUE, ISLAND, PINK, RED, assert_refused, heap, setup};

fn spawn(arena: &Arena, block: Block) -> Command {
    Command::Spawn { faction: arena.faction(RED), planet: arena.planet(0), blocks: vec![block] }
}

#[test]
fn a_refusal_has_a_kind_that_callers_can_match() {
    let mut arena = Arena::new();
    let (own, allied) = (arena.one(RED, "drone", 0, 0), arena.one(PINK, "drone", 99, 0));
    let gift = Action::GiveMetal { to: arena.faction(PINK), metal: u32::MAX };
    let swarm = spawn(&arena, Block::new("drone", MAX_SHIPS + 1, Vec2::ZERO));
    for (result, kind) in [
        (arena.order(&[allied], Order::Stop), RefusalKind::NotPermitted),
        (arena.act(Action::Research("alchemy".into())), RefusalKind::NotFound),
        (arena.act(gift), RefusalKind::CannotAfford),
        (arena.command(&swarm), RefusalKind::OverLimit),
        (arena.order(&[own], Order::Travel(arena.planet(ISLAND))), RefusalKind::Unavailable),
        (arena.orders(&[own], &[]), RefusalKind::Invalid),
    ] {
        let refusal = result.unwrap_err();
        assert_eq!(refusal.kind(), kind, "{refusal}");
    }
}

#[test]
fn only_your_own_ships_take_your_orders() {
    let mut arena = Arena::new();
    let (own, allied) = (arena.one(RED, "drone", 0, 0), arena.one(PINK, "drone", 99, 0));
    let order = Order::Move(Vec2::int(500, 0));
    assert_refused(arena.order(&[own, allied], order), "not yours");
    for seat in [1, 2, 99] {
        assert_refused(arena.command_as(seat, &arena.order_for(&[own], order)), "not yours");
    }
}

#[test]
fn a_player_can_give_nothing_but_orders() {
    let mut arena = Arena::new();
    let (faction, planet) = (arena.faction(RED), arena.planet(0));
    for command in [
        spawn(&arena, Block::new("drone", 1, Vec2::ZERO)),
        Command::CreatePlanet(NewPlanet::new("mine")),
        Command::CreateFaction(NewFaction::new("mine", PLAYER)),
        Command::Focus { planet, volleys: Vec::new() },
        Command::Park { planet, ships: ShipSet::from_iter([]), at: Vec2::ZERO },
        Command::Own { faction, payload: Dynamic::of(&()) },
    ] {
        assert_refused(arena.command_as(0, &command), "only give orders");
    }
}

#[test]
fn an_order_that_cannot_be_carried_out_is_refused() {
    let mut arena = Arena::new();
    let (ship, post) = (arena.one(RED, "drone", 0, 0), arena.one(RED, "post", 99, 0));
    for (order, words) in [
        (Order::Travel(arena.planet(ISLAND)), "no route"),
        (Order::Travel(PlanetKey::NONE), "no planet"),
        (Order::Travel(arena.planet(0)), "already there"),
        (Order::Attack(post), "not hostile"),
        (Order::Move(Vec2::int(100_001, 0)), "±100000"),
        (Order::AttackMove(Vec2::new(Fx::ZERO, Fx::from_bits(i32::MIN))), "±100000"),
    ] {
        assert_refused(arena.order(&[ship], order), words);
    }
    assert_refused(arena.order(&[post], Order::Move(Vec2::ZERO)), "can move");
}

#[test]
fn the_dead_are_no_target_and_are_passed_over_in_a_selection() {
    let mut arena = Arena::new();
    let (dead, alive) = (arena.one(RED, "drone", 0, 0), arena.one(RED, "drone", 5000, 0));
    arena.spawn(BLUE, Block::new("turret", 4, Vec2::int(0, 200)));
    arena.run_until(20, |arena| arena.world().ship(dead).is_none());
    assert_refused(arena.order(&[alive], Order::Attack(dead)), "is not at");
    assert_refused(arena.order(&[dead], Order::Stop), "none of those ships");
    arena.order(&[dead, alive], Order::Move(Vec2::ZERO)).unwrap();
    assert_eq!(arena.ship(alive).order(), Some(Order::Move(Vec2::ZERO)));
}

#[test]
fn a_bad_block_is_refused_alone_or_in_a_garrison() {
    let mut arena = Arena::new();
    let good = Block::new("drone", 9, Vec2::ZERO);
    arena.spawn(RED, good.clone());
    let [mut far, mut narrow] = [good.clone(), good.clone()];
    (far.advance, narrow.abreast) = (Some(Vec2::int(0, 100_000)), Some(0));
    for (block, words) in [
        (Block::new("ghost", 1, Vec2::ZERO), "no ship type"),
        (Block::new("drone", 9, Vec2::int(100_000, 0)), "±100000"),
        (far, "±100000"),
        (narrow, "abreast"),
        (heap("drone", MAX_SHIPS - 8, Vec2::ZERO), "ships is past the limit of 4000000"),
        (heap("drone", u32::MAX, Vec2::ZERO), "past the limit"),
    ] {
        assert_refused(arena.command(&spawn(&arena, block.clone())), words);
        let red = arena.faction(RED);
        let planet = NewPlanet::new("new").with_ships(red, good.clone()).with_ships(red, block);
        assert_refused(arena.command(&Command::CreatePlanet(planet)), words);
    }
}

#[test]
fn a_bad_planet_is_refused() {
    let mut arena = Arena::new();
    let (first, long) = (arena.planet(0), "x".repeat(MAX_NAME_CHARS + 1));
    for (name, owner, links, words) in [
        (" ", None, vec![], "empty"),
        (&long, None, vec![], "64 characters"),
        ("a\nb", None, vec![], "control"),
        ("new", Some(FactionKey::NONE), vec![], "no faction"),
        ("new", None, vec![first, PlanetKey::NONE], "no planet"),
        ("new", None, vec![first, first], "twice"),
        ("new", None, vec![first; MAX_WORMHOLES as usize], "wormholes is past the limit"),
    ] {
        let mut planet = NewPlanet::new(name);
        (planet.owner, planet.links) = (owner, links);
        assert_refused(arena.command(&Command::CreatePlanet(planet)), words);
    }
}

#[test]
fn a_faction_needs_a_free_name_and_a_known_kind() {
    for (name, kind, words) in [("red", PLAYER, "already"), ("new", "ghosts", "no faction kind")] {
        let command = Command::CreateFaction(NewFaction::new(name, kind));
        assert_refused(Arena::new().command(&command), words);
    }
}

#[test]
fn a_full_match_takes_no_more_planets_or_factions() {
    let mut full = setup();
    full.factions = (0..MAX_FACTIONS).map(|n| NewFaction::new(n.to_string(), PLAYER)).collect();
    full.planets.resize(MAX_PLANETS as usize, PlanetSetup::new("rock"));
    let mut arena = Arena::of(SpaceWar::new(), &full);
    let faction = Command::CreateFaction(NewFaction::new("new", PLAYER));
    assert_refused(arena.command(&faction), "257 factions");
    assert_refused(arena.command(&Command::CreatePlanet(NewPlanet::new("new"))), "10001 planets");
}

#[test]
fn rules_past_a_limit_start_no_match() {
    let hulk = |hull| ShipType::new("hulk", Fx::int(hull), Fx::ZERO, Fx::ONE);
    for (types, words) in [
        (vec![hulk(0)], "hull is 0"),
        (vec![hulk(1); 2], "defined twice"),
        (vec![hulk(1); MAX_SHIP_TYPES as usize + 1], "1025 ship types"),
    ] {
        let mut setup = setup();
        setup.rules.ship_types = types;
        assert_refused(Frame::create(&SpaceWar::new(), &setup, 1), words);
    }
}
