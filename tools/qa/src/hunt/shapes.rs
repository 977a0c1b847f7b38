//! The shape of a path, which names a field without saying whose it is.

use std::collections::BTreeSet;

use phalanx_engine::repair::{Differences, Path, Segment, differences};
use phalanx_engine::{Frame, Game};

/// The most differences that are kept and watched for writes.
pub(super) const MAX_DIFFERENCES: usize = 256;

pub(super) type Shapes = BTreeSet<String>;

/// Returns a path without its keys and indexes, such as `world.planets[].ships[].hull`.
pub(super) fn shape_of(path: &Path) -> String {
    let segments = path.0.iter().map(|segment| match segment {
        Segment::Key { .. } => Segment::Entry(String::new()),
        Segment::Entry(entry) if entry.parse::<i64>().is_ok() => Segment::Entry(String::new()),
        named => named.clone(),
    });
    Path(segments.collect()).to_string()
}

pub(super) fn shapes_of(differences: &Differences) -> Shapes {
    differences.first.iter().map(|it| shape_of(&it.path)).collect()
}

/// Returns what differs between two states, without listing the fields that have a `known` shape.
pub(super) fn differences_beyond<G: Game>(
    known: &Shapes,
    left: &Frame<G>,
    right: &Frame<G>,
) -> Differences {
    let mut found = differences(left, right, MAX_DIFFERENCES);
    let listed = found.first.len();
    found.first.retain(|it| !known.contains(&shape_of(&it.path)));
    found.count -= (listed - found.first.len()) as u64;
    found
}
