//! `replay info`, `verify` and `dump`.

use phalanx_engine::files::Replay;
use serde_json::{Value, json};

use crate::process::{Folder, summary};

/// A folder with `duel.replay`, which is long enough for a second keyframe, and how that ended.
fn recorded() -> (Folder, Value) {
    let folder = Folder::new();
    let end = summary(&folder.json("run duel.toml --bot --steps 320 --record duel.replay"));
    (folder, end)
}

#[test]
fn info_and_verify_agree_with_the_match() {
    let (folder, end) = recorded();
    let verified = folder.json("replay verify duel.replay");
    assert_eq!(summary(&verified), end);
    assert_eq!((&verified["verified"], &verified["truncated"]), (&json!(true), &json!(false)));

    let info = folder.json("replay info duel.replay");
    assert_eq!(
        json!([info["scenario"], info["seed"], info["factions"], info["last_step"]]),
        json!(["Duel", 3, ["red", "blue"], 320])
    );
    assert_eq!(info["checksum"], end["checksum"]);
    let text = folder.run("replay info duel.replay").assert_status(0).stdout;
    let checksum = end["checksum"].as_str().unwrap();
    assert!(text.contains("0 to 320") && text.contains(checksum), "{text}");
}

#[test]
fn dump_gives_ships_by_name_and_in_world_units() {
    let (folder, _) = recorded();
    let dump = folder.run("replay dump duel.replay --step 0").assert_status(0).json();
    let ships = dump["ships"].as_array().unwrap();
    assert_eq!(ships.len(), 34);
    assert!(ships.windows(2).all(|pair| pair[0]["key"].as_u64() < pair[1]["key"].as_u64()));
    // The middle of a square of 25 is where the scenario puts the fleet.
    let middle = &ships[12];
    assert_eq!(
        json!(["planet", "faction", "type", "x", "y", "hull"].map(|name| &middle[name])),
        json!(["field", "red", "dart", -150.0, 0.0, 120.0])
    );
    assert_eq!(dump["state"]["seed"], 3);
}

#[test]
fn dump_seeks_to_any_step_that_was_recorded_and_no_other() {
    let (folder, _) = recorded();
    for step in [17, 310] {
        let dump = folder.json(&format!("replay dump duel.replay --step {step}"));
        let run = folder.json(&format!("run duel.toml --bot --steps {step}"));
        assert_eq!((&dump["step"], &dump["checksum"]), (&json!(step), &run["checksum"]));
        assert_eq!(run["ships"], dump["ships"].as_array().unwrap().len());
    }
    folder
        .run("replay dump duel.replay --step 321")
        .assert_error(2, &["duel.replay", "321", "320"]);
}

#[test]
fn a_replay_cut_short_plays_up_to_the_cut_and_says_so() {
    let (folder, _) = recorded();
    let whole = folder.read("duel.replay");
    folder.write("cut.replay", &whole[..whole.len() * 2 / 3]);
    let output = folder.run("replay verify cut.replay --json").assert_status(0);
    assert!(output.stderr.contains("cut short"), "{}", output.stderr);
    let cut = output.json();
    assert_eq!(cut["truncated"], true);
    let step = cut["step"].as_u64().unwrap();
    assert!((1..320).contains(&step), "{cut}");
    let run = folder.json(&format!("run duel.toml --bot --steps {step}"));
    assert_eq!(summary(&cut), summary(&run));
}

#[test]
fn a_recording_of_a_corrupted_match_fails_on_that_step() {
    let folder = Folder::new();
    folder.json("run duel.toml --steps 40 --corrupt ship@25 --record bad.replay");
    let verify = folder.run("replay verify bad.replay --json");
    let json = verify.assert_error(1, &["bad.replay", "step 25"]).json();
    assert_eq!((&json["verified"], &json["diverged_at"]), (&json!(false), &json!(25)));
}

#[test]
fn a_replay_of_older_rules_opens_but_neither_verify_nor_hunt_calls_it_sound() {
    let folder = Folder::new();
    folder.write("old.replay", include_bytes!("../../../../tests/fixtures/format-1/match.replay"));
    // Only the end is kept, since a hunt runs each step many times.
    let old = Replay::open(phalanx_mods::game(), &folder.path("old.replay"));
    old.unwrap().copy_from(1200, &[], &folder.path("end.replay")).unwrap();

    let verify = folder.run("replay verify end.replay --json");
    let json = verify.assert_error(1, &["end.replay", "rules version 1"]).json();
    assert_eq!(
        json!([json["verified"], json["older_rules"], json["step"]]),
        json!([false, true, 1250])
    );
    let json =
        folder.run("hunt end.replay --json").assert_error(1, &["older rules", "--rerun"]).json();
    assert_eq!(json!([json["found"], json["files"][0]["older_rules"]]), json!([false, true]));
    assert_eq!(folder.json("hunt end.replay --rerun")["found"], false);
    assert_eq!(folder.json("replay dump old.replay --step 1250")["step"], 1250);
}
