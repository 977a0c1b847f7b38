//! Changing some keys of another pack's data.

use phalanx_engine::math::Fx;
use phalanx_mods::LoadError;
use phalanx_sim::ShipType;

use crate::{pack, with_packs};

const ORIGINAL: &str = r#"[[ship_type]]
name = "barge"
hull = 900
speed = 40
radius = 30
weapon = { range = 300, reload = 2, damage = 10, shot_speed = 450 }
flagship = { berths = 50, complement = { lancer = 1, dart = 2, cutter = 3 } }
"#;

fn patched(patches: &[&str]) -> Result<ShipType, LoadError> {
    let mut packs = vec![pack("a", &[("ships.toml", ORIGINAL)])?];
    for (keys, name) in patches.iter().zip(["b", "c"]) {
        let text = format!("[[patch.ship_type]]\n{keys}");
        packs.push(pack(name, &[("patch.toml", &text)])?);
    }
    Ok(with_packs(&packs)?.setup.rules.ship_type("barge").unwrap().clone())
}

#[test]
fn patches_accumulate_and_keep_the_other_keys() {
    let mut expected = patched(&[]).unwrap();
    (expected.hull, expected.unsteered) = (Fx::int(5), true);
    expected.weapon.as_mut().unwrap().damage = Fx::int(77);
    let both = [
        "name = \"barge\"\nhull = 1\nweapon.damage = 77",
        "name = \"barge\"\nhull = 5\nsteered = false",
    ];
    assert_eq!(patched(&both).unwrap(), expected);
    assert_eq!(patched(&["name = \"barge\"\nweapon = false"]).unwrap().weapon, None);
}

#[test]
fn an_error_points_at_the_patch() {
    for (keys, line, says) in [
        ("name = \"brage\"", 2, "Did you mean \"barge\"?"),
        ("name = \"barge\"\nweapon.damge = 1", 3, "Did you mean \"damage\"?"),
        ("name = \"barge\"\nhull = -1", 3, "hull"),
        ("name = \"barge\"\nhull = 1,5", 3, "with a point"),
        ("name = \"barge\"\nstation = true", 2, "a station cannot move"),
        ("hull = 1", 1, "a patch has no `name`"),
    ] {
        let error = patched(&[keys]).unwrap_err().to_string();
        assert!(error.contains(&format!("patch.toml:{line}:")) && error.contains(says), "{error}");
    }
}
