//! State migrates to a changed type by field name, or fails with an error that names the field.

use phalanx_engine::state::{Decoded, Value, migrate};
use phalanx_engine::table::Table;
use phalanx_engine::{Key, Row, State};
use serde_json::json;

use crate::hive::{Bee, BeeKind, key};
use crate::state::Sample;

fn convert<A: State, B: State>(old: &A) -> Decoded<B> {
    B::from_bytes(&migrate(&old.to_bytes(), &A::schema(), &B::schema())?)
}

fn json_of(value: &impl State) -> serde_json::Value {
    serde_json::to_value(Value::of(value)).unwrap()
}

#[derive(State, Clone)]
struct Old {
    gone: String,
    count: u8,
    debt: i16,
}

fn old() -> Old {
    Old { gone: "x".into(), count: 200, debt: -300 }
}

#[test]
fn fields_are_added_removed_reordered_and_widened() {
    #[derive(State, Clone, Debug, PartialEq)]
    struct New {
        debt: i64,
        added: Option<u8>,
        count: i32,
    }
    let new = New { debt: -300, added: None, count: 200 };
    assert_eq!(convert(&vec![Some(old())]), Ok(vec![Some(new)]));
}

#[test]
fn a_new_field_of_any_kind_starts_at_zero() {
    let expected = json!({
        "flag": false, "small": 0, "large": 0, "place": {"x": 0.0, "y": 0.0}, "heading": 0,
        "text": "", "maybe": null, "moods": [], "set": [], "names": {}, "chosen": [],
        "bees": {"key": [], "honey": []}, "nests": {}, "data": {},
    });
    assert_eq!(json_of(&convert::<_, Sample>(&old()).unwrap()), expected);
}

#[test]
fn columns_match_by_name_and_run_time_ones_stay() {
    #[derive(Row, Clone, Copy)]
    struct NewBee {
        age: u16,
        honey: i64,
        key: Key<BeeKind>,
    }
    let mut bees = Table::<Bee>::default();
    bees.insert(vec![Bee { key: key(1), honey: -4 }, Bee { key: key(2), honey: 5 }]);
    bees.set_extra("stings", 0, 9);
    let expected = json!({"age": [0, 0], "honey": [-4, 5], "key": [1, 2], "stings": [9, 0]});
    assert_eq!(json_of(&convert::<_, Table<NewBee>>(&bees).unwrap()), expected);
}

#[test]
fn variants_match_by_name() {
    #[derive(State, Clone)]
    enum Before {
        Idle,
        Go { to: u8 },
        Dance,
    }
    #[derive(State, Clone, Debug, PartialEq)]
    enum After {
        Go { speed: u8, to: u32 },
        Idle(u8),
    }
    assert_eq!(convert(&Before::Idle), Ok(After::Idle(0)));
    assert_eq!(convert(&Before::Go { to: 4 }), Ok(After::Go { speed: 0, to: 4 }));
    let error = convert::<_, After>(&Before::Dance).unwrap_err();
    assert_eq!(error.to_string(), "the variant \"Dance\" no longer exists");
}

#[test]
fn a_value_that_does_not_fit_names_its_field() {
    #[derive(State, Clone, Debug)]
    struct Narrow {
        debt: u16,
    }
    #[derive(State, Clone, Debug)]
    struct Retyped {
        gone: u8,
    }
    let error = convert::<_, Narrow>(&old()).unwrap_err();
    assert_eq!(error.to_string(), "-300 does not fit in 2 bytes (in debt)");
    let error = convert::<_, Retyped>(&old()).unwrap_err();
    assert_eq!(error.to_string(), "the stored value is of another type (in gone)");
}
