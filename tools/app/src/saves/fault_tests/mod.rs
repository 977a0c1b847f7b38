//! No failure of a file operation loses a match.
//!
//! Each test runs one way of saving many times. In each run another of its file operations fails:
//! alone, or with all that follow it, which leaves the disk as a kill at that point would. After
//! every run, each match that had been saved must open, at the last step reported as saved or
//! later.

mod disk;
mod injector;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use disk::{Disk, Position};
use phalanx_engine::files::{FileKind, Save, atomic};
use phalanx_orchard::Orchard;
use phalanx_qa::archive::RotatingDir;

use super::{ResumeFile, Saves, rescue, write_new};
use crate::storage::checks::check_game_file;
use crate::test_app::{TestApp, test_saves};
use crate::{App, Error, home};

/// Steps 1 to 5 of two matches.
static FIRST: LazyLock<Vec<Save<Orchard>>> = LazyLock::new(|| steps_of("First"));
static SECOND: LazyLock<Vec<Save<Orchard>>> = LazyLock::new(|| steps_of("Second"));

fn steps_of(name: &str) -> Vec<Save<Orchard>> {
    test_saves(name).take(5).collect()
}

/// The folders of one run. `file` starts with step 1 of the first match.
struct Run {
    file: PathBuf,
    rotating_dir: RotatingDir,
    /// The saved states that must be found after the run.
    saved: Vec<Position>,
}

impl Run {
    /// If `result` is a success, records that the user was told that this state is saved.
    fn expect<T>(&mut self, save: &Save<Orchard>, result: Result<T, Error>) {
        if result.is_ok() {
            self.saved.push((TestApp::title(save.frame.world()), save.frame.step()));
        }
    }

    /// Starts as a host with `--resume` does. Returns `None` if that host would exit with an error.
    fn resume(&self) -> Option<Saves<TestApp>> {
        let resume = ResumeFile::open(&self.file, self.rotating_dir.clone(), drop).ok()?;
        Save::read(&Orchard, resume.found().expect("the file has a match")).ok()?;
        Some(Saves::<TestApp>::new(self.rotating_dir.clone(), Some(resume)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Plain,
    /// `file` is a symbolic link into another folder.
    Linked,
    /// A file is where the folder of autosaves should be.
    NoAutosaves,
}

/// Returns the names of the operations that were made to fail, or how a match was lost.
fn fail_each_operation(
    setting: Setting,
    play: fn(&mut Run),
) -> Result<BTreeSet<&'static str>, String> {
    home::folder_or(|| std::env::current_exe().unwrap().with_file_name("app-test-home"));
    LazyLock::force(&SECOND);
    let (disk, mut failed) = (Rc::new(RefCell::new(Disk::default())), BTreeSet::new());
    // In memory, a sync takes no time.
    let scratch = tempfile::tempdir_in("/dev/shm").unwrap();
    for turn in 0.. {
        for (last, error) in [(turn, libc::ENOSPC), (usize::MAX, libc::EIO)] {
            let (mut run, folders) = prepare(&scratch.path().join("run"), setting);
            disk.borrow_mut().reset(&folders);
            let first_failure = Rc::new(RefCell::new(None));
            let (hooked, noted, mut count) = (disk.clone(), first_failure.clone(), 0);
            let hook = move |operation: &injector::Operation| {
                count += 1;
                if !(turn..=last).contains(&(count - 1)) {
                    hooked.borrow_mut().follow(operation);
                    return None;
                }
                noted.borrow_mut().get_or_insert((operation.name, operation.path.clone()));
                Some(error)
            };
            injector::with_hook(hook, || play(&mut run));

            let failure = first_failure.take();
            let checked = run.saved.iter().try_for_each(|it| disk.borrow_mut().check(it));
            checked.map_err(|why| format!("{why}, when {turn}..={last} failed at {failure:?}"))?;
            let Some((name, _)) = failure else { return Ok(failed) };
            failed.insert(name);
        }
    }
    unreachable!("a run has only so many operations")
}

/// Creates the files for one run. Also returns the folders that can hold saves.
fn prepare(root: &Path, setting: Setting) -> (Run, Vec<PathBuf>) {
    atomic::if_found(fs::remove_dir_all(root)).unwrap();
    let folders = ["server", "elsewhere", "autosaves"].map(|name| root.join(name));
    folders[..2].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    let file = folders[0].join("match.save");
    match setting {
        Setting::Plain => {}
        Setting::Linked => std::os::unix::fs::symlink("../elsewhere/real.save", &file).unwrap(),
        Setting::NoAutosaves => fs::write(&folders[2], "").unwrap(),
    }
    FIRST[0].write(&file).unwrap();
    // With so low a cap, each autosave prunes all that it may.
    let rotating_dir =
        RotatingDir::saves(&folders[2]).with_ledger(root.join("ledger")).with_limits(1, 1);
    (Run { file, rotating_dir, saved: vec![("First".into(), 1)] }, folders.into())
}

#[track_caller]
fn assert_nothing_is_lost(settings: &[Setting], must_fail: &[&str], play: fn(&mut Run)) {
    let mut failed = BTreeSet::new();
    for &setting in settings {
        let names = fail_each_operation(setting, play);
        failed.extend(names.unwrap_or_else(|why| panic!("{setting:?}: {why}")));
    }
    for name in ["open64", "statx", "write", "fsync", "rename"].iter().chain(must_fail) {
        assert!(failed.contains(name), "{name} was never made to fail, only {failed:?}");
    }
}

#[test]
fn a_save_that_the_user_asks_for() {
    assert_nothing_is_lost(&[Setting::Plain, Setting::Linked], &["fchmod", "readlink"], |run| {
        let written = check_game_file(&run.file, FileKind::Save)
            .and_then(|()| Ok(FIRST[1].write(&run.file)?))
            .map_err(|error| rescue::<TestApp>(&FIRST[1], &run.rotating_dir, &error));
        let is_rescued = written.as_ref().is_err_and(|it| it.to_string().ends_with("instead"));
        run.expect(&FIRST[1], if is_rescued { Ok(()) } else { written });
        run.expect(&SECOND[0], write_new::<TestApp>(&SECOND[0], &run.rotating_dir));
    });
}

#[test]
fn autosaves_and_their_pruning() {
    assert_nothing_is_lost(&[Setting::Plain], &["linkat", "unlink", "mkdir", "opendir"], |run| {
        let mut saves = Saves::<TestApp>::new(run.rotating_dir.clone(), None);
        FIRST[1..3].iter().for_each(|save| run.expect(save, saves.autosave(save)));
        saves.begin_match(false);
        SECOND[..4].iter().for_each(|save| run.expect(save, saves.autosave(save)));
        saves.end_match(&SECOND[4], true).unwrap();
    });
}

#[test]
fn a_resumed_match_that_is_suspended_again() {
    assert_nothing_is_lost(&[Setting::Plain], &["read", "flock"], |run| {
        let Some(mut saves) = run.resume() else { return };
        saves.begin_match(true);
        run.expect(&FIRST[1], saves.autosave(&FIRST[1]));
        run.expect(&FIRST[2], saves.suspend_match(&FIRST[2]));
    });
}

#[test]
fn a_resumed_match_that_the_leader_replaces_in_the_lobby() {
    assert_nothing_is_lost(&[Setting::Plain, Setting::NoAutosaves], &[], |run| {
        let Some(mut saves) = run.resume() else { return };
        saves.begin_match(false);
        SECOND[..2].iter().for_each(|save| run.expect(save, saves.autosave(save)));
    });
}

#[test]
fn a_match_that_ends_undecided_and_is_followed_by_one_that_is_won() {
    let settings = [Setting::Plain, Setting::Linked, Setting::NoAutosaves];
    assert_nothing_is_lost(&settings, &["unlink", "chmod"], |run| {
        let Some(mut saves) = run.resume() else { return };
        saves.begin_match(true);
        run.expect(&FIRST[1], saves.end_match(&FIRST[1], false));
        saves.begin_match(false);
        run.expect(&SECOND[0], saves.autosave(&SECOND[0]));
        run.expect(&SECOND[1], saves.end_match(&SECOND[1], true));
    });
}

#[test]
fn each_planted_fault_is_caught() {
    fn draft(run: &Run) -> std::io::Result<(PathBuf, fs::File)> {
        let path = run.file.with_extension("draft");
        let mut file = fs::File::create(&path)?;
        std::io::Write::write_all(&mut file, &fs::read(&run.file)?)?;
        Ok((path, file))
    }
    let removes_after_a_failed_backup: fn(&mut Run) = |run| {
        drop(super::back_up(&run.file, "kept", &run.rotating_dir));
        drop(atomic::remove(&run.file));
    };
    let removes_before_writing: fn(&mut Run) = |run| {
        drop(atomic::remove(&run.file));
        drop(FIRST[1].write(&run.file));
    };
    let does_not_sync_the_file: fn(&mut Run) = |run| {
        drop(draft(run).and_then(|(path, _)| fs::rename(path, &run.file)));
    };
    let does_not_sync_the_folder: fn(&mut Run) = |run| {
        let backup = run.file.with_file_name("../elsewhere/backup.save");
        let synced = draft(run).and_then(|(path, file)| file.sync_all().map(|()| path));
        drop(synced.and_then(|it| fs::rename(it, backup)).and_then(|()| atomic::remove(&run.file)));
    };
    for (play, finding) in [
        (removes_after_a_failed_backup, "step 1 of First is lost"),
        (removes_before_writing, "step 1 of First is lost"),
        (does_not_sync_the_file, "was renamed before it was synced"),
        (does_not_sync_the_folder, "a power cut would lose step 1 of First"),
    ] {
        let why = fail_each_operation(Setting::Plain, play).unwrap_err();
        assert!(why.contains(finding), "{why}");
    }
}
