//! A step in which ships move, fire and die asks the system for no memory.

use std::collections::VecDeque;

use phalanx_engine::{Authority, Pace, Simulation, Workers};
use phalanx_factions::base_game;
use phalanx_sim::TICKS_PER_SECOND;
use phalanx_tests::Subject;

use crate::allocations::requested;

/// Long enough for buffers to grow to the battle's size.
const WARM_UP: u64 = 150;

/// Every weapon and defence, on a planet that is cut into tasks, a small one, and one that sleeps.
const BATTLES: &str = r#"
name = "Steady"
faction = [{ name = "red", kind = "player" }, { name = "blue", kind = "player" }]

[[ship_type]]
name = "private"
hull = 900
shield = 20
recharge = 1
speed = 60
radius = 12
energy = 1
weapon = { range = 300, reload = 1, damage = 10, shot_speed = 450 }

[[ship_type]]
name = "major"
hull = 90000
shield = 90000
forcefield = 80
speed = 60
radius = 40
tractor = { range = 400, beams = 3, max_radius = 16 }
weapon = { range = 400, reload = 0.5, damage = 10, shot_speed = 450, splash = { radius = 80, ships = 4 } }

[[planet]]
name = "great"
fleet = [
  { faction = "red", ship = "private", count = 2500, at = [-450, 0], abreast = 100, advance = [900, 0] },
  { faction = "blue", ship = "private", count = 2500, at = [450, 0], abreast = 100, advance = [-900, 0] },
  { faction = "red", ship = "major", count = 4, at = [-100, 0], abreast = 4 },
]

[[planet]]
name = "small"
fleet = [
  { faction = "red", ship = "major", count = 2, at = [-100, 0] },
  { faction = "blue", ship = "major", count = 3, at = [100, 0] },
]

[[planet]]
name = "empty"
"#;

/// The bytes that the workers ask for on each steady step, while the last few snapshots are held.
fn allocations(threads: usize, held: usize) -> Vec<usize> {
    let subject = Subject::scenario(base_game(), BATTLES, WARM_UP + 100);
    let workers = Workers::new(threads);
    let total = || workers.install(|| rayon::broadcast(|_| requested()));
    let own = || workers.install(requested);
    let mut host = Authority::new(base_game(), subject.start(), workers.clone(), Pace::Inline);
    let turns = Vec::from_iter((0..subject.steps).map(|_| host.advance().unwrap().turn));

    // Asking several threads takes some memory itself.
    let count = || if threads == 1 { own() } else { total().into_iter().sum() };
    let cost = (0..9).map(|_| count().abs_diff(count())).min().unwrap();
    let mut simulation = Simulation::new(base_game(), subject.start().frame, workers.clone());
    let (mut recent, mut bytes, mut destroyed) = (VecDeque::new(), Vec::new(), Vec::new());
    for turn in turns {
        let before = count();
        let frame = simulation.step(turn).unwrap().snapshot;
        if frame.step() > WARM_UP && !frame.tick().is_multiple_of(TICKS_PER_SECOND.into()) {
            bytes.push((count() - before).saturating_sub(cost));
            destroyed.push(frame.world().ships_destroyed());
            assert!(frame.world().planets().any(|planet| !planet.holds().is_empty()));
        }
        recent.push_front(frame);
        recent.truncate(held);
    }
    assert!(destroyed.first() < destroyed.last(), "no ship died");
    bytes
}

/// A buffer still grows when the battle outgrows it, or when a thread first takes up some task. The
/// rarest work of a steady step comes on one in three, so this lets no allocation of its own pass.
#[test]
fn on_any_threads_and_whether_or_not_others_hold_snapshots() {
    for (threads, held) in [(1, 0), (1, 12), (2, 2)] {
        let bytes = allocations(threads, held);
        let growths = bytes.iter().filter(|&&it| it > 0).count();
        assert!(growths * 4 <= bytes.len(), "{threads} threads, {held} held: {bytes:?}");
    }
}
