//! Formats numbers and names for the interface.

use egui::Context;
use phalanx_sim::Notification;
pub(crate) use phalanx_space_war::narration::{clock, countdown};

/// Formats a number with thousands separators, such as `12,345`.
pub(crate) fn count(number: impl Into<u64>) -> String {
    let digits = number.into().to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// Formats a value and its goal, such as `-5 / 1,000`. A goal that is not positive is left out.
pub(crate) fn out_of(value: i64, goal: i64) -> String {
    let value = format!("{}{}", if value < 0 { "-" } else { "" }, count(value.unsigned_abs()));
    if goal > 0 { format!("{value} / {}", count(goal.unsigned_abs())) } else { value }
}

/// Formats a number compactly, such as `950`, `12.3k` or `4.1M`.
pub(crate) fn short(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        1000..99_950 => format!("{:.1}k", number as f64 / 1e3),
        99_950..999_500 => format!("{:.0}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}

/// Capitalises the first letter. Names in the rules and the engine's messages start in lower case.
pub(crate) fn capital(text: impl AsRef<str>) -> String {
    let mut characters = text.as_ref().chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Translates and capitalises a name from the rules, which is listed in either case.
pub(crate) fn title(name: &str) -> String {
    let translated = crate::text::term(name);
    if translated == name { crate::text::term(&sentence(name)) } else { capital(translated) }
}

/// A fleet's name. One that the game has numbered is translated, and one that a player typed is not.
pub(crate) fn fleet(name: &str) -> String {
    match name.strip_prefix("Fleet ").filter(|it| it.parse::<u32>().is_ok()) {
        Some(number) => tr!("Fleet {number}", number),
        None => capital(name),
    }
}

/// Translates and capitalises a notification. A fleet's name is kept out of the look-up, which would
/// translate one that a player typed if it were also a ship type's.
pub(crate) fn notification(ctx: &Context, notice: &Notification) -> String {
    match notice.text.rsplit_once(" is idle at ").filter(|_| notice.topic == "fleet idle") {
        Some((name, planet)) => tr!("{fleet} is idle at {planet}", fleet = fleet(name), planet),
        None => crate::assets::title(ctx, &notice.text),
    }
}

/// Capitalises a message, unless it starts with a path or an address.
pub(crate) fn sentence(text: &str) -> String {
    let first = text.split(' ').next().unwrap_or_default();
    if first.contains(['.', ':', '/', '\\']) { text.to_owned() } else { capital(text) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_round_into_the_next_unit() {
        assert_eq!([0, 999, 1000, 1_234_567_u32].map(count), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([999, 1000, 99_960, 999_600].map(short), ["999", "1.0k", "100k", "1.0M"]);
    }
}
