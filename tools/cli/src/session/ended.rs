//! How a live match ended, as it is printed.

use std::path::PathBuf;

use phalanx_netplay::{Outcome, Stats};
use phalanx_sim::SpaceWar;
use serde_json::{Value, json};

use crate::exit::Exit;
use crate::summary::Summary;

pub(crate) struct Ended {
    pub(crate) outcome: Outcome<SpaceWar>,
    /// The reports of desyncs that this peer wrote.
    pub(crate) reports: Vec<PathBuf>,
    pub(super) first_step: u64,
    /// The name of the local player's seat.
    pub(super) seat: Option<String>,
    /// Whether it has been printed already, before a lobby.
    pub(super) is_told: bool,
    pub(super) written: Result<(), Exit>,
}

impl Ended {
    /// The step that this peer started from, and its last.
    pub(crate) fn played(&self) -> Option<(u64, u64)> {
        self.outcome.last.as_ref().map(|last| (self.first_step, last.snapshot.step()))
    }

    /// Prints how the match ended, as far as it got.
    pub(crate) fn print(&self, json: bool) -> Result<(), Exit> {
        let Some(last) = self.outcome.last.as_ref().filter(|_| !self.is_told) else {
            return Ok(());
        };
        let stats = &self.outcome.stats;
        Summary::of(&last.snapshot, last.checksum).print(
            json,
            &stats_json(stats, &self.reports, self.seat.as_deref()),
            &stats_text(stats),
        )
    }

    pub(crate) fn verdict(self) -> Result<(), Exit> {
        self.outcome.failure.map_or(Ok(()), |failure| Err(Exit::from(failure)))?;
        self.written?;
        if self.outcome.last.is_none() {
            return Err(Exit::Finding("it ended before any match was loaded".into()));
        }
        if self.outcome.desynced {
            return Err(Exit::Finding("the match ended with a desync left standing".into()));
        }
        Ok(())
    }
}

fn stats_json(stats: &Stats, reports: &[PathBuf], seat: Option<&str>) -> Value {
    let delay = stats.command_delay_ms;
    json!({
        "desyncs": stats.desyncs,
        "repairs": stats.repairs,
        "repair_bytes": stats.repair_bytes,
        "reports": reports.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
        "stalled_ms": stats.stalled_ms,
        "command_delay_ms": { "p50": delay.map(|ms| ms.p50), "p99": delay.map(|ms| ms.p99) },
        "bytes_in": stats.bytes_in,
        "bytes_out": stats.bytes_out,
        "seat": seat,
        "longest_gap_ms": stats.longest_gap_ms,
        "reconnects": stats.reconnects,
        "migrations": stats.migrations,
        "steps_skipped": stats.steps_skipped,
        "round_trip_ms": stats.round_trip_ms,
        "buffer_ms": stats.buffer_ms,
        "horizon_ms": stats.horizon_ms,
    })
}

fn stats_text(stats: &Stats) -> String {
    let Stats { desyncs, repairs, stalled_ms, bytes_in, bytes_out, .. } = stats;
    let delay =
        stats.command_delay_ms.map(|ms| format!(", command delay {} ms (p99 {})", ms.p50, ms.p99));
    let delay = delay.unwrap_or_default();
    format!(
        "desyncs {desyncs}, repairs {repairs}, stalled {stalled_ms} ms{delay}, bytes in {bytes_in}, out {bytes_out}"
    )
}
