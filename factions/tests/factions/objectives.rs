//! What the dominion's enemies are told to do.

use phalanx_sim::ObjectiveStatus::{Active, Done};

use crate::front::{ALLY, FOE, ME, front};

#[test]
fn they_follow_the_war() {
    let layout = front("objectives = true").at(5, FOE, "signal relay", 2000);
    let mut galaxy = layout.start(Vec::new());
    galaxy.run(30);
    let statuses = ["throne", "scouting", "relay"].map(|id| galaxy.status(id));
    assert_eq!(statuses, [Some(Active), Some(Active), None]);
    [2, 4].into_iter().for_each(|planet| galaxy.scout(planet));
    assert_eq!(galaxy.status("scouting"), None);
    assert_eq!(
        galaxy.objective("relay").unwrap().0,
        "Raid the signal relay at p5, to lower the alert"
    );
    galaxy.remove("signal relay");
    assert_eq!(galaxy.status("relay"), None);
    galaxy.spawn(3, ME, 600, "lancer");
    galaxy.run_until(600, |galaxy| galaxy.world().winner().is_some());
    galaxy.run(20);
    assert_eq!(galaxy.status("throne"), Some(Done));
}

#[test]
fn a_seat_gets_them_when_it_comes_into_play() {
    let mut galaxy = front("objectives = true\npersonality = 'restless'").start(Vec::new());
    galaxy.run(30);
    assert_eq!(galaxy.widget(ALLY, "throne"), None);
    galaxy.join(ALLY);
    assert!(galaxy.widget(ALLY, "throne").is_some());
    assert_eq!(galaxy.widget(ALLY, "personality").unwrap().values["personality"], "restless");
}

#[test]
fn a_scenario_can_do_without_them() {
    let mut galaxy = front("objectives = false").start(Vec::new());
    galaxy.run(30);
    assert_eq!(galaxy.world().widgets_for(Some(galaxy.faction(ME))).count(), 0);
}
