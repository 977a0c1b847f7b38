//! Generating the map of each [`Layout`].

use phalanx_engine::SimRng;
use phalanx_engine::math::{Angle, Fx, Vec2};

use super::graph::{SiteGraph, spacing};
use crate::Layout;

impl Layout {
    /// Generates a connected map of `count` sites.
    pub(super) fn generate(self, count: usize, rng: &mut SimRng) -> SiteGraph {
        // Only a web may use long links for its loops. In other layouts they would bridge the gaps
        // that give the layout its shape.
        let (mut graph, reach, loops_percent) = match self {
            Self::Web => (disc(count, rng), 180, 40),
            Self::Ring => (ring(count, rng), 145, 50),
            Self::Clusters => (clusters(count, rng), 145, 75),
            Self::Spiral => (spiral(count, rng), 145, 55),
        };
        add_loops(&mut graph, spacing(reach), loops_percent, rng);
        graph
    }
}

/// Sites packed round the centre.
fn disc(count: usize, rng: &mut SimRng) -> SiteGraph {
    let mut graph = SiteGraph::default();
    // Off the centre, so that a small disc is not always a wheel with a hub.
    graph.add_site(rng.in_disc(spacing(60)), 0, rng);
    while graph.len() < count {
        graph.grow(rng, |candidate| candidate.at.length_squared());
    }
    graph
}

fn ring(count: usize, rng: &mut SimRng) -> SiteGraph {
    // A large ring grows thicker as well as longer, or nobody would ever get round it.
    let length = (count * 7 / 10).min((count * 24).isqrt());
    let radius = spacing(100) * length as i32 / 44 * 7;
    let mut graph = wavy_loop(length, radius, rng);

    let stretches = 2 + length / 14;
    let neck = length / stretches;
    let middles: Vec<Vec2> = (0..stretches).map(|it| graph.at(it * length / stretches)).collect();
    let spur_sites = (count / 10).min(stretches * 2);
    for turn in 0..count - length - spur_sites {
        let middle = middles[turn % stretches];
        graph.grow(rng, |candidate| {
            let off_the_loop = (candidate.at.length() - radius).abs();
            (
                candidate.at.is_within(radius / 2, Vec2::ZERO),
                (candidate.at - middle).length() + off_the_loop,
            )
        });
    }

    let mut tips: Vec<usize> =
        (0..stretches).map(|it| it * length / stretches + neck / 2).collect();
    for _ in 0..spur_sites {
        let tip = &mut tips[rng.below(stretches as u32) as usize];
        *tip = graph.grow(rng, |candidate| (candidate.parent != *tip, -candidate.at.length()));
    }
    graph
}

/// The waves are small enough that no link is longer than the longest parent link.
fn wavy_loop(length: usize, radius: Fx, rng: &mut SimRng) -> SiteGraph {
    let mut graph = SiteGraph::default();
    let (first, phase, waves) = (rng.angle(), rng.angle(), rng.between(2..=3) as usize);
    for site in 0..length {
        let wave = (phase + share_of_turn(site * waves, length)).at(radius / 16).x;
        let distance = radius + wave + spacing(rng.between(-7..=7));
        graph.add_site((first + share_of_turn(site, length)).at(distance), 0, rng);
    }
    (0..length).for_each(|site| graph.join(site, (site + 1) % length));
    graph
}

fn clusters(count: usize, rng: &mut SimRng) -> SiteGraph {
    let groups = (count * 3 / 4).isqrt().max(3);
    // Each group is a disc. Scaling the site spacing by this factor leaves a gap between groups.
    let scale = Fx::ratio(70 + (count * 11_000 / groups).isqrt() as i32, 100);
    let plan = disc(groups, rng);
    let mut graph = SiteGraph::default();
    let mut centres = Vec::new();
    for group in plan.sites() {
        let centre = plan.at(group) * scale;
        graph.add_site(centre + rng.in_disc(spacing(30)), group, rng);
        centres.push((centre, rng.between(90..=110)));
    }
    while graph.len() < count {
        graph.grow(rng, |candidate| {
            let (centre, tightness) = centres[candidate.region];
            (candidate.at - centre).length() * tightness
        });
    }
    add_bridges(&mut graph);
    graph
}

/// Connects the regions with the shortest possible links, and adds links that save a long detour.
fn add_bridges(graph: &mut SiteGraph) {
    const LONGEST_SHORT_CUT: Fx = spacing(260);
    let long_way = (graph.len() as u32 / 2).isqrt() + 1;
    let mut bridged = Vec::new();
    for (a, b) in graph.facing_pairs(Fx::MAX) {
        let regions = (graph.region(a).min(graph.region(b)), graph.region(a).max(graph.region(b)));
        if regions.0 == regions.1 || bridged.contains(&regions) || !graph.may_join(a, b) {
            continue;
        }
        let hops = graph.hops_from(a)[b];
        let is_short_cut =
            hops >= long_way && graph.at(a).is_within(LONGEST_SHORT_CUT, graph.at(b));
        if hops == u32::MAX || is_short_cut {
            graph.join(a, b);
            bridged.push(regions);
        }
    }
}

fn spiral(count: usize, rng: &mut SimRng) -> SiteGraph {
    /// How far an arm's heading is from straight out: about 55°.
    const SWEEP: Angle = Angle(10_000);
    let arms = match count {
        ..14 => 2,
        14..120 => 3,
        _ => 4,
    };
    let mut graph = disc((count / 5).max(4), rng);
    let core = graph.len();
    let (first, sweep) = (rng.angle(), if rng.chance(1, 2) { SWEEP } else { Angle(0) - SWEEP });
    let outermost = |arm| {
        let outward = (first + share_of_turn(arm, arms)).at(Fx::ONE);
        graph.sites().max_by_key(|&site| graph.at(site).dot(outward)).unwrap_or_default()
    };
    let mut tips: Vec<usize> = (0..arms).map(outermost).collect();

    let length = ((count - core) * 3 / 4).min(arms * (count * 2).isqrt());
    let mut spine = Vec::new();
    for turn in 0..length {
        let tip = &mut tips[turn % arms];
        // An arm leaves the core straight, so that it stands clear of it.
        let heading = Angle::of(graph.at(*tip)) + if turn < arms { Angle(0) } else { sweep };
        let ahead = graph.at(*tip) + heading.at(spacing(100));
        let next = graph.grow(rng, |candidate| {
            (candidate.parent != *tip, (candidate.at - ahead).length_squared())
        });
        spine.push(Vec2::mean([graph.at(*tip), graph.at(next)]).unwrap_or_default());
        *tip = next;
    }

    // The remaining sites go beside the arms' links, as alternative routes. Arms taper, so the tips
    // get none.
    spine.truncate(length - arms);
    spine.drain(..arms.min(spine.len() - 1));
    rng.shuffle(&mut spine);
    for &beside in spine.iter().cycle().take(count - graph.len()) {
        graph.grow(rng, |candidate| (candidate.at - beside).length_squared());
    }
    graph
}

/// Links some pairs of facing sites, so that there are alternative routes. A link is always added,
/// if it is allowed, at a dead end or between two sites that are many hops apart.
fn add_loops(graph: &mut SiteGraph, reach: Fx, percent: u32, rng: &mut SimRng) {
    const BUSY: usize = 4;
    const DETOUR_HOPS: u32 = 4;
    for (a, b) in graph.facing_pairs(reach) {
        let is_busy = |site| graph.neighbours(site).len() >= BUSY;
        let is_needed =
            graph.is_dead_end(a) || graph.is_dead_end(b) || graph.hops_from(a)[b] >= DETOUR_HOPS;
        let is_wanted = !is_busy(a) && !is_busy(b) && rng.chance(percent, 100);
        if graph.may_join(a, b) && (is_needed || is_wanted) {
            graph.join(a, b);
        }
    }
}

fn share_of_turn(parts: usize, of: usize) -> Angle {
    Angle(((parts << u16::BITS) / of) as u16)
}
