//! What factions tell players.

use std::marker::PhantomData;

use super::erased::{data_of, settings_of};
use crate::limits::strip_direction_controls;
use crate::{Faction, FactionKey, PlanetKey, World};

/// Something that a player should know now. It is worked out from a snapshot, and is not state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notification {
    /// What kind of news it is, such as `"wave due"`.
    pub topic: String,
    /// What it is about. With `topic`, it stays the same for as long as the news holds.
    pub subject: String,
    /// The news, in a sentence.
    pub text: String,
    /// Where to look.
    pub planet: Option<PlanetKey>,
    /// The tick on which it will come to pass.
    pub due: Option<u64>,
}

impl Notification {
    /// News with no place and no time.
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

    /// The same news, about a planet.
    #[must_use]
    pub fn at(self, planet: PlanetKey) -> Self {
        Self { planet: Some(planet), ..self }
    }

    /// The same news, of something to come on this tick.
    #[must_use]
    pub fn due(self, tick: u64) -> Self {
        Self { due: Some(tick), ..self }
    }
}

/// What a faction is given to [notify](Faction::notify) one player with.
pub struct Noticing<'a, F: Faction> {
    pub(super) audience: Audience<'a>,
    pub(super) faction: FactionKey,
    pub(super) kind: PhantomData<F>,
}

/// One player at one moment, and what they have been told so far.
pub(crate) struct Audience<'a> {
    pub(crate) world: &'a World,
    pub(crate) step: u64,
    pub(crate) tick: u64,
    pub(crate) reader: FactionKey,
    pub(crate) told: &'a mut Vec<Notification>,
}

impl<'a, F: Faction> Noticing<'a, F> {
    /// The world.
    pub fn world(&self) -> &'a World {
        self.audience.world
    }

    /// The step that it looks at, for logs. Timers go by the tick.
    pub fn step(&self) -> u64 {
        self.audience.step
    }

    /// Game time.
    pub fn tick(&self) -> u64 {
        self.audience.tick
    }

    /// The faction that has news.
    pub fn faction(&self) -> FactionKey {
        self.faction
    }

    /// The faction whose player will read it.
    pub fn reader(&self) -> FactionKey {
        self.audience.reader
    }

    /// A copy of the settings of the faction that has news.
    pub fn settings(&self) -> F::Settings {
        settings_of::<F>(self.world(), self.faction)
    }

    /// A copy of its synced data.
    pub fn data(&self) -> F::Data {
        data_of::<F>(self.world(), self.faction)
    }

    /// Tells the reader something.
    pub fn tell(&mut self, notification: Notification) {
        self.audience.told.push(notification);
    }
}
