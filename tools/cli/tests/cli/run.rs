//! `run` and `bench`: the same input gives the same result, in any process.

use crate::process::{DUEL, Folder, summary};

#[test]
fn run_reports_the_match_as_json() {
    let json = Folder::new().json("run duel.toml --steps 100");
    let count = |name: &str| summary(&json)[name].as_u64().unwrap();
    assert_eq!((count("step"), count("planets")), (100, 1));
    assert_eq!(count("ships") + count("ships_destroyed"), 34);
    assert!(count("ships_destroyed") > 0 && count("shots_fired") > count("ships_destroyed"));
    assert!(json["winner"].is_null());
    assert!(json["step_ms"]["mean"].is_f64() && json["step_ms"]["p99"].is_f64(), "{json}");
}

#[test]
fn text_gives_the_same_checksum_as_json() {
    let folder = Folder::new();
    let json = folder.json("run duel.toml --steps 20");
    let text = folder.run("run duel.toml --steps 20").assert_status(0).stdout;
    let expected = format!("step 20, checksum {}\n", json["checksum"].as_str().unwrap());
    assert!(text.starts_with(&expected), "{text}");
}

#[test]
fn processes_threads_and_shuffles_give_one_checksum() {
    let folder = Folder::new();
    let run = |options| summary(&folder.json(&format!("run skirmish --bot --steps 250 {options}")));
    let reference = run("--threads 1");
    for options in
        ["--threads 1", "--threads 2", "--threads 3 --shuffle", "--threads 16 --shuffle=9"]
    {
        assert_eq!(run(options), reference, "{options}");
    }
    assert_ne!(run("--threads 1 --seed 2")["checksum"], reference["checksum"]);
}

#[test]
fn a_save_goes_on_to_the_same_step_and_checksum() {
    let folder = Folder::new();
    let unbroken = summary(&folder.json("run busy.toml --bot --steps 250"));
    // The shapers' first requests are waiting on step 100.
    folder.json("run busy.toml --bot --steps 100 --save match.save");
    folder.json("run match.save --bot --steps 203 --save match.save");
    assert_eq!(summary(&folder.json("run match.save --bot --steps 250")), unbroken);
    folder.run("run match.save --steps 150").assert_error(2, &["step 203", "--steps 150"]);
}

#[test]
fn a_save_that_is_named_like_a_built_in_scenario_is_not_passed_over_in_silence() {
    let folder = Folder::new();
    let saved = summary(&folder.json("run duel.toml --steps 5 --save skirmish"));
    let built_in = folder.run("run skirmish --steps 5 --json").assert_status(0);
    assert!(built_in.stderr.contains("./skirmish"), "{}", built_in.stderr);
    assert_ne!(summary(&built_in.json()), saved);
    assert_eq!(summary(&folder.json("run ./skirmish --steps 5")), saved);
}

#[test]
fn a_bom_and_crlf_line_ends_change_nothing() {
    let folder = Folder::new();
    folder.write("windows.toml", format!("\u{feff}{}", DUEL.replace('\n', "\r\n")));
    let run = |file| summary(&folder.json(&format!("run {file} --steps 30")));
    assert_eq!(run("windows.toml"), run("duel.toml"));
}

#[test]
fn bench_times_each_phase_of_the_match_that_run_plays() {
    let folder = Folder::new();
    let bench = folder.json("bench duel.toml --steps 30 --threads 2");
    assert_eq!(summary(&bench), summary(&folder.json("run duel.toml --steps 30")));
    assert_eq!(bench["threads"], 2);
    let table = folder.run("bench --steps 2").assert_status(0).stdout;
    for phase in ["commands", "travel", "checksum", "publish"] {
        assert!(bench["phase_ms"][phase].is_f64(), "{phase} in {bench}");
        assert!(table.lines().any(|line| line.starts_with(phase)), "{phase} in {table}");
    }
}

#[test]
fn a_trace_has_each_step_and_replaces_no_game_file() {
    let folder = Folder::new();
    let bench = folder.json("bench duel.toml --steps 3 --threads 2 --trace t.json");
    let events: Vec<serde_json::Value> = serde_json::from_slice(&folder.read("t.json")).unwrap();
    let hashed = events.iter().filter(|it| it["name"] == "checksum" && it["ph"] == "X");
    assert_eq!(Vec::from_iter(hashed.map(|it| it["args"]["step"].as_u64().unwrap())), [1, 2, 3]);
    assert!(bench["serial_share"].is_f64() && bench["bytes_per_ship"].as_f64() > Some(41.0));
    folder.json("bench duel.toml --steps 1 --trace t.json");
    folder.write("notes", "[{}]");
    for other in ["duel.toml", "notes"] {
        folder
            .run(&format!("bench duel.toml --trace {other}"))
            .assert_error(2, &["exists and is not a trace"]);
    }
}

#[test]
fn every_hard_case_runs() {
    let folder = Folder::new();
    let cliffs = folder.json("bench duel.toml --cliffs --steps 1");
    assert_eq!(cliffs["cases"].as_array().unwrap().len(), 11);
    let exodus = folder.json("bench exodus --steps 1");
    assert!(exodus["ships"] == 100_000 && exodus["commands"] == 1, "{exodus}");
    folder.run("bench exodus --seed 2").assert_error(2, &["takes no --seed"]);
}

#[test]
fn bench_seats_bots_skips_ahead_and_finds_the_critical_path() {
    let folder = Folder::new();
    let idle = folder.json("bench skirmish --from 20 --steps 40 --threads 1");
    let played = folder.json("bench skirmish --bots --from 20 --steps 40 --threads 2");
    assert!(played["commands"].as_u64() > idle["commands"].as_u64() && played["step"] == 40);
    assert!(idle["critical_path_ms"].as_f64() < idle["step_ms"]["mean"].as_f64(), "{idle}");
    assert!(idle["critical_path_ms"].is_f64() && played["critical_path_ms"].is_null());
    folder.run("bench clash --from 9 --steps 9").assert_error(2, &["--steps more than 9"]);
}

#[test]
fn every_set_of_kernels_gives_the_same_match() {
    let folder = Folder::new();
    for game in ["busy.toml --bot --steps 200", "clash --steps 50"] {
        let run = |kernels| summary(&folder.json(&format!("run {game} --kernels {kernels}")));
        let plain = run("plain");
        assert!(plain["shots_fired"].as_u64() > Some(0));
        assert!(["baseline", "avx2", "widest"].into_iter().all(|it| run(it) == plain), "{game}");
    }
}

#[test]
fn the_bot_plays_in_the_style_that_is_named() {
    let folder = Folder::new();
    let run = |style| folder.json(&format!("run skirmish --bot --steps 3000 {style}"));
    let [default, selective, conquer, rush] =
        ["", "--bot-style selective", "--bot-style conquer", "--bot-style rush"].map(run);
    assert_eq!(default["checksum"], selective["checksum"]);
    assert_ne!(conquer["checksum"], rush["checksum"]);
    assert_eq!(default["factions"][0]["seat"], 0);
    for (options, says) in
        [("--bot --bot-style shy", "selective, conquer, rush"), ("--bot-style rush", "--bot\n")]
    {
        let refused = folder.run(&format!("run skirmish --steps 1 {options}")).assert_status(2);
        assert!(refused.stderr.contains(says), "{}", refused.stderr);
    }
}
