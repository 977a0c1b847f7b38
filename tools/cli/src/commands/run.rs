//! `phalanx run`.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use phalanx_engine::{Authority, Issuer, Pace, Sealed, StepError, Stepped};
use phalanx_factions::Bot;
use phalanx_session::output_files::OutputFiles;
use phalanx_session::{Fault, narration, source, terminal};
use phalanx_sim::SpaceWar;
use serde_json::json;

use crate::args::Run;
use crate::summary::{StepTimes, Summary};

pub(crate) fn run(args: &Run) -> Result<(), Fault> {
    let play = &args.play;
    let output_files = OutputFiles::new(play)?;
    let mut authority =
        source::authority(&args.game, &args.choices, play.common.workers(), Pace::Inline)?;
    let start = authority.simulation().snapshot().clone();
    source::check_steps(start.step(), args.steps, &play.corrupt)?;
    play.corrupt.iter().for_each(|corruption| authority.corrupt(corruption.clone()));
    let mut bot = None;
    if play.bot {
        if start.world().seats().next().is_none() {
            let shown = args.game.display();
            return Err(Fault::BadInput(format!(
                "{shown}: no faction is a player, so --bot has no seat"
            )));
        }
        let player = authority.join("bot", Some(0));
        authority.add_bot(player, Box::new(Bot::new(0)));
        bot = Some(Issuer::Player(player));
    }
    terminal::catch_interrupts();
    let mut keeping = output_files.open(start.world());
    keeping.black_box.start(&start);
    drop(start);

    let timings = simulate(&mut authority, args.steps, |stepped| {
        for own in stepped.rejected.iter().filter(|rejected| Some(rejected.issuer) == bot) {
            terminal::note(narration::refusal(stepped.snapshot.tick(), &own.reason));
        }
        keeping.black_box.record(stepped);
    });
    let written = keeping.finish(&authority.save(), timings.as_ref().err());
    let step_ms = timings?.steps.ms();
    let simulation = authority.simulation();
    let text = format!("a step took {:.2} ms (p99 {:.2})", step_ms.mean, step_ms.p99);
    let summary = Summary::of(simulation.snapshot(), simulation.checksum());
    summary.print(play.common.json, &json!({ "step_ms": step_ms }), &text)?;
    written?;
    check_not_interrupted()
}

#[derive(Default)]
pub(super) struct Timings {
    /// With the checksum and the published snapshot, and without planners.
    pub(super) steps: StepTimes,
    /// What all threads together spent on the steps.
    pub(super) cpu: Duration,
    pub(super) planning: Duration,
}

/// Steps as fast as it can, to step `last`, a victory or Ctrl-C. Each step that `observe` is
/// shown lists the commands that were not admitted to it as well as those that failed in it.
pub(super) fn simulate(
    authority: &mut Authority<SpaceWar>,
    last: u64,
    observe: impl FnMut(&Stepped<SpaceWar>) + Send,
) -> Result<Timings, StepError> {
    terminal::catch_interrupts();
    // To hand each step to a worker would add a tenth to a small one.
    let workers = authority.simulation().workers().clone();
    workers.install(|| step_until(authority, last, observe))
}

fn step_until(
    authority: &mut Authority<SpaceWar>,
    last: u64,
    mut observe: impl FnMut(&Stepped<SpaceWar>),
) -> Result<Timings, StepError> {
    let first = authority.simulation().snapshot().step();
    let bar = terminal::progress(first, last);
    let mut timings = Timings::default();
    for _ in first..last {
        if terminal::is_interrupted() || authority.simulation().winner().is_some() {
            break;
        }
        let began = Instant::now();
        authority.plan();
        let (planned, cpu) = (Instant::now(), ProcessTime::now());
        let Sealed { turn, rejected, .. } = authority.seal();
        let mut stepped = authority.step(turn)?;
        stepped.rejected.splice(..0, rejected);
        timings.steps.add(planned.elapsed());
        timings.cpu += cpu.elapsed();
        timings.planning += planned - began;
        for rejected in &stepped.rejected {
            tracing::debug!(
                "step {}: a command was refused: {}",
                stepped.turn.step,
                rejected.reason
            );
        }
        observe(&stepped);
        bar.inc(1);
    }
    Ok(timings)
}

pub(super) fn check_not_interrupted() -> Result<(), Fault> {
    if terminal::is_interrupted() {
        return Err(Fault::Finding("interrupted before the last step".into()));
    }
    Ok(())
}
