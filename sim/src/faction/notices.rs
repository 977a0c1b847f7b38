//! What factions tell players.

use std::marker::PhantomData;

use super::data::{data_of, settings_of};
use crate::limits::strip_direction_controls;
use crate::{Faction, FactionKey, PlanetKey, World};

/// A message for a player about the current situation. It is derived from a snapshot, and is not
/// part of the state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notification {
    /// The kind of notification, such as `"wave due"`.
    pub topic: String,
    /// What the notification is about. `topic` and `subject` together identify it, and stay the
    /// same for as long as it applies.
    pub subject: String,
    /// The message, in a sentence.
    pub text: String,
    /// Where to look.
    pub planet: Option<PlanetKey>,
    /// The tick on which the announced event will happen.
    pub due: Option<u64>,
}

impl Notification {
    /// Makes a notification with no planet and no due tick.
    pub fn new(
        topic: impl Into<String>,
        subject: impl Into<String>,
        text: impl Into<String>,
    ) -> Self {
        Self {
            topic: strip_direction_controls(&topic.into()),
            subject: subject.into(),
            text: strip_direction_controls(&text.into()),
            planet: None,
            due: None,
        }
    }

    /// Sets the planet that the notification is about.
    #[must_use]
    pub fn at(self, planet: PlanetKey) -> Self {
        Self { planet: Some(planet), ..self }
    }

    /// Sets the tick on which the announced event will happen.
    #[must_use]
    pub fn due(self, tick: u64) -> Self {
        Self { due: Some(tick), ..self }
    }
}

/// The context that is passed to [`Faction::notify`], to notify one player.
pub struct Notifier<'a, F: Faction> {
    pub(super) audience: Audience<'a>,
    pub(super) faction: FactionKey,
    pub(super) kind: PhantomData<F>,
}

/// The player being notified, the step, and the notifications collected so far.
pub(crate) struct Audience<'a> {
    pub(crate) world: &'a World,
    pub(crate) step: u64,
    pub(crate) tick: u64,
    pub(crate) reader: FactionKey,
    pub(crate) notifications: &'a mut Vec<Notification>,
}

impl<'a, F: Faction> Notifier<'a, F> {
    /// The world.
    pub fn world(&self) -> &'a World {
        self.audience.world
    }

    /// The step of the snapshot, for logs. Use the tick for timers.
    pub fn step(&self) -> u64 {
        self.audience.step
    }

    /// Game time.
    pub fn tick(&self) -> u64 {
        self.audience.tick
    }

    /// The faction that is sending notifications.
    pub fn faction(&self) -> FactionKey {
        self.faction
    }

    /// The faction whose player will read it.
    pub fn reader(&self) -> FactionKey {
        self.audience.reader
    }

    /// A copy of the sending faction's settings.
    pub fn settings(&self) -> F::Settings {
        settings_of::<F>(self.world(), self.faction)
    }

    /// A copy of its synced data.
    pub fn data(&self) -> F::Data {
        data_of::<F>(self.world(), self.faction)
    }

    /// Adds a notification for the reader.
    pub fn tell(&mut self, notification: Notification) {
        self.audience.notifications.push(notification);
    }
}
