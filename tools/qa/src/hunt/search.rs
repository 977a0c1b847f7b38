//! Searches a whole file for the steps that are worth an experiment.

use phalanx_engine::files::FileError;
use phalanx_engine::repair::Differences;
use phalanx_engine::{Checksum, Game, Snapshot};

use super::analysis::analyse_panic;
use super::experiment::{Cause, Suspect};
use super::open_replay::OpenReplay;
use super::shapes::{Shapes, differences_beyond, shapes_of};
use super::side_by_side::{Round, SideBySide};
use super::trial::Trial;
use super::{Evidence, Finding, Kind, Progress, RecordedRun, Stress};

/// The most steps of one file that a search experiments on.
const MAX_EXPERIMENTS: usize = 8;
/// A fresh process starts cold after every so many steps, and runs as many again.
const COLD_START_STEPS: usize = 100;

struct Search<'s, 'a, G: Game> {
    open: &'s mut OpenReplay<'a, G>,
    findings: &'s mut Vec<Finding>,
    /// The fields in which the bugs that have been found show. They are not looked into again.
    known: Shapes,
    experiments: usize,
    /// Whether the plain run has had the recorded checksum on every step so far.
    follows_recording: bool,
    /// Where the next fresh process starts, and the plain run's checksums since then. It is `None`
    /// if there are no processes, or if one has only shown a known bug again.
    stretch: Option<(Snapshot<G>, Vec<Checksum>)>,
}

impl<G: Game> OpenReplay<'_, G> {
    /// Adds to `findings` the bugs that they do not have yet. Returns the last step that it ran.
    pub(super) fn search(
        &mut self,
        findings: &mut Vec<Finding>,
        mut progress: impl FnMut(Progress),
    ) -> Result<u64, FileError> {
        let (first_step, last_step) = (self.replay.info().first_step, self.last_step());
        let start = self.replay.keyframe(first_step)?;
        let mut variants = SideBySide::new(&self.stresses(), &*self.hunt.new_game, &start);
        let fields = findings.iter().filter_map(|finding| finding.fields.as_ref());
        let mut search = Search {
            known: fields.flat_map(|it| shapes_of(&it.differences)).collect(),
            experiments: 0,
            follows_recording: !self.is_rerun(),
            stretch: self.hunt.has_processes().then(|| (start.into(), Vec::new())),
            open: self,
            findings,
        };
        for step in first_step + 1..=last_step {
            let round = variants.step(&search.open.turn(step)?);
            progress(Progress { step, last_step });
            let Some(plain) = round.plain() else {
                return search.add_panic(step, &round).map(|()| step);
            };
            search.check_round(step, &round)?;
            if let Some((_, checksums)) = &mut search.stretch {
                checksums.push(plain.checksum);
                if checksums.len() == COLD_START_STEPS || step == last_step {
                    search.check_cold_start(&plain.state)?;
                }
            }
            if search.experiments >= MAX_EXPERIMENTS {
                return Ok(step);
            }
        }
        Ok(last_step)
    }
}

impl<G: Game> Search<'_, '_, G> {
    /// Compares the plain run with the stressed ones, and with the recording.
    fn check_round(&mut self, step: u64, round: &Round<G>) -> Result<(), FileError> {
        let (_, plain) = &round.results[0];
        let recorded = self.open.replay.recorded(step).filter(|_| self.follows_recording);
        let has_left_recording = recorded.is_some_and(|it| it.checksum != plain.checksum);
        self.follows_recording &= !has_left_recording;
        let mut others = round.results.iter().filter(|(_, it)| it.checksum != plain.checksum);
        let seen = others.find_map(|(stress, other)| {
            let differences = differences_beyond(&self.known, &plain.state, &other.state);
            (!differences.first.is_empty()).then(|| seen_once(*stress, differences))
        });
        if seen.is_none() && !has_left_recording || self.has_finding_at(step) {
            return Ok(());
        }
        let kind = if seen.is_some() { Kind::Stress } else { Kind::Recording };
        let build = self.open.build();
        let run = recorded.map(|it| RecordedRun::new("the recording", build, Some(it.checksum)));
        let finding = self.open.finding(kind, step, run.into_iter().collect())?;
        self.investigate(finding, round.before.clone(), seen).map(drop)
    }

    /// Has a fresh process that differs in every way run the steps since the last cold start.
    fn check_cold_start(&mut self, latest: &Snapshot<G>) -> Result<(), FileError> {
        let next = (latest.clone(), Vec::new());
        let Some((start, expected)) = self.stretch.replace(next) else { return Ok(()) };
        let mut turns = self.open.turns(start.step() + 1..=latest.step())?;
        let mut trial = Trial::plain(start.clone(), turns.clone()).under(Stress::Elsewhere, 1);
        trial.plan.is_host = true;
        let outcome = self.open.run(&trial)?;
        let actual = outcome.lead_up.into_iter().map(Some).chain(outcome.repeats);
        let agreed = actual.zip(&expected).take_while(|(a, b)| *a == Some(**b)).count();
        let step = start.step() + 1 + agreed as u64;
        if agreed == expected.len() {
            return Ok(());
        }
        turns.truncate(agreed);
        let before = self.open.state_after(start, turns)?.filter(|_| !self.has_finding_at(step));
        let finding = self.open.finding(Kind::Stress, step, Vec::new())?;
        let seen = Some(seen_once(Stress::Elsewhere, Differences::default()));
        if before.map(|before| self.investigate(finding, before, seen)).transpose()? != Some(true) {
            self.stretch = None;
        }
        Ok(())
    }

    /// Experiments on a step, and keeps the findings that are of new bugs. Returns whether any is.
    fn investigate(
        &mut self,
        finding: Finding,
        before: Snapshot<G>,
        seen: Option<Cause<G>>,
    ) -> Result<bool, FileError> {
        self.experiments += 1;
        let suspect = Suspect { known: self.known.clone(), ..self.open.suspect(before)? };
        self.known.extend(seen.iter().flat_map(|it| shapes_of(&it.differences)));
        let count = self.findings.len();
        for new in self.open.analyse(finding, Some(suspect), seen)? {
            self.known.extend(new.fields.iter().flat_map(|it| shapes_of(&it.differences)));
            if self.findings.iter().all(|old| old.signature() != new.signature()) {
                self.findings.push(new);
            }
        }
        Ok(self.findings.len() > count)
    }

    /// Once the plain run has left the recording, the later turns were not meant for its state, so
    /// a panic is reported only before that.
    fn add_panic(&mut self, step: u64, round: &Round<G>) -> Result<(), FileError> {
        let is_noted = |it: &Finding| it.step == step && matches!(it.kind, Kind::Panic(_));
        if (self.follows_recording || self.open.is_rerun()) && !self.findings.iter().any(is_noted) {
            let mut finding = self.open.finding(Kind::Panic(String::new()), step, Vec::new())?;
            analyse_panic(&mut finding, round);
            self.findings.push(finding);
        }
        Ok(())
    }

    fn has_finding_at(&self, step: u64) -> bool {
        self.findings.iter().any(|finding| finding.step == step)
    }
}

/// A difference that one run has shown. With no control, that says nothing of what it depends on.
fn seen_once<G: Game>(stress: Stress, differences: Differences) -> Cause<G> {
    Cause {
        dependence: None,
        evidence: vec![Evidence::new(stress, 1, 1)],
        labels: [Stress::PLAIN, stress].map(|it| format!("with {it}")),
        differences,
        trials: Vec::new(),
    }
}
