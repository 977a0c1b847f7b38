//! A live match on the sim thread, as `host`, `join` and `demo` run it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use phalanx_engine::{Frame, Planner, SimThread, Snapshot};
use phalanx_factions::Bot;
use phalanx_netplay::quic::Quic;
use phalanx_netplay::{Event, Failure, Outcome, Peer, Stats, live};
use phalanx_sim::SpaceWar;
use serde_json::{Value, json};

use crate::autosave::Autosaver;
use crate::exit::Exit;
use crate::herald::Herald;
use crate::keepsakes::{Keeping, Keepsakes};
use crate::summary::Summary;
use crate::{home, log, narration, terminal};

/// How often the main thread looks at a running match.
pub(crate) const GLANCE: Duration = Duration::from_millis(20);

pub(crate) fn bot(_: &Frame<SpaceWar>, seat: u16) -> Box<dyn Planner<SpaceWar>> {
    Box::new(Bot::new(seat))
}

pub(crate) struct Session {
    sim: SimThread<SpaceWar, Ended>,
    /// The local player's seat, once they have one.
    seat: Arc<OnceLock<u16>>,
    tell: fn(String),
}

impl Session {
    /// Starts to play. `tell` is given a line for each thing that the player should know.
    pub(crate) fn start(
        peer: impl Peer<SpaceWar> + Send + 'static,
        transport: Quic,
        keepsakes: Keepsakes,
        tell: fn(String),
    ) -> Self {
        let seat = Arc::new(OnceLock::new());
        let mut witness = Witness {
            keepsakes: Some(keepsakes),
            loaded: None,
            autosaver: None,
            reports: Vec::new(),
            seat: seat.clone(),
            tell,
        };
        let sim = SimThread::spawn(move |link| {
            let outcome = live(peer, transport, link, |event| witness.observe(event));
            witness.finish(outcome)
        });
        Self { sim, seat, tell }
    }

    /// The last published step.
    pub(crate) fn latest(&self) -> Option<Snapshot<SpaceWar>> {
        self.sim.published().map(|[_, latest]| latest)
    }

    /// Whether it is still going. It passes on Ctrl-C.
    pub(crate) fn is_running(&self) -> bool {
        if terminal::is_interrupted() {
            self.sim.stop();
        }
        !self.sim.is_finished()
    }

    /// Waits for the end, with a progress bar if it is known which step that is. A player with a
    /// seat is told their notifications meanwhile.
    pub(crate) fn watch(self, last_step: Option<u64>) -> Ended {
        let (mut bar, mut herald) = (None, None);
        while self.is_running() {
            if let Some((latest, last)) = self.latest().zip(last_step) {
                bar.get_or_insert_with(|| terminal::progress(latest.step(), last))
                    .set_position(latest.step());
            }
            if let Some((latest, &seat)) = self.latest().zip(self.seat.get()) {
                let herald = herald.get_or_insert_with(|| Herald::new(seat));
                herald.news(latest).into_iter().for_each(self.tell);
            }
            std::thread::sleep(GLANCE);
        }
        self.sim.join()
    }
}

/// Tells of each event, and keeps the match's files.
struct Witness {
    /// Until the match is loaded.
    keepsakes: Option<Keepsakes>,
    loaded: Option<Loaded>,
    /// From the first autosave on.
    autosaver: Option<Autosaver>,
    reports: Vec<PathBuf>,
    seat: Arc<OnceLock<u16>>,
    tell: fn(String),
}

struct Loaded {
    keeping: Keeping,
    first_step: u64,
    latest: Snapshot<SpaceWar>,
}

impl Witness {
    fn observe(&mut self, event: &Event<SpaceWar>) {
        if let Event::Loaded { snapshot, seat, .. } = event {
            seat.map(|seat| self.seat.get_or_init(|| seat));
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
        if let Event::Autosave(save) = event {
            let start = || Autosaver::start(home::autosaves(), self.tell);
            self.autosaver.get_or_insert_with(start).write((**save).clone());
        }
        narration::event(event, latest).map(self.tell);
        if let Some(path) = keeping.black_box.observe(event) {
            (self.tell)(format!("its report is {}", path.display()));
            self.reports.push(path);
        }
        keeping.take_log();
    }

    fn finish(self, outcome: Outcome<SpaceWar>) -> Ended {
        self.autosaver.into_iter().for_each(Autosaver::finish);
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
