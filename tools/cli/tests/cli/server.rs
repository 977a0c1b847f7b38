//! A dedicated host as its operator meets it: its config file, log, metrics and console.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use crate::process::{DUEL, Folder, Process, rest_of_line};

const HOST: &str = "host duel.toml --dedicated --listen 127.0.0.1:0 --threads 1";

fn metrics_address(host: &mut Process) -> String {
    let said = host.wait_to_hear("listening on");
    rest_of_line(&said, "http://").unwrap().into()
}

fn ask(address: &str, request: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

fn get(address: &str, path: &str) -> String {
    ask(address, &format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n"))
}

fn figure(address: &str, name: &str) -> Option<f64> {
    let page = get(address, "/metrics");
    page.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
}

#[test]
fn a_config_file_gives_the_options_that_the_command_line_does_not() {
    let folder = Folder::new();
    folder.write("etc/own.toml", DUEL);
    let config = "game = 'own.toml'\r\ndedicated = true\r\nwait = 0\r\nlisten = '127.0.0.1:0'\r\n\
        no_migration = true\r\nstand-in = false\r\nspeed = 50.5\r\nbots = [1, 2]\r\nsteps = 20\r\n\
        save = 'last.save'\r\nlog = 'json'\r\n";
    let wide =
        Vec::from_iter(format!("\u{feff}{config}").encode_utf16().flat_map(u16::to_le_bytes));
    folder.write("etc/server.toml", wide);
    assert_eq!(folder.json("host --config etc/server.toml")["step"], 20);
    assert!(folder.path("etc/last.save").exists());

    let host =
        folder.run("host --config etc/server.toml --steps 7 --json -- clash").assert_status(0);
    assert_eq!([&host.json()["step"], &host.json()["ships"]], [7, 10_000]);
    let lines = Vec::from_iter(host.stderr.lines().map(|it| it.parse::<Value>().unwrap()));
    assert!(lines.iter().all(|it| it["time"].as_str().unwrap().ends_with('Z')));
    assert!(lines[0]["message"].as_str().unwrap().starts_with("listening on 127.0.0.1:"));

    let failed = folder.run("host missing --config etc/server.toml").assert_status(2);
    assert_eq!(failed.stderr.parse::<Value>().unwrap()["level"], "error");
}

#[test]
fn a_password_is_the_same_from_a_config_file_and_from_a_flag() {
    let (folder, [composed, decomposed]) = (Folder::new(), ["caf\u{e9}", "cafe\u{301}"]);
    let marked = format!("\u{200f}{decomposed}");
    folder.write("typed.toml", format!("password = '{marked}'"));
    folder.write("escaped.toml", r#"password = "cafe\u0301""#);
    for option in ["--config typed.toml", "--config escaped.toml", &format!("--password {marked}")]
    {
        let mut host = folder.start(&format!("{HOST} --wait 2 --steps 2 {option}"));
        let join = format!("join {} --threads 1 --password", host.address());
        folder.run(&format!("{join} cafe")).assert_error(1, &["the password is wrong"]);
        let guests =
            [composed, &marked].map(|password| folder.start(&format!("{join} {password}")));
        guests.into_iter().for_each(|guest| drop(guest.succeed()));
    }
}

#[test]
fn a_mistake_in_a_config_file_is_named_with_its_line() {
    let folder = Folder::new();
    for (line, says) in [
        ("dedicatd = true", &["server.toml:2:1", "Did you mean \"dedicated\"?"][..]),
        ("speed = 500", &["server.toml:2:9", "from 0.1 to 100"]),
        ("lobby = 'yes'", &["server.toml:2:9", "true or false"]),
        ("steps = [1, 2]", &["server.toml:2:9", "a number, or a text"]),
        ("transport = 'tcp'", &["server.toml:2:13", "quic, laminar"]),
        ("config = 'server.toml'", &["unknown key"]),
        ("password = open sesame", &["server.toml:2:"]),
        ("password = 1.10", &["server.toml:2:12", "a text in quotes"]),
        ("lobby = true\nwait = 2", &["server.toml", "--lobby", "--wait"]),
        ("stand_in = true\nstand-in = false", &["server.toml:3:1", "same key as \"stand_in\""]),
        ("relay-cert = 'a'\nrelay_cert = 'b'", &["server.toml:3:1", "same key"]),
        ("metrics = true", &["server.toml", "--dedicated"]),
    ] {
        folder.write("server.toml", format!("game = 'duel.toml'\n{line}"));
        folder.run("host --config server.toml --listen 127.0.0.1:0").assert_error(2, says);
    }
    folder.run("host --config none.toml").assert_error(2, &["none.toml", "no such file"]);
}

#[test]
fn metrics_follow_the_match_and_a_silent_caller_holds_nobody_up() {
    let folder = Folder::new();
    let mut host = folder.start(&format!("{HOST} --metrics 0"));
    let at = metrics_address(&mut host);
    let _silent = TcpStream::connect(&at).unwrap();
    assert!(at.starts_with("127.0.0.1:") && get(&at, "/health").ends_with("\r\n\r\nok\n"));
    assert_eq!(figure(&at, "phalanx_stage{stage=\"lobby\"}"), Some(1.0));
    assert!(get(&at, "/other").starts_with("HTTP/1.1 404"));
    assert!(ask(&at, "\u{1}\r\n\r\n").starts_with("HTTP/1.1 400"));

    let _ada = folder.start(&format!(r#"join {} --name a"d\a --corrupt ship@3"#, host.address()));
    host.wait_for(|_| figure(&at, "phalanx_repairs_total").filter(|&count| count == 1.0));
    host.wait_for(|_| figure(&at, r#"phalanx_member_round_trip_seconds{name="a\"d\\a"}"#));
    let names = ["phalanx_players", "phalanx_spectators", "phalanx_desyncs_total"];
    assert_eq!(names.map(|name| figure(&at, name).unwrap()), [1.0, 0.0, 1.0]);
    folder.run(&format!("{HOST} --metrics {at}")).assert_error(1, &["cannot serve --metrics", &at]);
}

#[test]
#[cfg(unix)]
fn an_operator_lists_pauses_saves_and_kicks_from_another_process() {
    use std::os::unix::fs::PermissionsExt;

    let (folder, line) = (Folder::new(), format!("{HOST} --admin desk"));
    folder.run(&format!("{HOST} --admin duel.toml")).assert_error(2, &["a file is in the way"]);
    folder.start(&line).address();
    let mut host = folder.start(&line);
    let mut ada = folder.join(&mut host, "--name ada");
    folder.run(&line).assert_error(1, &["another host is using it"]);
    assert_eq!(folder.path("desk").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    ada.wait_to_hear("from step");
    host.wait_to_hear("from step");

    let order = |words: &str| folder.run(&format!("console desk {words}"));
    assert!(order("who").assert_status(0).stdout.contains("ada"));
    order("/pause").assert_status(0);
    ada.wait_to_hear("pauses the match");
    assert!(order("save kept.save").assert_status(0).stdout.contains("is saved in kept.save"));
    folder.json("diff kept.save kept.save");
    for (words, why) in
        [("kick bob", "bob"), ("kik ada", "/kick?"), ("save duel.toml", "duel.toml")]
    {
        assert!(order(words).assert_status(1).stderr.contains(why), "{words}");
    }

    let mut console = folder.start("console desk");
    console.type_in("back in five\n/kick ada\n/quit");
    assert!(ada.finish().assert_error(1, &["kicked"]).stderr.contains("back in five"));
    console.succeed();
    assert!(host.succeed().stderr.contains("an operator typed /kick ada"));
    order("who").assert_error(1, &["desk", "check that a host is running"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_match_leaves_no_thread_or_file_open() {
    let folder = Folder::new();
    let mut host =
        folder.start(&format!("{HOST} --rotate duel.toml --steps 20 --speed 20 --metrics 0"));
    let (at, address) = (metrics_address(&mut host), host.address());
    let mut held = Vec::new();
    for _ in 0..3 {
        folder.json(&format!("join {address} --steps 20"));
        host.wait_for(|_| figure(&at, "phalanx_stage{stage=\"lobby\"}").filter(|&it| it == 1.0));
        // The last match's threads may still be on their way out.
        let usage = || ["process_threads", "process_open_fds"].map(|it| figure(&at, it).unwrap());
        let first = held.first().copied().unwrap_or([f64::MAX; 2]);
        held.push(
            host.wait_for(|_| Some(usage()).filter(|it| it[0] <= first[0] && it[1] <= first[1])),
        );
    }
    assert_eq!(figure(&at, "phalanx_matches_total"), Some(3.0), "{held:?}");
}

#[test]
#[cfg(unix)]
fn a_console_whose_host_goes_without_an_answer_fails() {
    let folder = Folder::new();
    let desk = std::os::unix::net::UnixListener::bind(folder.path("desk")).unwrap();
    let console = folder.start("console desk save");
    desk.accept().unwrap().0.read_to_end(&mut Vec::new()).unwrap();
    console.finish().assert_error(1, &["desk", "has stopped answering"]);
}

#[test]
#[cfg(unix)]
fn a_resumed_match_is_shown_as_the_game_that_it_is() {
    let folder = Folder::new();
    folder.json("run rivals --steps 2 --save kept.save");
    for rotation in ["", "--rotate skirmish,rivals"] {
        let mut host =
            folder.start(&format!("{HOST} --lobby --resume kept.save --admin desk {rotation}"));
        host.wait_to_hear("rivals");
        assert!(folder.run("console desk who").assert_status(0).stdout.starts_with("rivals"));
    }
}

#[test]
fn a_host_that_keeps_secrets_draws_a_seed_unless_it_is_given_one() {
    let folder = Folder::new();
    let line = "host skirmish --stream-only --dedicated --wait 0 --listen 127.0.0.1:0 --steps 1";
    let checksum = |more| folder.json(&format!("{line} {more}"))["checksum"].clone();
    assert_ne!(checksum(""), checksum(""));
    assert_eq!(checksum("--seed 4"), checksum("--seed 4"));
}
