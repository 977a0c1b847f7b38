//! A differ and a patcher can repair any state, and neither panics on invalid input from the other.

use phalanx_engine::math::{Angle, Vec2};
use phalanx_engine::repair::{Answers, Differ, Patcher, Questions};
use phalanx_engine::state::Keyed;
use phalanx_engine::table::Table;
use phalanx_engine::{HostRng, Key, KeyKind, Row, State, codec};

#[derive(State, Clone)]
struct Town {
    streets: Keyed<Lamp, Street>,
    lamps: Table<Lamp>,
    parks: Vec<Street>,
}

#[derive(State, Clone)]
struct Street {
    name: String,
    length: u64,
}

#[derive(Row, Clone, Copy)]
struct Lamp {
    key: Key<Lamp>,
    watts: u32,
}

impl KeyKind for Lamp {
    const NAME: &'static str = "lamp";
}

/// Towns differ in the things whose numbers `flaw` divides: each is missing or altered.
fn town(flaw: u32) -> Town {
    let kept = |count| (1..count).filter(move |number| number % (2 * flaw) != 0);
    let amount = |number: u32| number + u32::from(number.is_multiple_of(flaw));
    let key = |number: u32| Key::from_bytes(&number.to_bytes()).unwrap();
    let street = |number| Street { name: format!("no. {number}"), length: amount(number).into() };
    let streets: std::collections::BTreeMap<_, _> = kept(400).map(|n| (n, street(n))).collect();
    let mut lamps = Table::<Lamp>::default();
    lamps.insert(
        kept(4000).map(|number| Lamp { key: key(number), watts: amount(number) }).collect(),
    );
    let streets = Keyed::from_bytes(&streets.to_bytes()).unwrap();
    Town { streets, lamps, parks: kept(100).map(street).collect() }
}

fn patch<T: State + Clone>(good: &T, patcher: &Patcher<T>) -> Vec<u8> {
    let mut differ = Differ::new(good, 1);
    while let Some(questions) = differ.questions() {
        differ.receive_answers(&patcher.answer(&questions).unwrap()).unwrap();
    }
    differ.patch()
}

fn damaged(mut bytes: Vec<u8>, rng: &mut HostRng) -> Vec<u8> {
    for _ in 0..=rng.below(3) {
        // Lengths, paths and tags are mostly near the start.
        let reach = if rng.chance(1, 2) { bytes.len().min(48) } else { bytes.len() };
        let place = rng.below(reach as u32) as usize;
        bytes[place] = [0, 1, 2, 33, 250, rng.next_u32() as u8][rng.below(6) as usize];
    }
    bytes
}

#[test]
fn few_or_many_differences_are_repaired_either_way() {
    for (a, b) in [(9999, 9999), (9999, 173), (9999, 7), (1, 2), (3, 1500)] {
        for (good, bad) in [(town(a), town(b)), (town(b), town(a))] {
            let patcher = Patcher::new(&bad);
            let repaired = patcher.apply(&patch(&good, &patcher)).unwrap();
            assert!(repaired.to_bytes() == good.to_bytes(), "{a} and {b}");
        }
    }
}

#[test]
fn junk_questions_and_answers_end_in_an_error_or_a_patch() {
    let (good, patcher) = (town(9999), Patcher::new(&town(173)));
    let (rng, mut junk_taken) = (&mut HostRng::from_seed(1), 0);
    for salt in 0..400 {
        let (mut differ, mut rounds) = (Differ::new(&good, salt), 0);
        while let Some(questions) = differ.questions() {
            let junk = codec::decode::<Questions>(&damaged(codec::encode(&questions), rng));
            let asked = junk.ok().filter(|_| rng.chance(1, 2)).unwrap_or(questions.clone());
            let answers = patcher.answer(&asked).unwrap();
            let junk = codec::decode::<Answers>(&damaged(codec::encode(&answers), rng));
            junk_taken += u32::from(asked != questions && junk.is_ok());
            if differ.receive_answers(&junk.unwrap_or(answers)).is_err() {
                break;
            }
            rounds += 1;
            assert!(rounds < 12, "the search does not end");
        }
        drop(patcher.apply(&differ.patch()));
    }
    assert!(junk_taken > 50, "only {junk_taken} were well formed");
}

#[test]
fn a_junk_patch_is_an_error_or_some_state() {
    let patcher = Patcher::new(&town(173));
    let sound = patch(&town(9999), &patcher);
    assert!((0..sound.len()).all(|length| patcher.apply(&sound[..length]).is_err()));
    let (plain, rng) = (codec::decompress(&sound).unwrap(), &mut HostRng::from_seed(2));
    let results = (0..1500).map(|_| patcher.apply(&codec::compress(&damaged(plain.clone(), rng))));
    let refused = results.filter(Result::is_err).count();
    assert!((100..1500).contains(&refused), "{refused} were refused");
}

#[test]
fn a_row_may_hold_flags_points_and_angles() {
    #[derive(Row, Clone, Copy, Debug, PartialEq)]
    struct Car {
        is_parked: bool,
        gear: i8,
        speed: i16,
        position: Vec2,
        heading: Angle,
    }
    let car = |number: i16| Car {
        is_parked: number % 2 == 0,
        gear: -1,
        speed: -number,
        position: Vec2::int(number.into(), 7),
        heading: Angle::HALF,
    };
    let mut good = Table::<Car>::default();
    good.append(&Vec::from_iter((0..500).map(car)));
    let mut bad = Table::<Car>::from_bytes(&good.to_bytes()).unwrap();
    bad.position.edit()[301] = Vec2::ZERO;
    bad.is_parked.edit()[40] = false;

    let patcher = Patcher::new(&bad);
    let repaired = patcher.apply(&patch(&good, &patcher)).unwrap();
    assert!((0..500).all(|number| repaired.row(number as usize) == car(number)));
}
