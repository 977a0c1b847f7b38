//! The `orchard` program has the whole product, though it knows nothing of the space war.

#![allow(clippy::disallowed_types, clippy::disallowed_methods, reason = "this is no simulation")]

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStderr, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

struct Folder(TempDir);

struct Process(Child, Lines<BufReader<ChildStderr>>);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn start(&self, line: &str) -> Process {
        let mut child = Command::new(env!("CARGO_BIN_EXE_orchard"))
            .args(line.split(' '))
            .arg("--json")
            .current_dir(&self.0)
            .envs([("ORCHARD_HOME", "home"), ("ORCHARD_HEADLESS", "1"), ("TMPDIR", ".")])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        Process(child, lines)
    }

    #[track_caller]
    fn run(&self, line: &str, status: i32) -> Value {
        self.start(line).finish(status)
    }
}

impl Process {
    /// Returns what follows `text` on the next line of standard error that has it.
    #[track_caller]
    fn wait_for(&mut self, text: &str) -> String {
        let found = self.1.find_map(|line| Some(line.unwrap().split_once(text)?.1.to_owned()));
        found.unwrap_or_else(|| panic!("it ended without saying {text:?}"))
    }

    #[track_caller]
    fn finish(mut self, status: i32) -> Value {
        let lines = BufReader::new(self.0.stdout.take().unwrap()).lines();
        let last = lines.last().map(Result::unwrap).unwrap_or_default();
        let log = Vec::from_iter(self.1.by_ref().map(Result::unwrap)).join("\n");
        assert_eq!(self.0.wait().unwrap().code(), Some(status), "{log}");
        serde_json::from_str(&last).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.0.kill());
    }
}

#[test]
fn it_runs_saves_replays_and_times_a_match() {
    let folder = Folder::new();
    let ran = folder.run("run village --steps 400 --bot --record a.replay --save a.save", 0);
    assert!(ran["trees"].as_u64() > Some(4) && ran["baskets"][0].as_u64() > Some(0), "{ran}");
    assert_eq!(folder.run("replay verify a.replay", 0)["checksum"], ran["checksum"]);
    assert_eq!(folder.run("replay dump a.replay --step 400", 0)["checksum"], ran["checksum"]);
    folder.run("replay save a.replay --step 399 --save b.save", 0);
    assert_eq!(folder.run("diff a.save b.save", 1)["equal"], false);
    assert_eq!(folder.run("run a.save --steps 500", 0)["step"], 500);
    assert_eq!(folder.run("hunt a.replay", 0)["found"], false);
    assert_eq!(folder.run("report a.replay", 0)["step"], 400);
    assert!(folder.run("bench --steps 20", 0)["ns_per_tree"].is_number());
    folder.run("run vilage --steps 1", 2);
}

#[test]
fn a_desync_is_repaired_and_its_report_leads_to_the_field() {
    let folder = Folder::new();
    let mut host =
        folder.start("host neighbours --listen 127.0.0.1:0 --wait 1 --bot --steps 200 --speed 8");
    let address = host.wait_for("listening on ");
    let client = folder.run(&format!("join {address} --bot --corrupt basket@60"), 0);
    let host = host.finish(0);
    assert_eq!((&host["checksum"], &host["repairs"]), (&client["checksum"], &1.into()));
    let finding = folder.run(&format!("hunt {}", host["reports"][0].as_str().unwrap()), 1);
    assert_eq!(finding["step"], 60);
    assert!(finding["path"].as_str().unwrap().ends_with("basket"), "{finding}");
}

#[test]
fn the_players_elect_a_new_host_when_theirs_is_killed() {
    let folder = Folder::new();
    let mut host = folder
        .start("host village --listen 127.0.0.1:0 --wait 2 --dedicated --steps 500 --speed 8");
    let address = host.wait_for("listening on ");
    let join = |name| {
        folder
            .start(&format!("join {address} --listen 127.0.0.1:0 --bot --name {name} --steps 500"))
    };
    let mut clients = ["Ada", "Bob"].map(join);
    clients.iter_mut().for_each(|client| drop(client.wait_for("from step 0")));
    std::thread::sleep(std::time::Duration::from_secs(1));
    drop(host);
    let [ada, bob] = clients.map(|client| client.finish(0));
    assert_eq!((&ada["step"], &ada["migrations"]), (&500.into(), &1.into()));
    assert_eq!((&ada["checksum"], &ada["repairs"]), (&bob["checksum"], &0.into()));
}

#[test]
fn it_soaks() {
    let tally = Folder::new().run("soak --seeds 1..3", 0);
    assert_eq!(tally["matches"], 3);
    assert!(tally["min_trees"].as_u64() >= Some(2), "{tally}");
}
