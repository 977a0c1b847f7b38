//! The interface's own text, in the player's language.
//!
//! Each text is written in English inside [`tr!`], and looked up in the translations that mods
//! supply. The translations belong to the thread that draws, so that code which only builds a text
//! needs no egui context.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fmt::{Display, Write};
use std::sync::Arc;

use phalanx_mods::assets::Translation;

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

/// The most bytes of translations that are kept. Past it, new texts stay in English.
const MAX_KEPT_BYTES: usize = 16 << 20;

#[derive(Default)]
struct Catalogue {
    translation: Arc<Translation>,
    current: HashMap<&'static str, &'static str>,
    /// Every translation that has been used. They are never freed, so that they can stand wherever
    /// a literal can.
    kept: HashSet<&'static str>,
    kept_bytes: usize,
}

thread_local! {
    static CATALOGUE: RefCell<Catalogue> = RefCell::default();
}

/// Uses this translation on this thread from now on.
pub(crate) fn set_translation(translation: Arc<Translation>) {
    CATALOGUE.with_borrow_mut(|catalogue| {
        catalogue.translation = translation;
        catalogue.current.clear();
    });
}

/// Looks up a source text. Use it through [`tr!`].
pub(crate) fn translate(source: &'static str) -> &'static str {
    CATALOGUE.with_borrow_mut(|Catalogue { translation, current, kept, kept_bytes }| {
        *current.entry(source).or_insert_with(|| {
            let Some(text) = translation.translate(source) else { return source };
            if !kept.contains(&*text) && *kept_bytes < MAX_KEPT_BYTES {
                *kept_bytes += text.len();
                kept.insert(Box::leak(text.as_str().into()));
            }
            kept.get(&*text).copied().unwrap_or(source)
        })
    })
}

/// Replaces each placeholder of a template with its value. Use it through [`tr!`].
pub(crate) fn fill(template: &str, values: &[(&str, &dyn Display)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let found = piece.split_once('}').and_then(|(name, rest)| {
            values.iter().find(|it| it.0 == name).map(|(_, value)| (value, rest))
        });
        let _ = match found {
            Some((value, rest)) => write!(text, "{value}{rest}"),
            None => write!(text, "{{{piece}"),
        };
    }
    text
}
