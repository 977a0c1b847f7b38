//! From the reports of a real match between processes, a hunt names the writer and the kind of each
//! bug, and never gives a false verdict.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const BUGGY: &str = env!("CARGO_BIN_EXE_bugs");
const FIXED: &str = env!("CARGO_BIN_EXE_bugs-fixed");

struct Folder(TempDir);

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(line.split_whitespace()).current_dir(&self.0).stdin(Stdio::null());
        command.envs([("BUGS_HOME", "home"), ("BUGS_HEADLESS", "1"), ("LANG", "C")]);
        command
    }

    #[track_caller]
    fn text(&self, program: &str, line: &str, status: i32) -> String {
        let output = self.command(program, line).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, program: &str, line: &str, status: i32) -> Value {
        let text = self.text(program, &format!("{line} --json"), status);
        serde_json::from_str(text.lines().last().unwrap()).unwrap()
    }

    /// Plays until the host and a late joiner have each written a report to `reports`. `join` turns
    /// the joiner's usual command line into its command.
    fn play(&self, scenario: &str, join: impl Fn(&str) -> Command) {
        let common = "--reports reports --no-repair";
        let line = format!("host {scenario} --listen 127.0.0.1:0 --speed 3 --threads 1 {common}");
        let mut host = Process(self.command(BUGGY, &line).stderr(Stdio::piped()).spawn().unwrap());
        let mut log = BufReader::new(host.0.stderr.take().unwrap()).lines().map(Result::unwrap);
        let address = log.find_map(|line| Some(line.split_once("listening on ")?.1.to_owned()));
        let address = address.unwrap();
        // A peer that streams runs no simulation, and shows when the host has played a little.
        self.text(BUGGY, &format!("join {address} --stream --steps 10 --name watcher"), 0);
        let mut client = join(&format!("join {address} {common}"));
        let mut client = Process(client.stderr(Stdio::null()).spawn().unwrap());
        while self.reports().len() < 2 {
            assert!(
                [&mut host, &mut client].iter_mut().all(|it| it.0.try_wait().unwrap().is_none())
            );
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    }

    fn play_with(&self, scenario: &str, flags: &str) {
        self.play(scenario, |line| self.command(BUGGY, &format!("{line} {flags}")));
    }

    fn reports(&self) -> Vec<String> {
        let files = std::fs::read_dir(self.0.path().join("reports")).into_iter().flatten();
        let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
        names.filter(|it| it.ends_with(".report") && !it.starts_with('.')).collect()
    }

    /// Hunts the reports, which must be one group with this writer and one of these kinds.
    #[track_caller]
    fn assert_diagnosed(&self, writer: &str, kinds: &[&str]) {
        let hunt = self.json(BUGGY, "hunt reports", 1);
        let [group] = &hunt["groups"].as_array().unwrap()[..] else { panic!("{hunt:#}") };
        assert_eq!(
            group["signature"],
            format!("world.accounts[\"{writer}\"], written by {writer}")
        );
        assert!(kinds.iter().any(|kind| group["depends_on"] == *kind), "{hunt:#}");
        for finding in findings(&hunt) {
            // A late joiner's own report is too short to show hidden state.
            let is_honest = match finding["verdict"].as_str().unwrap() {
                "reproduces" => finding["depends_on"] == group["depends_on"] || kinds.len() > 1,
                verdict => verdict == "does_not_reproduce",
            };
            assert!(is_honest && finding["writers"][0] == writer, "{finding:#}");
            assert_eq!(finding["departs"], json!([]), "no peer is to blame: {finding:#}");
        }
    }
}

fn findings(hunt: &Value) -> impl Iterator<Item = &Value> {
    hunt["files"].as_array().unwrap().iter().flat_map(|it| it["findings"].as_array().unwrap())
}

macro_rules! diagnoses {
    ($($name:ident: $bug:literal, $flags:literal => $kinds:expr;)*) => {$(
        #[test]
        fn $name() {
            let folder = Folder::new();
            folder.play_with($bug, $flags);
            folder.assert_diagnosed($bug, &$kinds);
        }
    )*};
}

diagnoses! {
    a_tie_broken_by_hash_order: "hash-order", "--threads 1" => ["chance"];
    a_static_that_is_cold_on_a_late_joiner: "static-cache", "--threads 1" => ["static"];
    a_thread_local_cache: "thread-cache", "--threads 1" => ["thread_local"];
    scratch_that_is_not_cleared: "scratch", "--threads 1" => ["unsaved_state"];
    the_process_id: "process-id", "--threads 1" => ["process"];
    an_address: "address", "--threads 1" => ["process", "chance"];
    leftovers_in_a_counter: "leftovers", "--threads 1" => ["earlier_runs"];
    a_scalar_kernel_that_differs: "kernels", "--threads 1 --kernels plain" => ["kernels"];
    chunks_by_thread_count: "chunks", "--threads 3" => ["thread_count"];
    ties_after_a_race: "unstable-sort", "--threads 1 --shuffle" => ["task_order"];
    a_rule_that_only_the_host_has: "host-rule", "--threads 1" => ["hosting"];
    a_side_effect_of_admit: "admit-count", "--threads 1" => ["hosting"];
}

#[test]
fn the_locale() {
    let folder = Folder::new();
    folder.play("locale", |line| {
        let mut command = folder.command(BUGGY, line);
        command.env("LANG", "tr_TR");
        command
    });
    folder.assert_diagnosed("locale", &["environment"]);
}

#[test]
#[ignore = "it needs faketime, which .ci/run installs"]
fn a_date_and_a_time_limit() {
    for bug in ["weekday", "time-limit"] {
        let folder = Folder::new();
        folder.text(BUGGY, &format!("run {bug} --steps 3 --record a.replay"), 0);
        let hunt = folder.json(BUGGY, "hunt a.replay", 1);
        assert_eq!(json!([hunt["cause"], hunt["depends_on"]]), json!([bug, "clock"]));
    }
}

#[test]
fn background_work_that_is_used_when_it_is_ready() {
    // At this speed the host has the result in time, and a re-simulation does not.
    let folder = Folder::new();
    let line = "host background --listen 127.0.0.1:0 --speed 0.1 --steps 6 --record a.replay";
    folder.text(BUGGY, line, 0);
    let hunt = folder.json(BUGGY, "hunt a.replay", 1);
    assert_eq!(json!([hunt["cause"], hunt["depends_on"]]), json!(["background", "timing"]));
}

#[test]
fn a_rare_branch_on_the_clock_fails_a_rerun_until_it_is_fixed() {
    let folder = Folder::new();
    folder.play_with("clock", "--threads 1");
    folder.assert_diagnosed("clock", &["chance"]);
    let report = format!("reports/{}", folder.reports()[0]);
    folder.text(BUGGY, &format!("hunt {report} --rerun"), 1);
    let passed = folder.text(FIXED, &format!("hunt {report} --rerun"), 0);
    assert!(passed.contains("95% confidence"), "{passed}");
}

#[test]
fn a_peer_on_another_build_is_named_as_such() {
    let folder = Folder::new();
    folder.play("locale", |line| folder.command(FIXED, &format!("{line} --threads 1")));
    let text = folder.text(BUGGY, "hunt reports", 1);
    for part in [
        "different builds, and this one gets the result of the host",
        "perhaps locale",
        "peers vary  in their build and first step\n",
    ] {
        assert_eq!(text.matches(part).count(), 2, "{part} in {text}");
    }
}

#[test]
fn one_noisy_bug_does_not_hide_another() {
    // The first two fire on the same steps. Of the others, one fires long before the other.
    for scenario in ["process-id+kernels", "address+hash-order"] {
        let folder = Folder::new();
        folder.text(BUGGY, &format!("run {scenario} --steps 30 --record a.replay"), 0);
        let hunt = folder.json(BUGGY, "hunt a.replay --junit hunt.xml", 1);
        let writers = Vec::from_iter(findings(&hunt).map(|it| it["cause"].as_str().unwrap()));
        assert_eq!(writers.join("+"), scenario, "{hunt:#}");
        let junit = std::fs::read_to_string(folder.0.path().join("hunt.xml")).unwrap();
        assert_eq!(junit.matches("<failure").count(), 1, "{junit}");
    }
}

#[test]
fn a_cold_start_exposes_a_static_in_one_recording() {
    let folder = Folder::new();
    folder.text(BUGGY, "run static-cache --steps 150 --record a.replay", 0);
    let hunt = folder.json(BUGGY, "hunt a.replay", 1);
    assert_eq!(json!([hunt["cause"], hunt["depends_on"]]), json!(["static-cache", "static"]));
    folder.text(FIXED, "run static-cache --steps 150 --record b.replay", 0);
    folder.text(FIXED, "hunt b.replay", 0);
}

#[test]
fn a_soak_finds_each_bug_and_keeps_a_replay_in_which_a_hunt_names_it() {
    // Peers that share a process agree on the first two. Only a peer's machine shows the others.
    for (bug, seed) in [("process-id", 3), ("static-cache", 3), ("chunks", 1), ("kernels", 26)] {
        let folder = Folder::new();
        let soak = folder.json(BUGGY, &format!("soak --seeds {seed}..{seed} --scenario {bug}"), 1);
        let replay = soak["trials"][seed.to_string()]["replay"].as_str().unwrap();
        assert_eq!(folder.json(BUGGY, &format!("hunt {replay}"), 1)["cause"], bug);
    }
}
