//! Panels and dialogs.

use std::collections::BTreeMap;

use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, State};

use super::Meter;
use crate::limits::{MAX_PANEL_ROWS, check_count, check_name, check_text};

/// A column of texts, images, meters and buttons.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Panel {
    /// Its heading.
    pub title: String,
    /// Whether it is a question, which closes when one of its buttons is pressed.
    pub is_dialog: bool,
    /// What it holds, from the top down.
    pub rows: Vec<PanelRow>,
}

/// One row of a [`Panel`].
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub enum PanelRow {
    /// A paragraph.
    Text(String),
    /// An image, by its asset's name.
    Image(String),
    /// A bar.
    Meter(Meter),
    /// A button.
    Button(Button),
}

/// A button, which runs a command of the panel's owner.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Button {
    /// The text on it.
    pub label: String,
    /// Its tooltip, which may be empty.
    pub description: String,
    /// The name of the command that it runs.
    pub command: String,
    /// A value that is passed on to the command.
    pub value: Option<Dynamic>,
    /// What the player pays, by the name of each resource. It is refunded if the command fails.
    pub cost: BTreeMap<String, u32>,
    /// What the player must pick after pressing it.
    pub target: Option<TargetKind>,
    /// Whether it is greyed out.
    pub is_disabled: bool,
}

/// What a targeted [`Button`] asks the player to pick.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetKind {
    /// A planet.
    Planet,
    /// A point at a planet.
    Point,
    /// A ship that the player can see.
    Ship,
}

impl TargetKind {
    /// Each kind, with the name that mods use for it.
    pub const NAMES: [(&'static str, Self); 3] =
        [("planet", Self::Planet), ("point", Self::Point), ("ship", Self::Ship)];
}

impl Button {
    /// A button that is free, and needs no target.
    pub fn new(label: impl Into<String>, command: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            description: String::new(),
            command: command.into(),
            value: None,
            cost: BTreeMap::new(),
            target: None,
            is_disabled: false,
        }
    }
}

impl Panel {
    /// Its buttons, from the top down.
    pub fn buttons(&self) -> impl Iterator<Item = &Button> {
        self.rows.iter().filter_map(|row| match row {
            PanelRow::Button(button) => Some(button),
            _ => None,
        })
    }

    pub(crate) fn check(&self) -> Result<(), Refusal> {
        check_text(&self.title)?;
        check_count("rows in a panel", self.rows.len() as u64, MAX_PANEL_ROWS)?;
        self.rows.iter().try_for_each(PanelRow::check)
    }
}

impl PanelRow {
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        match self {
            Self::Text(text) | Self::Image(text) => check_text(text),
            Self::Meter(meter) => check_text(&meter.label),
            Self::Button(button) => {
                check_text(&button.label).and(check_text(&button.description))?;
                button.cost.keys().chain([&button.command]).try_for_each(|name| check_name(name))
            }
        }
    }
}
