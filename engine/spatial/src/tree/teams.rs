//! The top of the tree. If there are only a few teams, each gets a subtree of its own, so that a
//! search for enemies goes straight to them.

use std::ops::Range;

use super::build::Sorter;
use super::{BoxTree, LEAF_POINTS, Leaf, Node, TreePoint};
use crate::executor::Executor;

/// With more teams than this, a search would spend longer visiting their subtrees than it saves.
const MAX_SEPARATE_TEAMS: usize = 4;
/// From this many points, the teams' subtrees are built in parallel.
pub(super) const PARALLEL_POINTS: usize = 32_768;

impl BoxTree {
    /// Builds the tree over all its points.
    pub(super) fn build_root(&mut self, executor: &impl Executor) {
        let all = 0..self.points.len();
        self.sorter.kernels = executor.kernels();
        if all.len() > LEAF_POINTS && self.sorter.sort_by_team(&mut self.points) {
            if all.len() >= PARALLEL_POINTS {
                self.build_subtrees(executor);
            }
            self.add_teams(all);
        } else if !all.is_empty() {
            self.build(all);
        }
    }

    /// Builds each team's subtree in a tree of its own, and puts its points in that tree's order.
    fn build_subtrees(&mut self, executor: &impl Executor) {
        self.subtrees.resize_with(MAX_SEPARATE_TEAMS, Self::default);
        let mut rest = &mut self.points[..];
        let teams = std::iter::from_fn(|| rest.split_off_mut(..first_team(rest)?));
        executor.for_each(teams.zip(&mut self.subtrees), |(points, subtree)| {
            subtree.clear();
            subtree.sorter.kernels = executor.kernels();
            subtree.points.extend_from_slice(points);
            subtree.build(0..points.len());
            points.copy_from_slice(&subtree.points);
        });
    }

    /// Adds the subtree for a range of points that are sorted by team.
    fn add_teams(&mut self, points: Range<usize>) -> Node {
        let cut = points.start + first_team(&self.points[points.clone()]).unwrap_or(0);
        if cut < points.end {
            return self.add_branch([points.start..cut, cut..points.end], Self::add_teams);
        } else if self.points.len() < PARALLEL_POINTS {
            return self.build(points);
        }
        let (team, root) = (self.points[points.start].team, self.nodes.len() as u32);
        let is_its = |it: &&Self| it.points.first().is_some_and(|point| point.team == team);
        let subtree = self.subtrees.iter().find(is_its).expect("each team has a subtree");
        self.leaves.extend(subtree.leaves.iter().map(|leaf| Leaf(leaf.0 + root)));
        self.nodes.extend(subtree.nodes.iter().map(|&node| Node {
            points: node.points.map(|index| index + points.start as u32),
            second_child: if node.second_child == 0 { 0 } else { node.second_child + root },
            ..node
        }));
        self.nodes[root as usize]
    }
}

/// How many of some points, which are sorted by team, have the team of the first.
fn first_team(points: &[TreePoint]) -> Option<usize> {
    let team = points.first()?.team;
    Some(points.partition_point(|point| point.team == team))
}

impl Sorter {
    /// Sorts points by team, unless there are many teams. Returns whether it did.
    fn sort_by_team(&mut self, points: &mut [TreePoint]) -> bool {
        let (mut ends, mut is_sorted, mut last) = ([0; 256], true, 0);
        for run in points.chunk_by(|a, b| a.team == b.team) {
            ends[usize::from(run[0].team())] += run.len();
            is_sorted &= std::mem::replace(&mut last, run[0].team) <= run[0].team;
        }
        let has_few = ends.iter().filter(|&&count| count > 0).count() <= MAX_SEPARATE_TEAMS;
        if has_few && !is_sorted {
            let mut total = 0;
            ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
            points.clone_into(&mut self.unsorted);
            for point in &self.unsorted {
                let end = &mut ends[usize::from(point.team())];
                points[std::mem::replace(end, end.wrapping_add(1))] = *point;
            }
        }
        has_few
    }
}
