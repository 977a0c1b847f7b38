//! What a hunt needs is kept without being asked for, and never fills the disk.

use std::fs;
use std::path::Path;

use phalanx_engine::files::{Build, Note, Replay};
use phalanx_engine::{Pace, Simulation, StepError, Workers};
use phalanx_factions::base_game;
use phalanx_qa::archive::{BlackBox, Recording, RotatingDir};
use phalanx_sim::{Faction, SpaceWar, Stage};
use phalanx_tests::{CLASH, Subject};

fn black_box(recording: Recording, reports: &Path) -> BlackBox<SpaceWar> {
    BlackBox::new(recording, RotatingDir::reports(reports), Build::current(1, Vec::new()))
}

#[test]
fn a_shelf_removes_its_oldest_files_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    let sent_by_another = "phalanx-20200101T000000Z-77.0-match.report";
    for name in ["mine.report", "phalanx-notes-of-my-own.report", sent_by_another] {
        fs::write(folder.path().join(name), [0; 900]).unwrap();
    }
    let ledger = tempfile::tempdir().unwrap();
    let rotating_dir = RotatingDir::reports(folder.path()).with_ledger(ledger.path());
    let made = [(); 5].map(|()| rotating_dir.new_path("../<x>").unwrap());
    made.iter().for_each(|path| fs::write(path, [0; 100]).unwrap());
    made.iter().for_each(|path| rotating_dir.allow_pruning(path));
    rotating_dir.clone().unpruned().with_limits(1, 1).add_and_prune(&made[0]);
    assert!(made.iter().all(|path| path.exists()));
    assert!(made.iter().all(|path| path.parent() == Some(folder.path())));
    for (max_files, max_bytes, kept) in [(4, 9999, 4), (4, 250, 2), (4, 10, 1)] {
        rotating_dir.clone().with_limits(max_files, max_bytes).add_and_prune(&made[0]);
        assert!(made[0].exists(), "the file in use stays, although others were written after it");
        assert_eq!(made.iter().filter(|path| path.exists()).count(), kept);
        assert_eq!(ledger.path().read_dir().unwrap().count(), kept);
        assert_eq!(folder.path().read_dir().unwrap().count(), kept + 3);
    }
}

#[test]
#[cfg(unix)]
fn a_recording_is_not_pruned_while_it_is_being_written() {
    let (folder, subject) = (tempfile::tempdir().unwrap(), Subject::busy());
    let rotating_dir = RotatingDir::replays(folder.path()).with_limits(1, 1 << 20);
    let mut black_box = black_box(Recording::RotatingDir(rotating_dir.clone()), folder.path());
    black_box.start(&subject.start().frame.into());
    let (live, later) =
        (black_box.path().unwrap().to_owned(), rotating_dir.new_path("later").unwrap());
    while !Replay::open(base_game(), &live).is_ok_and(|replay| !replay.notes().is_empty()) {
        std::thread::yield_now();
    }
    fs::write(&later, "").unwrap();
    rotating_dir.add_and_prune(&later);
    assert!(live.exists());
    black_box.finish().unwrap();
    rotating_dir.add_and_prune(&later);
    assert!(!live.exists());
}

#[test]
fn a_long_recording_goes_on_in_new_files_that_each_play() {
    let (folder, subject) = (tempfile::tempdir().unwrap(), Subject::busy());
    let rotating_dir = RotatingDir::replays(folder.path()).with_limits(2, 1 << 20);
    let mut black_box =
        black_box(Recording::RotatingDir(rotating_dir.clone().with_limits(2, 4)), folder.path());
    let mut host = subject.solo(subject.start(), Workers::new(1));
    black_box.start(host.simulation().snapshot());
    (0..350).for_each(|_| black_box.record(&host.advance().unwrap()));
    black_box.finish().unwrap();
    // A file that was still being finished has been left for the next pruning.
    rotating_dir.prune();

    let replays =
        rotating_dir.files().into_iter().map(|(path, _)| Replay::open(base_game(), &path).unwrap());
    let mut last = replays.max_by_key(|replay| replay.info().last_step).unwrap();
    assert!(last.info().first_step > 0 && rotating_dir.files().len() <= 2);
    let mut playback = last.play_near(last.info().first_step, Workers::new(1)).unwrap();
    while playback.advance().unwrap() {}
    assert_eq!(
        (playback.divergence(), playback.simulation().checksum()),
        (None, host.simulation().checksum())
    );
}

struct Saboteur;

impl Faction for Saboteur {
    const KIND: &'static str = "saboteur";
    type Settings = ();
    type Data = ();
    type Shared = ();
    type Command = ();
    type Memory = ();

    fn stage2(&self, cx: &mut Stage<'_, Self>, (): &mut ()) {
        assert!(cx.tick() < 20, "sabotage in /home/ada/mod");
    }
}

#[test]
fn a_panic_leaves_the_last_good_state_in_a_report_that_panics_again() {
    let game = base_game().with_faction(Saboteur);
    let text = CLASH.replace("5000", "50") + "[[faction]]\nname = \"x\"\nkind = \"saboteur\"\n";
    let subject = Subject::scenario(game.clone(), &text, 30);
    let mut host = subject.host(subject.start(), Workers::new(2), Pace::Inline);
    let error = std::iter::repeat_with(|| host.advance()).find_map(Result::err).unwrap();
    assert_eq!(error.to_string(), "the simulation panicked on step 20: sabotage in /home/ada/mod");

    let folder = tempfile::tempdir().unwrap();
    let mut black_box = black_box(Recording::Off, folder.path());
    black_box.log("last words".into());
    let path = black_box.report_panic(host.simulation().snapshot(), &error).unwrap();
    black_box.finish().unwrap();

    let mut report = Replay::open(game.clone(), &path).unwrap();
    let [Note::Panic { turn, message }, Note::Build(_), Note::Log(log)] =
        &report.notes().to_vec()[..]
    else {
        panic!("{:?}", report.notes());
    };
    assert_eq!(
        (log.as_str(), report.info().checksum),
        ("last words", host.simulation().checksum())
    );
    assert_eq!(message, "sabotage in [redacted]");
    let mut again = Simulation::new(game, report.keyframe(19).unwrap(), Workers::new(1));
    assert!(matches!(again.step(turn.clone()), Err(StepError::Panic { .. })));
}
