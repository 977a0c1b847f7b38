//! The bot's use of the orders for large forces.

use phalanx_engine::math::Vec2;
use phalanx_sim::{Action, Block, Command, Order};

use crate::front::{FOE, ME, front};
use crate::galaxy::Galaxy;

fn actions(galaxy: &Galaxy) -> impl Iterator<Item = &Action> {
    galaxy.commands.iter().filter_map(|command| match command {
        Command::Act { action, .. } => Some(action),
        _ => None,
    })
}

/// The planets in the scout's repeating tour, by their indices.
fn tour(galaxy: &Galaxy) -> Vec<usize> {
    let orders = galaxy.all("scout")[0].orders();
    let is_stop = |&planet: &usize| orders.contains(&Order::Travel(galaxy.planet(planet).key()));
    (0..6).filter(is_stop).filter(|_| orders.ends_with(&[Order::Repeat])).collect()
}

#[test]
fn its_scout_tours_the_planets_that_it_does_not_hold() {
    let mut galaxy = front("").at(0, ME, "scout", 300).start(Vec::new()).with_bot(0);
    galaxy.run_until(2000, |galaxy| tour(galaxy) == [1, 2, 3, 4, 5]);
    galaxy.take(5);
    assert_eq!(tour(&galaxy), [1, 2, 3, 4]);
    galaxy.remove("outpost");
    galaxy.run(20);
    assert_eq!(tour(&galaxy), [1, 2, 3, 4, 5]);
}

#[test]
fn its_army_guards_the_flagship_that_hacks() {
    let settings = "hacking = true\nship_lines = ['rampart line']\ngarrisons.frontier = 9000";
    let layout = front(settings).at(0, ME, "herald", 300).at(1, FOE, "design archive", 2000);
    let layout = layout.block(0, ME, Block::new("cutter", 12, Vec2::int(-1500, 0)));
    let mut galaxy = layout.at(1, ME, "listening post", 3000).start(Vec::new()).with_bot(0);
    galaxy.run_until(100, |galaxy| {
        galaxy.all("cutter")[0].orders() == [Order::Guard(galaxy.all("herald")[0].key())]
    });
    galaxy.run_until(500, |galaxy| galaxy.view(ME).has_upgrade("rampart line"));
}

#[test]
fn its_raiders_wait_for_their_transport() {
    let layout =
        front("alert.per_minute = 300\ngarrisons.frontier = 2000").at(2, FOE, "signal relay", 2700);
    let layout = layout.block(0, ME, Block::new("prowler", 14, Vec2::int(600, 0)));
    let layout = layout.at(0, ME, "smuggler", -900).at(3, ME, "listening post", 3000);
    let mut galaxy = layout.start(Vec::new()).with_bot(0);
    let has_come = |galaxy: &Galaxy, ship| galaxy.count_of(2, ship) > 0;
    galaxy.run_until(1500, |galaxy| has_come(galaxy, "prowler") || has_come(galaxy, "smuggler"));
    galaxy.run_until(25, |galaxy| has_come(galaxy, "prowler") && has_come(galaxy, "smuggler"));
    let gather = Order::Gather(galaxy.planet(2).key());
    assert!(
        actions(&galaxy)
            .any(|it| matches!(it, Action::Orders { orders, .. } if orders[0] == gather))
    );
    galaxy.run_until(600, |galaxy| galaxy.all("signal relay").is_empty());
}

#[test]
fn it_builds_a_row_of_guns_before_a_wave() {
    let settings = "waves = { first = 60, warning = 60, strength = 2000 }";
    let mut galaxy = front(settings).start(Vec::new()).with_bot(0);
    let row = |galaxy: &Galaxy| {
        actions(galaxy).find_map(|action| match action {
            Action::BuildAll(_, sites) => Some(sites.clone()),
            _ => None,
        })
    };
    galaxy.run_until(600, |galaxy| row(galaxy).is_some());
    for site in row(&galaxy).unwrap() {
        assert!(galaxy.all(&site.ship).iter().any(|gun| gun.position() == site.at), "{site:?}");
    }
}
