//! A client's order to 50,000 scattered ships is applied whole, and on the step that it asked for.

use phalanx_engine::math::Vec2;
use phalanx_engine::{GameCommand, HostRng};
use phalanx_factions::base_game;
use phalanx_netplay::fake::{Conditions, HOST};
use phalanx_netplay::transport::MAX_DATAGRAM_BYTES;
use phalanx_netplay::{ClientOptions, HostOptions};
use phalanx_sim::{Command, Order, ShipSet, World};
use phalanx_tests::{Lockstep, Subject};

const ARMADA: &str = r#"
    name = "Armada"
    faction = [{ name = "red", kind = "player" }]

    [[planet]]
    name = "anchorage"
    fleet = [{ faction = "red", ship = "dart", count = 100000, at = [0, 0] }]
"#;

fn moving(world: &World) -> ShipSet {
    let ships = world.planets().flat_map(|planet| planet.ships());
    ships.filter(|ship| matches!(ship.order(), Some(Order::Move(_)))).map(|it| it.key()).collect()
}

#[test]
fn fifty_thousand_scattered_ships_obey_on_one_step() {
    let subject = Subject::with_props(base_game(), ARMADA, 7);
    let mut game = Lockstep::host(&subject, HostOptions::new().wait(1));
    let link = Conditions::new().delay_ms(20).jitter_ms(5).loss_percent(2).mtu(1200);
    let client = game.join(ClientOptions::new("Ada"), link);

    let seen = game.run_to(client, 2);
    let planet = seen.world().planets().next().unwrap();
    let mut keys: Vec<_> = planet.ships().map(|ship| ship.key()).collect();
    HostRng::from_seed(1).shuffle(&mut keys);
    let chosen: ShipSet = keys[..50_000].iter().copied().collect();
    let order = GameCommand::play(&Command::Order {
        faction: seen.world().seats().next().unwrap().key(),
        planet: planet.key(),
        ships: chosen.clone(),
        order: Order::Move(Vec2::int(20_000, 0)),
    });
    assert!(order.size() > 10 * MAX_DATAGRAM_BYTES, "it takes many datagrams");
    game.net.issue(client, order);

    let due = seen.step() + seen.horizon();
    assert_eq!(moving(game.run_to(HOST, due - 1).world()).len(), 0);
    let obeyed = moving(game.run_to(HOST, due).world());
    assert!(obeyed == chosen, "{} ships are moving on step {due}", obeyed.len());
    game.finish_in_agreement();
}
