//! What the window keeps with a save, and what it shows of one in a list.
//!
//! A save's [attachment](phalanx_app::Attachment) has up to three parts: a label, a picture and the
//! player's viewpoint. The last two show what one player sees and plans, so in a match with other
//! people they stay in that player's data folder instead.

#[allow(unsafe_code, reason = "every call of OpenGL is unsafe")]
mod capture;
mod index;
mod keeper;
mod label;
mod own_views;
mod picture;

pub(crate) use index::{Details, Index, StoredFile, remove_stale_labels};
pub(crate) use keeper::Keeper;
pub(crate) use label::Label;

/// The names of the parts of an attachment.
const LABEL: &str = "label";
const PICTURE: &str = "picture";
const VIEWPOINT: &str = "viewpoint";

/// Encodes a part with the names of its fields, so that a later release can add fields.
fn encode(part: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(part, &mut bytes).expect("a part encodes");
    bytes
}

fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    ciborium::from_reader(bytes).ok()
}

fn hash(text: &String) -> u64 {
    phalanx_engine::HashTree::of(text).root().0
}
