//! A name that is given during a match cannot reverse the text that it is shown in.

use phalanx_sim::{Command, FleetChange, NewFaction, NewPlanet, Notification, PLAYER};

use crate::arena::assert_refused;
use crate::campaign::campaign_with;

#[test]
fn direction_controls_are_stripped_from_every_new_name() {
    let marked = |name: &str| format!("\u{202e}{name}\u{2067}\u{200f}\u{61c}");
    let mut arena = campaign_with(|setup| setup.name = marked("Title"));
    let (fleet, _) = arena.form_fleet(0);
    arena.change(fleet, FleetChange::Rename(marked("Guard"))).unwrap();
    arena.command(&Command::CreatePlanet(NewPlanet::new(marked("كوكب")))).unwrap();
    let mut green = NewFaction::new(marked("green"), PLAYER);
    green.team = Some(marked("warm"));
    arena.command(&Command::CreateFaction(green)).unwrap();

    let (world, told) = (arena.world(), Notification::new(marked("topic"), "", marked("text")));
    let (planet, green) = (world.planets().last().unwrap(), world.factions().last().unwrap());
    assert_eq!(
        [world.name(), world.fleet(fleet).unwrap().name(), planet.name(), green.name()],
        ["Title", "Guard", "كوكب", "green"]
    );
    assert_eq!([green.side(), &told.topic, &told.text], ["warm", "topic", "text"]);

    let twin = Command::CreateFaction(NewFaction::new(marked("red"), PLAYER));
    assert_refused(arena.command(&twin), "already called");
    assert_refused(arena.change(fleet, FleetChange::Rename(marked(""))), "empty");
}
