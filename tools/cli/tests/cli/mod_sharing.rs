//! Packing and installing mods, and using several together.

use std::io::{Cursor, Write};

use phalanx_engine::files::Save;
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::process::Folder;

const MANIFEST: &str = "name = 'hill'\nversion = '1.0'\nauthors = ['Åsa']\nlicence = 'MIT'";
const KIND: &str = "[[faction_kind]]\nname = 'hill'\nscript = 'hill.rhai'\n\
                    settings.points = { default = 300, label = 'Points', min = 10, max = 5000 }";

fn write_mod(folder: &Folder, at: &str) {
    for (path, text) in
        [("mod.toml", MANIFEST), ("hill.toml", KIND), ("hill.rhai", "fn stage1() {}")]
    {
        folder.write(&format!("{at}/{path}"), text);
    }
}

fn zip_of(files: &[(&str, &[u8])], link: Option<&str>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    if let Some(name) = link {
        zip.add_symlink(name, "../notes.txt", SimpleFileOptions::default()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn hill_settings(folder: &Folder, save: &str) -> String {
    let save = Save::read(&phalanx_mods::game(), &folder.path(save)).unwrap();
    save.frame.world().rules().settings["hill"].value().unwrap().to_string()
}

#[test]
fn a_packed_mod_is_reproducible_plays_and_installs_without_losing_a_copy() {
    let folder = Folder::new();
    for at in ["mine", "copy"] {
        write_mod(&folder, at);
        for path in ["LICENSE", "README.md", "readme.exe", "art/sketch.xcf", ".git/config"] {
            folder.write(&format!("{at}/{path}"), path);
        }
    }
    let packed = folder.run("mod pack mine --out a.zip --json").assert_status(0).json();
    let files = ["LICENSE", "README.md", "hill.rhai", "hill.toml", "mod.toml"];
    assert_eq!(
        (&packed["files"], &packed["left_out"]),
        (&json!(files), &json!(["art/sketch.xcf", "readme.exe"]))
    );
    folder.run("mod pack copy").assert_status(0);
    assert!(folder.read("a.zip") == folder.read("hill-1.0.0.zip"));
    folder.json("run duel.toml --mod a.zip --setting points=40 --steps 1 --save a.save");
    assert_eq!(hill_settings(&folder, "a.save"), "{points: 40}");

    write_mod(&folder, "home/mods/by-hand");
    folder.write("home/mods/by-hand/work.xcf", "my work");
    let installed = folder.run("mod install a.zip --json").assert_status(0).json();
    assert_eq!((&installed["authors"], &installed["changed"]), (&json!(["Åsa"]), &json!(true)));
    assert_eq!(folder.text("home/replaced-mods/by-hand.1/work.xcf"), "my work");
    assert_eq!(folder.run("mod install a.zip --json").assert_status(0).json()["changed"], false);
    folder.write(
        "broken.zip",
        zip_of(&[("mod.toml", MANIFEST.as_bytes()), ("a.toml", b"= 1")], None),
    );
    folder.run("mod install broken.zip").assert_error(2, &["broken.zip", "a.toml:1"]);
    assert_eq!(folder.files_in("home/mods"), ["home/mods/hill-1.0.0"]);
    assert!(folder.run("mod list").stdout.contains("by Åsa; licence: MIT"));

    folder.write("mine/hill.rhai", "fn stage1() { oops }");
    folder.run("mod pack mine --out a.zip").assert_error(2, &["hill.rhai:1"]);
    assert!(folder.read("a.zip") == folder.read("hill-1.0.0.zip"));
}

#[test]
fn zips_are_read_as_people_make_them_and_a_bad_entry_is_refused_by_name() {
    let (folder, manifest) = (Folder::new(), MANIFEST.as_bytes());
    let usual = [
        ("Downloads\\Hill\\Mod.toml", manifest),
        ("Downloads\\Hill\\data\\", b""),
        ("Downloads\\Hill\\data\\höjd.toml", b"economy.start_metal = 1"),
        ("Downloads/Hill/.DS_Store", b"\0"),
        ("Downloads/Hill/Thumbs.db", b"\0"),
        ("__MACOSX/Downloads/Hill/._Mod.toml", b"\0"),
    ];
    folder.write("usual.ZIP", zip_of(&usual, None));
    folder.run("mod install usual.ZIP").assert_status(0);
    assert_eq!(folder.text("home/mods/hill-1.0.0/data/höjd.toml"), "economy.start_metal = 1");

    let (own, large) = (("m/mod.toml", manifest), vec![0; (8 << 20) + 1]);
    for (zip, says) in [
        (zip_of(&[own, ("m/../../a.toml", b"")], None), "\"m/../../a.toml\" leads out"),
        (zip_of(&[own, ("C:/a.toml", b"")], None), "\"C:/a.toml\" leads out"),
        (zip_of(&[own], Some("m/a.toml")), "\"m/a.toml\" is a link"),
        (zip_of(&[own, ("m/a.png", &large)], None), "\"a.png\" is past the limit"),
        (zip_of(&[own, ("m/a.md", b""), ("m/A.md", b"")], None), "only in letter case"),
        (zip_of(&[own, ("n/mod.toml", manifest)], None), "more than one mod"),
        (zip_of(&[("a.toml", b"")], None), "no mod.toml"),
        (zip_of(&[own], None)[..60].to_vec(), "damaged"),
    ] {
        folder.write("bad.zip", zip);
        folder.run("mod install bad.zip").assert_error(2, &["bad.zip", says]);
    }
    assert_eq!(folder.files_in("home/mods"), ["home/mods/hill-1.0.0"]);
}

#[test]
fn a_replaced_list_is_reported_and_each_change_is_listed() {
    let folder = Folder::new();
    for (name, keys) in
        [("a", "add.tags = ['fast']\nhull = 100"), ("b", "tags = []\nscale.hull = 2")]
    {
        folder.write(&format!("{name}/mod.toml"), format!("name = '{name}'\nversion = '1'"));
        folder.write(
            &format!("{name}/a.toml"),
            format!("[[patch.ship_type]]\nname = 'dart'\n{keys}"),
        );
    }
    let says = "the mod \"b\" replaces `tags` of the ship type \"dart\", and so discards what the mod \"a\"";
    for (line, status) in [
        ("run duel.toml --mod b --mod a --steps 1", 0),
        ("play duel.toml --mod b --mod a --steps 1 --speed 10", 0),
        ("mod check b --mod a --steps 1", 1),
    ] {
        let output = folder.run(line).assert_status(status);
        assert_eq!(output.stderr.matches(says).count(), 1, "{line}: {}", output.stderr);
    }
    let report = folder.run("mod changes --mod a --mod b dart.hull --json").assert_status(0).json();
    let last = &report["values"][0]["changes"][2];
    assert_eq!(
        json!([last["mod"], last["line"], last["old"], last["new"]]),
        json!(["b", 4, "100", "200"])
    );
}

#[test]
fn a_setting_from_the_console_follows_its_new_name_in_a_later_version() {
    let folder = Folder::new();
    write_mod(&folder, "hill");
    let mut host = folder.start(
        "host duel.toml --mod hill --lobby --console --steps 1 --matches 1 --save a.save --listen 127.0.0.1:0",
    );
    host.wait_to_hear("can /start");
    host.type_in("/set settings hill.points=1");
    host.wait_to_hear("hill.points cannot be \"1\"");
    host.type_in("/set settings hill.points=77\n/start");
    host.succeed();
    assert_eq!(hill_settings(&folder, "a.save"), "{points: 77}");
    folder.write("hill/hill.toml", KIND.replace("points = {", "goal = { renamed_from = 'points',"));
    folder.json("host a.save --mod hill --steps 5 --speed 10 --save b.save --listen 127.0.0.1:0");
    assert_eq!(hill_settings(&folder, "b.save"), "{goal: 77}");
}
