//! Images, sounds, translations and cosmetic mods.

use phalanx_engine::{Frame, HashTree};
use phalanx_mods::assets::{Translation, WeaponLook, asset_of, check_asset, cosmetic_assets};
use phalanx_mods::{LoadError, Loader, Pack};

use crate::with_packs;

const RED: &[u8] = include_bytes!("../../../tests/assets/red.png");
const GREY: &[u8] = include_bytes!("../../../tests/assets/grey.png");
const WIDE: &[u8] = include_bytes!("../../../tests/assets/wide.png");
const WAV: &[u8] = include_bytes!("../../../tests/assets/tone.wav");
const OGG: &[u8] = include_bytes!("../../../tests/assets/tone.ogg");
const DART: &str = "[[patch.ship_type]]\nname = \"dart\"\n";

fn try_pack(name: &str, manifest: &str, files: &[(&str, &[u8])]) -> Result<Pack, LoadError> {
    let manifest = format!("name = {name:?}\nversion = \"1\"\n{manifest}");
    Pack::from_files(name, files.iter().copied().chain([("mod.toml", manifest.as_bytes())]))
}

fn pack(name: &str, files: &[(&str, &[u8])]) -> Pack {
    try_pack(name, "", files).unwrap()
}

fn cosmetic(files: &[(&str, &[u8])]) -> Pack {
    try_pack("paint", "cosmetic = true", files).unwrap()
}

#[test]
fn the_state_holds_names_and_hashes_and_a_later_patch_inherits_the_right_file() {
    let first = format!(
        "music = ['a.ogg']\n{DART}image = 'Art\\Ship.PNG'\nicon = 'art/ship.png'\nweapon.sound = 'a.wav'"
    );
    let second = format!("backdrop = 'first/art/ship.png'\n{DART}hull = 9\nicon = 'art/ship.png'");
    let packs = [
        pack(
            "first",
            &[("a.toml", first.as_bytes()), ("Art/ship.png", RED), ("a.wav", WAV), ("a.ogg", OGG)],
        ),
        pack("second", &[("a.toml", second.as_bytes()), ("art/ship.png", GREY)]),
    ];
    let assets = with_packs(&packs).unwrap().setup.rules.mods.assets;
    let dart = &assets.ships["dart"];
    assert_eq!(
        [&dart.image, &dart.icon, &dart.weapon_sound, &assets.backdrop].map(Option::as_deref),
        ["first/art/ship.png", "second/art/ship.png", "first/a.wav", "first/art/ship.png"]
            .map(Some)
    );
    assert_eq!((assets.ships.len(), &assets.music[..]), (1, &["first/a.ogg".to_owned()][..]));
    assert_eq!(assets.files["second/art/ship.png"], asset_of(GREY));
    assert!(asset_of(b"abc").sha256.starts_with("ba7816bf8f01cfea"));
}

#[test]
fn a_weapon_looks_as_its_stats_suggest_unless_a_mod_names_a_look() {
    let patch = |look: &str| format!("{DART}weapon.look = '{look}'");
    let looks = |packs: &[Pack]| {
        let rules = with_packs(packs).unwrap().setup.rules;
        ["dart", "bulwark", "lancer", "mortar", "ballista"]
            .map(|name| WeaponLook::of(rules.ship_type(name).unwrap(), &rules.mods.assets).unwrap())
    };
    assert_eq!(looks(&[]), WeaponLook::NAMES.map(|it| it.1));
    let named = |name, look| pack(name, &[("a.toml", patch(look).as_bytes())]);
    assert_eq!(looks(&[named("a", "beam")])[0], WeaponLook::Beam);
    assert_eq!(looks(&[named("a", "beam"), named("b", "")])[0], WeaponLook::Tracer);
    let error = with_packs(&[named("a", "bean")]).err().unwrap().to_string();
    assert!(error.contains("a.toml:") && error.contains("\"beam\""), "{error}");

    let paint = cosmetic_assets(&cosmetic(&[("a.toml", patch("shell").as_bytes())])).unwrap();
    let rules = with_packs(&[]).unwrap().setup.rules;
    assert_eq!(WeaponLook::of(rules.ship_type("dart").unwrap(), &paint), Some(WeaponLook::Shell));
}

#[test]
fn what_applies_only_with_another_mod_may_name_its_assets() {
    let patch = format!("{DART}if_mod = 'art'\nimage = 'art/a.png'");
    let files =
        [("a.toml", patch.as_bytes()), ("b.toml", b"if_mod = 'art'\nbackdrop = 'art/a.png'")];
    let user = try_pack("m", "optional_dependencies = ['art']", &files).unwrap();
    let packs = [user, pack("art", &[("a.png", RED)])];
    for (packs, expected) in [(&packs[..1], None), (&packs[..], Some("art/a.png"))] {
        let assets = with_packs(packs).unwrap().setup.rules.mods.assets;
        let image = assets.ships.get("dart").and_then(|look| look.image.as_deref());
        assert_eq!([image, assets.backdrop.as_deref()], [expected; 2]);
    }
}

#[test]
fn a_bad_asset_is_refused_by_name_where_it_is_used() {
    let changed = |bytes: &[u8], at: usize, new: &[u8]| {
        [&bytes[..at], new, &bytes[at + new.len()..]].concat()
    };
    let last_page = OGG.windows(4).rposition(|it| it == b"OggS").unwrap();
    let first_book = OGG.windows(3).position(|it| it == b"BCV").unwrap();
    let cases = [
        ("backdrop", "x.png", WIDE.to_vec(), "2049 by 1 pixels"),
        ("backdrop", "x.png", WAV.to_vec(), "not a PNG"),
        ("backdrop", "x.png", RED[..RED.len() - 5].to_vec(), "cut short"),
        ("backdrop", "x.png", changed(RED, 45, b"??"), "damaged"),
        ("backdrop", "x.png", vec![0; (8 << 20) + 1], "past the limit of 8192 KiB"),
        ("backdrop", "x.wav", WAV.to_vec(), "is not an image"),
        ("backdrop", "x.jpg", vec![], "is not an image"),
        ("backdrop", "../x.png", RED.to_vec(), "leads out"),
        ("music", "x.wav", WAV[..200].to_vec(), "cut short"),
        ("music", "x.wav", RED.to_vec(), "not an uncompressed WAV"),
        ("music", "x.ogg", OGG[..OGG.len() - 9].to_vec(), "cut short"),
        ("music", "x.ogg", changed(OGG, last_page + 9, &[1]), "seconds, past the limit of 360"),
        ("music", "x.ogg", changed(OGG, first_book + 3, &[255; 5]), "codebooks past the limit"),
    ];
    for (key, path, bytes, why) in cases {
        let value = if key == "music" { format!("[{path:?}]") } else { format!("{path:?}") };
        let text = format!("\n{key} = {value}");
        let files = [("a.toml", text.as_bytes()), (path, &bytes)];
        let error =
            with_packs(&[pack("m", &files[..2 - usize::from(bytes.is_empty())])]).unwrap_err();
        assert!(error.cause().contains(path) && error.cause().contains(why), "{why}: {error}");
        assert_eq!(error.position().unwrap().0, 2, "{error}");
    }
    let misspelt = pack("m", &[("a.toml", b"backdrop = 'art/skye.png'"), ("art/sky.png", RED)]);
    assert!(with_packs(&[misspelt]).unwrap_err().advice().contains("\"art/sky.png\""));
    let script = pack("m", &[("a.rhai", b"\nconst A = \"x.wav\";"), ("x.wav", RED)]);
    assert_eq!(with_packs(&[script]).unwrap_err().position(), Some((2, 11)));
}

#[test]
fn no_damage_to_a_file_makes_its_check_panic() {
    for (name, bytes) in [("a.png", RED), ("a.wav", &WAV[..60]), ("a.ogg", OGG)] {
        for at in (0..bytes.len()).filter(|at| *at < 300 || at % 37 == 0) {
            assert!(check_asset(name, &bytes[..at]).is_err() || name == "a.ogg");
            for value in [0, 255] {
                _ = check_asset(name, &[&bytes[..at], &[value], &bytes[at + 1..]].concat());
            }
        }
    }
}

#[test]
fn stray_files_and_content_in_a_folder_called_locale_still_load() {
    let folder = tempfile::tempdir().unwrap();
    let content = format!("{DART}hull = 77");
    let files: [(&str, &[u8]); 5] = [
        ("mod.toml", b"name = 'old'\nversion = '1'"),
        ("locale/de.toml", content.as_bytes()),
        ("screenshot.png", WIDE),
        ("a/b/c/d/e/deep.png", RED),
        ("empty.ogg", b""),
    ];
    for (path, bytes) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let scenario = with_packs(&[Pack::read(folder.path()).unwrap()]).unwrap();
    let rules = scenario.setup.rules;
    assert_eq!(rules.ship_type("dart").unwrap().hull.to_string(), "77");
    assert!(rules.mods.assets.files.is_empty());
    assert_eq!(scenario.warnings.iter().filter(|it| it.cause().contains("be used")).count(), 3);
}

#[test]
fn a_changed_image_is_a_reload_and_a_planet_keeps_its_backdrop() {
    let scenario =
        b"[[planet]]\nname = 'rim'\ncopies = 2\nbackdrop = 'sky.png'\n[[planet]]\nname = 'b'\n\
        [[faction]]\nname = 'red'\nkind = 'player'";
    let version = |sky| [pack("m", &[("scenarios/s.toml", scenario), ("sky.png", sky)])];
    let (game, [old, new]) = (phalanx_mods::game(), [RED, GREY].map(version));
    let setup = Loader::new(&game).packs(&old).built_in("s").unwrap().setup;
    let backdrops = ["rim-2", "b"].map(|planet| setup.rules.mods.assets.backdrop_of(planet));
    assert_eq!(backdrops, [Some("m/sky.png"), None]);
    let start = Frame::create(&game, &setup, 1).unwrap();
    let reload = |packs| Loader::new(&game).packs(packs).reload(start.world()).unwrap();
    assert!(reload(&old).is_none() && reload(&new).is_some());
    assert_ne!(old[0].hash(), new[0].hash());
}

#[test]
fn a_cosmetic_mod_leaves_the_checksum_as_it_is() {
    let text = format!(
        "backdrop = 'a.png'\n{DART}image = 'a.png'\nweapon.sound = 'a.wav'\nweapon.look = 'beam'\nsilhouette.outline = [[9, 0], [0, 9]]"
    );
    let paint = cosmetic(&[
        ("a.toml", text.as_bytes()),
        ("a.png", RED),
        ("a.wav", WAV),
        ("locale/de.toml", b"dart = 'Pfeil'"),
    ]);
    let checksum = |packs: &[Pack]| {
        let setup = with_packs(packs).unwrap().setup;
        HashTree::of(&Frame::create(&phalanx_mods::game(), &setup, 1).unwrap()).root()
    };
    let plain = pack("plain", &[]);
    assert_eq!(checksum(std::slice::from_ref(&paint)), checksum(&[]));
    assert_eq!(checksum(&[paint.clone(), plain.clone()]), checksum(&[plain]));
    let assets = cosmetic_assets(&paint).unwrap();
    assert_eq!(
        (assets.files.len(), assets.ships["dart"].image.as_deref()),
        (3, Some("paint/a.png"))
    );
}

#[test]
fn anything_else_in_a_cosmetic_mod_is_refused_by_name() {
    let cases = [
        ("a.toml", format!("{DART}hull = 9"), "patch.ship_type.hull"),
        ("a.toml", format!("{DART}weapon.range = 9"), "patch.ship_type.weapon.range"),
        ("a.toml", "[economy]\nstart_metal = 9".into(), "economy"),
        ("a.toml", "[[ship_type]]\nname = 'x'".into(), "\"ship_type\""),
        ("a.rhai", String::new(), "a script"),
        ("scenarios/a.toml", String::new(), "a scenario"),
    ];
    for (path, text, what) in cases {
        let error = with_packs(&[cosmetic(&[(path, text.as_bytes())])]).unwrap_err();
        assert!(
            error.cause().contains("cosmetic mod cannot") && error.cause().contains(what),
            "{error}"
        );
        assert!(error.headline().replace('\\', "/").contains(path), "{error}");
    }
    let with_fields = try_pack("m", "cosmetic = true\nship_fields = ['a']", &[]).unwrap();
    assert!(with_packs(&[with_fields]).unwrap_err().cause().contains("ship_fields"));
}

#[test]
fn a_translation_matches_whole_texts_and_placeholders() {
    let text =
        "dart = 'Pfeil'\nlancer = ''\n'{who} lost a {ship} ({n})' = '{n}: {ship} von {who} {}'";
    let translation = Translation::parse(text.as_bytes(), "de.toml").unwrap();
    let texts = ["dart", "darts", "lancer", "Åsa lost a dart (3 (or 4))", "Åsa lost a dart"];
    let expected = [Some("Pfeil"), None, None, Some("3 (or 4): Pfeil von Åsa {}"), None];
    assert_eq!(texts.map(|it| translation.translate(it)), expected.map(|it| it.map(String::from)));

    let cases = [
        ("locale/de.toml", "a = 'b'\nc = 3", "\"c\" is not a text"),
        ("locale/de.toml", "'{a}' = '{b}'", "no placeholder {b}"),
        ("locale/de.toml", "a = \"\\u001b[2J\"", "control character"),
        ("locale/german.toml", "a = 'b'", "named after its language"),
    ];
    for (path, text, why) in cases {
        let error = try_pack("m", "", &[(path, text.as_bytes())]).err().unwrap();
        assert!(error.cause().contains(why), "{error}");
    }
}
