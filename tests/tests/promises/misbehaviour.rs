//! Illegal commands and junk datagrams from a client leave the world as it would have been.

use phalanx_engine::math::Vec2;
use phalanx_engine::{GameCommand, HashTree, HostRng};
use phalanx_netplay::fake::{HOST, Node};
use phalanx_netplay::{ClientOptions, HostOptions};
use phalanx_sim::{
    Action, Block, Command, NewFaction, NewPlanet, Order, PLAYER, PlanetKey, ShipSet, SpaceWar,
    World,
};
use phalanx_tests::{Lockstep, Subject, lan};

/// Plays with one client, which is handed to `misbehave` after its fifth step.
fn play(misbehave: impl FnOnce(&mut Lockstep<SpaceWar>, Node)) -> (Lockstep<SpaceWar>, Node) {
    // Past the step on which the shapers are granted keys, so a grant that was wasted shows.
    let subject = Subject::calm(110);
    let mut game = Lockstep::host(&subject, HostOptions::new().wait(1));
    let client = game.join(ClientOptions::new("Eve"), lan());
    game.run_to(client, 5);
    misbehave(&mut game, client);
    game.finish_in_agreement();
    (game, client)
}

/// It leaves out the engine's own books, which count a command even when it is refused.
#[track_caller]
fn assert_unharmed(game: &Lockstep<SpaceWar>) {
    let world = |game: &Lockstep<SpaceWar>| HashTree::of(game.latest(HOST).world());
    assert_eq!(world(game).differences(&world(&play(|_, _| {}).0)), [""; 0]);
}

/// What the first seat may not do, each with a part of the reason.
fn illegal_commands(world: &World) -> Vec<(GameCommand, &'static str)> {
    let seats: Vec<_> = world.seats().map(|seat| seat.key()).collect();
    let planets: Vec<_> = world.planets().collect();
    let order = |seat: usize, at: usize, order| Command::Order {
        faction: seats[seat],
        planet: planets[at].key(),
        ships: planets[at].ships().map(|ship| ship.key()).collect(),
        order,
    };
    let (faction, planet) = (seats[0], planets[0].key());
    let friend = planets[0].ships().next().unwrap().key();
    let ships: ShipSet = [friend].into_iter().collect();
    let only_orders = "only give orders";
    let commands = [
        (order(1, 1, Order::Move(Vec2::ZERO)), "is not yours"),
        // It has no ship at that planet, and must not learn who has.
        (order(0, 1, Order::Move(Vec2::ZERO)), "none of those ships"),
        (order(0, 0, Order::Move(Vec2::int(400_000, 0))), "100000"),
        (order(0, 0, Order::Attack(friend)), "not hostile"),
        (order(0, 0, Order::Travel(planets[3].key())), "no route"),
        (order(0, 0, Order::Travel(PlanetKey::NONE)), "there is no planet"),
        (
            Command::Act { faction: seats[1], action: Action::GiveMetal { to: faction, metal: 1 } },
            "is not yours",
        ),
        (Command::Deploy(faction), only_orders),
        (
            Command::Spawn { faction, planet, blocks: vec![Block::new("dart", 9, Vec2::ZERO)] },
            only_orders,
        ),
        (Command::CreatePlanet(NewPlanet::new("Mine")), only_orders),
        (Command::CreateFaction(NewFaction::new("mine", PLAYER)), only_orders),
        (Command::Park { planet, ships, at: Vec2::ZERO }, only_orders),
    ];
    let mut illegal = Vec::from(commands.map(|(command, why)| (GameCommand::play(&command), why)));
    illegal.push((GameCommand::Void, "only the host"));
    illegal
}

#[test]
fn illegal_commands_are_refused_with_a_reason() {
    let mut reasons = Vec::new();
    let (game, client) = play(|game, client| {
        for (command, why) in illegal_commands(game.latest(client).world()) {
            game.net.issue(client, command);
            reasons.push(why);
            // One to a step, so that the refusals come back in order.
            game.run_to(client, game.net.step(client) + 1);
        }
    });
    let told = game.told(client);
    assert_eq!(told.len(), reasons.len(), "{told:?}");
    told.iter().zip(reasons).for_each(|(told, why)| assert!(told.contains(why), "{told}"));
    assert_unharmed(&game);
}

#[test]
fn commands_and_datagrams_of_random_bytes_are_dropped() {
    const ROUNDS: u64 = 90;
    let mut rng = HostRng::from_seed(3);
    let mut junk = |most| Vec::from_iter((0..rng.below(most)).map(|_| rng.next_u32() as u8));
    let (game, client) = play(|game, client| {
        for _ in 0..ROUNDS {
            game.net.inject(HOST, &junk(1500));
            game.net.issue(client, GameCommand::Play(junk(60)));
            game.run_to(client, game.net.step(client) + 1);
        }
    });
    assert_eq!(game.net.outcome(HOST).stats.junk_datagrams, ROUNDS);
    assert_eq!(game.told(client).len() as u64, ROUNDS);
    assert_unharmed(&game);
}
