//! A host's metrics for Prometheus, and its health.

use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use phalanx_engine::Game;
use phalanx_engine::files::Build;
use phalanx_netplay::{LinkStats, Lobby, Member, Stage, Stats};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use super::http::Page;
use crate::app::App;
use crate::session::Status;
use crate::{narration, program};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// A sim thread that has reported no statistics for this long counts as stuck. Its clients give up
/// after 30 s.
const STUCK_AFTER: Duration = Duration::from_secs(15);

const STAGES: [(Stage, &str); 4] = [
    (Stage::Lobby, "lobby"),
    (Stage::Loading, "loading"),
    (Stage::Playing, "playing"),
    (Stage::Results, "results"),
];

/// Returns the page at `path`, for a host that was started at `started`.
pub(super) fn page<A: App>(path: &str, status: &Status<A::Game>, started: Instant) -> Page {
    match (path, status.measured_at.unwrap_or(started).elapsed()) {
        ("/metrics", _) => {
            Page { content_type: OPEN_METRICS, ..Page::new("200 OK", metrics::<A>(status)) }
        }
        ("/health", silence) if silence < STUCK_AFTER => Page::new("200 OK", "ok\n"),
        ("/health", silence) => Page::new(
            "503 Service Unavailable",
            format!("the simulation has been stuck for {} s\n", silence.as_secs()),
        ),
        _ => Page::new("404 Not Found", "there are only /metrics and /health\n"),
    }
}

fn metrics<A: App>(status: &Status<A::Game>) -> String {
    let mut registry = Registry::default();
    let own = registry.sub_registry_with_prefix(program::identifier());
    register_match::<A>(own, status);
    register_members(own, &status.lobby, &status.stats);
    register_process(registry.sub_registry_with_prefix("process"));
    let mut text = String::new();
    encode(&mut text, &registry).expect("writing to a string cannot fail");
    text
}

fn register_match<A: App>(registry: &mut Registry, status: &Status<A::Game>) {
    let (frame, stats) = (status.latest.as_deref(), &status.stats);
    let rules = <A::Game as Game>::RULES_VERSION.to_string();
    let build = vec![("build", Build::current(0, Vec::new()).id), ("rules", rules)];
    registry.register("build_info", "The build, in its labels", labelled([(build, 1.0)]));
    let stages = STAGES.map(|(stage, name)| {
        (vec![("stage", name.into())], f64::from(stage == status.lobby.stage))
    });
    registry.register("stage", "1 for the stage that the match is in", labelled(stages));
    for (name, help, value) in [
        ("paused", "1 while the match is paused", frame.map(|it| it.is_paused().into())),
        ("step", "The last step of the match", frame.map(|it| it.step())),
        (A::UNIT[1], "The units in the match", frame.map(|it| A::units(it.world()))),
    ] {
        registry.register(name, help, ConstGauge::new(value.unwrap_or(0)));
    }
    for (name, help, value) in [
        ("matches", "Matches started", status.loads.into()),
        ("steps", "Steps run", status.steps),
        ("desyncs", "Desyncs found", stats.desyncs),
        ("repairs", "Repairs made", stats.repairs),
        ("received_bytes", "Bytes in, without the transport's headers", stats.bytes_in),
        ("sent_bytes", "Bytes out, without the transport's headers", stats.bytes_out),
    ] {
        registry.register(name, help, ConstCounter::new(value));
    }
}

fn register_members(registry: &mut Registry, lobby: &Lobby, stats: &Stats) {
    let mut count = |name, help, is_counted: fn(&Member) -> bool| {
        let count = lobby.members.iter().filter(|it| is_counted(it)).count();
        registry.register(name, help, ConstGauge::new(count));
    };
    count("players", "Members in a seat, with the bots", |it| it.seat.is_some());
    count("spectators", "Members with no seat", |it| it.seat.is_none() && !it.is_host);
    count("streaming_members", "Members who stream", |it| it.is_streaming);
    count("troubled_members", "Members who are loading, slow, silent or away", |it| {
        narration::condition(it.condition).is_some()
    });
    let mut each = |name, help, ms: fn(&LinkStats) -> u64| {
        let row = |it: &LinkStats| (vec![("name", it.name.clone())], ms(it) as f64 / 1e3);
        registry.register(name, help, labelled(stats.links.iter().map(row)));
    };
    each("member_round_trip_seconds", "The round trip to each member", |it| it.round_trip_ms);
    each("member_behind_seconds", "The age of each member's last reported step", |it| it.behind_ms);
}

fn register_process(registry: &mut Registry) {
    let seconds = ProcessTime::now().as_duration().as_secs_f64();
    registry.register("cpu_seconds", "Processor time", ConstCounter::new(seconds));
    if let Some([resident, threads, files]) = usage() {
        registry.register("resident_memory_bytes", "Resident memory", ConstGauge::new(resident));
        registry.register("threads", "Threads", ConstGauge::new(threads));
        registry.register("open_fds", "Open files and sockets", ConstGauge::new(files));
    }
}

type Labels = Vec<(&'static str, String)>;

fn labelled(
    rows: impl IntoIterator<Item = (Labels, f64)>,
) -> Family<Labels, Gauge<f64, AtomicU64>> {
    let family = Family::<Labels, Gauge<f64, AtomicU64>>::default();
    rows.into_iter().for_each(|(labels, value)| _ = family.get_or_create(&labels).set(value));
    family
}

/// Returns this process's resident bytes, threads and open files. They are known only on Linux.
fn usage() -> Option<[usize; 3]> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let number = |name: &str| {
        let rest = status.lines().find_map(|line| line.strip_prefix(name))?;
        rest.split_whitespace().next()?.parse::<usize>().ok()
    };
    let files = std::fs::read_dir("/proc/self/fd").ok()?.count();
    Some([number("VmRSS:")? << 10, number("Threads:")?, files])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_app::TestApp;

    #[test]
    fn a_sim_thread_that_has_gone_quiet_is_unhealthy() {
        let health = |seconds| {
            let measured_at = Instant::now().checked_sub(Duration::from_secs(seconds));
            let status = Status { measured_at, ..Status::default() };
            page::<TestApp>("/health", &status, Instant::now()).status
        };
        assert_eq!([health(1), health(16)], ["200 OK", "503 Service Unavailable"]);
    }
}
