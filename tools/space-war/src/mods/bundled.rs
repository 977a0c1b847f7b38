//! The mods that ship inside the binary. A match has one only if it asks for it: by one of its
//! scenarios, by `--mod`, or as a dependency. No other match pays for loading it.

use phalanx_mods::{LoadError, Pack};

/// The files of a mod in this crate's `packs`, embedded in the binary.
pub struct Bundled {
    /// The name in its manifest.
    pub name: &'static str,
    /// Whether its scenarios are listed with the base game's, in the menus, the lobby and the help.
    is_listed: bool,
    files: &'static [(&'static str, &'static [u8])],
}

macro_rules! bundled {
    ($name:literal, is_listed: $is_listed:literal, $($path:literal),+ $(,)?) => {
        Bundled {
            name: $name,
            is_listed: $is_listed,
            files: &[$(($path, include_bytes!(concat!("../../packs/", $name, "/", $path)))),+],
        }
    };
}

/// The tutorials. Their scenarios are in the order in which they are meant to be played.
#[rustfmt::skip]
pub const TUTORIALS: Bundled = bundled!(
    "tutorials", is_listed: false,
    "mod.toml", "common.toml", "lib/guide.rhai",
    "scenarios/tutorial-planet.toml", "planet.toml", "planet.rhai",
    "scenarios/tutorial-galaxy.toml", "galaxy.toml", "galaxy.rhai",
    "scenarios/tutorial-fleets.toml", "fleets.toml", "fleets.rhai",
    "scenarios/tutorial-economy.toml", "economy.toml", "economy.rhai",
    "scenarios/tutorial-hacking.toml", "hacking.toml", "hacking.rhai",
    "scenarios/tutorial-stealth.toml", "stealth.toml", "stealth.rhai",
);

const ALL: &[Bundled] = &[TUTORIALS];

impl Bundled {
    /// The name and the file of each of its scenarios, in the order of its list of files.
    pub fn scenarios(&self) -> impl Iterator<Item = (&'static str, &'static [u8])> + use<> {
        self.files.iter().filter_map(|&(path, bytes)| {
            Some((path.strip_prefix("scenarios/")?.strip_suffix(".toml")?, bytes))
        })
    }

    pub(crate) fn pack(&self) -> Result<Pack, LoadError> {
        Pack::from_files(self.name, self.files.iter().copied())
    }
}

pub(crate) fn all() -> &'static [Bundled] {
    ALL
}

pub(crate) fn named(name: &str) -> Option<&'static Bundled> {
    ALL.iter().find(|it| it.name == name)
}

pub(crate) fn with_scenario(name: &str) -> Option<&'static Bundled> {
    ALL.iter().find(|it| it.scenarios().any(|(own, _)| own == name))
}

pub(crate) fn listed_scenarios() -> impl Iterator<Item = &'static str> {
    ALL.iter().filter(|it| it.is_listed).flat_map(Bundled::scenarios).map(|(name, _)| name)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use phalanx_app::{App, Choices};
    use phalanx_mods::TestFile;

    use super::*;
    use crate::SpaceWarApp;

    fn from_folder(bundled: &Bundled) -> Pack {
        let packs = Path::new(env!("CARGO_MANIFEST_DIR")).join("packs");
        Pack::read(&packs.join(bundled.name)).unwrap()
    }

    #[test]
    fn a_bundled_mod_has_every_file_of_its_folder_but_the_tests() {
        for bundled in ALL {
            let (embedded, folder) = (bundled.pack().unwrap(), from_folder(bundled));
            let mut expected = folder.files().unwrap();
            expected.retain(|path, _| !path.starts_with("tests/"));
            assert_eq!((embedded.name(), embedded.files().unwrap()), (bundled.name, expected));
            assert_eq!(embedded.assets().count(), folder.assets().count());
        }
    }

    #[test]
    fn only_a_match_that_asks_for_a_bundled_mod_has_it() {
        let mods_of = |name: &str| {
            let scenario = SpaceWarApp::default().scenario_file(name.as_ref(), &Choices::default());
            let packs = scenario.map_err(|it| it.to_string())?.setup.rules.mods.packs;
            Ok::<_, String>(Vec::from_iter(packs.into_iter().map(|it| it.name)))
        };
        assert_eq!(mods_of("tutorial-fleets").unwrap(), ["tutorials"]);
        assert_eq!(mods_of("skirmish").unwrap(), [""; 0]);
        assert!(mods_of("tutorial-flets").unwrap_err().contains("mean \"tutorial-fleets\""));
    }

    #[test]
    fn each_tutorial_is_played_to_its_end() {
        let (game, packs) = (phalanx_mods::game(), [from_folder(&TUTORIALS)]);
        let mut played = 0;
        for (path, file) in TestFile::load_all(&game, &packs[0], &packs) {
            let file = file.unwrap_or_else(|error| panic!("{error}"));
            for name in file.names() {
                let failure = file.run(name).failure;
                assert!(failure.is_none(), "{path} {name}: {failure:?}");
                played += usize::from(name == "test_it_is_played_to_its_end");
            }
        }
        assert_eq!(played, TUTORIALS.scenarios().count());
    }
}
