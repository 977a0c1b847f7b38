//! The report of one desync. The host and the client each start one when they learn of the desync.

use phalanx_engine::files::{Build, Desync, Excerpt, Note, Side};
use phalanx_engine::repair::{Differences, differences};
use phalanx_engine::{Frame, Game, codec};

use super::message::Comparison;
use crate::Event;
use crate::api::MemberId;
use crate::shared::{History, HostCtx};

/// The most desync reports that one peer can cause in a match.
pub(super) const MAX_REPORTS: u32 = 8;
/// How many differences a report describes, and the most bytes that they may take.
const MAX_EVIDENCE: (usize, usize) = (256, 64 << 10);

pub(super) struct DesyncReport<G: Game> {
    excerpt: Excerpt<G>,
    desync: Desync,
}

impl<G: Game> DesyncReport<G> {
    /// Starts a report. It copies the last agreed state now, while the history still holds it, and
    /// this end's first state that differs. `diff` compares the latter between two reports, and a
    /// hunt needs it if the two ends can only compare a later step.
    pub(super) fn open(
        history: &History<G>,
        comparison: Comparison,
        host: Build,
        (name, build): (String, Build),
    ) -> Self {
        let desync = Desync {
            first_step: comparison.step,
            compared_step: comparison.step,
            host: Side { name: "host".into(), build: host, checksum: comparison.expected },
            client: Side { name, build, checksum: comparison.actual },
            others: Vec::new(),
            differences: Differences::default(),
        };
        let mut excerpt = history.lead_up_to(comparison.step);
        let reaches_it = excerpt.steps.last().is_some_and(|(turn, _)| turn.step == comparison.step);
        excerpt.keyframes.extend(history.state(comparison.step).filter(|_| reaches_it).cloned());
        Self { excerpt, desync }
    }

    /// Starts the host's report of a member's desync.
    pub(super) fn on_host(cx: &HostCtx<G>, id: MemberId, comparison: Comparison) -> Self {
        let client = (cx.roster.name(id), build_of(cx, id));
        Self::open(&cx.game.history, comparison, cx.game.build.clone(), client)
    }

    /// Adds what each other client first reported for the step. The host does this as late as it
    /// can, since some clients are slower than the one that differed.
    pub(super) fn with_other_clients(mut self, cx: &HostCtx<G>) -> Self {
        let others = cx.roster.remote_ids().into_iter().filter_map(|id| {
            let mut reported = cx.roster.remote(id)?.reported.iter();
            let &(_, checksum) = reported.find(|(step, _)| *step == self.desync.first_step)?;
            Some(Side { name: cx.roster.name(id), build: build_of(cx, id), checksum })
        });
        self.desync.others = others.filter(|it| it.name != self.desync.client.name).collect();
        self
    }

    /// Finishes the report with what was `found` to differ on the step that was compared.
    pub(super) fn close_with(
        mut self,
        history: &History<G>,
        step: u64,
        found: Differences,
    ) -> Event<G> {
        history.extend(&mut self.excerpt, step);
        (self.desync.compared_step, self.desync.differences) = (step, found);
        self.close()
    }

    /// Finishes the report, whether or not it has evidence, and returns it as an event.
    pub(super) fn close(mut self) -> Event<G> {
        self.excerpt.notes.push(Note::Desync(Box::new(self.desync)));
        Event::Report(self.excerpt)
    }
}

fn build_of<G: Game>(cx: &HostCtx<G>, id: MemberId) -> Build {
    let host = &cx.game.build;
    let mut build = cx.roster.remote(id).map_or(host, |it| &it.request.build).clone();
    // A client has no mods of its own. It gets the host's with the state.
    build.mods.clone_from(&host.mods);
    build
}

/// What differs between the host's state and a client's, cut down to what a report holds.
pub(super) fn evidence<G: Game>(host: &Frame<G>, client: &Frame<G>) -> Differences {
    let mut evidence = differences(host, client, MAX_EVIDENCE.0);
    while codec::encode(&evidence).len() > MAX_EVIDENCE.1 {
        evidence.first.truncate(evidence.first.len() / 2);
    }
    evidence
}
