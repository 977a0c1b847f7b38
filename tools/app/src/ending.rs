//! Printing the result of a live match.

use std::path::PathBuf;

use crate::app::App;
use crate::error::Error;
use crate::fog;
use crate::session::Ended;
use crate::summary::StateSummary;
use phalanx_netplay::{Outcome, Stats};
use serde_json::{Value, json};

/// Prints the summary of the last state of a live match, with its network statistics. It prints
/// nothing if no match was loaded, or if the result has already been reported.
pub fn print_ending<A: App>(app: &A, ended: &Ended<A::Game>, json: bool) -> Result<(), Error> {
    let Outcome { last, view, is_fogged, stats, failure, went_on_alone, .. } = &ended.outcome;
    let summary = match (last, ended.fog) {
        (Some(last), Some(fog)) => {
            let view = fog::view(app.game(), fog, &last.snapshot)?;
            Some(StateSummary::of_view(app, &view, last.checksum))
        }
        (Some(last), None) => Some(StateSummary::of(app, &last.snapshot, Some(last.checksum))),
        (None, _) => None,
    };
    let is_fogged = *is_fogged || ended.fog.is_some();
    let summary = summary.or_else(|| view.as_deref().map(|view| StateSummary::of(app, view, None)));
    let Some(mut summary) = summary.filter(|_| !ended.is_reported) else { return Ok(()) };
    let mut more = stats_json(stats, &ended.reports, ended.seat.as_deref());
    more["fogged"] = is_fogged.into();
    more["shared_result"] = (failure.is_none() && !went_on_alone).into();
    let mut text = stats_text(stats);
    if is_fogged {
        text += "\nwhat is under fog counts as 0 in these numbers";
    }
    if *went_on_alone {
        text += "\nthis match went on alone, so the other players may have another result";
    }
    if failure.is_some() {
        text += "\nthis is how the match stood on this machine, and not its result";
        summary.winner = None;
    }
    summary.print(json, more, &text)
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
        "views": stats.views,
        "views_reckoned": stats.views_extrapolated,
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
        "desyncs {desyncs}, repairs {repairs}, stalled {stalled_ms} ms{delay}, \
         bytes in {bytes_in}, out {bytes_out}"
    )
}
