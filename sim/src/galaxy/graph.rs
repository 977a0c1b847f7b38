//! A galaxy map under construction: a graph of sites, with links that never cross.
//!
//! Each site generates candidate positions at about [`MAP_SPACING`] from itself. A layout chooses
//! which candidate becomes the next site, which is then linked to its parent. The graph is
//! therefore connected and evenly spaced, whatever the layout chooses.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use phalanx_engine::SimRng;
use phalanx_engine::math::{Angle, Fx, Vec2};

use crate::create::MAP_SPACING;

/// How far a candidate is from its parent, in percent of [`MAP_SPACING`].
const LINK_PERCENT: RangeInclusive<i32> = 88..=112;
/// The least distance from a candidate to any site. It is over `1/√2` of the longest parent link,
/// so parent links cannot cross.
const GAP: Fx = spacing(82);
/// The least distance from a candidate to the sites of other regions.
const REGION_GAP: Fx = spacing(160);
/// How many candidates each site generates.
const CANDIDATES: u16 = 12;
/// A site with this many links is chosen last as a parent, which leaves it spare links for loops
/// and bridges.
const MAX_PARENT_LINKS: usize = 4;
/// The most links that a site can have.
const MOST_LINKS: usize = 6;

/// A percentage of [`MAP_SPACING`].
pub(super) const fn spacing(percent: i32) -> Fx {
    Fx::from_wide(MAP_SPACING.wide() * percent as i64 / 100)
}

/// The fewest links between any two sites: `hops[from][to]`.
pub(super) type Hops = Vec<Vec<u32>>;

#[derive(Default)]
pub(super) struct SiteGraph {
    sites: Vec<Site>,
    candidates: Vec<Candidate>,
}

struct Site {
    at: Vec2,
    region: usize,
    neighbours: Vec<usize>,
}

/// A place with room for a new site.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) at: Vec2,
    pub(super) parent: usize,
    pub(super) region: usize,
}

impl Site {
    fn crowds(&self, candidate: &Candidate) -> bool {
        self.at
            .is_within(if self.region == candidate.region { GAP } else { REGION_GAP }, candidate.at)
    }
}

impl SiteGraph {
    pub(super) fn len(&self) -> usize {
        self.sites.len()
    }

    pub(super) fn sites(&self) -> Range<usize> {
        0..self.len()
    }

    pub(super) fn at(&self, site: usize) -> Vec2 {
        self.sites[site].at
    }

    pub(super) fn region(&self, site: usize) -> usize {
        self.sites[site].region
    }

    pub(super) fn neighbours(&self, site: usize) -> &[usize] {
        &self.sites[site].neighbours
    }

    pub(super) fn is_dead_end(&self, site: usize) -> bool {
        self.neighbours(site).len() < 2
    }

    /// Each link once, the lower site first.
    pub(super) fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        let from = |a| self.neighbours(a).iter().map(move |&b| (a, b));
        self.sites().flat_map(from).filter(|(a, b)| a < b)
    }

    /// Adds a site with no links. The caller must make sure that there is room for it.
    pub(super) fn add_site(&mut self, at: Vec2, region: usize, rng: &mut SimRng) -> usize {
        let (parent, site) = (self.len(), Site { at, region, neighbours: Vec::new() });
        self.candidates.retain(|candidate| !site.crowds(candidate));
        let first = rng.angle();
        for turn in 0..CANDIDATES {
            let direction = first + Angle(turn * (u16::MAX / CANDIDATES));
            let candidate = Candidate {
                at: at + direction.at(spacing(rng.between(LINK_PERCENT))),
                parent,
                region,
            };
            if !self.sites.iter().rev().any(|other| other.crowds(&candidate)) {
                self.candidates.push(candidate);
            }
        }
        self.sites.push(site);
        parent
    }

    /// Turns the candidate with the lowest cost into a site, and links it to its parent.
    pub(super) fn grow<C: Ord>(
        &mut self,
        rng: &mut SimRng,
        cost: impl Fn(&Candidate) -> C,
    ) -> usize {
        let is_full =
            |candidate: &Candidate| self.neighbours(candidate.parent).len() >= MAX_PARENT_LINKS;
        let candidate =
            self.candidates.iter().min_by_key(|candidate| (is_full(candidate), cost(candidate)));
        let candidate = *candidate.expect("the outermost site has room beyond it");
        let site = self.add_site(candidate.at, candidate.region, rng);
        self.join(candidate.parent, site);
        site
    }

    /// Links two sites. The caller must make sure that the link crosses no other.
    pub(super) fn join(&mut self, a: usize, b: usize) {
        self.sites[a].neighbours.push(b);
        self.sites[b].neighbours.push(a);
    }

    /// Whether two sites are not yet linked, and each has a link to spare.
    pub(super) fn may_join(&self, a: usize, b: usize) -> bool {
        let has_room = |site| self.neighbours(site).len() < MOST_LINKS;
        a != b && !self.neighbours(a).contains(&b) && has_room(a) && has_room(b)
    }

    /// The pairs within `reach` that have no third site in the circle between them, nearest first.
    ///
    /// These are the edges of the Gabriel graph. Every parent link is such an edge, no two of them
    /// cross, and with a large enough `reach` they connect any set of sites.
    pub(super) fn facing_pairs(&self, reach: Fx) -> Vec<(usize, usize)> {
        let face = |&(a, b): &(usize, usize)| {
            let is_between = |c| (self.at(a) - self.at(c)).dot(self.at(b) - self.at(c)) <= 0;
            self.at(a).is_within(reach, self.at(b))
                && !self.sites().any(|c| c != a && c != b && is_between(c))
        };
        let pairs = self.sites().flat_map(|b| (0..b).map(move |a| (a, b)));
        let mut pairs: Vec<_> = pairs.filter(face).collect();
        pairs.sort_by_key(|&(a, b)| (self.at(a) - self.at(b)).length_squared());
        pairs
    }

    /// Gives a site one more link: the shortest that crosses no other.
    pub(super) fn join_to_nearest(&mut self, site: usize) {
        let mut others: Vec<_> = self.sites().filter(|&to| self.may_join(site, to)).collect();
        others.sort_by_key(|&to| (self.at(to) - self.at(site)).length_squared());
        let is_clear = |&to: &usize| !self.links().any(|link| self.cross((site, to), link));
        if let Some(to) = others.into_iter().find(is_clear) {
            self.join(site, to);
        }
    }

    fn cross(&self, one: (usize, usize), other: (usize, usize)) -> bool {
        let parts = |(a, b), (c, d)| {
            let normal = (self.at(b) - self.at(a)).perpendicular();
            let side = |site| normal.dot(self.at(site) - self.at(a)).signum();
            side(c) * side(d) < 0
        };
        parts(one, other) && parts(other, one)
    }

    pub(super) fn hops(&self) -> Hops {
        self.sites().map(|from| self.hops_from(from)).collect()
    }

    /// The hops to each site, or `u32::MAX` where there is no way.
    pub(super) fn hops_from(&self, from: usize) -> Vec<u32> {
        let mut hops = vec![u32::MAX; self.len()];
        hops[from] = 0;
        let mut queue = VecDeque::from([from]);
        while let Some(site) = queue.pop_front() {
            for &next in self.neighbours(site) {
                if hops[next] == u32::MAX {
                    hops[next] = hops[site] + 1;
                    queue.push_back(next);
                }
            }
        }
        hops
    }
}
