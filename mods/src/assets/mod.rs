//! Images, sounds and translations: reading them from a mod, checking them, and naming them.
//!
//! A match's state holds only their [names and hashes](phalanx_sim::Assets). Nothing here decodes
//! an image or a compressed sound, so a server needs no decoder.

mod cosmetic;
mod file;
mod format;
mod looks;
mod references;
mod set;
mod translation;
mod vorbis;
mod weapon_look;

pub use cosmetic::cosmetic_assets;
pub(crate) use cosmetic::without_cosmetic;
pub use file::{AssetFile, asset_of};
pub use format::{MAX_AUDIO_SECONDS, MAX_IMAGE_SIDE, check_asset};
pub(crate) use looks::{gather, planet_backdrops_for_reload};
pub(crate) use references::References;
pub(crate) use set::{PackAssets, is_media};
pub use translation::{Translation, captures, language_of};
pub use vorbis::VorbisStream;
pub use weapon_look::WeaponLook;
