//! Giving ships boosts and modifiers, and taking them away when their time is up.
//!
//! A ship's variant holds what hot loops need: the sum of its boosts, and its modifiers' stacks.
//! Its [marks] hold each source's share of that sum, and the timers.

use phalanx_engine::Refusal;

use crate::world::{Stack, marks};
use crate::{Boost, FactionKey, PlanetKey, StackChange, World};

/// Gives a ship a boost, in place of any that it has from the same source.
pub(crate) fn boost(
    world: &mut World,
    planet: PlanetKey,
    row: usize,
    source: &str,
    boost: Boost,
    ticks: u16,
) {
    let timer = format!("{}:{source}", marks::BOOST_TIMER);
    world.planet_at(planet).ships.set_extra(&timer, row, ticks.max(1).into());
    set_share(world, planet, &[row as u32], &timer, boost);
}

/// Sets the share of the source that has this timer, and adds up the ships' boosts again.
fn set_share(world: &mut World, planet: PlanetKey, rows: &[u32], timer: &str, mut share: Boost) {
    let ships = &mut world.planet_at(planet).ships;
    for (stat, &mut percent) in share.stats_mut() {
        let mark = format!("{}{stat}:{timer}", marks::BOOST_SHARE);
        rows.iter().for_each(|&row| ships.set_extra(&mark, row as usize, percent.into()));
    }
    let shares = ships.extra_names().filter_map(|mark| {
        let (stat, _) = mark.strip_prefix(marks::BOOST_SHARE)?.split_once(':')?;
        Some((stat, ships.extra_column(mark)))
    });
    let shares = Vec::from_iter(shares);
    let sums = Vec::from_iter(rows.iter().map(|&row| {
        let mut sum = Boost::default();
        for (stat, total) in sum.stats_mut() {
            let own = shares.iter().filter(|it| it.0 == stat).map(|it| it.1[row as usize] as i16);
            *total = own.fold(0, i16::saturating_add);
        }
        sum
    }));
    let mut rows = rows;
    for alike in sums.chunk_by(|a, b| a == b) {
        let rows = rows.split_off(..alike.len()).expect("there is a sum for each row");
        world.change_variant(planet, rows, |variant| variant.boost = alike[0]);
    }
}

/// Changes the stacks of a modifier on the ships at these planets and rows.
pub(crate) fn modify(
    world: &mut World,
    mut ships: Vec<(PlanetKey, usize)>,
    name: &str,
    change: StackChange,
) -> Result<(), Refusal> {
    let (modifier, most) = world.rules.modifier(name).map(|(place, it)| (place, it.max_stacks))?;
    let timer = format!("{}{name}", marks::MODIFIER_TIMER);
    ships.sort_unstable();
    ships.dedup();
    for ships in ships.chunk_by(|a, b| a.0 == b.0) {
        let (planet, rows) = (ships[0].0, Vec::from_iter(ships.iter().map(|it| it.1 as u32)));
        set_stacks(world, planet, &rows, modifier, |had| match change {
            StackChange::Add { .. } => had.saturating_add(1).min(most),
            StackChange::Remove(count) => had.saturating_sub(count),
            StackChange::Set(count) => count.min(most),
        });
        for &(_, row) in ships {
            let ticks = match change {
                StackChange::Add { ticks } => ticks.map_or(0, |ticks| ticks.max(1)),
                _ if world.variant(world.planets[planet].ships.kind[row]).stacks_of(modifier)
                    > 0 =>
                {
                    continue;
                }
                _ => 0,
            };
            world.planet_at(planet).ships.set_extra(&timer, row, ticks.into());
        }
    }
    Ok(())
}

/// `count` gives a ship's new number of stacks from its old one.
fn set_stacks(
    world: &mut World,
    planet: PlanetKey,
    rows: &[u32],
    modifier: u16,
    count: impl Fn(u8) -> u8,
) {
    world.change_variant(planet, rows, |variant| {
        let stack = Stack { modifier, count: count(variant.stacks_of(modifier)) };
        variant.modifiers.retain(|it| it.modifier != modifier);
        variant.modifiers.extend(Some(stack).filter(|it| it.count > 0));
        variant.modifiers.sort_by_key(|it| it.modifier);
    });
}

pub(crate) fn set_faction_stacks(
    world: &mut World,
    faction: FactionKey,
    name: String,
    count: u8,
) -> Result<(), Refusal> {
    let count = count.min(world.rules.modifier(&name)?.1.max_stacks);
    if world.faction_view(faction)?.stacks_of(&name) != count {
        let modifiers = &mut world.faction_at(faction).modifiers;
        modifiers.insert(name, count);
        modifiers.retain(|_, count| *count > 0);
        world.upgrade_all(faction);
    }
    Ok(())
}

/// Counts down every boost and timed modifier, and ends those that have run out.
pub(crate) fn wear_off(world: &mut World) {
    let is_timer =
        |mark: &&str| marks::is_boost_timer(mark) || mark.starts_with(marks::MODIFIER_TIMER);
    let timers = world.planets.iter().flat_map(|(key, planet)| {
        planet.ships.extra_names().filter(is_timer).map(move |timer| (key, timer.to_owned()))
    });
    for (planet, timer) in Vec::from_iter(timers) {
        let ended = world.planet_at(planet).count_down(&timer);
        match timer.strip_prefix(marks::MODIFIER_TIMER).map(|name| world.rules.modifier(name)) {
            _ if ended.is_empty() => {}
            None => set_share(world, planet, &ended, &timer, Boost::default()),
            Some(Ok((modifier, _))) => set_stacks(world, planet, &ended, modifier, |_| 0),
            // A reload has removed the modifier.
            Some(Err(_)) => {}
        }
    }
}
