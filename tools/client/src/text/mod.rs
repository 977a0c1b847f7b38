//! The interface's text, in the player's language and in any script.
//!
//! Each text is written in English inside [`tr!`], and looked up in the translations that mods
//! supply. The translations belong to the thread that draws, so that code which only builds a text
//! needs no egui context.

/// Translates a text of the interface.
///
/// - `tr!("Load")` is a `&'static str`.
/// - `tr!("{fleet} was lost at {planet}", fleet, planet = it.name)` is a `String`. Every placeholder
///   is listed, and has no format options. The values are not translated.
/// - `tr!(text)` translates a `&'static str` that [`tr_noop!`] has marked.
macro_rules! tr {
    ($source:literal, $($name:ident $(= $value:expr)?),+ $(,)?) => {
        match ($(&tr!(@value $name $($value)?),)+) {
            ($($name,)+) => {
                // The compiler checks the placeholders. `concat!` stops it from capturing variables.
                let _ = format_args!(concat!($source), $($name = $name),+);
                $crate::text::fill($crate::text::translate($source), &[$((stringify!($name), &$name)),+])
            }
        }
    };
    ($source:literal $(,)?) => {{
        let _ = format_args!(concat!($source));
        $crate::text::translate($source)
    }};
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($marked:expr) => { $crate::text::translate($marked) };
}

/// Lists a text for translators, where it cannot be translated yet, such as in a constant.
macro_rules! tr_noop {
    ($source:literal $(,)?) => {
        $source
    };
}

mod bidi;
mod fonts;
mod reading_order;
pub(crate) mod template;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::sync::Arc;

pub(crate) use fonts::use_fallback_fonts;
use phalanx_mods::assets::{Translation, captures};
pub(crate) use reading_order::TextBox;

use crate::look::faction_title;

/// The most bytes of translations that are kept. Past it, new texts stay in English.
const MAX_KEPT_BYTES: usize = 16 << 20;

#[derive(Default)]
struct Catalogue {
    translation: Arc<Translation>,
    /// Whether the language runs from right to left.
    is_rtl: bool,
    current: HashMap<&'static str, &'static str>,
    /// Every translation that has been used. They are never freed, so that they can stand wherever
    /// a literal can.
    kept: HashSet<&'static str>,
    kept_bytes: usize,
}

thread_local! {
    static CATALOGUE: RefCell<Catalogue> = RefCell::default();
}

/// Makes a context draw right-to-left text in reading order.
pub(crate) fn use_reading_order(ctx: &egui::Context) {
    ctx.add_plugin(reading_order::ReadingOrder::default());
}

/// Uses this translation on this thread from now on.
pub(crate) fn set_translation(translation: Arc<Translation>) {
    // The word itself tells the direction, and is English if the interface is not translated.
    let is_rtl = translation.get(tr_noop!("Settings")).is_some_and(bidi::starts_rtl);
    CATALOGUE.with_borrow_mut(|catalogue| {
        (catalogue.translation, catalogue.is_rtl) = (translation, is_rtl);
        catalogue.current.clear();
    });
}

fn is_interface_rtl() -> bool {
    CATALOGUE.with_borrow(|catalogue| catalogue.is_rtl)
}

/// Looks up a source text. Use it through [`tr!`].
pub(crate) fn translate(source: &'static str) -> &'static str {
    CATALOGUE.with_borrow_mut(|Catalogue { translation, current, kept, kept_bytes, .. }| {
        *current.entry(source).or_insert_with(|| {
            let Some(text) = translation.get(source) else { return source };
            if !kept.contains(text) && *kept_bytes < MAX_KEPT_BYTES {
                *kept_bytes += text.len();
                kept.insert(Box::leak(text.into()));
            }
            kept.get(text).copied().unwrap_or(source)
        })
    })
}

/// Replaces each placeholder of a template with its value. Use it through [`tr!`].
pub(crate) fn fill(template: &str, values: &[(&str, &dyn Display)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let found = piece.split_once('}').and_then(|(name, rest)| {
            values.iter().find(|it| it.0 == name).map(|(_, value)| isolate(value) + rest)
        });
        text += &found.unwrap_or_else(|| format!("{{{piece}"));
    }
    text
}

/// Marks a name or another value so that its direction does not reorder the text around it. Where
/// everything runs from left to right, it is left as it is.
pub(crate) fn isolate(value: impl Display) -> String {
    let text = value.to_string();
    // An isolate ends with its paragraph, so each line needs its own.
    let mark = |line| format!("\u{2068}{line}\u{2069}");
    match bidi::has_rtl(&text) || is_interface_rtl() {
        true => Vec::from_iter(text.split('\n').map(mark)).join("\n"),
        false => text,
    }
}

/// Joins names with commas, each in its own direction.
pub(crate) fn list(names: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(names.into_iter().map(isolate)).join(", ")
}

/// Translates what a session says about its players, which it writes in English. Their names are
/// left as they are.
pub(crate) fn session_message(text: &str) -> String {
    let line = |line| {
        rewrite(line, &template::sources().session, |name, value| match name {
            "role" => rewrite(value, &template::sources().session, |_, seat| faction_title(seat)),
            _ => value.into(),
        })
    };
    Vec::from_iter(text.split('\n').map(line)).join("\n")
}

/// Translates the reason why the game refused a command, and the names of the things in it.
pub(crate) fn refusal(text: &str) -> String {
    rewrite(text, &template::sources().refusals, |_, value| term(value))
}

/// Translates the name of something in the rules, such as a faction. It has no placeholders.
pub(crate) fn term(name: &str) -> String {
    CATALOGUE.with_borrow(|it| it.translation.get(name).unwrap_or(name).into())
}

/// Finds the source that a text was made from, and fills in its translation instead.
fn rewrite(text: &str, sources: &'static [String], value: impl Fn(&str, &str) -> String) -> String {
    let mut candidates = sources.iter().filter(|it| *it == text || it.contains('{'));
    let found = candidates.find_map(|source| Some((source, captures(source, text)?)));
    let Some((source, parts)) = found else { return text.into() };
    let values = Vec::from_iter(parts.into_iter().map(|(name, part)| (name, value(name, part))));
    let values = values.iter().map(|(name, value)| (*name, value as &dyn Display));
    fill(translate(source), &Vec::from_iter(values))
}
