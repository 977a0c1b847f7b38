//! A table behaves as a sorted list of rows, and shares what has not changed.

use std::collections::{BTreeSet, VecDeque};

use phalanx_engine::State;
use phalanx_engine::table::{KeyIndex, Table};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;

use crate::allocations::measure;
use crate::hive::{Bee, Command, host, key, now, run};

/// Each row with its run-time cell.
type Model = Vec<(Bee, i32)>;

fn contents(table: &Table<Bee>) -> Model {
    (0..table.len()).map(|row| (table.row(row), table.extra("mark", row))).collect()
}

fn swarm(count: u32) -> Table<Bee> {
    let mut table = Table::<Bee>::default();
    table.insert((1..=count).map(|n| Bee { key: key(n), honey: n as i32 }).collect());
    table
}

#[test]
fn snapshots_share_the_columns_that_a_step_leaves_alone() {
    let mut host = host(&[Command::Hatch(100)]);
    run(&mut host, 4);
    let before = now(&host).world().bees.clone();
    let honey = before.honey.to_vec();
    run(&mut host, 1);
    let after = &now(&host).world().bees;
    assert!(after.key.shares_cells_with(&before.key));
    assert!(!after.honey.shares_cells_with(&before.honey));
    assert_eq!(*before.honey, honey);
}

#[test]
fn buffers_are_reused_once_snapshots_let_go() {
    let mut table = swarm(10_000);
    let mut published = VecDeque::new();
    for step in 0..20 {
        let ((), memory) = measure(|| table.honey.edit()[0] = step);
        assert!(step < 4 || memory == 0, "step {step} took {memory} bytes");
        published.push_front(table.clone());
        published.truncate(2);
        assert!(published.iter().zip(0..).all(|(old, age)| old.honey[0] == step - age));
    }
}

#[test]
fn rows_are_found_by_their_run_time_cells() {
    let mut table = swarm(4);
    [(0, 7), (2, -1), (3, 7)]
        .into_iter()
        .for_each(|(row, cell)| table.set_extra("mark", row, cell));
    assert_eq!(table.extra_column("mark"), [7, 0, -1, 7]);
    assert!(table.rows_with("mark", 7).eq([0, 3]));
    assert!(table.rows_marked("mark").eq([0, 2, 3]));
    assert!(table.extra_column("other").is_empty());
    assert_eq!(table.rows_with("other", 7).chain(table.rows_marked("other")).count(), 0);
}

#[test]
fn a_run_time_column_that_is_blank_again_can_be_dropped_without_trace() {
    let mut table = swarm(4);
    table.set_extra("kept", 1, 5);
    let before = table.to_bytes();
    table.set_extra("mark", 2, 1);
    table.set_extra("mark", 2, 0);
    assert_ne!(table.to_bytes(), before);
    table.drop_blank_extras();
    assert_eq!(table.to_bytes(), before);
}

#[test]
fn a_large_table_removes_alike_in_parallel() {
    let (mut serial, rows) = (swarm(40_000), (0..40_000).step_by(7).collect::<Vec<_>>());
    serial.set_extra("mark", 39_999, 1);
    let mut parallel = serial.clone();
    serial.remove(&rows);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    pool.install(|| parallel.remove(&rows));
    assert_eq!(parallel.len(), 40_000 - rows.len());
    assert!(contents(&parallel) == contents(&serial));
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn two_tables_match_a_model(
        changes in vec((0..4, 0..2_usize, btree_set(0..24_u32, 0..10), -2..3), 0..30),
    ) {
        let mut tables = [Table::<Bee>::default(), Table::default()];
        let mut models = [Model::new(), Model::new()];
        let mut used = BTreeSet::new();
        for (change, side, picks, value) in changes {
            let (snapshot, before) = (tables[side].clone(), models[side].clone());
            let rows: Vec<u32> = picks.range(..before.len() as u32).copied().collect();
            let take = |model: &mut Model| -> Model {
                rows.iter().rev().map(|&row| model.remove(row as usize)).collect()
            };
            match change {
                0 => {
                    let numbers = picks.iter().rev().map(|pick| pick * 5 + (value + 3) as u32);
                    let fresh = numbers.filter(|&number| used.insert(number));
                    let bees: Vec<_> = fresh.map(|n| Bee { key: key(n), honey: n as i32 }).collect();
                    models[side].extend(bees.iter().map(|&bee| (bee, 0)));
                    tables[side].insert(bees);
                }
                1 => {
                    take(&mut models[side]);
                    tables[side].remove(&rows);
                }
                2 => {
                    let moved = take(&mut models[side]);
                    models[1 - side].extend(moved);
                    let travellers = tables[side].detach(&rows);
                    tables[1 - side].attach(travellers);
                }
                _ => for &row in &rows {
                    models[side][row as usize].1 = value;
                    tables[side].set_extra("mark", row as usize, value);
                },
            }
            prop_assert_eq!(contents(&snapshot), before);
            for (table, model) in tables.iter().zip(&mut models) {
                model.sort_by_key(|(bee, _)| bee.key);
                prop_assert_eq!(&contents(table), &*model);
                prop_assert_eq!(&contents(&Table::from_bytes(&table.to_bytes()).unwrap()), &*model);
                let picked = (0..).zip(&*model).filter(|(_, row)| picks.contains(&row.0.key.number()));
                let set = picks.iter().copied().map(key).collect();
                prop_assert_eq!(table.rows_of(&set), picked.map(|(row, _)| row).collect::<Vec<u32>>());
            }
        }
    }

    #[test]
    fn the_key_index_matches_a_binary_search(
        rounds in vec(vec((any::<u32>(), 0..32_u32, 1..40_u32, 1..4_u32), 0..6), 1..3),
    ) {
        let mut index = KeyIndex::default();
        for clumps in rounds {
            let numbers = clumps.iter().flat_map(|&(start, shift, count, stride): &(u32, u32, u32, u32)| {
                (0..count).map(move |n| (start >> shift).saturating_add(n * stride))
            });
            let numbers: BTreeSet<u32> = numbers.collect();
            let keys: Vec<_> = numbers.iter().copied().map(key).collect();
            index.rebuild(&keys);
            let near = numbers.iter().flat_map(|&n| [n.wrapping_sub(1), n, n.wrapping_add(1), n / 2]);
            let probes: Vec<_> = near.chain([0, u32::MAX]).map(key).collect();
            let mut rows = vec![0; probes.len()];
            index.find_all(&keys, &probes, &mut rows);
            for (probe, row) in probes.into_iter().zip(rows) {
                let expected = keys.binary_search(&probe).ok();
                prop_assert_eq!(index.find(&keys, probe), expected);
                prop_assert_eq!(row, expected.map_or(u32::MAX, |row| row as u32));
            }
        }
    }
}
