//! What the tools show of a match that is still being played on this machine.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::process::{Folder, Process};

const OPTIONS: &str = "--threads 1 --console --json";
const LIVE: &str = "still being played";

/// A folder with `apart.toml`, in which neither seat sees the other's planet.
fn apart(teams: [&str; 2]) -> Folder {
    let (folder, [red, blue]) = (Folder::new(), teams);
    let scenario = format!(
        r#"name = "Apart"
        faction = [
          {{ name = "red", kind = "player", team = "{red}" }},
          {{ name = "blue", kind = "player", team = "{blue}" }},
        ]
        ship_type = [{{ name = "crate", hull = 100, speed = 10, radius = 8 }}]
        planet = [
          {{ name = "west", fleet = [{{ faction = "red", ship = "crate", count = 3, at = [0, 0] }}] }},
          {{ name = "east", fleet = [{{ faction = "blue", ship = "crate", count = 5, at = [0, 0] }}] }},
        ]"#
    );
    folder.write("apart.toml", scenario);
    folder
}

/// A host in red's seat and a guest in blue's, who has saved the match as `guest.save`.
fn start(hosts: &Folder, guests: &Folder, guest_options: &str) -> [Process; 2] {
    let mut host = hosts.start(&format!(
        "host apart.toml --listen 127.0.0.1:0 --wait 1 --speed 4 --record host.replay {OPTIONS}"
    ));
    let address = host.address();
    let mut guest =
        guests.start(&format!("join {address} --record guest.replay {guest_options} {OPTIONS}"));
    guest.wait_for_step(25);
    guest.type_in("/save guest.save");
    guest.wait_to_hear("is saved in");
    [host, guest]
}

fn dump(folder: &Folder, file: &str) -> Value {
    folder.json(&format!("replay dump {file} --step 15"))
}

fn planets_shown(dump: &Value) -> Vec<&str> {
    let ships = dump["ships"].as_array().unwrap().iter();
    BTreeSet::from_iter(ships.map(|ship| ship["planet"].as_str().unwrap())).into_iter().collect()
}

/// How many ships each planet has among the dump's stored fields.
fn ships_stored(dump: &Value) -> Vec<usize> {
    let planets = dump["state"]["world"]["planets"].as_object().unwrap().values();
    planets.map(|planet| planet["ships"]["key"].as_array().unwrap().len()).collect()
}

#[test]
fn the_tools_keep_to_the_players_fog_until_the_processes_die() {
    let (hosts, guests) = (apart(["a", "b"]), apart(["a", "b"]));
    let mut peers = start(&hosts, &guests, "--corrupt ship@20 --reports reports");
    peers[1].wait_to_hear("agrees with the host again");
    guests.write("copy.replay", guests.read("guest.replay"));
    let bundle = guests.json("report")["report"].as_str().unwrap().to_owned();

    let seen = dump(&hosts, "host.replay");
    assert_eq!((planets_shown(&seen), &seen["fogged"]), (vec!["west"], &json!(true)));
    assert_eq!(ships_stored(&seen), [3, 0]);
    for file in ["guest.replay", "copy.replay", &bundle] {
        assert_eq!(planets_shown(&dump(&guests, file)), ["east"], "{file}");
    }
    // Another data folder is no way round it, and cannot tell whose file this is.
    let elsewhere = Folder::new();
    elsewhere.write("copy.replay", guests.read("copy.replay"));
    assert!(planets_shown(&dump(&elsewhere, "copy.replay")).is_empty());

    let verified = guests.json("replay verify copy.replay");
    assert_eq!(json!([verified["verified"], verified["ships"]]), json!([true, 5]));
    assert_eq!(guests.json("replay info copy.replay")["commands"], Value::Null);
    for line in [
        "hunt reports",
        "hunt copy.replay",
        "replay save copy.replay --save out.save",
        "diff guest.save guest.save",
        "run guest.save --steps 5000",
        "bench guest.save",
        "play guest.save --steps 5000",
        "host guest.save --listen 127.0.0.1:0 --steps 5000",
    ] {
        assert!(guests.run(line).assert_error(1, &[LIVE]).stdout.is_empty(), "{line}");
    }
    // The same scenario and seed, without these people, is another match.
    guests.json("run apart.toml --steps 15 --record other.replay");
    assert_eq!(planets_shown(&dump(&guests, "other.replay")), ["east", "west"]);

    drop(peers);
    let all = dump(&hosts, "host.replay");
    assert_eq!((planets_shown(&all), &all["fogged"]), (vec!["east", "west"], &json!(false)));
    assert_eq!(ships_stored(&all), [3, 5]);
    guests.json("diff guest.save guest.save");
}

#[test]
fn allies_are_shown_everything() {
    let folder = apart(["a", "a"]);
    let _peers = start(&folder, &folder, "");
    assert_eq!(dump(&folder, "guest.replay")["fogged"], false);
    folder.json("diff guest.save guest.save");
}

#[test]
fn a_lost_host_can_be_restarted_at_once_while_its_opponent_waits_under_fog() {
    let (hosts, guests) = (apart(["a", "b"]), apart(["a", "b"]));
    let [mut host, mut guest] = start(&hosts, &guests, "");
    let address = host.address();
    drop(host);
    hosts.write("last.save", guests.read("guest.save"));
    let mut host = hosts.start(&format!("host last.save --listen {address} --wait 1 {OPTIONS}"));
    host.address();
    guest.wait_to_hear("the host is not answering");
    assert_eq!(planets_shown(&dump(&guests, "guest.replay")), ["east"]);
    host.wait_to_hear("joins as blue");
}
