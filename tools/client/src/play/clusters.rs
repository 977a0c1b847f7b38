//! Tells apart the ships that were sent to different places.
//!
//! When the simulation must keep a move for later, it stores one point for all the moving ships in
//! a command, which is the mean of their goals. So the window sends one command for each cluster.

use std::collections::{BTreeMap, BTreeSet};

use egui::Pos2;
use phalanx_sim::{Order, ShipView, World};

use super::Play;
use super::choice::Part;
use crate::units::{float, length};

/// The most commands into which the ships at one planet are split.
const MAX_CLUSTERS: usize = 32;
/// Goals that are this many ship radii apart are neighbours. A formation's are 2.5 apart.
const REACH_IN_RADII: f32 = 3.0;

impl Play {
    /// Splits `part` so that the ships in each piece have present moves to about the same place.
    pub(super) fn split_by_goal(&self, world: &World, part: &Part) -> Vec<Part> {
        let (mut moving, mut goals, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for ship in part.sample(world, usize::MAX) {
            match self.pending.orders_of(ship).first() {
                Some(&(Order::Move(to) | Order::AttackMove(to))) => {
                    moving.push(ship);
                    goals.push(float(to));
                }
                _ => others.push(ship),
            }
        }
        let mut radii = Vec::from_iter(moving.iter().map(|it| it.ship_type().radius));
        radii.sort_unstable();
        let radius = radii.get(radii.len() * 9 / 10).map_or(1.0, |&it| length(it).max(1.0));
        let mut pieces = BTreeMap::<usize, Vec<ShipView<'_>>>::new();
        for (cluster, ship) in clusters(&goals, REACH_IN_RADII * radius).into_iter().zip(moving) {
            pieces.entry(cluster).or_default().push(ship);
        }
        pieces.entry(0).or_default().extend(others);
        pieces.into_values().flat_map(Part::of).collect()
    }
}

/// Numbers the cluster of each point. Points in touching cells of a grid share a cluster, and the
/// cells grow until there are few enough clusters.
fn clusters(points: &[Pos2], cell_size: f32) -> Vec<usize> {
    let cell = |at: &Pos2| [at.x, at.y].map(|it| (it / cell_size).floor() as i32);
    let mut unvisited = BTreeSet::from_iter(points.iter().map(cell));
    let mut numbers = BTreeMap::new();
    for number in 0..MAX_CLUSTERS {
        let mut frontier = Vec::from_iter(unvisited.pop_first());
        while let Some([x, y]) = frontier.pop() {
            numbers.insert([x, y], number);
            let around = (0..9).map(|it| [x + it % 3 - 1, y + it / 3 - 1]);
            frontier.extend(around.filter(|it| unvisited.remove(it)));
        }
    }
    if !unvisited.is_empty() {
        return clusters(points, 2.0 * cell_size);
    }
    points.iter().map(|at| numbers[&cell(at)]).collect()
}
