//! Mods, as their authors and players meet them.

use std::fs;

use phalanx_engine::files::Save;

use crate::process::{Folder, Process, summary};

const TUTORIAL: &str = include_str!("../../../../docs/modding.md");
const HOST: &str = "--listen 127.0.0.1:0 --json";

/// Saves the page's files and runs its commands, in its order. Each live match is cut short.
#[test]
fn the_tutorial_works_as_written() {
    let (folder, mut host, mut ran) = (Folder::new(), None, 0);
    for block in TUTORIAL.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        let path = text.lines().next().and_then(|it| it.split_once(' ')).map(|it| it.1);
        if let Some(path) = path.filter(|it| it.starts_with("reavers/")) {
            folder.write(path, text);
        }
        for line in text.lines().filter(|_| language == "sh") {
            let line = line.strip_prefix("phalanx ").unwrap();
            match line.split(' ').next().unwrap() {
                "host" => {
                    host = Some(folder.start(&format!("{line} {HOST} --steps 400 --speed 20")))
                }
                "join" => join_the_tutorial(line, host.take().unwrap(), &folder),
                "play" => _ = folder.json(&format!("{line} --steps 10 --speed 10")),
                _ => _ = folder.run(line).assert_status(0),
            }
            ran += 1;
        }
    }
    assert_eq!(ran, 6);
    folder.json("run reavers/scenarios/reavers.toml --steps 1");
    let main = include_str!("../../../../examples/pilgrims/src/main.rs");
    assert!(TUTORIAL.contains(&main[main.find("fn main").unwrap()..]));
}

/// Joins from another folder, which must get the same match and a copy of the mod.
fn join_the_tutorial(line: &str, mut host: Process, hosts: &Folder) {
    let (line, elsewhere) = (line.replace("localhost", &host.address()), Folder::new());
    let joined = elsewhere.json(&format!("{line} --record match.replay"));
    assert_eq!(summary(&joined), summary(&host.succeed().json()));
    assert!(joined["desyncs"] == 0 && joined["shots_fired"] != 0, "{joined}");
    assert_eq!(elsewhere.json("replay verify match.replay")["checksum"], joined["checksum"]);
    let copy = &elsewhere.files_in("home/cache/mods")[0];
    assert_eq!(elsewhere.read(&format!("{copy}/faction.rhai")), hosts.read("reavers/faction.rhai"));
    elsewhere.json(&format!("run reavers --mod {copy} --steps 1"));
}

fn with_mod(script: &str) -> Folder {
    let folder = Folder::new();
    folder.run("mod new m").assert_status(0);
    folder.write("m/faction.rhai", script);
    folder
}

#[test]
fn an_edit_reaches_every_peer_and_a_broken_one_changes_nothing() {
    let script = |version| {
        format!("fn stage1() {{ data.broods += 1; log(`{version} ${{data.broods > 1}}`); }}")
    };
    let folder = with_mod(&script("one"));
    let mut host = folder
        .start(&format!("host m --mod m --wait 1 --speed 3 --console --record host.replay {HOST}"));
    let elsewhere = Folder::new();
    let mut client = elsewhere.join(&mut host, "--json");
    client.wait_to_hear("m/faction.rhai:1: one true");
    folder.write("m/faction.rhai", "fn stage1() {\n  data.brods = 1;\n}");
    host.wait_to_hear("the mods stay as they were: m/faction.rhai:2:8: `data` has no field");
    folder.write("m/faction.rhai", script("two"));
    let heard = [&mut host, &mut client].map(|peer| peer.wait_to_hear(": two "));
    let reloads = heard
        .each_ref()
        .map(|all| Vec::from_iter(all.lines().filter(|it| it.contains("reloaded m"))));
    assert!(reloads[0].len() == 1 && reloads[0] == reloads[1], "{heard:?}");
    assert!(!heard[1].contains("two false"), "the data was lost");
    host.type_in("/end");
    let [host, client] = [host, client].map(|peer| peer.succeed().json());
    assert_eq!((summary(&host), &client["desyncs"]), (summary(&client), &0.into()));
    fs::remove_dir_all(folder.path("m")).unwrap();
    assert_eq!(folder.json("replay verify host.replay")["checksum"], host["checksum"]);
}

#[test]
fn a_save_keeps_its_mod_until_it_is_given_a_newer_one() {
    let folder = with_mod("fn stage1() { data.broods += 1; log(`old ${data.broods}`); }");
    folder.json("run m --mod m --steps 20 --save a.save");
    folder.write("m/faction.rhai", "fn stage1() { log(`new ${data.broods} ${data.extra}`); }");
    let data = folder.text("m/faction.toml");
    folder.write("m/faction.toml", data.replace("broods = 0", "extra = 7, broods = 0"));
    for (flags, says) in [("", "step 30, m, m/faction.rhai:1: old 3"), ("--mod m", "new 2 7")] {
        let run = folder.run(&format!("run a.save --steps 30 {flags}")).assert_status(0);
        assert!(run.stderr.contains(says), "{run:?}");
    }
    folder.run("mod new other").assert_status(0);
    folder
        .run("run a.save --steps 30 --mod other")
        .assert_error(2, &["began without the mod \"other\""]);
}

#[test]
fn corrupted_script_data_is_repaired_and_the_hunt_names_the_mod_and_the_field() {
    let folder = with_mod("fn stage1() { data.broods += 1; }");
    let mut host =
        folder.start(&format!("host m --mod m --dedicated --steps 60 --speed 10 {HOST}"));
    let client =
        folder.json(&format!("join {} --corrupt faction-data@25 --reports r", host.address()));
    assert_eq!(summary(&client), summary(&host.succeed().json()));
    assert_eq!(client["repairs"], 1);
    let hunt = folder.run("hunt r --json").assert_status(1).json();
    assert!(hunt["field"] == "data.broods" && hunt["expected"] == 2, "{hunt}");
    assert!(hunt["about"].as_str().unwrap().contains("of the mod m"), "{hunt}");
}

#[test]
fn a_check_tells_findings_from_bad_usage() {
    let folder = with_mod("fn stage1() {\n  if tick() > 10 { loop {} }\n}\nfn unused() {}");
    let check = folder.run("mod check m --steps 30 --json").assert_error(1, &["2 findings"]);
    assert!(check.stderr.contains("m/faction.rhai:2: stage1 failed: it ran out"), "{check:?}");
    assert_eq!(check.json()["hooks"][0]["most_operations"], 50_000);
    folder.write("m/faction.rhai", "fn stage1() { host_random(6); }");
    assert!(folder.run("mod check m").assert_status(1).stderr.contains("for the host alone"));
    folder.run("run m --mod m --steps 1").assert_error(2, &["faction.rhai:1:15"]);
    folder.run("mod check nowhere").assert_error(2, &["nowhere"]);
    folder.run("mod new m").assert_error(2, &["not empty"]);
}

#[test]
fn a_mod_is_tested_and_a_failure_names_its_line() {
    let folder = Folder::new();
    folder.run("mod new m").assert_status(0);
    assert_eq!(folder.json("mod test m")["passed"], 1);
    folder.write("m/tests/sums.rhai", "fn test_sum() {\n  assert_eq(1 + 1, 3);\n}");
    let json = folder.run("mod test m --json").assert_error(1, &["1 test failed"]).json();
    assert!(json["passed"] == 1 && json["failed"] == 1, "{json}");
    let failed = folder.run("mod test m sum").assert_status(1).stdout;
    assert!(failed.contains("sums.rhai:2: at step 0, `assert_eq`: got 2, expected 3"), "{failed}");
    folder.run("mod test m nothing").assert_error(1, &["no test's name"]);
    folder.run("mod test nowhere").assert_error(2, &["nowhere"]);
}

#[test]
fn a_run_prints_every_line_and_fails_if_a_hook_does() {
    let folder = with_mod("fn stage1() { for n in 0..200 { log(`line ${n}`); } }");
    let run = folder.run("run m --mod m --steps 30").assert_status(0);
    assert_eq!(run.stderr.matches(": line ").count(), 600);
    folder.write("m/faction.rhai", "fn stage1() { throw \"no\"; }");
    let run = folder.run("run m --mod m --steps 30 --json").assert_status(1);
    assert!(run.stderr.contains("m/faction.rhai:1: stage1 failed: no (3 times)"), "{run:?}");
    assert_eq!(run.json()["hook_failures"], 3);
}

#[test]
fn a_new_mod_works_whatever_its_folder_is_called() {
    let folder = Folder::new();
    for (dir, name) in [
        ("Écumeurs.2", "ecumeurs-2"),
        ("war", "war-mod"),
        ("hunters", "hunters-mod"),
        ("星", "newcomers"),
    ] {
        folder.run(&format!("mod new home/mods/{dir}")).assert_status(0);
        assert_eq!(folder.json(&format!("run {name} --mod {name} --steps 1"))["planets"], 2);
    }
}

#[test]
fn the_newest_installed_version_that_fits_is_loaded() {
    let folder = Folder::new();
    let install = |dir: &str, name: &str, version: &str, needs: &str| {
        let manifest =
            format!("name = {name:?}\nversion = {version:?}\ndependencies = {{ {needs} }}");
        folder.write(&format!("home/mods/{dir}/mod.toml"), manifest);
    };
    // The alphabet puts 1.10 before 1.9, and the folder without a number first.
    for (dir, version) in [("m", "1.2"), ("m-1.10", "1.10"), ("m-1.9", "1.9"), ("z", "2.0")] {
        install(dir, "m", version, "");
    }
    install("first", "first", "1", r#"m = "1""#);
    install("second", "second", "1", r#"m = "1", third = "*""#);
    install("third", "third", "1", r#"m = "<1.10""#);
    let version_in = |file: &str| {
        let save = Save::read(&phalanx_mods::game(), &folder.path(file)).unwrap();
        let packs = &save.frame.world().rules().mods.packs;
        packs.iter().find(|pack| pack.name == "m").unwrap().version.clone()
    };
    for (chosen, version) in
        [("m", "2.0.0"), ("first", "1.10.0"), ("second", "1.9.0"), ("home/mods/m", "1.2.0")]
    {
        folder.json(&format!("run duel.toml --mod {chosen} --steps 0 --save m.save"));
        assert_eq!(version_in("m.save"), version, "--mod {chosen}");
    }
    let list = folder.run("mod list").assert_status(0).stdout;
    assert_eq!(list.matches("superseded").count(), 3, "{list}");
    assert!(list.contains("m 1.10.0  superseded"), "{list}");

    let mut host = folder.start(&format!(
        "host duel.toml --lobby --console --steps 1 --matches 1 --save lobby.save {HOST}"
    ));
    host.wait_to_hear("can /start");
    host.type_in("/set mods m\n/start");
    host.succeed();
    assert_eq!(version_in("lobby.save"), "2.0.0");

    install("m-3.0", "m", "three", "");
    folder.run("run duel.toml --mod m --steps 0").assert_error(2, &["m-3.0", "is not a version"]);
}
