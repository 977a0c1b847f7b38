//! Nothing that a user or a host does by default loses a match, or somebody's file.

use std::fs;

use phalanx_engine::files::Save;

use crate::process::{DUEL, Folder, rest_of_line};

const HOST: &str = "host --listen 127.0.0.1:0 --unlisted --threads 1";

/// The scenario and the step of a save.
fn position(folder: &Folder, name: &str) -> (String, u64) {
    let frame = Save::read(&phalanx_factions::base_game(), &folder.path(name)).unwrap().frame;
    (frame.world().name().into(), frame.step())
}

#[test]
fn an_undecided_match_outlives_the_next_although_its_backup_failed() {
    let folder = Folder::new();
    folder.write("home/autosaves", "a file, where the folder should be");
    let mut host = folder.start(&format!("{HOST} duel.toml --lobby --console --resume w.save"));
    host.wait_to_hear("can /start");
    host.type_in("/start");
    host.wait_for_step(3);
    host.type_in("/end");
    host.wait_to_hear("the undecided match stays in w.save");
    host.type_in("/quit");
    host.succeed();
    let undecided = position(&folder, "w.save");
    assert!(undecided.1 >= 3);

    folder.write("other.toml", DUEL.replace("\"Duel\"", "\"Other\""));
    folder.json("run other.toml --steps 2 --save other.save");
    let options = "--rotate other.save --lobby --console --resume w.save";
    let mut host = folder.start(&format!("{HOST} duel.toml {options}"));
    host.wait_to_hear("can /start");
    host.type_in("/scenario other.save\n/start");
    host.wait_for_step(4);
    host.type_in("/quit");
    host.succeed();
    assert_eq!(position(&folder, "w.kept.save"), undecided);
    assert_eq!(position(&folder, "w.save").0, "Other");
}

#[test]
fn files_that_this_install_did_not_write_by_itself_are_never_pruned() {
    let folder = Folder::new();
    let others = [
        ("home/autosaves", "save"),
        ("home/replays", "replay"),
        ("home/reports", "report"),
        ("mail", "report"),
    ];
    let paths = others.map(|(name, extension)| {
        let path = |n| format!("{name}/phalanx-20200101T000000Z-7.{n}-Duel.{extension}");
        Vec::from_iter((0..44).map(path))
    });
    paths.iter().flatten().for_each(|path| folder.write(path, "from an earlier release"));
    folder.json(&format!("{HOST} duel.toml --steps 45 --speed 100 --autosave 1"));
    folder.json("report");
    folder.json("report --reports mail");
    assert!(paths.iter().flatten().all(|path| folder.path(path).exists()));
    assert!(!folder.path("home/prunable/reports").exists(), "a report on demand is prunable");
}

#[test]
fn no_two_options_can_name_one_file() {
    let folder = Folder::new();
    folder.json("run duel.toml --steps 2 --save a.save");
    fs::hard_link(folder.path("a.save"), folder.path("hard.save")).unwrap();
    fs::create_dir(folder.path("sub")).unwrap();
    let mut lines = vec![
        "duel.toml --resume x --record x",
        "duel.toml --resume x --save sub/../x",
        "duel.toml --resume a.save --save hard.save",
        "duel.toml --save a.save --record hard.save",
        "hard.save --resume a.save",
        "duel.toml --rotate a.save --resume ./a.save",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("x", folder.path("link")).unwrap();
        lines.extend(["duel.toml --resume link --record x", "duel.toml --save x --record link"]);
    }
    for line in lines {
        folder.run(&format!("{HOST} {line} --steps 3")).assert_error(2, &["a file each"]);
    }
    // A match may be saved over the save that it continues.
    folder.json(&format!("{HOST} a.save --save a.save --steps 4"));
    assert_eq!(position(&folder, "a.save").1, 4);
    assert!(!folder.path("home/autosaves").exists());
}

#[test]
fn a_save_that_is_given_as_the_game_is_not_lost_to_another_match() {
    let folder = Folder::new();
    folder.json("run duel.toml --steps 2 --save a.save");
    folder.write("other.toml", DUEL.replace("\"Duel\"", "\"Other\""));
    folder.json(&format!("{HOST} other.toml --rotate a.save --matches 1 --save a.save --steps 3"));
    let [kept] = &folder.files_in("home/autosaves")[..] else { panic!("no backup") };
    assert_eq!(position(&folder, kept), ("Duel".into(), 2));
}

#[test]
#[cfg(unix)]
fn a_resume_file_has_one_host_at_a_time_under_any_name() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    folder.json("run duel.toml --steps 2 --save w.save");
    let mut host = folder.start(&format!("{HOST} duel.toml --resume w.save --dedicated"));
    host.address();
    fs::hard_link(folder.path("w.save"), elsewhere.path("hard.save")).unwrap();
    std::os::unix::fs::symlink(folder.path("w.save"), elsewhere.path("soft.save")).unwrap();
    for options in ["--resume hard.save", "--resume soft.save", "--save soft.save"] {
        let second = elsewhere.run(&format!("{HOST} duel.toml --steps 3 {options}"));
        second.assert_error(1, &["in use by a match that is running"]);
        assert_eq!(position(&folder, "w.save").1, 2);
    }
    // A host that is killed leaves no lock standing.
    drop(host);
    elsewhere.json(&format!("{HOST} duel.toml --steps 3 --resume soft.save"));
    assert!(elsewhere.path("soft.save").is_symlink() && !folder.path(".w.save.lock").exists());
    assert_eq!(position(&folder, "w.save").1, 3);
}

#[test]
fn a_device_name_is_refused() {
    let folder = Folder::new();
    for name in ["CON", "nul.save"] {
        folder.run(&format!("run duel.toml --steps 1 --save {name}")).assert_error(2, &["Windows"]);
    }
}

#[test]
#[cfg(unix)]
fn a_hangup_saves_the_match_however_often_it_comes_unless_under_nohup() {
    use rustix::process::Signal;

    let (folder, line) = (Folder::new(), format!("{HOST} duel.toml --console --speed 4"));
    for signal in [Signal::HUP, Signal::TERM] {
        let mut host = folder.start(&format!("{line} --resume w.save"));
        host.wait_for_step(2);
        for _ in 0..20 {
            host.signal(signal);
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        host.succeed();
        assert!(position(&folder, "w.save").1 >= 2);
    }

    let mut host = folder.start_by(&["nohup"], &format!("{line} --steps 20 --json"));
    host.wait_to_hear("from step");
    host.signal(Signal::HUP);
    assert_eq!(host.succeed().json()["step"], 20);
}

#[test]
#[cfg(unix)]
fn a_write_that_finds_no_room_is_a_temporary_fault_and_harms_nothing() {
    let folder = Folder::new();
    folder.json("run duel.toml --steps 2 --save w.save --record w.replay");
    let before = [folder.read("w.save"), folder.read("w.replay")];
    // No file can grow past 1 KiB.
    let limited = ["sh", "-c", "ulimit -f 2; exec \"$0\" \"$@\""];
    for line in [
        "run duel.toml --steps 4 --save w.save".into(),
        "run duel.toml --steps 4 --record w.replay".into(),
        format!("{HOST} duel.toml --steps 4 --resume w.save"),
    ] {
        folder.start_by(&limited, &line).finish().assert_status(1);
        assert!(before == [folder.read("w.save"), folder.read("w.replay")], "{line}");
    }
}

#[test]
fn a_last_save_that_cannot_go_to_its_file_goes_to_the_autosaves() {
    for option in ["--save", "--resume"] {
        let folder = Folder::new();
        fs::create_dir(folder.path("disk")).unwrap();
        let options = format!("--console --autosave 0 {option} disk/w.save");
        let mut host = folder.start(&format!("{HOST} duel.toml {options}"));
        host.wait_for_step(1);
        fs::rename(folder.path("disk"), folder.path("unplugged")).unwrap();
        host.type_in("/quit");
        host.finish().assert_error(1, &["disk/w.save", "the match is saved in"]);
        assert!(position(&folder, &folder.files_in("home/autosaves")[0]).1 >= 1);
    }
}

#[test]
fn a_player_who_is_put_out_is_left_with_a_save() {
    let folder = Folder::new();
    let mut host = folder.start(&format!("{HOST} duel.toml --console --wait 1"));
    let mut ada = folder.join(&mut host, "--name ada --console");
    ada.wait_for_step(2);
    host.type_in("/kick ada");
    let said = ada.finish().assert_error(1, &["kicked"]).stderr;
    let path = rest_of_line(&said, "\n`phalanx host` can go on from ");
    assert!(position(&folder, path.unwrap()).1 >= 2);
}
