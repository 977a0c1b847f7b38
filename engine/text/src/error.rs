//! Load errors, worded so that the file's author can fix the problem.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{escape, shorten};

/// How many characters of a long line are shown on each side of the error's position.
const EXCERPT_REACH: usize = 60;

/// Wider than any excerpt, so that the renderer never trims one. Its own trimming counts columns,
/// and so would let through any number of characters that have no width.
const MAX_EXCERPT_WIDTH: usize = 40 * EXCERPT_REACH;

/// An error that explains why a file could not be loaded.
///
/// It prints as `file:line:column: cause`, then the line itself, then what to do. All text from the
/// file is escaped, so printing it cannot send control sequences to a terminal.
///
/// ```text
/// garden.toml:9:8: unknown tree "aple"
///   |
/// 9 | tree = "aple"
///   |        ^
/// Did you mean "apple"?
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    file: String,
    place: Option<Box<Place>>,
    cause: String,
    advice: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Place {
    line: usize,
    column: usize,
    /// The line, with a mark under the error's position.
    excerpt: String,
}

impl LoadError {
    /// Creates an error about a file as a whole.
    pub fn new(file: &str, cause: impl AsRef<str>, advice: impl AsRef<str>) -> Self {
        let [file, cause, advice] = [file, cause.as_ref(), advice.as_ref()].map(escape);
        Self { file, place: None, cause, advice }
    }

    /// Returns the same error with a different file name.
    #[must_use]
    pub fn in_file(self, file: &str) -> Self {
        Self { file: escape(file), ..self }
    }

    /// Sets the error's position from a byte offset into `text`.
    #[must_use]
    pub fn at(self, text: &str, offset: usize) -> Self {
        let (head, tail) = text.split_at(text.floor_char_boundary(offset));
        let before = head.rsplit('\n').next().unwrap_or_default();
        let after = tail.split('\n').next().unwrap_or_default();
        let column = before.chars().count() + 1;
        let before = match before.char_indices().nth_back(EXCERPT_REACH) {
            Some((start, _)) => format!("...{}", &before[start..]),
            None => before.to_owned(),
        };
        let after = shorten(after, EXCERPT_REACH);
        let [before, after] = [before, after].map(|part| escape(&part.replace('\t', " ")));
        let line = line_of(text, offset);
        let mark = AnnotationKind::Primary.span(before.len()..before.len());
        let snippet = Snippet::source(before + &after).line_start(line).annotation(mark);
        let report = [Group::with_level(Level::ERROR).element(snippet)];
        let excerpt = Renderer::plain().term_width(MAX_EXCERPT_WIDTH).render(&report);
        Self { place: Some(Box::new(Place { line, column, excerpt })), ..self }
    }

    /// Returns the line and the column, counted in characters from 1, or `None` if the error is
    /// about the whole file.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.place.as_ref().map(|place| (place.line, place.column))
    }

    /// Returns the first line of the message, which holds the position and the cause.
    pub fn headline(&self) -> String {
        self.to_string().lines().next().unwrap_or_default().to_owned()
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do about it.
    pub fn advice(&self) -> &str {
        &self.advice
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, place, cause, advice } = self;
        match place.as_deref() {
            Some(Place { line, column, excerpt }) => {
                write!(f, "{file}:{line}:{column}: {cause}\n{excerpt}\n{advice}")
            }
            None => write!(f, "{file}: {cause}\n{advice}"),
        }
    }
}

impl std::error::Error for LoadError {}

/// Returns the number of the line that contains a byte offset, counted from 1.
pub(crate) fn line_of(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(text: &str, offset: usize) -> String {
        LoadError::new("a.toml", "bad", "Fix it.").at(text, offset).to_string()
    }

    #[test]
    fn the_mark_is_under_the_position_after_wide_characters_and_tabs() {
        let text = "one\n\t\"木木\" = x\nthree";
        let expected = "a.toml:2:9: bad\n  |\n2 |  \"木木\" = x\n  |           ^\nFix it.";
        assert_eq!(printed(text, text.find('x').unwrap()), expected);
    }

    #[test]
    fn any_position_in_any_line_prints_five_short_lines_with_no_control_characters() {
        let odd = ["", " ", "a", "木", "\u{301}", "\x1b[2J", "\u{202e}", "\u{10ffff}", "\r", "\n"];
        for (first, second) in odd.iter().flat_map(|first| odd.map(|second| (first, second))) {
            let text = first.repeat(2000) + &second.repeat(2000);
            for offset in [0, 1, first.len() * 2000, text.len(), usize::MAX] {
                let printed = printed(&text, offset);
                assert!(printed.lines().count() == 5 && printed.len() < 2500, "{printed:?}");
                assert!(!printed.contains(|c| c != '\n' && crate::is_control(c)), "{printed:?}");
            }
        }
    }
}
