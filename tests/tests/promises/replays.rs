//! A replay gives back every step of its match, whether it is played through or sought.

use phalanx_engine::files::{Recorder, Replay};
use phalanx_engine::{Game, HostRng, Workers};
use phalanx_tests::{Subject, Trace};
use tempfile::TempDir;

for_both_games!(a_replay_verifies, seeks_equal_linear_play);

/// Plays and records a match. The replay lasts as long as the folder.
fn record<G: Game>(subject: &Subject<G>) -> (Trace, Replay<G>, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.replay");
    let mut host = subject.solo(subject.start(), Workers::new(1));
    let mut recorder = Recorder::create(&path, host.simulation().snapshot().clone()).unwrap();
    let mut live = Trace::default();
    live.note(host.simulation());
    for _ in 0..subject.steps {
        recorder.record(&host.advance().unwrap());
        live.note(host.simulation());
    }
    recorder.finish().unwrap();
    (live, Replay::open(subject.game.clone(), &path).unwrap(), folder)
}

fn a_replay_verifies<G: Game>(subject: Subject<G>) {
    let (live, mut replay, _folder) = record(&subject);
    assert!(!replay.info().truncated && replay.info().commands > 0);
    let mut playback = replay.play_near(0, Workers::new(2)).unwrap();
    let mut played = Trace::default();
    while playback.advance().unwrap() {
        played.note(playback.simulation());
    }
    played.assert_follows(&live, "the replay");
    assert_eq!(playback.divergence(), None);
    assert_eq!(playback.simulation().snapshot().step(), subject.steps);
}

fn seeks_equal_linear_play<G: Game>(subject: Subject<G>) {
    let (live, mut replay, _folder) = record(&subject);
    let (mut rng, workers) = (HostRng::from_seed(5), Workers::new(1));
    let keyframe = replay.info().keyframes[1];
    let mut steps = vec![0, keyframe - 1, keyframe, keyframe + 1, subject.steps];
    steps.extend((0..8).map(|_| u64::from(rng.below(subject.steps as u32))));
    rng.shuffle(&mut steps);
    for step in steps {
        let playback = replay.seek(step, workers.clone()).unwrap();
        assert_eq!(playback.simulation().snapshot().step(), step);
        let mut sought = Trace::default();
        sought.note(playback.simulation());
        sought.assert_follows(&live, "a seek");
    }
}
