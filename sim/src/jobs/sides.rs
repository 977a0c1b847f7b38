//! Who can fire at whom at one planet, in the form that the target search needs.
//!
//! The tree's fast search takes any point of another team for an enemy. That is exact while all
//! sides are hostile and nothing is cloaked. Otherwise the tree holds only ships that somebody can
//! fire at, and sides with the same enemies form one team. Only cloaked ships, and sides that are
//! at peace with another team, then need a slower search of their own.

use phalanx_spatial::{BoxTree, Executor, Query};

use crate::stats::Stats;
use crate::world::{Run, ShipColumns};

#[derive(Default)]
pub(crate) struct Sides {
    /// The faction slots that have ships or shots here, ascending. It is empty if the fast search is exact.
    sides: Vec<Side>,
}

#[derive(Clone, Copy)]
pub(crate) struct Side {
    slot: u8,
    /// Its team in the tree.
    team: u8,
    /// Whether it has ships here that are not cloaked.
    is_visible: bool,
    /// Whether any of its enemies is here, and whether any has ships that are not cloaked.
    has_enemy: bool,
    pub(crate) sees_enemy: bool,
    /// Whether all other teams in the tree are its enemies.
    fights_all: bool,
}

impl Sides {
    pub(super) fn read(&mut self, stats: &Stats, runs: &[Run], shooters: &[u8], has_cloaks: bool) {
        let sides = &mut self.sides;
        sides.clear();
        if !stats.has_peace() && !has_cloaks {
            return;
        }
        let mut has_cloaked = false;
        let ships = runs.iter().map(|&(slot, kind, _)| (slot, Some(stats.kind(kind).is_cloaked)));
        // A faction whose last ship has died can still have shots in flight, which may splash.
        let shots = shooters.chunk_by(|a, b| a == b).map(|run| (run[0], None));
        for (slot, is_cloaked) in ships.chain(shots) {
            let place =
                sides.binary_search_by_key(&slot, |side| side.slot).unwrap_or_else(|place| {
                    let (team, no) = (slot, false);
                    let side = Side {
                        slot,
                        team,
                        is_visible: no,
                        has_enemy: no,
                        sees_enemy: no,
                        fights_all: no,
                    };
                    sides.insert(place, side);
                    place
                });
            sides[place].is_visible |= is_cloaked == Some(false);
            has_cloaked |= is_cloaked == Some(true);
        }
        let is_plain = |a: &Side, b: &Side| {
            stats.are_hostile(a.slot, b.slot) || stats.alliance(a.slot) == stats.alliance(b.slot)
        };
        if !has_cloaked && sides.iter().all(|a| sides.iter().all(|b| is_plain(a, b))) {
            return sides.clear();
        }
        let hostile = |a: &Side, b: &Side| stats.are_hostile(a.slot, b.slot);
        for place in 0..sides.len() {
            let side = sides[place];
            let is_alike =
                |it: &&Side| sides.iter().all(|to| hostile(it, to) == hostile(&side, to));
            sides[place] = Side {
                team: sides.iter().find(is_alike).map_or(side.slot, |first| first.slot),
                has_enemy: sides.iter().any(|it| hostile(&side, it)),
                sees_enemy: sides.iter().any(|it| hostile(&side, it) && it.is_visible),
                ..side
            };
        }
        for place in 0..sides.len() {
            let side = sides[place];
            let mut others = sides.iter().filter(|it| it.has_enemy && it.team != side.team);
            sides[place].fights_all = others.all(|it| hostile(&side, it));
        }
    }

    /// Whether every ship can fire at every ship of another alliance.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.sides.is_empty()
    }

    /// The side of a faction slot that has ships here, unless the planet [is plain](Self::is_plain).
    pub(crate) fn of(&self, slot: u8) -> Option<Side> {
        self.sides.binary_search_by_key(&slot, |side| side.slot).ok().map(|it| self.sides[it])
    }

    /// Limits a search of the tree to the enemies of this faction slot.
    #[inline]
    pub(crate) fn enemies_of(&self, stats: &Stats, slot: u8, query: Query) -> Query {
        let at_peace = self.sides.iter().filter(|side| !stats.are_hostile(slot, side.slot));
        match self.is_plain() {
            true => query.except_team(stats.alliance(slot)),
            false => query.except_teams(at_peace.map(|side| side.team)),
        }
    }

    /// Whether the tree's fast search is exact for the ships of this faction slot and kind.
    pub(crate) fn has_fast_search(&self, stats: &Stats, slot: u8, kind: u16) -> bool {
        self.of(slot).is_none_or(|side| side.fights_all && !stats.kind(kind).is_cloaked)
    }

    /// Rebuilds `tree` from the ships that somebody here can fire at.
    pub(crate) fn fill_tree(
        &self,
        stats: &Stats,
        ships: &ShipColumns,
        tree: &mut BoxTree,
        executor: &impl Executor,
    ) {
        if self.is_plain() {
            return ships.fill_tree(tree, executor, &stats.alliances);
        }
        let members = ships.runs().filter_map(|(slot, kind, rows)| {
            let side = self.of(slot).filter(|it| it.has_enemy && !stats.kind(kind).is_cloaked)?;
            Some(rows.map(move |row| (row, side.team)))
        });
        tree.rebuild_from(executor.kernels(), ships.points(), members.flatten());
    }
}
