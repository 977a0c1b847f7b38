//! Hunters gather, strike where they are the stronger, and fall back where they are not.

use phalanx_factions::base_game;
use phalanx_sim::{Action, Command, Order, PLAYER};

use crate::galaxy::{Galaxy, Layout};

const KINDS: [&str; 2] = ["hunters", PLAYER];

fn start(layout: Layout) -> Galaxy {
    layout.start(base_game().faction_planners())
}

/// The hunters have three times what they need for a planet that is three wormholes away.
fn long_march() -> Layout {
    Layout::new(&KINDS, &[Some(0), None, None, Some(1)], &[(0, 1), (1, 2), (2, 3)])
        .ships(0, 0, 60, "dart")
        .ships(3, 1, 2, "sentry")
}

/// How many times the planner has ordered a strike.
fn strikes(galaxy: &Galaxy) -> usize {
    let target = galaxy.world().planets().last().unwrap().key();
    let is_strike = |command: &&Command| match command {
        Command::Act { action: Action::Orders { orders, .. }, .. } => {
            orders[..] == [Order::TravelSafely(target), Order::Sweep]
        }
        _ => false,
    };
    galaxy.commands.iter().filter(is_strike).count()
}

#[test]
fn a_fireteam_waits_until_it_is_strong_enough_and_then_takes_the_planet() {
    let layout = Layout::new(&KINDS, &[Some(0), Some(1)], &[(0, 1)]);
    let mut galaxy = start(layout.ships(0, 0, 20, "dart").ships(1, 1, 6, "sentry"));
    galaxy.run(145);
    assert_eq!(galaxy.commands, [], "600 is not half as much again as 600");
    galaxy.run_until(30, |galaxy| galaxy.commands.len() == 2);
    assert_eq!(galaxy.count(0, 0), 44, "one brood tips the balance");
    galaxy.run_until(900, |galaxy| galaxy.planet(1).owner() == Some(galaxy.faction(0)));
    assert_eq!((galaxy.count(1, 1), strikes(&galaxy)), (0, 1));
}

#[test]
fn a_fireteam_stages_next_door_and_goes_in_together() {
    let layout = Layout::new(&KINDS, &[Some(0), None, None, Some(1)], &[(0, 1), (1, 2), (2, 3)]);
    // The cutters take half as long again as the darts.
    let layout = layout.ships(0, 0, 10, "dart").ships(0, 0, 10, "cutter").ships(3, 1, 3, "sentry");
    let mut galaxy = start(layout);
    galaxy.run_until(900, |galaxy| strikes(galaxy) == 1);
    assert!(galaxy.count(2, 0) >= 18, "{} have staged", galaxy.count(2, 0));
    galaxy.run_until(100, |galaxy| galaxy.count(3, 0) > 0);
    galaxy.run_until(30, |galaxy| galaxy.count(3, 0) >= 18);
}

#[test]
fn two_packs_are_each_led_by_their_own_teams() {
    let layout = Layout::new(
        &["hunters", "hunters", PLAYER],
        &[Some(0), Some(2), Some(2), Some(1)],
        &[(0, 1), (2, 3)],
    );
    let layout = layout.ships(0, 0, 20, "dart").ships(3, 1, 20, "dart");
    let mut galaxy = start(layout.ships(1, 2, 1, "sentry").ships(2, 2, 1, "sentry"));
    let owners = |galaxy: &Galaxy| [1, 2].map(|planet| galaxy.planet(planet).owner());
    galaxy.run_until(600, |it| owners(it) == [0, 1].map(|faction| Some(it.faction(faction))));
}

#[test]
fn fireteams_survive_a_save() {
    let mut unbroken = start(long_march());
    unbroken.run(20);
    // A planner that started afresh would size its strike for these too.
    unbroken.spawn(3, 1, 4, "sentry");
    unbroken.run(20);
    let save = unbroken.host.save();
    let mut loaded = Galaxy::resume(save.clone(), base_game().faction_planners());
    let mut forgetful = Galaxy::resume(save.frame.into(), base_game().faction_planners());
    let [unbroken, loaded, forgetful] =
        [&mut unbroken, &mut loaded, &mut forgetful].map(|galaxy| {
            galaxy.run(400);
            galaxy.host.simulation().checksum()
        });
    assert_eq!(loaded, unbroken);
    assert_ne!(forgetful, unbroken);
}

#[test]
fn an_outmatched_team_retreats() {
    let layout = Layout::new(&KINDS, &[Some(0), Some(1)], &[(0, 1)]);
    let mut galaxy = start(layout.ships(0, 0, 9, "dart").ships(1, 1, 1, "sentry"));
    galaxy.run_until(130, |galaxy| galaxy.count(1, 0) == 9);
    galaxy.spawn(1, 1, 40, "sentry");
    galaxy.run_until(100, |galaxy| galaxy.count(1, 0) == 0);
    assert_eq!(galaxy.world().faction(galaxy.faction(0)).unwrap().ships_lost(), 0);
    assert_eq!(galaxy.refusals, [""; 0]);
}

#[test]
fn a_scout_at_their_lair_neither_draws_them_off_nor_holds_them_up() {
    let mut galaxy = start(long_march().at(0, 1, "spotter", 99_000));
    galaxy.run_until(900, |galaxy| galaxy.count(3, 1) == 0);
}

#[test]
fn hunters_with_no_home_strike_from_every_planet_although_their_teams_take_turns() {
    // Each pair of planets has hunters at one, and a weak enemy at the other.
    const PAIRS: usize = 600;
    let links = Vec::from_iter((0..PAIRS).map(|pair| (2 * pair, 2 * pair + 1)));
    let layout = (0..PAIRS)
        .fold(Layout::new(&KINDS, &[None; 2 * PAIRS], &links), |layout, pair| {
            layout.ships(2 * pair, 0, 9, "dart").ships(2 * pair + 1, 1, 1, "dart")
        });
    let mut galaxy = start(layout);
    galaxy.run_until(900, |galaxy| [1, 2 * PAIRS - 1].iter().all(|&it| galaxy.count(it, 1) == 0));
}
