//! Tests of the match screen when it is shown streamed views.

use std::sync::Arc;

use phalanx_engine::Snapshot;
use phalanx_engine::view::{ViewDecoder, ViewEncoder, Viewer};
use phalanx_netplay::Control;
use phalanx_sim::Notification;
use phalanx_space_war::Briefing;

use super::*;

pub(super) struct Stream(ViewEncoder, ViewDecoder<SpaceWar>, Viewer);

impl Stream {
    /// The views of the first seat.
    pub(super) fn new() -> Self {
        Self(ViewEncoder::default(), ViewDecoder::new(base_game()), Viewer::seat(0))
    }

    pub(super) fn view(&mut self, truth: &Frame<SpaceWar>) -> Snapshot<SpaceWar> {
        let Self(encoder, decoder, viewer) = self;
        let view = decoder.receive(&encoder.encode(&base_game(), truth, viewer, 6000, Vec::new));
        encoder.acknowledge(decoder.acknowledgement());
        Arc::new(view.unwrap().unwrap().frame(&base_game(), 0))
    }

    pub(super) fn handle_focus_request(&mut self, request: &UiRequest) -> bool {
        let UiRequest::Control(Control::Look(focus)) = request else { return false };
        self.2.focus = Some(*focus);
        true
    }
}

fn streamed() -> Rig {
    let mut rig = Rig::new();
    rig.stream = Some(Stream::new());
    let notifications = Arc::new(vec![Notification::new("wave due", "1", "a wave is near")]);
    rig.harness.state_mut().2.remarks = Some(
        Briefing { notifications, alert: Some(4321), ..Briefing::default() }.to_bytes().into(),
    );
    rig.run(2);
    rig
}

#[test]
fn the_host_is_told_where_the_camera_is_and_its_briefing_is_shown() {
    let mut rig = streamed();
    rig.look(Pos2::new(300.0, -100.0));
    rig.run(1);
    assert_eq!(rig.requests(), []);
    let focus = rig.stream.as_ref().unwrap().2.focus.unwrap();
    assert!(focus.is_in(rig.planet("Aster")) && float(focus.at()) == Pos2::new(300.0, -100.0));
    assert!(["A wave is near", "4321"].iter().all(|it| rig.harness.query_by_label(it).is_some()));
}

#[test]
fn an_order_is_predicted_at_once_and_ends_where_the_host_has_it() {
    let mut rig = streamed();
    let (ships, ship) = (rig.select_cutters(), rig.ships(&["cutter"])[0]);
    let (before, start) = (rig.drawn(ship), rig.place(ship));
    rig.click(RIGHT, PLAIN, [-150.0, 200.0]);
    let actions = rig.actions();
    assert!(matches!(&actions[..], [Action::Orders { ships: given, .. }] if *given == ships));
    rig.run(2);
    assert!(rig.place(ship) == start && rig.drawn(ship).y > before.y + 5.0);
    rig.run(50);
    assert!(rig.place(ship).y > start.y + 100.0 && rig.drawn(ship).distance(rig.place(ship)) < 6.0);
}

#[test]
fn a_strike_names_the_displayed_step_and_hits_the_ship_that_was_clicked() {
    for mut rig in [Rig::new(), streamed()] {
        let [herald, victim] = ["herald", "refinery"].map(|it| rig.ships(&[it])[0]);
        let health = |rig: &Rig| rig.world().ship(victim).map(|it| it.hull() + it.shield());
        // Move the herald close enough to strike, but out of weapon range.
        rig.click(LEFT, PLAIN, rig.place(herald));
        rig.click(RIGHT, PLAIN, [-100.0, -200.0]);
        rig.requests();
        rig.run(30);
        let (before, step) = (health(&rig), rig.play().snapshot.step());
        rig.press(PLAIN, Key::D);
        rig.click(LEFT, PLAIN, rig.place(victim) + vec2(9.0, 9.0));
        assert!(matches!(rig.actions()[..], [Action::Strike { seen, .. }] if seen == step));
        rig.run(7);
        assert!(health(&rig) < before && rig.play().pending.all().is_empty());
    }
}
