//! Comparing the clients' checksums with the host's.

use std::collections::VecDeque;

use phalanx_engine::Checksum;

use crate::message::Verdict;
use crate::turn_log::MAX_STEPS;

/// The host's checksums of its latest steps.
pub(super) struct Roots {
    first: u64,
    roots: VecDeque<Checksum>,
}

impl Roots {
    pub(super) fn new(step: u64, root: Checksum) -> Self {
        Self { first: step, roots: [root].into() }
    }

    /// Of steps that follow each other, if there are any.
    pub(super) fn of(mut steps: impl Iterator<Item = (u64, Checksum)>) -> Option<Self> {
        let mut roots = steps.next().map(|(step, root)| Self::new(step, root))?;
        steps.for_each(|(_, root)| roots.push(root));
        Some(roots)
    }

    /// Adds the next step's.
    pub(super) fn push(&mut self, root: Checksum) {
        if self.roots.len() > MAX_STEPS {
            self.roots.pop_front();
            self.first += 1;
        }
        self.roots.push_back(root);
    }

    /// Those of the steps from `first` to `last` that are still held.
    pub(super) fn between(&self, first: u64, last: u64) -> Vec<Checksum> {
        (first.max(self.first)..=last).map_while(|step| self.get(step)).collect()
    }

    /// Replaces those from `first` on.
    pub(super) fn rewrite(&mut self, first: u64, roots: &[Checksum]) {
        let held = (self.first..).zip(&mut self.roots).filter(|(step, _)| *step >= first);
        held.for_each(|(step, root)| *root = roots[(step - first) as usize]);
    }

    pub(super) fn get(&self, step: u64) -> Option<Checksum> {
        self.roots.get(usize::try_from(step.checked_sub(self.first)?).ok()?).copied()
    }
}

/// Follows one client's reports.
pub(super) struct Judge {
    next: u64,
    has_reported: bool,
    /// Whether the first report is of a state that the host has just sent.
    is_loading: bool,
    /// Reports wait here while the host checks its own state.
    unjudged: VecDeque<(u64, Checksum)>,
    last_judged: Option<(u64, Checksum)>,
    agrees: bool,
}

impl Judge {
    /// For a client whose reports start with this step.
    pub(super) fn new(step: u64, is_loading: bool) -> Self {
        Self {
            next: step,
            has_reported: false,
            is_loading,
            unjudged: VecDeque::new(),
            last_judged: None,
            agrees: true,
        }
    }

    /// Takes a report. They come one for each step, in order.
    pub(super) fn report(
        &mut self,
        roots: &Roots,
        step: u64,
        actual: Checksum,
    ) -> Result<(), String> {
        let expected = roots.get(step);
        if step != self.next || expected.is_none() && step >= roots.first {
            return Err(format!("it reported step {step} out of turn"));
        }
        if self.is_loading && !self.is_ready() && expected.is_some_and(|it| it != actual) {
            return Err("it did not load the state that it was sent".to_owned());
        }
        (self.next, self.has_reported) = (step + 1, true);
        self.unjudged.extend(expected.map(|_| (step, actual)));
        Ok(())
    }

    /// The verdict on the oldest report that waits. One from before the host's own memory has none.
    pub(super) fn next_verdict(&mut self, roots: &Roots) -> Option<Verdict> {
        loop {
            let &(step, actual) = self.unjudged.front()?;
            match roots.get(step) {
                Some(expected) => return Some(Verdict { step, expected, actual }),
                None => self.unjudged.pop_front(),
            };
        }
    }

    /// Notes that the host has acted on that verdict.
    pub(super) fn accept(&mut self, verdict: Verdict) {
        (self.last_judged, self.agrees) = (self.unjudged.pop_front(), !verdict.is_desync());
    }

    /// The host's checksums have changed from this step on, so the last report is judged again.
    pub(super) fn reconsider(&mut self, first_changed: u64) {
        self.is_loading = false;
        if let Some(report) = self.last_judged.take_if(|(step, _)| *step >= first_changed) {
            self.unjudged.push_front(report);
        }
    }

    /// The client has gone back to a patched step, and reports again from that one on.
    pub(super) fn rewind(&mut self, step: u64) {
        (self.next, self.last_judged) = (self.next.min(step), None);
        self.unjudged.clear();
    }

    /// Whether there has been a report.
    pub(super) fn is_ready(&self) -> bool {
        self.has_reported
    }

    pub(super) fn has_judged(&self, step: u64) -> bool {
        self.has_reported && self.next > step && self.unjudged.is_empty()
    }

    /// The last step reported.
    pub(super) fn last(&self) -> u64 {
        self.next.saturating_sub(1)
    }

    /// Whether the last report that was judged differed.
    pub(super) fn is_desynced(&self) -> bool {
        !self.agrees
    }
}
