//! No bytes make a decoder panic, overflow the stack, or take memory out of proportion.

use phalanx_engine::state::{Dynamic, Schema, Value};
use phalanx_engine::{Frame, HostState, KeySet, State, Turn, codec};
use proptest::prelude::*;

use crate::allocations::measure;
use crate::hive::{BeeKind, HIVE, Hive};
use crate::state::{Sample, sample};

/// Passes the bytes to every decoder. Any value that decodes must encode to the same bytes.
fn decode_all(bytes: &[u8]) {
    fn typed<T: State>(bytes: &[u8]) {
        let by_schema = Value::from_bytes(bytes, &T::schema());
        if let Ok(value) = T::from_bytes(bytes) {
            assert_eq!(value.to_bytes(), bytes);
            assert_eq!(by_schema, Ok(Value::of(&value)));
        }
    }
    let ((), memory) = measure(|| {
        typed::<Sample>(bytes);
        typed::<Dynamic>(bytes);
        typed::<KeySet<BeeKind>>(bytes);
        typed::<Vec<Vec<String>>>(bytes);
        typed::<Frame<Hive>>(bytes);
        if let Ok(schema) = Schema::from_bytes(bytes) {
            assert_eq!(schema.to_bytes(), bytes);
            if let Ok(value) = Value::from_bytes(&sample().to_bytes(), &schema) {
                assert_eq!(value.to_bytes(&schema), Ok(sample().to_bytes()));
            }
        }
    });
    assert!(memory < 1 << 20, "{memory} bytes for {bytes:?}");
    let (_, memory) = measure(|| {
        (codec::decode::<Turn>(bytes), codec::decode::<HostState>(bytes), codec::decompress(bytes))
    });
    assert!(memory < 70 << 20, "{memory} bytes for {bytes:?}");
}

/// The encoding of a `Dynamic` with any content.
fn dynamic(schema: &Schema, value: Vec<u8>) -> Vec<u8> {
    [schema.to_bytes().to_bytes(), value.to_bytes()].concat()
}

fn dynamic_of_depth(depth: usize) -> Vec<u8> {
    (0..depth).fold(Dynamic::of(&()).to_bytes(), |inner, _| dynamic(&Schema::Dynamic, inner))
}

#[test]
fn deep_nesting_is_refused() {
    for level in [&[8][..], &[9], &[10], &[11, 1, 0], &[12, 1, 0, 1], &[13, 1, 0]] {
        let error = Schema::from_bytes(&level.repeat(100_000)).unwrap_err();
        assert!(error.to_string().contains("nests too deeply"));
    }
    let error = Dynamic::from_bytes(&dynamic_of_depth(2000)).unwrap_err();
    assert!(error.to_string().contains("nests too deeply"));
}

#[test]
fn run_time_data_that_decodes_alone_decodes_anywhere_in_a_world() {
    let accepted = (0..100).map_while(|depth| Dynamic::from_bytes(&dynamic_of_depth(depth)).ok());
    let world = vec![vec![Some(accepted.last().unwrap())]];
    assert_eq!(State::from_bytes(&world.to_bytes()), Ok(world.clone()));
    assert!(matches!(Value::of(&world), Value::List(_)));
}

#[test]
fn a_schema_cannot_multiply_the_memory_of_a_long_list() {
    let name = "n".repeat(20_000);
    let items = [
        (Schema::Record(vec![(name.clone(), Schema::Bool)]), vec![0_u8; 20_000].to_bytes()),
        (Schema::Enum(vec![(name, None)]), vec![0_u8; 20_000].to_bytes()),
        (Schema::Table(vec![(String::new(), Schema::Bool); 1000]), vec![0_u16; 10_000].to_bytes()),
    ];
    for (item, list) in items {
        let schema = Schema::List(Box::new(item));
        let bytes = dynamic(&schema, list.clone());
        let (refused, memory) = measure(|| {
            Dynamic::from_bytes(&bytes).is_err() && Value::from_bytes(&list, &schema).is_err()
        });
        assert!(refused && memory < 80 << 20, "{memory}");
    }
}

#[test]
fn a_table_of_rows_that_take_no_bytes_is_refused() {
    assert!(Schema::from_bytes(&Schema::Table(Vec::new()).to_bytes()).is_err());
}

#[test]
fn a_huge_length_allocates_nothing() {
    decode_all(&[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]);
    let claim = codec::encode(&(1_u64 << 60));
    let (text, memory) = measure(|| codec::decode::<String>(&claim));
    assert!(text.is_err() && memory < 1000);
}

#[test]
fn a_packed_frame_cut_anywhere_is_refused() {
    let packed = Frame::create(&HIVE, &Vec::new(), 1).unwrap().pack();
    let unpack = |len| Frame::unpack(&HIVE, &packed[..len], &Frame::<Hive>::schema());
    assert!((0..packed.len()).all(|len| unpack(len).is_err()));
    assert!(unpack(packed.len()).is_ok());
}

#[test]
fn a_few_bytes_cannot_decompress_to_a_great_many() {
    let packed = zstd::bulk::compress(&vec![0; 32 << 20], 1).unwrap();
    let (plain, memory) = measure(|| codec::decompress(&packed).map(|plain| plain.len()));
    assert!(plain.unwrap_err().to_string().contains("too much data for its compressed size"));
    assert!(packed.len() < 2000 && memory < 2 << 20, "{memory}");
}

#[test]
fn highly_compressible_data_round_trips() {
    // The middle ones need from no padding to more than the head of a padding frame.
    let sizes = (0..30).map(|step| (256 << 10) + 100 * step).chain([0, 8 << 20]);
    for plain in sizes.map(|size| vec![0; size]) {
        assert!(codec::decompress(&codec::compress(&plain)).unwrap() == plain, "{}", plain.len());
    }
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn random_bytes_are_safe(bytes in prop::collection::vec(prop_oneof![0..14_u8, any::<u8>()], 0..40)) {
        decode_all(&bytes);
    }

    #[test]
    fn damaged_encodings_are_safe(
        which in 0..3_usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..3),
    ) {
        let whole = [sample().to_bytes(), Sample::schema().to_bytes(), Dynamic::of(&sample()).to_bytes()];
        let mut bytes = whole[which].clone();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        decode_all(&bytes);
    }
}
