//! Script functions that find, count and add up ships.
//!
//! A search tests each run of alike ships once, and single ships only for the parts of the filter
//! that can differ within a run. It is charged in the same way.

use std::sync::Arc;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_factions::squad;
use phalanx_sim::{FactionKey, PlanetKey, ShipRun, ShipType, ShipView, World};

use super::function::{Function, function, modifier, named, ship_type};
use crate::script::args::{Args, Outcome, give};
use crate::script::call::Call;
use crate::script::hooks::IN_PLAY;
use crate::script::meter::{ErrorMessage, charge};
use crate::script::thing::Ship;

/// The ships that one operation pays for: to pass over at a planet that lacks the faction, to split
/// into runs, to add to a group, and to test or measure.
const SKIPPED_PER_OPERATION: usize = 1024;
const SCANNED_PER_OPERATION: usize = 256;
const LISTED_PER_OPERATION: usize = 16;
const TESTED_PER_OPERATION: usize = 8;

type Measure = fn(ShipView<'_>) -> i64;

/// What can be added up, and how many tests of a ship it costs to measure one. `None` means that
/// the measure is the same for all ships of a run.
const MEASURES: [(&str, (Measure, Option<usize>)); 7] = [
    ("hull", (|ship| ship.hull().trunc().into(), Some(1))),
    ("shield", (|ship| ship.shield().trunc().into(), Some(1))),
    ("strength", (|ship| ship.strength().cast_signed(), Some(3))),
    ("max_hull", (|ship| ship.stats().hull.trunc().into(), None)),
    ("damage", (|ship| ship.stats().damage.trunc().into(), None)),
    ("cost", (|ship| ship.ship_type().cost.into(), None)),
    ("energy", (|ship| ship.ship_type().energy.into(), None)),
];

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("ships(filter?)", IN_PLAY, "A group of ships, by default all those of `me`. The filter is a map of any of: `planet` (one or a list), `faction`, `enemies` (true for those of all enemies), `all` (true for those of all factions), `type`, `tag`, `modifier`, `without_modifier`, `cloaked`, `idle`, `mobile`, `near` (a point) with `within` (a distance), and `limit`. With `enemies`, cloaked ships are left out unless `cloaked` is given.", ships),
    function("count_ships(filter?)", IN_PLAY, "How many ships `ships` would give. It builds no group, and so costs far less.", count_ships),
    function("sum_ships(measure, filter?)", IN_PLAY, "The sum over those ships of \"hull\", \"shield\", \"strength\", \"max_hull\", \"damage\", \"cost\" or \"energy\".", sum_ships),
];

struct Filter<'a> {
    world: &'a World,
    me: FactionKey,
    planets: Option<Vec<PlanetKey>>,
    faction: Option<FactionKey>,
    enemies: bool,
    ship_type: Option<&'a ShipType>,
    tag: Option<String>,
    modifier: Option<String>,
    without_modifier: Option<String>,
    cloaked: Option<bool>,
    mobile: Option<bool>,
    idle: Option<bool>,
    circle: Option<(Vec2, Fx)>,
    limit: usize,
}

impl<'a> Filter<'a> {
    fn read(call: &'a Call<'_>, args: &Args<'_, '_>, place: usize) -> Result<Self, ErrorMessage> {
        #[rustfmt::skip]
        let keys = [
            "planet", "faction", "enemies", "all", "type", "tag", "modifier", "without_modifier",
            "cloaked", "idle",
            "mobile", "near", "within", "limit",
        ];
        let (given, me) = (args.options(place, &keys)?, call.me());
        let (enemies, all) = (given.get("enemies")? == Some(true), given.get("all")? == Some(true));
        let (centre, within) = (given.get::<Vec2>("near")?, given.get::<Fx>("within")?);
        if centre.is_some() != within.is_some() {
            return Err("`near` and `within` go together".into());
        }
        let name: Option<String> = given.get("type")?;
        Ok(Self {
            world: call.world()?,
            me,
            planets: given.get("planet")?,
            faction: given.get("faction")?.or((!enemies && !all).then_some(me)),
            enemies,
            ship_type: name.map(|name| ship_type(call, &name)).transpose()?.map(|it| it.1),
            tag: given.get("tag")?,
            modifier: given.get("modifier")?.map(|name| modifier(call, name)).transpose()?,
            without_modifier: given
                .get("without_modifier")?
                .map(|name| modifier(call, name))
                .transpose()?,
            cloaked: given.get("cloaked")?.or(enemies.then_some(false)),
            mobile: given.get("mobile")?,
            idle: given.get("idle")?,
            circle: centre.zip(within),
            limit: given.get::<u32>("limit")?.unwrap_or(u32::MAX) as usize,
        })
    }

    fn passes_run(&self, first: ShipView<'_>) -> bool {
        let ship_type = first.ship_type();
        let has_modifier = |name: &String| first.modifiers().any(|it| it.0.name == *name);
        self.faction.is_none_or(|it| it == first.faction())
            && (!self.enemies || self.world.are_hostile(self.me, first.faction()))
            && self.ship_type.is_none_or(|it| std::ptr::eq(it, ship_type))
            && self.tag.as_ref().is_none_or(|it| ship_type.tags.contains(it))
            && self.modifier.as_ref().is_none_or(has_modifier)
            && !self.without_modifier.as_ref().is_some_and(has_modifier)
            && self.cloaked.is_none_or(|it| it == first.is_cloaked())
            && self.mobile.is_none_or(|it| it == squad::can_move(first))
    }

    fn tests_each_ship(&self) -> bool {
        self.idle.is_some() || self.circle.is_some()
    }

    /// The ships of a run that pass, up to `most`.
    fn ships_in(&self, run: &ShipRun<'a>, most: usize) -> impl Iterator<Item = ShipView<'a>> {
        let passes = |&ship: &ShipView<'_>| {
            ship.hull() > Fx::ZERO
                && self.idle.is_none_or(|it| it == squad::is_idle(ship))
                && self.circle.is_none_or(|(at, radius)| ship.position().is_within(radius, at))
        };
        run.ships().filter(passes).take(most)
    }

    fn count_in(&self, run: &ShipRun<'a>, most: usize) -> usize {
        match self.tests_each_ship() {
            true => self.ships_in(run, most).count(),
            false => run.hulls().iter().filter(|&&hull| hull > Fx::ZERO).count().min(most),
        }
    }

    /// Calls `visit` with each run that passes, and the most ships that it may still take. `visit`
    /// returns how many it took. Returns their total.
    fn each_run(
        &self,
        mut visit: impl FnMut(&ShipRun<'a>, usize) -> Result<usize, ErrorMessage>,
    ) -> Result<usize, ErrorMessage> {
        let listed = self.planets.iter().flatten().filter_map(|&key| self.world.planet(key));
        let all = self.world.planets().filter(|_| self.planets.is_none());
        let (mut taken, mut tested) = (0, Fractions::default());
        for planet in listed.chain(all) {
            charge(1 + planet.ships().len() / SKIPPED_PER_OPERATION)?;
            if self.faction.is_some_and(|it| !planet.has_ships_of(it)) {
                continue;
            }
            charge(planet.ships().len() / SCANNED_PER_OPERATION)?;
            for run in planet.ship_runs() {
                if taken == self.limit {
                    return Ok(taken);
                }
                let passes = self.passes_run(run.first());
                let each = if passes && self.tests_each_ship() { run.hulls().len() } else { 0 };
                tested.charge(each.max(2), TESTED_PER_OPERATION)?;
                taken += if passes { visit(&run, self.limit - taken)? } else { 0 };
            }
        }
        Ok(taken)
    }
}

/// Charges for work that comes in pieces smaller than an operation.
#[derive(Default)]
struct Fractions(usize);

impl Fractions {
    fn charge(&mut self, pieces: usize, per_operation: usize) -> Result<(), ErrorMessage> {
        let total = self.0 + pieces;
        self.0 = total % per_operation;
        charge(total / per_operation)
    }
}

fn ships(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (filter, mut found, mut listed) =
        (Filter::read(call, args, 0)?, Vec::new(), Fractions::default());
    filter.each_run(|run, most| {
        let before = found.len();
        if !filter.tests_each_ship() {
            listed.charge(run.hulls().len().min(most), LISTED_PER_OPERATION)?;
        }
        found.extend(filter.ships_in(run, most).map(Ship::from));
        Ok(found.len() - before)
    })?;
    give(Arc::<[Ship]>::from(found))
}

fn count_ships(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let filter = Filter::read(call, args, 0)?;
    give(filter.each_run(|run, most| Ok(filter.count_in(run, most)))?)
}

fn sum_ships(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (measure, tests_per_ship) = named("measure", &args.get::<String>(0)?, &MEASURES)?;
    let (filter, mut sum, mut measured) =
        (Filter::read(call, args, 1)?, 0_i64, Fractions::default());
    filter.each_run(|run, most| {
        let count = filter.count_in(run, most);
        measured.charge(tests_per_ship.map_or(4, |it| it * count), TESTED_PER_OPERATION)?;
        sum += match tests_per_ship {
            None => measure(run.first()) * count as i64,
            Some(_) => filter.ships_in(run, most).map(measure).sum(),
        };
        Ok(count)
    })?;
    give(sum)
}
