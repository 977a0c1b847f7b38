//! What has happened to one peer of a [`Harness`](super::Harness).

use std::collections::BTreeMap;
use std::sync::Arc;

use phalanx_engine::{Checksum, Game, Snapshot, Turn};

use crate::{Event, Lobby};

/// A record of what has happened to one peer. All fields but `events` cover only its latest match.
#[non_exhaustive]
pub struct Log<G: Game> {
    /// Its latest state. Earlier ones are not kept: see them with
    /// [`Harness::watch`](super::Harness::watch).
    pub snapshot: Option<Snapshot<G>>,
    /// Its checksum of each step that it ran or skipped, since it last loaded a state, including
    /// the corrections made by repairs.
    pub checksums: BTreeMap<u64, Checksum>,
    /// The turns of those steps.
    pub turns: Vec<Turn>,
    /// The lobby as it last saw it.
    pub lobby: Arc<Lobby>,
    /// Every event but steps, views, changes to the lobby, and progress.
    pub events: Vec<Event<G>>,
}

impl<G: Game> Log<G> {
    pub(super) fn new() -> Self {
        Self {
            snapshot: None,
            checksums: BTreeMap::new(),
            turns: Vec::new(),
            lobby: Arc::default(),
            events: Vec::new(),
        }
    }

    pub(super) fn note(&mut self, event: Event<G>) {
        match event {
            Event::Stepped(stepped) => {
                self.checksums.insert(stepped.turn.step, stepped.checksum);
                self.turns.push(stepped.turn);
                self.snapshot = Some(stepped.snapshot);
                return;
            }
            Event::Viewed { snapshot, .. } => return self.snapshot = Some(snapshot),
            Event::Lobby(lobby) => return self.lobby = lobby,
            Event::Progress { .. } => return,
            Event::Loaded { ref snapshot, .. } | Event::Reloaded { ref snapshot } => {
                (self.checksums, self.turns) = (BTreeMap::new(), Vec::new());
                self.snapshot = Some(snapshot.clone());
            }
            Event::Skipped { ref steps, ref snapshot } => {
                self.checksums.extend(steps.iter().map(|(turn, checksum)| (turn.step, *checksum)));
                self.turns.extend(steps.iter().map(|(turn, _)| turn.clone()));
                self.snapshot = Some(snapshot.clone());
            }
            Event::Repaired { rewritten: Some(ref repair), .. } => {
                self.checksums.extend((repair.first_step..).zip(repair.checksums.iter().copied()));
                self.snapshot = Some(repair.latest.clone());
            }
            _ => {}
        }
        self.events.push(event);
    }
}
