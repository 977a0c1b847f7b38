//! The hashes of every step of a match, and where two matches part.

use std::collections::BTreeMap;
use std::fmt;

use phalanx_engine::{Frame, Game, HashTree, Simulation};

/// The hash tree of each step that one run reached.
#[derive(Default)]
pub struct Trace(BTreeMap<u64, HashTree>);

/// The first step on which two runs differ.
#[derive(Debug)]
pub struct Parting {
    /// The step.
    pub step: u64,
    /// The paths of the fields that differ on it.
    pub fields: Vec<String>,
}

impl Trace {
    /// Adds the step that `simulation` is on, whose checksum it must have worked out rightly.
    pub fn note<G: Game>(&mut self, simulation: &Simulation<G>) {
        self.note_frame(simulation.snapshot());
        assert_eq!(self.0[&simulation.snapshot().step()].root(), simulation.checksum());
    }

    /// Adds a published step.
    pub fn note_frame<G: Game>(&mut self, frame: &Frame<G>) {
        self.0.insert(frame.step(), HashTree::of(frame));
    }

    /// The first of this run's steps that differs in `reference`, which must have them all.
    pub fn parting_from(&self, reference: &Self) -> Option<Parting> {
        assert!(!self.0.is_empty(), "there is no step to compare");
        self.0.iter().find_map(|(&step, tree)| {
            let expected = reference.0.get(&step);
            let expected = expected.unwrap_or_else(|| panic!("the reference has no step {step}"));
            (tree.root() != expected.root())
                .then(|| Parting { step, fields: tree.differences(expected) })
        })
    }

    /// Checks that each of this run's steps is as in `reference`. `what` names this run.
    #[track_caller]
    pub fn assert_follows(&self, reference: &Self, what: impl fmt::Display) {
        if let Some(Parting { step, fields }) = self.parting_from(reference) {
            panic!("{what}: step {step} is the first to differ, in {}", fields.join(", "));
        }
    }
}
