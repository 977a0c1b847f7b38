//! The `soak` subcommand.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, RangeInclusive};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::app::{App, Command, World};
use crate::error::Error;
use crate::options::Choices;
use crate::storage::checks::{check_text_file, write_text_file};
use crate::storage::home;
use crate::{load, terminal};
use clap::Args;
use indicatif::ProgressStyle;
use phalanx_engine::{Game, HostRng, Planner, Refusal};
use phalanx_qa::soak::{self, Junit, SoakTarget, Trial};
use serde::Serialize;
use serde_json::{Value, json};

/// How long a match of the user's own scenario lasts, unless it is won.
const MATCH_SECONDS: u32 = 120;
/// A match that starts with more units than this has the fewest peers, since each simulates it.
const MANY_UNITS: u64 = 2000;

#[derive(Args)]
pub(crate) struct Soak {
    /// The seeds to play: a range that includes B, or a single seed
    #[arg(long, value_name = "A..B", value_parser = seeds)]
    seeds: RangeInclusive<u64>,
    /// Play this scenario [default: the game picks its own, or its first if an option is given]
    #[arg(long, value_name = "GAME")]
    scenario: Option<PathBuf>,
    #[command(flatten)]
    choices: Choices,
    /// Write a JUnit XML report, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Matches to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Open no window
    #[arg(long)]
    headless: bool,
    /// End standard output with one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Totals {
    matches: u64,
    failures: Vec<u64>,
    desyncs: u64,
    repairs: u64,
    reconnects: u64,
    migrations: u64,
    min_peers: Option<u64>,
    /// Its JSON field is named after the game's units.
    #[serde(skip)]
    min_units: Option<u64>,
    min_steps: Option<u64>,
    /// The mean speed of all matches, each of which runs on one thread.
    times_real_time: f64,
    /// The speed of the slowest match.
    min_times_real_time: Option<f64>,
    /// The result of each match by its seed. It is filled in only for `--json`.
    trials: BTreeMap<u64, Value>,
    #[serde(skip)]
    played: Duration,
    #[serde(skip)]
    took: Duration,
}

pub(crate) fn soak<A: App>(app: &A, args: &Soak) -> Result<(), Error> {
    let mut junit = args.junit.as_deref().map(|path| (path, Junit::default()));
    // Writing an empty report now finds a bad path before the soak has run for hours.
    junit.iter().try_for_each(|(path, junit)| write_report(path, junit))?;
    let soak = soak::Soak::new(Target::new(app, args)?).replays(home::soak_replays());
    let mut soak = super::hunt::trial_command().into_iter().fold(soak, soak::Soak::processes);
    if let Some(threads) = args.threads {
        soak = soak.threads(threads.into());
    }
    terminal::catch_interrupts();
    let count = (args.seeds.end() - args.seeds.start()).saturating_add(1);
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} matches, {eta} left");
    let bar = terminal::progress(0, count).with_style(style.expect("the template is well formed"));
    let (mut totals, mut printed) = (Totals::default(), Ok(()));
    soak.run(args.seeds.clone().take_while(|_| !terminal::is_interrupted()), |trial| {
        let replay = advice::<A>(&trial);
        if !trial.findings.is_empty() {
            printed = terminal::say(format_args!("{trial}\n  {replay}"));
        } else if count == 1 {
            printed = terminal::say(&trial);
        }
        junit.iter_mut().for_each(|(_, junit)| junit.add(&trial, &replay));
        totals.add(&trial);
        totals.trials.extend(args.json.then(|| (trial.seed, json_of(&trial))));
        bar.inc(1);
        if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    drop(bar);
    let written = junit.iter().try_for_each(|(path, junit)| write_report(path, junit));
    printed?;
    totals.print(args.json, A::UNIT[1])?;
    written?;
    match (totals.failures.len(), totals.matches) {
        (0, matches) if matches == count => Ok(()),
        (0, matches) => Err(Error::Failed(format!("interrupted after {matches} matches"))),
        (failed, matches) => Err(Error::Failed(format!("{failed} of {matches} matches failed"))),
    }
}

/// Says how to repeat a trial, and how to hunt its replay.
fn advice<A: App>(trial: &Trial) -> String {
    // The other arguments choose what is played, and so are kept.
    let mut words = vec![A::NAME.into(), "soak".into(), "--seeds".into(), trial.seed.to_string()];
    let given = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let mut given = given.skip_while(|word| word != "soak").skip(1);
    while let Some(word) = given.next() {
        match word.split('=').next().unwrap_or_default() {
            "--seeds" | "--junit" | "--threads" if !word.contains('=') => drop(given.next()),
            "--seeds" | "--junit" | "--threads" | "--json" => {}
            _ => words.push(word),
        }
    }
    let line = |words: &[String]| {
        shlex::try_join(words.iter().map(String::as_str)).expect("an argument has no zero byte")
    };
    let hunt = trial.replay.iter().map(|path| {
        let words = [A::NAME.into(), "hunt".into(), path.to_string_lossy().into_owned()];
        format!("\n  to find the cause: {}", line(&words))
    });
    format!("to replay it: {}{}", line(&words), String::from_iter(hunt))
}

struct Target<A> {
    app: A,
    /// The scenario that the user has chosen. Without one, the app picks each match.
    chosen: Option<(PathBuf, Choices)>,
}

impl<A: App> Target<A> {
    fn new(app: &A, args: &Soak) -> Result<Self, Error> {
        let has_options = args.choices != Choices::default();
        let first = || app.scenarios().into_iter().next().filter(|_| has_options).map(Into::into);
        let chosen = args.scenario.clone().or_else(first).map(|it| (it, args.choices.clone()));
        if let Some((source, choices)) = &chosen {
            if load::is_save(app, source) {
                return Err(Error::bad_file(source, "a soak plays a scenario, and not a save"));
            }
            load::first_state(app, source, choices, |seed| seed)?;
        }
        Ok(Self { app: app.clone(), chosen })
    }
}

impl<A: App> SoakTarget for Target<A> {
    type Game = A::Game;

    fn game(&self) -> A::Game {
        self.app.game()
    }

    fn scenario(&self, rng: &mut HostRng) -> Result<soak::Scenario<A::Game>, Refusal> {
        let Some((source, choices)) = &self.chosen else { return self.app.soak_scenario(rng) };
        let start = load::first_state(&self.app, source, choices, |_| rng.next_u32().into());
        let start = start.map_err(|error| Refusal::new(error.into_message()))?.frame;
        let name = format!("{} with seed {}", A::title(start.world()), start.seed());
        let is_large = A::units(start.world()) > MANY_UNITS;
        let steps = MATCH_SECONDS * <A::Game as Game>::STEPS_PER_SECOND;
        let scenario = soak::Scenario::new(name, start, steps);
        Ok(if is_large { scenario.max_peers(3) } else { scenario })
    }

    fn planners(&self) -> Vec<Box<dyn Planner<A::Game>>> {
        self.app.planners()
    }

    fn bot(&self, seat: u16) -> Option<Box<dyn Planner<A::Game>>> {
        self.app.bot(seat)
    }

    fn corruptions(&self) -> &[&'static str] {
        A::CORRUPTIONS
    }

    fn units(&self, world: &World<A>) -> u64 {
        A::units(world)
    }

    fn command(&self, world: &World<A>, seat: u16, rng: &mut HostRng) -> Option<Command<A>> {
        A::random_command(world, seat, rng)
    }
}

impl Totals {
    fn add(&mut self, trial: &Trial) {
        self.matches += 1;
        if !trial.findings.is_empty() {
            let place = self.failures.partition_point(|&seed| seed < trial.seed);
            self.failures.insert(place, trial.seed);
        }
        self.desyncs += trial.desyncs;
        self.repairs += trial.repairs;
        self.reconnects += trial.reconnects;
        self.migrations += trial.migrations;
        let lower =
            |least: &mut Option<u64>, new: u64| *least = Some(least.unwrap_or(new).min(new));
        lower(&mut self.min_peers, trial.peers);
        lower(&mut self.min_units, trial.units);
        lower(&mut self.min_steps, trial.steps);
        self.played += trial.game_time;
        self.took += trial.elapsed;
        self.times_real_time = self.played.div_duration_f64(self.took).floor();
        let speed = trial.game_time.div_duration_f64(trial.elapsed).floor();
        self.min_times_real_time = Some(self.min_times_real_time.unwrap_or(speed).min(speed));
    }

    fn print(&self, json: bool, units: &str) -> Result<(), Error> {
        if json {
            let mut line = json!(self);
            line[format!("min_{units}")] = self.min_units.into();
            return terminal::say_json(&line);
        }
        let Self { matches, desyncs, repairs, reconnects, migrations, times_real_time, .. } = self;
        let [peers, count, steps] =
            [self.min_peers, self.min_units, self.min_steps].map(Option::unwrap_or_default);
        terminal::say(format_args!(
            "{} of {matches} matches passed, with {desyncs} desyncs, {repairs} repairs, \
             {reconnects} reconnects and {migrations} changes of host\n\
             each had at least {peers} peers and {steps} steps, and began with at least {count} \
             {units}; a thread played at {times_real_time} times real time",
            matches - self.failures.len() as u64,
        ))
    }
}

/// Returns a match's result. For a match that passes, it depends only on the seed.
fn json_of(trial: &Trial) -> Value {
    let findings = trial.findings.iter();
    let findings =
        findings.map(|it| json!({ "checker": it.checker.to_string(), "message": it.message }));
    json!({
        "steps": trial.steps,
        "checksum": trial.checksum.map(|it| it.to_string()),
        "desyncs": trial.desyncs,
        "repairs": trial.repairs,
        "reconnects": trial.reconnects,
        "migrations": trial.migrations,
        "replay": trial.replay.as_ref().map(|path| path.to_string_lossy()),
        "findings": Vec::from_iter(findings),
    })
}

fn write_report(path: &Path, junit: &Junit) -> Result<(), Error> {
    check_text_file(path, "report from a soak", Junit::HEADER)?;
    write_text_file(path, &junit.to_string())
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match (first.parse(), last.parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(_), Ok(_)) => Err("the first seed is past the last".into()),
        _ => Err(format!("write A..B or one number, each from 0 to {}", u64::MAX)),
    }
}
