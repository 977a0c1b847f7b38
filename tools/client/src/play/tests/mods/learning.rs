//! Tests of guides, advice, the objectives of a victory rule, and the encyclopedia.

use phalanx_sim::{Button, Content, Panel, PanelRow, Victory, Widget};

use super::*;
use crate::play::hud::Tab;
use crate::settings::Hotkey;

fn guide(waits_for: &str) -> Edit {
    let mut panel = Panel::default();
    let text = PanelRow::Text("Press {key:galaxy}, not {key:galaxxy} or {typed}".into());
    panel.rows = vec![text, PanelRow::Button(Button::new("Skip", "next"))];
    let mut widget = Widget::new("step", None, Content::Panel(panel));
    let values = [("guide_step", "1"), ("guide_waits_for", waits_for), ("typed", "{key:stop}")];
    widget.values = values.map(|(name, value)| (name.into(), value.into())).into();
    Edit::Show(widget)
}

#[test]
fn a_guide_names_the_bound_key_and_presses_its_button_once_when_the_player_has_acted() {
    for (seat, presses) in [(Some(0), 1), (None, 0)] {
        let (mut rig, director) = directed(seat);
        rig.harness.state_mut().1.keys.bind(Hotkey::Galaxy, Key::F12).unwrap();
        director.apply(&mut rig, [guide("galaxy")]);
        assert!(rig.shows("Press F12, not {key:galaxxy} or {key:stop}"));
        assert_eq!(rig.requests(), []);
        rig.press(PLAIN, Key::F12);
        rig.harness.run_steps(60);
        assert_eq!(rig.requests().len(), presses);
    }
}

#[test]
fn advice_prepares_an_order_and_tells_nothing_of_an_unexplored_planet() {
    let mut rig = Rig::new();
    assert!(rig.shows("Clear Aster of enemies") && rig.shows("Spend your science"));
    rig.harness.get_by_label("Clear Aster of enemies").click_secondary();
    rig.push("Spend your science");
    assert!(rig.play().hud.tab == Tab::Research);
    assert_eq!(rig.requests(), []);
    assert!(!rig.shows("Clear Aster of enemies") && !rig.shows("Cinder"));
    assert!(!Rig::seated(None).shows("What next"));
}

#[test]
fn a_match_without_objectives_says_how_to_win() {
    let game = base_game();
    let setup = Scenario::built_in("rivals", &game).unwrap().setup;
    let rig = Rig::playing(game, &setup, Some(0));
    let home = rig.world().seats().nth(1).and_then(|it| rig.world().planet(it.home()?)).unwrap();
    let goals = Vec::from_iter(rig.harness.query_all_by_label_contains("Destroy the home station"));
    assert!(goals.len() == 1 && rig.shows(&format!(" at {}", home.name())));
    let rig = Rig::with_rules(|rules| rules.victory = Some(Victory::Annihilation));
    assert!(rig.shows("Destroy every enemy ship"));
}

#[test]
fn the_encyclopedia_opens_at_the_ship_under_the_pointer_and_pauses_a_solo_match() {
    let (mut rig, _) = directed(Some(0));
    rig.harness.state_mut().2.is_solo = true;
    rig.hover_over_ship(rig.ships(&["herald"])[0]);
    rig.press(PLAIN, Key::F1);
    rig.push("Overdrive");
    assert!(rig.shows("Herald: Allies within"));
    rig.push("Resources");
    assert!(rig.shows("Crystal") && !rig.shows("Ciphers"), "it is hidden until it is earned");
    rig.press(PLAIN, Key::Escape);
    assert_eq!(rig.requests(), [GameCommand::Pause, GameCommand::Resume].map(UiRequest::Command));
}
