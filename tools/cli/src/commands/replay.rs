//! `phalanx replay info` and `phalanx replay verify`.

use std::path::Path;

use phalanx_engine::files::Replay;
use phalanx_factions::base_game;
use phalanx_sim::{SpaceWar, TICKS_PER_SECOND};
use serde_json::json;

use crate::args::ReplayFile;
use crate::exit::Exit;
use crate::summary::Summary;
use crate::terminal;

/// Opens a replay, and says what is unusual about it.
pub(super) fn open(path: &Path) -> Result<Replay<SpaceWar>, Exit> {
    let replay = Replay::open(base_game(), path)?;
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

pub(crate) fn info(args: &ReplayFile) -> Result<(), Exit> {
    let mut replay = open(&args.file)?;
    let info = replay.info().clone();
    let start =
        replay.play_near(info.first_step, args.common.workers())?.simulation().snapshot().clone();
    let factions: Vec<_> = start.world().factions().map(|faction| faction.name()).collect();
    if args.common.json {
        return terminal::say_json(&json!({
            "scenario": start.world().name(),
            "seed": start.seed(),
            "factions": factions,
            "rules_version": info.rules_version,
            "first_step": info.first_step,
            "last_step": info.last_step,
            "checksum": info.checksum.to_string(),
            "commands": info.commands,
            "keyframes": info.keyframes,
            "truncated": info.truncated,
            "bytes": info.bytes,
        }));
    }
    let seconds = (info.last_step - info.first_step) / u64::from(TICKS_PER_SECOND);
    terminal::say(format_args!(
        "scenario   {}, seed {}\nfactions   {}\nrules      version {}\n\
         steps      {} to {} ({}:{:02} at normal speed){}\nchecksum   {}\n\
         commands   {}\nkeyframes  {}\nbytes      {}",
        start.world().name(),
        start.seed(),
        factions.join(", "),
        info.rules_version,
        info.first_step,
        info.last_step,
        seconds / 60,
        seconds % 60,
        if info.truncated { ", cut short" } else { "" },
        info.checksum,
        info.commands,
        info.keyframes.len(),
        info.bytes,
    ))
}

pub(crate) fn verify(args: &ReplayFile) -> Result<(), Exit> {
    let mut replay = open(&args.file)?;
    let (info, compared) = (replay.info().clone(), !replay.has_older_rules());
    let mut playback = replay.play_near(info.first_step, args.common.workers())?;
    let bar = terminal::progress(info.first_step, info.last_step);
    while playback.divergence().is_none() && playback.advance()? {
        bar.inc(1);
    }
    drop(bar);

    let (simulation, divergence) = (playback.simulation(), playback.divergence());
    let verified = compared && divergence.is_none();
    let details = json!({
        "verified": verified,
        "truncated": info.truncated,
        "diverged_at": divergence.map(|divergence| divergence.step),
    });
    let text = if verified { "every step matches the recording" } else { "it is not verified" };
    Summary::of(simulation.snapshot(), simulation.checksum()).print(
        args.common.json,
        &details,
        text,
    )?;
    divergence.map_or(Ok(()), |divergence| {
        Err(Exit::Finding(format!(
            "{}: step {} was recorded with checksum {}, and re-simulates to {}",
            args.file.display(),
            divergence.step,
            divergence.recorded,
            divergence.simulated
        )))
    })
}
