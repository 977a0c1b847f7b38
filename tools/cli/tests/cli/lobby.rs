//! The lobby, from the console.

use serde_json::Value;

use crate::process::{Folder, summary};

#[test]
fn a_leader_sets_up_two_matches_on_a_dedicated_host() {
    let folder = Folder::new();
    let mut host = folder.start(
        "host duel.toml --rotate busy.toml --dedicated --lobby --matches 2 --steps 30 --speed 10 --listen 127.0.0.1:0 --json",
    );
    let join = format!("join {} --console --json", host.address());
    let mut ada = folder.start(&format!("{join} --name ada --record ada.replay"));
    ada.wait_to_hear("ada can /start");
    let mut bob = folder.start(&format!("{join} --name bob --seat 1 --unready"));
    ada.wait_to_hear("ada, bob [not ready]");

    bob.type_in("/start\nhello \u{1b}[2J\nhello");
    bob.wait_to_hear("only the leader");
    assert!(!ada.wait_to_hear("<bob> hello\n").contains('\u{1b}'));
    ada.type_in("/start\n/scenario ../duel.toml\n/set seed x");
    ada.wait_to_hear("not everyone is ready: bob");
    ada.wait_to_hear("no scenario ../duel.toml");
    ada.wait_to_hear("a seed is a whole number");
    ada.type_in("/bot blue\n/team blue moon");
    bob.wait_to_hear("team moon");
    bob.type_in("/ready");
    ada.wait_to_hear("ada, bob\n");
    ada.type_in("/start");

    ada.wait_to_hear("busy.toml; ada can /start");
    ada.type_in("/kick bob\n/start");
    bob.finish().assert_error(1, &["kicked"]);
    let [ada, host] = [ada, host].map(|peer| peer.succeed().stdout);
    let matches =
        |out: &str| Vec::from_iter(out.lines().map(|it| summary(&it.parse::<Value>().unwrap())));
    assert_eq!(matches(&ada), matches(&host));
    let recorded = ["ada.replay", "ada.2.replay"]
        .map(|file| summary(&folder.json(&format!("replay verify {file}"))));
    assert!(matches(&ada) == recorded && recorded[0] != recorded[1], "{ada}");
}

#[test]
fn a_game_on_this_machine_is_found_unless_it_is_unlisted() {
    let folder = Folder::new();
    let host = "host duel.toml --listen 127.0.0.1:0 --wait 1";
    let mut hosts = ["--password p --transport laminar", "--unlisted"]
        .map(|it| folder.start(&format!("{host} {it}")));
    hosts.iter_mut().for_each(|host| drop(host.wait_to_hear("in the lobby")));
    let found = folder.json("games --this-machine");
    let [listed, unlisted] = hosts.each_mut().map(|host| {
        let address = host.address();
        found["games"].as_array().unwrap().iter().find(|game| game["address"] == address).cloned()
    });
    let listed = listed.unwrap();
    assert_eq!([&listed["scenario"], &listed["transport"]], ["duel.toml", "laminar"]);
    assert!(listed["password"] == true && listed["players"] == 1 && unlisted.is_none(), "{found}");
}

#[test]
fn a_server_outlives_a_choice_that_its_next_scenario_cannot_take_and_keeps_what_is_undecided() {
    let folder = Folder::new();
    let mut host = folder.start(
        "host skirmish --dedicated --lobby --rotate duel.toml --matches 2 --resume w.save \
         --listen 127.0.0.1:0 --console",
    );
    let mut ada = folder.join(&mut host, "--name Ada --console");
    ["/set difficulty easy", "/start"].into_iter().for_each(|line| ada.type_in(line));
    ada.wait_for_step(3);
    ada.type_in("/pause");
    host.wait_to_hear("Ada pauses the match");
    ada.type_in("/end");
    host.wait_to_hear("the undecided match is kept in");
    ada.wait_to_hear("duel.toml; Ada can /start");
    host.type_in("/quit");
    assert!(ada.succeed().stderr.contains("the lobby is closed"));
    assert_eq!(folder.files_in("home/autosaves").len(), 1);
}
