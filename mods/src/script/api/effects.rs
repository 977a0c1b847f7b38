//! Changes to ships, planets and treasuries.

use std::sync::Arc;

use phalanx_engine::math::Fx;
use phalanx_sim::{Boost, Edit, Effect, Place, ShipField, StackChange, TICKS_PER_SECOND};

use super::function::{Function, function, message_of, modifier};
use super::orders::place;
use crate::script::args::{Args, Outcome, give, unknown};
use crate::script::call::{Call, ScriptEffect};
use crate::script::hooks::{COMMAND, IN_PLAY, STAGE, SYNCED};
use crate::script::meter::{ErrorMessage, charge};
use crate::script::thing::Ship;

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("hurt(ships, amount)", SYNCED, "Damages a ship, a group or a list of ships, through armour and shield.", |call, args| affect(call, args, Effect::Damage(args.get(1)?))),
    function("heal(ships, amount)", SYNCED, "Restores their hull, up to its maximum.", |call, args| affect(call, args, Effect::Heal(args.get(1)?))),
    function("destroy(ships)", SYNCED, "Destroys them.", |call, args| affect(call, args, Effect::Destroy)),
    function("teleport(ships, planet, point)", SYNCED, "Moves them there at once, and cancels their orders.", |call, args| affect(call, args, Effect::Teleport(Place { planet: args.get(1)?, at: place(args, 2)? }))),
    function("convert(ships, faction)", SYNCED, "Transfers them to the faction.", |call, args| affect(call, args, Effect::Convert(args.get(1)?))),
    function("boost(ships, percentages, seconds)", SYNCED, "Changes their stats for `seconds`. `percentages` is a map of any of `hull`, `armour`, `speed`, `range` and `damage`. It replaces this mod's last boost, and adds to those of other mods.", boost),
    function("add_modifier(ships, modifier, seconds?)", SYNCED, "Adds one stack of a `[[modifier]]`, up to its `max_stacks`. With `seconds`, the ships lose all their stacks of it after that time.", add_modifier),
    function("remove_modifier(ships, modifier, count?)", SYNCED, "Removes `count` stacks of a modifier, by default all.", |call, args| modify(call, args, StackChange::Remove(count(args)?))),
    function("set_stacks(ships, modifier, count)", SYNCED, "Sets the number of stacks, up to the modifier's `max_stacks`.", |call, args| modify(call, args, StackChange::Set(count(args)?))),
    function("stacks(ship, modifier)", IN_PLAY, "How many stacks of the modifier the ship has.", stacks),
    function("set_faction_stacks(faction, modifier, count)", SYNCED, "Gives all the faction's ships, present and future, the `boost` of this many stacks of a modifier. 0 ends it.", set_faction_stacks),
    function("faction_stacks(faction, modifier)", IN_PLAY, "How many such stacks the faction has.", |call, args| give(u32::from(call.faction(args.get(0)?)?.stacks_of(&modifier(call, args.get(1)?)?)))),
    function("grant_upgrade(faction, upgrade)", SYNCED, "Gives the faction an upgrade for nothing, even without the one that it needs.", grant_upgrade),
    function("field(ship, field)", IN_PLAY, "A synced number that this mod keeps on a ship. It is 0 until set.", field),
    function("set_field(ships, field, number)", SYNCED, "Sets that number. The field's name must be among `ship_fields` in mod.toml.", set_field),
    function("add_field(ships, field, amount)", SYNCED, "Adds to that number. All the additions of one tick count, which is not so for `set_field` with `field`.", add_field),
    function("grant_metal(faction, amount)", SYNCED, "Creates metal, and gives it to the faction.", |call, args| call.perform(ScriptEffect::Metal(args.get(0)?, args.get(1)?))),
    function("set_owner(planet, faction)", STAGE | COMMAND, "Gives a planet to a faction, or with `()` to none. A command station there takes it back.", |call, args| call.perform(ScriptEffect::Owner(args.get(0)?, args.get(1)?))),
];

/// Returns the living ships in the first argument, each with the number of ships at its planet.
fn living(call: &Call<'_>, args: &Args<'_, '_>) -> Result<Vec<(Ship, usize)>, ErrorMessage> {
    let ships = call.find_all(&args.get::<Arc<[Ship]>>(0)?)?.into_iter();
    let ships = ships.filter(|ship| ship.hull() > Fx::ZERO);
    Ok(ships.map(|ship| (ship.into(), ship.planet().ships().len())).collect())
}

fn affect(call: &mut Call<'_>, args: &Args<'_, '_>, effect: Effect) -> Outcome {
    for (ship, ships_at_planet) in living(call, args)? {
        charge(match effect {
            // Moving a ship to another planet shifts all later rows in both planets' tables.
            Effect::Teleport(to) if to.planet != ship.seen_at => {
                100 + (ships_at_planet + call.planet(to.planet)?.ships().len()) / 16
            }
            Effect::Teleport(_) | Effect::Convert(_) | Effect::Boost { .. } => 40,
            _ => 8,
        })?;
        _ = call.perform(ScriptEffect::Affect(ship, effect))?;
    }
    give(())
}

fn boost(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let keys = ["hull", "armour", "speed", "range", "damage"];
    let (given, mut boost) = (args.options(1, &keys)?, Boost::default());
    let stats =
        [&mut boost.hull, &mut boost.armour, &mut boost.speed, &mut boost.range, &mut boost.damage];
    for (key, stat) in keys.into_iter().zip(stats) {
        *stat = given.get(key)?.unwrap_or(0);
    }
    boost.check().map_err(message_of)?;
    let ticks = args.get::<u16>(2)?.saturating_mul(TICKS_PER_SECOND as u16);
    affect(call, args, Effect::Boost { boost, ticks })
}

/// Returns the name of the column that stores the ship field which the second argument names.
fn column(call: &Call<'_>, args: &Args<'_, '_>) -> Result<String, ErrorMessage> {
    let (name, declared) = (args.get::<String>(1)?, &call.script.ship_fields);
    match declared.contains(&name) {
        true => Ok(format!("{}.{name}", call.script.pack)),
        false => Err(unknown("field", &name, declared.iter().map(String::as_str))),
    }
}

fn field(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let column = column(call, args)?;
    give(call.find(args.get(0)?)?.map_or(0, |ship| ship.field(ShipField::new(&column))))
}

fn set_field(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (column, value) = (column(call, args)?, args.get(2)?);
    for (ship, _) in living(call, args)? {
        charge(10)?;
        _ = call.perform(ScriptEffect::Field(ship, column.clone(), value))?;
    }
    give(())
}

fn add_field(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (field, amount) = (column(call, args)?, args.get(2)?);
    for (Ship { key: ship, seen_at: planet }, _) in living(call, args)? {
        charge(10)?;
        _ = call.edit(Edit::AddField { planet, ship, field: field.clone(), amount })?;
    }
    give(())
}

fn add_modifier(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let ticks = match args.get::<Option<u32>>(2)? {
        Some(seconds @ 1..=3_600) => Some((seconds * TICKS_PER_SECOND) as u16),
        Some(seconds) => return Err(format!("`seconds` must be from 1 to 3600, and is {seconds}")),
        None => None,
    };
    modify(call, args, StackChange::Add { ticks })
}

/// Reads a number of stacks. A missing one stands for all.
fn count(args: &Args<'_, '_>) -> Result<u8, ErrorMessage> {
    Ok(args.get::<Option<u32>>(2)?.and_then(|count| count.try_into().ok()).unwrap_or(u8::MAX))
}

fn modify(call: &mut Call<'_>, args: &Args<'_, '_>, change: StackChange) -> Outcome {
    let modifier = modifier(call, args.get(1)?)?;
    for ships in living(call, args)?.chunk_by(|a, b| a.0.seen_at == b.0.seen_at) {
        charge(20 + ships.len())?;
        let (planet, ships) = (ships[0].0.seen_at, ships.iter().map(|it| it.0.key).collect());
        _ = call.edit(Edit::Modify { planet, ships, modifier: modifier.clone(), change })?;
    }
    give(())
}

/// Charges for working out all ships' stats again.
fn charge_for_all_ships(call: &Call<'_>) -> Result<(), ErrorMessage> {
    let world = call.world()?;
    charge(100 + world.planets().len() as u64 + world.ship_count() / 64)
}

fn set_faction_stacks(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (faction, modifier) = (args.get(0)?, modifier(call, args.get(1)?)?);
    charge_for_all_ships(call)?;
    call.edit(Edit::SetFactionStacks { faction, modifier, count: count(args)? })
}

fn grant_upgrade(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let name: String = args.get(1)?;
    call.context.rules().upgrade(&name).map_err(message_of)?;
    charge_for_all_ships(call)?;
    call.edit(Edit::GrantUpgrade(args.get(0)?, name))
}

fn stacks(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let name = modifier(call, args.get(1)?)?;
    let mut all = call.find(args.get(0)?)?.into_iter().flat_map(|ship| ship.modifiers());
    give(all.find(|it| it.0.name == name).map_or(0, |it| u32::from(it.1)))
}
