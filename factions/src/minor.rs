//! What the minor factions share: an intensity, a side, and a planet of their own.

use phalanx_engine::math::Vec2;
use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Block, Edit, Execution, Faction, FactionKey, FactionView, NewPlanet, PLAYER, PlanetKey, Stance,
    World, within,
};

use crate::dominion::Dominion;
use crate::landmarks;

/// At this intensity, a faction's forces are as its settings give them.
pub const USUAL_INTENSITY: u8 = 5;

/// Whose side a minor faction starts on.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    /// Its own. What that means depends on the kind of faction.
    #[default]
    Nobody,
    /// The players'.
    Players,
    /// The dominion's.
    Dominion,
}

/// How a minor faction treats the two main sides.
#[derive(Clone, Copy, Debug)]
pub struct Stances {
    /// Its stance toward every seat.
    pub players: Stance,
    /// Its stance toward every dominion.
    pub dominion: Stance,
}

impl Side {
    /// The stances of a faction on this side. `alone` is for one on nobody's.
    pub fn stances(self, alone: Stances) -> Stances {
        match self {
            Self::Nobody => alone,
            Self::Players => Stances { players: Stance::Allied, dominion: Stance::Hostile },
            Self::Dominion => Stances { players: Stance::Hostile, dominion: Stance::Allied },
        }
    }
}

impl Stances {
    /// The same stance toward both.
    pub const fn both(stance: Stance) -> Self {
        Self { players: stance, dominion: stance }
    }

    /// The edits that give `faction` these stances. They leave out its own team.
    pub fn edits(self, world: &World, faction: FactionKey) -> Vec<Edit> {
        let others = world.factions().filter(|it| world.check_stance(faction, it.key()).is_ok());
        let edits = others.filter_map(|other| {
            let stance = (other.kind() == PLAYER).then_some(self.players);
            let stance = stance.or(is_dominion(other).then_some(self.dominion))?;
            Some(Edit::SetStance(faction, other.key(), stance))
        });
        edits.collect()
    }

    /// Gives the faction of a command these stances.
    pub fn apply<F: Faction>(self, cx: &mut Execution<'_, F>) -> Result<(), Refusal> {
        self.edits(cx.world(), cx.faction()).into_iter().try_for_each(|edit| cx.edit(edit))
    }
}

/// Whether a faction is a dominion.
pub fn is_dominion(faction: FactionView<'_>) -> bool {
    faction.kind() == Dominion::KIND
}

/// Refuses an intensity that is out of range. At 0 the faction stays out of the match.
pub fn check_intensity(intensity: u8) -> Result<(), Refusal> {
    within("intensity", intensity, 0..=10)
}

/// `amount`, scaled by an intensity.
pub fn at_intensity(amount: u32, intensity: u8) -> u32 {
    let scaled = u64::from(amount) * u64::from(intensity) / u64::from(USUAL_INTENSITY);
    scaled.try_into().unwrap_or(u32::MAX)
}

/// Creates a planet with a `station` for the faction, at a dead end. It is linked to a planet at
/// this [depth](landmarks::pick_place). Returns `None` if every planet is somebody's home.
pub fn create_home<F: Faction>(
    cx: &mut Execution<'_, F>,
    name: &str,
    station: &str,
    depth: std::ops::RangeInclusive<u8>,
) -> Result<Option<PlanetKey>, Refusal> {
    let (world, faction) = (cx.world().clone(), cx.faction());
    let is_minor = |owner| world.faction(owner).is_some_and(|it| it.home().is_none());
    let place =
        landmarks::pick_place(&world, cx.rng(), depth, |it| !it.owner().is_some_and(is_minor));
    let Some(anchor) = place.and_then(|place| world.planet(place.planet)) else { return Ok(None) };
    let mut planet = NewPlanet::new(name).with_ships(faction, Block::new(station, 1, Vec2::ZERO));
    (planet.owner, planet.radius) = (Some(faction), anchor.radius());
    planet.links.push(anchor.key());
    cx.create_planet(&planet).map(Some)
}
