//! The fire and move stances of the selected ships.

use phalanx_sim::{Action, FireStance, MoveStance};

use super::Play;

/// Each stance in the order in which its key steps through them, with its label and its meaning.
pub(super) type Stances<T> = [(T, &'static str, &'static str); 3];

pub(super) const FIRE_STANCES: Stances<FireStance> = [
    (FireStance::AtWill, tr_noop!("Fire at will"), tr_noop!("Fire at any enemy in range.")),
    (
        FireStance::ReturnFire,
        tr_noop!("Return fire"),
        tr_noop!("Fire only at an enemy that has hit them."),
    ),
    (FireStance::HoldFire, tr_noop!("Hold fire"), tr_noop!("Fire only when ordered to attack.")),
];

pub(super) const MOVE_STANCES: Stances<MoveStance> = [
    (
        MoveStance::KeepRange,
        tr_noop!("Keep range"),
        tr_noop!("Fight from the end of their range, and back away."),
    ),
    (MoveStance::Charge, tr_noop!("Charge"), tr_noop!("Fight from close up, and never back away.")),
    (
        MoveStance::StandGround,
        tr_noop!("Stand ground"),
        tr_noop!("Neither turn aside for an enemy nor back away."),
    ),
];

/// The stances of the selected ships that are armed. Each is `None` if they differ in it.
#[derive(Clone, Copy)]
pub(super) struct SelectedStances {
    pub(super) fire: Option<FireStance>,
    pub(super) movement: Option<MoveStance>,
}

impl SelectedStances {
    pub(super) fn shared_with(self, other: Self) -> Self {
        Self {
            fire: self.fire.filter(|_| self.fire == other.fire),
            movement: self.movement.filter(|_| self.movement == other.movement),
        }
    }
}

impl Play {
    /// The selection's stances, as they will be once the pending commands have run. It is `None` if
    /// no selected ship is armed.
    pub(super) fn stances(&self) -> Option<SelectedStances> {
        let mut stances = self.chosen.stances?;
        for action in self.pending.actions() {
            if let Action::Stances { ships, fire, movement } = action
                && self.chosen.overlaps(ships)
            {
                stances.fire = fire.or(stances.fire);
                stances.movement = movement.or(stances.movement);
            }
        }
        Some(stances)
    }

    pub(super) fn next_fire_stance(&mut self) {
        let Some(now) = self.stances() else { return };
        self.set_stances(Some(after(now.fire, &FIRE_STANCES)), None);
    }

    pub(super) fn next_move_stance(&mut self) {
        let Some(now) = self.stances() else { return };
        self.set_stances(None, Some(after(now.movement, &MOVE_STANCES)));
    }

    pub(super) fn set_stances(&mut self, fire: Option<FireStance>, movement: Option<MoveStance>) {
        for (ships, _) in self.chosen.selections() {
            self.act(Action::Stances { ships, fire, movement });
        }
    }
}

/// The stance that follows `now`. Ships whose stances differ all get the first.
fn after<T: Copy + PartialEq>(now: Option<T>, all: &Stances<T>) -> T {
    let place = all.iter().position(|it| Some(it.0) == now);
    all[place.map_or(0, |place| (place + 1) % all.len())].0
}
