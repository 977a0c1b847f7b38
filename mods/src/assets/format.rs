//! Checks an asset's structure against the limits, without decoding it.

use std::ops::RangeInclusive;

use phalanx_sim::AssetKind;
use phalanx_sim::limits::MAX_ASSET_BYTES;

use super::{Translation, VorbisStream};

/// The most pixels along either side of an image. Every OpenGL ES 3 driver takes this size.
pub const MAX_IMAGE_SIDE: u32 = 2048;
/// The longest sound or track of music.
pub const MAX_AUDIO_SECONDS: u32 = 360;
const SAMPLE_RATES: RangeInclusive<u32> = 8_000..=96_000;
const MAX_TRANSLATION_BYTES: u32 = 256 << 10;

/// Checks the bytes of the asset that has this name or path. An error is the reason that they
/// cannot be used, and starts with "it".
pub fn check_asset(name: &str, bytes: &[u8]) -> Result<(), String> {
    check_size(name, bytes.len() as u64)?;
    match AssetKind::of(name) {
        Some(AssetKind::Image) => check_png(bytes),
        Some(AssetKind::Audio) if name.ends_with(".wav") => check_wav(bytes),
        Some(AssetKind::Audio) => VorbisStream::read(bytes).map(drop),
        Some(AssetKind::Translation) => Translation::parse(bytes, name)
            .map(drop)
            .map_err(|error| format!("it is not a translation: {}", error.cause())),
        None => Err("it is not an image, a sound or a translation".into()),
    }
}

pub(super) fn check_size(name: &str, bytes: u64) -> Result<(), String> {
    let is_text = AssetKind::of(name) == Some(AssetKind::Translation);
    let limit = if is_text { MAX_TRANSLATION_BYTES } else { MAX_ASSET_BYTES };
    if bytes > u64::from(limit) {
        return Err(format!("it has {bytes} bytes, past the limit of {} KiB", limit >> 10));
    }
    Ok(())
}

pub(super) fn check_audio(channels: u16, rate: u32, frames: u64) -> Result<(), String> {
    if !(1..=2).contains(&channels) {
        Err(format!("it has {channels} channels, and only mono and stereo are supported"))
    } else if !SAMPLE_RATES.contains(&rate) {
        let (least, most) = SAMPLE_RATES.into_inner();
        Err(format!("it has {rate} samples a second, outside {least} to {most}"))
    } else if frames > u64::from(rate) * u64::from(MAX_AUDIO_SECONDS) {
        let seconds = frames.div_ceil(rate.into());
        Err(format!("it lasts {seconds} seconds, past the limit of {MAX_AUDIO_SECONDS}"))
    } else {
        Ok(())
    }
}

fn check_png(bytes: &[u8]) -> Result<(), String> {
    let mut rest = bytes.strip_prefix(b"\x89PNG\r\n\x1a\n").ok_or("it is not a PNG image")?;
    let mut next = || png_chunk(&mut rest).ok_or("it is damaged or cut short");
    let (b"IHDR", &[w0, w1, w2, w3, h0, h1, h2, h3, _, _, _, _, _]) = next()? else {
        return Err("it has no PNG header".into());
    };
    let [width, height] = [[w0, w1, w2, w3], [h0, h1, h2, h3]].map(u32::from_be_bytes);
    if [width, height].iter().any(|side| !(1..=MAX_IMAGE_SIDE).contains(side)) {
        return Err(format!(
            "it is {width} by {height} pixels, and a side can have 1 to {MAX_IMAGE_SIDE}"
        ));
    }
    let mut has_pixels = false;
    loop {
        match next()?.0 {
            b"IDAT" => has_pixels = true,
            b"IEND" if has_pixels => return Ok(()),
            b"IEND" => return Err("it has no pixels".into()),
            _ => {}
        }
    }
}

/// Takes the type and the data of the next chunk, if it is whole and has the right checksum.
fn png_chunk<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8; 4], &'a [u8])> {
    let (length, after) = rest.split_first_chunk()?;
    let (chunk, after) =
        after.split_at_checked((u32::from_be_bytes(*length) as usize).checked_add(4)?)?;
    let (checksum, after) = after.split_first_chunk()?;
    *rest = after;
    chunk.split_first_chunk().filter(|_| crc32fast::hash(chunk) == u32::from_be_bytes(*checksum))
}

fn check_wav(bytes: &[u8]) -> Result<(), String> {
    let reader = hound::WavReader::new(bytes)
        .map_err(|error| format!("it is not an uncompressed WAV sound: {error}"))?;
    let (spec, samples) = (reader.spec(), u64::from(reader.len()));
    check_audio(spec.channels, spec.sample_rate, samples / u64::from(spec.channels.max(1)))?;
    if spec.bits_per_sample > 32 {
        return Err(format!("it has {} bits a sample, past the limit of 32", spec.bits_per_sample));
    } else if samples * u64::from(spec.bits_per_sample / 8) > reader.into_inner().len() as u64 {
        return Err("it is cut short".into());
    }
    Ok(())
}
