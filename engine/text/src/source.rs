//! The text of one file, and errors that point into it.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use crate::characters::is_direction_control;
use crate::encoding::unify_line_ends;
use crate::error::line_of;
use crate::{LoadError, clean_text, decode_strict, toml_errors};

/// The largest file that a [`Source`] accepts.
pub const MAX_FILE_BYTES: usize = 8 << 20;

/// How deep tables and lists may nest. Reading them recurses, so this bounds the stack.
const MAX_DEPTH: usize = 32;

/// A byte range in a [`Source`]'s text.
pub type Span = Range<usize>;

/// A file that a person has written, as clean text: UTF-8 with no byte order mark, and LF at the
/// end of each line.
#[derive(Clone)]
pub struct Source {
    file: String,
    text: Arc<str>,
}

impl Source {
    /// Decodes a file's bytes. `file` is the name that error messages show.
    pub fn new(bytes: &[u8], file: &str) -> Result<Self, LoadError> {
        if bytes.len() > MAX_FILE_BYTES {
            let cause = format!("the file is past the limit of {} MiB", MAX_FILE_BYTES >> 20);
            return Err(LoadError::new(file, cause, "Check that it is the right file."));
        }
        let text = unify_line_ends(&decode_strict(bytes, file)?);
        let text = if text.is_ascii() { text } else { clean_text(&text) };
        Ok(Self { file: file.to_owned(), text: text.into() })
    }

    /// Reads a file in UTF-8, or in UTF-16 with a byte order mark.
    pub fn read(path: &Path) -> Result<Self, LoadError> {
        let file = path.display().to_string();
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => {
                LoadError::new(&file, "there is no such file", "Check the path.")
            }
            _ => LoadError::new(
                &file,
                format!("it cannot be read: {error}"),
                "Check the path and the file's permissions.",
            ),
        };
        // Checked first, because opening a pipe would wait for a writer.
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            let what = if metadata.is_dir() { "a folder" } else { "a pipe or a device" };
            let cause = format!("it is {what}, not a file");
            return Err(LoadError::new(&file, cause, "Give the path of a text file."));
        }
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|opened| opened.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(unreadable)?;
        Self::new(&bytes, &file)
    }

    /// Returns the file name that error messages show.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The clean text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Parses the text as TOML, and deserialises it into `T`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, LoadError> {
        self.deserialize(self.toml()?)
    }

    /// Parses the text into an untyped TOML table.
    pub fn toml(&self) -> Result<Spanned<DeTable<'_>>, LoadError> {
        let mut top = DeTable::parse(&self.text).map_err(|error| self.explain(&error))?;
        top.get_ref().values().try_for_each(|value| self.check_depth(value, 1))?;
        top.get_mut().iter_mut().for_each(|(_, value)| strip_escaped_direction_controls(value));
        Ok(top)
    }

    /// Deserialises a table that came from [`toml`](Self::toml) into `T`.
    pub fn deserialize<T: DeserializeOwned>(
        &self,
        top: Spanned<DeTable<'_>>,
    ) -> Result<T, LoadError> {
        T::deserialize(Deserializer::from(top)).map_err(|error| self.explain(&error))
    }

    fn explain(&self, error: &toml::de::Error) -> LoadError {
        toml_errors::explain(&self.file, &self.text, error)
    }

    fn check_depth(&self, value: &Spanned<DeValue<'_>>, depth: usize) -> Result<(), LoadError> {
        let deeper = |value| self.check_depth(value, depth + 1);
        match value.get_ref() {
            _ if depth > MAX_DEPTH => {
                let cause = format!("tables and lists nest past the limit of {MAX_DEPTH}");
                Err(self.error(value.span(), cause, "Check the brackets and the dotted keys."))
            }
            DeValue::Array(items) => items.iter().try_for_each(deeper),
            DeValue::Table(table) => table.values().try_for_each(deeper),
            _ => Ok(()),
        }
    }

    /// Builds an error at the start of `span`, which is in bytes of the clean text.
    pub fn error(&self, span: Span, cause: impl AsRef<str>, advice: impl AsRef<str>) -> LoadError {
        LoadError::new(&self.file, cause, advice).at(&self.text, span.start)
    }

    /// Builds an error that has no position, such as one about something that the file lacks.
    pub fn file_error(&self, cause: &str, advice: &str) -> LoadError {
        LoadError::new(&self.file, cause, advice)
    }

    /// Returns an error at `span` if the running total `count` exceeds `limit`. `what` names the
    /// things that are counted.
    pub fn check_total(
        &self,
        span: Span,
        what: &str,
        count: u64,
        limit: u32,
    ) -> Result<(), LoadError> {
        if count <= u64::from(limit) {
            return Ok(());
        }
        let cause = format!("this makes at least {count} {what}, past the limit of {limit}");
        Err(self.error(span, cause, format!("Use fewer {what}.")))
    }

    /// The line that `span` starts on.
    pub fn line(&self, span: &Span) -> usize {
        line_of(&self.text, span.start)
    }

    /// Returns the text at `span`.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span).unwrap_or_default()
    }
}

/// Removes direction controls from string values. Decoding has removed the literal ones, but TOML
/// can also write one as an escape such as `\u202e`.
fn strip_escaped_direction_controls(value: &mut Spanned<DeValue<'_>>) {
    match value.get_mut() {
        DeValue::String(text) if text.contains(is_direction_control) => {
            *text = text.replace(is_direction_control, "").into();
        }
        DeValue::Array(items) => items.iter_mut().for_each(strip_escaped_direction_controls),
        DeValue::Table(table) => {
            table.iter_mut().for_each(|(_, value)| strip_escaped_direction_controls(value));
        }
        _ => {}
    }
}
