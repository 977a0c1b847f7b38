//! Tests of the galaxy map: its labels, selecting on it, and the odds.

use egui::Rect;
use phalanx_sim::Layout;

use super::*;
use crate::play::galaxy::{LabelKind, Sight, Verdict};

impl Rig {
    fn fleet_symbol(&mut self, fleet: phalanx_sim::FleetKey) -> Pos2 {
        let mut badges = self.play().galaxy.labels.iter().flat_map(|it| it.badges());
        badges.find(|it| it.1.fleets == [fleet]).unwrap().0.center()
    }

    /// Asserts that no label of the map covers a label or a planet, and that all are between the
    /// panels. Returns how many planets have a label of one of these kinds.
    #[track_caller]
    pub(super) fn check_labels(&mut self, kinds: &[LabelKind]) -> usize {
        let planets = Vec::from_iter(self.world().planets().map(|it| it.key()));
        let play = &*self.play();
        let (galaxy, middle) = (&play.galaxy, play.hud.regions.middle(play.camera.rect));
        let centres = Vec::from_iter(planets.iter().map(|&it| galaxy.on_screen(it).unwrap()));
        assert!(middle.shrink(galaxy.radius()).contains_rect(Rect::from_points(&centres)));
        for (number, label) in galaxy.labels.iter().enumerate() {
            assert!(middle.contains_rect(label.rect));
            assert!(galaxy.labels[..number].iter().all(|it| !it.rect.intersects(label.rect)));
            assert!(centres.iter().all(|&it| label.rect.distance_to_pos(it) > galaxy.radius()));
        }
        galaxy.labels.iter().filter(|it| kinds.contains(&it.kind)).count()
    }
}

/// The galaxy of `war` with small garrisons, so that it is quick to create.
pub(super) fn war() -> Setup {
    let mut text = include_str!("../../../../../mods/packs/base/scenarios/war.toml").to_owned();
    for (large, small) in
        [("per_hop = 6500", "per_hop = 100"), ("throne = 600000", "throne = 1000")]
    {
        text = text.replace(large, small);
    }
    Scenario::parse(text.as_bytes(), "war.toml", &base_game()).unwrap().setup
}

#[test]
fn no_labels_overlap_on_a_map_of_eighty_planets() {
    let mut setup = war();
    // A spectator sees a strength at every planet.
    let mut rig = Rig::seated(None);
    for (&layout, seed) in Layout::ALL.iter().cycle().zip(1..=8) {
        setup.galaxy.as_mut().unwrap().layout = layout;
        let game = base_game();
        let frame = Frame::create(&game, &setup, seed).unwrap();
        rig.host = Authority::new(game.clone(), frame.into(), Workers::new(1), Pace::Inline);
        let snapshot = rig.host.advance().unwrap().snapshot;
        assert!(snapshot.world().planets().len() >= 80);
        *rig.play() = Play::new(&rig.harness.ctx.clone(), game, snapshot, None).unwrap();
        rig.play().galaxy.is_open = true;
        for size in [vec2(1100.0, 620.0), vec2(1529.0, 860.0)] {
            rig.harness.set_size(size);
            rig.harness.run_steps(2);
            let named =
                rig.check_labels(&[LabelKind::Caption, LabelKind::Strengths, LabelKind::Name]);
            assert!(named >= 60, "{layout:?} has only {named} labels");
        }
    }
}

#[test]
fn a_seat_that_nobody_has_taken_has_no_home_on_the_map() {
    let mut rig = Rig::playing(base_game(), &war(), Some(0));
    let world = rig.world().clone();
    let homes = Vec::from_iter(rig.play().homes(&world).into_values().map(|it| it.name()));
    assert!(
        homes.len() == 2 && homes.contains(&"amber") && homes.contains(&"dominion"),
        "{homes:?}"
    );
}

#[test]
fn fleets_are_selected_on_the_map_by_click_shift_and_box() {
    let (mut rig, [a, b, c]) = Rig::with_three_fleets();
    rig.press(PLAIN, Key::Tab);
    let [at_a, at_c] = [a, c].map(|it| rig.fleet_symbol(it));
    rig.drag_on_screen(LEFT, PLAIN, [at_a; 2]);
    rig.drag_on_screen(LEFT, Modifiers::SHIFT, [at_c; 2]);
    assert_eq!(rig.chosen_fleets(), [a, c]);
    rig.drag_on_screen(LEFT, Modifiers::SHIFT, [at_a; 2]);
    assert_eq!(rig.chosen_fleets(), [c]);
    let aster = rig.planet("Aster");
    let centre = rig.play().galaxy.on_screen(aster).unwrap();
    rig.drag_on_screen(LEFT, PLAIN, [centre + vec2(30.0, 30.0), centre - vec2(5.0, 5.0)]);
    assert_eq!((rig.chosen_fleets(), rig.play().galaxy.is_open), (vec![a, b], true));
}

#[test]
fn the_odds_use_only_what_the_player_has_seen() {
    let picket = r#"fleet = [{ faction = "blue", ship = "cutter", count = 2, at = [0, 0] }]"#;
    let mut rig = Rig::edited(|text| {
        let text = text.replace("name = \"Brine\"", &format!("name = \"Brine\"\n{picket}"));
        text.replace("scout", "dart")
    });
    rig.select_cutters();
    let (world, [brine, cinder]) =
        (rig.world().clone(), ["Brine", "Cinder"].map(|it| rig.planet(it)));
    let mut odds = |to| rig.play().odds(world.planet(to).unwrap(), Order::Travel(to)).unwrap();
    let (near, far) = (odds(brine), odds(cinder));
    assert_eq!(
        (near.verdict(), near.friendly * 2),
        (Verdict::Overwhelming, near.target.hostile * 9)
    );
    assert_eq!((far.verdict(), far.target.hostile, far.hops), (Verdict::Unknown, 0, 2));
    assert_eq!(far.dangers, [(brine, near.target)]);

    // The station's sensors are what shows Brine.
    let station = rig.selection("outpost");
    rig.play().act(Action::Scrap(station));
    rig.requests();
    rig.skip(60);
    rig.press(PLAIN, Key::Tab);
    let at = rig.play().galaxy.on_screen(brine).unwrap();
    rig.harness.hover_at(at);
    rig.harness.run_steps(3);
    let world = rig.world().clone();
    assert!(matches!(
        rig.play().knowledge(world.planet(brine).unwrap()).sight,
        Sight::Remembered(_)
    ));
    rig.harness.get_by_label_contains("ago, so this may be wrong");
}
