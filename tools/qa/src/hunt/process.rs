//! Running a trial in a process of its own, which shares no static, thread or address with any
//! other run. The two processes exchange files in a temporary folder, so the game may print.

use std::fs;
use std::io::{self, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use phalanx_engine::{Checksum, Frame, Game, Planner, Snapshot, State, Turn, Write};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Stress;
use super::trial::{Outcome, Plan, Sample, Trial};

/// The variables that a program may need in order to start at all.
const NEEDED_VARIABLES: [&str; 4] = ["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SystemRoot"];
/// A time zone with an unusual offset, and a language with unusual rules for case and numbers.
const OTHER_VARIABLES: [(&str, &str); 3] =
    [("TZ", "Pacific/Chatham"), ("LANG", "tr_TR.UTF-8"), ("LC_ALL", "tr_TR.UTF-8")];

/// In the notation of `faketime`: another month, weekday and hour, at a thousand times the speed.
const OTHER_CLOCK: &str = "+4813h x1000";

/// Whether `faketime` is installed.
pub(super) fn can_change_clock() -> bool {
    static IS_INSTALLED: LazyLock<bool> =
        LazyLock::new(|| Command::new("faketime").arg("--version").output().is_ok());
    *IS_INSTALLED
}

/// An [`Outcome`] without its states: the lead-up, the repeats, and each sample.
type Summary = (Vec<Checksum>, Vec<Option<Checksum>>, Vec<(Checksum, Vec<Write>)>);

/// Runs a trial by `command`, which must call [`run_trial`] with its last argument.
pub(super) fn run<G: Game>(mut command: Command, trial: &Trial<G>) -> io::Result<Outcome<G>> {
    let temporary = tempfile::tempdir()?;
    let folder = &std::path::absolute(temporary.path())?;
    write(&folder.join("plan"), &(&trial.plan, trial.before.is_some()))?;
    fs::write(folder.join("start"), trial.start.to_bytes())?;
    trial.before.iter().try_for_each(|it| fs::write(folder.join("before"), it.to_bytes()))?;
    if trial.plan.stress.includes(Stress::Clock) && can_change_clock() {
        let inner = std::mem::replace(&mut command, Command::new("faketime"));
        command.args(["-m", "-f", OTHER_CLOCK]).arg(inner.get_program()).args(inner.get_args());
    }
    if trial.plan.stress.includes(Stress::Environment) {
        let needed = NEEDED_VARIABLES.map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(needed.into_iter().flatten()).envs(OTHER_VARIABLES);
        command.current_dir(folder);
    }
    let output = command.arg(folder).stdin(Stdio::null()).stdout(Stdio::null()).output()?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        let last = errors.lines().last().unwrap_or_default();
        return Err(io::Error::other(format!("it ended with {}: {last}", output.status)));
    }
    let (lead_up, repeats, samples): Summary = read(&folder.join("outcome"))?;
    let samples = samples.into_iter().map(|(checksum, writes)| {
        Ok(Sample { checksum, state: read_state(&folder.join(checksum.to_string()))?, writes })
    });
    Ok(Outcome { lead_up, repeats, samples: samples.collect::<io::Result<_>>()? })
}

/// Plays `turns` in a process with another environment and clock. Returns the checksum of each step and the
/// last state, or less if a step panics.
pub(crate) fn play_elsewhere<G: Game>(
    command: Command,
    start: Snapshot<G>,
    turns: Vec<Turn>,
) -> io::Result<(Vec<Checksum>, Option<Snapshot<G>>)> {
    let mut outcome = run(command, &Trial::plain(start, turns).under(Stress::Elsewhere, 1))?;
    let last = outcome.samples.pop();
    outcome.lead_up.extend(last.as_ref().map(|it| it.checksum));
    Ok((outcome.lead_up, last.map(|it| it.state)))
}

/// Runs the trial that a hunt has written to `folder`, and writes the outcome there. It is all that
/// a process started by [`Hunt::processes`](super::Hunt::processes) has to do.
pub fn run_trial<G: Game>(
    new_game: impl Fn() -> G,
    new_planners: impl FnOnce() -> Vec<Box<dyn Planner<G>>>,
    folder: &Path,
) -> io::Result<()> {
    let (plan, has_before): (Plan, bool) = read(&folder.join("plan"))?;
    let start = read_state(&folder.join("start"))?;
    if plan.is_host {
        for planner in new_planners() {
            // A host also plays on after a planner panics.
            drop(catch_unwind(AssertUnwindSafe(|| planner.dry_run(start.clone()))));
        }
    }
    let before = has_before.then(|| read_state(&folder.join("before"))).transpose()?;
    let Outcome { lead_up, repeats, samples } = Trial { start, before, plan }.run(&new_game);
    let mut summary: Summary = (lead_up, repeats, Vec::new());
    for Sample { checksum, state, writes } in samples {
        fs::write(folder.join(checksum.to_string()), state.to_bytes())?;
        summary.2.push((checksum, writes));
    }
    write(&folder.join("outcome"), &summary)
}

fn write(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).map_err(io::Error::other)?;
    fs::write(path, bytes)
}

fn read<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    ciborium::from_reader(BufReader::new(fs::File::open(path)?)).map_err(io::Error::other)
}

fn read_state<G: Game>(path: &Path) -> io::Result<Snapshot<G>> {
    Frame::from_bytes(&fs::read(path)?).map(Snapshot::new).map_err(io::Error::other)
}
