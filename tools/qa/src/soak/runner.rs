//! Runs seeds in parallel, isolated so that a panic or a hang in one does not stop the others.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use phalanx_engine::files::Excerpt;
use phalanx_engine::{Frame, Game, HostRng, Workers};
use phalanx_netplay::Stats;

use super::checkers::{Checker, Finding, check};
use super::generate;
use super::play::{MatchSetup, Stop};
use super::processes::{self, NewProcess};
use super::record::Record;
use super::target::SoakTarget;
use super::trial::Trial;
use crate::archive::RotatingDir;

/// A soak test runner, which plays one match of a [`SoakTarget`] for each seed.
#[must_use]
pub struct Soak<S> {
    target: Arc<S>,
    threads: usize,
    hang_timeout: Duration,
    afterwards: Afterwards,
}

/// What is done with a match once it has been played.
#[derive(Clone, Default)]
struct Afterwards {
    new_process: Option<Arc<NewProcess>>,
    replays: Option<RotatingDir>,
}

impl<S: SoakTarget> Soak<S> {
    /// Creates a soak that plays one match on each core.
    pub fn new(target: S) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let (hang_timeout, afterwards) = (Duration::from_secs(60), Afterwards::default());
        Self { target: Arc::new(target), threads, hang_timeout, afterwards }
    }

    /// Plays each match that has no fault or disruption again in other processes. `command` is as
    /// for [`Hunt::processes`](crate::hunt::Hunt::processes).
    pub fn processes(mut self, command: impl Fn() -> Command + Send + Sync + 'static) -> Self {
        self.afterwards.new_process = Some(Arc::new(command));
        self
    }

    /// Keeps the replay of each match that fails a checker in this folder.
    pub fn replays(mut self, folder: RotatingDir) -> Self {
        self.afterwards.replays = Some(folder);
        self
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
        let afterwards = self.afterwards.clone();
        std::thread::spawn(move || {
            // Running the match on the pool's own thread avoids a thread switch for each step.
            let workers = Workers::new(1);
            let play = || workers.install(|| play(&target, seed, &workers, &progress, &afterwards));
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
    afterwards: &Afterwards,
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
    let mut findings = check(&plan, &records);
    if let Some(new_process) = &afterwards.new_process
        && findings.is_empty()
        && plan.disruptions.is_empty()
        && !plan.has_faults()
        && let Err(message) = processes::check(&**new_process, start, &host, &shared.heartbeat)
    {
        findings.push(Finding { checker: Checker::Processes, message });
    }
    let folder = afterwards.replays.as_ref().filter(|_| !findings.is_empty());
    Ok(Trial {
        findings,
        replay: folder.and_then(|folder| keep_replay(folder, seed, start, &records[0])),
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

/// Writes the steps that the first host ran. A soak goes on if that fails.
fn keep_replay<G: Game>(
    folder: &RotatingDir,
    seed: u64,
    start: &Frame<G>,
    host: &Record,
) -> Option<PathBuf> {
    let mut replay = Excerpt::new(Arc::new(start.clone()));
    let turns = host.turns.iter().zip(1..).take_while(|(turn, step)| turn.step == *step);
    replay
        .steps
        .extend(turns.map_while(|(it, step)| Some((it.clone(), *host.checksums.get(&step)?))));
    let write = || -> Result<PathBuf, Box<dyn std::error::Error>> {
        let path = folder.new_path(&format!("seed-{seed}"))?;
        replay.write(&path)?;
        folder.add_and_prune(&path);
        Ok(path)
    };
    write().inspect_err(|error| tracing::warn!("seed {seed}'s replay is not kept: {error}")).ok()
}
