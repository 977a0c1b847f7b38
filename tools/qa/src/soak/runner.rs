//! Runs seeds in parallel, isolated so that a panic or a hang in one does not stop the others.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use phalanx_engine::{HostRng, Workers};
use phalanx_netplay::Stats;

use super::checkers::check;
use super::play::{MatchSetup, Stop};
use super::record::Record;
use super::{Checker, Finding, Plan, SoakTarget, Trial};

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
        let (began, heartbeat) = (Instant::now(), Arc::new(AtomicU64::new(0)));
        let (target, thread_heartbeat, (sender, updates)) =
            (self.target.clone(), heartbeat.clone(), channel());
        std::thread::spawn(move || {
            // Running the match on the pool's own thread avoids a thread switch for each step.
            let workers = Workers::new(1);
            let play =
                || workers.install(|| play(&target, seed, &workers, &thread_heartbeat, &sender));
            let failure = catch_unwind(AssertUnwindSafe(play)).unwrap_or_else(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref().copied()).unwrap_or("no message");
                Err(format!("it panicked: {text}"))
            });
            // The receiver is gone if the match was abandoned as hung.
            let _ = sender.send(TrialUpdate::Ended(failure));
        });
        let (mut trial, mut last_heartbeat) = (Trial { seed, ..Trial::default() }, None);
        let ended = loop {
            match updates.recv_timeout(self.hang_timeout) {
                Ok(TrialUpdate::Partial(latest)) => trial = *latest,
                Ok(TrialUpdate::Ended(ended)) => break ended,
                Err(RecvTimeoutError::Disconnected) => break Err("its thread died".to_owned()),
                Err(RecvTimeoutError::Timeout) => {
                    let now = Some(heartbeat.load(Ordering::Relaxed));
                    if std::mem::replace(&mut last_heartbeat, now) == now {
                        break Err(format!("it hangs: nothing moved for {:?}", self.hang_timeout));
                    }
                }
            }
        };
        trial.findings.extend(ended.err().map(|message| Finding::new(Checker::Ending, message)));
        Trial { elapsed: began.elapsed(), ..trial }
    }
}

enum TrialUpdate {
    /// The trial so far, so that a trial that hangs can still report its plan.
    Partial(Box<Trial>),
    Ended(Result<(), String>),
}

fn play<S: SoakTarget>(
    target: &Arc<S>,
    seed: u64,
    workers: &Workers,
    heartbeat: &AtomicU64,
    sender: &Sender<TrialUpdate>,
) -> Result<(), String> {
    let setup_error = |refusal| format!("it cannot be set up: {refusal}");
    let mut rng = HostRng::from_seed(seed);
    let scenario = target.scenario(&mut rng).map_err(setup_error)?;
    let mut plan = Plan::pick(&**target, &scenario, &mut rng);
    let (peers, units) = (plan.peers.len() as u64, target.units(scenario.start.world()));
    let partial_trial =
        |plan: &Plan| Trial { seed, plan: Some(plan.clone()), peers, units, ..Trial::default() };
    let tell = |trial| drop(sender.send(TrialUpdate::Partial(Box::new(trial))));
    let setup = MatchSetup { target, start: &scenario.start, workers, heartbeat };
    let records = loop {
        tell(partial_trial(&plan));
        match setup.play(&plan, seed) {
            Ok(records) => break records,
            // Only playing the match shows whether a fault has anything to alter, such as a shot in
            // flight on its step.
            Err(Stop::NothingToCorrupt(fault)) if plan.replace_fault(&fault) => {}
            Err(Stop::NothingToCorrupt(fault)) => return Err(format!("{fault} cannot be planted")),
            Err(Stop::Hung(message)) => return Err(message),
            Err(Stop::Refused(refusal)) => return Err(setup_error(refusal)),
        }
    };
    let host = match records.iter().max_by_key(|it| (it.has_result(), it.last_step)) {
        Some(furthest) if !plan.disruptions.is_empty() => furthest.clone(),
        _ => Record::of_the_match(&records),
    };
    let total = |count: fn(&Stats) -> u64| records[1..].iter().map(|it| count(&it.stats)).sum();
    let own_repairs = records[0].repairs.len() as u64;
    tell(Trial {
        findings: check(&plan, &records),
        steps: host.last_step,
        checksum: host.last_checksum,
        desyncs: total(|stats| stats.desyncs) + own_repairs,
        repairs: total(|stats| stats.repairs) + own_repairs,
        reconnects: total(|stats| stats.reconnects),
        migrations: records.iter().filter(|record| record.took_over.is_some()).count() as u64,
        game_time: scenario.start.step_period() * host.last_step as u32,
        ..partial_trial(&plan)
    });
    Ok(())
}
