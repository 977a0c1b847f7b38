//! The space war: its world, its commands and systems, and the API that factions are written
//! against.
//!
//! [`SpaceWar`] is the game that the engine runs. Read a match through [`World`], change it
//! through [`Command`]s, and add a side with a mind of its own by implementing [`Faction`].
//!
//! This crate knows no one faction, cannot tell who is host, and uses no clock, file or float.

#![deny(clippy::float_arithmetic)]

pub mod limits;

mod command;
mod faction;
mod game;
mod jobs;
mod logic;
mod rules;
mod setup;
mod stats;
mod world;

pub use command::{Block, Command, NewFaction, NewPlanet, Order, Volley};
pub use faction::{Execution, Faction, PLAYER, Planning, ShipField, Stage};
pub use game::{Scratch, SpaceWar, TICKS_PER_SECOND};
pub use rules::{Rules, ShipType, Weapon};
pub use setup::{PlanetSetup, Setup};
pub use world::keys::{FactionKey, PlanetKey, ShipKey, ShipSet, WormholeKey, kinds};
pub use world::{
    CORRUPTIONS, FactionView, Gate, PlanetView, Routes, ShipView, ShotView, Strength, World,
};
