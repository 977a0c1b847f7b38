//! The pictures and viewpoints of multiplayer matches, which each player keeps for themselves.
//!
//! Only the host has the save, and a player who rejoins has none, so they are found by the match,
//! the seat and the game time. Each file is named `MATCH-TICK-SEAT.view` if it has the picture of a save,
//! and otherwise `MATCH-TICK-SEAT.camera`.

use std::path::PathBuf;

use phalanx_app::{Attachment, home};
use phalanx_sim::TICKS_PER_SECOND;

/// The most files of each kind, so that the periodic ones do not push out those of saves.
const MAX_FILES: usize = 200;
/// How far in game time a viewpoint may be from the state that it is used for.
const MAX_TICKS_APART: u64 = 10 * 60 * TICKS_PER_SECOND as u64;

fn folder() -> PathBuf {
    home::folder().join("views")
}

fn seat_name(seat: Option<u16>) -> String {
    seat.map_or("watching".into(), |seat| seat.to_string())
}

/// Stores a view, and removes the oldest ones. It does not wait for the disk, since a file that a
/// crash has damaged is only ignored.
pub(super) fn store(match_id: u64, tick: u64, seat: Option<u16>, view: &Attachment) {
    let kind = if view.parts.contains_key(super::PICTURE) { "view" } else { "camera" };
    let path = folder().join(format!("{match_id:016x}-{tick}-{}.{kind}", seat_name(seat)));
    let written = std::fs::create_dir_all(folder());
    if let Err(error) = written.and_then(|()| std::fs::write(&path, view.to_bytes())) {
        tracing::warn!("{}: the camera and the groups are not kept: {error}", path.display());
    }
    for old in home::files_in(&[folder()], &[kind]).iter().skip(MAX_FILES) {
        let _ = std::fs::remove_file(old);
    }
}

/// The view of this seat that is nearest to `tick`.
pub(super) fn nearest(match_id: u64, tick: u64, seat: Option<u16>) -> Option<Attachment> {
    let own = of_match(match_id).filter(|it| it.1 == seat_name(seat));
    let (own_tick, _, path) = own.min_by_key(|it| it.0.abs_diff(tick))?;
    (own_tick.abs_diff(tick) <= MAX_TICKS_APART).then(|| Attachment::read(&path))?
}

/// The picture that was taken for a save of this tick.
pub(super) fn picture(match_id: u64, tick: u64) -> Option<Vec<u8>> {
    let mut views = of_match(match_id).filter(|it| it.0 == tick);
    views.find_map(|it| Attachment::read(&it.2)?.parts.remove(super::PICTURE))
}

/// The tick, the seat's name and the path of each view of a match.
fn of_match(match_id: u64) -> impl Iterator<Item = (u64, String, PathBuf)> {
    let prefix = format!("{match_id:016x}-");
    folder().read_dir().into_iter().flatten().flatten().filter_map(move |entry| {
        let name = entry.file_name().into_string().ok()?;
        let (tick, seat) = name.strip_prefix(&prefix)?.rsplit_once('.')?.0.split_once('-')?;
        Some((tick.parse().ok()?, seat.into(), entry.path()))
    })
}
