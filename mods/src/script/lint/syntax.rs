//! Turns Rhai's parse errors into load errors with advice.

use phalanx_sim::Script;
use phalanx_text::shorten;
use rhai::{ParseError, ParseErrorType};

use crate::LoadError;
use crate::script::link::file_at;

pub(in crate::script) fn syntax(script: &Script, ParseError(fault, at): &ParseError) -> LoadError {
    let (file, at) = file_at(script, *at);
    let (before, rest) = file.text.split_at(file.offset_of(at));
    let is_digit = |c: char| c.is_ascii_digit();
    let is_fraction =
        |(whole, part): (&str, &str)| whole.ends_with(is_digit) && part.starts_with(is_digit);
    let around = |mark| {
        let behind = before.strip_suffix(mark).map(|whole| (whole, rest));
        behind.or(rest.strip_prefix(mark).map(|part| (before, part))).is_some_and(is_fraction)
    };
    let word = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let (cause, advice) = if around('.') || around(',') {
        ("a script has only whole numbers".into(), "Count in hundredths, as in `hull * 150 / 100`.")
    } else if rest.starts_with('|') {
        (
            "a script has no closures".into(),
            "Use a `for` loop, or a filter of `planets` or `ships`.",
        )
    } else if word == "import" {
        ("an import cannot be inside a function".into(), "Move it to the top of the file.")
    } else if word == "export" {
        ("only a constant can follow `export`".into(), "Remove it: functions need no `export`.")
    } else if ["null", "nil"].contains(&word) {
        (format!("a script has no `{word}`"), "Write `()` for nothing.")
    } else if before.ends_with('.')
        && !word.is_empty()
        && **fault == ParseErrorType::PropertyExpected
    {
        (
            format!("`{word}` is a reserved word in Rhai, and cannot name a field"),
            "Rename the field.",
        )
    } else if rest.starts_with(':') && opens_block(before) {
        ("this looks like a map, but is read as a block".into(), "Start a map with `#{`.")
    } else if **fault == ParseErrorType::ExprTooDeep {
        ("this is nested too deeply".into(), "Move a part of it into a variable or a function.")
    } else if rest.starts_with(['“', '”', '„', '‘', '’']) {
        (fault.to_string(), "Use straight quotes: \".")
    } else if !word.is_ascii() {
        (fault.to_string(), "A name in a script has only the letters a to z, digits and `_`.")
    } else {
        (fault.to_string(), "Correct the script at the mark, or just before it.")
    };
    file.error(at, shorten(&cause, 200), advice)
}

/// Whether the text ends with a `{` that has no `#` before it, and then one word.
fn opens_block(before: &str) -> bool {
    let before = before.trim_end().trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    before.trim_end().strip_suffix('{').is_some_and(|it| !it.ends_with('#'))
}
