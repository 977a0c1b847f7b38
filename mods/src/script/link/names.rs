//! Gives each file's functions and constants a prefix of their own, such as `file2__`, so that a
//! name in one file never means something that another file defines.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use phalanx_text::{advise, quote};
use rhai::Position;

use super::Token;
use super::imports::{Unit, just_before};
use crate::LoadError;

/// The names that replace those at some positions of the linked tree.
type Renames = BTreeMap<Position, String>;

pub(in crate::script) fn with_prefix(file: usize, name: &str) -> String {
    format!("file{file}__{name}")
}

fn strip_prefix(name: &str) -> Option<&str> {
    let numbered = name.strip_prefix("file").filter(|it| it.starts_with(char::is_numeric))?;
    numbered.trim_start_matches(char::is_numeric).strip_prefix("__")
}

/// Returns a message with the names in it as the script's author wrote them.
pub(in crate::script) fn without_prefixes(message: &str) -> String {
    let words = message.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    words.map(|word| strip_prefix(word).unwrap_or(word)).collect()
}

/// Returns the text of one of `units` without its imports and without the `util::` before a name,
/// and the names to replace as it is parsed. Everything stays on its line and in its column.
pub(super) fn resolve(
    units: &[Unit<'_>],
    place: usize,
    keeps_name: impl Fn(&str) -> bool,
) -> Result<(String, Renames), LoadError> {
    let (unit, mut renames) = (&units[place], Renames::new());
    let (tokens, mut hidden) = (&unit.tokens, unit.hidden.clone());
    let is = |index: Option<usize>, written| {
        index.and_then(|index| tokens.get(index)).is_some_and(|it| it.0.is(written))
    };
    for (index, (token, at)) in tokens.iter().enumerate() {
        let Token::Name(name) = token else { continue };
        let after = |distance: usize, written| is(Some(index + distance), written);
        let before = |distance: usize, written| is(index.checked_sub(distance), written);
        let is_call = after(1, "(") || after(1, "()") || after(1, "!");
        let owner = if before(1, ":")
            && before(2, ":")
            && let Some((Token::Name(alias), start)) = index.checked_sub(3).map(|it| &tokens[it])
        {
            hidden.push(*start..=just_before(*at));
            library_of(units, unit, (alias, *start), (name, *at), is_call)?
        } else if units.len() == 1 {
            continue;
        } else if strip_prefix(name).is_some() {
            let cause = "a name of this form is reserved where there are imports";
            return Err(unit.file.error(*at, cause, "Rename it."));
        } else {
            let is_key = before(1, ".") || before(1, "?.") || after(1, ":");
            let is_own = match is_call {
                true => unit.functions.contains_key(name) && !keeps_name(name),
                false => unit.constants.contains(name),
            };
            if is_key || !is_own {
                continue;
            }
            place
        };
        renames.insert(unit.file.linked(*at), with_prefix(owner, name));
    }
    Ok((blanked(unit.file.text, hidden), renames))
}

/// Returns the index of the library that `alias::name` refers to.
fn library_of(
    units: &[Unit<'_>],
    unit: &Unit<'_>,
    (alias, start): (&str, Position),
    (name, at): (&str, Position),
    is_call: bool,
) -> Result<usize, LoadError> {
    let key = unit.imports.get(alias).map(|import| import.key());
    let Some(place) = (1..units.len()).find(|&it| Some(units[it].file.key()) == key) else {
        let advice = match alias {
            "global" => "Leave out `global::`: a function sees its file's constants.".into(),
            _ => format!("Add `import \"PATH\" as {alias};` at the top of this file."),
        };
        return Err(unit.file.error(start, format!("nothing is imported as `{alias}`"), advice));
    };
    let Unit { functions, constants, .. } = &units[place];
    let (what, known) = match is_call {
        true => ("function", Vec::from_iter(functions.iter().filter(|it| !it.1).map(|it| &**it.0))),
        false => ("constant", Vec::from_iter(constants.iter().map(String::as_str))),
    };
    if known.contains(&name) {
        Ok(place)
    } else if is_call && functions.contains_key(name) {
        let cause = format!("`{alias}::{name}` is private");
        Err(unit.file.error(at, cause, "Remove `private` from it in the library."))
    } else {
        let cause = format!("`{alias}` has no {what} {}", quote(name));
        Err(unit.file.error(at, cause, advise(name, known)))
    }
}

fn blanked(text: &str, mut hidden: Vec<RangeInclusive<Position>>) -> String {
    hidden.sort_by_key(|range| *range.start());
    let (mut hidden, mut line, mut column) = (hidden.into_iter().peekable(), 1_u16, 0_u16);
    let blank = |character| {
        if character == '\n' {
            (line, column) = (line.saturating_add(1), 0);
            return character;
        }
        column = column.saturating_add(1);
        let at = Position::new(line, column);
        while hidden.next_if(|range| *range.end() < at).is_some() {}
        if hidden.peek().is_some_and(|range| range.contains(&at)) { ' ' } else { character }
    };
    text.chars().map(blank).collect()
}
