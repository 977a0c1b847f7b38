//! Continuing, listing and deleting saves, and the page of benchmarks.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use phalanx_app::Attachment;

use super::*;

#[test]
fn continue_brings_back_the_pause_and_the_view_and_a_spoiled_view_is_left_out() {
    let mut window = Window::open("Cora");
    window.push_all(["New game", "Start"]);
    window.wait(|it| it.step() > Some(1));
    let first = window.play().unwrap().viewpoint();
    let keys = window.harness.state().shell.settings.keys.clone();
    for (modifiers, key) in [
        (Modifiers::NONE, keys.of(Hotkey::SelectAll)),
        (Modifiers::COMMAND, Key::Num7),
        (Modifiers::COMMAND, keys.of(Hotkey::FirstBookmark)),
        (Modifiers::NONE, keys.of(Hotkey::Galaxy)),
    ] {
        window.harness.key_press_modifiers(modifiers, key);
        window.harness.run_steps(2);
    }
    window.push_all(["Pause", "Menu", "Save"]);
    window.wait(|it| it.shown().is_paused());
    let (tick, arranged) = (window.shown().tick(), window.play().unwrap().viewpoint());
    assert_ne!(arranged, first);
    window.type_in("Name of the save", "Cora's");
    window.push("Save");
    window.wait(|it| it.status().unwrap().saves == 1);

    // Other tests save in the same folder, so this save is dated after theirs.
    let path = home::save_path("Cora's").unwrap();
    let append = |bytes: &[u8]| {
        let mut file = File::options().append(true).open(&path).unwrap();
        file.write_all(bytes).unwrap();
        file.set_modified(SystemTime::now() + Duration::from_secs(3600)).unwrap();
    };
    let continued = |window: &mut Window| {
        window.leave();
        window.push("Continue");
        window.wait(|it| it.status().is_some_and(|it| it.steps > 2 && it.seat().is_some()));
        assert_eq!((window.shown().is_paused(), window.shown().tick()), (true, tick));
        window.play().unwrap().viewpoint()
    };
    append(&[]);
    assert_eq!(continued(&mut window), arranged);

    let mut attachment = Attachment::read(&path).unwrap();
    let mut spoiled = Vec::new();
    ciborium::into_writer(&arranged.spoiled(), &mut spoiled).unwrap();
    attachment.parts.extend([("viewpoint".into(), spoiled), ("picture".into(), vec![7; 99])]);
    append(&attachment.to_bytes());
    let restored = format!("{:?}", continued(&mut window));
    assert!(!restored.contains("NaN") && !restored.contains("inf"), "{restored}");
}

#[test]
fn each_player_gets_their_own_view_back_when_a_save_is_hosted_again() {
    let [mut host, mut guest] = ["Hana", "Gil"].map(Window::open);
    let play_together = |host: &mut Window, guest: &mut Window| {
        host.push("Open the lobby");
        host.wait(|it| it.status().is_some_and(|it| it.listening.is_some()));
        guest.push("Join");
        guest.type_in("Address", &host.status().unwrap().listening.unwrap().to_string());
        guest.push_all(["Join", "Ready"]);
        host.wait(|it| it.status().unwrap().lobby.member("Gil").is_some_and(|it| it.is_ready));
        host.push("Start");
        for window in [host, guest] {
            window.wait(|it| it.play().is_some() && it.status().unwrap().steps > 3);
        }
    };
    host.choose_to_host("Skirmish");
    host.type_in("Seed", "8675");
    play_together(&mut host, &mut guest);
    // The guest has nothing to select until the kit of their seat arrives.
    host.wait(|it| !it.shown().world().seats().nth(1).unwrap().is_in_reserve());
    host.push("Pause");
    let arranged = [(&mut host, Key::Num1), (&mut guest, Key::Num2)].map(|(window, group)| {
        window.wait(|it| it.shown().is_paused());
        let select = window.harness.state().shell.settings.keys.of(Hotkey::SelectAll);
        for (modifiers, key) in [(Modifiers::NONE, select), (Modifiers::COMMAND, group)] {
            window.harness.key_press_modifiers(modifiers, key);
            window.harness.run_steps(2);
        }
        window.play().unwrap().viewpoint()
    });
    host.push_all(["Menu", "Save"]);
    host.type_in("Name of the save", "Hana and Gil");
    host.push("Save");
    host.wait(|it| it.status().unwrap().saves == 1);
    let attachment = Attachment::read(&home::save_path("Hana and Gil").unwrap()).unwrap();
    assert_eq!(Vec::from_iter(attachment.parts.keys()), ["label"]);
    guest.harness.state_mut().end_match();
    host.harness.state_mut().end_match();

    host.push("Load");
    host.type_in("Search", "hana and");
    host.push("Host it for others");
    host.see("saved at");
    host.type_in("Listen on", "127.0.0.1:0");
    assert_eq!(host.text_in("Listen on"), "127.0.0.1:0");
    play_together(&mut host, &mut guest);
    assert!(host.shown().is_paused());
    assert_eq!([&host, &guest].map(|it| it.play().unwrap().viewpoint()), arranged);
}

#[test]
fn a_released_save_is_listed_among_hundreds_and_deleted_alone() {
    let mut window = Window::open("Dee");
    let fixture =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/format-1/match.save");
    let paths =
        Vec::from_iter((0..200).map(|it| home::save_path(&format!("Dee {it:03}")).unwrap()));
    fs::write(&paths[0], fs::read(fixture).unwrap()).unwrap();
    File::options()
        .append(true)
        .open(&paths[0])
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    paths[1..].iter().for_each(|path| fs::hard_link(&paths[0], path).unwrap());
    window.push("Load");
    window.type_in("Search", "dee 123");
    for fact in ["2:05", "Normal", "Marauders"] {
        window.see(fact);
    }
    assert!(home::files_in(&[home::folder().join("labels")], &["label"]).len() < 50);

    let missing = || Vec::from_iter(paths.iter().filter(|path| !path.exists()));
    window.push_all(["Delete", "Keep it"]);
    assert!(missing().is_empty());
    window.push_all(["Delete", "Yes, delete"]);
    window.see("No file has such a name");
    assert_eq!(missing(), [&paths[123]]);
}

#[test]
fn a_benchmark_is_measured_on_its_own_page_and_is_not_a_new_game() {
    let mut window = Window::open("Ben");
    window.push("New game");
    window.see("Seed");
    assert!(window.harness.query_by_label("Slumber").is_none());
    window.push_all(["Back", "Benchmarks", "Slumber", "Measure"]);
    window.see("times real time");
    window.harness.get_by_label("10,000");
}
