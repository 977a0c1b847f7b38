//! Where the game keeps its own files.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use phalanx_engine::files::atomic;
use phalanx_qa::archive::RotatingDir;

use crate::error::Error;
use crate::program;

/// The file that holds the path of the last `--record` file, which is outside the replay folder.
const LAST_RECORD: &str = "last-record.txt";

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Returns the data folder. It is the one that the program's `NAME_HOME` variable names, or else
/// one with the program's name in the user's local data folder.
pub fn folder() -> PathBuf {
    folder_or(|| {
        match std::env::var_os(program::variable("HOME")).filter(|home| !home.is_empty()) {
            Some(home) => home.into(),
            None => dirs::data_local_dir().unwrap_or_else(std::env::temp_dir).join(program::name()),
        }
    })
}

/// Returns the data folder, and calls `choose` if none has been chosen yet. The first call fixes
/// the folder for the whole process, so a test can set its own.
pub fn folder_or(choose: impl FnOnce() -> PathBuf) -> PathBuf {
    FOLDER.get_or_init(choose).clone()
}

/// The player's saves and the autosaves, the latest first.
pub fn saves() -> Vec<PathBuf> {
    files_in(&[folder().join("saves"), autosaves().folder().to_owned()], &["save"])
}

/// Replays and reports, the latest first.
pub fn recordings() -> Vec<PathBuf> {
    files_in(&[replays(), reports(None)].map(|it| it.folder().to_owned()), &["replay", "report"])
}

/// The files in these folders that have one of these extensions, the latest first.
pub fn files_in(folders: &[PathBuf], extensions: &[&str]) -> Vec<PathBuf> {
    let paths =
        folders.iter().flat_map(|it| it.read_dir()).flatten().flatten().map(|entry| entry.path());
    let is_wanted = |path: &PathBuf| {
        path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
    };
    let mut paths: Vec<_> = paths.filter(is_wanted).collect();
    paths.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|it| it.modified()).ok()));
    paths
}

/// Returns the path for a save with the name that a player has typed. A name is refused if any
/// operating system would read it as a path or a device.
pub fn save_path(name: &str) -> Result<PathBuf, Error> {
    let (name, saves) = (name.trim(), folder().join("saves"));
    if let Some(wrong) = name.chars().find(|&it| it.is_control() || r#"/\:*?"<>|"#.contains(it)) {
        return Err(Error::BadInput(format!("a save's name cannot hold {wrong:?}")));
    } else if name.is_empty() {
        return Err(Error::BadInput("give the save a name".into()));
    }
    check_not_reserved(name)?;
    atomic::create_folder(&saves).map_err(|error| Error::of_file(&saves, &error))?;
    Ok(saves.join(format!("{name}.save")))
}

pub(crate) fn replays() -> RotatingDir {
    RotatingDir::replays(folder().join("replays")).with_ledger(ledger("replays"))
}

/// The replays of failed soak matches. They are apart, so that they never displace a real match's.
pub(crate) fn soak_replays() -> RotatingDir {
    RotatingDir::replays(folder().join("soak")).with_ledger(ledger("soak"))
}

pub(crate) fn autosaves() -> RotatingDir {
    RotatingDir::saves(folder().join("autosaves")).with_ledger(ledger("autosaves"))
}

/// Returns the folder for reports. A folder that the user has chosen is never pruned.
pub(crate) fn reports(chosen: Option<&Path>) -> RotatingDir {
    match chosen {
        Some(chosen) => RotatingDir::reports(chosen).unpruned(),
        None => RotatingDir::reports(folder().join("reports")).with_ledger(ledger("reports")),
    }
}

/// The list of the files in one folder that this install wrote by itself, and may prune.
fn ledger(name: &str) -> PathBuf {
    folder().join("prunable").join(name)
}

/// Notes that a live match is being recorded elsewhere, for [`last_match`].
pub(crate) fn remember(recording: &Path) {
    let noted = atomic::create_folder(&folder()).and_then(|()| {
        let path = std::path::absolute(recording)?;
        atomic::write(&folder().join(LAST_RECORD), |file| write!(file, "{}", path.display()))
    });
    if let Err(error) = noted {
        let (report, folder) = (program::command("report"), folder());
        tracing::warn!("{report} will not find this match: {}: {error}", folder.display());
    }
}

/// The recording of the live match that was played last.
pub(crate) fn last_match() -> Option<PathBuf> {
    let elsewhere = std::fs::read_to_string(folder().join(LAST_RECORD)).ok().map(PathBuf::from);
    let automatic = replays().files().into_iter().next().map(|(path, _)| path);
    let written = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?, path));
    elsewhere.into_iter().chain(automatic).filter_map(written).max().map(|(_, path)| path)
}

/// Refuses a file name that Windows takes for a device, with or without an extension. Other
/// systems refuse it too, because saves are passed from player to player.
pub(super) fn check_not_reserved(name: &str) -> Result<(), Error> {
    let stem = name.split(['.', ':']).next().unwrap_or_default().trim_end().to_uppercase();
    let is_port = |number: &str| {
        number.chars().count() == 1 && number.chars().all(|digit| "0123456789¹²³".contains(digit))
    };
    if ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
        || ["COM", "LPT"].iter().any(|port| stem.strip_prefix(port).is_some_and(is_port))
    {
        return Err(Error::BadInput(format!(
            "{name}: Windows reserves the name {stem} for a device; choose another"
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn device_names_are_refused_in_every_spelling() {
        for name in ["CON", "nul", "Nul.save", "aux .tar.save", "com1", "LPT²", "conout$", "prn:"]
        {
            assert!(check_not_reserved(name).is_err(), "{name}");
            assert!(save_path(name).is_err(), "{name}");
        }
        for name in ["console", "COM", "com10", "my.nul", "null.save"] {
            assert!(check_not_reserved(name).is_ok(), "{name}");
        }
    }
}
