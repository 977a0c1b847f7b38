//! Whatever part of the state is altered, the checksum notices, the diff names the field, and a
//! patch mends it. The parts are found through the schema, so a new field is tried unasked.

use std::collections::BTreeSet;

use phalanx_engine::math::Fx;
use phalanx_engine::repair::{Differ, Patcher, Segment, differences};
use phalanx_engine::state::{Dynamic, Schema, Value};
use phalanx_engine::{Frame, Game, HashTree, HostRng, State, Workers};
use phalanx_tests::Subject;

/// How often each field is altered.
const PICKS: usize = 6;
static EXTRA_CELL: Schema = Schema::Signed(4);

/// The names on the way to a value, without the keys and places between them.
type Fields = Vec<String>;

#[test]
fn in_the_orchard() {
    assert!(any_change_is_found(&Subject::orchard(), |_| true).len() > 20);
}

#[test]
fn in_the_space_war() {
    let tried = any_change_is_found(&Subject::busy(), |world| {
        let mut ships = world.planets().flat_map(|planet| planet.ships());
        ships.any(|ship| !ship.queue().is_empty())
            && world.planets().any(|planet| !planet.holds().is_empty())
    });
    // An empty list has no fields to try, so the state must have something in each of these.
    for path in [
        "world.rules.ship_types.behaviour_specs.settings.heal",
        "world.variants.upgrades.damage",
        "world.factions.reserve.count",
        "world.factions.settings.waves.first",
        "world.factions.data.waves.due",
        "world.planets.ships.fleet",
        "world.planets.shots.fuel",
        "world.planets.holds.by",
        "world.planets.sightings.alliance",
        "world.fleets.complement.count",
        "world.plans.by_id.orders",
        "world.history.strength",
    ] {
        assert!(tried.iter().any(|fields| fields.join(".") == path), "{path} is not tried");
    }
}

/// Alters each field of a state that `is_full`, and returns them.
fn any_change_is_found<G: Game>(
    subject: &Subject<G>,
    is_full: fn(&G::World) -> bool,
) -> BTreeSet<Fields> {
    let (good, schema) = (busy_state(subject, is_full), Frame::<G>::schema());
    let (mut value, mut all) = (Value::of(&good), BTreeSet::new());
    list_fields(&value, &mut Vec::new(), &mut all);
    let rng = &mut HostRng::from_seed(1);
    for target in &all {
        let picks = (0..100_000).filter_map(|_| {
            let named = descend(&mut value, &schema, &mut Vec::new(), target, rng)?;
            let bytes = std::mem::replace(&mut value, Value::of(&good)).to_bytes(&schema).unwrap();
            // Some changes, such as a repeated key in a map, give no state at all.
            Frame::<G>::from_bytes(&bytes).ok().map(|bad| assert_found(&good, &bad, &named, rng))
        });
        assert_eq!(picks.take(PICKS).count(), PICKS, "{target:?} cannot be altered");
    }
    all
}

/// A late state with a request waiting, and a run-time column in each table.
fn busy_state<G: Game>(subject: &Subject<G>, is_full: fn(&G::World) -> bool) -> Frame<G> {
    fn add_columns(value: &mut Value) {
        match value {
            Value::Table(it) => {
                it.extra.push(("mood".into(), vec![Value::Int(3); it.rows]));
                it.extra.sort_by(|a, b| a.0.cmp(&b.0));
            }
            Value::List(items) => items.iter_mut().for_each(add_columns),
            Value::Map(entries) => entries.iter_mut().for_each(|it| add_columns(&mut it.1)),
            Value::Record(fields) => fields.iter_mut().for_each(|it| add_columns(&mut it.1)),
            _ => {}
        }
    }
    let mut host = subject.solo(subject.start(), Workers::new(1));
    let mut states = std::iter::repeat_with(|| host.advance().unwrap().snapshot).take(1000);
    let state = states.find(|it| it.step() > 280 && it.requests().1 > 0 && is_full(it.world()));
    let mut value = Value::of(&*state.expect("a request is made"));
    add_columns(&mut value);
    Frame::from_bytes(&value.to_bytes(&Frame::<G>::schema()).unwrap()).unwrap()
}

fn assert_found<G: Game>(good: &Frame<G>, bad: &Frame<G>, named: &Fields, rng: &mut HostRng) {
    assert_ne!(HashTree::of(good).root(), HashTree::of(bad).root(), "{named:?}");
    let found = differences(good, bad, usize::MAX).first;
    let paths = found.iter().map(|difference| {
        let names = difference.path.0.iter().filter_map(|segment| match segment {
            Segment::Field(name) => Some(name.clone()),
            _ => None,
        });
        names.collect::<Fields>()
    });
    let paths: BTreeSet<_> = paths.collect();
    let is_named = paths.contains(named) && paths.iter().all(|path| path.starts_with(named));
    assert!(is_named, "{named:?} is given as {paths:?}");
    // The host may be the one that is wrong.
    let (from, to) = if rng.chance(1, 2) { (bad, good) } else { (good, bad) };
    let (mut differ, patcher) = (Differ::new(to, rng.next_u32().into()), Patcher::new(from));
    while let Some(questions) = differ.questions() {
        differ.receive_answers(&patcher.answer(&questions).unwrap()).unwrap();
    }
    assert!(patcher.apply(&differ.patch()).unwrap().to_bytes() == to.to_bytes(), "{named:?}");
}

/// Every field that has a value, other than a record, which is only its fields.
fn list_fields(value: &Value, fields: &mut Fields, all: &mut BTreeSet<Fields>) {
    let inner: Vec<(Option<&String>, &Value)> = match value {
        Value::Dynamic(it) => return list_fields(&it.1, fields, all),
        Value::Record(named) => named.iter().map(|it| (Some(&it.0), &it.1)).collect(),
        Value::Variant(name, Some(it)) => vec![(Some(name), it)],
        Value::Option(Some(it)) => vec![(None, it)],
        Value::List(items) => items.iter().map(|it| (None, it)).collect(),
        Value::Map(entries) => entries.iter().map(|it| (None, &it.1)).collect(),
        Value::Table(table) => {
            let columns = table.columns.iter().chain(&table.extra);
            columns.filter_map(|(name, cells)| Some((Some(name), cells.first()?))).collect()
        }
        _ => Vec::new(),
    };
    if !matches!(value, Value::Record(_)) {
        all.insert(fields.clone());
    }
    for (name, value) in inner {
        let depth = fields.len();
        fields.extend(name.cloned());
        list_fields(value, fields, all);
        fields.truncate(depth);
    }
}

/// Goes down toward `target` by entries that it picks at random. If it gets there, it alters that,
/// and returns the field that a diff must name.
fn descend(
    value: &mut Value,
    schema: &Schema,
    fields: &mut Fields,
    target: &Fields,
    rng: &mut HostRng,
) -> Option<Fields> {
    let next = target.get(fields.len());
    let goes_on = next.is_some() || rng.chance(1, 2);
    let mut any = |count: usize| rng.below(count as u32) as usize;
    let (name, inner, schema) = match (value, schema) {
        (Value::Dynamic(dynamic), _) => {
            let mut parts = Encoded::from_bytes(&dynamic.0.to_bytes()).unwrap();
            let schema = Schema::from_bytes(&parts.schema).unwrap();
            let named = descend(&mut dynamic.1, &schema, fields, target, rng)?;
            parts.value = dynamic.1.to_bytes(&schema).unwrap();
            dynamic.0 = Dynamic::from_bytes(&parts.to_bytes()).unwrap();
            return Some(named);
        }
        (Value::Record(values), Schema::Record(named)) => {
            let place = named.iter().position(|field| Some(&field.0) == next)?;
            (Some(&named[place].0), &mut values[place].1, &named[place].1)
        }
        (Value::Variant(name, Some(payload)), Schema::Enum(variants)) if next == Some(&*name) => {
            let (name, schema) = variants.iter().find(|variant| variant.0 == *name)?;
            (Some(name), &mut **payload, schema.as_ref()?)
        }
        (Value::Option(Some(it)), Schema::Option(item)) if goes_on => (None, &mut **it, &**item),
        (Value::List(items), Schema::List(item)) if goes_on && !items.is_empty() => {
            let place = any(items.len());
            (None, &mut items[place], &**item)
        }
        (Value::Map(entries), Schema::Map(_, item)) if goes_on && !entries.is_empty() => {
            let place = any(entries.len());
            (None, &mut entries[place].1, &**item)
        }
        (Value::Table(table), Schema::Table(columns)) if next.is_some() && table.rows > 0 => {
            let row = any(table.rows);
            let mut all = table.columns.iter_mut().chain(&mut table.extra).enumerate();
            let (place, (name, cells)) = all.find(|(_, column)| Some(&column.0) == next)?;
            let (table, cell) =
                (fields.clone(), columns.get(place).map_or(&EXTRA_CELL, |it| &it.1));
            fields.push(name.clone());
            let named = descend(&mut cells[row], cell, fields, target, rng)?;
            // A row with another key is another row.
            return Some(if name == "key" { table } else { named });
        }
        (value, schema) => {
            let column = (fields == target).then(|| alter(value, schema, rng))?;
            return Some(fields.iter().cloned().chain(column).collect());
        }
    };
    fields.extend(name.cloned());
    descend(inner, schema, fields, target, rng)
}

/// The two parts of a [`Dynamic`].
#[derive(State, Clone)]
struct Encoded {
    schema: Vec<u8>,
    value: Vec<u8>,
}

/// Changes a value, or adds or removes one of its entries. If that is a column, it names it.
fn alter(value: &mut Value, schema: &Schema, rng: &mut HostRng) -> Option<String> {
    let (removes, draw) = (rng.chance(1, 2), rng.next_u32() as usize);
    match (value, schema) {
        (Value::Bool(flag), _) => *flag = !*flag,
        (Value::Int(number), _) => *number ^= 1 << (draw % 7),
        (Value::Fixed(number), _) => *number += Fx::ratio(1, 256),
        (Value::Text(text), _) => text.push('x'),
        (Value::Option(inner), Schema::Option(item)) => {
            *inner = inner.is_none().then(|| Box::new(zero(item)));
        }
        (Value::Variant(name, payload), Schema::Enum(variants)) => {
            let others: Vec<_> = variants.iter().filter(|variant| variant.0 != *name).collect();
            let (other, schema) = others[draw % others.len()];
            (*name, *payload) = (other.clone(), schema.as_ref().map(|it| Box::new(zero(it))));
        }
        (Value::List(items), _) if removes && !items.is_empty() => {
            items.remove(draw % items.len());
        }
        (Value::List(items), Schema::List(item)) => items.push(zero(item)),
        (Value::Map(entries), _) if removes && !entries.is_empty() => {
            entries.remove(draw % entries.len());
        }
        (Value::Map(entries), Schema::Map(key, item)) => {
            entries.push((after(entries.last().map(|it| &it.0), key), zero(item)));
        }
        (Value::Table(table), _) if draw.is_multiple_of(3) && removes => {
            return table.extra.pop().map(|column| column.0);
        }
        (Value::Table(table), _) if draw.is_multiple_of(3) => {
            table.extra.push(("zeal".into(), vec![Value::Int(1); table.rows]));
            return Some("zeal".into());
        }
        (Value::Table(table), _) if removes && table.rows > 0 => {
            let row = draw % table.rows;
            table.columns.iter_mut().chain(&mut table.extra).for_each(|it| drop(it.1.remove(row)));
            table.rows -= 1;
        }
        (Value::Table(table), Schema::Table(columns)) => {
            for ((name, cells), (_, cell)) in table.columns.iter_mut().zip(columns) {
                cells.push(after(cells.last().filter(|_| name == "key"), cell));
            }
            table.extra.iter_mut().for_each(|column| column.1.push(Value::Int(0)));
            table.rows += 1;
        }
        (value, _) => panic!("there is no way yet to alter {value}"),
    }
    None
}

/// A key that sorts after `last`.
fn after(last: Option<&Value>, schema: &Schema) -> Value {
    match last {
        Some(Value::Int(number)) => Value::Int(number + 1),
        Some(Value::Text(text)) => Value::Text(format!("{text}x")),
        _ => zero(schema),
    }
}

/// What a migration gives a new field.
fn zero(schema: &Schema) -> Value {
    let holder = Schema::Record(vec![("new".into(), schema.clone())]);
    Value::from_bytes(&Value::Record(Vec::new()).to_bytes(&holder).unwrap(), schema).unwrap()
}
