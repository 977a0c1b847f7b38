//! Ships that sleep, and what wakes them.

use phalanx_engine::math::Fx;

use crate::stats::Stats;
use crate::world::{Duty, ShipColumns};

/// Wakes each sleeper that shares its planet with an enemy who is awake and can do it harm.
/// Says whether there was one.
pub(super) fn wake(stats: &Stats, ships: &mut ShipColumns) -> bool {
    let mut threats = Vec::new();
    for (slot, kind, run) in ships.runs() {
        let (alliance, kind) = (stats.alliance(slot), stats.kind(kind));
        if (kind.range > Fx::ZERO || kind.tractor.is_some())
            && !threats.contains(&alliance)
            && ships.duty[run].iter().any(|&duty| duty != Duty::Sleep)
        {
            threats.push(alliance);
        }
    }
    let threatened = |slot: u8| threats.iter().any(|&threat| threat != stats.alliance(slot));
    let disturbed = ships.runs().filter(|run| threatened(run.0)).flat_map(|run| run.2);
    let sleepers: Vec<usize> = disturbed.filter(|&row| ships.duty[row] == Duty::Sleep).collect();
    sleepers.iter().for_each(|&row| ships.duty.edit()[row] = Duty::Idle);
    !sleepers.is_empty()
}
