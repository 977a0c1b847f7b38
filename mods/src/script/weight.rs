//! Charges for copying a value, by its size.

use rhai::Dynamic;

use super::limits::MAX_NESTING;
use super::meter::{ErrorMessage, charge};
use super::thing::Thing;

/// How much [weight](weigh) one operation pays for.
const WEIGHT_PER_OPERATION: u64 = 8;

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
