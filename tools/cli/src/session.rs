//! A live match on the sim thread, as `host`, `join` and `demo` run it.

use std::path::PathBuf;
use std::time::Duration;

use phalanx_engine::{Frame, Planner, SimThread, Snapshot};
use phalanx_factions::Bot;
use phalanx_netplay::quic::Quic;
use phalanx_netplay::{Event, Failure, Outcome, Peer, Stats, live};
use phalanx_sim::SpaceWar;
use serde_json::{Value, json};

use crate::exit::Exit;
use crate::keepsakes::{Keeping, Keepsakes};
use crate::summary::Summary;
use crate::{log, narration, terminal};

/// How often the main thread looks at a running match.
pub(crate) const GLANCE: Duration = Duration::from_millis(20);

pub(crate) fn bot(_: &Frame<SpaceWar>, seat: u16) -> Box<dyn Planner<SpaceWar>> {
    Box::new(Bot::new(seat))
}

pub(crate) struct Session(SimThread<SpaceWar, Ended>);

impl Session {
    /// Starts to play. `tell` is given a line for each thing that happens on the network.
    pub(crate) fn start(
        peer: impl Peer<SpaceWar> + Send + 'static,
        transport: Quic,
        keepsakes: Keepsakes,
        tell: fn(String),
    ) -> Self {
        Self(SimThread::spawn(move |link| {
            let mut witness =
                Witness { keepsakes: Some(keepsakes), loaded: None, reports: Vec::new(), tell };
            let outcome = live(peer, transport, link, |event| witness.observe(event));
            witness.finish(outcome)
        }))
    }

    /// The last published step.
    pub(crate) fn latest(&self) -> Option<Snapshot<SpaceWar>> {
        self.0.published().map(|[_, latest]| latest)
    }

    /// Whether it is still going. It passes on Ctrl-C.
    pub(crate) fn is_running(&self) -> bool {
        if terminal::is_interrupted() {
            self.0.stop();
        }
        !self.0.is_finished()
    }

    /// Waits for the end, with a progress bar if it is known which step that is.
    pub(crate) fn watch(self, last_step: Option<u64>) -> Ended {
        let mut bar = None;
        while self.is_running() {
            if let Some((latest, last)) = self.latest().zip(last_step) {
                bar.get_or_insert_with(|| terminal::progress(latest.step(), last))
                    .set_position(latest.step());
            }
            std::thread::sleep(GLANCE);
        }
        self.0.join()
    }
}

/// Tells of each event, and keeps the match's files.
struct Witness {
    /// Until the match is loaded.
    keepsakes: Option<Keepsakes>,
    loaded: Option<Loaded>,
    reports: Vec<PathBuf>,
    tell: fn(String),
}

struct Loaded {
    keeping: Keeping,
    first_step: u64,
    latest: Snapshot<SpaceWar>,
}

impl Witness {
    fn observe(&mut self, event: &Event<SpaceWar>) {
        if let Event::Loaded { snapshot, .. } = event {
            self.loaded = self.keepsakes.take().map(|keepsakes| Loaded {
                keeping: keepsakes.open(snapshot.world()),
                first_step: snapshot.step(),
                latest: snapshot.clone(),
            });
        }
        let Some(Loaded { keeping, latest, .. }) = &mut self.loaded else { return };
        if let Event::Stepped(stepped) = event {
            *latest = stepped.snapshot.clone();
        }
        narration::event(event, latest.world()).map(self.tell);
        if let Some(path) = keeping.black_box.observe(event) {
            (self.tell)(format!("its report is {}", path.display()));
            self.reports.push(path);
        }
        keeping.take_log();
    }

    fn finish(self, outcome: Outcome<SpaceWar>) -> Ended {
        let first_step = self.loaded.as_ref().map_or(0, |loaded| loaded.first_step);
        let error = match &outcome.failure {
            Some(Failure::Step(error)) => Some(&**error),
            _ => None,
        };
        outcome.failure.iter().for_each(|failure| log::keep(failure.to_string()));
        let kept = self.loaded.zip(outcome.last.as_ref());
        let written = kept.map_or(Ok(()), |(Loaded { mut keeping, .. }, last)| {
            if last.snapshot.step() == first_step {
                keeping.spare_old_save();
            }
            keeping.finish(&last.save, error)
        });
        Ended { outcome, reports: self.reports, first_step, written }
    }
}

pub(crate) struct Ended {
    pub(crate) outcome: Outcome<SpaceWar>,
    /// The reports of desyncs that this peer wrote.
    pub(crate) reports: Vec<PathBuf>,
    first_step: u64,
    written: Result<(), Exit>,
}

impl Ended {
    /// The step that this peer started from, and its last.
    pub(crate) fn played(&self) -> Option<(u64, u64)> {
        self.outcome.last.as_ref().map(|last| (self.first_step, last.snapshot.step()))
    }

    /// Prints how the match ended, as far as it got.
    pub(crate) fn print(&self, json: bool) -> Result<(), Exit> {
        let Some(last) = &self.outcome.last else { return Ok(()) };
        let stats = &self.outcome.stats;
        Summary::of(&last.snapshot, last.checksum).print(
            json,
            &stats_json(stats, &self.reports),
            &stats_text(stats),
        )
    }

    pub(crate) fn verdict(self) -> Result<(), Exit> {
        self.outcome.failure.map_or(Ok(()), |failure| Err(Exit::from(failure)))?;
        self.written?;
        if self.outcome.last.is_none() {
            return Err(Exit::Finding("stopped before the match was joined".into()));
        }
        if self.outcome.desynced {
            return Err(Exit::Finding("the match ended with a desync left standing".into()));
        }
        Ok(())
    }
}

fn stats_json(stats: &Stats, reports: &[PathBuf]) -> Value {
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
