//! The built-in factions, behaviours, planners and bot, each in a small match.

mod balance;
mod behaviours;
mod bot;
mod decollision;
mod dominion;
mod galaxy;
mod hunters;
mod mistakes;
mod notifications;
mod shapers;
mod skirmish;
mod targeting;
mod wardens;
