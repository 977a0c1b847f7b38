//! Saves and replays restore the match, or report what is wrong with the file.

use std::fs;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use phalanx_engine::files::{FileError, FileKind, Problem, Recorder, Replay, Save};
use phalanx_engine::math::Vec2;
use phalanx_engine::{
    Admitted, Authority, Checksum, CommandCtx, Frame, Game, Issuer, Origin, Pace, Refusal, State,
    TickCtx, Workers,
};
use tempfile::TempDir;

use crate::hive::{Command, HIVE, Hive, Rules, host, host_of, note, run};

fn scratch() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    (folder, path)
}

/// Returns the checksum of each step, from the one that `host` is at.
fn record<G: Game>(mut host: Authority<G>, steps: u64, path: &Path) -> Vec<Checksum> {
    let mut recorder = Recorder::create(path, host.simulation().snapshot().clone()).unwrap();
    let mut checksums = vec![host.simulation().checksum()];
    for _ in 0..steps {
        let stepped = host.advance().unwrap();
        recorder.record(&stepped);
        checksums.push(stepped.checksum);
    }
    recorder.finish().unwrap();
    checksums
}

/// Steps 296 to 304, which include a keyframe.
fn record_short(path: &Path) -> Vec<Checksum> {
    let mut host = host(&[Command::Note(1)]);
    run(&mut host, 296);
    record(host, 8, path)
}

fn message<T>(result: Result<T, FileError>) -> String {
    result.err().expect("it is refused").to_string()
}

#[test]
fn a_replay_cut_at_any_byte_plays_its_prefix_or_says_why_not() {
    let (_folder, path) = scratch();
    let checksums = record_short(&path);
    let (bytes, workers) = (fs::read(&path).unwrap(), Workers::new(1));
    let mut reached = Vec::new();
    for len in 0..=bytes.len() {
        fs::write(&path, &bytes[..len]).unwrap();
        let mut replay = match Replay::open(HIVE, &path) {
            Ok(replay) => replay,
            Err(error) => {
                assert!(reached.is_empty(), "{error}");
                assert!(matches!(error.problem, Problem::CutShort(_)) || len < 8, "{error}");
                continue;
            }
        };
        let info = replay.info().clone();
        assert_eq!(info.truncated, len < bytes.len());
        let mut playback = replay.play_near(296, workers.clone()).unwrap();
        while playback.advance().unwrap() {}
        assert_eq!(playback.divergence(), None);
        assert_eq!(playback.simulation().checksum(), checksums[info.last_step as usize - 296]);
        reached.push(info.last_step);
    }
    reached.dedup();
    assert_eq!(reached, Vec::from_iter(296..=304));
}

#[test]
fn every_flipped_byte_is_an_error() {
    fn flip_each(path: &Path, opens: impl Fn() -> bool) {
        let bytes = fs::read(path).unwrap();
        assert!(opens());
        for place in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[place] ^= 1 << (place % 8);
            fs::write(path, damaged).unwrap();
            assert!(!opens(), "byte {place}");
        }
    }
    let (_folder, path) = scratch();
    record_short(&path);
    flip_each(&path, || Replay::open(HIVE, &path).is_ok());
    let mut host = host(&[]);
    host.issue(Issuer::Host, note(1)).unwrap();
    host.save().write(&path).unwrap();
    flip_each(&path, || Save::read(&HIVE, &path).is_ok());
}

#[test]
fn a_save_cut_at_any_byte_is_an_error() {
    let (_folder, path) = scratch();
    host(&[]).save().write(&path).unwrap();
    let bytes = fs::read(&path).unwrap();
    for len in 8..bytes.len() {
        fs::write(&path, &bytes[..len]).unwrap();
        assert!(message(Save::read(&HIVE, &path)).contains("cut short"));
    }
}

#[test]
fn a_replay_that_starts_past_any_real_step_is_refused() {
    let (_folder, path) = scratch();
    record(host(&[]), 0, &path);
    let mut bytes = fs::read(&path).unwrap();
    let len_at = |at: usize| u32::from_le_bytes(*bytes[at + 1..].first_chunk().unwrap()) as usize;
    let keyframe = 16 + 9 + len_at(16) + 8;
    let (start, end) = (keyframe + 9, keyframe + 9 + len_at(keyframe));
    bytes[start..start + 8].fill(0xff);
    let hash = twox_hash::XxHash3_64::oneshot(&bytes[start..end]);
    bytes[end..end + 8].copy_from_slice(&hash.to_le_bytes());
    fs::write(&path, bytes).unwrap();
    assert!(message(Replay::open(HIVE, &path)).contains("larger than any match can reach"));
}

#[test]
fn seeking_equals_linear_play() {
    let (_folder, path) = scratch();
    let checksums = record(host(&[Command::Hatch(1)]), 620, &path);
    let (mut replay, workers) = (Replay::open(HIVE, &path).unwrap(), Workers::new(1));
    assert_eq!(
        (&replay.info().keyframes[..], replay.info().commands),
        (&[0, 300, 600, 620][..], 206)
    );
    for step in [620, 0, 301, 299, 600, 1, 300, 599] {
        let playback = replay.seek(step, workers.clone()).unwrap();
        assert_eq!(playback.simulation().checksum(), checksums[step as usize]);
    }
    assert!(message(replay.seek(621, workers)).contains("steps 0 to 620, and not step 621"));
}

#[test]
fn a_planted_corruption_diverges_on_its_step() {
    for fault in ["honey@7", "honey@7..", "key-counter@7"] {
        let (_folder, path) = scratch();
        let mut host = host(&[]);
        host.corrupt(fault.parse().unwrap());
        let checksums = record(host, 12, &path);
        let mut replay = Replay::open(HIVE, &path).unwrap();
        let mut playback = replay.play_near(0, Workers::new(1)).unwrap();
        while playback.advance().unwrap() {}
        let divergence = playback.divergence().unwrap();
        assert_eq!((divergence.step, divergence.recorded), (7, checksums[7]));
    }
}

#[test]
fn a_replay_under_older_rules_snaps_to_each_keyframe() {
    let (_folder, path) = scratch();
    let checksums = record(host_of(Rules::<1>, &[], Pace::Inline), 305, &path);
    let mut replay = Replay::open(HIVE, &path).unwrap();
    assert!(replay.has_older_rules());
    let mut playback = replay.play_near(0, Workers::new(1)).unwrap();
    let agreed = (1..=305).filter(|&step| {
        assert!(playback.advance().unwrap());
        playback.simulation().checksum() == checksums[step]
    });
    assert_eq!(agreed.collect::<Vec<_>>(), [300, 305]);
    assert_eq!(playback.divergence(), None);
}

/// A game in which nothing happens to a world of any type.
#[derive(Clone)]
struct Still<W>(PhantomData<W>);

impl<W: State> Game for Still<W> {
    const NAME: &'static str = "still";
    const RULES_VERSION: u32 = 1;
    const STEPS_PER_SECOND: u32 = 1;

    type World = W;
    type Command = ();
    type Setup = W;
    type Scratch = ();

    fn create(&self, _: &mut CommandCtx, world: &W) -> Result<W, Refusal> {
        Ok(world.clone())
    }

    fn validate(&self, _: &W) -> Result<(), Refusal> {
        Ok(())
    }

    fn seats(&self, _: &W) -> Vec<String> {
        Vec::new()
    }

    fn admit(&self, _: &W, _: Origin, (): ()) -> Result<Admitted<()>, Refusal> {
        Ok(Admitted::new((), 0))
    }

    fn execute(&self, _: &mut CommandCtx, _: &mut W, (): ()) -> Result<(), Refusal> {
        Ok(())
    }

    fn tick(&self, _: &mut TickCtx<'_, Self>, _: &mut W, (): &mut ()) {}
}

#[test]
fn a_save_from_an_older_schema_opens_in_its_own_game_only() {
    #[derive(State, Clone)]
    struct Old {
        y: phalanx_engine::math::Fx,
        gone: u8,
    }
    #[derive(State, Clone)]
    #[state(dropped = "gone")]
    struct New {
        x: phalanx_engine::math::Fx,
        y: phalanx_engine::math::Fx,
    }
    let (_folder, path) = scratch();
    let old = Old { y: Vec2::int(0, 4).y, gone: 1 };
    Save::from(Frame::create(&Still(PhantomData), &old, 9).unwrap()).write(&path).unwrap();
    let frame = Save::read(&Still::<New>(PhantomData), &path).unwrap().frame;
    let New { x, y } = *frame.world();
    assert_eq!((Vec2::new(x, y), frame.seed()), (Vec2::int(0, 4), 9));
    let undeclared = message(Save::read(&Still::<Vec2>(PhantomData), &path));
    assert!(undeclared.contains("\"gone\" no longer exists"), "{undeclared}");
    assert!(message(Save::read(&Still::<bool>(PhantomData), &path)).contains("(in world)"));
    assert!(message(Save::read(&HIVE, &path)).contains("belongs to the game \"still\""));
}

#[test]
fn newer_versions_and_the_wrong_kind_are_refused_by_name() {
    let (_folder, path) = scratch();
    host(&[]).save().write(&path).unwrap();
    assert_eq!(FileKind::of(&path), Some(FileKind::Save));
    assert!(message(Replay::open(HIVE, &path)).contains("not a replay but a save"));
    assert!(message(Save::read(&Rules::<1>, &path)).contains("rules version 2"));
    let mut bytes = fs::read(&path).unwrap();
    bytes[8] = 99;
    fs::write(&path, bytes).unwrap();
    assert!(message(Save::read(&HIVE, &path)).contains("format version 99"));
    fs::write(&path, "name = 'a scenario'").unwrap();
    assert_eq!(FileKind::of(&path), None);
    assert!(message(Save::read(&HIVE, &path)).ends_with("file: it is not a save"));
}

#[test]
fn what_is_not_a_file_is_refused_before_it_is_opened() {
    let (folder, _) = scratch();
    let start = host(&[]).simulation().snapshot().clone();
    assert!(message(Recorder::create(folder.path(), start)).contains("not a file"));
    assert!(message(Save::<Hive>::check_path(folder.path())).contains("not a file"));
    assert!(message(Save::read(&HIVE, folder.path())).contains("not a file"));
}
