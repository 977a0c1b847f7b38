//! The one place that knows how messages are encoded and compressed.

use std::io::Read;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::state::{DecodeError, Decoded};

/// The most that one state may take, uncompressed.
pub const MAX_STATE_BYTES: usize = 1 << 30;

/// The most memory that decoding one message may claim. Without a limit, nine bytes can abort
/// the process.
const MAX_CLAIM: usize = 64 << 20;

/// Encodes a message.
///
/// # Panics
/// If the type's `Serialize` fails, which derived ones do not.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(message, bincode::config::standard()).expect("a message encodes")
}

/// Decodes exactly one message.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Decoded<T> {
    let config = bincode::config::standard().with_limit::<MAX_CLAIM>();
    match bincode::serde::decode_from_slice(bytes, config) {
        Ok((message, read)) if read == bytes.len() => Ok(message),
        _ => Err(DecodeError::new("the message is malformed")),
    }
}

/// Compresses bytes.
///
/// # Panics
/// If memory runs out.
pub fn compress(bytes: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(bytes, 1).expect("compressing to memory succeeds")
}

/// Undoes [`compress`], up to [`MAX_STATE_BYTES`]. Memory grows only as data appears.
pub fn decompress(bytes: &[u8]) -> Decoded<Vec<u8>> {
    let mut plain = Vec::new();
    zstd::Decoder::with_buffer(bytes)
        .and_then(|decoder| decoder.take(MAX_STATE_BYTES as u64 + 1).read_to_end(&mut plain))
        .map_err(|error| DecodeError::new(format!("it does not decompress: {error}")))?;
    if plain.len() > MAX_STATE_BYTES {
        return Err(DecodeError::new("it is past the limit of 1 GiB"));
    }
    Ok(plain)
}
