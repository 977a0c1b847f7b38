//! A host's figures in Prometheus's text format, and its health.

use std::fmt::Display;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use phalanx_engine::Game;
use phalanx_engine::files::Build;
use phalanx_netplay::{LinkStats, Member, Stage};
use phalanx_session::{Status, narration};
use phalanx_sim::SpaceWar;

use super::http::Page;

/// A sim thread that has said nothing for this long is stuck. Its clients give up at 30 s.
const STUCK_AFTER: Duration = Duration::from_secs(15);

const STAGES: [(Stage, &str); 4] = [
    (Stage::Lobby, "lobby"),
    (Stage::Loading, "loading"),
    (Stage::Playing, "playing"),
    (Stage::Results, "results"),
];

pub(super) struct Monitor<F> {
    status: F,
    started: Instant,
}

impl<F: Fn() -> Status> Monitor<F> {
    pub(super) fn new(status: F) -> Self {
        Self { status, started: Instant::now() }
    }

    pub(super) fn page(&self, path: &str) -> Page {
        let status = (self.status)();
        match (path, status.measured_at.unwrap_or(self.started).elapsed()) {
            ("/metrics", _) => Page::new("200 OK", figures(&status)),
            ("/health", silence) if silence < STUCK_AFTER => Page::new("200 OK", "ok\n"),
            ("/health", silence) => Page::new(
                "503 Service Unavailable",
                format!("the simulation has been stuck for {} s\n", silence.as_secs()),
            ),
            _ => Page::new("404 Not Found", "there are only /metrics and /health\n"),
        }
    }
}

#[rustfmt::skip]
fn figures(status: &Status) -> String {
    let (Status { lobby, stats, .. }, frame) = (status, status.latest.as_deref());
    let (build, mut out) = (Build::current(0, Vec::new()).id, Figures::default());
    let labels = format!("{},{}", label("build", build), label("rules", SpaceWar::RULES_VERSION));
    out.many("phalanx_build_info", "The build, in its labels.", [(labels, 1)]);
    let stages = STAGES.map(|(it, name)| (label("stage", name), u8::from(it == lobby.stage)));
    out.many("phalanx_stage", "1 for the stage that the match is in.", stages);
    out.one("phalanx_paused", "1 while it is paused.", u8::from(frame.is_some_and(|it| it.is_paused())));
    out.one("phalanx_step", "Its last step.", frame.map_or(0, |it| it.step()));
    out.one("phalanx_ships", "Its ships.", frame.map_or(0, |it| it.world().ship_count()));
    out.one("phalanx_matches_total", "Matches started.", status.loads);
    out.one("phalanx_steps_total", "Steps run, which at normal speed is 10 a second.", status.steps);

    let count = |is: fn(&Member) -> bool| lobby.members.iter().filter(|it| is(it)).count();
    out.one("phalanx_players", "Members in a seat, with the bots.", count(|it| it.seat.is_some()));
    out.one("phalanx_spectators", "Members with none.", count(|it| it.seat.is_none() && !it.is_host));
    out.one("phalanx_streaming_members", "Members who stream.", count(|it| it.is_streaming));
    out.one("phalanx_troubled_members", "Members who are loading, slow, silent or away.", count(|it| narration::condition(it.condition).is_some()));
    let links = |ms: fn(&LinkStats) -> u64| {
        stats.links.iter().map(move |it| (label("name", &it.name), ms(it) as f64 / 1e3))
    };
    out.many("phalanx_member_round_trip_seconds", "The round trip to each.", links(|it| it.round_trip_ms));
    out.many("phalanx_member_behind_seconds", "The age of the last step that each has reported.", links(|it| it.behind_ms));
    out.one("phalanx_desyncs_total", "Desyncs.", stats.desyncs);
    out.one("phalanx_repairs_total", "Repairs.", stats.repairs);
    out.one("phalanx_received_bytes_total", "Bytes in, without the transport's headers.", stats.bytes_in);
    out.one("phalanx_sent_bytes_total", "Bytes out, likewise.", stats.bytes_out);

    out.one("process_cpu_seconds_total", "Processor time.", ProcessTime::now().as_duration().as_secs_f64());
    if let Some([resident_bytes, threads, files]) = usage() {
        out.one("process_resident_memory_bytes", "Resident memory.", resident_bytes);
        out.one("process_threads", "Threads.", threads);
        out.one("process_open_fds", "Open files and sockets.", files);
    }
    out.0
}

/// This process's resident bytes, threads and open files, where Linux tells them.
fn usage() -> Option<[usize; 3]> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let number = |name: &str| {
        let rest = status.lines().find_map(|line| line.strip_prefix(name))?;
        rest.split_whitespace().next()?.parse::<usize>().ok()
    };
    let files = std::fs::read_dir("/proc/self/fd").ok()?.count();
    Some([number("VmRSS:")? << 10, number("Threads:")?, files])
}

#[derive(Default)]
struct Figures(String);

impl Figures {
    fn one(&mut self, name: &str, help: &str, value: impl Display) {
        self.head(name, help);
        self.0 += &format!("{name} {value}\n");
    }

    fn many<T: Display>(
        &mut self,
        name: &str,
        help: &str,
        rows: impl IntoIterator<Item = (String, T)>,
    ) {
        self.head(name, help);
        self.0.extend(
            rows.into_iter().map(|(labels, value)| format!("{name}{{{labels}}} {value}\n")),
        );
    }

    fn head(&mut self, name: &str, help: &str) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        self.0 += &format!("# HELP {name} {help}\n# TYPE {name} {kind}\n");
    }
}

/// The value may be a player's name.
fn label(name: &str, value: impl Display) -> String {
    let value = value.to_string().replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    format!("{name}=\"{value}\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sim_thread_that_has_gone_quiet_is_unhealthy() {
        let health = |seconds| {
            let measured_at = Instant::now().checked_sub(Duration::from_secs(seconds));
            Monitor::new(|| Status { measured_at, ..Status::default() }).page("/health").status
        };
        assert_eq!([health(1), health(16)], ["200 OK", "503 Service Unavailable"]);
    }
}
