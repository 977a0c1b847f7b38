//! The player's settings, which are stored in `settings.toml` in the data folder.

mod keys;
mod layouts;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub(crate) use keys::{GROUP_KEYS, Hotkey, Keys, SEEK_KEYS};
pub(crate) use layouts::Layout;
use phalanx_engine::files::atomic::{self, Draft};
use serde::{Deserialize, Serialize};

pub(crate) const UI_SCALE: RangeInclusive<f32> = 0.6..=2.5;
pub(crate) const FRAME_CAP: RangeInclusive<u32> = 10..=500;
const MAX_RECENT: usize = 8;
const MUSIC_VOLUME: u8 = 70;

/// The player's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub(crate) name: String,
    pub(crate) ui_scale: f32,
    /// The maximum number of frames per second.
    pub(crate) frame_cap: u32,
    pub(crate) vsync: bool,
    pub(crate) fullscreen: bool,
    /// The sound volume, in percent.
    pub(crate) volume: u8,
    /// The volume of music, in percent of the sound volume.
    #[serde(skip_serializing_if = "is_default_music_volume")]
    pub(crate) music_volume: u8,
    /// The language of mods' translations, such as `pt-BR`. If it is empty, the system's is used.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) language: String,
    /// The names of the installed cosmetic mods that are on. A later one overrides an earlier.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) cosmetic_mods: Vec<String>,
    pub(crate) edge_pan: bool,
    /// Whether the window advises the player what to do next.
    #[serde(skip_serializing_if = "Clone::clone")]
    pub(crate) advice: bool,
    /// How many hints the player followed in a release that had no tutorials. Such a player is not
    /// treated as new.
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) hints_done: usize,
    /// The scenario names of the tutorials that the player has finished.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) tutorials_done: BTreeSet<String>,
    /// The hosts that were last joined, the latest first.
    pub(crate) recent: Vec<String>,
    pub(crate) keys: Keys,
    /// The saved layouts of structures, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) layouts: BTreeMap<String, Layout>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

fn is_default_music_volume(volume: &u8) -> bool {
    *volume == MUSIC_VOLUME
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: "Commander".into(),
            ui_scale: 1.0,
            frame_cap: 144,
            vsync: true,
            fullscreen: false,
            volume: 60,
            music_volume: MUSIC_VOLUME,
            language: String::new(),
            cosmetic_mods: Vec::new(),
            edge_pan: true,
            advice: true,
            hints_done: 0,
            tutorials_done: BTreeSet::new(),
            recent: Vec::new(),
            keys: Keys::default(),
            layouts: BTreeMap::new(),
        }
    }
}

impl Settings {
    pub(crate) fn path() -> PathBuf {
        phalanx_app::home::folder().join("settings.toml")
    }

    /// Returns the player name from the settings file. If the file is invalid, this returns the
    /// default name and leaves it to the window to report the error.
    pub(crate) fn stored_name() -> String {
        let bytes = std::fs::read(Self::path()).unwrap_or_default();
        Self::parse(&bytes).unwrap_or_default().name
    }

    /// Loads the settings. A file that cannot be read is renamed, so that the next save does not
    /// overwrite it.
    pub(crate) fn load(path: &Path) -> Result<Self, String> {
        let read = match std::fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            read => read.map_err(|error| error.to_string()),
        };
        read.and_then(|bytes| Self::parse(&bytes)).map_err(|cause| {
            let kept = atomic::move_aside(path, "broken")
                .map(|aside| format!(" The file is kept as {}.", aside.display()));
            let (path, kept) = (path.display(), kept.unwrap_or_default());
            format!("{path}: {}\nThe default settings are in use.{kept}", cause.trim_end())
        })
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = phalanx_text::decode_strict(bytes, "settings").map_err(|error| {
            let (line, column) = error.position().unwrap_or((1, 1));
            format!("line {line}, column {column}: {}", error.cause())
        })?;
        let mut settings: Self = toml::from_str(&text).map_err(|it| it.to_string())?;
        let within =
            |result: Result<(), phalanx_engine::Refusal>| result.map_err(|it| it.to_string());
        within(phalanx_sim::within("ui_scale", settings.ui_scale, UI_SCALE))?;
        within(phalanx_sim::within("frame_cap", settings.frame_cap, FRAME_CAP))?;
        within(phalanx_sim::within("volume", settings.volume, 0..=100))?;
        within(phalanx_sim::within("music_volume", settings.music_volume, 0..=100))?;
        for (name, layout) in &settings.layouts {
            layout.check().map_err(|why| format!("the layout {name:?}: {why}"))?;
        }
        settings.recent.truncate(MAX_RECENT);
        Ok(settings)
    }

    pub(crate) fn store(&self, path: &Path) -> Result<(), String> {
        let write = || -> io::Result<()> {
            atomic::create_folder(path.parent().unwrap_or(path))?;
            // The user may have edited the file since it was loaded, or moving it may have failed.
            if atomic::if_found(std::fs::read(path))?.is_some_and(|old| Self::parse(&old).is_err())
            {
                atomic::move_aside(path, "broken")?;
            }
            // Make the file private, because the recent hosts can include invite codes.
            let mut draft = Draft::private(path)?;
            draft.file().write_all(toml::to_string(self).map_err(io::Error::other)?.as_bytes())?;
            draft.commit()
        };
        write().map_err(|error| {
            format!("your settings could not be kept in {}: {error}", path.display())
        })
    }

    pub(crate) fn remember_host(&mut self, address: &str) {
        self.recent.retain(|known| known != address);
        self.recent.insert(0, address.to_owned());
        self.recent.truncate(MAX_RECENT);
    }
}

#[cfg(test)]
mod tests {
    use egui::Key;

    use super::*;

    #[test]
    fn settings_round_trip_and_binding_a_used_key_swaps_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/settings.toml");
        let mut settings = Settings {
            ui_scale: 1.25,
            frame_cap: 30,
            vsync: false,
            volume: 5,
            ..Settings::default()
        };
        settings.keys.bind(Hotkey::Stop, Key::A).unwrap();
        settings.keys.bind(Hotkey::Hold, Key::S).unwrap();
        settings.keys.bind(Hotkey::Ping, Key::F9).unwrap();
        assert!(settings.keys.bind(Hotkey::Stop, Key::Num1).is_err());
        let layout = Layout::new(&[("reactor", [10.0, 0.0].into()), ("mine", [90.0, 5.0].into())]);
        settings.layouts.insert("My base".into(), layout);
        settings.store(&path).unwrap();
        let loaded = Settings::load(&path).unwrap();
        assert_eq!((loaded.keys.of(Hotkey::AttackMove), loaded), (Key::H, settings));
    }

    #[test]
    fn the_settings_of_the_first_release_are_all_kept() {
        let old = include_str!("../../../../tests/fixtures/format-1/settings.toml");
        assert_eq!(toml::to_string(&Settings::parse(old.as_bytes()).unwrap()).unwrap(), old);
    }

    #[test]
    fn a_hand_edited_file_with_a_bom_and_crlf_is_accepted() {
        let typed = Settings::parse("\u{feff}ui_scale = 2\r\n[keys]\r\nstop = 'f9'\r\n".as_bytes())
            .unwrap();
        assert_eq!((typed.ui_scale, typed.keys.of(Hotkey::Stop)), (2.0, Key::F9));
    }

    #[test]
    fn a_file_with_a_mistake_is_named_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        let mistakes = [
            ("\nvolum = 3", "line 2", "broken.toml"),
            ("ui_scale = nan", "ui_scale is NaN", "broken-2.toml"),
            ("frame_cap = 0", "outside 10 to 500", "broken-3.toml"),
            ("keys.stop = 'Sotp'", "no key is called", "broken-4.toml"),
            ("layouts.wall = []", "the layout \"wall\": the number of structures", "broken-5.toml"),
        ];
        for (text, cause, _) in mistakes {
            std::fs::write(&path, text).unwrap();
            let message = Settings::load(&path).unwrap_err();
            assert!(message.contains(cause) && message.contains("settings.toml"), "{message}");
        }
        std::fs::write(&path, "typed while playing").unwrap();
        Settings::default().store(&path).unwrap();
        let last = ("typed while playing", "", "broken-6.toml");
        for (text, _, kept) in mistakes.into_iter().chain([last]) {
            assert_eq!(std::fs::read_to_string(path.with_extension(kept)).unwrap(), text);
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_new_file_is_private_and_a_link_to_it_stays() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let [path, target] = ["settings.toml", "dotfile"].map(|name| folder.path().join(name));
        symlink(&target, &path).unwrap();
        Settings::default().store(&path).unwrap();
        assert!(path.is_symlink());
        assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}
