//! Cutting a failing replay down to a short one.

use std::path::Path;

use phalanx_engine::files::{Excerpt, FileError, Note};
use phalanx_engine::{Game, Snapshot};

use super::source::Source;
use super::stress::Variant;
use super::{Finding, Hunt, Kind, Stress};

/// A replay that has been cut down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cut {
    /// The step that it starts from.
    pub first_step: u64,
    /// Whether a hunt of it found the same fault. If not, it starts as early as it can, and the
    /// fault is one that comes and goes.
    pub fails_alike: bool,
}

impl<G: Game> Hunt<'_, G> {
    /// Writes a short replay of a finding's step that still fails in the same way. The
    /// window doubles back from that step until it does, since a stale cache needs its history.
    ///
    /// It writes nothing, and gives `None`, if the step cannot be re-simulated.
    pub fn cut(&self, finding: &Finding, to: &Path) -> Result<Option<Cut>, FileError> {
        let mut cut = None;
        let Some((whole, starts)) = Source::open(self, &finding.file)?.lead_up(finding)? else {
            return Ok(cut);
        };
        for start in starts.into_iter().rev() {
            let first_step = start.step();
            let mut excerpt = whole.clone();
            excerpt.steps.retain(|(turn, _)| turn.step > first_step);
            excerpt.start = start;
            excerpt.write(to)?;
            let found = self.file(to, |_| {})?.findings;
            let fails_alike = found.iter().any(|again| is_alike(finding, again));
            cut = Some(Cut { first_step, fails_alike });
            if fails_alike {
                break;
            }
        }
        Ok(cut)
    }
}

/// All the steps up to a finding's, and the states that a window may start from, earliest first.
type LeadUp<G> = (Excerpt<G>, Vec<Snapshot<G>>);

impl<G: Game> Source<'_, G> {
    fn lead_up(&mut self, finding: &Finding) -> Result<Option<LeadUp<G>>, FileError> {
        let (from, bad) = (finding.from, finding.step);
        if bad <= from || bad > self.last_step() {
            return Ok(None);
        }
        let start = self.replay.keyframe(from)?;
        let mut plain = Variant::new(Stress::PLAIN, &*self.hunt.new_game, start);
        let (mut whole, mut starts) =
            (Excerpt::new(plain.simulation.snapshot().clone()), Vec::new());
        for step in from + 1..=bad {
            if step == from + 1 || (bad + 1 - step).is_power_of_two() {
                starts.push(plain.simulation.snapshot().clone());
            }
            let turn = self.turn(step)?;
            if let (Kind::Panic(message), true) = (&finding.kind, step == bad) {
                whole.notes.push(Note::Panic { turn, message: message.clone() });
            } else if plain.step(&turn, &[]).is_ok() {
                let recorded =
                    self.replay.recorded(step).filter(|_| step == bad && !self.is_rerun());
                let checksum = recorded.map_or(plain.simulation.checksum(), |it| {
                    if finding.kind == Kind::Recording { it.checksum } else { it.own_checksum }
                });
                whole.steps.push((turn, checksum));
            } else {
                return Ok(None);
            }
        }
        // Where only the recording goes wrong, its next keyframe is all that can name a field.
        let shown_on = finding.fields.as_ref().map(|fields| fields.step);
        if let (Kind::Recording, Some(last)) = (&finding.kind, shown_on) {
            for step in bad + 1..=last {
                let recorded = self.replay.recorded(step).map(|it| it.checksum);
                whole.steps.extend(Some(self.turn(step)?).zip(recorded));
            }
            whole.keyframes.push(self.replay.keyframe(last)?.into());
        }
        let bears_on_it = |note: &&Note| match note {
            Note::Desync(desync) => finding.kind == Kind::Desync && desync.first_step == bad,
            Note::Panic { .. } => false,
            _ => true,
        };
        whole.notes.extend(self.replay.notes().iter().filter(bears_on_it).cloned());
        whole.notes = Note::for_report(&whole.notes);
        Ok(Some((whole, starts)))
    }
}

fn is_alike(a: &Finding, b: &Finding) -> bool {
    let is_panic = |finding: &Finding| matches!(finding.kind, Kind::Panic(_));
    (a.step, a.verdict, is_panic(a)) == (b.step, b.verdict, is_panic(b))
        && a.difference().is_none_or(|a| b.difference().is_some_and(|b| a.path == b.path))
}
