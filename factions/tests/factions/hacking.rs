//! Hacks: what they cost, what they do, and how they fail.

use phalanx_engine::files::Save;
use phalanx_engine::math::Fx;
use phalanx_factions::base_game;
use phalanx_factions::landmarks::Kind;
use phalanx_sim::{ObjectiveStatus, Order};

use crate::front::{ALLY, FOE, ME, front};
use crate::galaxy::Galaxy;

const SCIENCE: &str = "Steal science";
const LINE: &str = "Steal a ship line";
const WEAKEN: &str = "Weaken a garrison";
const WATCH: &str = "Watch a planet";
const CALM: &str = "Lower the alert";

/// The player has a flagship at home, and sees p1, which has an archive. Each hack costs 20 of the
/// player's 50 ciphers, and takes ten seconds.
fn start(response: &str) -> Galaxy {
    let mut settings = format!(
        "hacking = true\nship_lines = ['rampart line']\n\
         [faction.settings.hacks]\nstart = 50\nper_planet = 7\nresponse = {{ {response} }}\n"
    );
    for (name, amount) in [(SCIENCE, 900), (LINE, 0), (WEAKEN, 25), (WATCH, 0), (CALM, 6)] {
        settings +=
            &format!("offered.'{name}' = {{ cost = 20, seconds = 10, amount = {amount} }}\n");
    }
    let layout = front(&settings).at(0, ME, "herald", 300).at(1, FOE, "design archive", 2000);
    let mut galaxy = layout.at(0, ME, "scout", -300).start(Vec::new());
    galaxy.run(30);
    galaxy
}

fn unopposed() -> Galaxy {
    start("strength = 0")
}

fn begin(galaxy: &mut Galaxy, hack: &str, planet: usize) {
    assert_eq!(galaxy.press(ME, "hacking", hack, Some(planet)), None);
    galaxy.run(10);
    assert_eq!(galaxy.status("hack"), Some(ObjectiveStatus::Active));
}

/// Waits for the hack to end, and for its effect.
fn finish(galaxy: &mut Galaxy) -> Option<ObjectiveStatus> {
    galaxy.run_until(120, |galaxy| galaxy.status("hack") != Some(ObjectiveStatus::Active));
    galaxy.run(20);
    galaxy.status("hack")
}

fn hack(galaxy: &mut Galaxy, hack: &str, planet: usize) {
    begin(galaxy, hack, planet);
    assert_eq!(finish(galaxy), Some(ObjectiveStatus::Done));
}

#[track_caller]
fn assert_refused_for_free(galaxy: &mut Galaxy, hack: &str, planet: usize, words: &str) {
    let before = galaxy.resource(ME, "ciphers");
    let refusal = galaxy.press(ME, "hacking", hack, Some(planet));
    assert!(refusal.as_ref().is_some_and(|it| it.contains(words)), "{refusal:?} lacks {words:?}");
    assert_eq!(galaxy.resource(ME, "ciphers"), before);
}

#[test]
fn it_is_paid_for_at_the_start_and_gives_science_at_the_end() {
    let mut galaxy = unopposed();
    begin(&mut galaxy, SCIENCE, 1);
    assert_eq!(galaxy.resource(ME, "ciphers"), 30);
    assert!(galaxy.resource(ME, "science") < 900);
    finish(&mut galaxy);
    assert!((900..1800).contains(&galaxy.resource(ME, "science")));
}

#[test]
fn a_stolen_line_goes_to_the_whole_team() {
    let mut galaxy = unopposed();
    assert_eq!(galaxy.markers(ME), [Kind::Archive]);
    hack(&mut galaxy, LINE, 1);
    assert!([ME, ALLY].iter().all(|&it| galaxy.view(it).has_upgrade("rampart line")));
    assert_eq!(galaxy.markers(ME), []);
}

#[test]
fn a_garrison_is_weakened() {
    let mut galaxy = unopposed();
    hack(&mut galaxy, WEAKEN, 1);
    assert_eq!([1, 2].map(|planet| galaxy.count_of(planet, "dart")), [15, 20]);
}

#[test]
fn a_watch_shows_a_far_planet() {
    let mut galaxy = unopposed();
    assert!(!galaxy.planet(3).is_visible_to(galaxy.faction(ME)));
    hack(&mut galaxy, WATCH, 3);
    galaxy.run(100);
    assert!(galaxy.planet(3).is_visible_to(galaxy.faction(ME)));
}

#[test]
fn a_conquest_earns_ciphers_which_can_lower_its_alert() {
    let mut galaxy = unopposed();
    galaxy.take(5);
    assert_eq!((galaxy.resource(ME, "ciphers"), galaxy.dominion().alert), (57, 10));
    hack(&mut galaxy, CALM, 1);
    assert_eq!(galaxy.dominion().alert, 4);
}

#[test]
fn the_response_grows_during_a_hack_and_with_each_hack() {
    let mut galaxy = start("seconds = 5, strength = 100, growth = 50, per_hack = 100");
    let mut forces = Vec::new();
    for name in [SCIENCE, CALM] {
        assert_eq!(galaxy.press(ME, "hacking", name, Some(1)), None);
        for _ in 0..125 {
            let before = galaxy.all("dart").len();
            galaxy.run(1);
            forces.extend(galaxy.all("dart").len().checked_sub(before).filter(|&it| it > 0));
        }
    }
    assert_eq!(forces, [10, 15, 20, 30]);
    galaxy.run_until(600, |galaxy| galaxy.count(0, FOE) > 0);
}

#[test]
fn it_fails_if_the_hacker_or_the_archive_is_destroyed() {
    for lost in ["herald", "design archive"] {
        let mut galaxy = unopposed();
        begin(&mut galaxy, LINE, 1);
        galaxy.remove(lost);
        assert_eq!(finish(&mut galaxy), Some(ObjectiveStatus::Failed));
        assert!(!galaxy.view(ME).has_upgrade("rampart line"));
        assert_eq!(galaxy.resource(ME, "ciphers"), 30);
    }
}

#[test]
fn it_fails_if_the_hacker_leaves_and_can_then_be_tried_again() {
    let mut galaxy = unopposed();
    galaxy.order(0, ME, &[Order::Travel(galaxy.planet(1).key())]);
    let gate = galaxy.planet(0).gates()[0].at;
    galaxy.run_until(600, |it| it.all("herald")[0].position().is_within(Fx::int(600), gate));
    begin(&mut galaxy, SCIENCE, 1);
    assert_eq!(finish(&mut galaxy), Some(ObjectiveStatus::Failed));
    begin(&mut galaxy, SCIENCE, 1);
}

#[test]
fn a_hack_that_cannot_work_is_refused_and_costs_nothing() {
    let mut galaxy = unopposed();
    assert_refused_for_free(&mut galaxy, SCIENCE, 2, "you need a flagship at or next to p2");
    assert_refused_for_free(&mut galaxy, SCIENCE, 0, "the enemy does not own p0");
    galaxy.remove("design archive");
    assert_refused_for_free(&mut galaxy, LINE, 1, "p1 has no archive");
    assert_eq!(galaxy.press(ME, "hacking", SCIENCE, Some(1)), None);
    assert_refused_for_free(&mut galaxy, CALM, 1, "only one hack at a time");
    galaxy.run(130);
    assert_refused_for_free(&mut galaxy, SCIENCE, 1, "already been hacked");
    hack(&mut galaxy, CALM, 1);
    assert_refused_for_free(&mut galaxy, WEAKEN, 1, "ciphers");
}

#[test]
fn an_ally_who_joins_late_has_ciphers_but_cannot_repeat_the_teams_hack() {
    let mut galaxy = unopposed();
    galaxy.take(5);
    hack(&mut galaxy, SCIENCE, 1);
    galaxy.join(ALLY);
    assert_eq!((galaxy.resource(ALLY, "ciphers"), galaxy.markers(ALLY)), (57, vec![Kind::Archive]));
    assert!(galaxy.press(ALLY, "hacking", SCIENCE, Some(1)).unwrap().contains("already"));
    assert_eq!(galaxy.press(ALLY, "hacking", CALM, Some(1)), None);
}

#[test]
fn a_hack_survives_a_save() {
    let mut unbroken = start("seconds = 3");
    begin(&mut unbroken, LINE, 1);
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("hack-{}.save", std::process::id()));
    unbroken.host.save().write(&path).unwrap();
    let save = Save::read(&base_game(), &path).unwrap();
    std::fs::remove_file(path).unwrap();
    let [unbroken, loaded] = [unbroken, Galaxy::resume(save, Vec::new())].map(|mut galaxy| {
        assert_eq!(finish(&mut galaxy), Some(ObjectiveStatus::Done));
        galaxy.host.simulation().checksum()
    });
    assert_eq!(loaded, unbroken);
}

#[test]
fn without_hacking_there_are_no_offers_and_no_ciphers() {
    let mut galaxy = front("hacking = false").start(Vec::new());
    galaxy.take(1);
    assert_eq!((galaxy.widget(ME, "hacking"), galaxy.resource(ME, "ciphers")), (None, 0));
}
