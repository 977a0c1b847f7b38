//! A kind of faction with each of the classic mistakes planted in it.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use phalanx_engine::State;
use phalanx_factions::base_game;
use phalanx_sim::{Faction, SpaceWar, Stage};
use phalanx_tests::Subject;

/// The step on which every bug first shows.
pub(super) const STEP: u64 = 30;

/// Factions that run the same code, and are not to blame.
const BYSTANDERS: u64 = 7;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bug {
    Counter,
    Clock,
    HashOrder,
    Race,
    Cache,
    ThreadCount,
    /// Of the ships that are nearest to the origin, a hash map picks one.
    Tie,
    Panic,
    Fixed,
}

struct Buggy {
    bug: Bug,
    hidden: AtomicU64,
    cache: OnceLock<u64>,
}

#[derive(State, Clone, Default)]
struct Ledger {
    /// It is first in the state and differs too, but only as an effect.
    total: u64,
    seconds: u64,
    counted: u64,
    time: u64,
    order: u64,
    ticket: u64,
    cached: u64,
    share: u64,
    nearest: u32,
}

impl Faction for Buggy {
    const KIND: &'static str = "buggy";
    type Settings = ();
    type Data = Ledger;
    type Shared = ();
    type Command = ();
    type Memory = ();

    fn stage1(&self, _: &mut Stage<'_, Self>, ledger: &mut Ledger) {
        ledger.seconds += 1;
    }

    fn stage2(&self, cx: &mut Stage<'_, Self>, ledger: &mut Ledger) {
        let count = || self.hidden.fetch_add(1, Ordering::Relaxed);
        let ticket = if self.bug == Bug::Race { count() % (BYSTANDERS + 1) } else { 0 };
        if cx.world().faction(cx.faction()).unwrap().name() != "culprit" {
            return;
        }
        let era = cx.tick() / STEP + 1;
        let cached = *self.cache.get_or_init(|| era);
        match self.bug {
            _ if cx.tick() < STEP => {}
            Bug::Counter => ledger.counted = count() + 1,
            Bug::Clock => ledger.time = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64,
            Bug::HashOrder => {
                let set: HashSet<u64> = (0..64).collect();
                ledger.order = set.iter().fold(0, |sum, n| sum.wrapping_mul(67).wrapping_add(*n));
            }
            Bug::Race => ledger.ticket = ticket + 1,
            Bug::Cache => ledger.cached = cached,
            Bug::ThreadCount => ledger.share = 600 / rayon::current_num_threads() as u64,
            Bug::Tie => {
                let ships = cx.world().planets().flat_map(|planet| planet.ships());
                let distances: HashMap<_, _> =
                    ships.map(|it| (it.key().number(), it.position().length_squared())).collect();
                ledger.nearest = distances.into_iter().min_by_key(|it| it.1).map_or(0, |it| it.0);
            }
            Bug::Panic => panic!("the culprit gives up"),
            Bug::Fixed => {}
        }
    }

    fn stage3(&self, _: &mut Stage<'_, Self>, ledger: &mut Ledger) {
        let Ledger { counted, time, order, ticket, cached, share, .. } = *ledger;
        ledger.total = counted ^ time ^ order ^ ticket ^ cached ^ share;
    }
}

/// A small match with `bug` in it, and a game that shares nothing with any other.
pub(super) fn planted(bug: Bug) -> Subject<SpaceWar> {
    planted_among(bug, &[(4, [0, 0])])
}

/// Like [`planted`], with blocks of these many ships at these points.
pub(super) fn planted_among(bug: Bug, blocks: &[(u32, [i32; 2])]) -> Subject<SpaceWar> {
    let faction = |name: &str, kind| format!("[[faction]]\nname = {name:?}\nkind = {kind:?}\n");
    let mut text = "name = \"Bugs\"\nseed = 5\n".to_owned();
    text += &(faction("red", "player") + &faction("culprit", Buggy::KIND));
    text.extend((0..BYSTANDERS).map(|number| faction(&format!("bystander-{number}"), Buggy::KIND)));
    text += "[[planet]]\nname = \"field\"\n";
    text.extend(blocks.iter().map(|(count, at)| {
        format!(
            "[[planet.fleet]]\nfaction = \"red\"\nship = \"dart\"\ncount = {count}\nat = {at:?}\n"
        )
    }));
    let buggy = Buggy { bug, hidden: AtomicU64::new(0), cache: OnceLock::new() };
    Subject::with_props(base_game().with_faction(buggy), &text, 60)
}
