//! Finds the ships that were destroyed between two snapshots, and what destroyed them.

use phalanx_sim::{FactionKey, Gate, Order, PlanetView, ShipKey, ShipType, ShipView};

use super::Observation;
use crate::units::{float, length};

/// The most tests of a shot's splash against a ship that are made for one snapshot.
const MAX_SPLASH_TESTS: usize = 100_000;

/// A destroyed ship, as it was in the earlier snapshot.
pub(super) struct Death<'a> {
    pub(super) ship: ShipView<'a>,
    /// The faction and the type whose weapon destroyed it, if one did.
    pub(super) killer: Option<(FactionKey, &'a ShipType)>,
}

/// A ship that has vanished, and the fire that was aimed at it.
struct Missing<'a> {
    death: Death<'a>,
    /// The damage of the heaviest shot that could have reached it.
    heaviest: f32,
    /// The damage of all such shots.
    incoming: f32,
}

/// The keys of a planet's ships, in order.
pub(super) struct Roster(Vec<ShipKey>);

impl Roster {
    pub(super) fn of(planet: PlanetView<'_>) -> Self {
        let mut keys = Vec::with_capacity(planet.ships().len());
        planet.ships_to_render().for_each(|it| keys.push(it.key));
        Self(keys)
    }

    /// The keys that `later` lacks. It runs for every ship on every step, and an index is several
    /// times as quick as an iterator in a crate that is optimised for size.
    pub(super) fn without(&self, later: &Self) -> Vec<ShipKey> {
        let (earlier, later, mut gone) = (&self.0[..], &later.0[..], Vec::new());
        let (mut old, mut new) = (0, 0);
        while old < earlier.len() && new < later.len() {
            let (was, is) = (earlier[old].number(), later[new].number());
            if was == is {
                (old, new) = (old + 1, new + 1);
            } else if was < is {
                gone.push(earlier[old]);
                old += 1;
            } else {
                new += 1;
            }
        }
        gone.extend_from_slice(&earlier[old..]);
        gone
    }
}

/// The deaths among the ships that are `gone` from the planet, which must be in key order.
pub(super) fn among<'a>(seen: Observation<'a>, gone: &[ShipKey]) -> Vec<Death<'a>> {
    let mut missing = known(seen, gone);
    if missing.is_empty() {
        return Vec::new();
    }
    let keys = Vec::from_iter(missing.iter().map(|it| it.death.ship.key()));
    blame_shots(seen, &keys, &mut missing);
    blame_splash(seen.before, &mut missing);
    blame_guns(seen, &keys, &mut missing);
    missing.into_iter().filter(|it| is_destroyed(seen, it)).map(|it| it.death).collect()
}

/// Whether a ship is on its way into a transport.
pub(in crate::play) fn is_boarding(ship: ShipView<'_>) -> bool {
    let Some(&Order::Board(transport)) = ship.orders().first() else { return false };
    ship.planet().ship(transport).is_some_and(|it| {
        let gap = float(it.position()).distance(float(ship.position()));
        gap < length(it.ship_type().radius) + 300.0
    })
}

/// Leaves out the ships that the viewer cannot have seen go.
fn known<'a>(seen: Observation<'a>, gone: &[ShipKey]) -> Vec<Missing<'a>> {
    let gone = gone.iter().filter_map(|&key| seen.before.ship(key));
    let is_known = |ship: &ShipView<'_>| match seen.viewer {
        Some(own) if seen.is_in_sight => !ship.is_hidden_from(own),
        Some(own) => seen.before.world().are_allied(own, ship.faction()),
        None => true,
    };
    let missing =
        |ship| Missing { death: Death { ship, killer: None }, heaviest: 0.0, incoming: 0.0 };
    gone.filter(is_known).map(missing).collect()
}

/// Blames each loss on the heaviest of the shots that were about to hit the ship.
fn blame_shots<'a>(seen: Observation<'a>, keys: &[ShipKey], missing: &mut [Missing<'a>]) {
    for shot in seen.before.shots() {
        let Ok(place) = keys.binary_search(&shot.target()) else { continue };
        let (lost, kind) = (&mut missing[place], shot.fired_by());
        let speed = kind.weapon.as_ref().map_or(0.0, |it| length(it.shot_speed));
        let reach = speed * (seen.ticks + 1) as f32 / super::SECOND as f32;
        let gap = float(shot.position()).distance(float(lost.death.ship.position()));
        if gap > reach + length(lost.death.ship.ship_type().radius) {
            continue;
        }
        let damage = length(shot.damage());
        lost.incoming += damage;
        if damage > lost.heaviest {
            (lost.heaviest, lost.death.killer) = (damage, Some((shot.faction(), kind)));
        }
    }
}

/// Blames the losses that no shot was aimed at on a shot with splash that was near.
fn blame_splash<'a>(planet: PlanetView<'a>, missing: &mut [Missing<'a>]) {
    let mut unexplained = missing.iter_mut().filter(|it| it.death.killer.is_none()).peekable();
    if unexplained.peek().is_none() {
        return;
    }
    let shells = Vec::from_iter(planet.shots().filter_map(|shot| {
        let weapon = shot.fired_by().weapon.as_ref()?;
        let reach =
            length(weapon.splash?.radius) + length(weapon.shot_speed) / super::SECOND as f32;
        Some((float(shot.position()), reach * reach, shot))
    }));
    for Missing { death, .. } in unexplained.take(MAX_SPLASH_TESTS / (shells.len() + 1)) {
        let at = float(death.ship.position());
        let near = shells.iter().filter(|it| it.0.distance_sq(at) < it.1).map(|it| it.2);
        let mut hostile =
            near.filter(|it| planet.world().are_hostile(it.faction(), death.ship.faction()));
        death.killer = hostile.next().map(|it| (it.faction(), it.fired_by()));
    }
}

/// When snapshots have been skipped, a shot can be fired and land unseen. Blames such a loss on a
/// gun that was aimed at the ship.
fn blame_guns<'a>(seen: Observation<'a>, keys: &[ShipKey], missing: &mut [Missing<'a>]) {
    if seen.ticks <= 1 || missing.iter().all(|it| it.death.killer.is_some()) {
        return;
    }
    seen.before.ships_to_render().map(|it| it.ship).for_each(|gun| {
        if let Some(place) = gun.target().and_then(|it| keys.binary_search(&it).ok())
            && seen.viewer.is_none_or(|own| !gun.is_hidden_from(own))
        {
            missing[place].death.killer.get_or_insert((gun.faction(), gun.ship_type()));
        }
    });
}

/// Whether a ship that has vanished was destroyed. It may instead have left the planet or boarded a
/// transport, and when streaming it may have cloaked or not been sent.
fn is_destroyed(seen: Observation<'_>, lost: &Missing<'_>) -> bool {
    let Death { ship, killer } = lost.death;
    if seen.is_streamed {
        let (left, whole) = (length(ship.hull()), length(ship.stats().hull));
        let is_doomed = 2.0 * lost.incoming >= left + length(ship.shield());
        return is_doomed || killer.is_some() && left < whole / 2.0;
    }
    let is_near =
        |gate: &Gate| float(gate.at).distance(float(ship.position())) < 8.0 * length(Gate::RADIUS);
    // Searching every planet is slow, so it is done only for a ship that may well have left.
    let may_have_left = killer.is_none() || seen.before.gates().iter().any(is_near);
    !(may_have_left && seen.after.world().ship(ship.key()).is_some() || is_boarding(ship))
}
