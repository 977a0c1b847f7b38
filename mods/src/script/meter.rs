//! Counts the operations that a hook uses.
//!
//! Rhai counts each evaluation step as one operation, even if the step copies a list of thousands
//! of items. So each read of a variable is charged for the size of its value, and each native
//! function for its work. A value can grow only in those two ways, which bounds a hook's memory as
//! well as its time.

use std::cell::Cell;

use rhai::{Dynamic, Position};

use super::thing::Thing;

/// How deep lists and maps may nest. Copying and dropping them recurses.
pub(super) const MAX_NESTING: usize = 16;

/// How much [weight](weigh) one operation pays for.
const WEIGHT_PER_OPERATION: u64 = 8;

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

/// Charges for copying a value.
pub(super) fn charge_for(value: &Dynamic) -> Result<(), ErrorMessage> {
    charge(weigh(value, 0)? / WEIGHT_PER_OPERATION)
}

/// Estimates the cost of copying a value.
fn weigh(value: &Dynamic, depth: usize) -> Result<u64, ErrorMessage> {
    if value.is_int() {
        Ok(3)
    } else if value.is::<Thing>() {
        Ok(4)
    } else if depth > MAX_NESTING {
        Err(format!("lists and maps nest past the limit of {MAX_NESTING}"))
    } else if let Ok(list) = value.as_array_ref() {
        list.iter().try_fold(16, |sum, item| Ok(sum + weigh(item, depth + 1)?))
    } else if let Ok(map) = value.as_map_ref() {
        map.iter().try_fold(16, |sum, (key, item)| {
            Ok(sum + 6 + key.len() as u64 / 4 + weigh(item, depth + 1)?)
        })
    } else {
        Ok(2 + value.as_immutable_string_ref().map_or(0, |text| text.len() as u64 / 4))
    }
}
