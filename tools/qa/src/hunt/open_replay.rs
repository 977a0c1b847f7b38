//! An open replay, and the ways in which a hunt runs parts of it.

use std::path::{Path, PathBuf};

use phalanx_engine::files::{Build, FileError, Note, Replay};
use phalanx_engine::{Game, Turn, Write, repair};

use super::finding::Timeline;
use super::stress::{Round, StressRunner, Variant};
use super::{Finding, Hunt, Kind, Place, RecordedRun, Stress, Verdict};

/// The most bars on a timeline.
const MAX_BARS: u64 = 200;

pub(super) struct OpenReplay<'a, G: Game> {
    pub(super) hunt: &'a Hunt<'a, G>,
    pub(super) path: PathBuf,
    pub(super) replay: Replay<G>,
    pub(super) stresses: Vec<Stress>,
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
        let stresses = Stress::all(threads);
        Ok(Self { hunt, path: path.to_owned(), replay, stresses })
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

    /// Starts a simulation for every stress from the last keyframe at or before `step`. Also
    /// returns that keyframe's step.
    pub(super) fn runner(&mut self, step: u64) -> Result<(StressRunner<'a, G>, u64), FileError> {
        let start = self.replay.keyframe(step)?;
        Ok((StressRunner::new(&self.stresses, &*self.hunt.new_game, &start), start.step()))
    }

    /// Runs one step under every stress, starting from the keyframe before it. Returns `None` if
    /// the step cannot be reached from the file.
    pub(super) fn round(&mut self, step: u64) -> Result<Option<Round<G>>, FileError> {
        if step <= self.replay.info().first_step || step > self.last_step() {
            return Ok(None);
        }
        let (mut runner, from) = self.runner(step - 1)?;
        for earlier in from + 1..step {
            if runner.step(self.turn(earlier)?).plain().is_none() {
                return Ok(None);
            }
        }
        Ok(Some(runner.step(self.turn(step)?)))
    }

    /// Runs from the keyframe of step `from` up to step `to`. `None` if it panics on the way.
    pub(super) fn play(
        &mut self,
        stress: Stress,
        from: u64,
        to: u64,
    ) -> Result<Option<Variant<'a, G>>, FileError> {
        let mut variant = Variant::new(stress, &*self.hunt.new_game, self.replay.keyframe(from)?);
        for step in from + 1..=to {
            if variant.step(&self.turn(step)?, &[]).is_err() {
                return Ok(None);
            }
        }
        Ok(Some(variant))
    }

    /// Runs a round's step again, and returns the writes to `paths`. It replays from the keyframe
    /// that the round started from, because data that is hidden outside the state cannot be rolled
    /// back.
    pub(super) fn watch(
        &mut self,
        stress: Stress,
        round: &Round<G>,
        paths: &[repair::Path],
    ) -> Result<Vec<Write>, FileError> {
        let variant = self.play(stress, round.from, round.before.step())?;
        Ok(variant.and_then(|mut it| it.step(&round.turn, paths).ok()).unwrap_or_default())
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
            resimulated: None,
            exposed_by: Vec::new(),
            fields: None,
            writers: Vec::new(),
            place: Place::default(),
            from: self.replay.info().first_step,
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
