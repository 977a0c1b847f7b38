//! Finding what a misspelt name was meant to be.

use crate::quote;

/// How many characters are compared, which bounds the work on a very long name.
const COMPARED_CHARS: usize = 80;

/// How many known names a message lists.
const LISTED_NAMES: usize = 12;

/// Returns the known name that is spelt most like `word`, ignoring letter case, or `None` if no
/// name is close enough. The first name wins a tie.
///
/// ```
/// use phalanx_text::nearest;
///
/// assert_eq!(nearest("Aplpe", ["cherry", "apple"]), Some("apple"));
/// assert_eq!(nearest("walnut", ["cherry", "fig"]), None);
/// ```
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |name: &str| -> String {
        name.trim().chars().take(COMPARED_CHARS).flat_map(char::to_lowercase).collect()
    };
    let word = fold(word);
    let close = known.into_iter().filter_map(|name| {
        let folded = fold(name);
        let distance = strsim::osa_distance(&word, &folded);
        let longer = word.chars().count().max(folded.chars().count());
        (distance <= longer.div_ceil(2)).then_some((distance, name))
    });
    close.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

/// Returns the advice for an unknown name: a suggestion of the closest known name, or else a list
/// of the known names.
pub fn advise<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(name) = nearest(word, known.iter().copied()) {
        return format!("Did you mean {}?", quote(name));
    }
    choices(&known)
}

/// Returns the advice to choose from the `known` names, which it lists in their order.
pub fn choices(known: &[&str]) -> String {
    let listed: Vec<String> = known.iter().take(LISTED_NAMES).map(|name| quote(name)).collect();
    match known.len() - listed.len() {
        _ if known.is_empty() => "Remove it: none is known here.".to_owned(),
        0 => format!("Use one of {}.", listed.join(", ")),
        more => format!("Use one of {}, or of the {more} others.", listed.join(", ")),
    }
}
