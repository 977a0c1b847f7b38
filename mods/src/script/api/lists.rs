//! Script functions for lists, maps and texts. A group of ships can be read like a list.

use std::ops::{DerefMut, Range, RangeInclusive};

use rhai::{Array, Dynamic, Map};

use super::function::{Function, format_value, function};
use super::properties;
use crate::script::args::{Args, FromScript, Outcome, give};
use crate::script::call::Call;
use crate::script::hooks::ANYWHERE;
use crate::script::meter::{ErrorMessage, charge};
use crate::script::thing::{Thing, are_equal, describe_type};
use crate::script::weight::{charge_for, check_items, cost_of};

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("len(list)", ANYWHERE, "The number of items in a list, a group or a map, or of characters in a text.", |_, args| give(len(args)?)).in_place(),
    function("is_empty(list)", ANYWHERE, "Whether its length is 0.", |_, args| give(len(args)? == 0)).in_place(),
    function("contains(list, item)", ANYWHERE, "Whether a list has the item, a map the key, or a text the substring. `item in list` means the same, but copies the list.", contains).in_place(),
    function("first(list)", ANYWHERE, "Its first item, or `()`.", first).in_place(),
    function("take(list, count)", ANYWHERE, "Its first `count` items.", take),
    function("sort_by(list, property?)", ANYWHERE, "A list of its items in ascending order of a property or a key, as in `planets().sort_by(\"threat\")`. A list of numbers needs no property.", sort_by),
    function("min_by(list, property?)", ANYWHERE, "The first item with the lowest value of the property, or `()`.", |call, args| give(ranked(call, args)?.into_iter().min_by_key(|it| it.0).map(|it| it.1))),
    function("max_by(list, property?)", ANYWHERE, "The first item with the highest value of the property, or `()`.", |call, args| give(ranked(call, args)?.into_iter().rev().max_by_key(|it| it.0).map(|it| it.1))),
    function("sum(list, property?)", ANYWHERE, "The sum of the property over the items.", sum),
    function("push(list, item)", ANYWHERE, "Adds an item at the end.", push).changing_first(),
    function("pop(list)", ANYWHERE, "Removes and returns the last item, or returns `()`.", |_, args| give(list(args)?.pop())).changing_first(),
    function("remove(list, place)", ANYWHERE, "Removes and returns a list's item by its index from 0, or a map's value by its key. Returns `()` if there is none.", remove).changing_first(),
    function("get(map, key, value)", ANYWHERE, "The map's value for the key, or `value` if it has none, as in `data.debts[name] = data.debts.get(name, 0) + 1`.", get).in_place(),
    function("keys(map)", ANYWHERE, "A list of its keys, in alphabetical order.", |_, args| give(Vec::from_iter(args.get::<Map>(0)?.keys().map(|key| key.as_str())))),
    function("values(map)", ANYWHERE, "A list of its values, in the order of their keys.", |_, args| give(Vec::from_iter(args.get::<Map>(0)?.into_values()))),
    function("to_string(value)", ANYWHERE, "Any value as text, as `${value}` gives it. Planets, factions and fleets show their names.", |call, args| give(format_value(call, args.values[0])?)),
];

/// The items of a list or a group.
pub(super) fn items(args: &Args<'_, '_>, place: usize) -> Result<Array, ErrorMessage> {
    match args.values[place].read_lock::<Thing>().as_deref() {
        Some(Thing::Group(ships)) => {
            charge(ships.len())?;
            Ok(ships.iter().map(|&ship| Thing::Ship(ship).into()).collect())
        }
        _ => args.get(place),
    }
}

/// Implements `value[place]` for values that Rhai cannot index itself. Rhai also calls this for an
/// unknown property.
pub(in crate::script) fn index(call: &mut Call<'_>, value: &Dynamic, place: &Dynamic) -> Outcome {
    match (value.read_lock::<Thing>().as_deref(), place.as_int()) {
        (Some(Thing::Group(ships)), Ok(place)) => {
            let ship = usize::try_from(place).ok().and_then(|place| ships.get(place));
            give(*ship.ok_or_else(|| format!("the group has no place {place}"))?)
        }
        _ => match String::from_script(place).as_deref() {
            Some(name @ ("len" | "is_empty" | "first")) => Err(format!("write `.{name}()`")),
            Some(name) => properties::get(call, value, name),
            None => Err(format!("{} has no places", describe_type(value))),
        },
    }
}

fn list<'a>(
    args: &'a mut Args<'_, '_>,
) -> Result<impl DerefMut<Target = Array> + 'a, ErrorMessage> {
    let sort = describe_type(args.values[0]);
    args.values[0].as_array_mut().map_err(|_| format!("`list` must be a list, and is {sort}"))
}

fn len(args: &Args<'_, '_>) -> Result<usize, ErrorMessage> {
    let value = &*args.values[0];
    match value.read_lock::<Thing>().as_deref() {
        Some(Thing::Group(ships)) => Ok(ships.len()),
        _ if let Ok(list) = value.as_array_ref() => Ok(list.len()),
        _ if let Ok(map) = value.as_map_ref() => Ok(map.len()),
        _ if let Ok(text) = value.as_immutable_string_ref() => {
            charge(text.len() / 32).map(|()| text.chars().count())
        }
        _ => Err(format!("{} has no length", describe_type(value))),
    }
}

fn get(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let key: String = args.get(1)?;
    let wrong = |_| format!("`map` must be a map, and is {}", describe_type(args.values[0]));
    let found = args.values[0].as_map_ref().map_err(wrong)?.get(key.as_str()).cloned();
    found.map_or_else(|| args.get(2), Ok)
}

fn contains(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    match &*args.values[0] {
        whole if let Ok(map) = whole.as_map_ref() => {
            give(map.contains_key(&*args.get::<String>(1)?))
        }
        whole if let Ok(text) = whole.as_immutable_string_ref() => {
            charge(text.len() / 32)?;
            give(text.contains(&args.get::<String>(1)?))
        }
        whole if let Some(range) = whole.read_lock::<Range<i64>>() => {
            give(range.contains(&args.get::<i64>(1)?))
        }
        whole if let Some(range) = whole.read_lock::<RangeInclusive<i64>>() => {
            give(range.contains(&args.get::<i64>(1)?))
        }
        whole if let Ok(list) = whole.as_array_ref() => has_item(&list, args.values[1]),
        _ => has_item(&items(args, 0)?, args.values[1]),
    }
}

fn has_item(list: &Array, wanted: &Dynamic) -> Outcome {
    // Only an item of the same type is compared in full, and a text only if it is as long.
    let length = |it: &Dynamic| it.as_immutable_string_ref().ok().map(|text| text.len());
    let is_alike = |it: &&Dynamic| it.type_id() == wanted.type_id() && length(it) == length(wanted);
    let alike = list.iter().filter(is_alike).count() as u64;
    charge((list.len() as u64 + alike * cost_of(wanted)?) / 2)?;
    give(list.iter().any(|item| are_equal(item, wanted)))
}

fn first(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    match args.values[0].read_lock::<Thing>().as_deref() {
        Some(Thing::Group(ships)) => give(ships.first().copied()),
        _ if let Ok(list) = args.values[0].as_array_ref() => give(list.first().cloned()),
        _ => args.get::<Array>(0).and_then(give),
    }
}

fn take(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let count = args.get::<u32>(1)? as usize;
    match args.values[0].read_lock::<Thing>().as_deref() {
        Some(Thing::Group(ships)) => {
            let taken = &ships[..count.min(ships.len())];
            charge(taken.len() / 16).and(give(Thing::Group(taken.into())))
        }
        _ => give(Vec::from_iter(args.get::<Array>(0)?.into_iter().take(count))),
    }
}

/// Returns a (sort key, item) pair for each item.
fn ranked(call: &mut Call<'_>, args: &Args<'_, '_>) -> Result<Vec<(i64, Dynamic)>, ErrorMessage> {
    let property: Option<String> = args.get(1)?;
    let ranked = items(args, 0)?.into_iter().map(|item| {
        charge(2)?;
        let rank = match &property {
            None => i64::convert("each item", &item)?,
            Some(key) if let Ok(map) = item.as_map_ref() => {
                i64::convert(key, map.get(key.as_str()).unwrap_or(&Dynamic::UNIT))?
            }
            Some(name) => i64::convert(name, &properties::get(call, &item, name)?)?,
        };
        Ok((rank, item))
    });
    ranked.collect()
}

fn sort_by(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let mut items = ranked(call, args)?;
    charge(items.len())?;
    items.sort_by_key(|(rank, _)| *rank);
    give(Vec::from_iter(items.into_iter().map(|(_, item)| item)))
}

fn sum(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let total = ranked(call, args)?.iter().try_fold(0_i64, |sum, (rank, _)| sum.checked_add(*rank));
    give(total.ok_or("the total overflows")?)
}

fn push(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    // Nothing has charged for the item yet if it is a literal.
    charge_for(args.values[1])?;
    let item = args.values[1].take();
    let mut list = list(args)?;
    check_items(list.len() + 1)?;
    list.push(item);
    give(())
}

fn remove(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    if args.values[0].is_map() {
        let key: String = args.get(1)?;
        return give(args.values[0].as_map_mut().ok().and_then(|mut map| map.remove(key.as_str())));
    }
    let place = args.get::<u32>(1)? as usize;
    let mut list = list(args)?;
    charge(list.len().saturating_sub(place) / 64)?;
    give((place < list.len()).then(|| list.remove(place)))
}
