//! Counts what each side loses in the battles that the viewer sees, and what destroys it.
//!
//! The simulation keeps no such record, so it is worked out from successive snapshots.

mod deaths;
mod panel;
mod remote;
mod report;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use phalanx_engine::Snapshot;
use phalanx_sim::{FactionKey, PlanetKey, PlanetView, ShipKey, SpaceWar, TICKS_PER_SECOND};

use super::Play;
use crate::look::own_side;
pub(super) use deaths::is_boarding;
use deaths::{Death, Roster};
pub(super) use report::{CampReport, Outcome, Report};

const SECOND: u64 = TICKS_PER_SECOND as u64;
/// A battle is over after this many ticks with no shot and no loss.
const QUIET_TICKS: u64 = 8 * SECOND;
/// Fighting that resumes within this many ticks belongs to the same battle.
const LULL_TICKS: u64 = 30 * SECOND;
/// The share of a camp's recent losses that is still recent after one more tick.
const RECENT_KEPT: f32 = 0.99;

/// The latest battle at each planet.
#[derive(Default)]
pub(super) struct Battles {
    tallies: BTreeMap<PlanetKey, Tally>,
    /// The viewer for whom the tallies were counted.
    viewer: Option<FactionKey>,
    /// The ships in the latest snapshot, at each planet whose losses were counted for it.
    rosters: BTreeMap<PlanetKey, Roster>,
    panel: panel::Panel,
    /// While streaming, the latest counts of ships.
    census: Option<remote::Census>,
}

/// The losses of one battle, and their causes.
pub(super) struct Tally {
    /// The faction whose allies are the friends. It is the viewer's, if that takes part.
    anchor: FactionKey,
    camps: [Forces; 2],
    /// The ticks of the first and the last shot or loss.
    began: u64,
    last_fought: u64,
    /// What `last_fought` was when the battle was last reported.
    reported: Option<u64>,
    is_estimate: bool,
    is_over: bool,
    is_in_sight: bool,
}

/// One of the two sides of a battle. A faction that is neutral to the friends is in neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Camp {
    Friends,
    Foes,
}

/// A number of ships, and one faction's ship type that they are counted under.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Count {
    pub(super) faction: FactionKey,
    pub(super) ship: String,
    pub(super) ships: u32,
}

/// A faction, and the name of one of its ship types.
type Combatant = (FactionKey, String);

#[derive(Default)]
struct Forces {
    /// The strongest faction, when the camp last had ships here.
    leader: Option<FactionKey>,
    ships: u32,
    strength: u64,
    first_strength: u64,
    peak_strength: u64,
    strength_lost: u64,
    recent_strength_lost: f32,
    /// The ships lost, by what destroyed them, if that is known, and by what they were.
    losses: BTreeMap<(Option<Combatant>, Combatant), u32>,
}

/// One planet in two successive snapshots.
#[derive(Clone, Copy)]
struct Observation<'a> {
    before: PlanetView<'a>,
    after: PlanetView<'a>,
    viewer: Option<FactionKey>,
    is_streamed: bool,
    /// Whether the viewer still sees the planet in the later snapshot.
    is_in_sight: bool,
    tick: u64,
    ticks: u64,
}

impl Play {
    /// Counts the losses from an earlier snapshot to the present one. The differences that a
    /// repair or a seek makes are not losses.
    pub(super) fn count_losses(&mut self, old: &Snapshot<SpaceWar>, is_repaired: bool) {
        let (world, tick, viewer) = (self.snapshot.world(), self.snapshot.tick(), self.viewer);
        let mut tallies = std::mem::take(&mut self.battles.tallies);
        if std::mem::replace(&mut self.battles.viewer, viewer) != viewer || tick < old.tick() {
            tallies.clear();
        }
        // A streaming player is sent all the ships of one planet only.
        let is_streamed = self.reported.is_some();
        let mut rosters = std::mem::take(&mut self.battles.rosters);
        for after in world.planets() {
            let key = after.key();
            let is_whole = !is_streamed || key == self.planet;
            let is_fought_over = |it: PlanetView<'_>| it.shots().len() > 0 || it.is_contested();
            let before = old.world().planet(key);
            let before = before.filter(|&it| is_whole && is_fought_over(it) && self.sees(it));
            let is_in_sight = self.sees(after);
            let ticks = tick.saturating_sub(old.tick());
            if let Some(before) = before.filter(|_| !is_repaired) {
                let seen =
                    Observation { before, after, viewer, is_streamed, is_in_sight, tick, ticks };
                let earlier = rosters.remove(&key).unwrap_or_else(|| Roster::of(before));
                let later = Roster::of(after);
                observe(&mut tallies, seen, &earlier.without(&later));
                self.battles.rosters.insert(key, later);
            }
            if let Some(tally) = tallies.get_mut(&key) {
                tally.follow(after, viewer, is_in_sight, tick);
            }
        }
        self.battles.tallies = tallies;
        self.battles.panel.invalidate();
    }
}

impl Battles {
    /// The battle that is being fought at a planet, or else the last one there.
    pub(super) fn at(&self, planet: PlanetKey) -> Option<&Tally> {
        self.tallies.get(&planet)
    }
}

fn observe(tallies: &mut BTreeMap<PlanetKey, Tally>, seen: Observation<'_>, gone: &[ShipKey]) {
    let deaths = deaths::among(seen, gone);
    if deaths.is_empty() && seen.before.shots().len() == 0 {
        return;
    }
    let Some(tally) = open_tally(tallies, seen.before, seen.viewer, seen.tick) else { return };
    for forces in &mut tally.camps {
        forces.recent_strength_lost *= RECENT_KEPT.powf(seen.ticks as f32);
    }
    deaths.iter().for_each(|death| tally.add(death));
}

/// Notes that there is fighting at a planet, and returns the tally of the battle that it belongs to.
fn open_tally<'a>(
    tallies: &'a mut BTreeMap<PlanetKey, Tally>,
    planet: PlanetView<'_>,
    viewer: Option<FactionKey>,
    tick: u64,
) -> Option<&'a mut Tally> {
    let anchor = anchor_at(planet, viewer)?;
    let is_own = |faction| own_side(planet.world(), viewer) == Some(faction);
    let goes_on =
        |it: &Tally| tick <= it.last_fought + LULL_TICKS && (is_own(it.anchor) || !is_own(anchor));
    if !tallies.get(&planet.key()).is_some_and(goes_on) {
        let mut new = Tally {
            anchor,
            camps: Default::default(),
            began: tick,
            last_fought: tick,
            reported: None,
            is_estimate: false,
            is_over: false,
            is_in_sight: true,
        };
        new.count_forces(planet, viewer);
        new.camps.iter_mut().for_each(|it| it.first_strength = it.strength);
        tallies.insert(planet.key(), new);
    }
    let tally = tallies.get_mut(&planet.key())?;
    (tally.last_fought, tally.is_over) = (tick.max(tally.last_fought), false);
    Some(tally)
}

/// The faction from whose point of view a battle is counted: the viewer's own, if it or an ally is
/// there, or else the strongest that has an enemy there.
fn anchor_at(planet: PlanetView<'_>, viewer: Option<FactionKey>) -> Option<FactionKey> {
    let own = own_side(planet.world(), viewer).filter(|&own| planet.team_strength(own) > 0);
    let fighting = strengths(planet, viewer).filter(|it| planet.threat_to(it.faction) > 0);
    own.or_else(|| fighting.max_by_key(|it| it.strength).map(|it| it.faction))
}

fn strengths(
    planet: PlanetView<'_>,
    viewer: Option<FactionKey>,
) -> impl Iterator<Item = phalanx_sim::Strength> {
    let seen = viewer.map(|own| planet.strengths_seen_by(own));
    let all = viewer.is_none().then(|| planet.strengths());
    seen.into_iter().flatten().chain(all.into_iter().flatten())
}

impl Tally {
    pub(super) fn is_over(&self) -> bool {
        self.is_over
    }

    /// How many ships a camp has lost.
    pub(super) fn lost(&self, camp: Camp) -> u32 {
        self.camps[camp as usize].losses.values().sum()
    }

    /// The types that have destroyed a camp's ships, the deadliest first. A loss to anything but a
    /// weapon is left out.
    pub(super) fn killers(&self, camp: Camp) -> Vec<Count> {
        let losses = self.camps[camp as usize].losses.iter();
        ranked(losses.filter_map(|((killer, _), &ships)| Some((killer.as_ref()?, ships))))
    }

    /// The types that a camp has lost, the most numerous first.
    pub(super) fn victims(&self, camp: Camp) -> Vec<Count> {
        let losses = self.camps[camp as usize].losses.iter();
        ranked(losses.map(|((_, victim), &ships)| (victim, ships)))
    }

    /// The part of a camp's [`victims`](Self::victims) that one of its
    /// [`killers`](Self::killers) has destroyed.
    fn victims_of(&self, camp: Camp, killer: &Count) -> Vec<Count> {
        let is_killer = |it: &Combatant| it.0 == killer.faction && it.1 == killer.ship;
        let losses = self.camps[camp as usize].losses.iter();
        let losses = losses.filter(|((by, _), _)| by.as_ref().is_some_and(is_killer));
        ranked(losses.map(|((_, victim), &ships)| (victim, ships)))
    }

    /// The camp that would clearly outlast the other, at the present rates of loss.
    fn winner(&self) -> Option<Camp> {
        let [friends, foes] = &self.camps;
        // Until much has been lost, a camp is expected to lose in proportion to its enemy's strength.
        let endurance = |own: &Forces, other: &Forces| {
            own.strength as f32 / (own.recent_strength_lost + 0.03 * other.strength as f32 + 1.0)
        };
        let (ours, theirs) = (endurance(friends, foes), endurance(foes, friends));
        (ours > 1.5 * theirs)
            .then_some(Camp::Friends)
            .or((theirs > 1.5 * ours).then_some(Camp::Foes))
    }

    fn camp_of(&self, planet: PlanetView<'_>, faction: FactionKey) -> Option<Camp> {
        let world = planet.world();
        let foes = world.are_hostile(self.anchor, faction).then_some(Camp::Foes);
        world.are_allied(self.anchor, faction).then_some(Camp::Friends).or(foes)
    }

    fn add(&mut self, Death { ship, killer }: &Death<'_>) {
        let Some(camp) = self.camp_of(ship.planet(), ship.faction()) else { return };
        let (forces, strength) = (&mut self.camps[camp as usize], ship.stats().strength);
        forces.strength_lost += u64::from(strength);
        forces.recent_strength_lost += strength as f32;
        let killer = killer.map(|(faction, kind)| (faction, kind.name.clone()));
        let victim = (ship.faction(), ship.ship_type().name.clone());
        *forces.losses.entry((killer, victim)).or_default() += 1;
    }

    /// Updates the forces, and ends the battle once the fighting has stopped or is out of sight.
    fn follow(
        &mut self,
        planet: PlanetView<'_>,
        viewer: Option<FactionKey>,
        is_in_sight: bool,
        tick: u64,
    ) {
        if self.is_over {
            return;
        }
        if is_in_sight {
            self.count_forces(planet, viewer);
        } else if viewer == Some(self.anchor) {
            let own = &mut self.camps[Camp::Friends as usize];
            (own.ships, own.strength) = (0, 0);
        }
        let is_decided = self.camps.iter().any(|it| it.ships == 0) && tick > self.last_fought;
        self.is_over = !is_in_sight || is_decided || tick > self.last_fought + QUIET_TICKS;
        self.is_in_sight = is_in_sight;
    }

    fn count_forces(&mut self, planet: PlanetView<'_>, viewer: Option<FactionKey>) {
        for camp in [Camp::Friends, Camp::Foes] {
            let own = strengths(planet, viewer);
            let own =
                Vec::from_iter(own.filter(|it| self.camp_of(planet, it.faction) == Some(camp)));
            let forces = &mut self.camps[camp as usize];
            forces.ships = own.iter().map(|it| it.ships).sum();
            forces.strength = own.iter().fold(0, |sum, it| sum.saturating_add(it.strength));
            forces.peak_strength = forces.peak_strength.max(forces.strength);
            let strongest = own.iter().max_by_key(|it| it.strength);
            forces.leader = strongest.map(|it| it.faction).or(forces.leader);
        }
    }
}

fn ranked<'a>(counts: impl Iterator<Item = (&'a Combatant, u32)>) -> Vec<Count> {
    let mut sums = BTreeMap::<_, u32>::new();
    counts.for_each(|(who, ships)| *sums.entry(who).or_default() += ships);
    let count = |((faction, ship), ships): (&Combatant, u32)| Count {
        faction: *faction,
        ship: ship.clone(),
        ships,
    };
    let mut ranked = Vec::from_iter(sums.into_iter().map(count));
    ranked.sort_by_key(|it| Reverse(it.ships));
    ranked
}
