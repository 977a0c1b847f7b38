//! The space war: its world, its commands and systems, and the API that factions are written
//! against.
//!
//! [`SpaceWar`] is the game that the engine runs. Read a match through [`World`], change it through
//! [`Command`]s, and add a computer-controlled side by implementing [`Faction`]. A [`Behaviour`]
//! gives a type of ship something to do besides moving and firing.
//!
//! This crate contains no specific faction, cannot tell which peer is the host, and uses no clocks,
//! files or floats.

#![deny(clippy::float_arithmetic)]

pub mod limits;

mod action;
mod behaviour;
mod code;
mod command;
mod effect;
mod faction;
mod galaxy;
mod game;
mod jobs;
mod logic;
mod orders;
mod rules;
mod setup;
mod stats;
mod strategic;
mod view;
mod world;

pub use action::{Action, FleetChange};
pub use behaviour::{Behaviour, Hit, Hook};
pub use code::{Interpreter, SpaceWar};
pub use command::{Block, Command, Launch, NewFaction, NewPlanet, Reload};
pub use effect::Effect;
pub use faction::{Execution, Faction, Notification, Notifier, PLAYER, Planning, ShipField, Stage};
pub use galaxy::{Galaxy, Layout};
pub use game::{Scratch, TICKS_PER_SECOND};
pub use orders::steering::Volley;
pub use orders::{Order, Selection};
pub use rules::{
    Ability, BehaviourSpec, Blueprint, Boost, Economy, Flagship, Mods, Pack, Quota, Rules, Script,
    ShipType, Silhouette, Splash, Tractor, Upgrade, Victory, Weapon, Yield, within,
};
pub use setup::{Home, PlanetSetup, Setup, Start};
pub use world::keys::{FactionKey, FleetKey, PlanetKey, ShipKey, ShipSet, WormholeKey, kinds};
pub use world::{
    CORRUPTIONS, FactionView, FleetView, Gate, Intel, Place, PlanetView, Routes, Sample,
    ShipRenderData, ShipStats, ShipView, Shortage, ShotView, Standing, Strength, TractorHold,
    Treasury, World,
};
