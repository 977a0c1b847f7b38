//! The hunt through one file.

use std::path::{Path, PathBuf};

use phalanx_engine::Game;
use phalanx_engine::files::{FileError, Note, Recorded, ReplayInfo, Side};

use super::source::Source;
use super::stress::Round;
use super::{Fields, Finding, Hunt, Kind, Stress, Witness};

/// The most of a file's desyncs and repairs that are explained. A peer that keeps diverging has
/// many, with one cause.
const MAX_CLAIMS: usize = 8;

/// What a hunt made of one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// The file.
    pub file: PathBuf,
    /// What it holds.
    pub info: ReplayInfo,
    /// Whether what it recorded was ignored, on request or because its rules are older.
    pub rerun: bool,
    /// The ways in which it was run.
    pub stresses: Vec<Stress>,
    /// What is wrong, earliest first, except that those which name no field come last.
    pub findings: Vec<Finding>,
    /// How many later desyncs and repairs it holds that were not looked into.
    pub unexplained: usize,
    /// The last step that was run under stress. A hunt stops at the first that goes wrong.
    pub reached: u64,
    pub(super) seed: u64,
    /// From the first step on.
    pub(super) recorded: Vec<Recorded>,
}

/// How far the hunt through a file has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The step that has just been run.
    pub step: u64,
    /// The last step that may be.
    pub last_step: u64,
}

impl<G: Game> Hunt<'_, G> {
    /// Explains the desyncs, repairs and panics that a report or a replay holds, and looks for
    /// one that it does not know of.
    pub fn file(&self, path: &Path, mut progress: impl FnMut(Progress)) -> Result<Case, FileError> {
        let mut source = Source::open(self, path)?;
        let (info, last_step) = (source.replay.info().clone(), source.last_step());
        // It also shows that the steps are small enough to count on from.
        let seed = source.replay.keyframe(info.first_step)?.seed();
        let (mut claims, unexplained) = source.claims()?;
        let (mut findings, mut reached) = (Vec::new(), info.first_step);

        let (mut bench, _) = source.bench(info.first_step)?;
        for step in info.first_step + 1..=last_step {
            let round = bench.step(source.turn(step)?);
            progress(Progress { step, last_step });
            reached = step;
            let recorded = source.replay.recorded(step).filter(|_| !source.is_rerun());
            let is_sound = round
                .agreed()
                .is_some_and(|agreed| recorded.is_none_or(|recorded| recorded.checksum == agreed));
            let mut is_explained = is_sound;
            for claim in claims.extract_if(.., |claim| claim.step == step) {
                is_explained |= matches!(claim.kind, Kind::Panic(_)) == round.plain().is_none();
                findings.push(source.judge(claim, Some(&round))?);
            }
            if !is_explained {
                findings.push(source.discover(&round, recorded)?);
            }
            if !is_sound {
                break;
            }
        }
        drop(bench);
        for claim in claims {
            let round = source.round(claim.step)?;
            findings.push(source.judge(claim, round.as_ref())?);
        }

        findings.sort_by_key(|finding| {
            let is_vague = finding.fields.is_none() && !matches!(finding.kind, Kind::Panic(_));
            (is_vague, finding.step)
        });
        let steps = info.first_step..=info.last_step;
        let recorded = steps.filter_map(|step| source.replay.recorded(step)).collect();
        let (rerun, file, stresses) = (source.is_rerun(), source.path, source.stresses);
        Ok(Case { file, info, rerun, stresses, findings, unexplained, reached, seed, recorded })
    }
}

impl<G: Game> Source<'_, G> {
    /// What the file itself says went wrong, not yet judged, and how much of that is left out.
    fn claims(&mut self) -> Result<(Vec<Finding>, usize), FileError> {
        if self.is_rerun() {
            return Ok((Vec::new(), 0));
        }
        let (mut claims, mut panic) = (Vec::new(), None);
        for note in self.replay.notes().to_vec() {
            match note {
                Note::Desync(desync) => {
                    let witnesses = vec![side("host", desync.host), side("client", desync.client)];
                    let fields = Fields {
                        step: desync.compared_step,
                        expected_by: witnesses[0].name.clone(),
                        actual_by: witnesses[1].name.clone(),
                        differences: desync.differences,
                    };
                    let mut claim = self.finding(Kind::Desync, desync.first_step, witnesses)?;
                    claim.fields = Some(fields).filter(|it| !it.differences.first.is_empty());
                    claims.push(claim);
                }
                Note::Panic { turn, message } => {
                    let witness = Witness::new("the report", self.build(), None);
                    panic = Some(self.finding(Kind::Panic(message), turn.step, vec![witness])?);
                }
                _ => {}
            }
        }
        let mut repeats = 0;
        for step in self.replay.info().repairs.clone() {
            // A later repair with no note of its own is the same trouble going on.
            if claims.iter().any(|claim| claim.step <= step) {
                repeats += usize::from(claims.iter().all(|claim| claim.step != step));
            } else if let Some(recorded) = self.replay.recorded(step) {
                let witnesses = vec![
                    Witness::new("the host", None, Some(recorded.checksum)),
                    Witness::new("the recording peer", self.build(), Some(recorded.own_checksum)),
                ];
                claims.push(self.finding(Kind::Repair, step, witnesses)?);
            }
        }
        claims.sort_by_key(|claim| claim.step);
        let left_out = claims.drain(MAX_CLAIMS.min(claims.len())..).count();
        claims.extend(panic);
        Ok((claims, left_out + repeats))
    }

    /// Explains a step that went wrong with no word from the file.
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
        let witness =
            recorded.map(|it| Witness::new("the recording", self.build(), Some(it.checksum)));
        let finding = self.finding(kind, round.turn.step, witness.into_iter().collect())?;
        self.judge(finding, Some(round))
    }
}

fn side(role: &str, side: Side) -> Witness {
    let name = if side.name == role { String::new() } else { format!(" {}", side.name) };
    Witness::new(format!("the {role}{name}"), Some(side.build), Some(side.checksum))
}
