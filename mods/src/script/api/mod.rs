//! The functions that a script can call. The same tables are used to run the functions, to check
//! scripts at load time, and to generate the API reference.

mod actions;
mod basics;
mod creation;
mod effects;
mod function;
mod interface;
mod lists;
mod operators;
mod orders;
mod planning;
pub(super) mod properties;
mod queries;
mod rules;
mod ship_search;
mod testing;

pub(super) use function::Function;
pub(super) use lists::index;
pub(super) use operators::OPERATORS;
pub(super) use testing::TEST_FUNCTIONS;

/// All functions, grouped under the headings of the API reference.
pub(super) const SECTIONS: &[(&str, &[Function])] = &[
    ("Numbers, points, time and chance", basics::FUNCTIONS),
    ("Lists, maps and texts", lists::FUNCTIONS),
    ("Queries", queries::FUNCTIONS),
    ("Finding and counting ships", ship_search::FUNCTIONS),
    ("Orders", orders::FUNCTIONS),
    ("Effects", effects::FUNCTIONS),
    ("Diplomacy, resources, victory and events", rules::FUNCTIONS),
    ("Showing things to players", interface::FUNCTIONS),
    ("Creating things", creation::FUNCTIONS),
    ("What a player can do", actions::FUNCTIONS),
    ("Commands, fireteams and notifications", planning::FUNCTIONS),
];

pub(super) fn functions() -> impl Iterator<Item = &'static Function> {
    SECTIONS.iter().flat_map(|(_, functions)| *functions)
}
