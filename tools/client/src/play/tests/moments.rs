//! Tests of the events' banners, sounds and log, and of the framing of a fight.

use egui::Rect;
use phalanx_factions::dominion::hacks;
use phalanx_sim::{Place, Target};
use phalanx_space_war::Briefing;

use super::streaming::Stream;
use super::*;
use crate::play::Cx;
use crate::sound::{Cue, Tension};

/// Red's fleet and outpost at Brine are about to be overrun, far from red's home. Blue and green
/// fight at Dusk, which red cannot see.
const AMBUSH: &str = r#"
name = "Ambush"
faction = [
  { name = "red", kind = "player" },
  { name = "blue", kind = "player" },
  { name = "green", kind = "player" },
]

[[planet]]
name = "Aster"
owner = "red"
links = ["Brine"]
fleet = [{ faction = "red", ship = "outpost", count = 1, at = [0, 0] }]

[[planet]]
name = "Brine"
owner = "red"
links = ["Cinder"]
fleet = [
  { faction = "red", ship = "outpost", count = 1, at = [1500, 1000] },
  { faction = "red", ship = "herald", count = 1, at = [1500, 1150] },
  { faction = "red", ship = "cutter", count = 9, at = [1400, 1080], spacing = 30 },
  { faction = "blue", ship = "lancer", count = 64, at = [2250, 1080], spacing = 24, advance = [-750, 0] },
  { faction = "blue", ship = "lancer", count = 64, at = [650, 1080], spacing = 24, advance = [750, 0] },
  { faction = "blue", ship = "refinery", count = 1, at = [-2000, -1500] },
]

[[planet]]
name = "Cinder"
links = ["Dusk"]

[[planet]]
name = "Dusk"
owner = "green"
fleet = [
  { faction = "green", ship = "outpost", count = 1, at = [0, 0] },
  { faction = "green", ship = "dart", count = 9, at = [0, 100], spacing = 30 },
  { faction = "blue", ship = "lancer", count = 36, at = [850, 0], spacing = 24, advance = [-750, 0] },
]
"#;

/// Red can build at Aster, and hack the dominion at Brine, which soon announces a wave.
const FRONT: &str = r#"
planet = [
  { name = "Home", owner = "red", fleet = [{ faction = "red", ship = "citadel", count = 1, at = [0, 0] }, { faction = "red", ship = "herald", count = 1, at = [300, 0] }] },
  { name = "Aster", links = ["Home"], fleet = [{ faction = "red", ship = "herald", count = 1, at = [300, 0] }] },
  { name = "Brine", owner = "foe", links = ["Home"] },
]
faction = [{ name = "red", kind = "player" }, { name = "foe", kind = "dominion", home = "Brine" }]

[kind.dominion]
hacking = true
waves = { first = 44, warning = 40 }
hacks = { start = 500, response = { strength = 0 }, offered."Lower the alert" = { seconds = 2, reach = 2 } }
"#;

fn ambush(seat: Option<u16>) -> Rig {
    let scenario = Scenario::parse(AMBUSH.as_bytes(), "ambush.toml", &base_game()).unwrap();
    Rig::playing(base_game(), &scenario.setup, seat)
}

impl Rig {
    /// Plays the battles out, and returns the sounds. Only the events are followed on the way.
    fn fight(&mut self, is_repaired: bool) -> Vec<Cue> {
        for step in 0..160 {
            self.step_and_show(is_repaired);
            // A host briefs a streaming player twice a second.
            let truth = self.host.simulation().snapshot();
            if self.stream.is_some() && (step == 0 || truth.tick().is_multiple_of(5)) {
                let briefing = Briefing::for_seat(&base_game(), truth, 0);
                self.harness.state_mut().2.remarks = Some(briefing.to_bytes().into());
            }
            let ctx = self.harness.ctx.clone();
            let (play, settings, status) = self.harness.state_mut();
            let play = play.as_mut().unwrap();
            // Time passes quickly, so that no banner holds another back.
            play.now = 4.0 * play.snapshot.step() as f64;
            play.report_focus(status);
            let snapshot = play.snapshot.clone();
            play.count_remote_losses(status);
            play.follow_moments(&ctx);
            play.update_notices(&ctx, &Cx { world: snapshot.world(), status, settings });
        }
        self.harness.run_steps(3);
        self.play().take_cues().into_iter().map(|(cue, _)| cue).collect()
    }

    fn logged(&mut self) -> Vec<String> {
        let mut all = Vec::from_iter(self.play().moments.logged().into_iter().map(String::from));
        all.sort();
        all
    }

    #[track_caller]
    fn assert_shows(&self, texts: &[&str]) {
        for text in texts {
            assert!(self.harness.query_all_by_label_contains(text).next().is_some(), "{text}");
        }
    }
}

#[test]
fn a_battle_lost_elsewhere_is_announced_and_explained_also_to_a_streaming_player() {
    for stream in [None, Some(Stream::new())] {
        let mut rig = ambush(Some(0));
        rig.stream = stream;
        let cues = rig.fight(false);
        assert!(cues.contains(&Cue::PlanetLost), "{cues:?}");
        let logged = rig.logged();
        for text in ["Battle lost at Brine", "You have lost Brine"] {
            assert_eq!(logged.iter().filter(|it| *it == text).count(), 1, "{logged:?}");
        }
        assert!(logged.iter().any(|it| it.starts_with("Fleet 1 ")), "{logged:?}");
        assert!(!logged.iter().any(|it| it.contains("Dusk")), "{logged:?}");

        rig.press(PLAIN, Key::End);
        rig.harness.run_steps(3);
        assert_eq!(rig.planet("Brine"), rig.play().planet);
        let report = ["Battle of Brine", "times the strength", "Cutter: 9", "Lancer: 11"];
        rig.assert_shows(&report);
        rig.assert_shows(&["To beat their Lancer, bring: "]);
        rig.press(PLAIN, Key::Escape);
        rig.press(PLAIN, Key::Home);
        rig.push("Event log");
        rig.harness.get_by_label_contains(": Battle lost at Brine").click();
        rig.harness.run_steps(4);
        rig.assert_shows(&report);
    }
}

#[test]
fn a_spectator_is_told_of_every_planet_and_a_repair_or_another_view_tells_of_nothing() {
    let mut rig = ambush(None);
    rig.fight(false);
    let logged = rig.logged();
    for planet in ["has lost Brine", "has lost Dusk", "won a battle at Dusk"] {
        assert!(logged.iter().any(|it| it.ends_with(planet)), "{logged:?}");
    }
    let red = rig.world().seats().next().map(|it| it.key());
    rig.play().view_as(red);
    rig.run(2);
    assert_eq!(rig.logged(), [""; 0]);

    let mut rig = ambush(Some(0));
    assert!(!rig.fight(true).contains(&Cue::PlanetLost));
    assert_eq!(rig.logged(), [""; 0]);
}

#[test]
fn seeking_tells_of_nothing_and_going_back_forgets_what_is_yet_to_come() {
    let mut rig = ambush(Some(0));
    rig.play().is_replay = true;
    let first = rig.play().snapshot.clone();
    rig.fight(false);
    let last = rig.play().snapshot.clone();
    assert!(!rig.logged().is_empty());
    for snapshot in [first, last] {
        let arrival = Arrival { repaired_step: Some(snapshot.step()), is_last: true };
        rig.play().show(snapshot, arrival, 0.0);
        rig.harness.run_steps(2);
        assert_eq!(rig.logged(), [""; 0]);
    }
}

#[test]
fn a_capture_a_hack_and_a_wave_each_have_their_sound_and_a_known_wave_has_none() {
    let scenario = Scenario::parse(FRONT.as_bytes(), "front.toml", &base_game()).unwrap();
    let mut rig = Rig::playing(base_game(), &scenario.setup, Some(0));
    rig.stream = Some(Stream::new());
    let red = rig.play().viewer.unwrap();
    let offers = hacks::offers(rig.world(), red).into_iter().map(|(_, choice)| choice);
    let mut choice = offers.into_iter().find(|it| it.button.command == "Lower the alert").unwrap();
    choice.target = Some(Target::Planet(rig.planet("Brine")));
    let hack = GameCommand::play(&Command::Choose { faction: red, choice });
    rig.host.issue(Issuer::Player(rig.player), hack).unwrap();
    let place = Place { planet: rig.planet("Aster"), at: Default::default() };
    rig.play().act(Action::Build { ship: "outpost".into(), place });
    rig.requests();
    let cues = rig.fight(false);
    let logged = rig.logged();
    assert!(
        matches!(&logged[..], [capture, wave, hack] if capture == "Aster is yours"
        && wave.starts_with("Foe sends a wave")
        && hack == "Hack finished: Lower the alert at Brine"),
        "{logged:?}"
    );
    assert!([Cue::Capture, Cue::Hack, Cue::Wave].iter().all(|it| cues.contains(it)), "{cues:?}");
    assert_eq!(rig.play().tension(), Tension::Wary);

    rig.play().view_as(Some(red));
    rig.run(15);
    assert_eq!(rig.logged(), logged);
}

#[test]
fn a_resignation_is_a_defeat_with_its_own_sound() {
    let mut rig = Rig::new();
    rig.play().act(Action::Resign);
    rig.requests();
    rig.skip(15);
    assert_eq!(rig.logged(), ["Defeat"]);
    assert!(rig.play().take_cues().contains(&(Cue::Defeat, 1.0)));
}

#[test]
fn arriving_at_a_fight_frames_it_between_the_panels() {
    let mut rig = ambush(Some(0));
    let brine = rig.planet("Brine");
    while rig.world().planet(brine).unwrap().shots().len() == 0 {
        rig.step_and_show(false);
    }
    rig.step_and_show(false);
    rig.play().look_at(brine, None);
    rig.harness.run_steps(4);
    assert_eq!(rig.play().tension(), Tension::Desperate);
    let (camera, red) = (rig.play().camera, rig.play().viewer.unwrap());
    let free = rig.play().hud.regions.free(camera.rect);
    let ships = rig.world().planet(brine).unwrap().ships().filter(|it| it.faction() == red);
    let places = Vec::from_iter(ships.map(|it| camera.on_screen(float(it.position()))));
    let fight = Rect::from_points(&places);
    assert!(free.contains_rect(fight) && camera.zoom > 0.4, "{fight}, {free}");
}
