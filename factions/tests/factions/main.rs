//! The built-in factions, behaviours, planners and bot, each in a small match.

mod balance;
mod behaviours;
mod besiegers;
mod blight;
mod bot;
mod bot_orders;
mod bot_styles;
mod convoys;
mod decollision;
mod dominion;
mod freehold;
mod front;
mod galaxy;
mod hacking;
mod hunters;
mod installations;
mod mistakes;
mod notifications;
mod objectives;
mod options;
mod personality;
mod relics;
mod shapers;
mod skirmish;
mod targeting;
mod wardens;
