//! An entry in the API's tables, and what the functions of several tables share.

use phalanx_sim::ShipType;
use rhai::Dynamic;

use crate::script::args::{Args, Outcome, unknown};
use crate::script::call::Call;
use crate::script::hooks::Phases;
use crate::script::limits::MAX_TEXT_BYTES;
use crate::script::meter::{ErrorMessage, charge};
use crate::script::thing::show;

type Run = fn(&mut Call<'_>, &mut Args<'_, '_>) -> Outcome;

pub(in crate::script) struct Function {
    /// Such as `spawn(planet, type, count, options?)`.
    pub(in crate::script) signature: &'static str,
    pub(in crate::script) within: Phases,
    pub(in crate::script) doc: &'static str,
    /// Whether it changes its first argument in place.
    pub(in crate::script) changes_first: bool,
    /// Whether Rhai passes it its first argument without a copy. It charges for its own work on it.
    pub(in crate::script) works_in_place: bool,
    pub(in crate::script) run: Run,
}

pub(super) const fn function(
    signature: &'static str,
    within: Phases,
    doc: &'static str,
    run: Run,
) -> Function {
    Function { signature, within, doc, changes_first: false, works_in_place: false, run }
}

impl Function {
    pub(super) const fn changing_first(self) -> Self {
        Self { changes_first: true, ..self.in_place() }
    }

    pub(super) const fn in_place(self) -> Self {
        Self { works_in_place: true, ..self }
    }

    pub(in crate::script) fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    pub(in crate::script) fn parameters(&self) -> Vec<&'static str> {
        let words = self.signature.split(['(', ')', ',', ' ', '?']).skip(1);
        words.filter(|word| !word.is_empty()).collect()
    }

    pub(in crate::script) fn least_arguments(&self) -> usize {
        self.parameters().len() - self.signature.matches('?').count()
    }
}

/// Finds a ship type by name, and returns it with its index in the rules.
pub(super) fn ship_type<'a>(
    call: &'a Call<'_>,
    name: &str,
) -> Result<(usize, &'a ShipType), ErrorMessage> {
    let types = &call.context.rules().ship_types;
    charge(types.len() / 16)?;
    let found = types.iter().enumerate().find(|(_, it)| it.name == name);
    found.ok_or_else(|| unknown("ship", name, types.iter().map(|it| it.name.as_str())))
}

/// Returns `name` if the rules have a modifier of that name.
pub(super) fn modifier(call: &Call<'_>, name: String) -> Result<String, ErrorMessage> {
    let modifiers = &call.context.rules().modifiers;
    charge(modifiers.len() / 16)?;
    one_of("modifier", name, modifiers.iter().map(|it| it.name.as_str()))
}

/// Returns `name` if it is among the `known` names of its kind.
pub(super) fn one_of<'a>(
    what: &str,
    name: String,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<String, ErrorMessage> {
    if known.clone().any(|it| it == name) { Ok(name) } else { Err(unknown(what, &name, known)) }
}

/// Returns the value that `name` stands for.
pub(super) fn named<T: Copy>(
    what: &str,
    name: &str,
    values: &[(&str, T)],
) -> Result<T, ErrorMessage> {
    let found = values.iter().find(|it| it.0 == name).map(|it| it.1);
    found.ok_or_else(|| unknown(what, name, values.iter().map(|it| it.0)))
}

pub(super) fn message_of(refusal: impl ToString) -> ErrorMessage {
    refusal.to_string()
}

/// Formats a value as text, and charges for its length.
pub(super) fn format_value(call: &Call<'_>, value: &Dynamic) -> Result<String, ErrorMessage> {
    let mut text = String::new();
    show(value, call.context.world(), &mut text);
    charge(2 + text.len() / 4)?;
    let past = || format!("the text is past the limit of {MAX_TEXT_BYTES} bytes");
    Some(text).filter(|text| text.len() <= MAX_TEXT_BYTES).ok_or_else(past)
}
