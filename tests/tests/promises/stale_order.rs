//! An order whose target dies within the horizon gets the same verdict on every peer.

use phalanx_engine::GameCommand;
use phalanx_factions::base_game;
use phalanx_netplay::fake::{HOST, Node};
use phalanx_netplay::{ClientOptions, HostOptions};
use phalanx_sim::{Command, Order, SpaceWar};
use phalanx_tests::{Lockstep, Subject, lan, lossy};

/// The sentry shoots the buoy down. The dart, which gets the order, is too far off to matter.
const RANGE: &str = r#"
    name = "Firing range"
    faction = [{ name = "red", kind = "player" }, { name = "blue", kind = "player" }]

    [[planet]]
    name = "range"
    fleet = [
      { faction = "red", ship = "dart", count = 1, at = [-9000, 0] },
      { faction = "red", ship = "sentry", count = 1, at = [0, 0] },
      { faction = "blue", ship = "buoy", count = 1, at = [300, 0] },
    ]
"#;

/// Plays a match in which a client orders the attack this many steps before the buoy dies.
fn attack(steps_early: u64) -> (Lockstep<SpaceWar>, Node) {
    let subject = Subject::with_props(base_game(), RANGE, 80);
    let mut rehearsal = Lockstep::host(&subject, HostOptions::new());
    rehearsal.run_to(HOST, 1);
    rehearsal.net.run_until(|net| {
        net.log(HOST).snapshot.as_ref().is_some_and(|it| it.world().ships_destroyed() > 0)
    });
    let death = rehearsal.net.step(HOST);

    let mut game = Lockstep::host(&subject, HostOptions::new().wait(2));
    let issuer = game.join(ClientOptions::new("Ada"), lan());
    game.join(ClientOptions::new("Bob").spectate(), lossy());
    let seen = game.run_to(issuer, death - steps_early);
    let planet = seen.world().planets().next().unwrap();
    let find = |name: &str| planet.ships().find(|ship| ship.ship_type().name == name).unwrap();
    let order = Command::Order {
        faction: find("dart").faction(),
        planet: planet.key(),
        ships: [find("dart").key()].into_iter().collect(),
        order: Order::Attack(find("buoy").key()),
    };
    game.net.issue(issuer, GameCommand::play(&order));
    game.finish_in_agreement();
    (game, issuer)
}

#[test]
fn an_order_that_comes_too_late_is_refused_everywhere() {
    let (game, issuer) = attack(2);
    let verdicts = game.refused_in_turns(HOST);
    let [(_, verdict)] = &verdicts[..] else { panic!("{verdicts:?}") };
    assert!(verdict.reason.to_string().contains("is not at"), "{verdict:?}");
    for node in game.net.nodes() {
        assert_eq!(game.refused_in_turns(node), verdicts, "{node:?}");
    }
    assert_eq!(game.told(issuer), [verdict.reason.to_string()]);
}

#[test]
fn the_same_order_in_time_is_refused_nowhere() {
    let (game, issuer) = attack(10);
    assert!(game.latest(issuer).players().values().any(|player| player.last_seq == 1));
    for node in game.net.nodes() {
        assert_eq!(game.refused_in_turns(node), [], "{node:?}");
    }
}
