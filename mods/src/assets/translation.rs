//! `locale/LANG.toml`, which maps source texts to their translations.

use std::collections::BTreeMap;

use phalanx_text::{Source, is_control, quote};

use crate::LoadError;
use crate::tree::Table;

const MAX_CHARS: usize = 2000;
const MAX_PLACEHOLDERS: usize = 8;

/// The translations of texts into one language.
///
/// A source text may have placeholders such as `{planet}`, each of which matches any text.
#[derive(Clone, Default)]
pub struct Translation {
    exact: BTreeMap<String, String>,
    /// The source texts that have placeholders, each with its translation. The first match is used.
    patterns: Vec<(String, String)>,
}

/// Returns the language of the translation that has this name or path, such as `pt-br` for
/// `locale/pt_br.toml`.
pub fn language_of(name: &str) -> Option<String> {
    let (folder, file) = name.rsplit_once('/')?;
    let tag = file.strip_suffix(".toml").filter(|_| folder.rsplit('/').next() == Some("locale"))?;
    let (tag, is_plain) = (tag.replace('_', "-"), |c: char| c.is_ascii_alphanumeric() || c == '-');
    let first = tag.split('-').next()?;
    ((2..=3).contains(&first.len()) && tag.len() <= 16 && tag.chars().all(is_plain)).then_some(tag)
}

/// Whether a file is a translation. A content file in `locale` is told apart by having no text at
/// its top level.
pub(super) fn is_translation(path: &str, source: &Source) -> bool {
    let is_in_place = path.strip_prefix("locale/").is_some_and(|file| !file.contains('/'));
    let has_text = |top: Table| top.iter().any(|(_, value)| value.get_ref().text().is_some());
    is_in_place && path.ends_with(".toml") && source.parse().is_ok_and(has_text)
}

impl Translation {
    /// Parses a file. `file_name` is only for messages.
    pub fn parse(bytes: &[u8], file_name: &str) -> Result<Self, LoadError> {
        Self::load(&Source::new(bytes, file_name)?)
    }

    pub(super) fn load(source: &Source) -> Result<Self, LoadError> {
        let mut translation = Self::default();
        for (key, value) in source.parse::<Table>()?.iter() {
            let (from, refuse) =
                (key.get_ref(), |cause: String, advice| source.error(key.span(), cause, advice));
            let Some(to) = value.get_ref().text() else {
                let cause = format!("the translation of {} is not a text", quote(from));
                return Err(refuse(
                    cause,
                    "Write \"source text\" = \"translation\", both in quotes.",
                ));
            };
            let names = Vec::from_iter(pieces(from).filter_map(|(_, name)| name));
            let mut used = pieces(to).filter_map(|(_, name)| name);
            if from.chars().count().max(to.chars().count()) > MAX_CHARS {
                let cause = format!("this text is past the limit of {MAX_CHARS} characters");
                return Err(refuse(cause, "Shorten it."));
            } else if to.contains(|c| is_control(c) && c != '\n') {
                return Err(refuse(
                    "the translation holds a control character".into(),
                    "Remove it.",
                ));
            } else if names.len().max(used.clone().count()) > MAX_PLACEHOLDERS {
                let cause = format!("this text has more than {MAX_PLACEHOLDERS} placeholders");
                return Err(refuse(cause, "Use fewer."));
            } else if let Some(name) = used.find(|name| !names.contains(name)) {
                let cause = format!("the source text has no placeholder {{{name}}}");
                return Err(refuse(cause, "Use the same names on both sides."));
            } else if to.is_empty() {
                // As in gettext, an empty translation is one that has not been written yet.
            } else if names.is_empty() {
                translation.exact.insert(from.clone(), to.into());
            } else {
                translation.patterns.push((from.clone(), to.into()));
            }
        }
        Ok(translation)
    }

    /// Adds the entries of another translation, which take precedence.
    pub fn overlay(&mut self, other: &Self) {
        self.exact.extend(other.exact.clone());
        self.patterns.splice(..0, other.patterns.iter().cloned());
    }

    /// Returns the translation of exactly this source text, with its placeholders left in.
    pub fn get(&self, source: &str) -> Option<&str> {
        let pattern = || self.patterns.iter().find(|(from, _)| from == source).map(|(_, to)| to);
        self.exact.get(source).or_else(pattern).map(String::as_str)
    }

    /// Removes the source texts with placeholders for which `keep` returns false.
    pub fn retain_patterns(&mut self, keep: impl Fn(&str) -> bool) {
        self.patterns.retain(|(from, _)| keep(from));
    }

    /// Translates a text, or returns `None` if no entry matches it. What a placeholder has matched
    /// is translated too, if it has an entry of its own.
    pub fn translate(&self, text: &str) -> Option<String> {
        self.exact.get(text).cloned().or_else(|| {
            let matching = |(from, to)| Some((captures(from, text)?, to));
            let (found, to) = self.patterns.iter().map(|(a, b)| (&**a, b)).find_map(matching)?;
            let filled = pieces(to).flat_map(|(literal, name)| {
                let value = name.and_then(|name| found.get(name)).copied().unwrap_or_default();
                [literal, self.exact.get(value).map_or(value, String::as_str)]
            });
            Some(filled.collect())
        })
    }
}

/// Splits a text into literal pieces, each with the name of the placeholder after it. Only the last
/// has none. Braces around anything but a name are literal.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> + Clone {
    let mut left = Some(text);
    std::iter::from_fn(move || {
        let text = left.take()?;
        let placeholder = text.match_indices('{').find_map(|(at, _)| {
            let inside = &text[at + 1..];
            let end =
                inside.find(|c: char| !c.is_alphanumeric() && c != '_').filter(|&it| it > 0)?;
            Some((at, &inside[..end], inside[end..].strip_prefix('}')?))
        });
        let Some((at, name, rest)) = placeholder else { return Some((text, None)) };
        left = Some(rest);
        Some((&text[..at], Some(name)))
    })
}

/// Matches a text against a pattern, and returns what each placeholder stands for.
pub fn captures<'a>(pattern: &'a str, text: &'a str) -> Option<BTreeMap<&'a str, &'a str>> {
    let (mut pieces, mut found) = (pieces(pattern), BTreeMap::new());
    let (first, mut open) = pieces.next()?;
    let mut rest = text.strip_prefix(first)?;
    for (literal, next) in pieces {
        let (value, after) = match next {
            Some(_) => rest.split_once(literal)?,
            None => (rest.strip_suffix(literal)?, ""),
        };
        found.insert(open?, value);
        (rest, open) = (after, next);
    }
    Some(found)
}
