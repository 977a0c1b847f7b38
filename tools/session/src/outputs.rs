//! Checks on a file that is about to be written, made before any long work.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use phalanx_engine::files::{FileKind, Save};
use phalanx_sim::SpaceWar;

use crate::Fault;

/// Checks that a file of this kind can be written, and would replace nothing else. Any other
/// file is there by mistake, like the scenario that is being played.
fn check_output(
    path: &Path,
    kind: impl Display,
    is_of_kind: impl FnOnce() -> bool,
) -> Result<(), Fault> {
    Save::<SpaceWar>::check_path(path).map_err(|error| {
        Fault::BadInput(format!("{error}; name a file in a folder that can be written"))
    })?;
    if path.metadata().is_ok_and(|file| file.len() > 0) && !is_of_kind() {
        let shown = path.display();
        return Err(Fault::BadInput(format!(
            "{shown}: it exists and is not a {kind}; choose another name, or remove it first"
        )));
    }
    Ok(())
}

/// Checks that a save or a replay can be written here, and would replace nothing of another kind.
pub fn check_game_file(path: &Path, kind: FileKind) -> Result<(), Fault> {
    // A report has the form of a replay, and is not one to record over.
    let is_report = path.extension().is_some_and(|extension| extension == "report");
    check_output(path, kind, || FileKind::of(path) == Some(kind) && !is_report)
}

/// The same for a kind of text that always has this `opening`.
pub fn check_text_file(path: &Path, kind: &str, opening: &str) -> Result<(), Fault> {
    check_output(path, kind, || {
        let mut start = vec![0; opening.len()];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == opening.as_bytes()
    })
}

/// The same for two spellings of one path, whether or not the file exists.
pub fn place_of(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let beside = || Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?));
    whole.canonicalize().ok().or_else(beside).unwrap_or(whole)
}
