//! An open replay, and the ways in which a hunt runs parts of it.

use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use phalanx_engine::files::{Build, FileError, Note, Replay};
use phalanx_engine::{Game, Snapshot, Turn};

use super::experiment::Suspect;
use super::finding::Timeline;
use super::shapes::Shapes;
use super::side_by_side::{Round, SideBySide};
use super::trial::{Outcome, Trial};
use super::{Finding, Hunt, Kind, Place, RecordedRun, Stress, Verdict, process};

/// The most bars on a timeline.
const MAX_BARS: u64 = 200;

pub(super) struct OpenReplay<'a, G: Game> {
    pub(super) hunt: &'a Hunt<'a, G>,
    pub(super) path: PathBuf,
    pub(super) replay: Replay<G>,
    /// The plain run, and then the other ways to set up the workers.
    pub(super) worker_stresses: Vec<Stress>,
}

impl<'a, G: Game> OpenReplay<'a, G> {
    pub(super) fn open(hunt: &'a Hunt<'a, G>, path: &Path) -> Result<Self, FileError> {
        let replay = Replay::open((hunt.new_game)(), path)?;
        let noted = replay.notes().iter().flat_map(|note| match note {
            Note::Build(build) => vec![build.threads],
            Note::Desync(desync) => vec![desync.host.build.threads, desync.client.build.threads],
            _ => Vec::new(),
        });
        let threads = hunt.threads.iter().copied().chain(noted.map(|threads| threads as usize));
        let worker_stresses = Stress::of_workers(threads);
        Ok(Self { hunt, path: path.to_owned(), replay, worker_stresses })
    }

    /// The stresses that can run side by side in one process.
    pub(super) fn stresses(&self) -> Vec<Stress> {
        [&self.worker_stresses[..], &[Stress::Reloaded, Stress::RolledBack]].concat()
    }

    pub(super) fn is_rerun(&self) -> bool {
        self.hunt.rerun || self.replay.has_older_rules()
    }

    /// The program that wrote the file.
    pub(super) fn build(&self) -> Option<Build> {
        self.replay.notes().iter().find_map(|note| match note {
            Note::Build(build) => Some(build.clone()),
            _ => None,
        })
    }

    /// Returns a step's turn. If the step after the last recorded one panicked, its turn comes from
    /// the panic note.
    pub(super) fn turn(&mut self, step: u64) -> Result<Turn, FileError> {
        match self.panic_turn() {
            Some(turn) if turn.step == step => Ok(turn.clone()),
            _ => self.replay.turn(step),
        }
    }

    /// The last step that there is a turn for.
    pub(super) fn last_step(&self) -> u64 {
        self.panic_turn().map_or(self.replay.info().last_step, |turn| turn.step)
    }

    fn panic_turn(&self) -> Option<&Turn> {
        self.replay.notes().iter().find_map(|note| match note {
            Note::Panic { turn, .. }
                if turn.step.checked_sub(1)? == self.replay.info().last_step =>
            {
                Some(turn)
            }
            _ => None,
        })
    }

    pub(super) fn turns(&mut self, steps: RangeInclusive<u64>) -> Result<Vec<Turn>, FileError> {
        steps.map(|step| self.turn(step)).collect()
    }

    /// Runs a trial, in a process of its own if the hunt can start one.
    pub(super) fn run(&self, trial: &Trial<G>) -> Result<Outcome<G>, FileError> {
        let Some(new_process) = &self.hunt.new_process else {
            return Ok(trial.run(&*self.hunt.new_game));
        };
        process::run(new_process(), trial).map_err(|error| {
            let step = trial.plan.turn.step;
            let message = format!("the process that re-simulates step {step} failed: {error}");
            FileError::new(&self.path, io::Error::other(message))
        })
    }

    /// Returns the state that these turns lead to, or `None` if one of them panics.
    pub(super) fn state_after(
        &self,
        start: Snapshot<G>,
        turns: Vec<Turn>,
    ) -> Result<Option<Snapshot<G>>, FileError> {
        if turns.is_empty() {
            return Ok(Some(start));
        }
        Ok(self.run(&Trial::plain(start, turns))?.samples.pop().map(|sample| sample.state))
    }

    /// Returns the last keyframe before a step, or `None` if the file does not have that step.
    fn keyframe_before(&mut self, step: u64) -> Result<Option<Snapshot<G>>, FileError> {
        let has_step = step > self.replay.info().first_step && step <= self.last_step();
        has_step.then(|| self.replay.keyframe(step - 1).map(Snapshot::new)).transpose()
    }

    /// Prepares an experiment on a step. Returns `None` if the step cannot be reached.
    pub(super) fn suspect_at(&mut self, step: u64) -> Result<Option<Suspect<G>>, FileError> {
        let Some(keyframe) = self.keyframe_before(step)? else { return Ok(None) };
        let turns = self.turns(keyframe.step() + 1..=step - 1)?;
        self.state_after(keyframe, turns)?.map(|before| self.suspect(before)).transpose()
    }

    /// Prepares an experiment on the step after this state.
    pub(super) fn suspect(&mut self, before: Snapshot<G>) -> Result<Suspect<G>, FileError> {
        let first_step = self.replay.info().first_step;
        Ok(Suspect {
            start: self.replay.keyframe(first_step)?.into(),
            lead_up: self.turns(first_step + 1..=before.step())?,
            turn: self.turn(before.step() + 1)?,
            before,
            known: Shapes::new(),
        })
    }

    /// Runs every stress from the keyframe before a step, and returns the results of that step.
    /// Returns `None` if the step cannot be reached.
    pub(super) fn round(&mut self, step: u64) -> Result<Option<Round<G>>, FileError> {
        let Some(start) = self.keyframe_before(step)? else { return Ok(None) };
        let mut variants = SideBySide::new(&self.stresses(), &*self.hunt.new_game, &start);
        for earlier in start.step() + 1..step {
            if variants.step(&self.turn(earlier)?).plain().is_none() {
                return Ok(None);
            }
        }
        Ok(Some(variants.step(&self.turn(step)?)))
    }

    /// Creates a finding that has not been analysed yet.
    pub(super) fn finding(
        &mut self,
        kind: Kind,
        step: u64,
        recorded_runs: Vec<RecordedRun>,
    ) -> Result<Finding, FileError> {
        Ok(Finding {
            file: self.path.clone(),
            step,
            kind,
            verdict: Verdict::Undecided,
            recorded_runs,
            other_runs: Vec::new(),
            runs: 0,
            dependence: None,
            evidence: Vec::new(),
            fields: None,
            writers: Vec::new(),
            place: Place::default(),
            lacks_history: false,
            earlier_difference: None,
            lacks_clock: self.hunt.has_processes() && !process::can_change_clock(),
            timeline: self.timeline()?,
        })
    }

    fn timeline(&mut self) -> Result<Timeline, FileError> {
        let (info, last_step) = (self.replay.info().clone(), self.last_step());
        let steps = last_step - info.first_step;
        let steps_per_bar = steps.div_ceil(MAX_BARS).max(1);
        let mut commands = vec![0; steps.div_ceil(steps_per_bar) as usize];
        for place in 0..steps {
            commands[(place / steps_per_bar) as usize] +=
                self.turn(info.first_step + 1 + place)?.commands.len();
        }
        let (first_step, keyframes, repairs) = (info.first_step, info.keyframes, info.repairs);
        Ok(Timeline { first_step, last_step, steps_per_bar, commands, keyframes, repairs })
    }
}
