//! Writing a host's autosaves, off the sim thread.

use std::collections::VecDeque;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::{fs, io};

use phalanx_engine::files::Save;
use phalanx_qa::archive::Shelf;
use phalanx_sim::SpaceWar;

use crate::home;

/// How many autosaves of one match are kept beside its newest.
const OLDER: usize = 2;

/// A thread that writes the autosaves of one match.
pub(crate) struct Autosaver {
    saves: SyncSender<Save<SpaceWar>>,
    thread: JoinHandle<()>,
}

impl Autosaver {
    /// Saves go to `file`, or else to the data folder. `tell` is given a line when saving first
    /// works, and whenever that changes.
    pub(crate) fn start(file: Option<PathBuf>, tell: fn(String)) -> Self {
        let (saves, waiting) = sync_channel(1);
        let write_all = move || {
            let (mut series, mut worked) = (Series::new(home::autosaves()), None);
            for save in waiting {
                let written = if file.is_some() {
                    write_once(&save, file.clone())
                } else {
                    series.add(&save)
                };
                if worked.replace(written.is_ok()) != Some(written.is_ok()) {
                    tell(match written {
                        Ok(path) => format!("autosaving to {}", path.display()),
                        Err(error) => format!("an autosave failed, and play goes on: {error}"),
                    });
                }
            }
        };
        let thread = std::thread::Builder::new().name("autosave".into()).spawn(write_all);
        Self { saves, thread: thread.expect("the system starts the autosave thread") }
    }

    /// Never waits: a disk that is two saves behind misses this one.
    pub(crate) fn write(&self, save: Save<SpaceWar>) {
        if self.saves.try_send(save).is_err() {
            tracing::debug!("an autosave was skipped: the last is still waiting to be written");
        }
    }

    /// Waits for what has been handed over.
    pub(crate) fn finish(self) {
        drop(self.saves);
        // A panic there has been shown already, and must not cost the match its other files.
        let _ = self.thread.join();
    }
}

/// Writes a save to `file`, or else to a new file in the data folder, and says where.
pub(crate) fn write_once(
    save: &Save<SpaceWar>,
    file: Option<PathBuf>,
) -> Result<PathBuf, Box<dyn Error>> {
    match file {
        Some(path) => Ok(save.write(&path).map(|()| path)?),
        None => Series::new(home::autosaves()).add(save),
    }
}

/// The autosaves of one match. The newest always has the same path, so the player is told it once.
struct Series {
    shelf: Shelf,
    /// Its path and its step.
    newest: Option<(PathBuf, u64)>,
    /// The oldest first.
    older: VecDeque<PathBuf>,
}

impl Series {
    fn new(shelf: Shelf) -> Self {
        Self { shelf, newest: None, older: VecDeque::new() }
    }

    /// Nothing is moved or removed until the new save is whole on the disk.
    fn add(&mut self, save: &Save<SpaceWar>) -> Result<PathBuf, Box<dyn Error>> {
        let fresh = self.shelf.new_path(save.frame.world().name());
        let fresh = fresh.map_err(at(self.shelf.folder()))?;
        save.write(&fresh)?;
        let path = self.promote(fresh.clone());
        // Even after a failure, or each try would leave one more file.
        self.shelf.trim(path.as_ref().unwrap_or(&fresh));
        Ok(self.newest.insert((path?, save.frame.step())).0.clone())
    }

    /// Gives `fresh` the newest's path, and that one a name with its step.
    fn promote(&mut self, fresh: PathBuf) -> Result<PathBuf, String> {
        let Some((path, step)) = &self.newest else { return Ok(fresh) };
        let aside = path.with_extension(format!("step{step}.save"));
        match fs::rename(path, &aside) {
            Ok(()) => self.older.push_back(aside),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(at(path)(error)),
        }
        fs::rename(&fresh, path).map_err(at(path))?;
        for oldest in self.older.drain(..self.older.len().saturating_sub(OLDER)) {
            // The shelf's caps may have taken it already.
            let _ = fs::remove_file(oldest);
        }
        Ok(path.clone())
    }
}

fn at(path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{Authority, Frame, Pace, Workers};
    use phalanx_sim::{PlanetSetup, Setup};

    use super::*;

    /// A save of step 1, of step 2, and so on.
    fn saves() -> impl Iterator<Item = Save<SpaceWar>> {
        let mut setup = Setup::default();
        (setup.name, setup.planets) = ("Void".into(), vec![PlanetSetup::new("rock")]);
        let frame = Frame::create(&SpaceWar::new(), &setup, 1).unwrap();
        let mut host = Authority::new(SpaceWar::new(), frame.into(), Workers::new(1), Pace::Inline);
        std::iter::repeat_with(move || host.advance().map(|_| host.save()).unwrap())
    }

    fn step_of(path: &Path) -> u64 {
        Save::read(&SpaceWar::new(), path).unwrap().frame.step()
    }

    fn steps_on(shelf: &Shelf) -> Vec<u64> {
        let mut steps: Vec<_> = shelf.files().iter().map(|(path, _)| step_of(path)).collect();
        steps.sort_unstable();
        steps
    }

    #[test]
    fn each_match_keeps_its_newest_three_and_the_newest_keeps_its_path() {
        let folder = tempfile::tempdir().unwrap();
        let (shelf, mut saves) = (Shelf::saves(folder.path()), saves());
        let [mut earlier, mut series] = [(); 2].map(|()| Series::new(shelf.clone()));
        earlier.add(&saves.next().unwrap()).unwrap();
        let paths: Vec<_> = saves.take(6).map(|save| series.add(&save).unwrap()).collect();
        assert!(paths.iter().all(|path| *path == paths[0]));
        assert_eq!(step_of(&paths[0]), 7);
        assert_eq!(steps_on(&shelf), [1, 5, 6, 7]);
    }

    #[test]
    fn the_shelf_caps_all_matches_together() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::saves(folder.path()).capped(4, u64::MAX);
        saves().take(9).for_each(|save| drop(Series::new(shelf.clone()).add(&save).unwrap()));
        assert_eq!(shelf.files().len(), 4);
    }

    #[test]
    fn a_failure_harms_no_older_save_and_the_next_try_works() {
        let folder = tempfile::tempdir().unwrap();
        let (shelf, mut saves) = (Shelf::saves(folder.path()), saves());
        let mut series = Series::new(shelf.clone());
        let path = saves.by_ref().take(3).map(|save| series.add(&save).unwrap()).last().unwrap();

        series.shelf = Shelf::saves(path.join("no folder can be here"));
        assert!(series.add(&saves.next().unwrap()).is_err());
        assert_eq!((steps_on(&shelf), step_of(&path)), (vec![1, 2, 3], 3));

        series.shelf = shelf.clone();
        series.add(&saves.next().unwrap()).unwrap();
        assert_eq!((steps_on(&shelf), step_of(&path)), (vec![2, 3, 5], 5));
    }
}
