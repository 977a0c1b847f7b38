//! Runs seeds in parallel, isolated so that a panic or a hang in one does not stop the others.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use phalanx_engine::{Game, HostRng, Workers};
use phalanx_netplay::Stats;

use super::checkers::{Checker, Finding, check};
use super::generate;
use super::play::{MatchSetup, Stop};
use super::record::Record;
use super::target::SoakTarget;
use super::trial::Trial;

/// A soak test runner, which plays one match of a [`SoakTarget`] for each seed.
#[must_use]
pub struct Soak<S> {
    target: Arc<S>,
    threads: usize,
    hang_timeout: Duration,
}

impl<S: SoakTarget> Soak<S> {
    /// Creates a soak that plays one match on each core.
    pub fn new(target: S) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self { target: Arc::new(target), threads, hang_timeout: Duration::from_secs(60) }
    }

    /// Plays this many matches at once.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Sets how long a seed may make no progress before it fails as hung. The default is a minute.
    /// A hung thread cannot be stopped, and is left running.
    pub fn hang_timeout(self, hang_timeout: Duration) -> Self {
        Self { hang_timeout, ..self }
    }

    /// Plays each seed, and passes each trial to `each` as it ends. After `each` returns `Break`,
    /// no more seeds start.
    pub fn run(
        &self,
        seeds: impl Iterator<Item = u64> + Send,
        mut each: impl FnMut(Trial) -> ControlFlow<()>,
    ) {
        let (seeds, stopped) = (Mutex::new(seeds), AtomicBool::new(false));
        let next = || seeds.lock().ok()?.next().filter(|_| !stopped.load(Ordering::Relaxed));
        let (done, trials) = sync_channel(0);
        std::thread::scope(|scope| {
            for done in vec![done; self.threads] {
                let mut seeds = std::iter::from_fn(next);
                scope.spawn(move || seeds.try_for_each(|seed| done.send(self.trial(seed)).ok()));
            }
            for trial in trials {
                stopped.fetch_or(each(trial).is_break(), Ordering::Relaxed);
            }
        });
    }

    /// Plays one seed.
    pub fn trial(&self, seed: u64) -> Trial {
        let (began, shared) = (Instant::now(), Arc::new(Shared::default()));
        let (target, progress, (sender, ending)) = (self.target.clone(), shared.clone(), channel());
        std::thread::spawn(move || {
            // Running the match on the pool's own thread avoids a thread switch for each step.
            let workers = Workers::new(1);
            let play = || workers.install(|| play(&target, seed, &workers, &progress));
            let ended = catch_unwind(AssertUnwindSafe(play)).unwrap_or_else(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref().copied()).unwrap_or("no message");
                Err(format!("it panicked: {text}"))
            });
            // The receiver is gone if the match was abandoned as hung.
            let _ = sender.send(ended);
        });
        let mut last_heartbeat = None;
        let ended = loop {
            match ending.recv_timeout(self.hang_timeout) {
                Ok(ended) => break ended,
                Err(RecvTimeoutError::Disconnected) => break Err("its thread died".to_owned()),
                Err(RecvTimeoutError::Timeout) => {
                    let now = shared.heartbeat.load(Ordering::Relaxed);
                    if last_heartbeat.replace(now) == Some(now) {
                        break Err(format!("it hangs: nothing moved for {:?}", self.hang_timeout));
                    }
                }
            }
        };
        let trial = ended.unwrap_or_else(|message| Trial {
            findings: vec![Finding { checker: Checker::Ending, message }],
            ..shared.planned().clone()
        });
        Trial { seed, elapsed: began.elapsed(), ..trial }
    }
}

/// What a match's thread shares with the thread that waits for it.
#[derive(Default)]
struct Shared {
    heartbeat: AtomicU64,
    /// The trial before it is played, so that one that hangs or panics can still report its plan.
    planned: Mutex<Trial>,
}

impl Shared {
    fn planned(&self) -> MutexGuard<'_, Trial> {
        self.planned.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn play<S: SoakTarget>(
    target: &Arc<S>,
    seed: u64,
    workers: &Workers,
    shared: &Shared,
) -> Result<Trial, String> {
    let rng = &mut HostRng::from_seed(seed);
    let scenario = target.scenario(rng).map_err(|it| format!("it cannot be set up: {it}"))?;
    let start = &scenario.start;
    if let Some(winner) = target.game().winner(start.world()) {
        return Err(format!("{winner} has won it before its first step"));
    }
    let mut plan = generate::plan(&**target, &scenario, scenario.steps.into(), rng);
    let setup = MatchSetup { target, start, workers, heartbeat: &shared.heartbeat };
    let records = loop {
        let (peers, units) = (plan.peers.len() as u64, target.units(start.world()));
        *shared.planned() = Trial { plan: Some(plan.clone()), peers, units, ..Trial::default() };
        // Only playing the match shows when it is won, and whether a fault has anything to alter.
        match setup.play(&plan, seed) {
            Ok(records) => break records,
            // The checkers need the whole plan to have happened. The next plan is well short of
            // this win, because other peers and faults change how long the match lasts.
            Err(Stop::Won(step)) => {
                plan = generate::plan(&**target, &scenario, (step * 3 / 4).max(1), rng)
            }
            Err(Stop::NothingToCorrupt(fault)) if plan.replace_fault(&fault) => {}
            Err(Stop::NothingToCorrupt(fault)) => return Err(format!("{fault} cannot be planted")),
            Err(Stop::Failed(message)) => return Err(message),
        }
    };
    let host = match records.iter().max_by_key(|it| (it.has_result(), it.last_step)) {
        Some(furthest) if !plan.disruptions.is_empty() => furthest.clone(),
        _ => Record::of_the_match(&records),
    };
    let total = |count: fn(&Stats) -> u64| records[1..].iter().map(|it| count(&it.stats)).sum();
    let own_repairs = records[0].repairs.len() as u64;
    Ok(Trial {
        findings: check(&plan, &records),
        steps: host.last_step,
        checksum: host.last_checksum,
        desyncs: total(|stats| stats.desyncs) + own_repairs,
        repairs: total(|stats| stats.repairs) + own_repairs,
        reconnects: total(|stats| stats.reconnects),
        migrations: records.iter().filter(|record| record.took_over.is_some()).count() as u64,
        game_time: start.step_period() * host.last_step as u32,
        ..shared.planned().clone()
    })
}
