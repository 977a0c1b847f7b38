//! Hunters: packs that roam the galaxy and strike where they are the stronger.

mod fireteams;

pub use fireteams::Fireteams;
use phalanx_engine::State;
use phalanx_engine::math::Fx;
use phalanx_sim::{Block, Command, Faction, Planning, Stage, TICKS_PER_SECOND};

use crate::squad;

const BROOD_SHIP: &str = "dart";
const BROOD_SIZE: u32 = 24;
const BROOD_SCATTER: Fx = Fx::int(900);
const BROOD_TICKS: u64 = 15 * TICKS_PER_SECOND as u64;
/// No brood comes to a faction with this many ships.
const MAX_SHIPS: u64 = 3_000;

/// The `hunters` kind of faction. Its stages breed ships and claim planets; its planner leads
/// them in fireteams, which only the host knows of.
#[derive(Clone, Copy, Debug)]
pub struct Hunters;

/// A hunter faction's synced data.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pack {
    /// How many broods it has asked for.
    pub broods: u32,
    /// The tick of the last.
    pub last_brood: u64,
}

impl Faction for Hunters {
    const KIND: &'static str = "hunters";
    type Settings = ();
    type Data = Pack;
    type Shared = ();
    type Command = ();
    type Memory = Fireteams;

    /// Claims the planets that it has cleared.
    fn stage1(&self, cx: &mut Stage<'_, Self>, _: &mut Pack) {
        let (world, faction) = (cx.world(), cx.faction());
        for planet in world.planets().filter(|planet| planet.strength_of(faction) > 0) {
            let foreign = planet.owner().is_none_or(|owner| world.are_hostile(faction, owner));
            if foreign && planet.threat_to(faction) == 0 {
                cx.set_owner(planet.key(), Some(faction));
            }
        }
    }

    /// Breeds at its stronghold.
    fn stage2(&self, cx: &mut Stage<'_, Self>, pack: &mut Pack) {
        let (world, faction) = (cx.world(), cx.faction());
        let due = cx.tick().saturating_sub(pack.last_brood) >= BROOD_TICKS;
        if due
            && squad::ship_count(world, faction) < MAX_SHIPS
            && let Some(lair) = squad::stronghold(world, faction)
        {
            let at = cx.rng().in_disc(BROOD_SCATTER);
            let block = Block::new(BROOD_SHIP, BROOD_SIZE, at);
            cx.request(Command::Spawn { faction, planet: lair.key(), blocks: vec![block] });
            *pack = Pack { broods: pack.broods.saturating_add(1), last_brood: cx.tick() };
        }
    }

    fn plan(&self, cx: &mut Planning<'_, Self>, fireteams: &mut Fireteams) {
        fireteams.lead(cx);
    }
}
