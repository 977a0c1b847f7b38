//! The names that a file defines, and its references to them.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use phalanx_engine::Refusal;
use phalanx_sim::limits::{MAX_NAME_CHARS, check_name, check_text};
use phalanx_text::{Source, Span, advise, is_control, quote};

use crate::LoadError;
use crate::spanned::Spanned;

/// The names of one kind that a file has defined, each with its value.
pub(crate) struct Names<T> {
    kind: &'static str,
    defined: BTreeMap<String, (Span, T)>,
}

impl<T> Names<T> {
    /// Creates an empty set. `kind` is the word that error messages use for these names.
    pub(crate) fn new(kind: &'static str) -> Self {
        Self { kind, defined: BTreeMap::new() }
    }

    /// Adds a name, unless it is malformed or taken.
    pub(crate) fn define(
        &mut self,
        source: &Source,
        name: &Spanned<String>,
        value: T,
    ) -> Result<(), LoadError> {
        let text = source.name(name)?;
        if let Some((first, _)) = self.defined.get(&text) {
            let (kind, first, second) = (self.kind, source.line(first), source.line(&name.span()));
            let cause = format!(
                "the {kind} {} is defined twice, on lines {first} and {second}",
                quote(&text)
            );
            return Err(source.error(name.span(), cause, "Rename or remove one of the two."));
        }
        self.defined.insert(text, (name.span(), value));
        Ok(())
    }

    /// Returns the value for a name, or an error if the name is not defined.
    pub(crate) fn find(&self, source: &Source, name: &Spanned<String>) -> Result<&T, LoadError> {
        self.get(name.get_ref()).ok_or_else(|| source.unknown(self.kind, name, self.names()))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&T> {
        self.defined.get(name).map(|(_, value)| value)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.defined.keys().map(String::as_str)
    }
}

/// Reads names and descriptions from a [`Source`], with errors that point at them.
pub(crate) trait ReadNames: Borrow<Source> {
    /// Checks that the game accepts a name and that it is safe to print, and returns it.
    fn name(&self, name: &Spanned<String>) -> Result<String, LoadError> {
        let text = name.get_ref();
        let cause = match check_name(text) {
            Err(refusal) => refusal.to_string(),
            Ok(()) if text.chars().any(is_control) => {
                format!("the name {} holds a control character", quote(text))
            }
            Ok(()) => return Ok(text.clone()),
        };
        let advice = format!("Use a name of 1 to {MAX_NAME_CHARS} printable characters.");
        Err(self.borrow().error(name.span(), cause, advice))
    }

    /// Checks that the game accepts a description and that it is safe to print, and returns it. A
    /// missing description is empty.
    fn description(&self, text: &Option<Spanned<String>>) -> Result<String, LoadError> {
        let Some(text) = text else { return Ok(String::new()) };
        let cause = match check_text(text.get_ref()) {
            Err(refusal) => refusal.to_string(),
            Ok(()) if text.get_ref().chars().any(is_control) => {
                "the description holds a control character".to_owned()
            }
            Ok(()) => return Ok(text.get_ref().clone()),
        };
        Err(self.borrow().error(
            text.span(),
            cause,
            "Write one short line of printable characters.",
        ))
    }

    /// Returns the value of the entry in `choices` that is called `name`.
    fn choose<'a, T>(
        &self,
        kind: &str,
        name: &Spanned<String>,
        choices: impl IntoIterator<Item = (&'a str, T)> + Clone,
    ) -> Result<T, LoadError> {
        let chosen = choices.clone().into_iter().find(|(known, _)| known == name.get_ref());
        let known = choices.into_iter().map(|(known, _)| known);
        chosen.map(|(_, value)| value).ok_or_else(|| self.unknown(kind, name, known))
    }

    /// Builds the error for a definition that the game rejects as a whole.
    fn refused(&self, name: &Spanned<String>, refusal: &Refusal) -> LoadError {
        let cause = format!("{} cannot work: {refusal}", quote(name.get_ref()));
        self.borrow().error(name.span(), cause, "Change its definition.")
    }

    /// The error for a name that is not among the `known` ones of its kind.
    fn unknown<'a>(
        &self,
        kind: &str,
        name: &Spanned<String>,
        known: impl IntoIterator<Item = &'a str>,
    ) -> LoadError {
        let cause = format!("unknown {kind} {}", quote(name.get_ref()));
        self.borrow().error(name.span(), cause, advise(name.get_ref(), known))
    }

    /// The one of `values` that `name` names, or the default if there is no name.
    fn choice<T: Copy + Default>(
        &self,
        kind: &str,
        name: &Option<Spanned<String>>,
        values: &[(&str, T)],
    ) -> Result<T, LoadError> {
        let Some(name) = name else { return Ok(T::default()) };
        let found = values.iter().find(|it| it.0 == name.get_ref()).map(|it| it.1);
        found.ok_or_else(|| self.unknown(kind, name, values.iter().map(|it| it.0)))
    }
}

impl ReadNames for Source {}
