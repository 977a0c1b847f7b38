use phalanx_engine::HostRng;

use super::*;

fn tree_of(points: Vec<TreePoint>) -> BoxTree {
    let mut tree = BoxTree { points, ..BoxTree::default() };
    tree.build(0..tree.points.len());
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
                tree.nearest_enemies(kernels, &[leaf], |_| range, &mut found);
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
