//! The names and hashes of the mods' images, sounds and translations, and where they are used. The
//! state never holds their bytes, and no rule depends on them.

use std::collections::BTreeMap;

use phalanx_engine::{Refusal, State};

use super::Silhouette;
use crate::limits::{
    MAX_ASSET_BYTES, MAX_ASSET_NAME_BYTES, MAX_ASSETS, MAX_MATCH_ASSET_BYTES, check_count,
};

/// The assets of a match. Each is named `MOD/path/in/mod.png`, in lower case.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assets {
    /// Every asset, by its name.
    pub files: BTreeMap<String, Asset>,
    /// How ships look and sound, by the name of their type.
    pub ships: BTreeMap<String, ShipLook>,
    /// The image behind every planet that has none of its own.
    pub backdrop: Option<String>,
    /// The images behind particular planets, by the planet's name.
    pub planet_backdrops: BTreeMap<String, String>,
    /// The tracks that are played in turn.
    pub music: Vec<String>,
}

/// What identifies the content of one file.
#[derive(State, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Asset {
    /// Its SHA-256, in lower-case hexadecimal.
    pub sha256: String,
    /// Its size.
    pub bytes: u32,
}

/// The assets of one type of ship.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShipLook {
    /// The ship from above, with its nose toward positive x.
    pub image: Option<String>,
    /// Its picture on buttons and in lists.
    pub icon: Option<String>,
    /// The sound of its weapon.
    pub weapon_sound: Option<String>,
    /// An outline that replaces the type's own. Only a cosmetic mod sets it.
    pub silhouette: Option<Silhouette>,
}

/// What an asset is, which follows from the end of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssetKind {
    /// A PNG image.
    Image,
    /// A sound or music, in WAV or Ogg Vorbis.
    Audio,
    /// A file such as `locale/de.toml`.
    Translation,
}

impl AssetKind {
    /// The kind of the asset that has this name or path, which must be in lower case.
    pub fn of(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1 {
            "png" => Some(Self::Image),
            "wav" | "ogg" => Some(Self::Audio),
            "toml" => Some(Self::Translation),
            _ => None,
        }
    }

    /// Describes the kind, for messages.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Image => "an image (.png)",
            Self::Audio => "a sound (.wav or .ogg)",
            Self::Translation => "a translation",
        }
    }
}

impl Asset {
    /// Describes the file that has this hash and size.
    pub fn new(sha256: [u8; 32], bytes: u32) -> Self {
        Self { sha256: sha256.iter().map(|byte| format!("{byte:02x}")).collect(), bytes }
    }

    /// Its hash as bytes, unless that is malformed.
    pub fn digest(&self) -> Option<[u8; 32]> {
        let digit = |byte: u8| b"0123456789abcdef".iter().position(|&it| it == byte);
        let (pairs, []) = self.sha256.as_bytes().as_chunks() else { return None };
        let bytes = pairs.iter().map(|&[high, low]| Some((digit(high)? * 16 + digit(low)?) as u8));
        bytes.collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

impl Assets {
    /// Returns the name of the asset that a script of the mod `pack` means by `written`. That is a
    /// path in the mod, or else the whole name of another mod's asset.
    pub fn find(&self, pack: &str, written: &str, kind: AssetKind) -> Result<&str, Refusal> {
        let path = written.replace('\\', "/").to_lowercase();
        let path = path.trim_start_matches("./");
        let own = self.files.get_key_value(&format!("{pack}/{path}"));
        match own.or_else(|| self.files.get_key_value(path)) {
            Some((name, _)) if AssetKind::of(name) == Some(kind) => Ok(name),
            Some(_) => Err(Refusal::invalid(format!("{written:?} is not {}", kind.describe()))),
            None => Err(Refusal::not_found(format!("the mod {pack} has no asset {written:?}"))),
        }
    }

    /// The image behind a planet. A copy such as `field-2` has the backdrop of `field`.
    pub fn backdrop_of(&self, planet: &str) -> Option<&str> {
        let original = planet.rsplit_once('-').filter(|(_, number)| number.parse::<u32>().is_ok());
        let own = self.planet_backdrops.get(planet);
        let own = own.or_else(|| self.planet_backdrops.get(original?.0));
        own.or(self.backdrop.as_ref()).map(String::as_str)
    }

    /// Refuses more than a match can hold, and a name or a hash that is malformed.
    pub fn check(&self) -> Result<(), Refusal> {
        check_count("assets", self.files.len() as u64, MAX_ASSETS)?;
        let total = self.files.values().map(|asset| u64::from(asset.bytes)).sum();
        check_count("bytes of assets", total, MAX_MATCH_ASSET_BYTES)?;
        for (name, asset) in &self.files {
            let is_plain = name.len() <= MAX_ASSET_NAME_BYTES && !name.contains(char::is_control);
            if !is_plain || AssetKind::of(name).is_none() || asset.digest().is_none() {
                return Err(Refusal::invalid("an asset has a malformed name or hash"));
            }
            check_count("bytes of one asset", asset.bytes.into(), MAX_ASSET_BYTES)?;
        }
        self.ships.values().flat_map(|look| &look.silhouette).try_for_each(Silhouette::check)
    }
}
