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
mod edit;
mod effect;
mod events;
mod faction;
mod galaxy;
mod game;
mod interface;
mod jobs;
mod logic;
mod modifiers;
mod new_world;
mod orders;
mod rules;
mod setup;
mod stats;
mod strategic;
mod view;
mod world;

pub use action::{Action, FleetChange, Site};
pub use behaviour::{Behaviour, Hook, ShipEvent};
pub use code::{Interpreter, SpaceWar};
pub use command::{Command, Launch, NewFaction, Reload};
pub use create::NewPlanet;
pub use edit::{Edit, StackChange};
pub use effect::Effect;
pub use events::GameEvent;
pub use faction::{Execution, Faction, Notification, Notifier, Planning, Stage};
pub use game::Scratch;
pub use interface::{
    Button, Choice, Colour, Content, Marker, Meter, Objective, ObjectiveStatus, Panel, PanelRow,
    Target, TargetKind, Widget,
};
pub use orders::steering::Volley;
pub use orders::{QueueEdit, Selection};
pub use rules::{
    Ability, Badge, BadgeShape, BehaviourSpec, Blueprint, Boost, Cloak, Economy, FireStance,
    Flagship, Modifier, Mods, MoveStance, Pack, PanelLayout, Quota, Renames, Resource, RowLayout,
    Rules, Script, ShipType, Silhouette, Splash, TICKS_PER_SECOND, Tractor, Upgrade, Victory,
    Weapon, Yield, within,
};
pub use rules::{Asset, AssetKind, Assets, ShipLook};
pub use setup::{Galaxy, Home, Layout, PlanetSetup, Setup, Start};
pub use world::keys::{FactionKey, FleetKey, PlanetKey, ShipKey, ShipSet, WormholeKey, kinds};
pub use world::{
    Block, CORRUPTIONS, FactionView, FleetView, Gate, Hit, Intel, Order, PLAYER, Place, PlanetView,
    Routes, Sample, ShipField, ShipRenderData, ShipRun, ShipStats, ShipView, Shortage, ShotView,
    Stance, Standing, Strength, TractorHold, Treasury, World,
};
