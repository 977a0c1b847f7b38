//! Plays a finished match again in other processes. The peers of a soak share one process, so they
//! agree on its id, its environment and its statics, even where real peers would not.

use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};

use phalanx_engine::{Frame, Game, Snapshot};

use super::record::Record;
use crate::hunt::play_elsewhere;

/// Each process starts cold, and plays this many steps.
const STEPS_PER_PROCESS: usize = 250;
#[cfg(windows)]
const NEW_PROCESS_GROUP: u32 = 0x200;

pub(super) type NewProcess = dyn Fn() -> Command + Send + Sync;

/// Checks that fresh processes get the host's checksum on every step.
pub(super) fn check<G: Game>(
    new_process: &NewProcess,
    start: &Frame<G>,
    host: &Record,
    heartbeat: &AtomicU64,
) -> Result<(), String> {
    let mut state = Snapshot::new(start.clone());
    for turns in host.turns.chunks(STEPS_PER_PROCESS) {
        heartbeat.fetch_add(1, Ordering::Relaxed);
        let (first, mut command) = (state.step(), new_process());
        // Ctrl-C lets a soak finish its matches, so it must not end this process.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, NEW_PROCESS_GROUP);
        let (checksums, last) = play_elsewhere(command, state, turns.to_vec())
            .map_err(|error| format!("a process that starts at step {first} failed: {error}"))?;
        let mut steps = turns.iter().map(|turn| turn.step).enumerate();
        let differing = steps.find(|(at, step)| checksums.get(*at) != host.checksums.get(step));
        let Some(last) = last.filter(|_| differing.is_none()) else {
            let step = differing.map_or(first, |(_, step)| step);
            return Err(format!("a process that starts at step {first} differs on step {step}"));
        };
        state = last;
    }
    Ok(())
}
