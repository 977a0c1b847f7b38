//! What a set of folders holds now, and what it would hold after a power cut.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use phalanx_engine::files::Save;
use phalanx_orchard::Orchard;

use super::injector::Operation;
use crate::App;
use crate::test_app::TestApp;

/// A match's name, and a step of it.
pub(super) type Position = (String, u64);

/// A model of the disk, which tracks the operations that succeed. A write is durable once its file
/// has been synced, and a file's name once its folder has.
#[derive(Default)]
pub(super) struct Disk {
    unsynced_files: BTreeSet<PathBuf>,
    /// The saves that each folder had when it was last synced.
    synced_folders: BTreeMap<PathBuf, Vec<Position>>,
    /// The first file that was renamed while its content could still be lost.
    renamed_unsynced: Option<PathBuf>,
    /// A cache of the saves by their bytes, because opening one takes far longer than comparing it.
    opened: BTreeMap<Vec<u8>, Option<Position>>,
}

impl Disk {
    /// Starts a new run, in which everything that is now in these folders is durable.
    pub(super) fn reset(&mut self, folders: &[PathBuf]) {
        *self = Self { opened: std::mem::take(&mut self.opened), ..Self::default() };
        folders.iter().for_each(|folder| self.sync_folder(folder));
    }

    pub(super) fn follow(&mut self, Operation { name, path }: &Operation) {
        match *name {
            "write" => _ = self.unsynced_files.insert(path.clone()),
            "fsync" if path.is_dir() => self.sync_folder(path),
            "fsync" => _ = self.unsynced_files.remove(path),
            "rename" if self.unsynced_files.contains(path) => {
                self.renamed_unsynced.get_or_insert(path.clone());
            }
            _ => {}
        }
    }

    /// Checks that a whole save of the match opens, at this step or a later one, and that one
    /// would after a power cut too.
    pub(super) fn check(&mut self, (name, step): &Position) -> Result<(), String> {
        if let Some(path) = &self.renamed_unsynced {
            return Err(format!("{} was renamed before it was synced", path.display()));
        }
        let has_it = |saves: &[Position]| saves.iter().any(|it| it.0 == *name && it.1 >= *step);
        let mut folders = self.synced_folders.clone();
        folders.retain(|folder, _| has_it(&self.saves_in(folder)));
        match folders.values().any(|synced| has_it(synced)) {
            true => Ok(()),
            false if folders.is_empty() => Err(format!("step {step} of {name} is lost")),
            false => Err(format!("a power cut would lose step {step} of {name}")),
        }
    }

    fn sync_folder(&mut self, folder: &Path) {
        let saves = self.saves_in(folder);
        self.synced_folders.insert(folder.to_owned(), saves);
    }

    /// Lists the saves in a folder. A draft does not count, because users would not find it and the
    /// next save removes it.
    fn saves_in(&mut self, folder: &Path) -> Vec<Position> {
        let paths = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
        let saves = paths.filter(|path| path.extension().is_some_and(|it| it == "save"));
        let open = |path: PathBuf| {
            let read = || {
                let frame = Save::read(&Orchard, &path).ok()?.frame;
                Some((TestApp::title(frame.world()), frame.step()))
            };
            self.opened.entry(fs::read(&path).ok()?).or_insert_with(read).clone()
        };
        saves.filter_map(open).collect()
    }
}
