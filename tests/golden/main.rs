//! Every stored replay gives its recorded checksum on every step, with each set of kernels.
//!
//! After a change to the rules, raise `RULES_VERSION` and record them again:
//! `cargo run -p phalanx-tests --example golden`.

mod coverage;

use std::path::{Path, PathBuf};

use phalanx_engine::files::Replay;
use phalanx_engine::{Corruption, Kernels, Simulation, Stepped, Workers};
use phalanx_sim::SpaceWar;

fn within(folder: &str) -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// Plays a replay from its start, and returns the first step that differs from the recording.
fn first_difference(
    game: &SpaceWar,
    path: &Path,
    kernels: Kernels,
    fault: Option<Corruption>,
    mut watch: impl FnMut(&Stepped<SpaceWar>),
) -> Option<u64> {
    let mut replay = Replay::open(game.clone(), path).unwrap();
    assert!(!replay.has_older_rules() && !replay.info().truncated, "{path:?} is out of date");
    let workers = Workers::new(2).with_kernels(kernels);
    let mut simulation = Simulation::new(game.clone(), replay.keyframe(0).unwrap(), workers);
    fault.into_iter().for_each(|fault| simulation.corrupt(fault));
    (1..=replay.info().last_step).find(|&step| {
        let stepped = simulation.step(replay.turn(step).unwrap()).unwrap();
        watch(&stepped);
        stepped.checksum != replay.recorded(step).unwrap().checksum
    })
}

#[test]
fn narrower_kernels_give_the_same_steps() {
    let (game, paths) = (phalanx_mods::game(), within("replays"));
    // The coverage test plays the widest. Only x86-64 is worth the time of those in between.
    let narrower = Kernels::all().filter(|&it| it != Kernels::Widest);
    for kernels in narrower.filter(|&it| cfg!(target_arch = "x86_64") || it == Kernels::Plain) {
        for path in &paths {
            let step = first_difference(&game, path, kernels, None, |_| {});
            assert_eq!(step, None, "{path:?} differs with the {kernels} kernels");
        }
    }
}

#[test]
fn one_wrong_ship_is_noticed_on_its_step() {
    for path in within("replays") {
        let fault = Some("ship@3".parse().unwrap());
        let step = first_difference(&phalanx_mods::game(), &path, Kernels::Widest, fault, |_| {});
        assert_eq!(step, Some(3), "{path:?}");
    }
}
