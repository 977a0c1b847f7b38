//! Turning a replay or a report into text that can be searched.

use std::path::Path;

use phalanx_engine::files::Replay;
use phalanx_engine::{State, codec};

/// A replay's or a report's own bytes, followed by its notes, turns and states as they decode.
pub(crate) fn decoded(path: &Path) -> String {
    let mut bytes = std::fs::read(path).unwrap();
    let mut replay = Replay::open(phalanx_mods::game(), path).unwrap();
    let info = replay.info().clone();
    bytes.extend(format!("{:?}", replay.notes()).bytes());
    for step in info.first_step + 1..=info.last_step {
        bytes.extend(codec::encode(&replay.turn(step).unwrap()));
    }
    for step in info.keyframes {
        bytes.extend(replay.keyframe(step).unwrap().to_bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
