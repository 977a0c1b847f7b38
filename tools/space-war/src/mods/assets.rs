//! The images, sounds and translations on this machine, found by their hashes.
//!
//! An asset is looked for in the mods that this process has read, in the cache, and in the installed
//! mods. Its hash is checked whenever it is read from the disk.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use phalanx_mods::Pack;
use phalanx_mods::assets::{AssetFile, check_asset};
use phalanx_netplay::AssetStore;
use phalanx_sim::{Asset, AssetKind, Assets, SpaceWar, World};

use super::asset_cache::AssetCache;

/// A host reads an asset again for each part that it sends, so the latest are kept in memory.
const MAX_RECENT_BYTES: usize = 48 << 20;
const MAX_OFFERED: usize = 65_536;
/// The installed mods are read at most this often, however many assets are missing.
const SEARCH_PERIOD: Duration = Duration::from_secs(10);

static OFFERED: Mutex<BTreeMap<Asset, AssetFile>> = Mutex::new(BTreeMap::new());
static RECENT: Mutex<VecDeque<(Asset, Arc<[u8]>)>> = Mutex::new(VecDeque::new());
static SEARCHED_AT: Mutex<Option<Instant>> = Mutex::new(None);
static ARRIVALS: AtomicU64 = AtomicU64::new(0);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes the assets of these mods available to [`read`].
pub fn offer<'a>(packs: impl IntoIterator<Item = &'a Pack>) {
    let mut offered = lock(&OFFERED);
    if offered.len() > MAX_OFFERED {
        offered.clear();
    }
    for (_, file) in packs.into_iter().flat_map(Pack::assets) {
        if offered.insert(file.asset().clone(), file.clone()).is_none() {
            ARRIVALS.fetch_add(1, Ordering::Release);
        }
    }
}

/// A count that rises whenever an asset that was missing may have become available.
pub fn arrivals() -> u64 {
    ARRIVALS.load(Ordering::Acquire)
}

/// Returns the bytes that have this hash and size. It may use the disk.
pub fn read(asset: &Asset) -> Option<Arc<[u8]>> {
    if let Some((_, bytes)) = lock(&RECENT).iter().find(|(known, _)| known == asset) {
        return Some(bytes.clone());
    }
    let offered = || {
        let file = lock(&OFFERED).get(asset).cloned();
        file?.read()
    };
    let bytes = offered().or_else(|| AssetCache::own().read(asset)).or_else(|| {
        offer_installed();
        offered()
    })?;
    let mut recent = lock(&RECENT);
    recent.push_front((asset.clone(), bytes.clone()));
    let mut total = 0;
    recent.retain(|(_, bytes)| {
        // Counting a small file as larger bounds the length of the list.
        total += bytes.len().max(256 << 10);
        total <= MAX_RECENT_BYTES
    });
    Some(bytes)
}

fn offer_installed() {
    // The lock is held during the search, so that a second reader waits for its result.
    let mut searched_at = lock(&SEARCHED_AT);
    if searched_at.is_none_or(|at| at.elapsed() > SEARCH_PERIOD) {
        offer(super::installed().iter().flatten());
        *searched_at = Some(Instant::now());
    }
}

/// Copies a match's assets to the cache, so that its saves and replays still show them when the
/// mod's folder has changed or is not given. Calls `then` once all are there, on another thread
/// unless there are none. It stops waiting for those that are missing when it is called again.
pub(super) fn cache_all(assets: &Assets, then: impl FnOnce() + Send + 'static) {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let call = CALLS.fetch_add(1, Ordering::Relaxed) + 1;
    let mut left = Vec::from_iter(assets.files.values().cloned());
    if left.is_empty() {
        return then();
    }
    std::thread::spawn(move || {
        let (cache, mut seen) = (AssetCache::own(), None);
        while !left.is_empty() {
            if seen.replace(arrivals()) == seen {
                std::thread::sleep(Duration::from_millis(100));
                if CALLS.load(Ordering::Relaxed) != call {
                    return;
                }
                continue;
            }
            for asset in std::mem::take(&mut left).into_iter().filter(|asset| !cache.has(asset)) {
                match read(&asset).map(|bytes| cache.write(&asset, &bytes)) {
                    Some(Ok(())) => {}
                    Some(Err(error)) => return tracing::warn!("no asset is cached: {error}"),
                    None => left.push(asset),
                }
            }
        }
        then();
    });
}

/// What netplay fetches assets into, and serves them from.
pub(crate) struct Store;

impl AssetStore<SpaceWar> for Store {
    fn list(&self, world: &World) -> Vec<phalanx_netplay::Asset> {
        let assets = &world.rules().mods.assets;
        // A view has not passed the checks that a state has.
        let files = assets.check().into_iter().flat_map(|()| &assets.files);
        let mut list = Vec::from_iter(files.filter_map(|(name, it)| {
            Some(phalanx_netplay::Asset {
                name: name.clone(),
                sha256: it.digest()?,
                bytes: it.bytes,
            })
        }));
        // Music is the largest, and is missed the least.
        list.sort_by_key(|it| (AssetKind::of(&it.name) == Some(AssetKind::Audio), it.bytes));
        list
    }

    fn read(&self, asset: &phalanx_netplay::Asset) -> Option<Arc<[u8]>> {
        read(&Asset::new(asset.sha256, asset.bytes))
    }

    fn keep(&self, asset: &phalanx_netplay::Asset, content: Vec<u8>) -> Result<(), String> {
        check_asset(&asset.name, &content)?;
        let written = AssetCache::own().write(&Asset::new(asset.sha256, asset.bytes), &content);
        written.map_err(|error| format!("it cannot be cached: {error}"))?;
        ARRIVALS.fetch_add(1, Ordering::Release);
        Ok(())
    }
}
