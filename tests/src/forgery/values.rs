//! Random changes to any value, by way of its schema, so that a new field is tried unasked.

use phalanx_engine::math::Fx;
use phalanx_engine::state::{Schema, TableValue, Value};
use phalanx_engine::{HostRng, Key, State};

/// Changes one part of a value. It may then break a rule of its type, such as a map's order.
pub(super) fn alter(value: &mut Value, schema: &Schema, rng: &mut HostRng) {
    let goes_in = rng.chance(5, 6);
    match (value, schema) {
        (Value::Bool(flag), _) => *flag = !*flag,
        (Value::Int(it), Schema::Signed(width)) => {
            let unused = 128 - 8 * width;
            *it = number(*it, *width, rng) << unused >> unused;
        }
        (Value::Int(it), Schema::Unsigned(width)) => *it = number(*it, *width, rng),
        (Value::Int(it), _) => *it = number(*it, 4, rng),
        (Value::Fixed(it), _) => *it = Fx::from_bits(number(it.bits().into(), 4, rng) as i32),
        (Value::Text(text), _) => *text = rng.pick(&NAMES).copied().unwrap_or_default().into(),
        (Value::KeySet(keys), _) => {
            let first = rng.below(100);
            let run = first..first + rng.below(60);
            *keys = run.flat_map(|key| Key::from_bytes(&key.to_le_bytes())).collect();
        }
        (Value::Dynamic(dynamic), _) => {
            let Ok(schema) = dynamic.0.value_schema() else { return };
            alter(&mut dynamic.1, &schema, rng);
            dynamic.0 = dynamic.0.with_value(&dynamic.1).unwrap_or_else(|_| dynamic.0.clone());
        }
        (Value::Option(Some(it)), Schema::Option(item)) if goes_in => alter(it, item, rng),
        (Value::Option(it), Schema::Option(item)) => {
            *it = it.is_none().then(|| Box::new(invent(item, rng)));
        }
        (Value::List(items), Schema::List(item)) => {
            let at = place(items, rng);
            match items.get_mut(at) {
                Some(it) if goes_in => alter(it, item, rng),
                Some(_) if rng.chance(1, 2) => drop(items.remove(at)),
                Some(_) if rng.chance(1, 2) => items.insert(at, items[at].clone()),
                _ => items.push(invent(item, rng)),
            }
        }
        (Value::Map(entries), Schema::Map(key, item)) => {
            let at = place(entries, rng);
            match entries.get_mut(at) {
                Some(entry) if goes_in => alter(&mut entry.1, item, rng),
                Some(entry) if rng.chance(1, 4) => alter(&mut entry.0, key, rng),
                Some(_) if rng.chance(1, 2) => drop(entries.remove(at)),
                _ => entries.push((invent(key, rng), invent(item, rng))),
            }
        }
        (Value::Record(values), Schema::Record(fields)) if !fields.is_empty() => {
            // A field with many parts takes more of the changes, but small ones are not starved.
            let weights = fields.iter().map(|field| leaves(&field.1).isqrt());
            let lots: Vec<_> = weights.enumerate().flat_map(|(at, lots)| vec![at; lots]).collect();
            let at = lots[place(&lots, rng)];
            alter(&mut values[at].1, &fields[at].1, rng);
        }
        (Value::Variant(name, payload), Schema::Enum(variants)) => {
            let present = variants.iter().find(|it| it.0 == *name).and_then(|it| it.1.as_ref());
            if let (Some(payload), Some(schema), true) = (&mut *payload, present, goes_in) {
                return alter(payload, schema, rng);
            }
            let (other, schema) = &variants[place(variants, rng)];
            (*name, *payload) = (other.clone(), schema.as_ref().map(|it| invent(it, rng).into()));
        }
        (Value::Table(table), Schema::Table(columns)) => alter_table(table, columns, rng),
        _ => {}
    }
}

/// Names that the samples use, and one that is never allowed.
const NAMES: [&str; 12] = [
    "",
    "gnat",
    "leader",
    "keep",
    "mill",
    "sharp guns",
    "jump",
    "barrage",
    "player",
    "dominion",
    "hunters",
    "compact",
];

fn alter_table(table: &mut TableValue, columns: &[(String, Schema)], rng: &mut HostRng) {
    let row = rng.below(table.rows.max(1) as u32) as usize;
    let mut all: Vec<_> = table.columns.iter_mut().chain(&mut table.extra).collect();
    if table.rows == 0 {
        for (at, (_, cells)) in all.into_iter().enumerate() {
            cells.push(columns.get(at).map_or(Value::Int(0), |column| invent(&column.1, rng)));
        }
        table.rows = 1;
    } else if rng.chance(1, 20) {
        all.into_iter().for_each(|column| drop(column.1.remove(row)));
        table.rows -= 1;
    } else {
        let at = place(&all, rng);
        alter(&mut all[at].1[row], columns.get(at).map_or(&i32::schema(), |it| &it.1), rng);
    }
}

/// A value of this schema: what a migration gives a new field, with some of it changed.
pub(super) fn invent(schema: &Schema, rng: &mut HostRng) -> Value {
    let holder = Schema::Record(vec![(String::new(), schema.clone())]);
    let zero = Value::Record(Vec::new()).to_bytes(&holder);
    let Ok(mut value) = zero.and_then(|bytes| Value::from_bytes(&bytes, schema)) else {
        // An enum with no variants has no value. This one fails to encode.
        return Value::Bool(false);
    };
    (0..=rng.below(4)).for_each(|_| alter(&mut value, schema, rng));
    value
}

/// Another number of `width` bytes: near the old one, small as keys are, or at an edge.
pub(super) fn number(old: i128, width: u8, rng: &mut HostRng) -> i128 {
    let (bits, nudge) = (8 * u32::from(width), i128::from(rng.between(-2..=2)));
    let new = match rng.below(6) {
        0 => old + nudge,
        1 => rng.below(16).into(),
        2 => rng.below(256).into(),
        3 => (1 << rng.below(bits)) + nudge,
        4 => (1 << (bits - 1)) + nudge,
        _ => nudge,
    };
    new & ((1 << bits) - 1)
}

/// The place of one of the items, or zero if there are none.
pub(super) fn place<T>(items: &[T], rng: &mut HostRng) -> usize {
    rng.below(items.len().max(1) as u32) as usize
}

fn leaves(schema: &Schema) -> usize {
    match schema {
        Schema::Option(item) | Schema::List(item) | Schema::Map(_, item) => leaves(item),
        Schema::Record(fields) | Schema::Table(fields) => {
            1 + fields.iter().map(|field| leaves(&field.1)).sum::<usize>()
        }
        // Its schema is in its value, and most that the game holds are large.
        Schema::Dynamic => 25,
        _ => 1,
    }
}
