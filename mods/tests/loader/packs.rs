//! Finding a mod's files, staying inside its folder, and the order that mods load in.

use std::fs;
use std::path::Path;

use phalanx_mods::{Loader, Pack};

use crate::{pack, with_packs};

fn examples() -> [Pack; 3] {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    ["marauders", "stargazers", "heavy-metal"].map(|name| Pack::read(&folder.join(name)).unwrap())
}

fn needing(name: &str, dependencies: &str) -> Pack {
    let manifest =
        format!("name = {name:?}\nversion = \"1.2\"\ndependencies = {{ {dependencies} }}");
    pack(name, &[("mod.toml", &manifest)]).unwrap()
}

#[test]
fn the_order_follows_from_names_and_dependencies_alone() {
    let mut packs = [
        needing("a", "c = \"1\""),
        needing("b", ""),
        needing("c", "base = \"*\""),
        needing("d", ""),
    ];
    for _ in 0..packs.len() {
        packs.rotate_left(1);
        let loaded = with_packs(&packs).unwrap().setup.rules.mods.packs;
        assert_eq!(Vec::from_iter(loaded.iter().map(|it| &*it.name)), ["b", "c", "a", "d"]);
    }
}

#[test]
fn dependencies_that_cannot_be_met_are_named() {
    for (packs, says) in [
        (
            vec![needing("a", "b = \"1\"")],
            "mod.toml:3:18: it needs the mod \"b\" at ^1, which is missing",
        ),
        (vec![needing("a", "b = \"1.3\""), needing("b", "")], "at ^1.3, and this is 1.2.0"),
        (vec![needing("a", "b = \"*\""), needing("b", "a = \"*\"")], "a cycle: a, b"),
        (vec![needing("a", ""), needing("a", "")], "has the same name"),
    ] {
        let error = with_packs(&packs).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}

#[test]
fn a_path_that_leads_out_of_the_mod_is_refused_everywhere() {
    for path in ["../x.rhai", "a/../../x.rhai", "..\\x.rhai", "/etc/x.rhai", "c:x.rhai"] {
        let declared = format!("[[behaviour]]\nname = \"b\"\nscript = '{path}'");
        let in_data = with_packs(&[pack("m", &[("a.toml", &declared)]).unwrap()]).unwrap_err();
        let as_file = pack("m", &[(path, "")]).err().unwrap();
        assert_eq!(in_data.position(), Some((3, 10)));
        for error in [in_data, as_file] {
            assert_eq!(error.cause(), format!("the path \"{path}\" leads out of the mod's folder"));
        }
    }
    for path in ["con.toml", "a/LPT1.rhai", ".bashrc.toml", "a /b.toml", "run.sh", "a//b.toml"] {
        assert!(pack("m", &[(path, "")]).is_err(), "{path}");
    }
}

/// A host chooses these paths, and a joining client writes files at them.
#[test]
fn a_path_that_leads_out_is_refused_in_a_matchs_mods_too() {
    let mods = with_packs(&examples()).unwrap().setup.rules.mods;
    let mut forged = [mods.clone(), mods];
    forged[0].packs[0].files.insert("../../evil.toml".into(), String::new());
    forged[1].packs[0].files.insert("mod.toml".into(), "name = \"../x\"\nversion = \"1\"".into());
    let causes = forged.map(|mods| Pack::from_match(&mods).err().unwrap().cause().to_owned());
    assert!(
        causes[0].contains("leads out") && causes[1].contains("cannot be a mod's name"),
        "{causes:?}"
    );
}

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("m")).unwrap();
    fs::write(folder.path().join("m/Mod.TOML"), "name = \"m\"\nversion = \"1\"").unwrap();
    folder
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_folder_is_refused_and_one_inside_it_is_not() {
    for (link, target) in [("a.toml", "../secret.toml"), ("up", ".."), ("notes.txt", "../nothing")]
    {
        let folder = folder();
        let (own, link) = (folder.path().join("m"), folder.path().join("m").join(link));
        fs::write(folder.path().join("secret.toml"), "").unwrap();
        std::os::unix::fs::symlink(".", own.join("again")).unwrap();
        assert!(Pack::read(&own).is_ok());
        std::os::unix::fs::symlink(target, &link).unwrap();
        let says = format!("{}: it is a link that leads out of the mod's folder", link.display());
        assert_eq!(Pack::read(&own).err().unwrap().headline(), says);
    }
}

#[test]
fn a_file_past_the_limit_is_refused_by_name() {
    let folder = folder();
    let (own, file) = (folder.path().join("m"), folder.path().join("m").join("big.rhai"));
    fs::write(&file, " ".repeat(256 << 10)).unwrap();
    assert!(Pack::read(&own).is_ok());
    fs::write(&file, " ".repeat((256 << 10) + 1)).unwrap();
    let says = format!("{}: the file has 262145 bytes, past the limit of 256 KiB", file.display());
    assert_eq!(Pack::read(&own).err().unwrap().headline(), says);
}

#[test]
fn a_mods_hash_ignores_how_it_is_saved_and_changes_with_a_number() {
    let files = [
        ("mod.toml", "name = \"m\"\nversion = \"1\"\ndescription = \"Flotte légère\"\n"),
        (
            "a.toml",
            "[[behaviour]]\nname = \"b\"\nscript = \"sub/é.rhai\"\nsettings = { x = 1, y = 2 }\n",
        ),
        ("sub/é.rhai", "fn on_death(ship) {\n    log(\"né\");\n}\n"),
    ];
    let saved = |path: fn(&str) -> String, text: fn(&str) -> Vec<u8>| {
        let files = files.map(|(name, content)| (path(name), text(content)));
        let pack = Pack::from_files("m", files.iter().rev().map(|it| (&*it.0, &*it.1))).unwrap();
        (pack.hash().unwrap(), with_packs(&[pack]).unwrap().setup)
    };
    let clean = saved(|it| it.into(), |it| it.into());
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |it| format!("\u{feff}{}", it.replace('\n', "\r\n")).into(),
        |it| format!("\u{feff}{it}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |it| it.replace('é', "e\u{301}").into(),
        |it| it.replace('\n', "  \n").trim_end().into(),
        |it| it.replace("{ x = 1, y = 2 }", "{y=2.0,x=1} # why").into(),
        |it| it.into(),
    ];
    for (way, text) in ways.into_iter().enumerate() {
        assert!(
            saved(|it| it.replace('/', "\\").replace('é', "e\u{301}").to_uppercase(), text)
                == clean,
            "{way}"
        );
    }
    let changed = saved(|it| it.into(), |it| it.replace("x = 1", "x = 3").into());
    assert!(changed.0 != clean.0 && changed.1 != clean.1);
}

#[test]
fn the_copy_in_a_match_gives_the_same_rules() {
    let flagship = "[[patch.ship_type]]\nname = \"herald\"\nflagship.berths = 400";
    let packs = [&examples()[..], &[pack("z", &[("a.toml", flagship)]).unwrap()]].concat();
    let rules = with_packs(&packs).unwrap().setup.rules;
    let copies = Pack::from_match(&rules.mods).unwrap();
    assert!(with_packs(&copies).unwrap().setup.rules == rules);
    for pack in &packs {
        assert!(copies.iter().any(|copy| copy.hash() == pack.hash()), "{}", pack.name());
    }
}

#[test]
fn an_optional_faction_can_be_added_several_times() {
    let (game, packs) = (phalanx_mods::game(), examples());
    let load = |added: &[&str]| {
        let added = Vec::from_iter(added.iter().map(|&it| it.into()));
        Loader::new(&game).packs(&packs).add(&added).built_in("clash")
    };
    let factions = load(&["marauders", "stargazers", "marauders"]).unwrap().setup.factions;
    let names = Vec::from_iter(factions[2..].iter().map(|it| &*it.name));
    assert_eq!(names, ["marauders", "stargazers", "marauders 2"]);
    assert_eq!(load(&["Marauder"]).unwrap_err().advice(), "Did you mean \"marauders\"?");
}

#[test]
fn an_examples_own_scenario_loads() {
    let (game, packs) = (phalanx_mods::game(), examples());
    let scenario = Loader::new(&game).packs(&packs).built_in("frontier").unwrap();
    assert_eq!((scenario.setup.factions.len(), scenario.warnings), (5, Vec::new()));
}
