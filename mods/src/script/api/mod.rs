//! The functions that a script can call. The same tables are used to run the functions, to check
//! scripts at load time, and to generate the API reference.

mod actions;
mod basics;
mod creation;
mod effects;
mod lists;
mod operators;
mod orders;
mod planning;
pub(super) mod properties;
mod queries;

pub(super) use lists::index;
pub(super) use operators::OPERATORS;
use phalanx_sim::ShipType;

use super::args::{Args, Outcome, unknown};
use super::call::Call;
use super::hooks::Phases;
use super::meter::{ErrorMessage, charge};

type Run = fn(&mut Call<'_>, &mut Args<'_, '_>) -> Outcome;

pub(super) struct Function {
    /// Such as `spawn(planet, type, count, options?)`.
    pub(super) signature: &'static str,
    pub(super) within: Phases,
    pub(super) doc: &'static str,
    /// Whether it changes its first argument in place.
    pub(super) changes_first: bool,
    pub(super) run: Run,
}

/// All functions, grouped under the headings of the API reference.
pub(super) const SECTIONS: &[(&str, &[Function])] = &[
    ("Numbers, points, time and chance", basics::FUNCTIONS),
    ("Lists, maps and texts", lists::FUNCTIONS),
    ("Queries", queries::FUNCTIONS),
    ("Orders", orders::FUNCTIONS),
    ("Effects", effects::FUNCTIONS),
    ("Creating things", creation::FUNCTIONS),
    ("What a player can do", actions::FUNCTIONS),
    ("Commands, fireteams and notifications", planning::FUNCTIONS),
];

pub(super) fn functions() -> impl Iterator<Item = &'static Function> {
    SECTIONS.iter().flat_map(|(_, functions)| *functions)
}

const fn function(
    signature: &'static str,
    within: Phases,
    doc: &'static str,
    run: Run,
) -> Function {
    Function { signature, within, doc, changes_first: false, run }
}

impl Function {
    const fn changing_first(self) -> Self {
        Self { changes_first: true, ..self }
    }

    pub(super) fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    pub(super) fn parameters(&self) -> Vec<&'static str> {
        let words = self.signature.split(['(', ')', ',', ' ', '?']).skip(1);
        words.filter(|word| !word.is_empty()).collect()
    }

    pub(super) fn least_arguments(&self) -> usize {
        self.parameters().len() - self.signature.matches('?').count()
    }
}

/// Finds a ship type by name, and returns it with its index in the rules.
fn ship_type<'a>(call: &'a Call<'_>, name: &str) -> Result<(usize, &'a ShipType), ErrorMessage> {
    let types = &call.context.rules().ship_types;
    charge(types.len() / 16)?;
    let found = types.iter().enumerate().find(|(_, it)| it.name == name);
    found.ok_or_else(|| unknown("ship", name, types.iter().map(|it| it.name.as_str())))
}

fn message_of(refusal: impl ToString) -> ErrorMessage {
    refusal.to_string()
}
