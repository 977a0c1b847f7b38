//! The built-in factions, planners and bot, each in a small match.

mod bot;
mod decollision;
mod galaxy;
mod hunters;
mod shapers;
mod skirmish;
mod targeting;
