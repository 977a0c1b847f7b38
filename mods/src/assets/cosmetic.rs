//! Cosmetic mods, which change what one player sees and hears, and never enter a match's state.

use phalanx_sim::Assets;
use phalanx_text::{Source, quote};
use serde::Deserialize;

use super::looks::files_of;
use super::references::check_refused;
use super::{References, WeaponLook, weapon_look};
use crate::file::optional;
use crate::spanned::Spanned;
use crate::tables::SilhouetteTable;
use crate::tree::{Entries, Node, Table};
use crate::{LoadError, MANIFEST, Pack};

/// Every key that a cosmetic mod's files may hold, apart from what is inside these.
const ALLOWED: [&str; 9] = [
    "backdrop",
    "planet_backdrops",
    "music",
    "patch.ship_type.name",
    "patch.ship_type.image",
    "patch.ship_type.icon",
    "patch.ship_type.silhouette",
    "patch.ship_type.weapon.sound",
    "patch.ship_type.weapon.look",
];
const ALLOWED_IN_MANIFEST: [&str; 8] =
    ["name", "version", "description", "cosmetic", "authors", "licence", "license", "homepage"];
const ADVICE: &str = "Remove it, or remove `cosmetic = true` from mod.toml.";

#[derive(Deserialize)]
struct CosmeticTable {
    backdrop: Option<String>,
    #[serde(default)]
    planet_backdrops: Entries<String>,
    #[serde(default)]
    music: Vec<String>,
    #[serde(default)]
    patch: Patches,
}

#[derive(Default, Deserialize)]
struct Patches {
    #[serde(default)]
    ship_type: Vec<ShipPatch>,
}

#[derive(Deserialize)]
struct ShipPatch {
    name: Spanned<String>,
    image: Option<String>,
    icon: Option<String>,
    silhouette: Option<SilhouetteTable>,
    weapon: Option<WeaponPatch>,
}

#[derive(Deserialize)]
struct WeaponPatch {
    sound: Option<String>,
    look: Option<Spanned<String>>,
}

/// Loads a cosmetic mod, and refuses anything in it that could change the rules. The result is for
/// a window to lay over the match's own assets, in which an empty name removes the match's.
pub fn cosmetic_assets(pack: &Pack) -> Result<Assets, LoadError> {
    let manifest = &pack.manifest.source;
    if !pack.is_cosmetic() {
        let cause = format!("the mod {} is not cosmetic", quote(pack.name()));
        let advice = "Only a host can load it. If it changes no rule, add `cosmetic = true`.";
        return Err(manifest.file_error(&cause, advice));
    }
    check_keys(manifest, &manifest.parse()?, "", &ALLOWED_IN_MANIFEST)?;
    let is_content = |path: &str| path == MANIFEST || pack.content().any(|(it, _)| it == path);
    if let Some((path, source)) = pack.all().find(|(path, _)| !is_content(path)) {
        let what = if path.ends_with(".rhai") { "a script" } else { "a scenario or a test" };
        return Err(source.file_error(&format!("a cosmetic mod cannot hold {what}"), ADVICE));
    }
    let mut assets = Assets::default();
    assets.files.extend(files_of(pack));
    check_refused(pack)?;
    for (_, source) in pack.content() {
        check_keys(source, &source.parse()?, "", &ALLOWED)?;
        let top = References::new(source, std::slice::from_ref(pack)).toml()?;
        let table: CosmeticTable = source.deserialize(top)?;
        assets.backdrop = table.backdrop.or(assets.backdrop);
        let planets = table.planet_backdrops.iter();
        assets.planet_backdrops.extend(planets.map(|(it, to)| (it.get_ref().clone(), to.clone())));
        assets.music.extend(table.music);
        for patch in table.patch.ship_type {
            if let Some(look) = patch.weapon.as_ref().and_then(|weapon| weapon.look.as_ref()) {
                WeaponLook::check(source, look)?;
                weapon_look::record(&mut assets, patch.name.get_ref(), look.get_ref());
            }
            let look = assets.ships.entry(patch.name.get_ref().clone()).or_default();
            let silhouette = optional(&patch.silhouette, |it| it.load(source))?;
            look.silhouette = silhouette.or(look.silhouette.take());
            look.image = patch.image.or(look.image.take());
            look.icon = patch.icon.or(look.icon.take());
            look.weapon_sound = patch.weapon.and_then(|it| it.sound).or(look.weapon_sound.take());
        }
    }
    Ok(assets)
}

/// Checks the cosmetic mods among `packs`, and returns the others.
pub(crate) fn without_cosmetic(packs: &[Pack]) -> Result<Vec<Pack>, LoadError> {
    let (cosmetic, rest): (Vec<_>, Vec<_>) = packs.iter().cloned().partition(Pack::is_cosmetic);
    for pack in &cosmetic {
        cosmetic_assets(pack)?;
        if let Some(user) = rest.iter().find(|it| it.dependencies().any(|it| it == pack.name())) {
            let cause = format!("it needs the mod {}, which is cosmetic", quote(pack.name()));
            let advice = "A cosmetic mod is never part of a match, so remove that dependency.";
            return Err(user.manifest.source.file_error(&cause, advice));
        }
    }
    Ok(rest)
}

fn check_keys(source: &Source, table: &Table, at: &str, allowed: &[&str]) -> Result<(), LoadError> {
    for (key, value) in table.iter() {
        let (path, value) = (format!("{at}{}", key.get_ref()), value.get_ref());
        let inside = format!("{path}.");
        if allowed.iter().any(|it| it.starts_with(&inside)) {
            let own = if let Node::Table(table) = value { Some(table) } else { None };
            let mut tables = own.into_iter().chain(value.items());
            tables.try_for_each(|table| check_keys(source, table, &inside, allowed))?;
        } else if !allowed.contains(&&*path) {
            let cause = format!("a cosmetic mod cannot hold {}", quote(&path));
            let advice = format!("{ADVICE} This file may hold {}.", allowed.join(", "));
            return Err(source.error(key.span(), cause, advice));
        }
    }
    Ok(())
}
