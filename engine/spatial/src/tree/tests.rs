use phalanx_engine::HostRng;

use super::*;

fn tree_of(points: Vec<TreePoint>) -> BoxTree {
    let mut tree = BoxTree { points, ..BoxTree::default() };
    tree.build_root(&SingleThread::default());
    tree
}

#[test]
fn a_search_finds_an_enemy_exactly_when_one_is_in_range() {
    let mut rng = HostRng::from_seed(1);
    for (spread, range) in [(0, 5), (300, 20), (3_000, 300), (100_000, 9_000), (900, 300_000)] {
        let mut coordinate = || Fx::int(rng.between(-spread..=spread)).bits();
        let points = (0..900).map(|row| {
            let at = [coordinate(), coordinate()];
            TreePoint { at, row, team: if row % 50 == 0 { 2 } else { i32::from(at[0] > 0) } }
        });
        let (tree, range) = (tree_of(points.collect()), Fx::int(range));
        for &leaf in tree.leaves() {
            let seek = |kernels| {
                let mut found = Vec::new();
                tree.nearest_enemies(kernels, &[leaf], |_| Reach::new(range), &mut found);
                found
            };
            let found = seek(Kernels::Plain);
            assert!(Kernels::all().all(|kernels| seek(kernels) == found));
            for point in tree.points_in(leaf) {
                let in_range = |other: &&TreePoint| {
                    let distance = squared(other.at[0] - point.at[0], other.at[1] - point.at[1]);
                    other.team != point.team && distance <= range.squared()
                };
                let enemies: Vec<u32> =
                    tree.points.iter().filter(in_range).map(|b| b.row).collect();
                let together = found.iter().find(|it| it.0 == point.row).map(|it| it.1);
                for row in [tree.nearest_enemy(point, range), together] {
                    assert!(row.map_or(enemies.is_empty(), |row| enemies.contains(&row)));
                }
            }
        }
    }
}

#[test]
fn a_query_finds_the_nearest_wanted_points_in_order() {
    let (mut rng, mut buffer) = (HostRng::from_seed(2), QueryBuffer::default());
    let mut coordinate = |_| Fx::int(rng.between(-500..=500));
    let [x, y] = [(); 2].map(|()| Vec::from_iter((0..600).map(&mut coordinate)));
    let (points, range, mut tree) = (Points::new(&x, &y), Fx::int(90), BoxTree::default());
    assert_eq!(tree.nearest(Query::new(Vec2::ZERO, range, 5), |_| true, &mut buffer).count(), 0);
    for kernels in Kernels::all() {
        tree.rebuild(kernels, points, (0..600).map(|row| (row % 3) as u8));
        for at in (0..600).step_by(7).map(|row| points.get(row)) {
            let distance = |row: u32| (points.get(row as usize) - at).length_squared();
            let matches = |&row: &u32| row % 3 != 1 && row > 50 && distance(row) <= range.squared();
            let mut expected = Vec::from_iter((0..600).filter(matches));
            expected.sort_by_key(|&row| distance(row));
            expected.truncate(5);
            let query = Query::new(at, range, 5).except_team(1);
            assert_eq!(Vec::from_iter(tree.nearest(query, |row| row > 50, &mut buffer)), expected);
        }
    }
}

#[test]
fn sight_and_hiding_never_lose_an_enemy_that_is_in_range() {
    let (mut rng, mut glimpses) = (HostRng::from_seed(3), 0);
    for spread in [400, 1_500, 6_000] {
        let mut coordinate = || Fx::int(rng.between(-spread..=spread)).bits();
        let points = Vec::from_iter((0..900).map(|row| {
            let at = [coordinate(), coordinate()];
            TreePoint { at, row, team: i32::from(at[0] > 0) }
        }));
        let is_hidden =
            |row: u32| row.is_multiple_of(3) || points[row as usize].at[1] > Fx::int(200).bits();
        let range_of = |row: u32| Fx::int([60, 220, 1000, 400][row as usize % 4]);
        let sight_of = |row: u32| range_of(row) + Fx::int(300);
        let mut tree = tree_of(points.clone());
        tree.hide(is_hidden);
        let seek = |kernels| {
            let reach_of = |row| Reach::new(range_of(row)).or_within(sight_of(row));
            let mut found = Vec::new();
            tree.nearest_enemies(kernels, tree.leaves(), reach_of, &mut found);
            found
        };
        let found = seek(Kernels::Plain);
        assert!(Kernels::all().all(|kernels| seek(kernels) == found));
        for point in &points {
            let is_within = |other: &TreePoint, reach: Fx| {
                let distance = squared(other.at[0] - point.at[0], other.at[1] - point.at[1]);
                other.team != point.team && !is_hidden(other.row) && distance <= reach.squared()
            };
            let enemy = found.iter().find(|it| it.0 == point.row).map(|it| &points[it.1 as usize]);
            if points.iter().any(|other| is_within(other, range_of(point.row))) {
                assert!(enemy.is_some_and(|it| is_within(it, range_of(point.row))));
            } else if let Some(enemy) = enemy {
                assert!(is_within(enemy, sight_of(point.row)));
                glimpses += 1;
            }
        }
    }
    assert!(glimpses > 100, "{glimpses}");
}

#[test]
fn a_tree_that_is_built_in_parts_finds_the_nearest_points() {
    let (mut rng, mut buffer, count) =
        (HostRng::from_seed(4), QueryBuffer::default(), teams::PARALLEL_POINTS);
    let mut coordinate = |_| Fx::int(rng.between(-9000..=9000));
    let [x, y] = [(); 2].map(|()| Vec::from_iter((0..count).map(&mut coordinate)));
    let (points, mut tree) = (Points::new(&x, &y), BoxTree::default());
    // The second tree has fewer teams, so a subtree of the first is left over.
    for teams in [3, 2] {
        tree.rebuild(
            Kernels::default(),
            points,
            (0..count).map(|row| (row % teams + 3 - teams) as u8),
        );
        assert_eq!(tree.leaves().iter().map(|&it| tree.points_in(it).len()).sum::<usize>(), count);
        for at in (0..count).step_by(1999).map(|row| points.get(row)) {
            let others = (0..count).filter(|row| row % teams + 3 - teams != 1);
            let nearest = others.min_by_key(|&row| (points.get(row) - at).length_squared());
            let query = Query::new(at, Fx::int(900), 1).except_team(1);
            assert_eq!(
                tree.nearest(query, |_| true, &mut buffer).next(),
                nearest.map(|it| it as u32)
            );
        }
    }
}
