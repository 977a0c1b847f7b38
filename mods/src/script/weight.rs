//! Charges for copying a value, by its size.

use rhai::Dynamic;

use super::limits::{MAX_ITEMS, MAX_NESTING, MAX_TEXT_BYTES};
use super::meter::{ErrorMessage, charge};
use super::thing::Thing;

/// How much [weight](weigh) one operation pays for.
const WEIGHT_PER_OPERATION: u64 = 8;

/// Charges for copying a value. Fails if the value is past a limit.
pub(super) fn charge_for(value: &Dynamic) -> Result<(), ErrorMessage> {
    charge(cost_of(value)?)
}

/// Returns the operations that copying a value costs.
pub(super) fn cost_of(value: &Dynamic) -> Result<u64, ErrorMessage> {
    Ok(weigh(value, 0)? / WEIGHT_PER_OPERATION)
}

/// Fails if a list or a map of this length is past the limit.
pub(super) fn check_items(length: usize) -> Result<(), ErrorMessage> {
    let past = || format!("a list or a map has grown past the limit of {MAX_ITEMS} items");
    (length <= MAX_ITEMS).then_some(()).ok_or_else(past)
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
        check_items(list.len())?;
        list.iter().try_fold(16, |sum, item| Ok(sum + weigh(item, depth + 1)?))
    } else if let Ok(map) = value.as_map_ref() {
        check_items(map.len())?;
        map.iter().try_fold(16, |sum, (key, item)| {
            Ok(sum + 6 + key.len() as u64 / 4 + weigh(item, depth + 1)?)
        })
    } else {
        match value.as_immutable_string_ref().map_or(0, |text| text.len()) {
            bytes @ ..=MAX_TEXT_BYTES => Ok(2 + bytes as u64 / 4),
            _ => Err(format!("a text has grown past the limit of {MAX_TEXT_BYTES} bytes")),
        }
    }
}
