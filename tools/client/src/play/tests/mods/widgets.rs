//! Tests of panels, dialogs, objectives, meters and sounds.

use egui_kittest::kittest::NodeT;
use phalanx_engine::math::Vec2;
use phalanx_sim::{
    Button, Content, Meter, Notification, Objective, ObjectiveStatus, Panel, PanelRow, Place,
    Target, TargetKind, Widget,
};
use phalanx_space_war::Briefing;

use super::*;
use crate::play::interface::Sounds;

fn button(label: &str, crystal: u32, target: Option<TargetKind>) -> PanelRow {
    let mut button = Button::new(label, label.to_lowercase());
    button.cost.extend((crystal > 0).then(|| ("crystal".into(), crystal)));
    (button.target, button.description) = (target, format!("About {label}"));
    PanelRow::Button(button)
}

fn panel(id: &str, is_dialog: bool, rows: Vec<PanelRow>) -> Widget {
    let mut panel = Panel::default();
    (panel.title, panel.is_dialog, panel.rows) = (id.into(), is_dialog, rows);
    Widget::new(id, None, Content::Panel(panel))
}

impl Rig {
    fn choices(&mut self) -> Vec<(String, Option<Target>)> {
        let choice = |request| match request {
            UiRequest::Command(GameCommand::Play(bytes))
                if let Ok(Command::Choose { choice, .. }) = Command::from_bytes(&bytes) =>
            {
                (choice.button.command, choice.target)
            }
            other => panic!("{other:?} is no choice"),
        };
        self.requests().into_iter().map(choice).collect()
    }

    fn crystal(&self) -> u32 {
        self.world().resource(self.faction("red"), "crystal").unwrap()
    }

    fn notify(&mut self, notifications: Vec<Notification>) {
        let briefing = Briefing { notifications: Arc::new(notifications), ..Briefing::default() };
        self.harness.state_mut().2.remarks = Some(briefing.to_bytes().into());
        self.harness.run_steps(4);
    }
}

#[test]
fn a_button_is_paid_for_and_then_says_why_it_cannot_be_pressed() {
    for (mut rig, director) in in_lockstep_and_streaming() {
        let rows = vec![PanelRow::Text("Hello, {who}".into()), button("Buy", 5, None)];
        let mut shop = panel("shop", false, rows);
        shop.values.insert("who".into(), "{who} Ada".into());
        director.apply(&mut rig, [Edit::Show(shop)]);
        assert!(rig.shows("Hello, {who} Ada") && rig.shows("7 crystal"));
        rig.push("Buy");
        assert_eq!(rig.choices(), [("buy".into(), None)]);
        rig.run(6);
        assert!(rig.crystal() == 2 && rig.shows("2 crystal"));
        rig.push("Buy");
        assert_eq!(rig.choices(), []);
        rig.rest_pointer(rig.harness.get_by_label("Buy").rect().center() + vec2(3.0, 0.0));
        assert!(rig.shows("About Buy") && rig.shows("Not enough crystal"));
        rig.push("Shop");
        assert!(!rig.shows("Hello"));
    }
}

#[test]
fn a_double_click_answers_one_dialog_and_not_the_next() {
    let (mut rig, director) = directed(Some(0));
    let question = |id| Edit::Show(panel(id, true, vec![button("Pay", 1, None)]));
    director.apply(&mut rig, [question("first")]);
    rig.push("Pay");
    assert_eq!(rig.choices(), []);
    rig.run(5);
    director.queue([question("second")]);
    rig.push_all(["Pay", "Pay"]);
    assert_eq!(rig.choices().len(), 1);
    rig.skip(5);
    assert!(rig.shows("Second"));
    rig.push("Pay");
    assert_eq!((rig.choices().len(), rig.crystal()), (0, 6));
    rig.run(5);
    rig.push("Pay");
    assert_eq!(rig.choices().len(), 1);
}

#[test]
fn a_refused_answer_is_explained_and_the_dialog_can_be_answered_again() {
    let (mut rig, director) = directed(Some(0));
    let mut dialog = panel("ask", true, vec![button("Fail", 2, None), button("Leave", 0, None)]);
    dialog.expires_at = Some(1000);
    director.apply(&mut rig, [Edit::Show(dialog), Edit::Show(panel("other", true, Vec::new()))]);
    assert!(rig.shows("If time runs out: Leave") && rig.shows("1:39"));
    rig.run(5);
    rig.push("Fail");
    rig.requests();
    assert_eq!(Vec::from_iter((0..5).flat_map(|_| rig.step_and_show(false))).len(), 1);
    rig.run(6);
    assert!(rig.shows("The shop is shut") && rig.crystal() == 7);
    rig.push_all(["Next question (1 of 2)", "Next question (2 of 2)", "Leave"]);
    assert_eq!(rig.choices(), [("leave".into(), None)]);
}

#[test]
fn a_targeted_button_asks_for_its_kind_of_target() {
    let (mut rig, director) = directed(Some(0));
    let rows = TargetKind::NAMES.map(|(name, kind)| button(name, 0, Some(kind)));
    director.apply(&mut rig, [Edit::Show(panel("orders", false, rows.into()))]);
    let (aster, dart) = (rig.planet("Aster"), rig.ships(&["dart"])[0]);
    director.apply(&mut rig, [Edit::Show(panel("question", true, Vec::new()))]);
    assert!(rig.shows("Question"));
    rig.push("point");
    assert!(!rig.shows("Question"));
    rig.press(PLAIN, Key::Escape);
    rig.click(LEFT, PLAIN, [200.0, -200.0]);
    assert_eq!(rig.choices(), []);
    rig.push("point");
    rig.click(LEFT, PLAIN, [200.0, -200.0]);
    rig.push("ship");
    rig.click(LEFT, PLAIN, [200.0, -200.0]);
    rig.click(LEFT, PLAIN, rig.place(dart));
    rig.push("planet");
    rig.click_planet(LEFT, PLAIN, "Brine");
    let targets = [
        Target::Point(Place { planet: aster, at: Vec2::int(200, -200) }),
        Target::Ship(aster, dart),
        Target::Planet(rig.planet("Brine")),
    ];
    assert_eq!(Vec::from_iter(rig.choices().into_iter().filter_map(|it| it.1)), targets);
    rig.run(5);
    rig.push("ship");
    director.apply(&mut rig, [Edit::Hide { id: "orders".into(), audience: None }]);
    assert_eq!(rig.play().aim, None);
}

#[test]
fn a_spectator_sees_the_panels_of_the_side_in_view_and_cannot_press_them() {
    let (mut rig, director) = directed(None);
    let (mut private, blue) =
        (panel("secret", false, vec![button("Buy", 0, None)]), rig.faction("blue"));
    private.audience = Some(blue);
    director.apply(&mut rig, [Edit::Show(private)]);
    assert!(!rig.shows("Secret"));
    rig.play().view_as(Some(blue));
    rig.push("Buy");
    assert!(rig.harness.get_by_label("Buy").accesskit_node().is_disabled());
    assert_eq!(rig.requests(), []);
}

#[test]
fn long_panels_dialogs_and_notifications_cover_nothing_else() {
    let (mut rig, director) = directed(Some(0));
    let rows = || vec![button(&"A very long label ".repeat(3), 1, None); 14];
    let long = |id: &str, is_dialog| Edit::Show(panel(&id.repeat(60), is_dialog, rows()));
    director.apply(&mut rig, [long("a", false), long("b", false), long("c", true)]);
    rig.notify(vec![Notification::new("news", "1", "something has happened")]);
    rig.select_cutters();
    rig.harness.run_steps(3);
    let names = ["dock", "dialog", "notifications", "top bar", "fleets", "menus", "minimap"];
    let area = |name| rig.harness.ctx.memory(|it| it.area_rect(egui::Id::unique(name))).unwrap();
    for (a, b) in names[..3].iter().flat_map(|&a| names.map(|b| (a, b))).filter(|(a, b)| a != b) {
        assert!(!area(a).shrink(1.0).intersects(area(b)), "{a} {:?}, {b} {:?}", area(a), area(b));
    }
}

#[test]
fn objectives_meters_and_notifications_show_their_progress_and_time() {
    let (mut rig, director) = directed(Some(0));
    let (mut objective, mut meter) = (Objective::default(), Meter::default());
    (objective.text, objective.progress, objective.goal) = ("hold Brine".into(), 3, 8);
    (objective.planet, objective.due) = (Some(rig.planet("Brine")), Some(618));
    (meter.label, meter.value, meter.max) = ("hill".into(), -1200, 50);
    let show = |content| Edit::Show(Widget::new("goal", None, content));
    let meter = Edit::Show(Widget::new("score", None, Content::Meter(meter)));
    director.apply(&mut rig, [show(Content::Objective(objective.clone())), meter]);
    assert!(["3 / 8", "1:00 left", "Hill: -1,200 / 50"].iter().all(|it| rig.shows(it)));
    rig.notify(vec![Notification::new("raid", "1", "a raid").due(268)]);
    assert!(rig.shows("A raid 0:25"));
    rig.push("Hold Brine");
    let brine = rig.planet("Brine");
    assert_eq!(rig.play().planet, brine);
    objective.status = ObjectiveStatus::Failed;
    director.apply(&mut rig, [show(Content::Objective(objective))]);
    assert!(rig.shows("Hold Brine (failed)") && !rig.shows("3 / 8"));
}

#[test]
fn a_sound_plays_once_and_not_after_a_seek_or_a_load() {
    let (mut rig, director) = directed(Some(0));
    let heard = |rig: &mut Rig, is_seek| {
        let bell = Widget::new("bell", None, Content::Sound("bell.wav".into()));
        director.order(rig, [Edit::Show(bell)]);
        (0..8).for_each(|_| drop(rig.step_and_show(is_seek)));
        (0..2).for_each(|_| drop(rig.step_and_show(false)));
        std::mem::take(&mut rig.play().interface.sounds.due).len()
    };
    assert_eq!([false, false, true].map(|is_seek| heard(&mut rig, is_seek)), [1, 1, 0]);
    let saved = rig.host.simulation().snapshot().clone();
    *rig.play() = Play::new(&rig.harness.ctx.clone(), base_game(), saved, Some(0)).unwrap();
    rig.step_and_show(false);
    assert!(rig.play().interface.sounds.due.is_empty());

    let music = |name: &str| Edit::Show(Widget::new(name, None, Content::Music(name.into())));
    director.order(&mut rig, [music("calm"), music("battle")]);
    (0..6).for_each(|_| drop(rig.step_and_show(false)));
    assert_eq!(Sounds::music(rig.world(), None), Some("battle"));
}

#[test]
fn flags_countdowns_and_panels_all_find_room_in_the_smallest_window() {
    use crate::play::galaxy::LabelKind;

    let (director, mut setup) = (Director::default(), crate::play::tests::galaxy::war());
    let mut faction = NewFaction::new("director", Director::KIND);
    faction.neutral = true;
    setup.factions.push(faction);
    let mut rig = Rig::playing(base_game().with_faction(director.clone()), &setup, Some(0));
    rig.harness.set_size(vec2(1100.0, 620.0));
    let planets = Vec::from_iter(rig.world().planets().map(|it| it.key()));
    let flags = planets.iter().step_by(3).map(|&planet| {
        let marker = phalanx_sim::Marker::new(Place { planet, at: Vec2::ZERO });
        Edit::Show(Widget::new(planet.to_string(), None, Content::Marker(marker)))
    });
    director.apply(&mut rig, flags);
    let waves = planets.iter().step_by(20).map(|&planet| {
        Notification::new("wave", planet.to_string(), "a wave is coming").at(planet).due(900)
    });
    rig.notify(waves.collect());
    rig.press(PLAIN, Key::Tab);
    assert!(rig.check_labels(&[LabelKind::Markers]) >= planets.len().div_ceil(3));
    assert_eq!(rig.check_labels(&[LabelKind::Countdown]), planets.len().div_ceil(20));
    assert_eq!(rig.check_labels(&[LabelKind::Fleets]), 1);

    let rows = || Vec::from_iter((0..12).map(|it| button(&format!("Answer {it}"), 0, None)));
    director.apply(
        &mut rig,
        [panel("ask", true, rows()), panel("shop", false, rows())].map(Edit::Show),
    );
    rig.harness.run_steps(3);
    rig.assert_no_overlap();
}
