//! A save or a replay that passes every hash is refused or else it works, whatever it holds.

use std::panic::{AssertUnwindSafe, catch_unwind};

use phalanx_engine::files::FileKind;
use phalanx_engine::{HostRng, Workers};
use phalanx_tests::Subject;
use phalanx_tests::forgery::{Draft, Reach, samples, try_out};

const CASES: u64 = 1000;

#[test]
fn an_altered_save_is_refused_or_plays_on() {
    try_alterations(FileKind::Save);
}

#[test]
fn an_altered_replay_is_refused_or_plays() {
    try_alterations(FileKind::Replay);
}

fn try_alterations(kind: FileKind) {
    let (samples, workers) = (samples(kind), Workers::new(1));
    let reach = |draft: &Draft| workers.install(|| try_out(kind, &draft.seal(kind), &workers));
    assert!(samples.iter().all(|sample| reach(sample) == Reach::Played));
    let mut played = 0;
    for seed in 0..CASES {
        let rng = &mut HostRng::from_seed(seed);
        let mut draft = rng.pick(&samples).unwrap().clone();
        (0..=rng.below(3)).for_each(|_| draft.alter(rng));
        let reached = catch_unwind(AssertUnwindSafe(|| reach(&draft)));
        played += u64::from(reached.unwrap_or_else(|_| panic!("seed {seed}")) == Reach::Played);
    }
    // Too few would mean that the alterations stop at the first checks, or that they alter nothing.
    assert!((CASES / 5..CASES * 4 / 5).contains(&played), "{played} of {CASES} played");
}

#[test]
fn a_draft_is_sealed_as_the_engine_would_write_it() {
    let (subject, folder) = (Subject::busy(), tempfile::tempdir().unwrap());
    let path = folder.path().join("match.save");
    subject.solo(subject.start(), Workers::new(1)).save().write(&path).unwrap();
    let file = std::fs::read(path).unwrap();
    assert!(Draft::from_bytes(&Draft::unseal(&file).to_bytes()).seal(FileKind::Save) == file);
}
