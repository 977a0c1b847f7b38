//! `phalanx bench`.

use std::fmt::Write;
use std::time::Duration;

use phalanx_engine::Pace;
use phalanx_session::{Fault, source};
use phalanx_sim::TICKS_PER_SECOND;
use serde_json::{Map, json};

use super::run::{check_not_interrupted, simulate};
use crate::args::Bench;
use crate::summary::{Summary, milliseconds};

const DEFAULT_STEPS: u64 = 600;

pub(crate) fn bench(args: &Bench) -> Result<(), Fault> {
    let workers = args.common.workers().profiled();
    let mut authority =
        source::authority(&args.game, &args.choices, workers.clone(), Pace::Inline)?;
    let first = authority.simulation().snapshot().step();
    let last = args.steps.unwrap_or(first + DEFAULT_STEPS);
    if last <= first {
        return Err(Fault::BadInput(format!(
            "there is nothing to time: give --steps more than {first}"
        )));
    }
    let mut ship_steps = 0;
    let timings = simulate(&mut authority, last, |stepped| {
        ship_steps += stepped.snapshot.world().ship_count()
    })?;

    let (steps, step_ms) = (timings.steps.count().max(1), timings.steps.ms());
    let per_step = |time: Duration| milliseconds(time.div_f64(steps as f64));
    let per_game_second = |ms: f64| (ms * f64::from(TICKS_PER_SECOND) * 100.0).round() / 100.0;
    let (sim, planners) =
        (per_game_second(step_ms.mean), per_game_second(per_step(timings.planning)));
    let mut phases = Map::new();
    let mut text = format!("\n{:<12}{:>10}{:>10}\n", "phase", "ms/step", "ns/ship");
    for (name, time) in workers.phases() {
        let per_ship = time.as_nanos() as f64 / ship_steps.max(1) as f64;
        let _ = writeln!(text, "{name:<12}{:>10.3}{per_ship:>10.1}", per_step(time));
        phases.insert(name.into(), per_step(time).into());
    }
    let _ = write!(
        text,
        "\nthreads {}: a step took {:.3} ms (p99 {:.3}), or {sim} ms per game-second\n\
         planners, between the steps: {planners} ms per game-second",
        workers.threads(),
        step_ms.mean,
        step_ms.p99,
    );
    let details = json!({
        "threads": workers.threads(),
        "step_ms": step_ms,
        "ms_per_game_s": sim,
        "planner_ms_per_game_s": planners,
        "phase_ms": phases,
    });
    let simulation = authority.simulation();
    Summary::of(simulation.snapshot(), simulation.checksum()).print(
        args.common.json,
        &details,
        &text,
    )?;
    check_not_interrupted()
}
