//! Text that describes the battles and conquests of a live match.

use phalanx_app::narration::with_clock;
use phalanx_engine::Snapshot;
use phalanx_sim::{FactionKey, PlanetView, SpaceWar, TICKS_PER_SECOND};

/// Describes what happens in a match, by comparing its snapshots.
#[derive(Default)]
pub(crate) struct Narrator {
    last: Option<Snapshot<SpaceWar>>,
}

impl Narrator {
    /// Returns a line for each thing that has happened since the previous call.
    pub(crate) fn news(&mut self, now: &Snapshot<SpaceWar>) -> Vec<String> {
        let Some(before) = self.last.replace(now.clone()) else { return Vec::new() };
        let world = now.world();
        let name = |key: FactionKey| world.faction(key).map_or("", |faction| faction.name());
        let news = world.planets().filter_map(|planet| {
            let (place, owner) = (planet.name(), planet.owner().map_or("nobody", name));
            let Some(was) = before.world().planet(planet.key()) else {
                let link = planet.gates().first().and_then(|gate| world.planet(gate.to));
                let link = link.map_or("nowhere", PlanetView::name);
                return Some(format!("{owner} shape {place}, off {link}"));
            };
            let sides = || {
                let sides =
                    planet.strengths().map(|it| format!("{} {}", it.ships, name(it.faction)));
                Vec::from_iter(sides).join(", ")
            };
            match (is_contested(was), is_contested(planet)) {
                (false, true) => Some(format!("battle at {place}: {}", sides())),
                (true, false) => Some(format!("{place} falls quiet, held by {}", sides())),
                _ => match (was.owner(), planet.owner()) {
                    (Some(loser), None) => Some(format!("{} lose {place}", name(loser))),
                    (before, now) => (before != now).then(|| format!("{owner} claim {place}")),
                },
            }
        });
        news.map(|line| with_clock::<SpaceWar>(now.tick(), line)).collect()
    }
}

/// Whether every side that has enemies at the planet faces armed ones. A passing scout does not
/// make a battle, and a neutral onlooker does not prevent one.
fn is_contested(planet: PlanetView<'_>) -> bool {
    let sides = planet.strengths().map(|entry| entry.faction);
    let has_enemy =
        |&side: &FactionKey| sides.clone().any(|it| planet.world().are_hostile(side, it));
    let mut fighters = sides.clone().filter(has_enemy).peekable();
    fighters.peek().is_some() && fighters.all(|side| planet.armed_threat_to(side) > 0)
}

/// The time from tick `now` until `due`, as minutes and seconds, if that is still to come.
pub fn countdown(due: Option<u64>, now: u64) -> Option<String> {
    let seconds = due?.checked_sub(now)?.div_ceil(TICKS_PER_SECOND.into());
    Some(phalanx_app::narration::clock(seconds))
}

/// The game time at a tick, as minutes and seconds.
pub fn clock(tick: u64) -> String {
    phalanx_app::narration::clock(phalanx_app::narration::seconds::<SpaceWar>(tick))
}
