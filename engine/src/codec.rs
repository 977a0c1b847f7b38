//! The one place that knows how messages are encoded and compressed.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::state::{DecodeError, Decoded};

/// The largest allowed size of an uncompressed state, in bytes.
pub const MAX_STATE_BYTES: usize = 1 << 30;

/// The most memory that decoding one message may allocate. Without a limit, a nine-byte message can
/// abort the process.
const MAX_DECODE_BYTES: usize = 64 << 20;

/// Compressed data may expand to this many times its size, plus `SPARE_BYTES`. Without a limit, 36
/// kB can expand to a gigabyte. The space war's states have a ratio below 20.
const MAX_RATIO: usize = 64;
const SPARE_BYTES: usize = 256 << 10;

/// The largest output that [`decompress_after`] returns.
const MAX_DELTA_OUTPUT_BYTES: usize = 64 << 20;

/// The largest window that [`decompress`] accepts, as a power of two. zstd allocates the window
/// that a frame's header asks for, by default up to 128 MiB. [`compress`] asks for at most 512 KiB.
const MAX_WINDOW_LOG: u32 = 20;
/// The smallest window that zstd has.
const MIN_WINDOW_BYTES: usize = 1 << 10;

/// The magic number of a zstd skippable frame, which decoders ignore. The frame's length follows
/// it.
const PADDING_MAGIC: u32 = 0x184d_2a50;

/// Encodes a message.
///
/// # Panics
/// If the type's `Serialize` fails, which derived ones do not.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(message, bincode::config::standard()).expect("a message encodes")
}

/// Decodes exactly one message.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Decoded<T> {
    let config = bincode::config::standard().with_limit::<MAX_DECODE_BYTES>();
    match bincode::serde::decode_from_slice(bytes, config) {
        Ok((message, read)) if read == bytes.len() => Ok(message),
        _ => Err(DecodeError::new("the message is malformed")),
    }
}

/// Compresses bytes. If the compression ratio is higher than [`decompress`] accepts, the output is
/// padded.
///
/// # Panics
/// If memory runs out.
pub fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut packed = zstd::bulk::compress(bytes, 1).expect("compressing to memory succeeds");
    let least = bytes.len().min(MAX_STATE_BYTES).saturating_sub(SPARE_BYTES).div_ceil(MAX_RATIO);
    let padding = least.saturating_sub(packed.len());
    if padding > 0 {
        packed.extend([PADDING_MAGIC, padding as u32].map(u32::to_le_bytes).as_flattened());
        packed.resize(packed.len() + padding, 0);
    }
    packed
}

/// Decompresses the output of [`compress`], up to [`MAX_STATE_BYTES`]. Memory is allocated only as
/// output is produced, and stays proportional to the size of `bytes`.
pub fn decompress(bytes: &[u8]) -> Decoded<Vec<u8>> {
    let in_proportion = bytes.len().saturating_mul(MAX_RATIO).saturating_add(SPARE_BYTES);
    let limit = in_proportion.min(MAX_STATE_BYTES);
    let plain = read_capped(zstd::Decoder::with_buffer(bytes), MAX_WINDOW_LOG, limit)?;
    if plain.len() > MAX_STATE_BYTES {
        return Err(DecodeError::new("it is past the limit of 1 GiB"));
    }
    if plain.len() > limit {
        return Err(DecodeError::new("it decompresses to too much data for its compressed size"));
    }
    Ok(plain)
}

/// Compresses `bytes` using `earlier`, similar data that the receiver already has, as a dictionary.
pub(crate) fn compress_after(earlier: &[u8], bytes: &[u8]) -> Vec<u8> {
    let compress = || {
        let mut encoder = zstd::Encoder::with_ref_prefix(Vec::new(), 3, earlier)?;
        encoder.set_pledged_src_size(Some(bytes.len() as u64))?;
        encoder.window_log((earlier.len() + bytes.len()).max(1024).ilog2().min(26) + 1)?;
        encoder.write_all(bytes)?;
        encoder.finish()
    };
    compress().expect("compressing to memory succeeds")
}

/// Undoes [`compress_after`].
pub(crate) fn decompress_after(earlier: &[u8], bytes: &[u8]) -> Decoded<Vec<u8>> {
    let limit = bytes.len().saturating_mul(MAX_RATIO * MAX_RATIO).saturating_add(2 * earlier.len());
    let limit = limit.min(MAX_DELTA_OUTPUT_BYTES);
    // The encoder's window holds all of the content, so its header asks for just the content's
    // size.
    let window_log = limit.max(MIN_WINDOW_BYTES).next_power_of_two().ilog2();
    let plain = read_capped(zstd::Decoder::with_ref_prefix(bytes, earlier), window_log, limit)?;
    if plain.len() > limit {
        return Err(DecodeError::new("it decompresses to too much data"));
    }
    Ok(plain)
}

/// Reads at most one byte more than `limit`, and refuses a frame that asks for a larger window.
fn read_capped(
    decoder: io::Result<zstd::Decoder<'_, &[u8]>>,
    window_log: u32,
    limit: usize,
) -> Decoded<Vec<u8>> {
    let mut plain = Vec::new();
    decoder
        .and_then(|mut decoder| {
            decoder.window_log_max(window_log)?;
            decoder.take(limit as u64 + 1).read_to_end(&mut plain)
        })
        .map_err(|error| DecodeError::new(format!("it does not decompress: {error}")))?;
    Ok(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A whole frame that holds one byte, and whose header asks for a window of this size.
    fn frame_with_window(window_log: u8) -> [u8; 10] {
        [0x28, 0xb5, 0x2f, 0xfd, 0, (window_log - 10) << 3, 0b1001, 0, 0, b'x']
    }

    #[test]
    fn a_few_bytes_cannot_ask_for_a_large_window() {
        let (modest, greedy) = (frame_with_window(12), frame_with_window(27));
        let greedy_second = [modest, greedy].concat();
        for decode in [decompress, |bytes: &[u8]| decompress_after(b"earlier", bytes)] {
            assert_eq!(decode(&modest).unwrap(), b"x");
            for bytes in [&greedy[..], &greedy_second] {
                let error = decode(bytes).unwrap_err().to_string();
                assert!(error.contains("too much memory"), "{error}");
            }
        }
    }

    #[test]
    fn the_window_fits_whatever_is_compressed_here() {
        let text = |len: usize| {
            Vec::from_iter(
                (0..len).map(|at| crate::state::hash_bytes(&(at / 4).to_le_bytes()) as u8),
            )
        };
        let texts = [0, 1, 1000, 1025, 300 << 10, 3 << 20].map(text);
        for plain in &texts {
            assert!(decompress(&compress(plain)).unwrap() == *plain, "{}", plain.len());
            for earlier in &texts {
                let again = decompress_after(earlier, &compress_after(earlier, plain)).unwrap();
                assert!(again == *plain, "{} after {}", plain.len(), earlier.len());
            }
        }
    }
}
