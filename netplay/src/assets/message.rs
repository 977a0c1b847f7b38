//! A client's request for parts of assets, and the blob that answers it.

use phalanx_engine::codec;
use serde::{Deserialize, Serialize};

use crate::connection::messages;

messages!(Assets: Request);

/// The most bytes and the most parts that one request asks for.
pub(super) const MAX_REQUEST_BYTES: u32 = 64 << 10;
pub(super) const MAX_PARTS: usize = 32;

/// Starts a reply. It is not a round and its complement, so no state or patch starts with it.
const REPLY_HEAD: &[u8] = b"assets\0\0";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    /// The reply repeats it.
    pub(super) serial: u32,
    pub(super) parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    pub(super) sha256: [u8; 32],
    pub(super) offset: u32,
    pub(super) bytes: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Reply {
    pub(super) serial: u32,
    /// The content of each part. It is empty if the host does not serve that asset.
    pub(super) parts: Vec<Vec<u8>>,
}

/// Whether a blob answers a request for assets.
pub(crate) fn is_reply(blob: &[u8]) -> bool {
    blob.starts_with(REPLY_HEAD)
}

impl Request {
    pub(super) fn bytes(&self) -> u64 {
        self.parts.iter().map(|part| u64::from(part.bytes)).sum()
    }
}

impl Reply {
    pub(super) fn to_blob(&self) -> Vec<u8> {
        [REPLY_HEAD, &codec::encode(self)].concat()
    }

    pub(super) fn from_blob(blob: &[u8]) -> Option<Self> {
        let is_small = blob.len() <= 2 * MAX_REQUEST_BYTES as usize;
        codec::decode(blob.strip_prefix(REPLY_HEAD).filter(|_| is_small)?).ok()
    }
}
