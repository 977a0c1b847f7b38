//! The `bench` subcommand.

mod results;
mod trace;

use phalanx_engine::{Authority, Game, GameCommand, Pace, Workers};
use results::{Results, rounded};
use serde_json::json;
use trace::Trace;

use super::args::Bench;
use crate::app::{App, Benchmark};
use crate::error::Error;
use crate::options::defaults;
use crate::simulate::{StepMs, check_not_interrupted, simulate, simulate_while};
use crate::summary::StateSummary;
use crate::{launch, load, terminal};

const DEFAULT_STEPS: u64 = 600;

pub(crate) fn bench<A: App>(app: &A, args: &Bench) -> Result<(), Error> {
    if args.cliffs {
        return cliffs(app, args);
    }
    let workers = args.common.workers();
    let workers = if args.trace.is_some() { workers.traced() } else { workers.profiled() };
    let mut authority = start(app, args, workers)?;
    if args.bots {
        seat_bots(app, args, &mut authority)?;
    }
    if let Some(from) = args.from {
        skip_to(from, args, &mut authority)?;
    }
    let steps = steps(args, &authority)?;
    let results = measure::<A>(args, &mut authority, steps)?;
    let simulation = authority.simulation();
    let summary = StateSummary::of(app, simulation.snapshot(), Some(simulation.checksum()));
    summary.print(args.common.json, results.to_json(), &results.to_string())?;
    check_not_interrupted()
}

/// The main figures of a benchmark.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Measurement {
    /// How many steps were timed.
    pub steps: u64,
    /// The mean time of a step, in milliseconds.
    pub mean_ms: f64,
    /// The 99th percentile of that time.
    pub p99_ms: f64,
    /// The mean number of units during those steps.
    pub units: u64,
    /// How many threads ran the steps.
    pub threads: usize,
}

/// Times a scenario or a hard case as `bench NAME` does, and prints no results. After each step,
/// `goes_on` is given the share that is done, and can end the run by returning false.
pub fn run_benchmark<A: App>(
    app: &A,
    name: &str,
    mut goes_on: impl FnMut(f32) -> bool + Send,
) -> Result<Measurement, Error> {
    let args: Bench = defaults(name.as_ref());
    let (mut authority, mut unit_steps) = (start(app, &args, args.common.workers())?, 0);
    let timings = simulate_while(&mut authority, DEFAULT_STEPS, |stepped| {
        unit_steps += A::units(stepped.snapshot.world());
        goes_on(stepped.turn.step as f32 / DEFAULT_STEPS as f32)
    })?;
    let (steps, StepMs { mean, p99 }) = (timings.steps(), timings.step_ms());
    let (units, threads) = (unit_steps / steps.max(1), args.common.threads());
    Ok(Measurement { steps, mean_ms: mean, p99_ms: p99, units, threads })
}

/// Times each of the app's hard cases against `GAME`. Phases are not timed here, because in a small
/// world reading the clock costs as much as a phase does.
fn cliffs<A: App>(app: &A, args: &Bench) -> Result<(), Error> {
    let mut authority = start(app, args, args.common.workers())?;
    let steps = steps(args, &authority)?;
    let baseline = measure::<A>(args, &mut authority, steps)?;
    let mut rows = Vec::new();
    let mut print_row = |name: &str, about: &str, results: &Results| {
        let (ms, ns) = (results.step_ms, results.ns_per_unit);
        let ratio = rounded(ns / baseline.ns_per_unit);
        let ns_key = format!("ns_per_{}", A::UNIT[0]);
        rows.push(json!({ "name": name, "step_ms": ms, ns_key: ns, "ratio": ratio }));
        let row =
            format!("{name:<10}{:>10.2}{:>10.2}{ns:>10.1}{ratio:>8.2}  {about}", ms.mean, ms.p99);
        if !args.common.json {
            terminal::say(row.trim_end())?;
        }
        check_not_interrupted()
    };
    if !args.common.json {
        let per_unit = format!("ns/{}", A::UNIT[0]);
        terminal::say(format_args!("case         ms/step       p99{per_unit:>10}   ratio"))?;
    }
    print_row(&args.game.to_string_lossy(), "", &baseline)?;
    for case in app.benchmarks() {
        authority = start_case(app, &case, args.common.workers())?;
        print_row(case.name, case.about, &measure::<A>(args, &mut authority, steps)?)?;
    }
    if args.common.json { terminal::say_json(&json!({ "cases": rows })) } else { Ok(()) }
}

fn start<A: App>(app: &A, args: &Bench, workers: Workers) -> Result<Authority<A::Game>, Error> {
    // A file, or a scenario that comes with a path option, may have the same name as a hard case.
    // It then takes precedence.
    let is_free = args.choices.paths.is_empty() && !args.game.is_file();
    let case = app.benchmarks().into_iter().find(|it| is_free && args.game.as_os_str() == it.name);
    match (case, args.choices.for_new_match()) {
        (Some(case), None) => start_case(app, &case, workers),
        (Some(Benchmark { name, .. }), Some(option)) => {
            Err(Error::BadInput(format!("the hard case {name} is fixed, and takes no --{option}")))
        }
        (None, _) => {
            let app = &app.configure(&args.game, &args.choices)?;
            load::authority(app, &args.game, &args.choices, workers, Pace::Inline)
        }
    }
}

fn start_case<A: App>(
    app: &A,
    case: &Benchmark<A::Game>,
    workers: Workers,
) -> Result<Authority<A::Game>, Error> {
    let (frame, commands) = (case.start)()?;
    let mut authority = load::host_save(app, frame.into(), workers, Pace::Inline)?;
    commands.iter().try_for_each(|it| authority.issue_at_once(GameCommand::play(it)))?;
    Ok(authority)
}

fn seat_bots<A: App>(
    app: &A,
    args: &Bench,
    authority: &mut Authority<A::Game>,
) -> Result<(), Error> {
    let start = authority.simulation().snapshot().clone();
    let seats = app.game().seats(start.world()).len() as u16;
    if seats == 0 {
        return Err(Error::bad_file(&args.game, "it has no player, so --bots has no seat"));
    }
    for seat in 0..seats {
        let player = authority.join(&format!("bot {}", seat + 1), Some(seat));
        authority.add_bot(player, launch::bot_factory(app)?(&start, seat));
    }
    Ok(())
}

/// Plays up to step `from` without timing it.
fn skip_to<G: Game>(from: u64, args: &Bench, authority: &mut Authority<G>) -> Result<(), Error> {
    if args.steps.is_some_and(|last| last <= from) {
        let why = format!("there is nothing to time: give --steps more than {from}");
        return Err(Error::BadInput(why));
    }
    let workers = authority.simulation().workers().clone();
    simulate(authority, from, |_| workers.reset_timings())?;
    check_not_interrupted()?;
    match authority.simulation().snapshot().step() {
        step if step < from => Err(Error::BadInput(format!(
            "there is nothing to time: the match was won at step {step}, before --from {from}"
        ))),
        _ => Ok(()),
    }
}

/// Returns how many steps to time.
fn steps<G: Game>(args: &Bench, authority: &Authority<G>) -> Result<u64, Error> {
    let first = authority.simulation().snapshot().step();
    let steps = args.steps.map_or(DEFAULT_STEPS, |last| last.saturating_sub(first));
    if steps == 0 {
        let why = format!("there is nothing to time: give --steps more than {first}");
        return Err(Error::BadInput(why));
    }
    Ok(steps)
}

fn measure<A: App>(
    args: &Bench,
    authority: &mut Authority<A::Game>,
    steps: u64,
) -> Result<Results, Error> {
    let last = authority.simulation().snapshot().step() + steps;
    let mut trace = args.trace.as_deref().map(Trace::create).transpose()?;
    let (workers, mut unit_steps) = (authority.simulation().workers().clone(), 0);
    let timings = simulate(authority, last, |stepped| {
        unit_steps += A::units(stepped.snapshot.world());
        trace.iter_mut().for_each(|it| it.add(stepped.turn.step, &workers.take_spans()));
    })?;
    trace.map(Trace::finish).transpose()?;
    Ok(Results::of::<A>(authority.simulation(), &timings, unit_steps))
}
