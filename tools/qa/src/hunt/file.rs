//! Runs a desync hunt on one file.

use std::path::{Path, PathBuf};

use phalanx_engine::Game;
use phalanx_engine::files::{FileError, Note, Recorded, ReplayInfo, Side};

use super::source::Source;
use super::stress::Round;
use super::{Fields, Finding, Hunt, Kind, RecordedRun, Stress};

/// The most desyncs and repairs that are explained for one file. A peer that keeps diverging
/// produces many, all with one cause.
const MAX_RECORDED_FAULTS: usize = 8;

/// The result of a hunt on one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileResult {
    /// The file.
    pub file: PathBuf,
    /// A summary of the file's contents.
    pub info: ReplayInfo,
    /// Whether the recorded checksums were ignored, on request or because the file's rules are
    /// older.
    pub rerun: bool,
    /// The stresses that the file was re-simulated under.
    pub stresses: Vec<Stress>,
    /// The problems that were found, earliest first. Desyncs with no known field come last.
    pub findings: Vec<Finding>,
    /// How many later desyncs and repairs in the file were not investigated.
    pub not_investigated: usize,
    /// The last step that was run under stress. A hunt stops at the first step that goes wrong.
    pub last_step_run: u64,
    pub(super) seed: u64,
    /// The recorded checksums of each step, from the first step on.
    pub(super) recorded: Vec<Recorded>,
}

/// The progress of a hunt on one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The step that has just been run.
    pub step: u64,
    /// The last step that the hunt can run.
    pub last_step: u64,
}

impl<G: Game> Hunt<'_, G> {
    /// Explains the desyncs, repairs and panics that a report or a replay records, and also
    /// searches for one that the file does not mention.
    pub fn file(
        &self,
        path: &Path,
        mut progress: impl FnMut(Progress),
    ) -> Result<FileResult, FileError> {
        let mut source = Source::open(self, path)?;
        let (info, last_step) = (source.replay.info().clone(), source.last_step());
        // Loading the keyframe also proves that the step numbers are small enough not to overflow
        // below.
        let seed = source.replay.keyframe(info.first_step)?.seed();
        let (mut recorded_faults, not_investigated) = source.recorded_faults()?;
        let (mut findings, mut last_step_run) = (Vec::new(), info.first_step);

        let (mut runner, _) = source.runner(info.first_step)?;
        for step in info.first_step + 1..=last_step {
            let round = runner.step(source.turn(step)?);
            progress(Progress { step, last_step });
            last_step_run = step;
            let recorded = source.replay.recorded(step).filter(|_| !source.is_rerun());
            let is_sound = round
                .agreed()
                .is_some_and(|agreed| recorded.is_none_or(|recorded| recorded.checksum == agreed));
            let mut is_explained = is_sound;
            for recorded_fault in
                recorded_faults.extract_if(.., |recorded_fault| recorded_fault.step == step)
            {
                is_explained |=
                    matches!(recorded_fault.kind, Kind::Panic(_)) == round.plain().is_none();
                findings.push(source.judge(recorded_fault, Some(&round))?);
            }
            if !is_explained {
                findings.push(source.discover(&round, recorded)?);
            }
            if !is_sound {
                break;
            }
        }
        drop(runner);
        for recorded_fault in recorded_faults {
            let round = source.round(recorded_fault.step)?;
            findings.push(source.judge(recorded_fault, round.as_ref())?);
        }

        findings.sort_by_key(|finding| {
            let lacks_field = finding.fields.is_none() && !matches!(finding.kind, Kind::Panic(_));
            (lacks_field, finding.step)
        });
        let steps = info.first_step..=info.last_step;
        let recorded = steps.filter_map(|step| source.replay.recorded(step)).collect();
        let (rerun, file, stresses) = (source.is_rerun(), source.path, source.stresses);
        Ok(FileResult {
            file,
            info,
            rerun,
            stresses,
            findings,
            not_investigated,
            last_step_run,
            seed,
            recorded,
        })
    }
}

impl<G: Game> Source<'_, G> {
    /// Returns the problems that the file itself records, not yet analysed, and the number of
    /// further ones that are left out.
    fn recorded_faults(&mut self) -> Result<(Vec<Finding>, usize), FileError> {
        if self.is_rerun() {
            return Ok((Vec::new(), 0));
        }
        let (mut recorded_faults, mut panic) = (Vec::new(), None);
        for note in self.replay.notes().to_vec() {
            match note {
                Note::Desync(desync) => {
                    let recorded_runs =
                        vec![side("host", desync.host), side("client", desync.client)];
                    let fields = Fields {
                        step: desync.compared_step,
                        expected_by: recorded_runs[0].name.clone(),
                        actual_by: recorded_runs[1].name.clone(),
                        differences: desync.differences,
                    };
                    let mut recorded_fault =
                        self.finding(Kind::Desync, desync.first_step, recorded_runs)?;
                    recorded_fault.fields =
                        Some(fields).filter(|it| !it.differences.first.is_empty());
                    recorded_faults.push(recorded_fault);
                }
                Note::Panic { turn, message } => {
                    let run = RecordedRun::new("the report", self.build(), None);
                    panic = Some(self.finding(Kind::Panic(message), turn.step, vec![run])?);
                }
                _ => {}
            }
        }
        let mut repeats = 0;
        for step in self.replay.info().repairs.clone() {
            // A later repair with no note of its own is a continuation of an earlier problem.
            if recorded_faults.iter().any(|recorded_fault| recorded_fault.step <= step) {
                repeats += usize::from(
                    recorded_faults.iter().all(|recorded_fault| recorded_fault.step != step),
                );
            } else if let Some(recorded) = self.replay.recorded(step) {
                let recorded_runs = vec![
                    RecordedRun::new("the host", None, Some(recorded.checksum)),
                    RecordedRun::new(
                        "the recording peer",
                        self.build(),
                        Some(recorded.own_checksum),
                    ),
                ];
                recorded_faults.push(self.finding(Kind::Repair, step, recorded_runs)?);
            }
        }
        recorded_faults.sort_by_key(|recorded_fault| recorded_fault.step);
        let left_out =
            recorded_faults.drain(MAX_RECORDED_FAULTS.min(recorded_faults.len())..).count();
        recorded_faults.extend(panic);
        Ok((recorded_faults, left_out + repeats))
    }

    /// Explains a step that went wrong although the file records no problem for it.
    fn discover(
        &mut self,
        round: &Round<G>,
        recorded: Option<Recorded>,
    ) -> Result<Finding, FileError> {
        let kind = match round.panics.first() {
            Some((_, message)) => Kind::Panic(message.clone()),
            None if round.agreed().is_some() => Kind::Recording,
            None => Kind::Stress,
        };
        let run =
            recorded.map(|it| RecordedRun::new("the recording", self.build(), Some(it.checksum)));
        let finding = self.finding(kind, round.turn.step, run.into_iter().collect())?;
        self.judge(finding, Some(round))
    }
}

fn side(role: &str, side: Side) -> RecordedRun {
    let name = if side.name == role { String::new() } else { format!(" {}", side.name) };
    RecordedRun::new(format!("the {role}{name}"), Some(side.build), Some(side.checksum))
}
