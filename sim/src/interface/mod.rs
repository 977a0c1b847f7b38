//! What factions show to players: panels, objectives, meters, markers and sounds.
//!
//! Widgets are plain data in the state. A save therefore keeps an open dialog, a streaming player
//! sees it without running any script, and every peer can check that a button was on offer.

pub(crate) mod choice;
mod panel;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use choice::{Choice, Target};
pub use panel::{Button, Panel, PanelRow, TargetKind};
use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};

use crate::limits::{
    MAX_COORDINATE, MAX_WIDGET_BYTES, MAX_WIDGETS, check_count, check_name, check_point,
    check_text, strip_direction_controls,
};
use crate::{Command, FactionKey, Place, PlanetKey, Standing, TICKS_PER_SECOND, World, within};

/// One thing that a faction shows to one player, or to all.
///
/// Its texts are templates, so that they can be translated: see [`fill`](Self::fill).
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Widget {
    /// The faction that shows it.
    pub owner: FactionKey,
    /// Its name. It replaces the owner's widget with the same name and audience.
    pub id: String,
    /// The faction whose player sees it. With `None`, everybody does.
    pub audience: Option<FactionKey>,
    /// What it shows.
    pub content: Content,
    /// The text for each `{name}` in its templates.
    pub values: BTreeMap<String, String>,
    /// The tick on which it appeared. A sound plays again whenever this changes.
    pub shown_at: u64,
    /// The tick on which it disappears. A dialog's [default](Choice::default_for) is then chosen.
    pub expires_at: Option<u64>,
}

/// What a [`Widget`] shows.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// A panel or a dialog.
    Panel(Panel),
    /// A line in the list of objectives.
    Objective(Objective),
    /// A score meter.
    Meter(Meter),
    /// A point or an area that is drawn at a planet.
    Marker(Marker),
    /// A sound to play once, by its asset's name.
    Sound(String),
    /// Music to play for as long as the widget lasts, by its asset's name.
    Music(String),
}

/// Something that a player has been asked to do.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Objective {
    /// What to do.
    pub text: String,
    /// Whether it is still to be done.
    pub status: ObjectiveStatus,
    /// How much of `goal` has been done.
    pub progress: i64,
    /// The amount to do, or zero if the objective has no count.
    pub goal: i64,
    /// The planet that a click on it shows.
    pub planet: Option<PlanetKey>,
    /// The tick that it counts down to.
    pub due: Option<u64>,
}

/// Whether an [`Objective`] is still to be done.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ObjectiveStatus {
    /// It is still to be done.
    #[default]
    Active,
    /// It has been done.
    Done,
    /// It can no longer be done.
    Failed,
}

/// A labelled bar.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Meter {
    /// What it measures.
    pub label: String,
    /// The present value. It may lie outside the bar.
    pub value: i64,
    /// The value at which the bar is full.
    pub max: i64,
    /// Its colour.
    pub colour: Option<Colour>,
}

/// A point or a circle that is drawn at a planet. The galaxy map shows which planets have one.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Marker {
    /// Its centre.
    pub place: Place,
    /// The circle's radius, or zero for a point.
    pub radius: Fx,
    /// The text beside it, which may be empty.
    pub label: String,
    /// Its colour.
    pub colour: Option<Colour>,
    /// The name of an image to draw at its centre.
    pub image: Option<String>,
}

/// The colour of a meter or a marker.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// The colour in which the viewer sees this faction.
    Of(FactionKey),
    /// A fixed colour, as `0xRRGGBB`.
    Rgb(u32),
}

impl Marker {
    /// A point with no label.
    pub fn new(place: Place) -> Self {
        Self { place, radius: Fx::ZERO, label: String::new(), colour: None, image: None }
    }
}

impl Widget {
    /// A widget that stays until it is hidden. The owner and the time are filled in when it is
    /// [shown](crate::Edit::Show).
    pub fn new(id: impl Into<String>, audience: Option<FactionKey>, content: Content) -> Self {
        let (owner, values) = Default::default();
        Self { owner, id: id.into(), audience, content, values, shown_at: 0, expires_at: None }
    }

    /// Replaces each `{name}` in one of this widget's texts with its value. Translate the text
    /// first. A value is never searched for further names.
    pub fn fill(&self, template: &str) -> String {
        let mut parts = template.split('{');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let name = part.split_once('}');
            match name.and_then(|(name, rest)| Some((self.values.get(name)?, rest))) {
                Some((value, rest)) => text.extend([value, rest]),
                None => text.extend(["{", part]),
            }
        }
        strip_direction_controls(&text)
    }

    /// Refuses a widget that is too large, or that refers to something that `world` lacks.
    pub fn check(&self, world: &World) -> Result<(), Refusal> {
        check_name(&self.id)?;
        check_count("bytes in a widget", self.to_bytes().len() as u64, MAX_WIDGET_BYTES)?;
        self.audience.map(|it| world.slot_of(it)).transpose()?;
        self.values.values().try_for_each(|value| check_text(value))?;
        match &self.content {
            Content::Panel(panel) => panel.check(),
            Content::Objective(Objective { text, planet, .. }) => {
                planet.map(|it| world.planet_state(it)).transpose().and(check_text(text))
            }
            Content::Meter(meter) => check_text(&meter.label),
            Content::Marker(Marker { place, radius, label, .. }) => {
                world.planet_state(place.planet).and(check_point(place.at))?;
                within("radius", *radius, Fx::ZERO..=MAX_COORDINATE).and(check_text(label))
            }
            Content::Sound(asset) | Content::Music(asset) => check_text(asset),
        }
    }

    fn is(&self, owner: FactionKey, id: &str, audience: Option<FactionKey>) -> bool {
        (self.owner, &*self.id, self.audience) == (owner, id, audience)
    }
}

impl World {
    /// The widgets that the player of `faction` sees, oldest first. With `None`, those that
    /// everybody sees.
    pub fn widgets_for(&self, faction: Option<FactionKey>) -> impl Iterator<Item = &Widget> {
        let all = self.widgets.iter().map(|widget| &**widget);
        all.filter(move |widget| widget.audience.is_none() || widget.audience == faction)
    }

    /// Refuses a widget that `owner` could not show now.
    pub fn check_show(&self, owner: FactionKey, widget: &Widget) -> Result<(), Refusal> {
        widget.check(self)?;
        let own = self.widgets.iter().filter(|it| it.owner == owner);
        let others = own.filter(|it| !it.is(owner, &widget.id, widget.audience));
        check_count("widgets of one faction", others.count() as u64 + 1, MAX_WIDGETS)
    }

    pub(crate) fn show(&mut self, mut widget: Widget) -> Result<(), Refusal> {
        self.check_show(widget.owner, &widget)?;
        match self.widgets.iter_mut().find(|it| it.is(widget.owner, &widget.id, widget.audience)) {
            Some(old) => {
                if !matches!(widget.content, Content::Sound(_)) {
                    widget.shown_at = old.shown_at;
                }
                *old = Arc::new(widget);
            }
            None => self.widgets.push(Arc::new(widget)),
        }
        Ok(())
    }

    /// With no audience, this hides the widget from everybody who has it.
    pub(crate) fn hide(&mut self, owner: FactionKey, id: &str, audience: Option<FactionKey>) {
        self.widgets.retain(|it| !it.is(owner, id, audience.or(it.audience)));
    }

    /// Removes the widgets whose time is up, and returns the commands for dialogs' default choices.
    /// Such a dialog stays until its choice has run or, if that fails, until the next call. This is
    /// called once a game-second.
    pub(crate) fn expire_widgets(&mut self, tick: u64) -> Vec<Command> {
        let (first_seat, mut commands) = (
            self.seats().find(|it| it.standing() != Standing::Defeated).map(|it| it.key()),
            Vec::new(),
        );
        self.widgets.retain(|widget| {
            let Some(late) = widget.expires_at.and_then(|it| tick.checked_sub(it)) else {
                return true;
            };
            let chosen = widget.audience.or(first_seat).zip(Choice::default_for(widget));
            let chosen = chosen.filter(|_| late < u64::from(TICKS_PER_SECOND));
            let Some((faction, choice)) = chosen else { return false };
            commands.push(Command::Choose { faction, choice });
            true
        });
        commands
    }

    pub(crate) fn validate_widgets(&self) -> Result<(), Refusal> {
        let mut counts = BTreeMap::new();
        self.widgets.iter().try_for_each(|widget| {
            let count = counts.entry(self.slot_of(widget.owner)?).or_insert(0);
            *count += 1;
            check_count("widgets of one faction", *count, MAX_WIDGETS).and(widget.check(self))
        })
    }
}
