//! Where the game keeps its own files.

use std::path::{Path, PathBuf};

use phalanx_qa::archive::Shelf;

/// Names the last `--record` file, which is on no shelf.
const LAST_RECORD: &str = "last-record.txt";

/// `PHALANX_HOME`, or else the user's data folder.
pub(crate) fn folder() -> PathBuf {
    match std::env::var_os("PHALANX_HOME").filter(|home| !home.is_empty()) {
        Some(home) => home.into(),
        None => dirs::data_local_dir().unwrap_or_else(std::env::temp_dir).join("phalanx"),
    }
}

pub(crate) fn replays() -> Shelf {
    Shelf::replays(folder().join("replays"))
}

pub(crate) fn autosaves() -> Shelf {
    Shelf::saves(folder().join("autosaves"))
}

pub(crate) fn reports(chosen: Option<&Path>) -> Shelf {
    Shelf::reports(chosen.map_or_else(|| folder().join("reports"), Path::to_owned))
}

/// Notes that a live match is being recorded elsewhere, for [`last_match`].
pub(crate) fn remember(recording: &Path) {
    let noted = std::fs::create_dir_all(folder()).and_then(|()| {
        let path = std::path::absolute(recording)?;
        std::fs::write(folder().join(LAST_RECORD), path.to_string_lossy().as_bytes())
    });
    if let Err(error) = noted {
        tracing::warn!(
            "`phalanx report` will not find this match: {}: {error}",
            folder().display()
        );
    }
}

/// The recording of the live match that was played last.
pub(crate) fn last_match() -> Option<PathBuf> {
    let elsewhere = std::fs::read_to_string(folder().join(LAST_RECORD)).ok().map(PathBuf::from);
    let shelved = replays().files().into_iter().next().map(|(path, _)| path);
    let written = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?, path));
    elsewhere.into_iter().chain(shelved).filter_map(written).max().map(|(_, path)| path)
}
