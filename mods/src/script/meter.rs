//! Counts the operations that a hook uses.
//!
//! Rhai counts each evaluation step as one operation, even if the step copies a list of thousands
//! of items. So each [use of a variable](super::access) is charged for what it copies, and each
//! native function for its work. A value can grow only in those ways and by short literals, which
//! bounds a hook's memory as well as its time.

use std::cell::Cell;

use rhai::Position;

/// The message that tells a script's author why a hook failed.
pub(super) type ErrorMessage = String;

#[derive(Clone, Copy)]
pub(super) struct MeterState {
    pub(super) allowed: u64,
    pub(super) spent: u64,
    /// The position of the last variable or native function that was reached. Rhai gives no
    /// position for errors that limits cause.
    pub(super) position: Position,
    /// The number of Rhai's steps since then.
    pub(super) unplaced_steps: u32,
}

impl MeterState {
    const fn new(allowed: u64) -> Self {
        Self { allowed, spent: 0, position: Position::NONE, unplaced_steps: 0 }
    }

    pub(super) fn check(self) -> Result<(), ErrorMessage> {
        match self.spent <= self.allowed {
            true => Ok(()),
            false => Err(format!("it ran out of its {} operations", self.allowed)),
        }
    }
}

thread_local! {
    static METER: Cell<MeterState> =
        const { Cell::new(MeterState::new(0)) };
}

/// Runs `work` with a fresh meter, and returns its result with the meter's final state.
pub(super) fn metered<R>(allowed: u64, work: impl FnOnce() -> R) -> (R, MeterState) {
    let outer = METER.replace(MeterState::new(allowed));
    (work(), METER.replace(outer))
}

/// Charges for work that is about to be done. Fails if the limit is exceeded.
pub(super) fn charge(operations: impl TryInto<u64>) -> Result<(), ErrorMessage> {
    let mut reading = METER.get();
    reading.spent = reading.spent.saturating_add(operations.try_into().unwrap_or(u64::MAX));
    METER.set(reading);
    reading.check()
}

/// Charges for one of Rhai's evaluation steps.
pub(super) fn step() -> Result<(), ErrorMessage> {
    let reading = METER.get();
    METER.set(MeterState { unplaced_steps: reading.unplaced_steps + 1, ..reading });
    charge(1)
}

pub(super) fn position() -> Position {
    METER.get().position
}

pub(super) fn reach(position: Position) {
    let reading = METER.get();
    if !position.is_none() && reading.spent <= reading.allowed {
        METER.set(MeterState { position, unplaced_steps: 0, ..reading });
    }
}
