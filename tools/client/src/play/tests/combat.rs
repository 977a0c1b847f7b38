//! Tests of how a battle is drawn, heard and counted.

use std::collections::BTreeSet;

use phalanx_mods::assets::WeaponLook;

use super::*;
use crate::gpu::{Glow, Picture, Sprite};
use crate::play::tally::Camp;
use crate::sound::Cue;

/// One gun of each look, in the order of the looks.
const GUNS: [&str; 5] = ["dart", "bulwark", "lancer", "mortar", "ballista"];

/// At Aster, each of red's guns faces a target of its own. At Brine, red's darts are doomed. Red
/// does not see the fight at Cinder.
const BATTLES: &str = r#"
faction = [
  { name = "red", kind = "player" },
  { name = "blue", kind = "player" },
  { name = "pink", kind = "player" },
]

[[planet]]
name = "Aster"
fleet = [
  { faction = "red", ship = "dart", count = 1, at = [-100, -400] },
  { faction = "red", ship = "bulwark", count = 1, at = [-100, -200] },
  { faction = "red", ship = "lancer", count = 1, at = [-250, 0] },
  { faction = "red", ship = "mortar", count = 1, at = [-250, 200] },
  { faction = "red", ship = "ballista", count = 1, at = [-600, 400] },
  { faction = "blue", ship = "depot", count = 5, at = [100, 0], abreast = 5, spacing = 200, advance = [-1, 0] },
]

[[planet]]
name = "Brine"
fleet = [
  { faction = "red", ship = "dart", count = 8, at = [-2200, 0], advance = [2200, 0] },
  { faction = "blue", ship = "sentry", count = 8, at = [-1300, 0] },
  { faction = "blue", ship = "reactor", count = 1, at = [900, 0] },
]

[[planet]]
name = "Cinder"
fleet = [
  { faction = "pink", ship = "dart", count = 8, at = [-2200, 0], advance = [2200, 0] },
  { faction = "blue", ship = "sentry", count = 8, at = [-1300, 0] },
]
"#;

fn battles(seat: Option<u16>) -> Rig {
    let scenario = Scenario::parse(BATTLES.as_bytes(), "battles.toml", &base_game()).unwrap();
    Rig::playing(base_game(), &scenario.setup, seat)
}

impl Rig {
    /// Runs and shows steps, without drawing a frame for each.
    fn show_steps(&mut self, steps: usize) {
        (0..steps).for_each(|_| drop(self.step_and_show(false)));
    }

    fn picture(&mut self) -> Picture {
        let play = self.play();
        let (snapshot, now) = (play.snapshot.clone(), play.now);
        let planet = snapshot.world().planet(play.planet).unwrap();
        play.scene.picture(planet, &play.camera, &play.icons.atlas, now)
    }
}

#[test]
fn each_weapon_is_drawn_from_its_gun_to_an_enemy_and_has_its_own_sound() {
    for is_streamed in [false, true] {
        let mut rig = battles(Some(0));
        rig.stream = is_streamed.then(streaming::Stream::new);
        let (mut drawn, mut heard) = (BTreeSet::new(), Vec::new());
        for _ in 0..75 {
            rig.show_steps(1);
            for shot in rig.picture().shots.iter() {
                let gun = rig.place(rig.ships(&[GUNS[usize::from(shot.shape)]])[0]);
                assert!(gun.distance(shot.from.into()) < 20.0, "{shot:?}");
                let is_at = |&ship: &ShipKey| rig.place(ship).distance(shot.to.into()) < 20.0;
                assert!(rig.ships(&["depot"]).iter().any(is_at), "{shot:?}");
                drawn.insert(shot.shape);
            }
            let (ctx, world) = (rig.harness.ctx.clone(), rig.world().clone());
            rig.play().weapon_sounds = Default::default();
            rig.play().play_weapon_sounds(&ctx, &world);
            heard.extend(rig.play().take_cues().into_iter().map(|it| it.0));
        }
        assert_eq!(drawn, WeaponLook::NAMES.map(|it| it.1 as u16).into());
        let cues = [Cue::Tracer, Cue::Cannon, Cue::Beam, Cue::Shell, Cue::Missile];
        assert!(cues.iter().all(|cue| heard.contains(cue)), "{heard:?}");
    }
}

#[test]
fn from_far_away_fire_is_still_drawn_and_factions_differ_in_style() {
    let mut rig = battles(Some(0));
    rig.play().camera.zoom = 0.02;
    let picture = (0..20).find_map(|_| {
        rig.show_steps(1);
        Some(rig.picture()).filter(|it| !it.shots.is_empty())
    });
    let picture = picture.unwrap();
    assert!(picture.above.iter().any(|it| it.shape == Glow::Glare as u16));
    let styles = picture.hulls.iter().map(|it| it.shape / Sprite::STYLE);
    assert_eq!(Vec::from_iter(styles), [0, 0, 0, 0, 0, 1, 1, 1, 1, 1]);
}

#[test]
fn a_battle_is_counted_at_a_planet_that_is_not_in_view_but_not_in_the_fog() {
    for (seat, sees_cinder) in [(Some(0), false), (None, true)] {
        let mut rig = battles(seat);
        let (brine, cinder) = (rig.planet("Brine"), rig.planet("Cinder"));
        rig.show_steps(90);
        let battles = &rig.play().battles;
        let tally = battles.at(brine).unwrap();
        assert_eq!((tally.lost(Camp::Friends), tally.lost(Camp::Foes)), (8, 0));
        let killers = tally.killers(Camp::Friends);
        assert!(
            matches!(&killers[..], [it] if it.ship == "sentry" && it.ships == 8),
            "{killers:?}"
        );
        assert!(tally.is_over());
        assert_eq!(battles.at(cinder).is_some(), sees_cinder);

        rig.play().look_at(brine, None);
        rig.harness.run_steps(3);
        rig.harness.get_by_label("Beacon holds the field");
    }
}

#[test]
fn a_destroyed_ship_leaves_a_wreck_that_fades_and_is_not_seen_through_fog() {
    for (seat, wrecks) in [(Some(0), 0), (None, 8)] {
        let mut rig = battles(seat);
        let cinder = rig.planet("Cinder");
        rig.play().look_at(cinder, None);
        rig.show_steps(90);
        assert_eq!(rig.picture().wrecks.len(), wrecks);
        if wrecks > 0 {
            rig.show_steps(300);
            assert!(rig.picture().wrecks.is_empty());
        }
    }
}
