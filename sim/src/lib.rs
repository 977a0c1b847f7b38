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

mod accounting;
mod action;
mod behaviour;
mod code;
mod command;
mod create;
mod effect;
mod faction;
mod galaxy;
mod game;
mod jobs;
mod logic;
mod new_world;
mod orders;
mod rules;
mod setup;
mod stats;
mod strategic;
mod view;
mod world;

pub use action::{Action, FleetChange};
pub use behaviour::{Behaviour, Hook};
pub use code::{Interpreter, SpaceWar};
pub use command::{Command, Launch, NewFaction, Reload};
pub use create::NewPlanet;
pub use effect::Effect;
pub use faction::{Execution, Faction, Notification, Notifier, Planning, Stage};
pub use game::Scratch;
pub use orders::Selection;
pub use orders::steering::Volley;
pub use rules::{
    Ability, BehaviourSpec, Blueprint, Boost, Economy, Flagship, Mods, Pack, Quota, Rules, Script,
    ShipType, Silhouette, Splash, TICKS_PER_SECOND, Tractor, Upgrade, Victory, Weapon, Yield,
    within,
};
pub use rules::{Asset, AssetKind, Assets, ShipLook};
pub use setup::{Galaxy, Home, Layout, PlanetSetup, Setup, Start};
pub use world::keys::{FactionKey, FleetKey, PlanetKey, ShipKey, ShipSet, WormholeKey, kinds};
pub use world::{
    Block, CORRUPTIONS, FactionView, FleetView, Gate, Hit, Intel, Order, PLAYER, Place, PlanetView,
    Routes, Sample, ShipField, ShipRenderData, ShipStats, ShipView, Shortage, ShotView, Standing,
    Strength, TractorHold, Treasury, World,
};
