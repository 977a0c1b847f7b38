//! Finds where two recordings of one match diverge.

use phalanx_engine::Game;
use phalanx_engine::files::{FileError, Recorded};

use super::open_replay::OpenReplay;
use super::{FileResult, Finding, Hunt, Kind, RecordedRun};

impl<G: Game> Hunt<'_, G> {
    /// Finds the recordings among `results` that are of the same match, and reports where they
    /// diverge and which one differs from a re-simulation. Each divergence is reported once,
    /// however many recordings show it.
    pub fn compare(&self, results: &[FileResult]) -> Result<Vec<Finding>, FileError> {
        let (mut findings, mut seen) = (Vec::new(), Vec::new());
        for (place, a) in results.iter().enumerate() {
            for b in &results[place + 1..] {
                let Some(step) = first_divergence(a, b) else { continue };
                let mut sides = [a, b].map(|result| result.at(step).own_checksum.0);
                sides.sort_unstable();
                let is_noted = |result: &FileResult| {
                    result.findings.iter().any(|it| it.kind == Kind::Desync && it.step == step)
                };
                if !(seen.contains(&sides) || is_noted(a) || is_noted(b)) {
                    seen.push(sides);
                    findings.extend(self.analyse_pair([a, b], step)?);
                }
            }
        }
        Ok(findings)
    }

    fn analyse_pair(
        &self,
        results: [&FileResult; 2],
        step: u64,
    ) -> Result<Vec<Finding>, FileError> {
        let mut opened =
            [OpenReplay::open(self, &results[0].file)?, OpenReplay::open(self, &results[1].file)?];
        let recorded_runs = results.iter().zip(&opened).map(|(result, open)| {
            let checksum = result.at(step).own_checksum;
            RecordedRun::new(result.file.display(), open.build(), Some(checksum))
        });
        let recorded_runs = recorded_runs.collect();
        // Analyse the file that differs from a re-simulation, because only its keyframes hold the
        // wrong state.
        let plain = opened[0].suspect_at(step)?.map(|it| opened[0].run(&it.cold())).transpose()?;
        let is_first_right =
            plain.is_some_and(|it| it.repeats == [Some(results[0].at(step).own_checksum)]);
        let open = &mut opened[usize::from(is_first_right)];
        let (finding, suspect) =
            (open.finding(Kind::Pair, step, recorded_runs)?, open.suspect_at(step)?);
        open.analyse(finding, suspect, None)
    }
}

/// Returns the first step on which two recordings of the same match differ. They are of the same
/// match if they agree on the first step that both hold, and have the same turns on all later
/// shared steps.
fn first_divergence(a: &FileResult, b: &FileResult) -> Option<u64> {
    let first = a.info.first_step.max(b.info.first_step);
    let last = a.info.last_step.min(b.info.last_step);
    let mut steps = first + 1..=last;
    let is_one_match = !(a.rerun || b.rerun)
        && a.seed == b.seed
        && first <= last
        && a.at(first).checksum == b.at(first).checksum
        && steps.clone().all(|step| a.at(step).turn_hash == b.at(step).turn_hash);
    steps.find(|&step| is_one_match && a.at(step).own_checksum != b.at(step).own_checksum)
}

impl FileResult {
    fn at(&self, step: u64) -> Recorded {
        self.recorded[(step - self.info.first_step) as usize]
    }
}
