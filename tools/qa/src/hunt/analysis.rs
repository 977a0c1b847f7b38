//! Turns an experiment on a step into a verdict, a field and a writer.

use phalanx_engine::files::FileError;
use phalanx_engine::repair::{Differences, Path, differences};
use phalanx_engine::{Frame, Game, HashTree};

use super::experiment::{Cause, Experiment, Suspect};
use super::open_replay::OpenReplay;
use super::shapes::{MAX_DIFFERENCES, shape_of, shapes_of};
use super::side_by_side::Round;
use super::trial::Trial;
use super::{Dependence, Evidence, Fields, Finding, Kind, RecordedRun, Verdict};

/// With fewer steps than this before a desync, a re-simulation cannot stand in for a host that has
/// played for longer, because it lacks whatever hidden state the host has built up.
const MIN_HISTORY_STEPS: u64 = 64;

impl<G: Game> OpenReplay<'_, G> {
    /// Completes the finding of a desync. Returns it, and after it a finding for each other bug
    /// that the step turns out to have. `seen` is a difference that a search has already seen,
    /// which stands if the experiment does not show it again.
    pub(super) fn analyse(
        &mut self,
        mut finding: Finding,
        suspect: Option<Suspect<G>>,
        seen: Option<Cause<G>>,
    ) -> Result<Vec<Finding>, FileError> {
        let experiment = suspect.as_ref().map(|it| self.experiment(it)).transpose()?.flatten();
        let Some((suspect, mut experiment)) = suspect.zip(experiment) else {
            let info = self.replay.info();
            let frame =
                self.replay.keyframe(finding.step.clamp(info.first_step, info.last_step))?;
            self.locate(&mut finding, &[&frame]);
            return Ok(vec![finding]);
        };
        finding.runs = experiment.runs;
        let blank = Finding {
            recorded_runs: Vec::new(),
            other_runs: Vec::new(),
            fields: None,
            ..finding.clone()
        };
        for run in &mut finding.recorded_runs {
            let result = experiment.results.iter().find(|(sum, _)| Some(*sum) == run.checksum);
            run.reproduced = result.map(|(_, label)| label.clone());
        }

        let mut causes = std::mem::take(&mut experiment.causes);
        let recorded = finding.fields.as_ref().map(|it| shapes_of(&it.differences));
        let recorded = recorded.or(seen.as_ref().map(|it| shapes_of(&it.differences)));
        // A second build explains a checksum that no run gave better than a setting does.
        let has_second_build = finding.has_two_builds()
            && finding
                .recorded_runs
                .iter()
                .any(|it| it.is_other_build() && it.reproduced.is_none());
        let explains = |cause: &Cause<G>| {
            if has_second_build && cause.dependence.is_some_and(Dependence::is_setting) {
                return false;
            }
            let recorded = recorded.as_ref().filter(|shapes| !shapes.is_empty());
            recorded.is_none_or(|it| !it.is_disjoint(&shapes_of(&cause.differences)))
        };
        match causes.iter().position(explains).map(|at| causes.remove(at)).or(seen) {
            Some(cause) => self.explain(&mut finding, &suspect, cause)?,
            None => self.describe_unreproduced(&mut finding, &suspect, &experiment)?,
        }
        let mut findings = vec![finding];
        for cause in causes {
            let mut other = Finding { kind: Kind::Stress, ..blank.clone() };
            self.explain(&mut other, &suspect, cause)?;
            findings.push(other);
        }
        let states = [&*experiment.usual.state, &*suspect.before];
        findings.iter_mut().for_each(|finding| self.locate(finding, &states));
        Ok(findings)
    }

    /// Completes a finding that reproduces. Neither peer is at fault then: the code is.
    fn explain(
        &self,
        finding: &mut Finding,
        suspect: &Suspect<G>,
        cause: Cause<G>,
    ) -> Result<(), FileError> {
        let Cause { dependence, evidence, labels: [expected_by, actual_by], differences, trials } =
            cause;
        (finding.verdict, finding.dependence) = (Verdict::Reproduces, dependence);
        finding.evidence = evidence;
        if differences.first.is_empty() {
            return Ok(());
        }
        // A difference that only the search has seen comes with no trials. If it is a matter of
        // chance, repeating the step may still show its writer.
        let trials = if trials.is_empty() { vec![suspect.cold()] } else { trials };
        let write = self.first_differing_write(&trials, &differences)?;
        let root = write.as_ref().map(|write| differences.first[write.watched].path.clone());
        // The peers' own values are shown if they include the field that differed first.
        let keeps_fields = finding.fields.as_mut().is_some_and(|fields| {
            fields.step == finding.step
                && root.as_ref().is_none_or(|root| move_to_front(&mut fields.differences, root))
        });
        if !keeps_fields {
            let mut fields = Fields { step: finding.step, expected_by, actual_by, differences };
            root.inspect(|root| _ = move_to_front(&mut fields.differences, root));
            finding.fields = Some(fields);
        }
        match write {
            Some(write) => finding.writers = vec![write.writer],
            None => _ = self.find_writers(finding, suspect)?,
        }
        Ok(())
    }

    /// Completes a finding whose step gave one result in every run.
    fn describe_unreproduced(
        &mut self,
        finding: &mut Finding,
        suspect: &Suspect<G>,
        experiment: &Experiment<G>,
    ) -> Result<(), FileError> {
        let (step, first_step) = (finding.step, self.replay.info().first_step);
        let recorded = |step| self.replay.recorded(step).map(|it| it.checksum);
        if self.is_rerun() {
            finding.verdict = Verdict::DoesNotReproduce;
            return Ok(());
        }
        let mut lead_up = (first_step + 1..).zip(&experiment.lead_up);
        finding.earlier_difference =
            lead_up.find(|&(step, &checksum)| recorded(step) != Some(checksum)).map(|it| it.0);
        if recorded(step - 1) != Some(HashTree::of(&*suspect.before).root()) {
            return Ok(());
        }
        let is_short = first_step > 0 && step - first_step < MIN_HISTORY_STEPS;
        let is_new = |run: &RecordedRun| run.reproduced.is_none();
        finding.lacks_history =
            is_short && finding.kind == Kind::Desync && is_new(&finding.recorded_runs[0]);
        // Of two builds, neither is the right one.
        let can_blame = !finding.lacks_history
            && finding.earlier_difference.is_none()
            && !finding.has_two_builds();
        for run in &mut finding.recorded_runs {
            run.differs = is_new(run) && can_blame;
        }
        if let (Some(fields), [host, client]) = (&mut finding.fields, &finding.recorded_runs[..])
            && host.differs
            && !client.differs
        {
            swap_sides(fields);
        }
        if finding.fields.as_ref().is_none_or(|it| it.step != step) {
            // Prefer the comparison from the earliest step, where fewer differences are only
            // consequences of the fault.
            let candidates = [finding.fields.take(), self.compare_with_keyframe(suspect)?];
            finding.fields = candidates.into_iter().flatten().min_by_key(|fields| fields.step);
        }

        let is_unwritten = self.find_writers(finding, suspect)?;
        let mut unexplained = finding.recorded_runs.iter().filter(|run| is_new(run));
        finding.verdict = if unexplained.any(RecordedRun::is_other_build) {
            Verdict::NeedsBuild
        } else if is_unwritten && finding.differing_runs().next().is_some() {
            Verdict::OutsideWrite
        } else {
            Verdict::DoesNotReproduce
        };
        Ok(())
    }

    /// Compares a re-simulation with the recording's next keyframe. A recording has only a checksum
    /// for most steps, so that keyframe is the earliest point at which its fields are known.
    fn compare_with_keyframe(&mut self, suspect: &Suspect<G>) -> Result<Option<Fields>, FileError> {
        let first = suspect.turn.step;
        let next = self.replay.info().keyframes.iter().copied().find(|&next| next >= first);
        let Some(step) = next else { return Ok(None) };
        let trial = Trial::plain(suspect.before.clone(), self.turns(first..=step)?);
        let (here, recorded) = (self.run(&trial)?.samples.pop(), self.replay.keyframe(step)?);
        let found = here.map(|here| differences(&*here.state, &recorded, MAX_DIFFERENCES));
        let [expected_by, actual_by] = ["the re-simulation", "the recording"].map(String::from);
        let fields = |differences| Fields { step, expected_by, actual_by, differences };
        Ok(found.filter(|it| it.count > 0).map(fields))
    }

    /// Moves the field that a plain run writes first to the front, and notes all of its writers.
    /// Returns whether every field that differs is known, and the run writes none of them.
    fn find_writers(&self, finding: &mut Finding, suspect: &Suspect<G>) -> Result<bool, FileError> {
        let Some(Fields { differences, .. }) = &mut finding.fields else { return Ok(false) };
        let writes = self.writes(suspect.cold(), differences)?;
        let lead = writes.iter().find(|it| !it.is_partial).map(|it| it.watched);
        let Some(lead) = lead else {
            return Ok(differences.count == differences.first.len() as u64);
        };
        differences.first[..=lead].rotate_right(1);
        finding.writers =
            writes.into_iter().filter(|it| it.watched == lead).map(|it| it.writer).collect();
        Ok(false)
    }

    /// Finds the entity's location in the first of `states` that has it. The entity may have just
    /// been created or destroyed.
    fn locate(&self, finding: &mut Finding, states: &[&Frame<G>]) {
        let Some(path) = finding.difference().map(|it| it.path.clone()) else { return };
        for state in states {
            finding.place = (self.hunt.locate)(state, &path);
            if finding.place.description.is_some() {
                break;
            }
        }
    }
}

/// Completes the finding of a panic from a re-simulation of its step.
pub(super) fn analyse_panic<G: Game>(finding: &mut Finding, round: &Round<G>) {
    finding.runs = (round.results.len() + round.panics.len()) as u32;
    finding.verdict = match round.panics.first() {
        Some((_, message)) => {
            finding.kind = Kind::Panic(message.clone());
            Verdict::Reproduces
        }
        None if finding.recorded_runs.iter().any(RecordedRun::is_other_build) => {
            Verdict::NeedsBuild
        }
        None => Verdict::DoesNotReproduce,
    };
    finding.evidence =
        round.panics.iter().map(|&(stress, _)| Evidence::new(stress, 1, 1)).collect();
}

/// Moves the difference at `root`, or else the first of the same shape, to the front. Returns
/// whether there is one.
fn move_to_front(differences: &mut Differences, root: &Path) -> bool {
    let (listed, shape) = (&mut differences.first, shape_of(root));
    let exact = listed.iter().position(|it| it.path == *root);
    let place = exact.or_else(|| listed.iter().position(|it| shape_of(&it.path) == shape));
    place.inspect(|&place| listed[..=place].rotate_right(1)).is_some()
}

fn swap_sides(fields: &mut Fields) {
    std::mem::swap(&mut fields.expected_by, &mut fields.actual_by);
    for difference in &mut fields.differences.first {
        std::mem::swap(&mut difference.left, &mut difference.right);
    }
}
