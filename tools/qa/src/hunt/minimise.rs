//! Minimises a failing replay.

use std::path::Path;

use phalanx_engine::files::{Excerpt, FileError, Note};
use phalanx_engine::{Game, Snapshot};

use super::open_replay::OpenReplay;
use super::shapes::shape_of;
use super::stress::Variant;
use super::{Dependence, Finding, Hunt, Kind, Stress};

/// The result of minimising a replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShortReplay {
    /// The step that it starts from.
    pub first_step: u64,
    /// Whether a hunt on the short replay found the same fault. If not, the replay starts as early
    /// as it can, and the fault is intermittent.
    pub reproduces: bool,
}

impl<G: Game> Hunt<'_, G> {
    /// Writes a short replay that leads up to a finding's step and still fails in the same way. The
    /// number of preceding steps is doubled until the fault reproduces, because a stale cache needs
    /// the steps that made it stale.
    ///
    /// Writes nothing, and returns `None`, if the step cannot be re-simulated.
    pub fn minimise(&self, finding: &Finding, to: &Path) -> Result<Option<ShortReplay>, FileError> {
        let mut short = None;
        let Some((full, starts)) = OpenReplay::open(self, &finding.file)?.lead_up(finding)? else {
            return Ok(short);
        };
        for start in starts.into_iter().rev() {
            let first_step = start.step();
            let mut excerpt = full.clone();
            excerpt.steps.retain(|(turn, _)| turn.step > first_step);
            excerpt.start = start;
            excerpt.write(to)?;
            let found = self.file(to, |_| {})?.findings;
            let reproduces = found.iter().any(|again| is_same_fault(finding, again));
            short = Some(ShortReplay { first_step, reproduces });
            if reproduces {
                break;
            }
        }
        Ok(short)
    }
}

/// An excerpt with all steps up to a finding's step, and the candidate start states, earliest
/// first.
type LeadUp<G> = (Excerpt<G>, Vec<Snapshot<G>>);

impl<G: Game> OpenReplay<'_, G> {
    fn lead_up(&mut self, finding: &Finding) -> Result<Option<LeadUp<G>>, FileError> {
        let (from, bad) = (self.replay.info().first_step, finding.step);
        if bad <= from || bad > self.last_step() {
            return Ok(None);
        }
        // Only hidden state needs more than the steps since the last keyframe.
        let start = self.replay.keyframe(if finding.needs_history() { from } else { bad - 1 })?;
        let from = start.step();
        let mut plain = Variant::new(Stress::PLAIN, &*self.hunt.new_game, start);
        let (mut full, mut starts) =
            (Excerpt::new(plain.simulation.snapshot().clone()), Vec::new());
        for step in from + 1..=bad {
            if step == from + 1 || (bad + 1 - step).is_power_of_two() {
                starts.push(plain.simulation.snapshot().clone());
            }
            let turn = self.turn(step)?;
            if let (Kind::Panic(message), true) = (&finding.kind, step == bad) {
                full.notes.push(Note::Panic { turn, message: message.clone() });
            } else if plain.step(&turn, &[]).is_ok() {
                let recorded =
                    self.replay.recorded(step).filter(|_| step == bad && !self.is_rerun());
                let checksum = recorded.map_or(plain.simulation.checksum(), |it| {
                    if finding.kind == Kind::Recording { it.checksum } else { it.own_checksum }
                });
                full.steps.push((turn, checksum));
            } else {
                return Ok(None);
            }
        }
        // If only the recording is wrong, its next keyframe is the only way to identify a field, so
        // include it.
        let shown_on = finding.fields.as_ref().map(|fields| fields.step);
        if let (Kind::Recording, Some(last)) = (&finding.kind, shown_on) {
            for step in bad + 1..=last {
                let recorded = self.replay.recorded(step).map(|it| it.checksum);
                full.steps.extend(Some(self.turn(step)?).zip(recorded));
            }
            full.keyframes.push(self.replay.keyframe(last)?.into());
        }
        let is_relevant = |note: &&Note| match note {
            Note::Desync(desync) => finding.kind == Kind::Desync && desync.first_step == bad,
            Note::Panic { .. } | Note::Suspect { .. } => false,
            _ => true,
        };
        full.notes.extend(self.replay.notes().iter().filter(is_relevant).cloned());
        if finding.dependence.is_some() && finding.kind != Kind::Desync {
            full.notes.push(Note::Suspect { step: bad });
        }
        full.notes = Note::for_report(&full.notes);
        Ok(Some((full, starts)))
    }
}

impl Finding {
    fn needs_history(&self) -> bool {
        use Dependence::{Static, ThreadLocal, Timing, UnsavedState};
        matches!(self.dependence, Some(UnsavedState | ThreadLocal | Static | Timing))
    }
}

fn is_same_fault(a: &Finding, b: &Finding) -> bool {
    let is_panic = |finding: &Finding| matches!(finding.kind, Kind::Panic(_));
    (a.step, a.verdict, is_panic(a)) == (b.step, b.verdict, is_panic(b))
        && a.difference()
            .is_none_or(|a| b.difference().is_some_and(|b| shape_of(&a.path) == shape_of(&b.path)))
}
