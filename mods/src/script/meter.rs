//! Counts the operations that a hook uses.
//!
//! Rhai counts each evaluation step as one operation, even if the step copies a list of thousands
//! of items. So each read of a variable is charged for the size of its value, and each native
//! function for its work. A value can grow only in those two ways, which bounds a hook's memory as
//! well as its time.

use std::cell::Cell;

use rhai::Position;

/// The message that tells a script's author why a hook failed.
pub(super) type ErrorMessage = String;

#[derive(Clone, Copy)]
pub(super) struct MeterState {
    pub(super) allowed: u64,
    pub(super) spent: u64,
    /// The position of the last expression or statement that was started. Rhai gives no position
    /// for errors that limits cause.
    pub(super) position: Position,
}

thread_local! {
    static METER: Cell<MeterState> =
        const { Cell::new(MeterState { allowed: 0, spent: 0, position: Position::NONE }) };
}

/// Runs `work` with a fresh meter, and returns its result with the meter's final state.
pub(super) fn metered<R>(allowed: u64, work: impl FnOnce() -> R) -> (R, MeterState) {
    let outer = METER.replace(MeterState { allowed, spent: 0, position: Position::NONE });
    (work(), METER.replace(outer))
}

/// Charges for work that is about to be done. Fails if the limit is exceeded.
pub(super) fn charge(operations: impl TryInto<u64>) -> Result<(), ErrorMessage> {
    let mut reading = METER.get();
    reading.spent = reading.spent.saturating_add(operations.try_into().unwrap_or(u64::MAX));
    METER.set(reading);
    reading.check()
}

impl MeterState {
    pub(super) fn check(self) -> Result<(), ErrorMessage> {
        match self.spent <= self.allowed {
            true => Ok(()),
            false => Err(format!("it ran out of its {} operations", self.allowed)),
        }
    }
}

pub(super) fn position() -> Position {
    METER.get().position
}

pub(super) fn reach(position: Position) {
    let reading = METER.get();
    if !position.is_none() && reading.spent <= reading.allowed {
        METER.set(MeterState { position, ..reading });
    }
}
