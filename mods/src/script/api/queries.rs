//! Script functions that query the world. They return results in bulk, and charge for the amount
//! that they scan.

use std::sync::Arc;

use phalanx_factions::squad;
use phalanx_sim::{FactionKey, PlanetKey, Routes, Standing};

use super::function::{Function, function, message_of, ship_type};
use super::properties::charge_for_strengths;
use crate::script::args::{Args, Outcome, give};
use crate::script::call::Call;
use crate::script::hooks::{IN_PLAY, SHIP};
use crate::script::meter::charge;
use crate::script::thing::Ship;

/// The most ships that a search about a point finds.
const MAX_NEAR: u32 = 64;

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("planets(filter?)", IN_PLAY, "A list of planets, oldest first. The filter is a map of any of: `owner` (a faction, or `()` for none), `friendly` (`me` or an ally owns it), `hostile` (an enemy owns it), `enemies` (any are there), `occupied` (`me` has ships there), and `near` (a planet) with `within` (hops, by default 1).", planets),
    function("factions()", IN_PLAY, "A list of all factions, except those of game scripts.", |call, _| give(Vec::from_iter(call.world()?.factions().filter(|it| !it.is_hidden()).map(|it| it.key())))),
    function("players()", IN_PLAY, "A list of the seats that are in play: those that are not defeated, and not waiting for somebody to take them.", players),
    function("fleets(faction)", IN_PLAY, "A list of the faction's fleets.", fleets),
    function("ships_near(point, radius, count)", SHIP, "The group of the ships at this planet that are within `radius`, nearest first: at most `count`, up to 64. Cloaked ships that are hidden from `me` are left out.", |call, args| near(call, args, None)),
    function("enemies_near(point, radius, count)", SHIP, "Like `ships_near`, but only the enemies of `me`.", |call, args| near(call, args, Some(call.me()))),
    function("struck()", SHIP, "In `on_trigger`, the enemy that an ability with a `lock` has locked on to; or `()`.", |call, _| give(call.context.locked_target())),
    function("attacker()", IN_PLAY, "In `on_hit`, `on_death` and `on_ship_destroyed`, the ship that did it; or `()`. That ship may be gone by now, so ask `.exists` first.", |call, _| give(call.context.blow().and_then(|(hit, seen_at)| Some(Ship { key: hit.attacker?, seen_at })))),
    function("attacker_faction()", IN_PLAY, "In those hooks, the faction that did it.", |call, _| give(call.context.blow().map(|(hit, _)| hit.by))),
    function("has_tag(ship, tag)", IN_PLAY, "Whether a ship's type has the tag. The first argument can also be a type's name.", has_tag),
    function("strength_of(planet, faction)", IN_PLAY, "The faction's strength at the planet, as of the start of the last tick.", |call, args| give(charge_for_strengths(call.planet(args.get(0)?)?)?.strength_of(args.get(1)?))),
    function("threat_to(planet, faction)", IN_PLAY, "The strength at the planet that is hostile to the faction.", |call, args| give(charge_for_strengths(call.planet(args.get(0)?)?)?.threat_to(args.get(1)?))),
    function("are_hostile(a, b)", IN_PLAY, "Whether two factions fire on each other.", |call, args| give(call.world()?.are_hostile(args.get(0)?, args.get(1)?))),
    function("sees(faction, planet)", IN_PLAY, "Whether the faction's team sees the planet. Scripts ignore the fog of war, so `notify` should check this.", |call, args| give(call.planet(args.get(1)?)?.is_visible_to(args.get(0)?))),
    function("has_upgrade(faction, upgrade)", IN_PLAY, "Whether the faction has researched the upgrade.", has_upgrade),
    function("is_ready(ship, ability)", IN_PLAY, "Whether the ship has the ability, and can use it now.", is_ready),
    function("hops(from, to)", IN_PLAY, "How many wormholes lie between two planets, or `()` if there is no route. Consecutive calls with the same `from` cost as much as one.", |call, args| call.with_routes(args.get(0)?, |_, routes| give(routes.hops(args.get(1)?)))),
    function("nearest(from, planets)", IN_PLAY, "The planet in `planets` with the fewest hops from `from`, or `()`. The first wins a tie.", nearest),
    function("route(from, to)", IN_PLAY, "A list of the planets on the shortest route, including `to` but not `from`. It is empty if there is no route.", |call, args| call.with_routes(args.get(1)?, |_, routes| planets_on_route(routes, args.get(0)?))),
    function("safe_route(from, to)", IN_PLAY, "Like `route`, but it passes the least hostile strength that the team of `me` knows of.", safe_route),
    function("gate(from, to)", IN_PLAY, "The position at `from` of the first wormhole on the shortest route to `to`, or `()`.", |call, args| call.with_routes(args.get(1)?, |_, routes| give(routes.next_gate(args.get(0)?).map(|gate| gate.at)))),
];

/// Returns true if the filter omits this key, or if its value equals the actual one.
fn matches_filter<T: PartialEq>(wanted: Option<T>, actual: impl FnOnce() -> T) -> bool {
    wanted.is_none_or(|wanted| wanted == actual())
}

fn planets(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let keys = ["owner", "friendly", "hostile", "enemies", "occupied", "near", "within"];
    let (filter, me) = (args.options(0, &keys)?, call.me());
    let (owner, within) = (filter.get("owner")?, filter.get::<u32>("within")?.unwrap_or(1));
    let (friendly, hostile) = (filter.get("friendly")?, filter.get("hostile")?);
    let (enemies, occupied) = (filter.get("enemies")?, filter.get("occupied")?);
    let list = |call: &Call<'_>, routes: Option<&Routes>| {
        let (world, mut found) = (call.world()?, Vec::new());
        charge(world.planets().len())?;
        for planet in world.planets() {
            if matches_filter(owner, || planet.owner())
                && matches_filter(friendly, || squad::is_friendly(world, planet, me))
                && matches_filter(hostile, || {
                    planet.owner().is_some_and(|it| world.are_hostile(me, it))
                })
                && routes.is_none_or(|it| it.hops(planet.key()).is_some_and(|hops| hops <= within))
                && (enemies.or(occupied).is_none() || charge_for_strengths(planet).map(|_| true)?)
                && matches_filter(enemies, || planet.threat_to(me) > 0)
                && matches_filter(occupied, || planet.strength_of(me) > 0)
            {
                found.push(planet.key());
            }
        }
        give(found)
    };
    match filter.get("near")? {
        Some(centre) => call.with_routes(centre, |call, routes| list(call, Some(routes))),
        None => list(call, None),
    }
}

fn players(call: &mut Call<'_>, _: &mut Args<'_, '_>) -> Outcome {
    let seats = call.world()?.seats();
    let playing = seats.filter(|it| it.standing() != Standing::Defeated && !it.is_in_reserve());
    give(Vec::from_iter(playing.map(|it| it.key())))
}

fn has_tag(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let ship_type = match args.get::<String>(0) {
        Ok(name) => Some(ship_type(call, &name)?.1),
        Err(_) => call.find(args.get(0)?)?.map(|ship| ship.ship_type()),
    };
    let tag: String = args.get(1)?;
    give(ship_type.is_some_and(|it| it.tags.contains(&tag)))
}

fn fleets(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (faction, fleets) = (args.get::<FactionKey>(0)?, call.world()?.fleets());
    charge(fleets.len() / 8)?;
    give(Vec::from_iter(fleets.filter(|it| it.faction() == faction).map(|it| it.key())))
}

fn near(call: &mut Call<'_>, args: &Args<'_, '_>, enemies_of: Option<FactionKey>) -> Outcome {
    let count = args.get::<u32>(2)?.min(MAX_NEAR) as usize;
    charge(40 + 2 * count)?;
    give(Arc::<[Ship]>::from(call.context.near(args.get(0)?, args.get(1)?, count, enemies_of)))
}

fn has_upgrade(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (name, rules) = (args.get::<String>(1)?, call.context.rules());
    charge(rules.upgrades.len() / 16)?;
    rules.upgrade(&name).map_err(message_of)?;
    give(call.faction(args.get(0)?)?.has_upgrade(&name))
}

fn is_ready(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let ability: String = args.get(1)?;
    let ready = call.find(args.get(0)?)?.and_then(|ship| ship.ready_at(&ability));
    give(ready.is_some_and(|tick| tick <= call.context.time().1))
}

fn nearest(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let planets: Vec<PlanetKey> = args.get(1)?;
    charge(planets.len())?;
    call.with_routes(args.get(0)?, |_, routes| {
        let reachable = planets.into_iter().filter_map(|it| Some((routes.hops(it)?, it)));
        give(reachable.min_by_key(|it| it.0).map(|it| it.1))
    })
}

fn planets_on_route(routes: &Routes, from: PlanetKey) -> Outcome {
    let gates = std::iter::successors(routes.next_gate(from), |gate| routes.next_gate(gate.to));
    give(Vec::from_iter(gates.map(|gate| gate.to)))
}

fn safe_route(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    charge(call.route_cost()?)?;
    planets_on_route(&call.world()?.safest_routes_to(args.get(1)?, call.me()), args.get(0)?)
}
