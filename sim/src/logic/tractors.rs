//! Which tractor beams hold which ships.

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;
use phalanx_spatial::{Query, QueryBuffer, Reach};

use super::{LEAVES_PER_TASK, Outboxes};
use crate::jobs::Results;
use crate::stats::Stats;
use crate::world::{OrderKind, Planet, Run, ShipColumns};
use crate::{SpaceWar, Tractor, TractorHold};

#[derive(Default)]
pub(super) struct Tractors {
    /// The rows of the ships that are held, ascending.
    pub(super) held: Vec<u32>,
    /// The row of each ship that is held, and of its holder.
    pairs: Vec<(usize, usize)>,
    /// The state of each row, which is used while free beams search for ships.
    grips: Vec<Grip>,
    /// The rows of the ships that have a free beam, and may have something in its range.
    seekers: Vec<usize>,
    found: Outboxes<Vec<(u32, u32)>>,
    caught: QueryBuffer,
}

#[derive(Clone, Copy)]
struct Grip {
    /// Whether it is held already, or no beam here could hold it.
    is_unavailable: bool,
    free_beams: u8,
}

impl Tractors {
    /// A beam keeps its ship for as long as it can. On a search tick, free beams take the nearest
    /// enemies that are not yet held. Tractors choose in key order, so if two can reach a ship, the
    /// older gets it.
    ///
    /// This hides ships in the tree, so it must be the tick's last search.
    pub(super) fn update(
        &mut self,
        cx: &TickCtx<'_, SpaceWar>,
        stats: &Stats,
        jobs: &mut Results,
        planet: &mut Planet,
        runs: &[Run],
    ) {
        let (ships, holds) = (&*planet.ships, &mut planet.holds);
        self.pairs.clear();
        self.held.clear();
        let beams = runs.iter().filter_map(|run| stats.kind(run.1).tractor);
        let widest = beams.take_while(|_| jobs.searches).map(|it| it.max_radius).max();
        if holds.is_empty() && widest.is_none() {
            return;
        }
        cx.phase("tractors", || {
            let row = |key| jobs.index.find(&ships.key, key);
            let kept = holds.iter().filter_map(|hold| Some((row(hold.ship)?, row(hold.by)?)));
            self.pairs.extend(kept.filter(|&(ship, by)| can_hold(stats, ships, by, ship)));
        });
        if let Some(widest) = widest.filter(|_| !jobs.tree.is_empty()) {
            cx.phase("tractors", || {
                self.read_grips(stats, runs, widest);
                jobs.tree.hide(|row| self.grips[row as usize].is_unavailable);
            });
            self.find_seekers(cx, stats, jobs, ships);
            cx.phase("tractors", || self.catch(stats, jobs, ships));
        }
        self.pairs.sort_unstable();
        self.pairs.dedup_by_key(|pair| pair.0);
        let hold =
            |&(ship, by): &(usize, usize)| TractorHold { ship: ships.key[ship], by: ships.key[by] };
        holds.clear();
        holds.extend(self.pairs.iter().map(hold));
        self.held.extend(self.pairs.iter().map(|&(ship, _)| ship as u32));
    }

    /// `widest` is the radius of the largest ship that a beam here can hold.
    fn read_grips(&mut self, stats: &Stats, runs: &[Run], widest: Fx) {
        self.grips.clear();
        for (_, kind, rows) in runs {
            let kind = stats.kind(*kind);
            let is_unavailable = kind.stride == Fx::ZERO || kind.radius > widest;
            let free_beams = kind.tractor.map_or(0, |it| it.beams as u8);
            self.grips.resize(rows.end, Grip { is_unavailable, free_beams });
        }
        for &(ship, by) in &self.pairs {
            self.grips[ship].is_unavailable = true;
            self.grips[by].free_beams = self.grips[by].free_beams.saturating_sub(1);
        }
    }

    /// Most tractors in a large battle have nothing in range. The tree's fast search rules those
    /// out, on all threads.
    fn find_seekers(
        &mut self,
        cx: &TickCtx<'_, SpaceWar>,
        stats: &Stats,
        jobs: &Results,
        ships: &ShipColumns,
    ) {
        let Self { grips, seekers, found, .. } = self;
        seekers.clear();
        if !jobs.sides.is_plain() {
            return seekers.extend((0..grips.len()).filter(|&row| grips[row].free_beams > 0));
        }
        let reach_of = |row: u32| match grips[row as usize].free_beams {
            0 => Reach::NONE,
            _ => {
                beams_of(stats, ships, row as usize).map_or(Reach::NONE, |it| Reach::new(it.range))
            }
        };
        let tasks = jobs.tree.leaves().chunks(LEAVES_PER_TASK);
        let found = found.fill(cx, "tractors", tasks, |leaves, found| {
            jobs.tree.nearest_enemies(cx.kernels(), leaves, reach_of, found);
        });
        seekers.extend(found.iter().flat_map(|it| &it.0).map(|&(row, _)| row as usize));
        seekers.sort_unstable();
    }

    fn catch(&mut self, stats: &Stats, jobs: &Results, ships: &ShipColumns) {
        let Self { pairs, grips, seekers, caught, .. } = self;
        for &by in &*seekers {
            let Some(tractor) = beams_of(stats, ships, by) else { continue };
            let wanted = |row: u32| {
                !grips[row as usize].is_unavailable && can_hold(stats, ships, by, row as usize)
            };
            let query = Query::new(ships.position(by), tractor.range, grips[by].free_beams.into());
            let query = jobs.sides.enemies_of(stats, ships.faction[by], query);
            for row in jobs.tree.nearest(query, wanted, caught) {
                grips[row as usize].is_unavailable = true;
                pairs.push((row as usize, by));
            }
        }
    }
}

fn beams_of(stats: &Stats, ships: &ShipColumns, row: usize) -> Option<Tractor> {
    stats.kind(ships.kind[row]).tractor.filter(|_| ships.order_kind[row] != OrderKind::Sleep)
}

fn can_hold(stats: &Stats, ships: &ShipColumns, by: usize, ship: usize) -> bool {
    let victim = stats.kind(ships.kind[ship]);
    beams_of(stats, ships, by).is_some_and(|tractor| {
        stats.can_target(ships.faction[by], ships, ship)
            && victim.stride > Fx::ZERO
            && victim.radius <= tractor.max_radius
            && ships.position(by).is_within(tractor.range, ships.position(ship))
    })
}
