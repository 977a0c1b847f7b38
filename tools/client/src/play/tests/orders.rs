//! Tests of the orders that last, and of changes to a queue.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::QueueEdit;

use super::*;

/// The orders that the first cutter has on the host.
fn cutter_orders(rig: &Rig) -> Vec<Order> {
    rig.world().ship(rig.ships(&["cutter"])[0]).unwrap().orders()
}

#[test]
fn guard_takes_a_ship_an_area_a_drag_and_gather_a_wormhole_or_a_planet() {
    let mut rig = Rig::new();
    let (ships, herald) = (rig.select_cutters(), rig.ships(&["herald"])[0]);
    rig.press(PLAIN, Key::Y);
    rig.click(LEFT, PLAIN, rig.place(rig.ships(&["refinery"])[0]));
    assert_eq!(rig.requests(), []);
    rig.click(LEFT, PLAIN, rig.place(herald));
    rig.assert_ordered(&ships, &[Order::Guard(herald)], false);
    let world = rig.world().clone();
    assert_eq!(rig.play().trails(&world)[0].to, rig.place(herald));

    rig.push("Attack area");
    rig.drag(LEFT, PLAIN, [600.0, 0.0], [600.0, -200.0]);
    rig.assert_ordered(&ships, &[Order::AttackArea(Vec2::int(600, 0), Fx::int(200))], false);
    rig.run(6);
    let world = rig.world().clone();
    assert_eq!(rig.play().trails(&world)[0].area, Some(200.0));

    let gate = float(world.planet(rig.planet("Aster")).unwrap().gates()[0].at);
    rig.look(gate);
    rig.press(PLAIN, Key::J);
    rig.click(LEFT, PLAIN, gate);
    rig.assert_ordered(&ships, &[Order::Gather(rig.planet("Brine"))], false);
    [Key::Tab, Key::J].into_iter().for_each(|key| rig.press(PLAIN, key));
    rig.click_planet(LEFT, Modifiers::SHIFT, "Cinder");
    rig.assert_ordered(&ships, &[Order::Gather(rig.planet("Cinder"))], true);
    rig.run(6);
}

#[test]
fn a_right_click_boards_a_transport_and_a_key_unloads_it() {
    let mut rig = Rig::with_rules(|rules| {
        rules.ship_types.iter_mut().find(|it| it.name == "herald").unwrap().cargo = 100;
    });
    let (ships, herald) = (rig.select_cutters(), rig.ships(&["herald"])[0]);
    rig.press(PLAIN, Key::U);
    rig.click(RIGHT, PLAIN, rig.place(herald));
    rig.assert_ordered(&ships, &[Order::Board(herald)], false);
    rig.skip(60);
    rig.click(LEFT, PLAIN, rig.place(herald));
    rig.harness.run_steps(30);
    rig.harness.get_by_label_contains("Passengers: 9.");
    rig.press(PLAIN, Key::U);
    rig.assert_ordered(&rig.selection("herald"), &[Order::Unload], false);
    rig.skip(20);
    assert_eq!(rig.ships(&["cutter"]).len(), 9);
}

#[test]
fn a_queue_is_edited_and_repeated_before_any_change_has_run() {
    let mut rig = Rig::new();
    let ships = rig.select_cutters();
    let points = [200, 300, 400, 500].map(|x| Vec2::int(x, -200));
    let [a, b, c, d] = points.map(Order::Move);
    for (modifiers, at) in [PLAIN, Modifiers::SHIFT, Modifiers::SHIFT].into_iter().zip(points) {
        rig.click(RIGHT, modifiers, float(at));
    }
    rig.requests();
    rig.click(RIGHT, Modifiers::ALT, float(points[3]));
    rig.push("Remove 3. Move");
    let edits = [QueueEdit::Insert(0, vec![d]), QueueEdit::Remove(2)];
    assert_eq!(rig.actions(), edits.map(|edit| Action::EditQueue(ships.clone(), edit)));
    rig.press(PLAIN, Key::L);
    rig.assert_ordered(&ships, &[Order::Repeat], true);
    let world = rig.world().clone();
    assert_eq!(rig.play().shown_queue(&world), [d, a, c, Order::Repeat]);
    assert_eq!(rig.play().trails(&world).len(), 4);
    rig.run(6);
    assert!(matches!(cutter_orders(&rig)[..], [_, _, last, Order::Repeat] if last == c));

    [Key::Backspace, Key::L, Key::N, Key::N, Key::I]
        .into_iter()
        .for_each(|key| rig.press(PLAIN, key));
    rig.click(RIGHT, PLAIN, float(points[1]));
    assert_eq!(
        rig.actions().last(),
        Some(&Action::EditQueue(ships, QueueEdit::Insert(0, vec![b])))
    );
    rig.run(6);
    assert!(matches!(cutter_orders(&rig)[..], [Order::Move(_)]), "{:?}", cutter_orders(&rig));
}

#[test]
fn ships_come_back_from_an_inserted_journey_to_the_points_of_their_orders() {
    let mut rig = Rig::new();
    let ships = rig.select_cutters();
    rig.click(RIGHT, PLAIN, [300.0, -200.0]);
    rig.requests();
    rig.press(PLAIN, Key::Tab);
    rig.click_planet(RIGHT, Modifiers::ALT, "Brine");
    let journey = ["Brine", "Aster"].map(|name| Order::Travel(rig.planet(name)));
    assert_eq!(rig.actions(), [Action::EditQueue(ships, QueueEdit::Insert(0, journey.into()))]);
    rig.run(6);
}
