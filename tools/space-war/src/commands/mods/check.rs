//! The `mod check` subcommand.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use phalanx_app::{
    App, CommonArgs, Error, MatchArgs, OutputFiles, check_not_interrupted, load, new_hunt,
    simulate, terminal,
};
use phalanx_engine::{Frame, Pace};
use phalanx_factions::Bot;
use phalanx_mods::{Loader, Observer, Pack, Scenario};
use phalanx_sim::{SpaceWar, TICKS_PER_SECOND};
use serde_json::json;

use super::costs::Costs;
use crate::mods;

/// The scenario in which a mod is tested if it has none, and to which its optional factions are
/// added.
pub(super) const DEFAULT_SCENARIO: &str = "skirmish";

/// What `mod check` needs of the app, beyond [`App`].
pub(crate) trait ModdedApp: App<Game = SpaceWar> {
    /// The mods that every new match has.
    fn built_in_mods(&self) -> &[Pack];

    /// Sends what the scripts of live matches log to `observer`.
    fn observed(self, observer: Arc<dyn Observer>) -> Self;
}

#[derive(Args)]
pub(crate) struct Check {
    /// The mod's folder
    dir: PathBuf,
    /// A dependency that is not in your mods folder. Repeat it for more
    #[arg(long = "mod", value_name = "DIR")]
    mods: Vec<PathBuf>,
    /// How long to play each scenario
    #[arg(long, value_name = "N", default_value_t = 900,
        value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    #[command(flatten)]
    common: CommonArgs,
}

pub(super) fn check(app: &impl ModdedApp, args: &Check) -> Result<(), Error> {
    // An error inside a mod is a finding. Only a missing mod is bad usage.
    let given = mods::given("".as_ref(), &[std::slice::from_ref(&args.dir), &args.mods].concat());
    let given = given.map_err(|error| match mods::is_mod(&args.dir) {
        true => Error::Failed(error.into_message()),
        false => error,
    });
    let costs = Arc::new(Costs::default());
    let mut findings = Findings(Vec::new());
    match given.and_then(|packs| mods::with_dependencies(packs, app.built_in_mods())) {
        Ok(packs) => check_scenarios(app, args, &packs, &costs, &mut findings)?,
        Err(Error::Failed(why)) => findings.add(why),
        Err(error) => return Err(error),
    }
    costs.failures().into_iter().for_each(|failure| findings.add(failure));
    let (shown, count) = (args.dir.display(), findings.0.len());
    if args.common.json {
        terminal::say_json(
            &json!({ "found": count > 0, "findings": findings.0, "hooks": costs.json() }),
        )?;
    } else {
        costs.table().into_iter().try_for_each(terminal::say)?;
    }
    match count {
        0 => {
            terminal::note(format_args!("{shown}: no findings"));
            Ok(())
        }
        1 => Err(Error::Failed(format!("{shown}: 1 finding"))),
        _ => Err(Error::Failed(format!("{shown}: {count} findings"))),
    }
}

/// The distinct findings so far. Each is printed when it is first added.
struct Findings(Vec<String>);

impl Findings {
    fn add(&mut self, finding: impl ToString) {
        let finding = finding.to_string();
        if !self.0.contains(&finding) {
            terminal::note(format_args!("{finding}\n"));
            self.0.push(finding);
        }
    }
}

/// Plays each scenario of the mod that is being checked, which is the first of `packs`.
fn check_scenarios(
    app: &impl ModdedApp,
    args: &Check,
    packs: &[Pack],
    costs: &Arc<Costs>,
    findings: &mut Findings,
) -> Result<(), Error> {
    let (quiet, own) = (app.game(), &packs[0]);
    let (loader, optional) = (Loader::new(&quiet).packs(packs), own.optional_factions_with(packs));
    let mut trials = Vec::from_iter(
        own.scenarios().map(|name| (name.to_owned(), loader.pack_scenario(own, name))),
    );
    if trials.is_empty() || !optional.is_empty() {
        let title = [&[DEFAULT_SCENARIO.to_owned()], &optional[..]].concat().join(" + ");
        trials.push((title, loader.add(&optional).built_in(DEFAULT_SCENARIO)));
    }
    let app = app.clone().observed(costs.clone());
    for (title, scenario) in trials {
        match scenario {
            Ok(scenario) => {
                scenario.warnings.iter().for_each(|warning| findings.add(warning));
                scenario.replacements.iter().for_each(|warning| findings.add(warning));
                scenario.hooks().for_each(|(script, hook)| costs.expect(script, hook));
                play(args, &app, &title, &scenario, findings)?;
            }
            Err(error) => findings.add(error),
        }
    }
    Ok(())
}

/// Records a match with the bot in the first seat, and hunts in the recording.
fn play(
    args: &Check,
    app: &impl ModdedApp,
    title: &str,
    scenario: &Scenario,
    findings: &mut Findings,
) -> Result<(), Error> {
    let game = app.live_game();
    let start = match Frame::create(&game, &scenario.setup, scenario.seed) {
        Ok(start) => start,
        Err(refusal) => {
            findings.add(format!("{title} cannot start: {refusal}"));
            return Ok(());
        }
    };
    let reader = start.world().seats().next().map(|seat| seat.key());
    let mut authority = load::host_save(app, start.into(), args.common.workers(), Pace::Inline)?;
    if reader.is_some() {
        let player = authority.join("bot", Some(0));
        authority.add_bot(player, Box::new(Bot::new(0)));
    }
    let folder = tempfile::tempdir()
        .map_err(|error| Error::Failed(format!("no room for a replay: {error}")))?;
    let replay = folder.path().join("check.replay");
    let match_args = MatchArgs {
        record: Some(replay.clone()),
        common: args.common.clone(),
        ..MatchArgs::default()
    };
    let first = authority.simulation().snapshot().clone();
    let mut files = OutputFiles::new(&match_args)?.open(app, first.world());
    files.black_box.start(&first);
    let played = simulate(&mut authority, args.steps, |stepped| {
        files.black_box.record(stepped);
        let is_second = stepped.snapshot.tick().is_multiple_of(TICKS_PER_SECOND.into());
        reader.filter(|_| is_second).map(|reader| game.notifications(&stepped.snapshot, reader));
    });
    files.finish(&authority.save(), played.as_ref().err())?;
    played.map_err(Error::from).and(check_not_interrupted())?;
    let case = new_hunt(app).file(&replay, |_| {})?;
    case.findings.iter().for_each(|finding| findings.add(format!("{title}: {finding}")));
    let last = authority.simulation().snapshot();
    let outcome = if case.findings.is_empty() { "the same under every stress" } else { "a desync" };
    let (steps, destroyed) = (last.step(), last.world().ships_destroyed());
    terminal::note(format_args!("{title}: {steps} steps, {destroyed} ships destroyed, {outcome}"));
    Ok(())
}
