//! The cosmetic mods that one player has chosen.

use std::path::PathBuf;

use clap::ArgMatches;
use phalanx_app::{Error, terminal};
use phalanx_mods::Pack;
use phalanx_mods::assets::cosmetic_assets;
use phalanx_sim::Assets;

use super::{Installed, assets, open};
use crate::options::MODS;

/// The newest version of each installed cosmetic mod, sorted by name.
pub fn installed_cosmetic() -> Vec<Pack> {
    Installed::read().newest().into_iter().filter(Pack::is_cosmetic).collect()
}

/// Loads a cosmetic mod, and makes its files available to [`assets::read`].
pub fn load_cosmetic(pack: &Pack) -> Result<Assets, Error> {
    assets::offer([pack]);
    Ok(cosmetic_assets(pack)?)
}

/// Loads the cosmetic mods that a command line gives to a subcommand that can open a window.
pub(crate) fn cosmetic_given(matches: &ArgMatches) -> Result<Vec<Assets>, Error> {
    let (args, takes_others) = match matches.subcommand() {
        Some(("play" | "host", args)) => (args, true),
        Some(("join", args)) => (args, false),
        Some(("replay", args)) if let Some(("watch", args)) = args.subcommand() => (args, false),
        _ => return Ok(Vec::new()),
    };
    let mut loaded = Vec::new();
    for choice in args.get_many::<PathBuf>(MODS).into_iter().flatten() {
        let pack = open(choice)?;
        if pack.is_cosmetic() {
            loaded.push(load_cosmetic(&pack)?);
        } else if !takes_others {
            assets::offer([&pack]);
            terminal::note(format_args!(
                "{} is not cosmetic, and a match has its host's mods, so --mod only supplies the \
                 images and sounds that they share",
                pack.name()
            ));
        }
    }
    Ok(loaded)
}
