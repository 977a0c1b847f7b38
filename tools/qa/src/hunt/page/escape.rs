//! HTML escaping.

use std::fmt::{self, Display, Write};

/// Escapes text for HTML. Names and values come from files and other machines, so all text must go
/// through this.
pub(super) fn escaped(text: impl Display) -> impl Display {
    fmt::from_fn(move |f| {
        text.to_string().chars().try_for_each(|character| match character {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(character)),
            _ => f.write_char(character),
        })
    })
}
