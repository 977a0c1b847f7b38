//! One asset of a mod, and where its bytes are.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use phalanx_sim::Asset;
use phalanx_sim::limits::MAX_ASSET_BYTES;
use sha2::{Digest, Sha256};

use super::format::{check_asset, check_size};

/// A file that was written more recently than this may be written again without a change of its
/// time, since some file systems count in whole seconds.
const SETTLED_AFTER: Duration = Duration::from_secs(3);
const MAX_REMEMBERED: usize = 16_384;

/// An asset of a [`Pack`](crate::Pack) that has passed its checks.
#[derive(Clone)]
pub struct AssetFile {
    asset: Asset,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    Disk(PathBuf),
    Memory(Arc<[u8]>),
    /// The mod was rebuilt from a match, which holds only the hash.
    Match,
}

/// Returns the hash and the size of these bytes.
pub fn asset_of(bytes: &[u8]) -> Asset {
    Asset::new(Sha256::digest(bytes).into(), bytes.len().try_into().unwrap_or(u32::MAX))
}

impl AssetFile {
    /// Its hash and size.
    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    /// Returns its bytes. There are none if the file has changed since the mod was read, or if the
    /// mod was rebuilt from a match.
    pub fn read(&self) -> Option<Arc<[u8]>> {
        match &self.origin {
            Origin::Disk(path) => {
                read_bounded(path).ok().filter(|it| asset_of(it) == self.asset).map(Arc::from)
            }
            Origin::Memory(bytes) => Some(bytes.clone()),
            Origin::Match => None,
        }
    }

    pub(super) fn from_match(asset: Asset) -> Self {
        Self { asset, origin: Origin::Match }
    }

    /// An error is the reason that the bytes cannot be used.
    pub(super) fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, String> {
        check_asset(name, bytes)?;
        Ok(Self { asset: asset_of(bytes), origin: Origin::Memory(bytes.into()) })
    }

    /// Checks and hashes a file. A host looks at its mods several times a second, so the result is
    /// remembered for as long as the file's size and time stay the same.
    pub(super) fn from_disk(name: &str, path: &Path) -> Result<Self, String> {
        type Checked = BTreeMap<PathBuf, ((u64, SystemTime), Result<Asset, String>)>;
        static CHECKED: Mutex<Checked> = Mutex::new(BTreeMap::new());
        let checked = || CHECKED.lock().unwrap_or_else(PoisonError::into_inner);

        let unreadable = |error: io::Error| format!("it cannot be read: {error}");
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err("it is a pipe or a device, not a file".into());
        }
        check_size(name, metadata.len())?;
        let is_settled = |time: &SystemTime| time.elapsed().is_ok_and(|age| age > SETTLED_AFTER);
        let stamp = metadata.modified().ok().filter(is_settled).map(|time| (metadata.len(), time));
        let known = checked().get(path).filter(|it| Some(it.0) == stamp).map(|it| it.1.clone());
        let result = match known {
            Some(result) => result,
            None => {
                let bytes = read_bounded(path).map_err(unreadable)?;
                let result = check_asset(name, &bytes).map(|()| asset_of(&bytes));
                let mut checked = checked();
                if checked.len() >= MAX_REMEMBERED {
                    checked.clear();
                }
                checked.extend(stamp.map(|stamp| (path.to_owned(), (stamp, result.clone()))));
                result
            }
        };
        result.map(|asset| Self { asset, origin: Origin::Disk(path.to_owned()) })
    }
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(u64::from(MAX_ASSET_BYTES) + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
