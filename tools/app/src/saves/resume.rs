//! A host's `--resume` file.

use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};

use phalanx_engine::Game;
use phalanx_engine::files::{FileKind, Save, atomic};
use phalanx_qa::archive::RotatingDir;

use crate::app::App;
use crate::error::Error;
use crate::storage::checks::claim_game_file;
use crate::storage::file_lock::FileLock;

/// The file that holds a host's present match. No other process can use it meanwhile.
pub(crate) struct ResumeFile {
    /// The path as the user wrote it.
    path: PathBuf,
    lock: FileLock,
    /// The folder of autosaves, which takes the matches that leave the file.
    backups: RotatingDir,
    /// Whether the file held a match when it was opened.
    was_found: bool,
    /// Whether it may hold the only copy of a match other than the present one.
    needs_backup: bool,
    /// The permissions of the file before it was removed, which the next file gets.
    permissions: Option<Permissions>,
    note: fn(String),
}

impl ResumeFile {
    /// Checks and locks the file. `note` is called with a line about each match that is moved out
    /// of it.
    pub(crate) fn open(path: &Path, backups: RotatingDir, note: fn(String)) -> Result<Self, Error> {
        let mut lock = claim_game_file(path, FileKind::Save)?;
        lock.cover_hard_links()?;
        let (path, was_found) = (path.to_owned(), has_content(path)?);
        Ok(Self { path, lock, backups, was_found, needs_backup: false, permissions: None, note })
    }

    /// Returns the file's path, if it held a match to resume when it was opened.
    pub(crate) fn found(&self) -> Option<&Path> {
        self.was_found.then_some(&self.path)
    }

    /// Copies the match that it holds, if any, to the autosaves.
    pub(super) fn prepare_for_another_match(&mut self) {
        self.needs_backup = true;
        if let Err(error) = self.back_up("resumed", false) {
            self.report_failed_backup(&error);
        }
    }

    /// Saves the present match. It fails rather than write over the only copy of another.
    pub(super) fn write<G: Game>(&mut self, save: &Save<G>) -> Result<PathBuf, Error> {
        if self.needs_backup && self.back_up("resumed", false).is_err() {
            self.move_aside()?;
        }
        save.write(&self.path)?;
        if let Some(permissions) = self.permissions.take() {
            // Some file systems have no permissions to set.
            let _ = fs::set_permissions(&self.path, permissions);
        }
        // The new file has no other names yet, so no other host can have locked it.
        let _ = self.lock.cover_hard_links();
        Ok(self.path.clone())
    }

    /// Moves a match that is over to the autosaves. If they cannot take it, an undecided match
    /// stays until the file is needed, and a decided one is moved aside so that it is not resumed.
    pub(super) fn clear<A: App>(
        &mut self,
        last: &Save<A::Game>,
        is_decided: bool,
    ) -> Result<(), Error> {
        if let Err(error) = self.write(last) {
            // The file has an earlier state, or another match. It is kept like an undecided one.
            self.needs_backup = true;
            let error = super::rescue::<A>(last, &self.backups, &error);
            if is_decided {
                self.move_aside().unwrap_or_else(|second| (self.note)(second.into_message()));
            }
            return Err(error);
        }
        self.needs_backup = true;
        match self.back_up(&A::title(last.frame.world()), is_decided) {
            Ok(()) => {
                self.remember_permissions();
                atomic::remove(self.lock.target()).map_err(|error| {
                    let shown = self.path.display();
                    Error::Failed(format!("{shown}: it cannot be removed: {error}"))
                })
            }
            Err(_) if is_decided => self.move_aside(),
            Err(error) => {
                self.report_failed_backup(&error);
                Ok(())
            }
        }
    }

    fn back_up(&mut self, label: &str, is_decided: bool) -> Result<(), Error> {
        if has_content(&self.path)? {
            let copy = super::back_up(&self.path, label, &self.backups)?;
            if is_decided {
                self.backups.add_and_prune(&copy);
            } else {
                (self.note)(format!("the undecided match is kept in {}", copy.display()));
            }
        }
        self.needs_backup = false;
        Ok(())
    }

    /// Renames the file within its folder. Unlike a backup, this needs no free space and no other
    /// folder.
    fn move_aside(&mut self) -> Result<(), Error> {
        self.remember_permissions();
        let shown = self.path.display();
        let aside = atomic::if_found(atomic::move_aside(self.lock.target(), "kept"));
        let aside = aside.map_err(|error| {
            Error::Failed(format!("{shown}: it holds a match that cannot be moved: {error}"))
        })?;
        if let Some(aside) = aside {
            (self.note)(format!("the match that was in {shown} is kept in {}", aside.display()));
        }
        self.needs_backup = false;
        Ok(())
    }

    fn remember_permissions(&mut self) {
        let present = self.path.metadata().ok().map(|file| file.permissions());
        self.permissions = present.or(self.permissions.take());
    }

    fn report_failed_backup(&self, error: &Error) {
        let shown = self.path.display();
        (self.note)(format!("the undecided match stays in {shown}, as its backup failed: {error}"));
    }
}

fn has_content(path: &Path) -> Result<bool, Error> {
    let file = atomic::if_found(path.metadata()).map_err(|error| Error::of_file(path, &error))?;
    Ok(file.is_some_and(|file| file.len() > 0))
}
