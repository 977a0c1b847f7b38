//! Desyncs between real processes, and the files that they leave.

use serde_json::{Value, json};

use crate::process::{Folder, Output};

/// The host's output and the client's, from a match in which the client loses a ship.
fn corrupted_match(folder: &Folder, host_flags: &str, join_flags: &str) -> [Output; 2] {
    let mut host = folder.start(&format!(
        "host duel.toml --listen 127.0.0.1:0 --dedicated --steps 60 --speed 10 --json {host_flags}"
    ));
    let options = format!("--corrupt missing-ship@20 --json {join_flags}");
    let client = folder.join(&mut host, &options).finish();
    [host.finish(), client]
}

fn counts(json: &Value) -> [u64; 2] {
    ["desyncs", "repairs"].map(|field| json[field].as_u64().unwrap())
}

#[test]
fn a_fault_is_repaired_reported_on_both_ends_and_marked_in_the_recording() {
    let folder = Folder::new();
    let ends = corrupted_match(&folder, "--reports host", "--reports client --record c.replay");
    let [host, client] = ends.map(|end| {
        assert!(end.stderr.contains("desync: on step 20, player"), "{end:?}");
        end.assert_status(0).json()
    });
    assert_eq!([counts(&host), counts(&client)], [[1, 1]; 2]);
    assert_eq!(host["checksum"], client["checksum"]);
    assert_eq!(host["repair_bytes"], client["repair_bytes"]);
    assert_eq!((folder.files_in("host").len(), folder.files_in("client").len()), (1, 1));
    assert_eq!(folder.json("replay verify c.replay")["checksum"], host["checksum"]);

    let [a, b] = ["host", "client"].map(|end| folder.files_in(end).remove(0));
    let diff = folder.run(&format!("diff {a} {b} --json")).assert_status(1).json();
    assert_eq!((&diff["step"], &diff["differences"][0]["b"]), (&json!(20), &Value::Null));
    let text = folder.run(&format!("diff {b} {a}")).stdout;
    assert!(text.starts_with("the client player against the host"), "{text}");

    folder.json("report c.replay --reports bundle");
    let bundle = folder.files_in("bundle").remove(0);
    assert_eq!(folder.json(&format!("replay info {bundle}"))["repairs"], json!([20]));
    let hunt = folder.run("hunt host client bundle c.replay --json").assert_error(1, &["a fault"]);
    assert_eq!((&hunt.json()["step"], &hunt.json()["actual"]), (&json!(20), &Value::Null));
    folder.run(&format!("run duel.toml --steps 1 --record {bundle}")).assert_error(2, &["exists"]);
}

#[test]
fn the_hosts_report_says_what_every_peer_ran_on_and_whom_it_agreed_with() {
    let folder = Folder::new();
    let mut host = folder.start(
        "host duel.toml --listen 127.0.0.1:0 --dedicated --wait 2 --steps 60 --speed 4 --reports host",
    );
    let bo = folder.join(&mut host, "--name Bo --threads 3 --kernels plain");
    folder.join(&mut host, "--name Cy --corrupt missing-ship@20").finish().assert_status(0);
    drop([bo.finish(), host.finish()]);
    let hunt = folder.run("hunt host --json").assert_status(1).json();
    let [host, cy, bo] = &hunt["peers"].as_array().unwrap()[..] else { panic!("{hunt:#}") };
    assert!(host["checksum"] == bo["checksum"] && host["checksum"] != cy["checksum"]);
    let build = &bo["build"];
    assert_eq!(
        json!([bo["name"], build["threads"], build["first_step"]]),
        json!(["the client Bo", 3, 0])
    );
    assert_eq!(build["commit"], folder.json("version")["commit"]);
    assert_eq!(build["cpu"].is_string(), cfg!(any(target_arch = "x86", target_arch = "x86_64")));
    let text = folder.run("hunt host").assert_status(1).stdout;
    assert!(text.contains("Bo agreed with the host") && text.contains("plain kernels"), "{text}");
}

#[test]
fn fail_on_desync_fails_a_match_that_was_repaired() {
    let flag = "--fail-on-desync";
    for end in corrupted_match(&Folder::new(), flag, flag) {
        assert_eq!(counts(&end.assert_error(1, &[flag]).json()), [1, 1]);
    }
}

#[test]
fn no_repair_on_either_end_leaves_the_desync_standing_and_still_reports_it() {
    for (host_flags, join_flags) in [("--no-repair", ""), ("", "--no-repair")] {
        let folder = Folder::new();
        let ends = corrupted_match(&folder, host_flags, join_flags);
        let [host, client] = ends.map(|end| end.assert_error(1, &["unrepaired desync"]).json());
        assert_eq!([counts(&host), counts(&client)], [[1, 0]; 2]);
        assert_ne!(host["checksum"], client["checksum"]);
        assert_eq!(folder.files_in("home/reports").len(), 2);
    }
}

#[test]
fn a_live_match_records_by_default_and_report_bundles_the_last_one() {
    let folder = Folder::new();
    folder.run("report").assert_error(2, &["no match is recorded"]);
    for (steps, record) in [(10, ""), (20, "--record own.replay"), (30, "")] {
        let host =
            format!("host duel.toml --listen 127.0.0.1:0 --speed 50 --steps {steps} {record}");
        let played = folder.json(&host);
        folder.json(&format!("report --reports after-{steps}"));
        let bundle = folder.files_in(&format!("after-{steps}")).remove(0);
        assert_eq!(folder.json(&format!("replay verify {bundle}"))["checksum"], played["checksum"]);
        assert!(String::from_utf8_lossy(&folder.read(&bundle)).contains("has loaded the match"));
    }
    assert_eq!(folder.files_in("home/replays").len(), 2);
}

#[test]
fn a_match_that_never_starts_leaves_the_old_files_alone() {
    let (folder, files) = (Folder::new(), "--save a.save --record a.replay");
    folder.json(&format!("run duel.toml --steps 30 {files}"));
    let before = [folder.read("a.save"), folder.read("a.replay")];
    folder.json(&format!("host duel.toml --listen 127.0.0.1:0 --wait 1 --steps 0 {files}"));
    assert_eq!([folder.read("a.save"), folder.read("a.replay")], before);
}

#[test]
fn a_state_that_is_not_the_recorded_one_is_a_finding_and_its_cut_names_the_same_field() {
    let folder = Folder::new();
    folder.json("run duel.toml --steps 40 --corrupt planet-owner@25 --record bad.replay");
    for line in ["dump bad.replay --step 30", "save bad.replay --step 30 --save a.save"] {
        folder.run(&format!("replay {line}")).assert_error(1, &["step 25", "phalanx hunt"]);
    }
    for line in ["bad.replay --cut cut.replay", "cut.replay"] {
        let hunt = folder.run(&format!("hunt {line} --json")).assert_status(1).json();
        assert_eq!((&hunt["step"], &hunt["field"]), (&json!(25), &json!("owner")));
    }
}
