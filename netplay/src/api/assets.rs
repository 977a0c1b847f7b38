//! Files that a match refers to by their hashes, and that are not part of its state.

use std::sync::Arc;

use phalanx_engine::Game;

/// The largest asset that a client fetches.
pub const MAX_ASSET_BYTES: u32 = 16 << 20;

/// A file that a match refers to, such as an image.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Asset {
    /// What the game calls it.
    pub name: String,
    /// The SHA-256 of its content.
    pub sha256: [u8; 32],
    /// Its size.
    pub bytes: u32,
}

/// The assets on one machine. A client that has a store fetches what it lacks from its host, in the
/// background. A host that has one serves the assets of its match.
///
/// Only [`list`](Self::list) is called on the sim thread, so the others may use the disk.
pub trait AssetStore<G: Game>: Send + Sync + 'static {
    /// The assets that a state or a view refers to, in the order in which to fetch them.
    fn list(&self, world: &G::World) -> Vec<Asset>;

    /// Returns an asset's content, if this machine has it. A host calls this for every 64 KiB that
    /// it sends.
    fn read(&self, asset: &Asset) -> Option<Arc<[u8]>>;

    /// Keeps content that has the asset's hash and size. An error is the reason that it cannot be
    /// used, and the asset is then not fetched again.
    fn keep(&self, asset: &Asset, content: Vec<u8>) -> Result<(), String>;
}
