//! Runs a desync hunt on one file.

use std::path::{Path, PathBuf};

use phalanx_engine::Game;
use phalanx_engine::files::{FileError, Note, Recorded, ReplayInfo, Side};

use super::analysis::analyse_panic;
use super::open_replay::OpenReplay;
use super::{Fields, Finding, Hunt, Kind, RecordedRun, Stress, Verdict};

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
    /// The steps that the file notes as faulty, and that now give one result. They are not findings
    /// if the file is rerun, or has no checksums that disagree.
    pub retried: Vec<Retried>,
    /// The last step that was searched. A search stops at a panic, and after eight faulty steps.
    pub last_step_run: u64,
    pub(super) seed: u64,
    /// The recorded checksums of each step, from the first step on.
    pub(super) recorded: Vec<Recorded>,
}

/// A step that once went wrong, and has now given the same result in every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retried {
    /// The step.
    pub step: u64,
    /// How many times it ran.
    pub runs: u32,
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
        progress: impl FnMut(Progress),
    ) -> Result<FileResult, FileError> {
        let mut open = OpenReplay::open(self, path)?;
        let (info, last_step) = (open.replay.info().clone(), open.last_step());
        // Loading the keyframe also proves that the step numbers are small enough not to overflow
        // below.
        let seed = open.replay.keyframe(info.first_step)?.seed();
        let (faults, not_investigated) = open.recorded_faults()?;
        let (mut findings, mut retried) = (Vec::new(), Vec::new());
        for mut fault in faults {
            if let Kind::Panic(_) = fault.kind {
                open.round(fault.step)?.inspect(|round| analyse_panic(&mut fault, round));
                findings.push(fault);
                continue;
            }
            let suspect = open.suspect_at(fault.step)?;
            for finding in open.analyse(fault, suspect, None)? {
                let is_known = |old: &Finding| old.signature() == finding.signature();
                if finding.kind == Kind::Stress && finding.verdict != Verdict::Reproduces {
                    let Finding { step, runs, .. } = finding;
                    retried.extend((runs > 0).then_some(Retried { step, runs }));
                } else if finding.kind != Kind::Stress || !findings.iter().any(is_known) {
                    findings.push(finding);
                }
            }
        }
        let is_explained = findings.iter().all(|it| it.earlier_difference.is_none());
        let last_step_run = match open.is_desync_report() && is_explained && !open.is_rerun() {
            true => last_step,
            false => open.search(&mut findings, progress)?,
        };

        findings.sort_by_key(|finding| {
            let lacks_field = finding.fields.is_none() && !matches!(finding.kind, Kind::Panic(_));
            (lacks_field, finding.step)
        });
        let steps = info.first_step..=info.last_step;
        let recorded = steps.filter_map(|step| open.replay.recorded(step)).collect();
        let (rerun, stresses, file) = (open.is_rerun(), open.stresses(), open.path);
        Ok(FileResult {
            file,
            info,
            rerun,
            stresses,
            findings,
            not_investigated,
            retried,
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
                    fault.other_runs =
                        desync.others.into_iter().map(|it| side("client", it)).collect();
                    faults.push(fault);
                }
                Note::Suspect { step } => {
                    faults.push(self.finding(Kind::Stress, step, Vec::new())?)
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
        if self.is_rerun() {
            // Only the steps matter then. The search runs the step of a panic.
            let steps = faults.iter().map(|it| self.finding(Kind::Stress, it.step, Vec::new()));
            return Ok((steps.collect::<Result<_, _>>()?, left_out));
        }
        faults.extend(panic);
        Ok((faults, left_out + repeats))
    }

    /// Whether the file ends with the only desync that it notes. Its earlier steps are then there
    /// only to fill any hidden state, and need no search.
    fn is_desync_report(&self) -> bool {
        let mut desyncs = self.replay.notes().iter().filter_map(|note| match note {
            Note::Desync(desync) => Some(desync),
            _ => None,
        });
        desyncs.next().is_some_and(|it| it.compared_step >= self.last_step())
            && desyncs.next().is_none()
    }
}

fn side(role: &str, side: Side) -> RecordedRun {
    let name = if side.name == role { String::new() } else { format!(" {}", side.name) };
    RecordedRun::new(format!("the {role}{name}"), Some(side.build), Some(side.checksum))
}
