//! The `replay info`, `replay verify` and `replay save` subcommands.

use std::path::{Path, PathBuf};

use crate::app::{App, Fog};
use crate::commands::args::ReplayFile;
use crate::error::Error;
use crate::storage::checks::check_game_file;
use crate::summary::StateSummary;
use crate::{fog, narration, program, terminal};
use clap::Args;
use phalanx_engine::Game;
use phalanx_engine::files::{
    Divergence, FileError, FileKind, Note, Playback, Problem, Replay, Save,
};
use serde_json::json;

#[derive(Args)]
pub(crate) struct SaveStep {
    /// The step to save [default: the last]
    #[arg(long, value_name = "N")]
    step: Option<u64>,
    /// The save to write
    #[arg(long, value_name = "OUT")]
    save: PathBuf,
    #[command(flatten)]
    replay: ReplayFile,
}

/// Opens a replay, and prints a note if it is truncated or was recorded under older rules.
pub(crate) fn open<G: Game>(game: G, path: &Path) -> Result<Replay<G>, Error> {
    let replay = Replay::open(game, path)?;
    let (shown, info) = (path.display(), replay.info());
    if info.truncated {
        terminal::note(format_args!(
            "{shown}: it is cut short, and plays up to step {}",
            info.last_step
        ));
    }
    if replay.has_older_rules() {
        terminal::note(format_args!(
            "{shown}: it was recorded under older rules (version {}), so it plays only roughly, \
             snaps to each keyframe, and is not compared",
            info.rules_version
        ));
    }
    Ok(replay)
}

/// Returns the fog that applies to a replay of a live match, and tells the user about it.
pub(super) fn fog_on<A: App>(app: &A, replay: &mut Replay<A::Game>) -> Result<Option<Fog>, Error> {
    Ok(fog::on_replay(app, replay)?.inspect(|fog| {
        let who =
            fog.seat.map_or("every seat".into(), |seat| format!("seat {}", u32::from(seat) + 1));
        let shown = replay.path().display();
        terminal::note(format_args!("{shown}: {}, so only what {who} sees is shown", fog::REASON));
    }))
}

pub(super) fn seek<'a, G: Game>(
    replay: &'a mut Replay<G>,
    step: u64,
    args: &ReplayFile,
) -> Result<Playback<'a, G>, Error> {
    replay.seek(step, args.common.workers()).map_err(playback_error)
}

/// Fails if the re-simulation has differed from the recording at any step so far.
pub(super) fn check_no_divergence<G: Game>(
    playback: &Playback<'_, G>,
    file: &Path,
) -> Result<(), Error> {
    let Some(Divergence { step, recorded, simulated, .. }) = playback.divergence() else {
        return Ok(());
    };
    Err(Error::Failed(format!(
        "{}: step {step} was recorded with checksum {recorded}, and re-simulates to {simulated}; \
         {} can say why",
        file.display(),
        program::command("hunt")
    )))
}

/// Converts a playback error. A step that panics is a bug in the game, and not bad input.
fn playback_error(error: FileError) -> Error {
    match error.problem {
        Problem::Step(_) => Error::Failed(error.to_string()),
        _ => error.into(),
    }
}

/// Returns a note's kind and its text.
fn describe(note: &Note) -> (&'static str, String) {
    match note {
        Note::Build(build) => ("build", build.to_string()),
        Note::Log(log) => ("log", log.replace('\n', "\n           ")),
        Note::Desync(desync) => {
            let (client, host, step) = (&desync.client.name, &desync.host.name, desync.first_step);
            ("desync", format!("{client} first differed from {host} at step {step}"))
        }
        Note::Panic { turn, message } => ("panic", format!("on step {}: {message}", turn.step)),
        Note::Suspect { step } => ("suspect", format!("a hunt saw step {step} give two results")),
        Note::Chat { name, text } => ("chat", format!("<{name}> {text}")),
        _ => ("note", "of a kind that this command does not show".into()),
    }
}

pub(crate) fn info<A: App>(app: &A, args: &ReplayFile) -> Result<(), Error> {
    let mut replay = open(app.game(), &args.file)?;
    let (info, is_fogged) = (replay.info().clone(), fog_on(app, &mut replay)?.is_some());
    // Under fog the number of commands is hidden, because it would show when an enemy acts.
    let commands = (!is_fogged).then_some(info.commands);
    let start =
        replay.play_near(info.first_step, args.common.workers())?.simulation().snapshot().clone();
    let (title, factions) = (A::title(start.world()), app.factions(start.world()));
    let notes: Vec<_> =
        replay.notes().iter().map(describe).filter(|note| !note.1.is_empty()).collect();
    if args.common.json {
        let notes = notes.iter().map(|(kind, text)| json!({ "kind": kind, "text": text }));
        return terminal::say_json(&json!({
            "scenario": title,
            "seed": start.seed(),
            "factions": factions,
            "rules_version": info.rules_version,
            "first_step": info.first_step,
            "last_step": info.last_step,
            "checksum": info.checksum.to_string(),
            "commands": commands,
            "fogged": is_fogged,
            "keyframes": info.keyframes,
            "repairs": info.repairs,
            "notes": notes.collect::<Vec<_>>(),
            "truncated": info.truncated,
            "bytes": info.bytes,
        }));
    }
    let seconds = narration::seconds::<A::Game>(info.last_step - info.first_step);
    terminal::say(format_args!(
        "scenario   {}, seed {}\nfactions   {}\nrules      version {}\n\
         steps      {} to {} ({} at normal speed){}\nchecksum   {}\n\
         commands   {}\nkeyframes  {}\nbytes      {}",
        title,
        start.seed(),
        factions.join(", "),
        info.rules_version,
        info.first_step,
        info.last_step,
        narration::clock(seconds),
        if info.truncated { ", cut short" } else { "" },
        info.checksum,
        commands.map_or("not shown".into(), |count| count.to_string()),
        info.keyframes.len(),
        info.bytes,
    ))?;
    for step in &info.repairs {
        terminal::say(format_args!("repair     from step {step}"))?;
    }
    notes.iter().try_for_each(|(kind, text)| terminal::say(format_args!("{kind:<10} {text}")))
}

pub(crate) fn save<A: App>(app: &A, args: &SaveStep) -> Result<(), Error> {
    let (out, kind) = (&args.save, FileKind::Save);
    check_game_file(out, kind)?;
    let mut replay = open(app.game(), &args.replay.file)?;
    if fog::on_replay(app, &mut replay)?.is_some() {
        return Err(fog::refusal(&args.replay.file));
    }
    let step = args.step.unwrap_or(replay.info().last_step);
    let playback = seek(&mut replay, step, &args.replay)?;
    let (frame, checksum) = (playback.simulation().snapshot(), playback.simulation().checksum());
    Save::from((**frame).clone()).write(out)?;
    let (details, text) =
        (json!({ "save": out.to_string_lossy() }), format!("saved as {}", out.display()));
    StateSummary::of(app, frame, Some(checksum)).print(args.replay.common.json, details, &text)?;
    check_no_divergence(&playback, &args.replay.file)
}

pub(crate) fn verify<A: App>(app: &A, args: &ReplayFile) -> Result<(), Error> {
    let mut replay = open(app.game(), &args.file)?;
    let (info, compared) = (replay.info().clone(), !replay.has_older_rules());
    let fog = fog_on(app, &mut replay)?;
    let mut playback = replay.play_near(info.first_step, args.common.workers())?;
    let bar = terminal::progress(info.first_step, info.last_step);
    while playback.divergence().is_none() && playback.advance().map_err(playback_error)? {
        bar.inc(1);
    }
    drop(bar);

    let (simulation, divergence) = (playback.simulation(), playback.divergence());
    let verified = compared && divergence.is_none();
    let details = json!({
        "verified": verified,
        "older_rules": !compared,
        "fogged": fog.is_some(),
        "truncated": info.truncated,
        "diverged_at": divergence.map(|divergence| divergence.step),
    });
    let text = if verified { "every step matches the recording" } else { "it is not verified" };
    let summary = match fog {
        Some(fog) => {
            StateSummary::of(app, &fog::view(app.game(), fog, simulation.snapshot())?, None)
        }
        None => StateSummary::of(app, simulation.snapshot(), Some(simulation.checksum())),
    };
    summary.print(args.common.json, details, text)?;
    if !compared {
        return Err(Error::Failed(format!(
            "{}: it cannot be verified, because it has rules version {} and this build has {}; \
             verify it with the release that recorded it",
            args.file.display(),
            info.rules_version,
            <A::Game as Game>::RULES_VERSION
        )));
    }
    check_no_divergence(&playback, &args.file)
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{StepError, Turn};

    use super::*;

    #[test]
    fn a_panic_in_playback_is_a_finding_and_a_bad_file_is_not() {
        let bad_file = || Replay::open(phalanx_orchard::Orchard, Path::new("")).err().unwrap();
        assert!(matches!(playback_error(bad_file()), Error::BadInput(_)));
        let mut panic = bad_file();
        panic.problem =
            Problem::Step(StepError::Panic { turn: Turn::default(), message: "no".into() });
        assert!(matches!(playback_error(panic), Error::Failed(_)));
    }
}
