//! What a release has stored opens, whole, in every later one.
//!
//! The files in `tests/fixtures` are never written again. A new format version adds a folder.

use std::fs;
use std::path::{Path, PathBuf};

use phalanx_engine::files::{FORMAT_VERSION, FileKind, Note, Replay, Save};
use phalanx_engine::{Authority, Frame, Pace, Workers};
use phalanx_sim::{Faction, SpaceWar};
use phalanx_tests::Notebook;
use phalanx_tests::forgery::Draft;

/// For each format version, how its match ended: the step, the planets, the factions, the ships,
/// the shots fired and the commands run.
const ENDINGS: [[u64; 6]; FORMAT_VERSION as usize] = [[1250, 14, 10, 2734, 2567, 211]];

fn ending(frame: &Frame<SpaceWar>) -> [u64; 6] {
    let world = frame.world();
    let [planets, factions] = [world.planets().len(), world.factions().count()].map(|it| it as u64);
    [frame.step(), planets, factions, world.ship_count(), world.shots_fired(), frame.commands_run()]
}

fn fixtures(name: &str) -> impl Iterator<Item = (PathBuf, [u64; 6])> {
    (1_u32..).zip(ENDINGS).map(move |(version, expected)| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
        let path = folder.join(format!("format-{version}")).join(name);
        assert_eq!(fs::read(&path).unwrap()[8..12], version.to_le_bytes(), "{path:?}");
        (path, expected)
    })
}

/// How it ends, and whether its rules are older.
fn play(path: &Path) -> ([u64; 6], bool) {
    let mut replay = Replay::open(phalanx_mods::game(), path).unwrap();
    let is_older = replay.has_older_rules();
    assert!(!replay.info().truncated);
    let mut playback = replay.play_near(replay.info().first_step, Workers::new(1)).unwrap();
    while playback.advance().unwrap() {}
    assert_eq!(playback.divergence(), None, "a step has changed, and `RULES_VERSION` has not");
    (ending(playback.simulation().snapshot()), is_older)
}

#[test]
fn a_save_of_every_format_opens_and_goes_on_with_its_mod() {
    for (path, expected) in fixtures("match.save") {
        let (game, notebook) = Notebook::game();
        let save = Save::read(&game, &path).unwrap();
        assert_eq!(ending(&save.frame), expected, "{path:?}");
        let mut host = Authority::new(game.clone(), save, Workers::new(1), Pace::Inline);
        phalanx_factions::host_planners(&game).into_iter().for_each(|it| host.add_planner(it));
        let last = (0..50).map(|_| host.advance().unwrap().snapshot).last().unwrap();
        assert!(last.commands_run() > expected[5] && last.world().ship_count() > 0, "{path:?}");
        let logged = notebook.take();
        assert!(!logged.is_empty() && !logged.iter().any(|it| it.is_failure), "{logged:?}");
    }
}

#[test]
fn a_save_keeps_its_mods_kind_after_the_game_has_taken_the_name() {
    struct Namesake;
    impl Faction for Namesake {
        const KIND: &'static str = "marauders";
        type Settings = ();
        type Data = ();
        type Shared = ();
        type Command = ();
        type Memory = ();
    }
    let (path, _) = fixtures("match.save").next().unwrap();
    let play_on = |game: SpaceWar| {
        let save = Save::read(&game, &path).unwrap();
        assert!(save.frame.world().factions().any(|it| it.kind() == Namesake::KIND));
        let mut host = Authority::new(game.clone(), save, Workers::new(1), Pace::Inline);
        phalanx_factions::host_planners(&game).into_iter().for_each(|it| host.add_planner(it));
        ending(&(0..50).map(|_| host.advance().unwrap().snapshot).last().unwrap())
    };
    assert_eq!(play_on(phalanx_mods::game().with_faction(Namesake)), play_on(phalanx_mods::game()));
}

#[test]
fn a_replay_of_every_format_plays_to_its_end() {
    for (path, expected) in fixtures("match.replay") {
        assert_eq!(play(&path).0, expected, "{path:?}");
    }
}

#[test]
fn so_does_one_under_older_rules() {
    let (path, expected) = fixtures("match.replay").last().unwrap();
    let older = Draft::unseal(&fs::read(path).unwrap()).backdated().seal(FileKind::Replay);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), older).unwrap();
    assert_eq!(play(file.path()), (expected, true));
}

#[test]
fn a_desync_report_of_the_first_release_opens_with_all_its_notes() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/format-1/desync.report");
    let report = Replay::open(phalanx_mods::game(), &path).unwrap();
    let [Note::Desync(desync), Note::Build(build), Note::Log(log)] = report.notes() else {
        panic!("{:?}", report.notes());
    };
    assert_eq!((desync.first_step, desync.client.name.as_str()), (30, "Bram"));
    assert!(format!("{:?}", desync.differences).contains("hull"));
    assert!(build.id.starts_with("0.1.0") && log.contains("desync: on step 30"));
    assert_eq!(play(&path).0[0], 30);
}
