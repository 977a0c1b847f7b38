//! Tests of mouse and keyboard input.

use phalanx_engine::Speed;
use phalanx_engine::math::Vec2;
use phalanx_netplay::Control;
use phalanx_sim::Place;

use super::*;
use crate::settings::Hotkey;

#[test]
fn a_box_selects_ones_own_ships_and_leaves_the_buildings_among_them() {
    let mut rig = Rig::new();
    rig.drag(LEFT, PLAIN, [-600.0, -320.0], [760.0, 160.0]);
    assert_eq!(rig.chosen(), rig.ships(&["herald", "cutter", "dart"]));
    rig.drag(LEFT, PLAIN, [-290.0, -40.0], [-600.0, -170.0]);
    assert_eq!(rig.chosen(), rig.ships(&["outpost", "reactor"]));
    rig.click(LEFT, PLAIN, [300.0, -200.0]);
    assert_eq!((rig.chosen(), rig.requests()), (vec![], vec![]));
}

#[test]
fn a_click_takes_one_a_double_click_its_type_and_shift_adds_or_removes() {
    let mut rig = Rig::new();
    let (cutters, dart) = (rig.ships(&["cutter"]), rig.ships(&["dart"])[0]);
    rig.click(LEFT, PLAIN, rig.place(cutters[0]));
    assert_eq!(rig.chosen(), cutters[..1]);
    rig.click(LEFT, PLAIN, rig.place(cutters[0]));
    assert_eq!(rig.chosen(), cutters);
    rig.click(LEFT, Modifiers::SHIFT, rig.place(dart));
    rig.click(LEFT, Modifiers::SHIFT, rig.place(cutters[0]));
    assert_eq!(rig.chosen(), [&cutters[1..], &[dart]].concat());
}

#[test]
fn a_right_click_moves_attacks_or_travels_and_shift_queues() {
    let mut rig = Rig::new();
    let (ships, enemy, brine) =
        (rig.select_cutters(), rig.ships(&["refinery"])[0], rig.planet("Brine"));
    rig.click(RIGHT, PLAIN, [300.0, -200.0]);
    rig.assert_ordered(&ships, &[Order::Move(Vec2::int(300, -200))], false);
    rig.click(RIGHT, Modifiers::SHIFT, rig.place(enemy));
    rig.assert_ordered(&ships, &[Order::Attack(enemy)], true);
    rig.drag(RIGHT, PLAIN, [200.0, -200.0], [200.0, 100.0]);
    rig.assert_ordered(&ships, &[Order::Line(Vec2::int(200, -200), Vec2::int(200, 100))], false);
    let gate = float(rig.world().planet(rig.planet("Aster")).unwrap().gates()[0].at);
    rig.look(gate);
    rig.click(RIGHT, PLAIN, gate);
    rig.assert_ordered(&ships, &[Order::Travel(brine)], false);
    rig.skip(400);
    assert_eq!(rig.play().chosen.at(brine).len(), 9);

    // They are still selected, and an order here brings them back.
    rig.look(Pos2::ZERO);
    rig.click(RIGHT, PLAIN, [0.0, -100.0]);
    let there = rig.play().chosen.parts[0].selection();
    let back = [Order::Travel(rig.planet("Aster")), Order::Move(Vec2::int(0, -100))];
    rig.assert_ordered(&there, &back, false);
    rig.click(RIGHT, Modifiers::SHIFT, [100.0, -100.0]);
    rig.assert_ordered(&there, &[Order::Move(Vec2::int(100, -100))], true);
    rig.run(6);
}

#[test]
fn each_order_has_a_key() {
    let mut rig = Rig::new();
    let (ships, at) = (rig.select_cutters(), Vec2::int(200, -150));
    for (key, order) in
        [(Key::A, Order::AttackMove(at)), (Key::M, Order::March(at)), (Key::P, Order::Patrol(at))]
    {
        rig.press(PLAIN, key);
        rig.click(LEFT, PLAIN, float(at));
        rig.assert_ordered(&ships, &[order], false);
    }
    for (key, order) in [(Key::S, Order::Stop), (Key::H, Order::Hold), (Key::W, Order::Sweep)] {
        rig.press(PLAIN, key);
        rig.assert_ordered(&ships, &[order], false);
    }
    rig.press(PLAIN, Key::A);
    rig.click(RIGHT, PLAIN, float(at));
    rig.press(PLAIN, Key::Delete);
    assert_eq!(rig.requests(), []);
    rig.press(PLAIN, Key::Delete);
    assert_eq!(rig.actions(), [Action::Scrap(ships)]);
    rig.run(6);
}

#[test]
fn a_stance_key_steps_through_the_stances_without_waiting_for_the_last_change() {
    use phalanx_sim::{FireStance, MoveStance};

    let mut rig = Rig::new();
    let ships = rig.select_cutters();
    for fire in [FireStance::ReturnFire, FireStance::HoldFire].map(Some) {
        rig.press(PLAIN, Key::V);
        assert_eq!(rig.actions(), [Action::Stances { ships: ships.clone(), fire, movement: None }]);
    }
    rig.push_all(["Keep range", "Charge: Fight from close up, and never back away."]);
    let movement = Some(MoveStance::Charge);
    assert_eq!(rig.actions(), [Action::Stances { ships: ships.clone(), fire: None, movement }]);
    rig.run(12);
    rig.push_all(["Hold fire", "Fire at will: Fire at any enemy in range."]);
    let fire = Some(FireStance::AtWill);
    assert_eq!(rig.actions(), [Action::Stances { ships, fire, movement: None }]);
}

#[test]
fn rebinding_a_hotkey_disables_its_old_key() {
    let mut rig = Rig::new();
    let ships = rig.select_cutters();
    rig.harness.state_mut().1.keys.bind(Hotkey::Stop, Key::X).unwrap();
    [Key::S, Key::X].into_iter().for_each(|key| rig.press(PLAIN, key));
    rig.assert_ordered(&ships, &[Order::Stop], false);
}

#[test]
fn a_control_group_comes_back_and_a_second_press_looks_at_it() {
    let mut rig = Rig::new();
    rig.select_cutters();
    rig.press(Modifiers::COMMAND, Key::Num3);
    rig.press(PLAIN, Key::Z);
    assert_eq!(rig.chosen(), rig.ships(&["herald", "cutter", "dart"]));
    rig.press(PLAIN, Key::Num3);
    assert_eq!((rig.chosen(), rig.play().camera.centre), (rig.ships(&["cutter"]), Pos2::ZERO));
    rig.press(PLAIN, Key::Num3);
    assert_eq!(rig.place(rig.ships(&["cutter"])[0]), rig.play().camera.centre);
}

#[test]
fn the_wheel_zooms_to_the_pointer_and_keys_edges_and_the_middle_button_pan() {
    let (mut rig, pointer) = (Rig::new(), Pos2::new(900.0, 200.0));
    let under = rig.play().camera.in_world(pointer);
    rig.harness.hover_at(pointer);
    let (unit, phase, source) =
        (egui::MouseWheelUnit::Line, egui::TouchPhase::Move, egui::MouseWheelSource::Wheel);
    let delta = vec2(0.0, 3.0);
    rig.harness.event(Event::MouseWheel { unit, delta, phase, source, modifiers: PLAIN });
    rig.harness.run_steps(20);
    let camera = rig.play().camera;
    assert!(camera.zoom > 0.7 && camera.in_world(pointer).distance(under) < 0.1);

    let mut way = |act: &dyn Fn(&mut Rig)| {
        rig.look(Pos2::ZERO);
        act(&mut rig);
        rig.harness.step();
        rig.play().camera.centre.to_vec2().normalized()
    };
    assert_eq!(way(&|rig| rig.press(PLAIN, Key::ArrowUp)), egui::Vec2::UP);
    let dragged = way(&|rig| {
        rig.drag_on_screen(PointerButton::Middle, PLAIN, [pointer, pointer + vec2(90.0, 0.0)])
    });
    assert_eq!(dragged, egui::Vec2::LEFT);
    assert_eq!(way(&|rig| rig.harness.hover_at(Pos2::new(1279.0, 300.0))), egui::Vec2::RIGHT);
}

#[test]
fn the_galaxy_map_sends_ships_and_opens_planets() {
    let mut rig = Rig::new();
    let (ships, cinder) = (rig.select_cutters(), rig.planet("Cinder"));
    rig.press(PLAIN, Key::Tab);
    rig.click_planet(RIGHT, PLAIN, "Cinder");
    rig.assert_ordered(&ships, &[Order::Travel(cinder)], false);
    rig.click_planet(RIGHT, Modifiers::COMMAND, "Cinder");
    rig.assert_ordered(&ships, &[Order::TravelSafely(cinder)], false);
    rig.press(PLAIN, Key::A);
    rig.click_planet(LEFT, PLAIN, "Cinder");
    rig.assert_ordered(&ships, &[Order::Travel(cinder), Order::Sweep], false);
    rig.click_planet(LEFT, PLAIN, "Cinder");
    assert_eq!((rig.play().planet, rig.play().galaxy.is_open), (cinder, false));
    // Tab must not have focused a button, or Space would press that button.
    rig.press(PLAIN, Key::Space);
    assert_eq!(rig.requests(), [UiRequest::Command(GameCommand::Pause)]);
}

#[test]
fn keys_pause_and_change_speed_and_orders_are_accepted_while_paused() {
    let mut rig = Rig::new();
    [Key::Space, Key::Equals, Key::Equals, Key::Minus]
        .into_iter()
        .for_each(|key| rig.press(PLAIN, key));
    let [a, b, c] = [150, 200, 150].map(|it| GameCommand::Speed(Speed::from_percent(it).unwrap()));
    assert_eq!(rig.requests(), [GameCommand::Pause, a, b, c].map(UiRequest::Command));
    rig.run(5);
    let (ships, cutter) = (rig.select_cutters(), rig.ships(&["cutter"])[0]);
    rig.click(RIGHT, PLAIN, [300.0, -200.0]);
    rig.assert_ordered(&ships, &[Order::Move(Vec2::int(300, -200))], false);
    rig.run(8);
    assert_eq!(rig.drawn(cutter), rig.place(cutter));
    assert!(matches!(rig.world().ship(cutter).unwrap().order(), Some(Order::Move(_))));
    rig.push("Pause");
    assert_eq!(rig.requests(), [UiRequest::Command(GameCommand::Resume)]);
    // A menu that opens before the resume command has run must pause again.
    assert!(rig.play().set_paused(true));
}

#[test]
fn what_is_typed_into_chat_gives_no_order() {
    let mut rig = Rig::new();
    rig.select_cutters();
    rig.press(Modifiers::SHIFT, Key::Enter);
    rig.press(PLAIN, Key::S);
    rig.harness.event(Event::Text("stand fast".into()));
    rig.press(PLAIN, Key::Enter);
    assert_eq!(rig.requests(), [UiRequest::Control(Control::TeamChat("stand fast".into()))]);
    [Key::Enter, Key::Escape, Key::G].into_iter().for_each(|key| rig.press(PLAIN, key));
    rig.click(LEFT, PLAIN, [100.0, -100.0]);
    let place = Place { planet: rig.planet("Aster"), at: Vec2::int(100, -100) };
    assert_eq!(rig.requests(), [UiRequest::Control(Control::Signal(place.to_bytes()))]);
    rig.press(PLAIN, Key::Escape);
    assert_eq!(rig.requests(), [UiRequest::Menu]);
}

#[test]
fn a_spectator_gives_no_command() {
    let mut rig = Rig::seated(None);
    rig.push_all(["View: Everyone", "Ranger"]);
    rig.look(Pos2::ZERO);
    rig.select_cutters();
    rig.click(RIGHT, PLAIN, [300.0, -200.0]);
    assert_eq!((rig.chosen().len(), rig.requests()), (9, vec![]));
}
