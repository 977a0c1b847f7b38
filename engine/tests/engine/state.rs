//! State has one encoding, which its schema describes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use phalanx_engine::math::{Angle, Fx, Vec2};
use phalanx_engine::state::{Dynamic, Keyed, Schema, Value};
use phalanx_engine::table::Table;
use phalanx_engine::{KeySet, State};
use serde_json::json;

use crate::hive::{Bee, BeeKind, key};

/// A value that contains every kind of state.
#[derive(State, Clone)]
pub(crate) struct Sample {
    flag: bool,
    small: i8,
    large: u64,
    place: Vec2,
    heading: Angle,
    text: Arc<String>,
    maybe: Option<u16>,
    moods: Vec<Mood>,
    set: BTreeSet<i32>,
    names: BTreeMap<String, ()>,
    chosen: KeySet<BeeKind>,
    bees: Table<Bee>,
    nests: Keyed<BeeKind, Vec2>,
    data: Dynamic,
}

#[derive(State, Clone)]
enum Mood {
    Calm,
    Busy(u8),
    Angry { at: u8, since: i64 },
}

pub(crate) fn sample() -> Sample {
    let mut bees = Table::<Bee>::default();
    bees.insert(vec![Bee { key: key(4), honey: -1 }, Bee { key: key(2), honey: 8 }]);
    bees.set_extra("stings", 1, 3);
    let nests = BTreeMap::from([(key(7), Vec2::int(1, 2)), (key(9), Vec2::int(3, 4))]);
    Sample {
        flag: true,
        small: -3,
        large: u64::MAX,
        place: Vec2::new(Fx::ratio(3, 2), Fx::int(-2)),
        heading: Angle::QUARTER,
        text: Arc::new("é".into()),
        maybe: Some(5),
        moods: vec![Mood::Calm, Mood::Busy(1), Mood::Angry { at: 2, since: -9 }],
        set: [-1, 6].into(),
        names: [("a".into(), ())].into(),
        chosen: [1, 2, 3, 8].map(key).into_iter().collect(),
        bees,
        nests: Keyed::from_bytes(&nests.to_bytes()).unwrap(),
        data: Dynamic::of(&Vec2::int(5, 6)),
    }
}

#[test]
fn a_value_round_trips_by_type_and_by_schema() {
    let (bytes, schema) = (sample().to_bytes(), Sample::schema());
    assert_eq!(Sample::from_bytes(&bytes).unwrap().to_bytes(), bytes);
    assert_eq!(Value::from_bytes(&bytes, &schema).unwrap().to_bytes(&schema), Ok(bytes));
    assert_eq!(Schema::from_bytes(&schema.to_bytes()), Ok(schema));
}

#[test]
fn a_value_prints_as_plain_json() {
    let expected = json!({
        "flag": true, "small": -3, "large": u64::MAX, "place": {"x": 1.5, "y": -2.0},
        "heading": 16384, "text": "é", "maybe": 5,
        "moods": ["Calm", {"Busy": 1}, {"Angry": {"at": 2, "since": -9}}],
        "set": [-1, 6], "names": {"a": {}}, "chosen": [[1, 3], [8, 8]],
        "bees": {"key": [2, 4], "honey": [8, -1], "stings": [0, 3]},
        "nests": {"7": {"x": 1.0, "y": 2.0}, "9": {"x": 3.0, "y": 4.0}},
        "data": {"x": 5.0, "y": 6.0},
    });
    assert_eq!(serde_json::to_string(&Value::of(&sample())).unwrap(), expected.to_string());
}

#[test]
fn a_map_with_compound_keys_prints_as_pairs() {
    let map = BTreeMap::from([(vec![1_u8], 2_u8)]);
    assert_eq!(serde_json::to_value(Value::of(&map)).unwrap(), json!([[[1], 2]]));
}

#[test]
fn a_second_encoding_of_a_value_is_refused() {
    assert!(bool::from_bytes(&[2]).is_err());
    assert!(u8::from_bytes(&[1, 0]).is_err());
    assert!(Vec::<u8>::from_bytes(&[0x80, 0]).is_err());
    assert!(BTreeSet::<u8>::from_bytes(&[2, 5, 4]).is_err());
    assert!(BTreeSet::<u8>::from_bytes(&[2, 5, 5]).is_err());
}

#[test]
fn an_error_names_the_field() {
    let error = Sample::from_bytes(&sample().to_bytes()[..15]).err().unwrap();
    assert_eq!(error.to_string(), "the data ends early (in place.y)");
}

#[test]
fn corrupting_run_time_data_changes_its_first_number() {
    assert_eq!(Dynamic::of(&Vec2::int(5, 6)).corrupted().unwrap().get(), Ok(Vec2::int(6, 6)));
    assert_eq!(Dynamic::of(&String::from("no numbers")).corrupted(), None);
}
