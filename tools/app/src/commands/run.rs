//! The `run` subcommand.

use phalanx_engine::{Game, Issuer, Pace};
use serde_json::json;

use super::args::Run;
use crate::app::App;
use crate::error::Error;
use crate::match_files::OutputFiles;
use crate::simulate::{check_not_interrupted, simulate};
use crate::summary::StateSummary;
use crate::{launch, load, narration, terminal};

pub(crate) fn run<A: App>(app: &A, args: &Run) -> Result<(), Error> {
    let (app, play) = (&app.configure(&args.game, &args.choices)?, &args.play);
    app.begin_run();
    let output_files = OutputFiles::new(play)?;
    let mut authority =
        load::authority(app, &args.game, &args.choices, play.common.workers(), Pace::Inline)?;
    let start = authority.simulation().snapshot().clone();
    load::check_steps(start.step(), args.steps, &play.corrupt)?;
    play.corrupt.iter().for_each(|corruption| authority.corrupt(corruption.clone()));
    let mut bot = None;
    if play.bot {
        if app.game().seats(start.world()).is_empty() {
            return Err(Error::bad_file(&args.game, "it has no player, so --bot has no seat"));
        }
        let player = authority.join("bot", Some(0));
        authority.add_bot(player, launch::bot_factory(app)?(&start, 0));
        bot = Some(Issuer::Player(player));
    }
    terminal::catch_interrupts();
    let mut files = output_files.open(app, start.world());
    files.black_box.start(&start);
    drop(start);

    let timings = simulate(&mut authority, args.steps, |stepped| {
        for own in stepped.rejected.iter().filter(|rejected| Some(rejected.issuer) == bot) {
            terminal::note(narration::refusal::<A::Game>(stepped.snapshot.tick(), &own.reason));
        }
        files.black_box.record(stepped);
    });
    let written = files.finish(&authority.save(), timings.as_ref().err());
    let step_ms = timings?.step_ms();
    let simulation = authority.simulation();
    let text = format!("a step took {:.2} ms (p99 {:.2})", step_ms.mean, step_ms.p99);
    let summary = StateSummary::of(app, simulation.snapshot(), Some(simulation.checksum()));
    let failures = app.hook_failures();
    let total: u64 = failures.iter().map(|(_, count)| count).sum();
    let places = failures.iter().map(|(first, count)| json!({ "first": first, "count": count }));
    let places = Vec::from_iter(places);
    let details = json!({ "step_ms": step_ms, "hook_failures": total, "failed_hooks": places });
    summary.print(play.common.json, details, &text)?;
    written?;
    check_not_interrupted()?;
    let times = |count| if count == 1 { "once".into() } else { format!("{count} times") };
    let lines = failures.iter().map(|(first, count)| format!("\n  {first} ({})", times(*count)));
    match total {
        0 => Ok(()),
        _ => Err(Error::Failed(format!(
            "hooks failed {}:{}",
            times(total),
            String::from_iter(lines)
        ))),
    }
}
