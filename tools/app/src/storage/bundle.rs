//! Bundling a match for a bug report.

use std::path::{Path, PathBuf};

use phalanx_engine::Game;
use phalanx_engine::files::Replay;

use crate::error::Error;
use crate::storage::home;

/// A bug report that [`bundle()`] has written.
pub struct Bundle {
    /// The report's file.
    pub report: PathBuf,
    /// The replay that the report was made from.
    pub replay: PathBuf,
    /// The last step in the report.
    pub last_step: u64,
}

/// Copies a replay, by default the last live match's, into a folder of reports. The copy has no
/// chat, and no log that could hold anything private.
pub fn bundle<G: Game>(
    game: G,
    replay: Option<PathBuf>,
    reports: Option<&Path>,
) -> Result<Bundle, Error> {
    let Some(source) = replay.or_else(home::last_match) else {
        let why = "no match is recorded here; play one, or name a replay";
        return Err(Error::bad_file(home::replays().folder(), why));
    };
    let mut replay = Replay::open(game, &source)?;
    let (rotating_dir, info) = (home::reports(reports), replay.info().clone());
    let path = rotating_dir.new_path("match");
    let path = path.map_err(|error| Error::of_file(rotating_dir.folder(), &error))?;

    // If the recording is too large, only its end is kept, because the problem is most likely
    // there.
    let share = (rotating_dir.max_file_bytes() as f64 / info.bytes as f64).min(1.0);
    let from = info.last_step - ((info.last_step - info.first_step) as f64 * share) as u64;
    replay.write_report(from, &path)?;
    Ok(Bundle { report: path, replay: source, last_step: info.last_step })
}
