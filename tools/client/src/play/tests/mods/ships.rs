//! Tests of badges, modifiers and cloaks.

use phalanx_sim::StackChange;

use super::*;
use crate::gpu::Sprite;

fn modify(rig: &Rig, ship: ShipKey, modifier: &str, stacks: u8) -> Edit {
    let (planet, modifier) = (rig.planet("Aster"), modifier.into());
    Edit::Modify { planet, ships: vec![ship], modifier, change: StackChange::Set(stacks) }
}

impl Rig {
    /// The number on each badge that is drawn.
    fn badges(&mut self) -> Vec<Option<u8>> {
        let ctx = self.harness.ctx.clone();
        self.play().place_badges(&ctx).iter().map(|it| it.count).collect()
    }

    fn translucent_ships(&mut self) -> usize {
        self.play().scene.sprites().iter().filter(|it| it.flags & Sprite::CLOAKED != 0).count()
    }
}

#[test]
fn a_ship_has_a_badge_for_each_stack_or_one_with_a_number() {
    for (mut rig, director) in in_lockstep_and_streaming() {
        let darts = rig.ships(&["dart"]);
        let ranks = [modify(&rig, darts[0], "rank", 3), modify(&rig, darts[1], "rank", 7)];
        director.apply(&mut rig, ranks);
        assert_eq!(rig.badges(), [None, None, None, Some(7)]);
        rig.hover_over_ship(darts[0]);
        assert!(rig.shows("Rank ×3") && rig.shows("It has seen battle."));
        rig.press(PLAIN, Key::Z);
        assert!(rig.shows("Rank on 2"));
        rig.play().camera.zoom = 0.1;
        assert_eq!(rig.badges(), []);
    }
}

#[test]
fn an_enemy_that_cloaks_vanishes_without_a_trace() {
    for (mut rig, director) in in_lockstep_and_streaming() {
        let enemy = rig.ships(&["refinery"])[0];
        let cutters = rig.select_cutters();
        rig.look(Pos2::new(500.0, 0.0));
        rig.press(PLAIN, Key::F4);
        rig.click(LEFT, PLAIN, rig.place(enemy));
        let (before, veil) = (rig.play().scene.sprites().len(), modify(&rig, enemy, "veil", 1));
        director.order(&mut rig, [veil]);
        for _ in 0..15 {
            rig.run(1);
            assert_eq!(rig.play().scene.explosions(), 0);
        }
        assert!(rig.world().ship(enemy).unwrap().is_cloaked());
        assert_eq!((rig.play().scene.sprites().len(), rig.badges()), (before - 1, vec![]));
        assert!(rig.shows("out of sight"));
        rig.click(RIGHT, PLAIN, rig.place(enemy));
        rig.assert_ordered(&cutters, &[Order::Move(crate::units::exact(rig.place(enemy)))], false);
        rig.press(PLAIN, Key::Tab);
        let aster = rig.planet("Aster");
        let at = rig.play().galaxy.on_screen(aster).unwrap();
        rig.rest_pointer(at);
        assert!(rig.shows("Pink (ally): one ship") && !rig.shows("Beacon"));
    }
}

#[test]
fn an_enemy_that_could_cloak_still_explodes_when_it_is_destroyed() {
    for (mut rig, _) in in_lockstep_and_streaming() {
        let enemy = rig.ships(&["refinery"])[0];
        rig.select_cutters();
        rig.look(Pos2::new(500.0, 0.0));
        rig.click(RIGHT, PLAIN, rig.place(enemy));
        rig.requests();
        for _ in 0..1000 {
            if rig.play().scene.place_of(enemy, 0.0).is_some() {
                rig.step_and_show(false);
            }
        }
        assert_eq!(rig.play().scene.explosions(), 1);
    }
}

#[test]
fn cloaked_ships_are_translucent_to_their_side_and_to_a_spectator() {
    for (seat, translucent) in [(Some(0), 1), (None, 2)] {
        let (mut rig, director) = directed(seat);
        let veils = ["scout", "refinery"].map(|it| modify(&rig, rig.ships(&[it])[0], "veil", 1));
        director.apply(&mut rig, veils);
        rig.skip(10);
        assert_eq!(rig.translucent_ships(), translucent);
    }
}

#[test]
fn a_selected_detector_has_its_radius() {
    let (mut rig, director) = directed(Some(0));
    let dart = rig.ships(&["dart"])[0];
    let radar = modify(&rig, dart, "radar", 1);
    director.apply(&mut rig, [radar]);
    rig.press(PLAIN, Key::Z);
    assert_eq!(rig.play().chosen.detectors, [(dart, Fx::int(120))]);
}
