//! `phalanx bench`.

pub(crate) mod cases;
mod figures;
mod trace;

use cases::{CASES, Case};
use figures::{Figures, rounded};
use phalanx_engine::{Authority, Pace, Workers};
use phalanx_session::{Fault, source, terminal};
use phalanx_sim::SpaceWar;
use serde_json::json;
use trace::Trace;

use super::run::{check_not_interrupted, simulate};
use crate::args::Bench;
use crate::summary::Summary;

const DEFAULT_STEPS: u64 = 600;

pub(crate) fn bench(args: &Bench) -> Result<(), Fault> {
    if args.cliffs {
        return cliffs(args);
    }
    let workers = args.common.workers();
    let workers = if args.trace.is_some() { workers.traced() } else { workers.profiled() };
    let mut authority = start(args, workers)?;
    let steps = steps(args, &authority)?;
    let figures = measure(args, &mut authority, steps)?;
    let simulation = authority.simulation();
    let summary = Summary::of(simulation.snapshot(), simulation.checksum());
    summary.print(args.common.json, &figures, &figures.to_string())?;
    check_not_interrupted()
}

/// Phases are not timed here: on a small planet, reading the clock costs as much as they do.
fn cliffs(args: &Bench) -> Result<(), Fault> {
    let mut authority = start(args, args.common.workers())?;
    let steps = steps(args, &authority)?;
    let plain = measure(args, &mut authority, steps)?;
    let mut rows = Vec::new();
    let mut tell = |name: &str, about: &str, figures: &Figures| {
        let (ms, ns) = (figures.step_ms, figures.ns_per_ship);
        let ratio = rounded(ns / plain.ns_per_ship);
        rows.push(json!({ "name": name, "step_ms": ms, "ns_per_ship": ns, "ratio": ratio }));
        let row =
            format!("{name:<10}{:>10.2}{:>10.2}{ns:>10.1}{ratio:>8.2}  {about}", ms.mean, ms.p99);
        if !args.common.json {
            terminal::say(row.trim_end())?;
        }
        check_not_interrupted()
    };
    if !args.common.json {
        terminal::say("case         ms/step       p99   ns/ship   ratio")?;
    }
    tell(&args.game.to_string_lossy(), "", &plain)?;
    for case in &CASES {
        authority = case.start(args.common.workers())?;
        tell(case.name, case.about, &measure(args, &mut authority, steps)?)?;
    }
    if args.common.json { terminal::say_json(&json!({ "cases": rows })) } else { Ok(()) }
}

fn start(args: &Bench, workers: Workers) -> Result<Authority<SpaceWar>, Fault> {
    // A mod's scenario, or a file, may have a case's name.
    let is_free = args.choices.mods.is_empty() && !args.game.is_file();
    match CASES.iter().find(|case| is_free && args.game.as_os_str() == case.name) {
        Some(case) if args.choices == Default::default() => case.start(workers),
        Some(Case { name, .. }) => Err(Fault::BadInput(format!(
            "the hard case {name} is fixed, and takes no --seed, --difficulty or --add"
        ))),
        None => source::authority(&args.game, &args.choices, workers, Pace::Inline),
    }
}

/// How many steps are left to time.
fn steps(args: &Bench, authority: &Authority<SpaceWar>) -> Result<u64, Fault> {
    let first = authority.simulation().snapshot().step();
    let steps = args.steps.map_or(DEFAULT_STEPS, |last| last.saturating_sub(first));
    if steps == 0 {
        let why = format!("there is nothing to time: give --steps more than {first}");
        return Err(Fault::BadInput(why));
    }
    Ok(steps)
}

fn measure(
    args: &Bench,
    authority: &mut Authority<SpaceWar>,
    steps: u64,
) -> Result<Figures, Fault> {
    let last = authority.simulation().snapshot().step() + steps;
    let mut trace = args.trace.as_deref().map(Trace::create).transpose()?;
    let (workers, mut ship_steps) = (authority.simulation().workers().clone(), 0);
    let timings = simulate(authority, last, |stepped| {
        ship_steps += stepped.snapshot.world().ship_count();
        trace.iter_mut().for_each(|it| it.add(stepped.turn.step, &workers.take_spans()));
    })?;
    trace.map(Trace::finish).transpose()?;
    Ok(Figures::of(authority.simulation(), &timings, ship_steps))
}
