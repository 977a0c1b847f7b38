//! Running the binary in a folder of its own, with a deadline.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// Turns a hang into a failure. No test that passes waits for it.
const HUNG_AFTER: Duration = Duration::from_secs(180);
const GLANCE: Duration = Duration::from_millis(5);

/// A small scenario in which ships are firing within a second. Its types replace the base pack's,
/// so that balancing the game moves no test.
pub(crate) const DUEL: &str = r#"name = "Duel"
seed = 3

[[faction]]
name = "red"
kind = "player"

[[faction]]
name = "blue"
kind = "player"

[[planet]]
name = "field"

[[planet.fleet]]
faction = "red"
ship = "dart"
count = 25
at = [-150, 0]

[[planet.fleet]]
faction = "blue"
ship = "cutter"
count = 9
at = [150, 40]

[[ship_type]]
name = "dart"
hull = 120
speed = 130
radius = 8
weapon = { range = 220, reload = 0.8, damage = 8, shot_speed = 600 }

[[ship_type]]
name = "cutter"
hull = 320
shield = 100
recharge = 4
speed = 90
radius = 12
weapon = { range = 340, reload = 1.2, damage = 16, shot_speed = 520 }
"#;

/// Four seats, and every kind of faction. Ships die within seconds, and two shapers first ask for
/// a planet on tick 100.
pub(crate) const BUSY: &str = include_str!("../../../../tests/scenarios/busy.toml");

/// A working folder that starts with only `duel.toml` and `busy.toml` in it.
pub(crate) struct Folder(TempDir);

/// A running `phalanx`. It is killed when dropped.
pub(crate) struct Process {
    child: Child,
    line: String,
    deadline: Instant,
    /// Output goes to files, which unlike pipes never fill and block it.
    logs: TempDir,
}

/// What a `phalanx` left when it ended.
#[derive(Debug)]
pub(crate) struct Output {
    line: String,
    status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Folder {
    pub(crate) fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("duel.toml", DUEL);
        folder.write("busy.toml", BUSY);
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Writes a file, and any folders that it is in.
    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// The names of the files in a subfolder, from this folder.
    pub(crate) fn files_in(&self, name: &str) -> Vec<String> {
        let entries = self.path(name).read_dir().unwrap();
        entries.map(|entry| format!("{name}/{}", entry.unwrap().file_name().display())).collect()
    }

    /// Starts `phalanx` with the words of `line`.
    pub(crate) fn start(&self, line: &str) -> Process {
        self.start_by(&[], line)
    }

    /// The same, by way of a command that turns into it.
    pub(crate) fn start_by(&self, wrapper: &[&str], line: &str) -> Process {
        let words = [wrapper, &[env!("CARGO_BIN_EXE_phalanx")]].concat();
        let logs = tempfile::tempdir().unwrap();
        let log = |name| File::create(logs.path().join(name)).unwrap();
        let child = Command::new(words[0])
            .args(&words[1..])
            .args(line.split_whitespace())
            .current_dir(self.0.path())
            .env("PHALANX_HOME", self.path("home"))
            .env("PHALANX_HEADLESS", "1")
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("PHALANX_PASSWORD")
            .stdin(Stdio::piped())
            .stdout(log("stdout"))
            .stderr(log("stderr"))
            .spawn()
            .unwrap();
        Process { child, line: line.into(), deadline: Instant::now() + HUNG_AFTER, logs }
    }

    /// Starts a client of `host`.
    pub(crate) fn join(&self, host: &mut Process, options: &str) -> Process {
        self.start(&format!("join {} {options}", host.address()))
    }

    pub(crate) fn run(&self, line: &str) -> Output {
        self.start(line).finish()
    }

    /// Runs a command that must succeed, with `--json`.
    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).assert_status(0).json()
    }
}

impl Process {
    /// Waits until a host says where it listens.
    pub(crate) fn address(&mut self) -> String {
        self.wait_to_read("listening on ", |all| rest_of_line(all, "listening on "))
    }

    /// Waits until its standard error has `text`, and returns all of that so far.
    pub(crate) fn wait_to_hear(&mut self, text: &str) -> String {
        self.wait_to_read(text, |all| all.contains(text).then_some(all))
    }

    /// Waits until `find` returns a part of its standard error.
    fn wait_to_read(&mut self, text: &str, find: impl Fn(&str) -> Option<&str>) -> String {
        self.wait_for(|process| {
            let has_ended = process.child.try_wait().unwrap().is_some();
            let all = process.log("stderr");
            assert!(find(&all).is_some() || !has_ended, "it never said {text:?}:\n{all}");
            find(&all).map(String::from)
        })
    }

    /// Types lines at its console.
    pub(crate) fn type_in(&mut self, lines: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{lines}").unwrap();
    }

    /// Waits until its console says that it has run this step.
    pub(crate) fn wait_for_step(&mut self, step: u64) {
        let mut asked = 0;
        self.wait_for(|process| {
            let all = process.log("stderr");
            if all.matches("\nat step ").count() >= asked && all.contains("from step") {
                asked = all.matches("\nat step ").count() + 1;
                process.type_in("/net");
            }
            let last = all.rsplit_once("\nat step ")?.1.split_once(',')?.0.parse::<u64>().ok()?;
            (last >= step).then_some(())
        });
    }

    /// Sends it SIGTERM.
    #[cfg(unix)]
    pub(crate) fn terminate(&self) {
        self.signal(rustix::process::Signal::TERM);
    }

    #[cfg(unix)]
    pub(crate) fn signal(&self, signal: rustix::process::Signal) {
        use rustix::process::{Pid, kill_process};
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub(crate) fn finish(mut self) -> Output {
        let status = self.wait_for(|process| process.child.try_wait().unwrap()).code();
        let (stdout, stderr) = (self.log("stdout"), self.log("stderr"));
        Output { line: self.line.clone(), status, stdout, stderr }
    }

    /// Waits for it to end, which it must do with status 0.
    #[track_caller]
    pub(crate) fn succeed(self) -> Output {
        self.finish().assert_status(0)
    }

    pub(crate) fn wait_for<T>(&mut self, mut look: impl FnMut(&mut Self) -> Option<T>) -> T {
        loop {
            if let Some(found) = look(self) {
                return found;
            }
            let is_in_time = Instant::now() < self.deadline;
            assert!(is_in_time, "`{}` hangs:\n{}", self.line, self.log("stderr"));
            std::thread::sleep(GLANCE);
        }
    }

    pub(crate) fn log(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.logs.path().join(name)).unwrap()).into_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // One that has ended leaves nothing to do.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Output {
    /// Also checks that no thread panicked, which need not show in the status.
    #[track_caller]
    pub(crate) fn assert_status(self, status: i32) -> Self {
        let Self { line, stderr, .. } = &self;
        assert_eq!(self.status, Some(status), "`{line}`:\n{stderr}");
        assert!(!stderr.contains("panicked"), "`{line}`:\n{stderr}");
        self
    }

    /// Checks that it failed with this status, and that its error has each of `parts`.
    #[track_caller]
    pub(crate) fn assert_error(self, status: i32, parts: &[&str]) -> Self {
        let Self { line, stderr, .. } = &self;
        let error = stderr.split_once("error: ").map_or("", |(_, error)| error);
        for part in parts {
            assert!(error.contains(part), "`{line}` does not say {part:?}:\n{stderr}");
        }
        self.assert_status(status)
    }

    /// The last line of standard output.
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        let last = self.stdout.lines().last().unwrap_or_default();
        serde_json::from_str(last).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// What follows the first `start` in `text`, if its line is complete.
pub(crate) fn rest_of_line<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once('\n')?.0)
}

/// The fields that `run`, `host`, `join` and `replay verify` all give, checked for their types.
#[track_caller]
pub(crate) fn summary(json: &Value) -> Value {
    const COUNTS: [&str; 6] =
        ["step", "ships", "planets", "shots_fired", "ships_destroyed", "commands"];
    COUNTS.iter().for_each(|name| assert!(json[name].is_u64(), "{name} in {json}"));
    let checksum = json["checksum"].as_str();
    assert!(checksum.is_some_and(|hex| u64::from_str_radix(hex, 16).is_ok()), "{json}");
    assert!(json.get("winner").is_some_and(|it| it.is_null() || it.is_string()), "{json}");
    let names = COUNTS.into_iter().chain(["checksum", "winner"]);
    names.map(|name| (name, json[name].clone())).collect()
}
