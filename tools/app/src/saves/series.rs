//! The autosaves of one match, in the data folder.

use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;

use phalanx_engine::Game;
use phalanx_engine::files::{Save, atomic};
use phalanx_qa::archive::RotatingDir;

use crate::error::Error;

/// How many autosaves of one match are kept beside its newest.
const OLDER: usize = 2;

/// The autosaves of one match. The newest always has the same path, so that path is printed only
/// once. Until the match is decided, only the older saves can be pruned.
pub(super) struct Series {
    rotating_dir: RotatingDir,
    /// The path of the newest save. It is chosen before the first write, so that failed attempts
    /// leave at most one file.
    path: Option<PathBuf>,
    /// The step of the last save that was written.
    step: Option<u64>,
    /// The paths of the older saves, oldest first.
    older: VecDeque<PathBuf>,
}

impl Series {
    pub(super) fn new(rotating_dir: RotatingDir) -> Self {
        Self { rotating_dir, path: None, step: None, older: VecDeque::new() }
    }

    /// Writes a save, and returns its path. Nothing is removed until the new save is on the disk.
    pub(super) fn add<G: Game>(&mut self, save: &Save<G>, title: &str) -> Result<PathBuf, Error> {
        // This also makes the folder again, if the user has deleted it.
        let fresh = super::new_path(&self.rotating_dir, title)?;
        let path = self.path.get_or_insert(fresh).clone();
        if let Some(step) = self.step.take() {
            let older = path.with_extension(format!("step{step}.save"));
            // A hard link needs no free space, but FAT file systems do not support links.
            match fs::hard_link(&path, &older).or_else(|_| atomic::copy(&path, &older)) {
                Ok(()) => {
                    self.rotating_dir.allow_pruning(&older);
                    self.older.retain(|known| *known != older);
                    self.older.push_back(older);
                }
                Err(error) => tracing::debug!("{} is not kept: {error}", older.display()),
            }
        }
        save.write(&path)?;
        self.step = Some(save.frame.step());
        for oldest in self.older.drain(..self.older.len().saturating_sub(OLDER)) {
            self.rotating_dir.discard(&oldest);
        }
        self.rotating_dir.prune();
        Ok(path)
    }

    /// Lets the newest save be pruned too, because the match is decided and will not be continued.
    pub(super) fn allow_pruning(&self) {
        self.path.iter().for_each(|newest| self.rotating_dir.add_and_prune(newest));
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use phalanx_orchard::Orchard;

    use super::super::write_new;
    use super::*;
    use crate::test_app::{TestApp, test_saves};

    fn step_of(path: &Path) -> u64 {
        Save::read(&Orchard, path).unwrap().frame.step()
    }

    fn steps_on(rotating_dir: &RotatingDir) -> Vec<u64> {
        let mut steps: Vec<_> =
            rotating_dir.files().iter().map(|(path, _)| step_of(path)).collect();
        steps.sort_unstable();
        steps
    }

    #[test]
    fn each_match_keeps_its_newest_three_and_the_newest_keeps_its_path() {
        let folder = tempfile::tempdir().unwrap();
        let (rotating_dir, mut saves) = (RotatingDir::saves(folder.path()), test_saves("First"));
        let [mut earlier, mut series] = [(); 2].map(|()| Series::new(rotating_dir.clone()));
        earlier.add(&saves.next().unwrap(), "First").unwrap();
        let paths: Vec<_> = saves.take(6).map(|save| series.add(&save, "First").unwrap()).collect();
        assert!(paths.iter().all(|path| *path == paths[0]));
        assert_eq!(step_of(&paths[0]), 7);
        assert_eq!(steps_on(&rotating_dir), [1, 5, 6, 7]);
    }

    #[test]
    fn the_caps_spare_saves_made_on_purpose_and_the_newest_of_each_undecided_match() {
        let folder = tempfile::tempdir().unwrap();
        let rotating_dir = RotatingDir::saves(folder.path()).with_limits(1, u64::MAX);
        let mut saves = test_saves("First");
        write_new::<TestApp>(&saves.next().unwrap(), &rotating_dir).unwrap();
        for is_decided in [false, true, false, false] {
            let mut series = Series::new(rotating_dir.clone());
            saves.by_ref().take(2).for_each(|save| drop(series.add(&save, "First").unwrap()));
            if is_decided {
                series.allow_pruning();
            }
        }
        // Step 8 is the one prunable file that the cap allows.
        assert_eq!(steps_on(&rotating_dir), [1, 3, 7, 8, 9]);
    }

    #[test]
    fn a_failure_harms_no_older_save_and_the_next_try_works() {
        let folder = tempfile::tempdir().unwrap();
        let (rotating_dir, mut saves) = (RotatingDir::saves(folder.path()), test_saves("First"));
        let mut series = Series::new(rotating_dir.clone());
        let path =
            saves.by_ref().take(3).map(|save| series.add(&save, "First").unwrap()).last().unwrap();

        series.rotating_dir = RotatingDir::saves(path.join("no folder can be here"));
        assert!(series.add(&saves.next().unwrap(), "First").is_err());
        assert_eq!((steps_on(&rotating_dir), step_of(&path)), (vec![1, 2, 3], 3));

        series.rotating_dir = rotating_dir.clone();
        series.add(&saves.next().unwrap(), "First").unwrap();
        assert_eq!((steps_on(&rotating_dir), step_of(&path)), (vec![2, 3, 5], 5));
    }
}
