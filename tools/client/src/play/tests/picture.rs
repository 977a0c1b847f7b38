//! Tests of interpolation between steps, and of prediction.

use phalanx_engine::Simulation;

use super::*;
use crate::play::galaxy::Sight;

impl Rig {
    /// Runs some steps, and returns the ship's drawn position in each frame.
    fn drawn_path(&mut self, ship: ShipKey, steps: usize) -> Vec<Pos2> {
        let mut frames = vec![self.drawn(ship)];
        for frame in 0..steps * FRAMES_IN_A_STEP {
            if frame % FRAMES_IN_A_STEP == 0 {
                self.step_and_show(false);
            }
            self.harness.step();
            frames.push(self.drawn(ship));
        }
        frames
    }
}

/// Asserts that a cutter never jumps between frames. At full speed it moves 2.8 units per frame.
#[track_caller]
fn assert_smooth(film: &[Pos2]) {
    assert!(film.windows(2).all(|pair| pair[0].distance(pair[1]) < 4.0), "{film:?}");
}

fn ordered_east() -> (Rig, ShipKey) {
    let mut rig = Rig::new();
    // Pick the cutter at the corner of the formation, because no ship is in its way.
    let corner = |&ship: &ShipKey| (rig.place(ship).x + rig.place(ship).y) as i32;
    let cutter = rig.ships(&["cutter"]).into_iter().max_by_key(corner).unwrap();
    rig.click(LEFT, PLAIN, rig.place(cutter));
    rig.run(8);
    rig.click(RIGHT, PLAIN, [400.0, 140.0]);
    (rig, cutter)
}

#[test]
fn an_order_shows_at_once_and_its_ship_never_jumps_or_falls_back() {
    let (mut rig, cutter) = ordered_east();
    let (start, snapshot) = (rig.place(cutter), rig.host.simulation().snapshot().clone());
    let legs = rig.play().trails(snapshot.world());
    assert!(matches!(legs[..], [leg] if leg.to == Pos2::new(400.0, 140.0)), "{legs:?}");
    rig.harness.step();
    assert!(rig.drawn(cutter).x > start.x);

    rig.requests();
    let ahead = rig.drawn_path(cutter, 3);
    assert!(rig.place(cutter) == start && rig.drawn(cutter).x > start.x + 15.0);
    let film = [ahead, rig.drawn_path(cutter, 60)].concat();
    assert_smooth(&film);
    assert_eq!(film.windows(2).find(|pair| pair[1].x < pair[0].x - 0.05), None);
    assert!(rig.drawn(cutter).distance(rig.place(cutter)) < 0.5 && rig.place(cutter).x > 390.0);
}

#[test]
fn a_ship_whose_order_is_refused_drifts_back() {
    let (mut rig, cutter) = ordered_east();
    let ahead = rig.drawn_path(cutter, 4);
    let now = rig.harness.ctx.time();
    rig.play().handle_news(News::Refused("no".into()), now);
    assert!(rig.drawn(cutter).distance(rig.place(cutter)) > 20.0);
    assert_smooth(&[ahead, rig.drawn_path(cutter, 30)].concat());
    assert!(rig.drawn(cutter).distance(rig.place(cutter)) < 0.5);
}

#[test]
fn motion_is_extrapolated_briefly_while_a_turn_is_late() {
    let (mut rig, cutter) = ordered_east();
    rig.requests();
    rig.run(25);
    rig.harness.run_steps(FRAMES_IN_A_STEP);
    assert!(rig.drawn(cutter).x > rig.place(cutter).x + 5.0);
    rig.harness.run_steps(100);
    assert!(rig.drawn(cutter).x < rig.place(cutter).x + 25.0);
    assert_smooth(&rig.drawn_path(cutter, 5));
}

#[test]
fn a_ship_that_a_repair_takes_away_does_not_explode() {
    for is_repaired in [false, true] {
        let mut rig = Rig::new();
        rig.play().camera.zoom = 0.3;
        let frame = (**rig.host.simulation().snapshot()).clone();
        let mut other = Simulation::new(base_game(), frame, Workers::new(1));
        other.corrupt("missing-ship@13".parse().unwrap());
        let snapshot = other.step(rig.host.seal().turn).unwrap().snapshot;
        let left = snapshot.world().planets().next().unwrap().ships().len();
        assert_eq!(left + 1, rig.play().scene.sprites().len());
        let arrival = Arrival { repaired_step: is_repaired.then_some(13), is_last: false };
        rig.play().show(snapshot, arrival, 1.0);
        assert_eq!(rig.play().scene.explosions(), usize::from(!is_repaired));
    }
}

#[test]
fn fog_hides_ships_and_owners_from_a_player_and_not_from_a_spectator() {
    for (seat, ships, sight) in [(Some(0), 0, Sight::Unexplored), (None, 5, Sight::Seen)] {
        let mut rig = Rig::seated(seat);
        let (snapshot, cinder) = (rig.host.simulation().snapshot().clone(), rig.planet("Cinder"));
        rig.play().look_at(cinder, None);
        rig.run(1);
        let known = rig.play().knowledge(snapshot.world().planet(cinder).unwrap());
        assert_eq!((rig.play().scene.sprites().len(), known.sight), (ships, sight));
        assert_eq!((known.owner.is_some(), known.hostile > 0), (seat.is_none(), seat.is_none()));
    }
}
