//! The space war, through its public API.

mod arena;
mod combat;
mod corruptions;
mod creation;
mod crowds;
mod extremes;
mod faction_api;
mod forcefields;
mod galaxies;
mod orders;
mod random_input;
mod refusals;
