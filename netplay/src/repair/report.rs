//! The report of one desync. The host and the client each start one when they learn of the desync.

use phalanx_engine::files::{Build, Desync, Excerpt, Note, Side};
use phalanx_engine::repair::{Differences, differences};
use phalanx_engine::{Frame, Game, codec};

use super::message::Comparison;
use crate::Event;
use crate::shared::History;

/// How many differences a report describes, and the most bytes that they may take.
const MAX_EVIDENCE: (usize, usize) = (256, 64 << 10);

pub(super) struct DesyncReport<G: Game> {
    excerpt: Excerpt<G>,
    desync: Desync,
}

impl<G: Game> DesyncReport<G> {
    /// Starts a report. It copies the last agreed state now, while the history still holds it, and
    /// this end's first state that differs. A desync hunt needs the latter if the two ends can only
    /// compare a later step.
    pub(super) fn open(
        history: &History<G>,
        comparison: Comparison,
        host: Build,
        client: (&str, Build),
    ) -> Self {
        let desync = Desync {
            first_step: comparison.step,
            compared_step: comparison.step,
            host: Side { name: "host".into(), build: host, checksum: comparison.expected },
            client: Side { name: client.0.into(), build: client.1, checksum: comparison.actual },
            differences: Differences::default(),
        };
        let mut excerpt = history.lead_up_to(comparison.step);
        let reaches_it = excerpt.steps.last().is_some_and(|(turn, _)| turn.step == comparison.step);
        excerpt.keyframes.extend(history.state(comparison.step).filter(|_| reaches_it).cloned());
        Self { excerpt, desync }
    }

    /// Adds what differed on the step that was compared.
    pub(super) fn add_evidence(
        &mut self,
        history: &History<G>,
        step: u64,
        differences: Differences,
    ) {
        history.extend(&mut self.excerpt, step);
        self.excerpt.keyframes.retain(|frame| frame.step() != step);
        (self.desync.compared_step, self.desync.differences) = (step, differences);
    }

    /// Finishes the report, whether or not it has evidence, and returns it as an event.
    pub(super) fn close(mut self) -> Event<G> {
        self.excerpt.notes.push(Note::Desync(Box::new(self.desync)));
        Event::Report(self.excerpt)
    }
}

/// What differs between the host's state and a client's, cut down to what a report holds.
pub(super) fn evidence<G: Game>(host: &Frame<G>, client: &Frame<G>) -> Differences {
    let mut evidence = differences(host, client, MAX_EVIDENCE.0);
    while codec::encode(&evidence).len() > MAX_EVIDENCE.1 {
        evidence.first.truncate(evidence.first.len() / 2);
    }
    evidence
}
