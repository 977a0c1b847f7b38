//! `phalanx soak`.

use serde_json::json;

use crate::process::Folder;

#[test]
fn a_few_seeds_of_the_space_war_pass_and_are_reported() {
    let folder = Folder::new();
    let tally = folder.json("soak --seeds 1..4 --threads 2 --junit soak.xml");
    assert_eq!((&tally["matches"], &tally["failures"]), (&json!(4), &json!([])));
    for (field, least) in
        [("min_peers", 3), ("min_ships", 500), ("min_steps", 1200), ("repairs", 1)]
    {
        assert!(tally[field].as_u64().unwrap() >= least, "{tally}");
    }
    let alone = folder.json("soak --seeds 3");
    assert!(alone["trials"]["3"]["checksum"].is_string(), "{alone}");
    assert_eq!(alone["trials"], json!({ "3": tally["trials"]["3"] }));
    let report = || folder.text("soak.xml");
    assert!(
        report().contains(r#"tests="4" skipped="0" failures="0""#) && report().contains("seed 4")
    );

    // One seed says what it picked, and a report may replace a report.
    let one = folder.run("soak --seeds 2 --junit soak.xml").assert_status(0);
    assert!(one.stdout.contains("seed 2 passed\n  it picked "), "{one:?}");
    assert!(report().contains(r#"tests="1""#));
}

#[test]
fn it_plays_a_scenario_with_a_mod() {
    let folder = Folder::new();
    folder.run("mod new m").assert_status(0);
    let output = folder.run("soak --seeds 1 --scenario duel.toml --mod m").assert_status(0);
    assert!(output.stdout.contains("it picked Duel with seed"), "{output:?}");
    folder.run("soak --seeds 1 --mod missing").assert_error(2, &["missing"]);
    folder.json("run duel.toml --steps 1 --save a.save");
    folder.run("soak --seeds 1 --scenario a.save").assert_error(2, &["not a save"]);
}

#[test]
fn bad_seeds_and_paths_are_refused_before_any_match() {
    let folder = Folder::new();
    folder.run("soak --seeds 5..1").assert_error(2, &["past the last"]);
    for seeds in ["..", "1..", "x", "1..2..3", "0..18446744073709551616"] {
        folder.run(&format!("soak --seeds {seeds}")).assert_error(2, &["write A..B"]);
    }
    folder.write("notes.txt", "keep me");
    for path in ["notes.txt", ".", "nowhere/soak.xml"] {
        let line = format!("soak --seeds 0..18446744073709551615 --junit {path}");
        folder.run(&line).assert_error(2, &[path]);
    }
    assert_eq!(folder.read("notes.txt"), b"keep me");
}
