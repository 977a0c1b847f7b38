//! `host`, `join` and `demo`: separate processes play one match over UDP.

use std::net::UdpSocket;

use serde_json::Value;

use crate::process::{Folder, summary};

#[test]
fn a_host_and_two_clients_end_on_one_checksum_and_so_do_their_recordings() {
    let folder = Folder::new();
    let options = |name| format!("--name {name} --record {name}.replay --bot --threads 1 --json");
    let mut host = folder.start(&format!(
        "host busy.toml --listen 127.0.0.1:0 --wait 2 --steps 1200 --speed 20 {}",
        options("host")
    ));
    let [ada, bob] = ["ada", "bob"].map(|name| folder.join(&mut host, &options(name)));

    let ends = [ada, bob, host].map(|peer| peer.succeed().json());
    let agreed = summary(&ends[2]);
    assert_eq!(agreed["step"], 1200);
    for name in ["shots_fired", "ships_destroyed", "commands"] {
        assert!(agreed[name].as_u64() > Some(0), "{name} in {agreed}");
    }
    for (name, end) in ["ada", "bob", "host"].into_iter().zip(&ends) {
        assert_eq!(summary(end), agreed, "{name}");
        assert_clean_network_figures(end);
        let verified = folder.json(&format!("replay verify {name}.replay"));
        assert_eq!(summary(&verified), agreed, "{name}");
    }
}

fn assert_clean_network_figures(end: &Value) {
    for name in ["desyncs", "repairs", "repair_bytes"] {
        assert_eq!(end[name], 0, "{name} in {end}");
    }
    assert!(end["bytes_in"].as_u64() > Some(0) && end["bytes_out"].as_u64() > Some(0), "{end}");
    let delay = &end["command_delay_ms"];
    assert!(end["stalled_ms"].is_u64() && delay["p50"].is_u64() && delay["p99"].is_u64(), "{end}");
}

#[test]
fn join_gives_up_on_an_address_that_never_answers_and_names_it() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    let join = Folder::new().run(&format!("join {address} --timeout 1"));
    join.assert_error(1, &[&address, "no host answered"]);
}

#[test]
fn the_demo_repairs_a_peer_and_ends_with_three_on_one_checksum() {
    let demo = Folder::new().run("demo --steps 40 --json").assert_status(0);
    let json = demo.json();
    assert_eq!([&summary(&json)["step"], &json["desyncs"], &json["repairs"]], [40, 1, 1]);
    let agreed = format!("step 40, checksum {}", json["checksum"].as_str().unwrap());
    assert!(demo.stdout.contains("$ phalanx hunt") && demo.stdout.contains("hull"), "{demo:?}");
    assert_eq!(demo.stdout.matches(&agreed).count(), 3, "{}", demo.stdout);
}

#[test]
fn with_no_display_the_window_says_so_and_solo_play_needs_none() {
    let folder = Folder::new();
    let played = folder.run("play duel.toml --steps 5 --json --record a.replay").assert_status(0);
    assert_eq!((&played.json()["step"], &played.json()["seat"]), (&5.into(), &"red".into()));
    if cfg!(target_os = "linux") {
        let said = folder.run("replay watch a.replay").assert_status(1).stderr;
        assert!(said.contains("DISPLAY") || !cfg!(feature = "window"), "{said}");
    }
}
