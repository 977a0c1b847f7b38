//! Choosing homes: enemies far apart, and allies together.
//!
//! The sides' leaders are spread out first, and their allies are then placed around them. This is
//! tried from many starting sites. The result with the leaders farthest apart is kept, and ties go
//! to the fairest.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use phalanx_engine::SimRng;

use super::graph::{Hops, SiteGraph};

/// The search budget. One attempt costs the square of the number of homes, and all attempts
/// together cost about this much.
const EFFORT: usize = 10_000;
/// How many times each leader may move away from the others. Two leaders need only one.
const PASSES: usize = 3;

/// The site of each faction that has a home of its own.
pub(super) type Homes = BTreeMap<usize, usize>;

/// A faction that needs a home.
#[derive(Clone, Copy)]
pub(super) struct HomeRequest {
    pub(super) faction: usize,
    pub(super) is_seat: bool,
}

/// Chooses a home for each faction in `sides`. Each side must list its leader first, and the map
/// must have enough sites.
pub(super) fn choose(
    graph: &SiteGraph,
    hops: &Hops,
    sides: &[Vec<HomeRequest>],
    rng: &mut SimRng,
) -> Homes {
    let Some(first_side) = sides.first() else { return Homes::new() };
    let mut sites: Vec<usize> = graph.sites().collect();
    rng.shuffle(&mut sites);
    let search = Search { graph, hops, sides, sites };

    let count: usize = sides.iter().map(Vec::len).sum();
    let mut firsts = search.sites.clone();
    firsts.sort_by_key(|&site| !search.suits(first_side[0], site));
    firsts.truncate(EFFORT.div_ceil(count * count));
    let tries = firsts.into_iter().map(|first| search.fill_in(&search.spread_leaders(first)));
    let best = tries.max_by_key(|homes| search.score(homes)).unwrap_or_default();
    let factions = sides.iter().flatten().map(|request| request.faction);
    factions.zip(best.into_iter().flatten()).collect()
}

struct Search<'a> {
    graph: &'a SiteGraph,
    hops: &'a Hops,
    sides: &'a [Vec<HomeRequest>],
    /// Shuffled, so that the seed breaks ties.
    sites: Vec<usize>,
}

impl Search<'_> {
    /// A player's home should have two or three wormholes: a player can be blockaded behind one,
    /// and cannot guard four.
    fn suits(&self, request: HomeRequest, site: usize) -> bool {
        !request.is_seat || matches!(self.graph.neighbours(site).len(), 2..=3)
    }

    fn hops_to_nearest(&self, site: usize, others: &[usize]) -> u32 {
        others.iter().map(|&other| self.hops[site][other]).min().unwrap_or(u32::MAX)
    }

    fn best_free<M: Ord>(&self, taken: &[usize], score: impl Fn(usize) -> M) -> usize {
        let free = self.sites.iter().copied().filter(|site| !taken.contains(site));
        free.max_by_key(|&site| score(site)).expect("the homes were checked to fit")
    }

    /// The site of each side's leader.
    fn spread_leaders(&self, first: usize) -> Vec<usize> {
        let farthest = |side: usize, others: &[usize]| {
            let leader = self.sides[side][0];
            self.best_free(others, |it| (self.suits(leader, it), self.hops_to_nearest(it, others)))
        };
        let mut leaders = vec![first];
        for side in 1..self.sides.len() {
            leaders.push(farthest(side, &leaders));
        }
        for side in (0..leaders.len()).cycle().take(leaders.len() * PASSES) {
            let site = leaders.remove(side);
            let score =
                |it| (self.suits(self.sides[side][0], it), self.hops_to_nearest(it, &leaders));
            let other = farthest(side, &leaders);
            let site = if score(other) > score(site) { other } else { site };
            leaders.insert(side, site);
        }
        leaders
    }

    /// Returns the home sites of each side. Sides pick in turn, so that none gets all the best
    /// sites.
    fn fill_in(&self, leaders: &[usize]) -> Vec<Vec<usize>> {
        let mut homes: Vec<Vec<usize>> = leaders.iter().map(|&leader| vec![leader]).collect();
        let mut taken = leaders.to_vec();
        for rank in 1..self.sides.iter().map(Vec::len).max().unwrap_or(0) {
            for (side, requests) in self.sides.iter().enumerate() {
                let Some(&request) = requests.get(rank) else { continue };
                let enemies = all_but(leaders, side);
                let site = self.best_free(&taken, |site| {
                    let to_leader = self.hops[site][leaders[side]];
                    let to_enemy = self.hops_to_nearest(site, &enemies);
                    let has_room = self.hops_to_nearest(site, &taken) > 1;
                    let is_behind_the_front = to_leader < to_enemy;
                    let suits = self.suits(request, site);
                    (is_behind_the_front, has_room, suits, Reverse(to_leader), to_enemy)
                });
                homes[side].push(site);
                taken.push(site);
            }
        }
        homes
    }

    /// Scores a choice of homes. What matters most is that the leaders have suitable sites and are
    /// far apart. After that, all leaders should be equally far from their nearest enemy, and all
    /// sides should be nearest to equally many planets.
    fn score(&self, homes: &[Vec<usize>]) -> impl Ord + use<> {
        let leaders: Vec<usize> = homes.iter().map(|side| side[0]).collect();
        let sides = 0..leaders.len();
        let suited = sides.clone().filter(|&it| self.suits(self.sides[it][0], leaders[it])).count();
        let to_enemy = |side| self.hops_to_nearest(leaders[side], &all_but(&leaders, side));
        let distances: Vec<u32> = sides.map(to_enemy).collect();

        let mut shares = vec![0; homes.len()];
        for site in self.graph.sites() {
            let hops: Vec<u32> = homes.iter().map(|it| self.hops_to_nearest(site, it)).collect();
            let least = hops.iter().min();
            shares
                .iter_mut()
                .zip(&hops)
                .for_each(|(it, hops)| *it += u32::from(Some(hops) == least));
        }
        let least = distances.iter().copied().min();
        (suited, least, Reverse(spread(&distances)), Reverse(spread(&shares)))
    }
}

fn all_but(sites: &[usize], place: usize) -> Vec<usize> {
    [&sites[..place], &sites[place + 1..]].concat()
}

fn spread(values: &[u32]) -> u32 {
    values.iter().max().zip(values.iter().min()).map_or(0, |(most, least)| most - least)
}
