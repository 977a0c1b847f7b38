//! A seat in reserve gets its kit when somebody first takes it, and never again.

use phalanx_engine::{GameCommand, Issuer, Turn, Workers};
use phalanx_factions::Bot;
use phalanx_netplay::fake::HOST;
use phalanx_netplay::{ClientOptions, HostOptions};
use phalanx_sim::{Command, FactionView, World};
use phalanx_tests::{Lockstep, Subject, lan, lossy};

fn second_seat(world: &World) -> FactionView<'_> {
    world.seats().nth(1).unwrap()
}

/// For each seat, how many camps and fleets it has. A latecomer's kit has one of each, and
/// nobody can build either.
fn kits(world: &World) -> Vec<(usize, usize)> {
    let count = |seat: FactionView<'_>| {
        let ships = world.planets().flat_map(|planet| planet.ships_of(seat.key()));
        let camps = ships.filter(|ship| ship.ship_type().name == "camp");
        (camps.count(), world.fleets().filter(|fleet| fleet.faction() == seat.key()).count())
    };
    world.seats().skip(1).map(count).collect()
}

fn deployments(turns: &[Turn], world: &World) -> usize {
    let deploy = GameCommand::play(&Command::Deploy(second_seat(world).key()));
    let commands = turns.iter().flat_map(|turn| &turn.commands);
    commands.filter(|it| it.issuer == Issuer::Request && it.command == deploy).count()
}

#[test]
fn whoever_comes_and_goes() {
    let subject = Subject { steps: 300, ..Subject::busy() };
    let bot = |name: &str| ClientOptions::new(name).bot(|_, seat| Box::new(Bot::new(seat)));
    let options = HostOptions::new().player("host").bot(|_, seat| Box::new(Bot::new(seat)));
    let mut game = Lockstep::host(&subject, options.wait(1));
    let watcher = game.join(ClientOptions::new("Wanda").spectate(), lan());
    assert_eq!(kits(game.run_to(HOST, 60).world()), [(0, 0); 3]);

    let first = game.join(bot("Ada").steps(150), lossy());
    game.net.run_until(|net| net.has_ended(first));
    assert_eq!(kits(game.latest(first).world()), [(1, 1), (0, 0), (0, 0)]);
    game.run_to(HOST, 200);
    let second = game.join(bot("Bram"), lossy());
    game.net.finish();
    game.assert_agreement();

    for node in [HOST, watcher, second] {
        let last = game.latest(node);
        assert_eq!(last.step(), subject.steps, "{node:?}");
        assert_eq!(kits(last.world()), [(1, 1), (0, 0), (0, 0)], "{node:?}");
    }
    let (turns, last) = (&game.net.log(HOST).turns, game.latest(HOST));
    let commands = turns.iter().flat_map(|turn| &turn.commands);
    let takers =
        commands.filter(|it| matches!(it.command, GameCommand::Join { seat: Some(1), .. }));
    assert_eq!((takers.count(), deployments(turns, last.world())), (2, 1));
}

#[test]
fn across_a_save_on_any_step() {
    let (subject, workers) = (Subject::busy(), Workers::new(1));
    let (mut host, mut turns) = (subject.solo(subject.start(), workers.clone()), Vec::new());
    for step in 0..60 {
        // As after any load, the player takes the seat anew.
        host = subject.solo(host.save(), workers.clone());
        if step >= 15 {
            host.join("Ada", Some(1));
        }
        turns.push(host.advance().unwrap().turn);
    }
    let world = host.simulation().snapshot().world();
    assert_eq!((kits(world), deployments(&turns, world)), (vec![(1, 1), (0, 0), (0, 0)], 1));
}
