//! A log of who gave the latest orders. The game state does not record that, so it is read from the
//! turns.

use std::collections::VecDeque;

use phalanx_engine::{Frame, GameCommand, Issuer, State, Turn};
use phalanx_sim::{Action, Command, Order, QueueEdit, Selection, ShipView, SpaceWar};

/// How many commands are kept, and how many bytes of them.
const LIMITS: (usize, usize) = (4096, 4 << 20);

#[derive(Default)]
pub(in crate::play) struct Journal {
    entries: VecDeque<Entry>,
    bytes: usize,
}

pub(super) struct Entry {
    pub(super) step: u64,
    /// The game time, to within a frame.
    pub(super) tick: u64,
    pub(super) issuer: String,
    pub(super) orders: Vec<Order>,
    ships: Selection,
    bytes: usize,
}

impl Journal {
    /// Records a turn's orders. `frame` is any recent frame, for the time and players' names.
    pub(in crate::play) fn note(&mut self, turn: &Turn, frame: &Frame<SpaceWar>) {
        // A replay can seek backwards, so drop any entries from this step onward.
        while let Some(undone) = self.entries.pop_back_if(|entry| entry.step >= turn.step) {
            self.bytes -= undone.bytes;
        }
        let ahead = if frame.is_paused() { 0 } else { turn.step.saturating_sub(frame.step()) };
        let tick = frame.tick().saturating_add(ahead);
        for stamped in &turn.commands {
            let (GameCommand::Play(bytes) | GameCommand::PlayFor(_, bytes)) = &stamped.command
            else {
                continue;
            };
            let (ships, orders, planner) = match Command::from_bytes(bytes) {
                Ok(Command::Order { planet, ships, order, .. }) => (
                    Selection::Ships(planet, ships),
                    vec![order],
                    tr_noop!("its faction's planner, on the host"),
                ),
                Ok(Command::Act {
                    action:
                        Action::Orders { ships, orders, .. }
                        | Action::EditQueue(ships, QueueEdit::Insert(_, orders)),
                    ..
                }) => (ships, orders, tr_noop!("its faction's planner, on the host")),
                Ok(Command::Park { planet, ships, at }) => (
                    Selection::Ships(planet, ships),
                    vec![Order::Move(at)],
                    tr_noop!("the decollision planner, on the host"),
                ),
                _ => continue,
            };
            let issuer = match stamped.issuer {
                Issuer::Player(id) if let Some(player) = frame.players().get(&id) => {
                    player.name.clone()
                }
                Issuer::Host => tr!(planner).into(),
                other => other.to_string(),
            };
            let bytes = bytes.len();
            self.bytes += bytes;
            self.entries.push_back(Entry { step: turn.step, tick, issuer, orders, ships, bytes });
        }
        while self.entries.len() > LIMITS.0 || self.bytes > LIMITS.1 {
            self.bytes -= self.entries.pop_front().map_or(self.bytes, |entry| entry.bytes);
        }
    }

    /// The commands up to `step` that named a ship, the latest first.
    pub(super) fn about(&self, ship: ShipView<'_>, step: u64) -> impl Iterator<Item = &Entry> {
        self.entries.iter().rev().filter(move |entry| {
            entry.step <= step
                && match &entry.ships {
                    Selection::Ships(_, set) => set.contains(ship.key()),
                    Selection::Scattered(sets) => sets.iter().any(|it| it.1.contains(ship.key())),
                    Selection::Fleet(fleet) => ship.fleet() == Some(*fleet),
                    _ => false,
                }
        })
    }
}
