//! What recordings and reports hold, found by searching all that the files decode to.

use phalanx_engine::files::{Note, Replay};

use crate::decoding::decoded;
use crate::process::{DUEL, Folder};

const TO_ALL: [&str; 2] = ["hello from the lobby", "well played"];
const TO_TEAM: [&str; 2] = ["our lobby plan", "flank them"];

/// Checks for these texts, the address that every test uses, and the folder that holds the home.
#[track_caller]
fn assert_lacks(folder: &Folder, file: &str, content: &str, texts: &[&str]) {
    let root = folder.path("");
    let always = ["127.0.0.1", root.file_name().unwrap().to_str().unwrap()];
    for text in texts.iter().chain(&always) {
        assert!(!content.contains(text), "{file} holds {text:?}");
    }
}

#[test]
fn a_recording_keeps_only_the_chat_to_all_and_a_report_keeps_no_chat_address_or_path() {
    let folder = Folder::new();
    folder.run("mod new imps").assert_status(0);
    folder.write("modded.toml", format!("add = ['imps']\n{DUEL}"));
    let root = folder.path("").display().to_string();
    let options = format!("--console --verbose --threads 1 --reports {root}reports --json");
    let mut host = folder.start(&format!(
        "host {root}modded.toml --mod {root}imps --listen 127.0.0.1:0 --lobby --matches 1 \
         --speed 4 --autosave 1 --record {root}host.replay {options}"
    ));
    let options = format!("--name ada --corrupt ship@20 --record {root}ada.replay {options}");
    let mut ada = folder.join(&mut host, &options);
    for (place, then) in ["/start", "/save"].into_iter().enumerate() {
        ada.type_in(&format!("/t {}\n{}", TO_TEAM[place], TO_ALL[place]));
        ada.wait_to_hear(TO_TEAM[place]);
        host.wait_to_hear(TO_ALL[place]);
        host.type_in(then);
        ada.wait_to_hear("agrees with the host again");
    }
    host.wait_to_hear("is saved in");
    host.type_in("/end");
    for peer in [host, ada] {
        let said = peer.succeed().stderr;
        assert!(said.contains("127.0.0.1") && said.contains(&root), "{said}");
    }

    for name in ["host.replay", "ada.replay"] {
        let content = decoded(&folder.path(name));
        assert_lacks(&folder, name, &content, &TO_TEAM);
        assert!(TO_ALL.iter().all(|text| content.contains(text)), "{name}");
        folder.json(&format!("report {name} --reports reports"));
    }
    assert!(folder.run("replay info ada.replay").stdout.contains("<ada> well played"));
    folder.run(&format!("hunt {root}ada.replay --cut reports/cut.replay")).assert_status(1);
    let chat = [TO_ALL, TO_TEAM].concat();
    let reports = folder.files_in("reports");
    assert_eq!(reports.len(), 5);
    for name in reports {
        let content = decoded(&folder.path(&name));
        assert_lacks(&folder, &name, &content, &chat);
        assert!(content.contains("desync: on step 20, ada has checksum"), "{name} has no log");
    }
}

#[test]
fn a_page_names_no_folder_even_of_two_recordings_that_it_compares() {
    let folder = Folder::new();
    folder.json("run duel.toml --steps 3 --record good.replay");
    folder.json("run duel.toml --steps 3 --corrupt ship@3 --record bad.replay");
    folder.run(&format!("hunt {} --html page.html", folder.path("").display())).assert_status(1);
    let page = folder.text("page.html");
    assert_lacks(&folder, "page.html", &page, &[]);
    assert!(page.contains("(bad.replay) and the second recording (good.replay)"), "{page}");
}

#[test]
fn a_report_of_the_first_release_can_be_cleaned_and_keeps_its_evidence() {
    let (folder, private) = (Folder::new(), ["flank them", "127.0.0.1"]);
    folder.write("old.report", include_bytes!("../../../../tests/fixtures/format-1/desync.report"));
    let old = decoded(&folder.path("old.report"));
    assert!(private.iter().all(|text| old.contains(text)));

    let clean = folder.json("report old.report");
    let content = decoded(clean["report"].as_str().unwrap().as_ref());
    assert_lacks(&folder, "the report", &content, &private);
    assert!(content.contains("Desync(") && content.contains("hull"));
}

#[test]
fn a_report_made_from_a_recording_of_the_first_release_leaves_its_log_out() {
    let folder = Folder::new();
    folder.write("old.replay", include_bytes!("../../../../tests/fixtures/format-1/match.replay"));
    let mut old = Replay::open(phalanx_mods::game(), &folder.path("old.replay")).unwrap();
    let private = ["<ada> (team) flank them", "listening on 192.0.2.7", "saved in /home/ada"];
    let notes = [
        Note::Log(private.join("\n")),
        Note::Panic { turn: old.turn(1250).unwrap(), message: private[2].into() },
    ];
    old.copy_from(1200, &notes, &folder.path("logged.replay")).unwrap();
    assert!(folder.run("replay info logged.replay").stdout.contains(private[0]));

    let report = folder.json("report logged.replay");
    let content = decoded(report["report"].as_str().unwrap().as_ref());
    assert_lacks(&folder, "the report", &content, &private);
    assert!(content.contains("Build(") && content.contains("saved in [redacted]"));
}
