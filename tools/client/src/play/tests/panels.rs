//! Tests of the HUD's buttons and menus.

use phalanx_engine::math::Vec2;
use phalanx_sim::{FleetChange, Place};

use super::*;

#[test]
fn a_building_is_placed_by_two_clicks_and_a_bad_site_is_refused_at_once() {
    let mut rig = Rig::new();
    rig.push("Build refinery");
    rig.click(LEFT, PLAIN, [-500.0, -100.0]);
    rig.harness.run_steps(2);
    rig.harness.get_by_label("The outpost is in the way");
    rig.click(LEFT, PLAIN, [200.0, -200.0]);
    let place = Place { planet: rig.planet("Aster"), at: Vec2::int(200, -200) };
    assert_eq!(rig.actions(), [Action::Build { ship: "refinery".into(), place }]);
    rig.run(5);
    assert_eq!(rig.ships(&["refinery"]).len(), 2);
}

#[test]
fn a_fleet_takes_a_planet() {
    let mut rig = Rig::new();
    let fleet = rig.world().fleets().next().unwrap();
    let (ships, brine) = (Selection::Fleet(fleet.key()), rig.planet("Brine"));
    let name = crate::look::words::capital(fleet.name());
    rig.push_all([&name, "Galaxy map"]);
    rig.click_planet(RIGHT, PLAIN, "Brine");
    rig.assert_ordered(&ships, &[Order::Travel(brine)], false);
    rig.skip(400);
    rig.click_planet(LEFT, PLAIN, "Brine");
    rig.look(Pos2::ZERO);
    rig.push("Build outpost");
    rig.click(LEFT, PLAIN, [0.0, 0.0]);
    let place = Place { planet: brine, at: Vec2::ZERO };
    assert_eq!(rig.actions(), [Action::Build { ship: "outpost".into(), place }]);
    rig.skip(200);
    assert_eq!(rig.world().planet(brine).unwrap().owner(), rig.play().viewer);
}

#[test]
fn research_is_bought_once_however_often_it_is_clicked() {
    let mut rig = Rig::new();
    rig.push_all(["Research", "Research guns 1", "Research guns 1", "Research capital ships"]);
    assert_eq!(rig.actions(), [Action::Research("guns 1".into())]);
    rig.harness.get_by_label_contains("Not enough science");
}

#[test]
fn clicks_on_a_complement_build_on_each_other_before_any_has_run() {
    let mut rig = Rig::new();
    rig.push_all(["Fleet", "Fewer of dart", "Fewer of dart", "More of scout", "Refill"]);
    assert!(matches!(rig.actions().last(), Some(Action::Fleet(_, FleetChange::Refill(false)))));
    rig.run(5);
    let complement = rig.world().fleets().next().unwrap().complement();
    let count = |name: &str| complement.iter().find(|it| it.ship == name).map(|it| it.count);
    assert_eq!((count("dart"), count("scout")), (Some(50), Some(1)));
}

#[test]
fn abilities_have_buttons_and_keys() {
    let mut rig = Rig::new();
    let herald = rig.ships(&["herald"])[0];
    rig.click(LEFT, PLAIN, rig.place(herald));
    rig.push("Jump");
    rig.click(LEFT, PLAIN, [200.0, -200.0]);
    rig.press(PLAIN, Key::E);
    let ships = Selection::Ships(rig.planet("Aster"), [herald].into_iter().collect());
    let trigger =
        |name: &str, aim| Action::Trigger { ships: ships.clone(), ability: name.into(), aim };
    assert_eq!(
        rig.actions(),
        [trigger("jump", Vec2::int(200, -200)), trigger("overdrive", Vec2::int(-200, -250))]
    );
    rig.run(6);
    assert!(rig.place(herald).distance(Pos2::new(200.0, -200.0)) < 50.0);
}

#[test]
fn the_minimap_moves_the_camera_and_takes_orders() {
    let mut rig = Rig::new();
    let (ships, map) = (rig.select_cutters(), rig.harness.get_by_label("Minimap").rect());
    rig.drag_on_screen(RIGHT, PLAIN, [map.center(); 2]);
    rig.assert_ordered(&ships, &[Order::Move(Vec2::ZERO)], false);
    rig.drag_on_screen(LEFT, PLAIN, [map.center() + vec2(40.0, 0.0); 2]);
    assert!(rig.play().camera.centre.x > 500.0 && rig.chosen().len() == 9);
}

#[test]
fn a_tile_narrows_the_selection_and_an_ally_can_be_given_it() {
    let mut rig = Rig::new();
    rig.press(PLAIN, Key::Z);
    rig.push_all(["Selected dart", "Allies", "Give the selected ships"]);
    let to = rig.world().seats().nth(2).unwrap().key();
    assert_eq!(rig.actions(), [Action::GiveShips { to, ships: rig.selection("dart") }]);
}

#[test]
fn a_notification_leads_to_its_planet() {
    let mut rig = Rig::new();
    let (aster, brine) = (rig.planet("Aster"), rig.planet("Brine"));
    rig.play().look_at(brine, None);
    // Notifications are computed on another thread, so wait for them.
    while rig.play().hud.notices.all().is_empty() {
        rig.harness.step();
    }
    rig.harness.run_steps(3);
    rig.harness.get_by_label_contains("Aster is under attack").click();
    rig.harness.step();
    assert_eq!(rig.play().planet, aster);
}

#[test]
fn the_inspector_shows_a_ships_fields_and_who_gave_its_order() {
    let mut rig = Rig::new();
    rig.select_cutters();
    rig.press(PLAIN, Key::H);
    rig.requests();
    rig.run(5);
    rig.press(PLAIN, Key::F4);
    rig.click(LEFT, PLAIN, rig.place(rig.ships(&["cutter"])[0]));
    rig.harness.run_steps(3);
    rig.harness.get_by_label("At 0:01 (step 16), by Ada: Hold");
    rig.harness.get_by_label("order_kind: \"Hold\"");
}
