//! Script functions that query the world. They return results in bulk, and charge for the amount
//! that they scan.

use std::sync::Arc;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_factions::squad;
use phalanx_sim::{FactionKey, PlanetKey, Routes, ShipView};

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
    function("ships(filter?)", IN_PLAY, "A group of ships, by default all those of `me`. The filter is a map of any of: `planet` (one or a list), `faction`, `enemies` (true for those of all enemies), `type`, `idle`, `mobile`, `near` (a point) with `within` (a distance), and `limit`.", ships),
    function("factions()", IN_PLAY, "A list of all factions.", |call, _| give(Vec::from_iter(call.world()?.factions().map(|it| it.key())))),
    function("fleets(faction)", IN_PLAY, "A list of the faction's fleets.", fleets),
    function("ships_near(point, radius, count)", SHIP, "The group of the ships at this planet that are within `radius`, nearest first: at most `count`, up to 64.", |call, args| near(call, args, None)),
    function("enemies_near(point, radius, count)", SHIP, "Like `ships_near`, but only the enemies of `me`.", |call, args| near(call, args, Some(call.me()))),
    function("struck()", SHIP, "In `on_trigger`, the enemy that an ability with a `lock` has locked on to; or `()`.", |call, _| give(call.context.locked_target())),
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

fn ships(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let keys =
        ["planet", "faction", "enemies", "type", "idle", "mobile", "near", "within", "limit"];
    let (filter, me, world) = (args.options(0, &keys)?, call.me(), call.world()?);
    let (enemies, faction) = (filter.get("enemies")? == Some(true), filter.get("faction")?);
    let faction = faction.or((!enemies).then_some(me));
    let is_wanted = |it| matches_filter(faction, || it) && (!enemies || world.are_hostile(me, it));
    let name: Option<String> = filter.get("type")?;
    let wanted_type = name.as_deref().map(|name| ship_type(call, name)).transpose()?;
    let (idle, mobile) = (filter.get("idle")?, filter.get("mobile")?);
    let (centre, within) = (filter.get::<Vec2>("near")?, filter.get::<Fx>("within")?);
    if centre.is_some() != within.is_some() {
        return Err("`near` and `within` go together".into());
    }
    let planets = match filter.get::<Vec<PlanetKey>>("planet")? {
        Some(keys) => keys.into_iter().map(|key| call.planet(key)).collect::<Result<_, _>>()?,
        None => {
            let mut present = Vec::new();
            for planet in world.planets() {
                charge(1 + planet.ships().len() / 1024)?;
                present.extend(faction.is_none_or(|it| planet.has_ships_of(it)).then_some(planet));
            }
            present
        }
    };
    let (limit, mut found) = (filter.get::<u32>("limit")?.unwrap_or(u32::MAX) as usize, Vec::new());
    for planet in planets {
        charge(2 + planet.ships().len() / 4)?;
        // Ships are spawned in blocks, so most have the same faction as the previous ship, and the
        // last answer can be reused.
        let mut last = (FactionKey::NONE, false);
        let ships = planet.ships().filter(|&ship: &ShipView<'_>| {
            if last.0 != ship.faction() {
                last = (ship.faction(), is_wanted(ship.faction()));
            }
            last.1
                && ship.hull() > Fx::ZERO
                && wanted_type.is_none_or(|it| std::ptr::eq(it.1, ship.ship_type()))
                && matches_filter(idle, || squad::is_idle(ship))
                && matches_filter(mobile, || squad::can_move(ship))
                && centre
                    .zip(within)
                    .is_none_or(|(at, within)| ship.position().is_within(within, at))
        });
        found.extend(ships.take(limit - found.len()).map(Ship::from));
    }
    charge(found.len() / 8)?;
    give(Arc::<[Ship]>::from(found))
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
