//! Collects a match's assets, and what its files use them for.

use std::collections::BTreeMap;

use phalanx_sim::{Assets, ShipLook};

use super::references::check_refused;
use super::weapon_look;
use crate::canonical::quoted;
use crate::file::File;
use crate::spanned::Spanned;
use crate::tables::TopTable;
use crate::{LoadError, Pack};

/// Returns the assets of `packs` as `files` use them, and warnings about those that are left out.
/// A later file overrides an earlier one, but the tracks of music add up.
pub(crate) fn gather(
    packs: &[Pack],
    files: &[&File],
) -> Result<(Assets, Vec<LoadError>), LoadError> {
    let (mut assets, mut warnings) = (Assets::default(), Vec::new());
    for pack in packs {
        assets.files.extend(files_of(pack));
        warnings.extend(check_refused(pack)?);
    }
    for File { top, .. } in files {
        for ship in &top.ship_type {
            let mut look = ShipLook::default();
            (look.image, look.icon) = (named(&ship.image), named(&ship.icon));
            look.weapon_sound = ship.weapon.as_ref().and_then(|weapon| named(&weapon.sound));
            assets.ships.insert(ship.name.get_ref().clone(), look);
            if let Some(look) = ship.weapon.as_ref().and_then(|weapon| weapon.look.as_ref()) {
                weapon_look::record(&mut assets, ship.name.get_ref(), look.get_ref());
            }
        }
        if top.backdrop.is_some() {
            assets.backdrop = named(&top.backdrop);
        }
        assets.planet_backdrops.extend(planet_backdrops(top));
        assets.music.extend(top.music.iter().map(|track| track.get_ref().clone()));
    }
    assets.ships.retain(|_, look| *look != ShipLook::default());
    assets.planet_backdrops.retain(|_, image| !image.is_empty());
    assets.music.retain(|track| !track.is_empty());
    Ok((assets, warnings))
}

/// Writes the backdrops of a scenario's planets as one line of TOML, since a reload does not read
/// the planets again.
pub(crate) fn planet_backdrops_for_reload(top: &TopTable) -> String {
    let entries = planet_backdrops(top).into_iter();
    let entries =
        entries.map(|(planet, image)| format!("{} = {}", quoted(&planet), quoted(&image)));
    match Vec::from_iter(entries).join(", ") {
        entries if entries.is_empty() => entries,
        entries => format!("planet_backdrops = {{{entries}}}\n"),
    }
}

pub(super) fn files_of(pack: &Pack) -> impl Iterator<Item = (String, phalanx_sim::Asset)> {
    pack.assets().map(|(path, file)| (format!("{}/{path}", pack.name()), file.asset().clone()))
}

fn planet_backdrops(top: &TopTable) -> BTreeMap<String, String> {
    let listed = top.planet_backdrops.iter().map(|(planet, image)| (planet, image));
    let own = top.planet.iter().filter_map(|it| Some((&it.name, it.backdrop.as_ref()?)));
    let all = listed.chain(own);
    all.map(|(planet, image)| (planet.get_ref().clone(), image.get_ref().clone())).collect()
}

fn named(asset: &Option<Spanned<String>>) -> Option<String> {
    asset.as_ref().map(|name| name.get_ref().clone()).filter(|name| !name.is_empty())
}
