//! Analyses a step that went wrong, to find a verdict, the field that differs and the code that
//! wrote it.

use phalanx_engine::files::FileError;
use phalanx_engine::repair::differences;
use phalanx_engine::{Frame, Game, Write};

use super::open_replay::OpenReplay;
use super::stress::{Round, VariantResult};
use super::{Fields, Finding, Kind, RecordedRun, Stress, Verdict};

/// The most differences that are kept and watched for writes.
const MAX_DIFFERENCES: usize = 256;

impl<G: Game> OpenReplay<'_, G> {
    /// Completes a finding from the re-simulation of its step. `round` is `None` if the step could
    /// not be run.
    pub(super) fn analyse(
        &mut self,
        mut finding: Finding,
        round: Option<&Round<G>>,
    ) -> Result<Finding, FileError> {
        finding.from = round.map_or(finding.from, |round| round.from);
        match (&finding.kind, round.map(|round| (round, round.plain()))) {
            (Kind::Panic(_), Some((round, _))) => analyse_panic(&mut finding, round),
            (_, Some((round, Some(plain)))) => {
                self.analyse_desync(&mut finding, round, plain)?;
                self.locate(&mut finding, &[&plain.state, &round.before]);
            }
            _ => {
                let info = self.replay.info();
                let nearest = finding.step.clamp(info.first_step, info.last_step);
                let frame = self.replay.keyframe(nearest)?;
                self.locate(&mut finding, &[&frame]);
            }
        }
        Ok(finding)
    }

    fn analyse_desync(
        &mut self,
        finding: &mut Finding,
        round: &Round<G>,
        plain: &VariantResult<G>,
    ) -> Result<(), FileError> {
        finding.resimulated = Some(plain.checksum);
        finding.exposed_by = round.other_than(plain.checksum).map(|it| it.stress).collect();
        for run in &mut finding.recorded_runs {
            run.differs = run.checksum != Some(plain.checksum);
        }
        finding.verdict = if !finding.exposed_by.is_empty() {
            Verdict::Reproduces
        } else if finding.differing_runs().any(RecordedRun::is_other_build) {
            Verdict::NeedsBuild
        } else if finding.differing_runs().next().is_some() {
            Verdict::OutsideWrite
        } else {
            Verdict::DoesNotReproduce
        };
        if let (Some(fields), [host, client]) = (&mut finding.fields, &finding.recorded_runs[..])
            && host.differs
            && !client.differs
        {
            swap_sides(fields);
        }

        // A state that a peer really recorded is the best guess at the correct one.
        let was_recorded = |result: &&VariantResult<G>| {
            finding.recorded_runs.iter().any(|run| run.checksum == Some(result.checksum))
        };
        let good = round.results.iter().find(was_recorded).unwrap_or(plain);
        let bad = round.other_than(good.checksum).next();
        let needs_fields = finding.fields.as_ref().is_none_or(|it| it.step != finding.step);
        if let Some(bad) = bad.filter(|_| needs_fields) {
            let [expected, actual] = [good, bad].map(|it| format!("with {}", it.stress));
            finding.fields = compare((expected, &good.state), (actual, &bad.state));
        } else if needs_fields {
            // Prefer the comparison from the earliest step, where fewer differences are only
            // consequences of the fault.
            let candidates = [finding.fields.take(), self.compare_with_keyframe(round, plain)?];
            finding.fields = candidates.into_iter().flatten().min_by_key(|fields| fields.step);
        }
        self.find_writers(finding, round, [Some(good), bad].into_iter().flatten())
    }

    /// Compares the re-simulation with the recording's next keyframe. A recording has only a
    /// checksum for most steps, so that keyframe is the earliest point at which its fields are
    /// known.
    fn compare_with_keyframe(
        &mut self,
        round: &Round<G>,
        plain: &VariantResult<G>,
    ) -> Result<Option<Fields>, FileError> {
        let step = round.turn.step;
        let differs = self.replay.recorded(step).is_some_and(|it| it.checksum != plain.checksum);
        let next = self.replay.info().keyframes.iter().copied().find(|&next| next >= step);
        let Some(next) = next.filter(|_| differs) else { return Ok(None) };
        let recorded = self.replay.keyframe(next)?;
        Ok(self.play(Stress::PLAIN, round.from, next)?.and_then(|here| {
            let here = ("the re-simulation".into(), &**here.simulation.snapshot());
            compare(here, ("the recording".into(), &recorded))
        }))
    }

    /// Moves the difference that is nearest to the cause to the front, and notes its writers.
    fn find_writers<'r>(
        &mut self,
        finding: &mut Finding,
        round: &Round<G>,
        variants: impl Iterator<Item = &'r VariantResult<G>>,
    ) -> Result<(), FileError> {
        let Some(fields) = &mut finding.fields else { return Ok(()) };
        let listed = &mut fields.differences.first;
        let paths: Vec<_> = listed.iter().take(MAX_DIFFERENCES).map(|it| it.path.clone()).collect();
        let mut writes: Vec<(usize, Write)> = Vec::new();
        for variant in variants {
            writes.extend(self.watch(variant.stress, round, &paths)?.into_iter().enumerate());
        }
        writes.sort_by_key(|(order, _)| *order);

        let lead = if finding.verdict == Verdict::OutsideWrite && fields.step == finding.step {
            // A field that differs although the simulation never wrote it cannot be a consequence
            // of another difference.
            (0..paths.len()).find(|&path| writes.iter().all(|(_, write)| write.watched != path))
        } else {
            writes.first().map(|(_, write)| write.watched)
        };
        let lead = lead.unwrap_or(0);
        listed[..=lead].rotate_right(1);
        for (_, write) in writes {
            if write.watched == lead && !finding.writers.contains(&write.writer) {
                finding.writers.push(write.writer);
            }
        }
        Ok(())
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

fn analyse_panic<G: Game>(finding: &mut Finding, round: &Round<G>) {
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
    finding.exposed_by = round.panics.iter().map(|(stress, _)| *stress).collect();
}

fn compare<G: Game>(
    (expected_by, expected): (String, &Frame<G>),
    (actual_by, actual): (String, &Frame<G>),
) -> Option<Fields> {
    let differences = differences(expected, actual, MAX_DIFFERENCES);
    let step = expected.step();
    (differences.count > 0).then_some(Fields { step, expected_by, actual_by, differences })
}

fn swap_sides(fields: &mut Fields) {
    std::mem::swap(&mut fields.expected_by, &mut fields.actual_by);
    for difference in &mut fields.differences.first {
        std::mem::swap(&mut difference.left, &mut difference.right);
    }
}
