//! Players' names, and when two of them count as one.

use phalanx_engine::Refusal;
use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

use crate::text::check;

/// The longest name that a player may have.
pub const MAX_NAME_CHARS: usize = 32;

/// Unicode does not class this character as white space, but it is drawn as a space.
const BLANK_BRAILLE: char = '\u{2800}';

/// A name as a host shows it: in Unicode's NFKC form, with no invisible characters, and with
/// single spaces between its words and none around them.
///
/// ```
/// assert_eq!(phalanx_netplay::normalize_name(" Ada\u{200b}\u{a0} L "), "Ada L");
/// ```
pub fn normalize_name(name: &str) -> String {
    // A skeleton leaves out the characters that Unicode calls default ignorable.
    let is_visible = |character: &char| skeleton(&character.to_string()).next().is_some();
    let visible: String = name.chars().filter(is_visible).nfkc().collect();
    let words = visible.split(|it: char| it.is_whitespace() || it == BLANK_BRAILLE);
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// How a name looks. Letter case does not distinguish names, and neither do the letters that
/// Unicode lists as confusable, such as the Latin and the Cyrillic A.
pub(crate) struct Appearance {
    as_typed: String,
    lower_case: String,
}

impl Appearance {
    pub(crate) fn of(name: &str) -> Self {
        // A peer can send any text as a name to look for.
        let name = normalize_name(&String::from_iter(name.chars().take(2 * MAX_NAME_CHARS)));
        let [as_typed, lower_case] = [&name, &name.to_lowercase()].map(|it| skeleton(it).collect());
        Self { as_typed, lower_case }
    }

    pub(crate) fn resembles(&self, other: &Self) -> bool {
        // Both are needed: a capital I looks like a small L, and a small i does not.
        self.as_typed == other.as_typed || self.lower_case == other.lower_case
    }
}

/// Whether a person could take one name for the other.
pub(crate) fn look_alike(a: &str, b: &str) -> bool {
    Appearance::of(a).resembles(&Appearance::of(b))
}

/// The one of `named` that somebody means who types `wanted`: the one with exactly that name, or
/// else the only one whose name looks like it.
pub(crate) fn find_by_name<'a, T>(
    named: impl Iterator<Item = (&'a str, T)>,
    wanted: &str,
) -> Option<T> {
    let mut alike: Vec<_> = named.filter(|(name, _)| look_alike(name, wanted)).collect();
    let exact = alike.iter().position(|(name, _)| *name == wanted);
    exact.or((alike.len() == 1).then_some(0)).map(|index| alike.swap_remove(index).1)
}

/// Refuses a name that could not be printed as it is, or that would show nothing.
pub(crate) fn check_name(name: &str) -> Result<(), Refusal> {
    check("a name", name, MAX_NAME_CHARS)?;
    check("a name", &normalize_name(name), MAX_NAME_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_look_alike_are_one_name() {
        for twin in
            ["Ada ", "Ada\u{a0}", "A\u{200b}da", "ADA", "Ａｄａ", "\u{410}d\u{430}", "Ada\u{3164}"]
        {
            assert!(look_alike("Ada", twin), "{twin:?}");
        }
        assert!(look_alike("Zo\u{eb}", "Zoe\u{308}") && look_alike("Ian", "lan"));
        for other in ["Ada 2", "Adam", "Eda", "A da"] {
            assert!(!look_alike("Ada", other), "{other:?}");
        }
    }

    #[test]
    fn a_name_that_fits_two_people_names_neither() {
        let find = |wanted| find_by_name([("lan", 1), ("ian", 2)].into_iter(), wanted);
        assert_eq!(["lan", "ian", "LAN", "Ian"].map(find), [Some(1), Some(2), Some(1), None]);
    }

    #[test]
    fn a_name_must_show_something_and_be_short() {
        assert_eq!(check_name("Zoë O'Neil"), Ok(()));
        for name in ["", " ", "\u{200b}", "\u{2800}", "a\nb", &"x".repeat(MAX_NAME_CHARS + 1)] {
            assert!(check_name(name).is_err(), "{name:?}");
        }
    }
}
