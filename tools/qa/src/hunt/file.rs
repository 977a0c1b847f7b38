//! Runs a desync hunt on one file.

use std::path::{Path, PathBuf};

use phalanx_engine::Game;
use phalanx_engine::files::{FileError, Note, Recorded, ReplayInfo, Side};

use super::open_replay::OpenReplay;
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
        let mut open = OpenReplay::open(self, path)?;
        let (info, last_step) = (open.replay.info().clone(), open.last_step());
        // Loading the keyframe also proves that the step numbers are small enough not to overflow
        // below.
        let seed = open.replay.keyframe(info.first_step)?.seed();
        let (mut faults, not_investigated) = open.recorded_faults()?;
        let (mut findings, mut last_step_run) = (Vec::new(), info.first_step);

        let (mut runner, _) = open.runner(info.first_step)?;
        for step in info.first_step + 1..=last_step {
            let round = runner.step(open.turn(step)?);
            progress(Progress { step, last_step });
            last_step_run = step;
            let recorded = open.replay.recorded(step).filter(|_| !open.is_rerun());
            let is_correct = round
                .agreed()
                .is_some_and(|agreed| recorded.is_none_or(|recorded| recorded.checksum == agreed));
            let mut is_explained = is_correct;
            for fault in faults.extract_if(.., |fault| fault.step == step) {
                is_explained |= matches!(fault.kind, Kind::Panic(_)) == round.plain().is_none();
                findings.push(open.analyse(fault, Some(&round))?);
            }
            if !is_explained {
                findings.push(open.discover(&round, recorded)?);
            }
            if !is_correct {
                break;
            }
        }
        drop(runner);
        for fault in faults {
            let round = open.round(fault.step)?;
            findings.push(open.analyse(fault, round.as_ref())?);
        }

        findings.sort_by_key(|finding| {
            let lacks_field = finding.fields.is_none() && !matches!(finding.kind, Kind::Panic(_));
            (lacks_field, finding.step)
        });
        let steps = info.first_step..=info.last_step;
        let recorded = steps.filter_map(|step| open.replay.recorded(step)).collect();
        let (rerun, file, stresses) = (open.is_rerun(), open.path, open.stresses);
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

impl<G: Game> OpenReplay<'_, G> {
    /// Returns the problems that the file itself records, not yet analysed, and the number of
    /// further ones that are left out.
    fn recorded_faults(&mut self) -> Result<(Vec<Finding>, usize), FileError> {
        if self.is_rerun() {
            return Ok((Vec::new(), 0));
        }
        let (mut faults, mut panic) = (Vec::new(), None);
        for note in self.replay.notes().to_vec() {
            match note {
                Note::Desync(desync) => {
                    let runs = vec![side("host", desync.host), side("client", desync.client)];
                    let fields = Fields {
                        step: desync.compared_step,
                        expected_by: runs[0].name.clone(),
                        actual_by: runs[1].name.clone(),
                        differences: desync.differences,
                    };
                    let mut fault = self.finding(Kind::Desync, desync.first_step, runs)?;
                    fault.fields = Some(fields).filter(|it| !it.differences.first.is_empty());
                    faults.push(fault);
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
            if faults.iter().any(|fault| fault.step <= step) {
                repeats += usize::from(faults.iter().all(|fault| fault.step != step));
            } else if let Some(recorded) = self.replay.recorded(step) {
                let (hosts, own) = (Some(recorded.checksum), Some(recorded.own_checksum));
                let host = RecordedRun::new("the host", None, hosts);
                let peer = RecordedRun::new("the recording peer", self.build(), own);
                faults.push(self.finding(Kind::Repair, step, vec![host, peer])?);
            }
        }
        faults.sort_by_key(|fault| fault.step);
        let left_out = faults.drain(MAX_RECORDED_FAULTS.min(faults.len())..).count();
        faults.extend(panic);
        Ok((faults, left_out + repeats))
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
        self.analyse(finding, Some(round))
    }
}

fn side(role: &str, side: Side) -> RecordedRun {
    let name = if side.name == role { String::new() } else { format!(" {}", side.name) };
    RecordedRun::new(format!("the {role}{name}"), Some(side.build), Some(side.checksum))
}
