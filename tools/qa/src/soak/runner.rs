//! Running seeds side by side, so that none can take the others down.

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

/// Plays seeds of one [`SoakTarget`].
#[must_use]
pub struct Soak<S> {
    subject: Arc<S>,
    threads: usize,
    patience: Duration,
}

impl<S: SoakTarget> Soak<S> {
    /// A soak with a match on each core.
    pub fn new(subject: S) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self { subject: Arc::new(subject), threads, patience: Duration::from_secs(60) }
    }

    /// Plays this many matches at once.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Fails a seed whose code does not return for this long, rather than for a minute. Its
    /// thread cannot be stopped, and is left behind.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Plays each seed, and shows `each` the trials as they end. Once it breaks, no more start.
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
        let (began, pulse) = (Instant::now(), Arc::new(AtomicU64::new(0)));
        let (subject, beating, (post, news)) = (self.subject.clone(), pulse.clone(), channel());
        std::thread::spawn(move || {
            // Steps taken on the pool's own thread need no hand-over.
            let workers = Workers::new(1);
            let play = || workers.install(|| play(&subject, seed, &workers, &beating, &post));
            let failure = catch_unwind(AssertUnwindSafe(play)).unwrap_or_else(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref().copied()).unwrap_or("no message");
                Err(format!("it panicked: {text}"))
            });
            // Nobody listens to a match that was given up on.
            let _ = post.send(News::Ended(failure));
        });
        let (mut trial, mut last_pulse) = (Trial { seed, ..Trial::default() }, None);
        let ended = loop {
            match news.recv_timeout(self.patience) {
                Ok(News::Standing(latest)) => trial = *latest,
                Ok(News::Ended(ended)) => break ended,
                Err(RecvTimeoutError::Disconnected) => break Err("its thread died".to_owned()),
                Err(RecvTimeoutError::Timeout) => {
                    let now = Some(pulse.load(Ordering::Relaxed));
                    if std::mem::replace(&mut last_pulse, now) == now {
                        break Err(format!("it hangs: nothing moved for {:?}", self.patience));
                    }
                }
            }
        };
        trial.findings.extend(ended.err().map(|message| Finding::new(Checker::Ending, message)));
        Trial { took: began.elapsed(), ..trial }
    }
}

enum News {
    /// The trial so far, so that one that never ends still has its plan.
    Standing(Box<Trial>),
    Ended(Result<(), String>),
}

fn play<S: SoakTarget>(
    subject: &Arc<S>,
    seed: u64,
    workers: &Workers,
    pulse: &AtomicU64,
    post: &Sender<News>,
) -> Result<(), String> {
    let unfit = |refusal| format!("it cannot be set up: {refusal}");
    let mut rng = HostRng::from_seed(seed);
    let scenario = subject.scenario(&mut rng).map_err(unfit)?;
    let mut plan = Plan::pick(&**subject, &scenario, &mut rng);
    let (peers, units) = (plan.peers.len() as u64, subject.units(scenario.start.world()));
    let standing =
        |plan: &Plan| Trial { seed, plan: Some(plan.clone()), peers, units, ..Trial::default() };
    let tell = |trial| drop(post.send(News::Standing(Box::new(trial))));
    let setup = MatchSetup { subject, start: &scenario.start, workers, pulse };
    let records = loop {
        tell(standing(&plan));
        match setup.play(&plan, seed) {
            Ok(records) => break records,
            // Only playing the match tells whether, say, a shot is in flight on some step.
            Err(Stop::Barren(fault)) if plan.replace_fault(&fault) => {}
            Err(Stop::Barren(fault)) => return Err(format!("{fault} cannot be planted")),
            Err(Stop::Hung(message)) => return Err(message),
            Err(Stop::Refused(refusal)) => return Err(unfit(refusal)),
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
        played: scenario.start.step_period() * host.last_step as u32,
        ..standing(&plan)
    });
    Ok(())
}
