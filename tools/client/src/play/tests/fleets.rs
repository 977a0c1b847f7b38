//! Tests of commanding several fleets: selecting them, their list, and orders to them.

use egui_kittest::kittest::NodeT;
use phalanx_engine::math::Vec2;
use phalanx_sim::{FleetChange, FleetKey};

use super::*;
use crate::play::choice::Choice;
use crate::play::fleet_report::Task;

impl Rig {
    /// The field, with more of red's ships at Aster and at Brine. Each is a TOML array's items.
    pub(super) fn reinforced(aster: &str, brine: &str) -> Self {
        Self::edited(|text| {
            let text = text.replacen("fleet = [\n", &format!("fleet = [\n{aster}"), 1);
            text.replace("name = \"Brine\"", &format!("name = \"Brine\"\nfleet = [{brine}]"))
        })
    }

    /// The field, after a change to its scenario's text.
    pub(super) fn edited(edit: impl FnOnce(&str) -> String) -> Self {
        let text = edit(include_str!("field.toml"));
        let scenario = Scenario::parse(text.as_bytes(), "field.toml", &base_game()).unwrap();
        Self::playing(base_game(), &scenario.setup, Some(0))
    }

    /// Red has two fleets at Aster and one at Brine.
    pub(super) fn with_three_fleets() -> (Self, [FleetKey; 3]) {
        let herald = r#"{ faction = "red", ship = "herald", count = 1, at = [100, -250] },"#;
        let rig = Self::reinforced(herald, herald);
        let fleets = Vec::from_iter(rig.world().fleets().map(|it| it.key())).try_into().unwrap();
        (rig, fleets)
    }

    fn click_fleet(&mut self, modifiers: Modifiers, fleet: FleetKey) {
        let name = crate::look::words::capital(self.world().fleet(fleet).unwrap().name());
        self.harness.get_by_label(&name).click_modifiers(modifiers);
        self.harness.run_steps(2);
    }

    pub(super) fn chosen_fleets(&mut self) -> Vec<FleetKey> {
        self.play().chosen.choice.fleets().into()
    }

    fn choose(&mut self, ships: &[ShipKey]) {
        let world = self.world().clone();
        self.play().choose(&world, Choice::of([], ships.iter().copied()));
    }

    /// Runs steps on the host, and shows none of them.
    fn advance(&mut self, steps: usize) {
        self.requests();
        (0..steps).for_each(|_| assert!(self.host.advance().unwrap().rejected.is_empty()));
    }
}

#[test]
fn shift_adds_and_removes_fleets_and_control_groups() {
    let (mut rig, [a, b, c]) = Rig::with_three_fleets();
    rig.click_fleet(PLAIN, a);
    rig.click_fleet(Modifiers::SHIFT, c);
    rig.press(Modifiers::COMMAND, Key::Num1);
    rig.click_fleet(Modifiers::SHIFT, b);
    assert_eq!(rig.chosen_fleets(), [a, b, c]);
    rig.press(Modifiers::SHIFT, Key::Num1);
    assert_eq!(rig.chosen_fleets(), [b]);
    rig.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Num1);
    rig.select_cutters();
    rig.press(Modifiers::SHIFT, Key::Num1);
    assert_eq!((rig.chosen_fleets(), rig.chosen().len()), (vec![a, b, c], 12));
    rig.click_fleet(Modifiers::SHIFT, a);
    rig.click_fleet(Modifiers::SHIFT, c);
    rig.push_all(["Fleet", "Enlist"]);
    assert_eq!(rig.actions(), [Action::Fleet(b, FleetChange::Enlist(rig.selection("cutter")))]);
}

#[test]
fn several_fleets_share_a_formation_and_one_that_has_arrived_is_not_refused() {
    let (mut rig, [a, b, c]) = Rig::with_three_fleets();
    rig.push("Select all");
    rig.click(RIGHT, PLAIN, [300.0, -200.0]);
    let [Action::Orders { ships: Selection::Scattered(sets), orders, .. }] = &rig.actions()[..]
    else {
        panic!("the fleets must get one command");
    };
    let journey = [Order::Travel(rig.planet("Aster")), Order::Move(Vec2::int(300, -200))];
    assert_eq!((sets.len(), &orders[..]), (2, &journey[..]));
    rig.press(PLAIN, Key::Tab);
    rig.click_planet(RIGHT, PLAIN, "Brine");
    let travel = Order::Travel(rig.planet("Brine"));
    let expected = [(a, travel), (b, travel), (c, Order::Stop)];
    assert_eq!(
        rig.actions(),
        expected.map(|(it, order)| Action::orders(Selection::Fleet(it), [order]))
    );
    rig.skip(6);
    let (world, reports) = (rig.world().clone(), rig.play().hud.fleets.reports().to_vec());
    let tasks = Vec::from_iter(reports.iter().map(|it| rig.play().fleet_task(&world, it)));
    assert_eq!(tasks, [Task::Doing(travel), Task::Doing(travel), Task::Idle]);
    rig.press(PLAIN, Key::Backtick);
    assert_eq!(rig.chosen_fleets(), [c]);
}

#[test]
fn a_lost_fleet_says_so_and_leads_to_where_it_was_lost() {
    let brine = r#"{ faction = "red", ship = "herald", count = 1, at = [300, 0] },
        { faction = "blue", ship = "lancer", count = 100, at = [0, 0], spacing = 40 }"#;
    let mut rig = Rig::reinforced("", brine);
    let fleet = rig.world().fleets().last().unwrap().key();
    rig.play().act(Action::Fleet(fleet, FleetChange::Refill(false)));
    rig.advance(150);
    rig.run(1);
    let name = crate::look::words::capital(rig.world().fleet(fleet).unwrap().name());
    let card = rig.harness.get_by_label(&name).accesskit_node().description();
    assert_eq!(card.as_deref(), Some("At Brine: Refill is off"));
    rig.click_fleet(PLAIN, fleet);
    rig.click_fleet(PLAIN, fleet);
    assert_eq!(rig.planet("Brine"), rig.play().planet);
}

#[test]
fn filters_narrow_the_selection_and_a_bookmark_brings_the_camera_back() {
    let mut rig = Rig::reinforced(
        r#"{ faction = "red", ship = "ballista", count = 2, at = [-900, 500] },"#,
        "",
    );
    rig.push_all(["Select", "Long range"]);
    assert!(rig.ships(&["ballista"]).iter().all(|it| rig.chosen().contains(it)));
    assert!(!rig.chosen().contains(&rig.ships(&["dart"])[0]));
    rig.select_cutters();
    rig.press(PLAIN, Key::H);
    rig.press(PLAIN, Key::Z);
    rig.press(Modifiers::SHIFT, Key::Slash);
    assert!(rig.ships(&["cutter"]).iter().all(|it| rig.chosen().contains(it)));
    assert!(!rig.chosen().contains(&rig.ships(&["dart"])[0]));
    let before = rig.chosen();
    rig.press(PLAIN, Key::Semicolon);
    assert_eq!(rig.chosen(), before);

    rig.look(Pos2::new(400.0, 300.0));
    rig.press(Modifiers::COMMAND, Key::F7);
    let brine = rig.planet("Brine");
    rig.play().look_at(brine, None);
    rig.push_all(["Places", "Second bookmark"]);
    let (planet, camera) = (rig.play().planet, rig.play().camera);
    assert_eq!(
        (planet, camera.centre, camera.zoom),
        (rig.planet("Aster"), Pos2::new(400.0, 300.0), 0.6)
    );
}

#[test]
fn a_transport_that_is_selected_with_its_boarders_waits_for_them() {
    let far = r#"{ faction = "red", ship = "smuggler", count = 1, at = [-500, 400] },
        { faction = "red", ship = "bulwark", count = 2, at = [-2200, 400], spacing = 90 },"#;
    let mut rig = Rig::reinforced(far, "");
    let transport = rig.ships(&["smuggler"])[0];
    rig.choose(&rig.ships(&["smuggler", "bulwark", "dart"]));
    rig.look(rig.place(transport));
    rig.click(RIGHT, PLAIN, rig.place(transport));
    rig.press(PLAIN, Key::Tab);
    rig.click_planet(RIGHT, Modifiers::SHIFT, "Brine");
    let brine = rig.planet("Brine");
    for _ in 0..100 {
        rig.advance(10);
        if let Some(arrived) = rig.world().planet(brine).unwrap().ship(transport) {
            return assert_eq!(arrived.passengers(), 6);
        }
    }
    panic!("the transport never left");
}

#[test]
fn ships_that_were_sent_apart_keep_their_own_goals_when_their_queues_change() {
    let mut rig = Rig::new();
    let groups = [rig.ships(&["cutter"]), rig.ships(&["dart"])];
    let goals = [[-300.0, -2000.0], [300.0, 2000.0]].map(Pos2::from);
    for key in [Key::L, Key::I] {
        for (ships, goal) in groups.iter().zip(goals) {
            rig.choose(ships);
            rig.look(goal);
            rig.click(RIGHT, PLAIN, goal);
        }
        rig.requests();
        rig.skip(6);
        rig.choose(&groups.concat());
        rig.press(PLAIN, key);
        if key == Key::I {
            rig.click(RIGHT, PLAIN, goals[1] + vec2(200.0, 0.0));
        }
        rig.advance(6);
        for (ships, goal) in groups.iter().zip(goals) {
            let orders = rig.world().ship(ships[0]).unwrap().orders();
            let kept = crate::play::trails::point(orders[usize::from(key == Key::I)]).unwrap();
            assert!(orders.len() == 2 && kept.distance(goal) < 20.0, "{orders:?}");
        }
    }
}

#[test]
fn a_queue_is_made_and_reordered_by_mouse_alone() {
    let mut rig = Rig::new();
    let ships = rig.select_cutters();
    rig.push("Queue");
    let points = [200, 300].map(|x| Vec2::int(x, -100));
    points.into_iter().for_each(|at| rig.click(RIGHT, PLAIN, float(at)));
    rig.push("Galaxy map");
    rig.push("Safest route");
    rig.click_planet(RIGHT, PLAIN, "Brine");
    rig.requests();
    let mut drag = |from: &str, to: &str| {
        rig.harness.run_steps(2);
        let [from, to] = [from, to].map(|it| rig.harness.get_by_label_contains(it).rect().center());
        rig.harness.drag_at(from);
        rig.harness.hover_at(to);
        rig.harness.run_steps(2);
        rig.harness.drop_at(to);
        rig.harness.run_steps(2);
        rig.actions()
    };
    // After the journey, the move would be to a point at another planet.
    assert_eq!(drag("Remove 1.", "Remove 3."), []);
    let reordered = drag("Remove 2.", "Remove 1.");
    let orders =
        [Order::Move(points[1]), Order::Move(points[0]), Order::TravelSafely(rig.planet("Brine"))];
    assert_eq!(reordered, [Action::orders(ships, orders)]);
}

#[test]
fn a_fleet_is_renamed_when_the_player_leaves_the_field_and_typing_gives_no_order() {
    let (mut rig, [_, fleet, _]) = Rig::with_three_fleets();
    rig.click_fleet(PLAIN, fleet);
    rig.push("Fleet");
    rig.harness.get_by_label("Fleet name").focus();
    rig.harness.run_steps(2);
    rig.press(Modifiers::COMMAND, Key::A);
    rig.press(PLAIN, Key::S);
    rig.harness.event(Event::Text("Spear".into()));
    rig.press(PLAIN, Key::Enter);
    assert_eq!(rig.actions(), [Action::Fleet(fleet, FleetChange::Rename("Spear".into()))]);
    assert!(!rig.play().chat.is_open());
}
