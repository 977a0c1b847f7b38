//! The paths inside a mod, which must mean the same on every system and stay inside it, and the
//! limits on its files.

use phalanx_text::{MAX_FILE_BYTES, is_control, quote};
use unicode_normalization::UnicodeNormalization;

use crate::LoadError;

/// The size limit for each file of a mod, except scenarios.
const MAX_PACK_FILE_BYTES: usize = 256 << 10;
/// The most files of data, scripts and scenarios in one mod.
pub(super) const MAX_PACK_FILES: usize = 256;
/// The size limit for all of a mod's files together, except scenarios.
pub(super) const MAX_PACK_BYTES: usize = 1 << 20;
/// The most bytes of one mod's scenarios that a match stores, and so hashes on every step.
pub(super) const MAX_SHARED_SCENARIO_BYTES: usize = 128 << 10;

pub(super) const SCENARIOS: &str = "scenarios/";

const MAX_DEPTH: usize = 4;
const MAX_BYTES: usize = 160;

/// Validates a path inside a mod, and normalises it to lower case, forward slashes and composed
/// accents (NFC).
pub(crate) fn fold(written: &str) -> Result<String, String> {
    match fold_any(written)? {
        path if is_read(&path) => Ok(path),
        _ => Err(format!("the path {} ends in neither .toml nor .rhai", quote(written))),
    }
}

/// Normalises a path as [`fold`] does, without validating it.
pub(crate) fn normalise(written: &str) -> String {
    let path: String = written.replace('\\', "/").to_lowercase().nfc().collect();
    path.trim_start_matches("./").into()
}

/// As [`fold`], for a file of any kind.
pub(crate) fn fold_any(written: &str) -> Result<String, String> {
    let path = &normalise(written);
    let parts = Vec::from_iter(path.split('/'));
    let problem = if parts.contains(&"..") || path.starts_with('/') || path.contains(':') {
        "leads out of the mod's folder".into()
    } else if parts.len() > MAX_DEPTH || path.len() > MAX_BYTES {
        format!("is past the limit of {MAX_DEPTH} parts or {MAX_BYTES} bytes")
    } else if !parts.into_iter().all(is_portable) {
        "has a name that not every system can store".into()
    } else {
        return Ok(path.to_owned());
    };
    Err(format!("the path {} {problem}", quote(written)))
}

/// Refuses the path of a file in a packed mod if it leads out of the mod's folder, or if some
/// system could not store it. Otherwise returns a form that is equal for all spellings of the same
/// path.
pub fn check_path(written: &str) -> Result<String, String> {
    let path = normalise(written);
    match path.split('/').all(|part| is_portable(part) && !part.contains(':')) {
        true if path.len() <= 2 * MAX_BYTES => Ok(path),
        _ => Err(format!("the path {} has a name that not every system can store", quote(written))),
    }
}

/// Whether a file of this name is part of the mod. Others, such as a README, are passed over.
pub(super) fn is_read(name: &str) -> bool {
    [".toml", ".rhai"].iter().any(|ending| name.to_lowercase().ends_with(ending))
}

fn is_portable(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end();
    let is_device = ["con", "prn", "aux", "nul"].contains(&stem)
        || ["com", "lpt"]
            .iter()
            .any(|it| stem.strip_prefix(it).is_some_and(|n| n.parse::<u8>().is_ok()));
    let is_odd = |c: char| is_control(c) || "*?\"<>|".contains(c);
    !(stem.is_empty() || is_device || name.ends_with(['.', ' ']) || name.contains(is_odd))
}

pub(super) fn check_size(file: &str, path: &str, bytes: u64) -> Result<(), LoadError> {
    let limit = if path.starts_with(SCENARIOS) { MAX_FILE_BYTES } else { MAX_PACK_FILE_BYTES };
    if bytes <= limit as u64 {
        return Ok(());
    }
    let cause = format!("the file has {bytes} bytes, past the limit of {} KiB", limit >> 10);
    Err(LoadError::new(file, cause, "Split it, or check that it is the right file."))
}

pub(super) fn too_large_error(file: &str) -> LoadError {
    let size = MAX_PACK_BYTES >> 20;
    let cause =
        format!("this takes the mod past the limit of {MAX_PACK_FILES} files or {size} MiB");
    LoadError::new(file, cause, "Split the mod in two.")
}
