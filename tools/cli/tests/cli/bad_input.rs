//! Bad input gets status 2 and an error that names its cause. It never gets a panic or a hang.

use std::net::UdpSocket;

use crate::process::{DUEL, Folder};

#[track_caller]
fn assert_refused(folder: &Folder, line: &str, parts: &[&str]) {
    let output = folder.run(line).assert_error(2, parts);
    assert_eq!(output.stdout, "", "`{line}` gives no result");
}

#[test]
fn a_game_that_does_not_exist() {
    let folder = Folder::new();
    assert_refused(&folder, "run skirmsh --steps 1", &["skirmsh", "skirmish"]);
    assert_refused(&folder, "run absent.toml --steps 1", &["absent.toml"]);
}

#[test]
fn a_scenario_that_is_broken_misspelt_or_past_a_limit() {
    let folder = Folder::new();
    let mistakes = [
        ("count = 25", "count = = 25", &["bad.toml:18"][..]),
        ("count = 25", "cuont = 25", &["bad.toml:18", "\"count\""]),
        ("ship = \"dart\"", "ship = \"drat\"", &["bad.toml:17", "\"dart\""]),
        ("count = 25", "count = 4000001", &["bad.toml:18", "4000000"]),
        ("[-150, 0]", "[-150000, 0]", &["bad.toml:19", "100000"]),
    ];
    for (right, wrong, parts) in mistakes {
        folder.write("bad.toml", DUEL.replace(right, wrong));
        assert_refused(&folder, "run bad.toml --steps 1", parts);
    }
}

#[test]
fn a_damaged_save() {
    let folder = Folder::new();
    folder.json("run duel.toml --steps 10 --save good.save");
    let good = folder.read("good.save");
    for place in [good.len() / 10, good.len() / 2, good.len() - 1] {
        let mut flipped = good.clone();
        flipped[place] ^= 0x10;
        for (bytes, cause) in [(&flipped[..], "damaged"), (&good[..place], "cut short")] {
            folder.write("bad.save", bytes);
            assert_refused(&folder, "run bad.save --steps 20", &["bad.save", cause]);
        }
    }
}

#[test]
fn one_kind_of_file_in_place_of_another() {
    let folder = Folder::new();
    folder.json("run duel.toml --steps 10 --save one --record two");
    assert_refused(&folder, "run two --steps 20", &["two", "replay", "save"]);
    assert_refused(&folder, "run two --steps 20 --seed 1", &["two", "replay"]);
    assert_refused(&folder, "run one --steps 20 --seed 1", &["one", "leave out --seed"]);
    assert_refused(&folder, "replay verify one", &["one", "replay", "save"]);
    assert_refused(&folder, "replay info duel.toml", &["duel.toml", "replay"]);
}

#[test]
fn a_port_in_use_is_a_temporary_fault_and_not_bad_input() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let line = format!("host duel.toml --steps 1 --listen {address}");
    Folder::new().run(&line).assert_error(1, &[&address.port().to_string(), "in use"]);
}

#[test]
fn a_bad_address() {
    let folder = Folder::new();
    for (address, cause) in [("127.0.0.1:99999", "0 to 65535"), ("[::1", "brackets")] {
        assert_refused(&folder, &format!("join {address}"), &[address, cause]);
        assert_refused(&folder, &format!("host duel.toml --listen {address}"), &[address, cause]);
    }
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_match() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("saves")).unwrap();
    // A match of this length would not end.
    let run = |options| format!("run duel.toml --steps 1000000000000 {options}");
    assert_refused(&folder, &run("--save absent/match.save"), &["absent/match.save"]);
    assert_refused(&folder, &run("--save saves"), &["saves"]);
    assert_refused(&folder, &run("--save same --record ./same"), &["a file each"]);
}

#[test]
fn the_scenario_is_not_written_over() {
    let folder = Folder::new();
    for option in ["--record", "--save"] {
        let line = format!("run duel.toml --steps 5 {option} duel.toml");
        assert_refused(&folder, &line, &["duel.toml", "choose another name"]);
        assert_eq!(folder.read("duel.toml"), DUEL.as_bytes());
    }
}

#[test]
fn a_fault_that_cannot_be_planted() {
    let folder = Folder::new();
    let faults = [
        ("ship", "WHAT@STEP"),
        ("shpi@3", "missing-ship"),
        ("ship@6", "would do nothing"),
        ("wormhole@3", "cannot corrupt wormhole@3"),
    ];
    for (fault, cause) in faults {
        assert_refused(&folder, &format!("run duel.toml --steps 5 --corrupt {fault}"), &[cause]);
    }
}

#[test]
fn a_number_out_of_range() {
    let folder = Folder::new();
    for speed in ["0", "101", "NaN", "fast"] {
        let line = format!("host duel.toml --listen 127.0.0.1:0 --steps 1 --speed {speed}");
        assert_refused(&folder, &line, &["--speed", "0.1 to 100"]);
    }
    assert_refused(&folder, "run duel.toml --steps 1 --threads 0", &["--threads"]);
    assert_refused(&folder, "demo --steps 0", &["--steps"]);
    assert_refused(&folder, "bench duel.toml --steps 0", &["nothing to time"]);
}

const CODE: &str = "invite-00jmmvwm-q7f06a2d-eabvsr86-5d87b6nz-wg4jwmvr-kq1ee31h-asxxhm2e";

#[test]
fn a_mistyped_code_or_a_relay_with_no_use() {
    let (folder, relay) = (Folder::new(), "--relay http://localhost:9");
    let slip = CODE.replace("q7f", "q7g");
    assert_refused(&folder, &format!("join {slip} {relay}"), &["a character is wrong"]);
    assert_refused(&folder, &format!("join {} {relay}", &CODE[..30]), &["cut short"]);
    assert_refused(&folder, &format!("join localhost {relay}"), &["only for joining by an invite"]);
    let host = format!("host duel.toml --listen 127.0.0.1:0 {relay}");
    assert_refused(&folder, &host, &["only for --invite"]);
}

#[test]
#[cfg(not(feature = "invites"))]
fn an_invite_in_a_build_that_has_none() {
    for line in ["host duel.toml --listen 127.0.0.1:0 --invite".into(), format!("join {CODE}")] {
        let line = format!("{line} --relay http://localhost:9");
        assert_refused(&Folder::new(), &line, &["no invite codes", "--features invites"]);
    }
}
