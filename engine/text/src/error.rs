//! Load errors, worded so that the file's author can fix the problem.

use std::fmt;

use crate::{escape, shorten};

/// How many characters of a long line are shown on each side of the error's position.
const EXCERPT_REACH: usize = 60;

/// An error that explains why a file could not be loaded.
///
/// It prints as `file:line:column: cause`, then the line itself, then what to do. All text from the
/// file is escaped, so printing it cannot send control sequences to a terminal.
///
/// ```text
/// garden.toml:9:8: unknown tree "aple"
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
    /// The line's text before and after the error's position.
    before: String,
    after: String,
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
        let place = Place { line: line_of(text, offset), column, before, after };
        Self { place: Some(Box::new(place)), ..self }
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
        let Some(Place { line, column, before, after }) = place.as_deref() else {
            return write!(f, "{file}: {cause}\n{advice}");
        };
        let (margin, indent) = (line.to_string().len(), before.chars().count());
        writeln!(f, "{file}:{line}:{column}: {cause}")?;
        writeln!(f, "{line} | {before}{after}")?;
        write!(f, "{:margin$} | {:indent$}^\n{advice}", "", "")
    }
}

impl std::error::Error for LoadError {}

/// Returns the number of the line that contains a byte offset, counted from 1.
pub(crate) fn line_of(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}
